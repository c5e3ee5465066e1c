//! Tests the features for the names of a plugin's passes, parameters, analyses and flags.

use expect_test::expect;

use super::{IR, check, check_all, plain_plugin};
use crate::harness::modules::with_run_line;
use crate::harness::{Editor, Llvm, Project};

#[test]
fn mistakes_get_the_same_help_as_for_llvms_own_passes() {
    expect![[r#"
        ## -passes=dup-stor
        error[pipeline] This LLVM has no pass `dup-stor`; did you mean `dup-store`?
        ## -passes='print<store-lst>'
        error[pipeline] This LLVM has no pass `print<store-lst>`; did you mean `print<store-list>`?
        ## -passes='loop(pad-heder)'
        error[pipeline] This LLVM has no pass `pad-heder`; did you mean `pad-header`?
        ## -passes='dup-store<updat>'
        error[pipeline] `dup-store` has no parameter `updat`; did you mean `update`?
        ## -passes='dump-size<all>'
        error[pipeline] `dump-size` does not take the parameter `all`
        ## -passes=globaldce,dup-store
        error[pipeline] `dup-store` is a function pass, but the first pass, `globaldce`, made this a module pipeline
        ## -passes=sroa -plain-misplce
        error[pipeline] This LLVM has no flag `-plain-misplce`; did you mean `-plain-misplace`?
        ## -dump-size
        error[pipeline] `-dump-size` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes=dump-size`
    "#]].assert_eq(&check_all(&[
        "-passes=dup-stor",
        "-passes='print<store-lst>'",
        "-passes='loop(pad-heder)'",
        "-passes='dup-store<updat>'",
        "-passes='dump-size<all>'",
        "-passes=globaldce,dup-store",
        "-passes=sroa -plain-misplce",
        "-dump-size",
    ]));
}

/// The plugin is known from the RUN line alone, once the user has allowed it.
fn editor_that_allows_plugins(project: &Project) -> Editor {
    let mut editor = Editor::start(project);
    editor.choice = Some("Allow");
    editor
}

fn open_with(editor: &mut Editor, plugin: &str, arguments: &str) {
    let arguments = format!("-load-pass-plugin={plugin} {arguments}");
    editor.open("t.ll", &with_run_line(&arguments, IR));
    editor.diagnostics_when("t.ll", |all| all.iter().all(|it| it["code"] != "untrusted"));
}

#[track_caller]
fn assert_completes(editor: &mut Editor, at: &str, wanted: &[&str]) {
    let answer = editor.request("textDocument/completion", editor.at("t.ll", at));
    let items = answer.as_array().or(answer["items"].as_array()).unwrap();
    for label in wanted {
        assert!(
            items.iter().any(|it| it["label"] == *label),
            "no {label} at {at}"
        );
    }
}

#[test]
fn completion_and_hovers_know_a_plugin_that_the_file_names() {
    let project = Project::new();
    let mut editor = editor_that_allows_plugins(&project);
    let arguments =
        "-passes='dump-size,function(dup-store<update>,sroa,print<tally>)' -plain-misplace=0";
    open_with(&mut editor, plain_plugin(), arguments);
    assert_completes(&mut editor, "function(dup|-", &["dup-store"]);
    assert_completes(&mut editor, "<update>,sr|", &["loop(pad-header)"]);
    assert_completes(
        &mut editor,
        "print<ta|",
        &["tally", "store-list", "domtree"],
    );
    assert_completes(&mut editor, "-plain-m|", &["plain-misplace"]);
    let hover = editor.hover("t.ll", "|dup-store");
    for part in ["function pass", "Twice`", "From the plugin `plain.so`"] {
        assert!(hover.contains(part), "{hover}");
    }
    let hover = editor.hover("t.ll", "|-plain-misplace");
    assert!(hover.contains("Put a copy before its operands"), "{hover}");
}

#[test]
fn completion_knows_names_that_a_plugin_puts_together() {
    for llvm in Llvm::ALL {
        let project = Project::with(llvm);
        let mut editor = editor_that_allows_plugins(&project);
        open_with(
            &mut editor,
            &llvm.sample_plugin(),
            "-passes='require<opcodes>,good-scev'",
        );
        assert_completes(&mut editor, "good|-", &["bad-domtree", "good-opcodes"]);
        assert_completes(&mut editor, "require<op|", &["opcodes"]);
        let hover = editor.hover("t.ll", "|require<opcodes>");
        assert!(
            hover.contains("function analysis · `sample::OpcodeAnalysis`"),
            "{hover}"
        );
    }
}

#[test]
fn a_pass_inside_a_default_pipeline_has_its_name_and_can_be_reduced_to() {
    let project = Project::new();
    let report = check(&project, "-passes='default<O2>' -plain-misplace");
    assert!(
        report.starts_with("error[dominance] `dup-store` (in `default<O2>`) broke"),
        "{report}"
    );
    let trace = project.run(&["trace", "t.ll", "--format=json", "--plugin", plain_plugin()]);
    assert!(
        trace
            .json_lines()
            .iter()
            .any(|it| it["pass"] == "dup-store")
    );
    project
        .run(&[
            "reduce",
            "t.ll",
            "-o",
            "small.ll",
            "--plugin",
            plain_plugin(),
        ])
        .success();
    let small = project.read("small.ll");
    assert!(small.contains(" -passes=dup-store "), "{small}");
}

#[test]
fn the_printed_pipeline_is_still_what_opt_prints() {
    let project = Project::new();
    let flags = [
        "-passes=dup-store",
        "-print-pipeline-passes",
        "-disable-pipeline-verification",
    ];
    let load = format!("-load-pass-plugin={}", plain_plugin());
    let printed = project
        .llvm
        .opt(&[&[load.as_str()], &flags[..]].concat(), IR);
    let line = with_run_line(&flags.join(" "), IR).replacen('\n', " | FileCheck %s\n", 1);
    project.write("t.ll", format!("{line}; CHECK: {printed}"));
    let found = project.check(&["t.ll", "--plugin", plain_plugin()]);
    assert!(
        printed.contains("Twice") && found.is_empty(),
        "{printed}{found:#?}"
    );
}
