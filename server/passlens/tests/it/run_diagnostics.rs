//! How the editor is told of a pass that crashed, was skipped or could not run.

use expect_test::expect;

use crate::harness::{Editor, Project};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

#[test]
fn a_crash_costs_one_job_and_shows_the_ir_that_the_pass_was_given() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(
        "a.ll",
        &with_run_line("-passes=mem2reg,trigger-crash-function", TWO_FUNCTIONS),
    );
    let report = editor.rendered_diagnostics("a.ll");
    let lines = Vec::from_iter(report.lines().filter(|it| !it.starts_with("    ")));
    expect![[r#"
        error[pass-crash] 1 `trigger-crash-function`: `trigger-crash-function` crashed on @slot with SIGABRT
          -> 4 `@slot`: `trigger-crash-function` was running here"#]].assert_eq(&lines.join("\n"));
    assert!(report.contains("\n      in "), "no frames in {report}");
    assert!(
        editor
            .hover("a.ll", "mem2reg")
            .contains("changed the IR of `@slot`")
    );

    editor.run_action(
        "a.ll",
        "trigger-crash",
        "Show the IR that trigger-crash-function was given",
    );
    let shown = editor.next("passlens/showText")["text"].to_string();
    assert!(
        shown.contains("%sum = add i32 %x, 0") && !shown.contains("alloca"),
        "{shown}"
    );
    editor.replace("a.ll", ",trigger-crash-function", "");
    assert_eq!(editor.rendered_diagnostics("a.ll"), "");
}

#[test]
fn a_failure_that_the_line_expects_is_no_error() {
    let project = Project::new();
    project.write(
        "a.ll",
        format!("; RUN: not --crash opt -passes=trigger-crash-module %s\n{LOOP}"),
    );
    let diagnostics = project.check(&["a.ll"]);
    assert_eq!(diagnostics.len(), 1, "{diagnostics:?}");
    assert_eq!(diagnostics[0]["severity"], "information");
}

#[test]
fn a_finding_is_marked_in_the_ir_after_the_pass() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", include_str!("../cases/dom-fusion-exit-phi.ll"));
    expect![[r#"
        error[dominance] 1 `loop-fusion`: `loop-fusion` broke dominance in @fill_both: %carried no longer dominates its use in %finish
              %carried = phi i32 [ %tag, %first ]
              %result = phi i32 [ %carried, %first ]
          -> 27 `%carried`: in the source: %carried is used here
          -> 15 `%carried`: in the source: %carried is defined here
    "#]].assert_eq(&editor.rendered_diagnostics("a.ll"));
    editor.run_action(
        "a.ll",
        "loop-fusion",
        "Show the IR before and after loop-fusion",
    );
    let diff = editor.next("passlens/showDiff");
    let marked = |side: &str| -> String {
        let lines = Vec::from_iter(diff[side]["text"].as_str().unwrap().lines());
        let line = |mark: &serde_json::Value| {
            let line = lines[mark["range"]["start"]["line"].as_u64().unwrap() as usize];
            format!("{side}: {} <- {}\n", line.trim(), mark["label"])
        };
        diff[side]["marks"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    };
    expect![[r#"
        before: %result = phi i32 [ %carried, %second ] <- "%carried is used here"
        before: %carried = phi i32 [ %tag, %first ] <- "%carried is defined here"
        after: %result = phi i32 [ %carried, %first ] <- "%carried is used here"
        after: %carried = phi i32 [ %tag, %first ] <- "%carried is defined here"
    "#]]
    .assert_eq(&(marked("before") + &marked("after")));
}

#[test]
fn optnone_is_removed_from_headers_and_groups_of_an_input() {
    let project = Project::new();
    let ir = "define void @a() noinline optnone {\n  ret void\n}\n\
              define void @b() #0 {\n  ret void\n}\nattributes #0 = { noinline optnone }\n";
    project.write("a.ll", ir);
    let mut editor = Editor::start(&project);
    editor.open("a.pipeline", "sroa\n");
    expect![[r#"
        information[skipped] 1 `sroa`: LLVM skipped `sroa` on @a and @b, which are `optnone`
          -> a.ll:1: `optnone` is here
          -> a.ll:7: `optnone` is here
    "#]]
    .assert_eq(&editor.rendered_diagnostics("a.pipeline"));
    editor.run_action("a.pipeline", "sroa", "Remove optnone");
    assert_eq!(editor.text("a.ll"), ir.replace(" optnone", ""));
    editor.diagnostics_when("a.pipeline", <[_]>::is_empty);
}

#[test]
fn a_pipeline_file_follows_the_unsaved_buffer_of_its_input() {
    let project = Project::new();
    project.write("in.ll", LOOP);
    let mut editor = Editor::start(&project);
    editor.open("a.pipeline", "@input in.ll\n@input gone.ll\ninstsimplify\n");
    let root = project.path("").display().to_string();
    expect![[r#"
        error[pipeline] 2 `gone.ll`: Cannot read the input gone.ll: there is no such file
    "#]]
    .assert_eq(&editor.rendered_diagnostics("a.pipeline").replace(&root, ""));
    editor.replace("a.pipeline", "@input gone.ll\n", "");
    assert_eq!(editor.rendered_diagnostics("a.pipeline"), "");

    editor.open("in.ll", &LOOP.replace("%a, %a", "%a, %b"));
    editor.diagnostics_when("a.pipeline", |it| !it.is_empty());
    expect![[r#"
        error[undefined-name] 1 `in.ll`: The pipeline cannot run on in.ll, which has an error on line 6: use of undefined value %b in @fill
          -> 6 `%b`: use of undefined value %b in @fill
    "#]].assert_eq(&editor.rendered_diagnostics("a.pipeline"));
    editor.close("in.ll");
    editor.diagnostics_when("a.pipeline", <[_]>::is_empty);
}

#[test]
fn a_fault_in_function_after_function_is_reported_five_times() {
    let project = Project::new();
    let case = include_str!("../cases/lcssa-lsr-switch-entry.ll");
    let start = case.find("define ").unwrap();
    let function = &case[start..start + case[start..].find("\n}").unwrap() + 2];
    let copies = (1..8).map(|copy| function.replace("@lex", &format!("@lex{copy}")));
    project.write("a.ll", format!("{case}{}", String::from_iter(copies)));
    let mut diagnostics = project.check(&["a.ll"]);
    diagnostics.retain(|it| it["pass"] == "loop-reduce");
    assert_eq!(diagnostics.len(), 5, "{diagnostics:#?}");
    let last = diagnostics[4]["message"].as_str().unwrap();
    assert!(
        last.ends_with("It did the same in 3 more places."),
        "{last}"
    );
}
