//! Tests that an edit reruns only the work that it affects.

use expect_test::expect;
use serde_json::Value;

use crate::harness::modules::{FOLDABLE, FUSION, HANG, codes, padded_to_large, with_run_line};
use crate::harness::{Editor, Log, Project};

const PUBLISH: &str = "textDocument/publishDiagnostics";

/// Makes an edit, and returns the work that the server logs for it.
fn work(editor: &mut Editor, log: &mut Log, old: &str, new: &str) -> Vec<String> {
    editor.diagnostics("a.ll");
    log.new_lines();
    editor.replace("a.ll", old, new);
    editor.diagnostics("a.ll");
    // The pipeline's text is parsed with an empty module that has no name.
    log.new_lines()
        .into_iter()
        .filter(|it| it.trim() != "reading")
        .collect()
}

#[test]
fn comments_white_space_and_undoing_run_no_pass() {
    let project = Project::new();
    let (mut editor, mut log) = Log::start(&project);
    editor.open("a.ll", FUSION);
    assert!(work(&mut editor, &mut log, "start:", "; new\n\nstart:  ; too").is_empty());
    let report = editor.rendered_diagnostics("a.ll");
    assert!(report.contains("29 `%carried`"), "{report}");
    let edit = work(&mut editor, &mut log, "store i32 1", "store i32 7");
    assert_eq!(edit, ["running loop-fusion on a.ll", "reading a.ll"]);
    assert!(work(&mut editor, &mut log, "store i32 7", "store i32 1").is_empty());
    assert_eq!(editor.rendered_diagnostics("a.ll"), report);
}

#[test]
fn a_parse_error_moves_with_a_comment() {
    let project = Project::new();
    let (mut editor, mut log) = Log::start(&project);
    editor.open("a.ll", &FOLDABLE.replace("%x, 0", "%x, zero"));
    assert!(work(&mut editor, &mut log, "  %y", "; a comment\n      %y").is_empty());
    assert!(
        editor
            .rendered_diagnostics("a.ll")
            .starts_with("error[syntax] 3 `zero`")
    );
}

#[test]
fn an_edit_of_the_pipeline_parses_nothing_and_keeps_its_prefix() {
    let project = Project::new();
    let (mut editor, mut log) = Log::start(&project);
    let passes = "-passes='function(instcombine),cgscc(inline),function(dce)'";
    editor.open("a.ll", &padded_to_large(&with_run_line(passes, FOLDABLE)));
    let edits = [
        ("(dce)", "(adce)"),
        ("(adce)", "(adce),globaldce"),
        ("(instcombine)", "(gvn)"),
    ];
    let done = edits.map(|(old, new)| work(&mut editor, &mut log, old, new).join("; "));
    expect![[r#"
        running function(instcombine),cgscc(inline),function(adce) on a.ll; going on after 2 of 3 elements
        running function(instcombine),cgscc(inline),function(adce),globaldce on a.ll; going on after 2 of 4 elements
        running function(gvn),cgscc(inline),function(adce),globaldce on a.ll"#]].assert_eq(&done.join("\n"));
}

#[test]
fn the_edited_function_is_reported_while_the_module_still_runs() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let lifetime = include_str!("../cases/broken-lcssa-lifetime-phi.ll");
    let [hang, lifetime] = [HANG, lifetime].map(|it| it.split_once('\n').unwrap().1);
    let end = "call void @llvm.lifetime.end.p0(i64 4, ptr %tmp)";
    let harmless = lifetime.replace(end, "fence seq_cst");
    // The whole module's run hangs in its first function, and never gets to the edited one.
    let text = with_run_line("-passes='instcombine,lcssa'", &format!("{hang}{harmless}"));
    editor.open("a.ll", &padded_to_large(&text));

    editor.replace("a.ll", "fence seq_cst", end);
    let error = |message: &Value| {
        let all = message["params"]["diagnostics"].as_array()?;
        all.iter().find(|it| it["severity"] == 1).cloned()
    };
    let published = editor.wait_for(|it| error(it).is_some());
    assert_eq!(published["params"]["state"], "provisional");
    let finding = error(&published).unwrap();
    assert_eq!(finding["code"], "verifier");
    let buffer = editor.buffer("a.ll");
    let marked = buffer.bytes(&finding["relatedInformation"][0]["location"]["range"]);
    let call = buffer.find(end).start;
    assert!(
        (call..call + end.len()).contains(&marked.start),
        "{finding:#}"
    );
}

#[test]
fn a_diagnostic_does_not_flicker_while_another_function_is_edited() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let invalid = "define void @g() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret void\n}\n";
    for (name, broken) in [("pass.ll", FUSION), ("written.ll", invalid)] {
        editor.open(name, &padded_to_large(&format!("{broken}{FOLDABLE}")));
        editor.diagnostics(name);
        editor.drain(PUBLISH);
        for number in 0..5 {
            editor.replace(
                name,
                &format!("%x, {number}"),
                &format!("%x, {}", number + 1),
            );
            editor.diagnostics(name);
        }
        for published in editor.drain(PUBLISH) {
            let diagnostics: &Vec<Value> = published["diagnostics"].as_array().unwrap();
            assert_eq!(codes(diagnostics), ["dominance"], "{published:#}");
        }
    }
}

#[test]
fn an_input_on_disk_is_followed_as_it_comes_and_changes() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.pipeline", "@input ir/../b.ll\nloop-fusion");
    assert_eq!(codes(&editor.diagnostics("a.pipeline")), ["pipeline"]);
    project.write("ir/.keep", "");
    project.write("b.ll", FUSION);
    editor.diagnostics_when("a.pipeline", |it| codes(it) == ["dominance"]);
    editor.open("b.ll", FOLDABLE);
    editor.diagnostics_when("a.pipeline", <[_]>::is_empty);
    editor.close("b.ll");
    editor.diagnostics_when("a.pipeline", |it| codes(it) == ["dominance"]);
}
