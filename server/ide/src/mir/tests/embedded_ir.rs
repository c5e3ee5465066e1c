//! Tests that the IR's features suit IR that is embedded in MIR.

use passlens_syntax::Span;

use super::{FILE, changed_lines, file_at, open};

#[test]
fn valid_mir_has_no_diagnostics_no_formatting_and_no_lenses_for_ir() {
    for text in [FILE, &FILE[FILE.find("---\nname").unwrap()..]] {
        let (snapshot, _) = open(text);
        assert_eq!(crate::diagnostics(&snapshot), []);
        let mut lenses = crate::lenses(&snapshot);
        lenses.retain(|it| it.title != "Update CHECK lines");
        assert_eq!(lenses, []);
        assert_eq!(crate::format(&snapshot), None);
    }
}

#[test]
fn a_fix_keeps_its_lines_inside_the_ir() {
    let (snapshot, _) = open(&FILE.replace("    br label", "    call void @h()\n    br label"));
    let diagnostics = crate::diagnostics(&snapshot);
    assert_eq!(diagnostics[0].span.text(snapshot.text()), "@h");
    let declare = diagnostics[0].fixes.last().unwrap();
    assert_eq!(
        changed_lines(&snapshot, &declare.edits).trim_matches('\n'),
        "  declare void @h()"
    );
}

#[test]
fn a_label_that_a_rename_adds_is_indented() {
    let text =
        "--- |\n  define void @f() {\n    br label %1\n  1:\n    phi i8 [0, %‸0]\n  }\n...\n";
    let (snapshot, offset) = open(text);
    let edits = crate::rename(&snapshot, offset, "entry").unwrap();
    assert_eq!(
        changed_lines(&snapshot, &edits),
        "  entry:\n    phi i8 [0, %entry]\n"
    );
}

#[test]
fn no_action_runs_a_pass_on_the_ir_or_names_its_values() {
    let (snapshot, offset) = file_at("define i32 @‸f");
    let actions = crate::code_actions(&snapshot, Span::empty(offset));
    let titles = Vec::from_iter(actions.iter().map(|it| &it.title));
    assert_eq!(titles, ["Renumber the unnamed values of @f"]);
}

#[test]
fn the_ir_has_its_own_completion() {
    let (snapshot, offset) = file_at("br label %‸");
    assert!(
        crate::completions(&snapshot, offset)
            .iter()
            .any(|it| it.label == "%exit")
    );
}

#[test]
fn an_unused_prefix_is_found_in_a_yaml_comment() {
    let (snapshot, _) = open(&FILE.replace("# CHECK:", "# CHEKC:"));
    let diagnostics = crate::diagnostics(&snapshot);
    let spans = Vec::from_iter(diagnostics.iter().map(|it| it.span.text(snapshot.text())));
    assert_eq!(spans, ["CHEKC"]);
}
