//! Tests the passes that LLVM 23 added and removed.

use expect_test::expect;
use passlens_ide::pipeline::{describe_analysis, describe_pass};

use super::editing::completions;
use super::test_with;
use crate::harness::{Editor, Llvm, ProgramOutput, Project};

#[test]
fn new_passes_and_analyses_are_described() {
    let names = |llvm: Llvm| {
        let listing = ProgramOutput::of(llvm.tool("opt").arg("-print-passes")).success();
        let names = listing.lines().filter_map(|it| it.strip_prefix("  "));
        // A printer's name has angle brackets. Those of other passes hold their parameters.
        Vec::from_iter(names.map(|it| match it.starts_with("print<") {
            true => it.split_inclusive('>').next().unwrap().to_owned(),
            false => it.split('<').next().unwrap().to_owned(),
        }))
    };
    let (old, mut new) = (names(Llvm::V22), names(Llvm::V23));
    new.retain(|it| !old.contains(it));
    assert!(new.iter().any(|it| it == "drop-type-tests"), "{new:?}");
    new.retain(|name| {
        let analysis = name.trim_start_matches("print<").trim_end_matches('>');
        describe_pass(name)
            .or(describe_analysis(analysis))
            .is_none()
    });
    assert_eq!(new, Vec::<String>::new());
}

#[test]
fn os_and_oz_are_offered_only_where_they_exist() {
    for (llvm, expected) in [(Llvm::V22, true), (Llvm::V23, false)] {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        for arguments in ["-passes='default<|>'", "-O|"] {
            let offered = completions(&mut editor, "t.ll", &test_with(arguments));
            let has = |label: &str| offered.iter().any(|it| it == label);
            assert_eq!(
                ["O2", "Os", "Oz"].map(has),
                [true, expected, expected],
                "{arguments}"
            );
        }
    }
}

#[test]
fn a_removed_name_gets_its_replacement() {
    let project = Project::with(Llvm::V23);
    let mut editor = Editor::start(&project);
    let lines = [
        "-Os",
        "-passes='sroa,function-simplification<Oz>'",
        "-passes=callbr-prepare",
        "-passes=print-alias-sets",
        "-passes='gvn<no-pre>'",
    ];
    let reports = lines.map(|arguments| {
        editor.open("t.ll", &test_with(arguments));
        let report = editor.rendered_diagnostics("t.ll");
        editor.close("t.ll");
        report
    });
    expect![[r#"
        error[pipeline] 1 `-Os`: This LLVM has no `Os` pipeline: use `default<O2>`, and give the functions the attribute `optsize`
        error[pipeline] 1 `function-simplification<Oz>`: This LLVM has no `Oz` pipeline: use `function-simplification<O2>`, and give the functions the attribute `minsize`
        error[pipeline] 1 `callbr-prepare`: This LLVM has no pass `callbr-prepare`; did you mean `inline-asm-prepare`?
        error[pipeline] 1 `print-alias-sets`: This LLVM has no pass `print-alias-sets`; did you mean `print<alias-sets>`?
        error[pipeline] 1 `no-pre`: `gvn` has no parameter `no-pre`; did you mean `no-scalar-pre`?
    "#]].assert_eq(&reports.concat());

    editor.open("t.ll", &test_with("-passes='default<O2>'"));
    let actions = editor.actions("t.ll", "default<O2>");
    let is_expansion = |it: &serde_json::Value| it["title"].as_str().unwrap().starts_with("Expand");
    assert!(actions.iter().any(is_expansion), "{actions:#?}");
}
