//! Tests the search for a pass that miscompiles, and what the other features do with its finding.

use std::fs;
use std::process::Stdio;

use expect_test::expect;
use serde_json::{Value, json};

use super::{miscompiles, with_marks};
use crate::harness::{Editor, Llvm, ProgramOutput, Project, first_line, repository};
use crate::inputs::with_run_line;

const HALVE: &str = "define i8 @halve(i8 noundef %n) {
  %slot = alloca i8
  store i8 %n, ptr %slot
  %copy = load i8, ptr %slot
  %half = sdiv i8 %copy, 2
  %next = add i8 %half, 1
  ret i8 %next
}
";

fn check(project: &Project, flags: &str, ir: &str, options: &[&str]) -> Vec<Value> {
    project.write("a.ll", with_run_line(flags, ir));
    let plugin = project.llvm.sample_plugin();
    project.check(&[&["a.ll", "--plugin", &plugin], options].concat())
}

fn open(project: &Project, passes: &str, ir: &str) -> Editor {
    let options = json!({"plugins": [project.llvm.sample_plugin()]});
    let mut editor = Editor::with_options(project, options);
    editor.open("a.ll", &with_run_line(&format!("-passes={passes}"), ir));
    editor
}

#[test]
fn the_error_names_the_pass_and_leads_to_the_values_on_both_sides() {
    let project = Project::new();
    let mut editor = open(&project, "sroa,bad-divide,instcombine", HALVE);
    expect![[r#"
        error[miscompile] 1 `bad-divide`: `bad-divide` changed what @halve returns: for %n = -1 it was 1 and is now 0
          -> 2 `@halve`: `bad-divide` ran here
    "#]].assert_eq(&editor.rendered_diagnostics("a.ll"));
    let mut params = editor.document("a.ll");
    let error = editor.diagnostics("a.ll").remove(0);
    (params["range"], params["context"]) =
        (error["range"].clone(), json!({"diagnostics": [error]}));
    let actions = editor.request("textDocument/codeAction", params);
    let mut actions = actions.as_array().unwrap().iter();
    let show = actions.find(|it| it["title"] == "Show the IR before and after bad-divide");
    editor.request("workspace/executeCommand", show.unwrap()["command"].clone());
    let diff = editor.next("passlens/showDiff");
    expect![[r#"
        define i8 @halve(i8 noundef %n) { ; %n = -1
          %half = sdiv i8 %n, 2 ; = 0
          %next = add i8 %half, 1 ; = 1
          ret i8 %next
        }
        define i8 @halve(i8 noundef %n) { ; %n = -1
          %half = ashr i8 %n, 1 ; = -1, and here the two sides part
          %next = add i8 %half, 1 ; = 0
          ret i8 %next
        }
    "#]]
    .assert_eq(&(with_marks(&diff["before"]) + &with_marks(&diff["after"])));

    editor.replace("a.ll", "bad-divide", "good-divide");
    assert_eq!(editor.rendered_diagnostics("a.ll"), "");
}

#[test]
fn the_sample_plugins_pass_is_found_inside_o2_on_each_llvm_that_loads_it() {
    let sample = fs::read_to_string(repository("samples/plugin/miscompile.ll")).unwrap();
    let ir = &sample[sample.find("@minus").unwrap()..];
    for llvm in [Llvm::V19, Llvm::V22, Llvm::V23, Llvm::Assertions] {
        let found = miscompiles(check(&Project::with(llvm), "-O2", ir, &[]));
        assert_eq!(found.len(), 1, "{llvm:?} {found:#?}");
        assert_eq!(found[0]["pass"], "bad-divide");
        assert_eq!(found[0]["witness"]["arguments"], json!(["i32 -1"]));
    }
}

#[test]
fn a_large_module_names_the_pass_too_also_in_an_internal_function() {
    let filler = |it| format!("define i8 @f{it}(i8 %x) {{\n  %y = add i8 %x, 0\n  ret i8 %y\n}}\n");
    let caller = "define i8 @entry(i8 %n) {\n  %r = call i8 @halve(i8 %n)\n  ret i8 %r\n}\n";
    let internal = HALVE
        .replace("define", "define internal")
        .replace(") {", ") noinline {");
    let ir = String::from_iter((0..2000).map(filler)) + &internal + caller;
    let found = miscompiles(check(&Project::new(), "-O2", &ir, &[]));
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(found[0]["pass"], "bad-divide");
    assert_eq!(found[0]["witness"]["function"], "@entry");
}

#[test]
fn a_fault_that_a_later_pass_hides_is_found() {
    let ir = HALVE.replace("define", "define internal");
    let found = check(
        &Project::new(),
        "-passes=function(bad-divide),globaldce",
        &ir,
        &[],
    );
    assert_eq!(miscompiles(found).len(), 1);
}

#[test]
fn the_answer_is_the_same_every_time() {
    let project = Project::new();
    let case = repository("server/passlens/tests/cases/wrong-instcombine-rotate-compare.ll");
    let answers = [(); 3].map(|()| project.check(&[case.to_str().unwrap()]));
    assert_eq!(answers[0][0]["code"], "miscompile");
    assert!(answers.iter().all(|it| *it == answers[0]));
}

#[test]
fn the_hover_has_one_of_three_answers_for_each_function() {
    let project = Project::new();
    let even = HALVE
        .replace("@halve", "@even")
        .replace("sdiv", "sdiv exact");
    let assembly = "  call void asm \"\", \"\"()\n  %slot";
    let opaque = HALVE
        .replace("@halve", "@opaque")
        .replacen("  %slot", assembly, 1);
    let mut editor = open(&project, "bad-divide", &[HALVE, &even, &opaque].concat());
    let hover = editor.hover("a.ll", "bad-divide");
    let section = hover[hover.find("**Wrong code**").unwrap()..]
        .lines()
        .take(5);
    expect![[r#"
        **Wrong code**

        - `@halve`: wrong for %n = -1: 1 became 0
        - `@even`: no difference found in 357 inputs
        - `@opaque`: not checked, because the interpreter does not model inline assembly"#]]
    .assert_eq(&Vec::from_iter(section).join("\n"));
    assert!(!hover.contains("correct"), "{hover}");
}

#[test]
fn the_audit_can_be_switched_off() {
    let project = Project::new();
    let with = |options: &[&str]| check(&project, "-passes=bad-divide", HALVE, options).len();
    assert_eq!(with(&["--audit", "miscompile"]), 1);
    assert_eq!(with(&["--no-audit", "miscompile"]), 0);
    assert_eq!(with(&["--no-audit", "stale-analysis"]), 1);
    let unknown = project.run(&["check", "a.ll", "--no-audit", "miscompiles"]);
    assert_eq!(unknown.status, Some(2));
    assert!(
        unknown.stderr.contains("The audits are dominance,"),
        "{unknown:#?}"
    );

    let case = repository("server/passlens/tests/cases/dom-fusion-exit-phi.ll");
    let found = project.check(&[case.to_str().unwrap(), "--no-audit", "dominance"]);
    assert!(
        found.iter().all(|it| it["code"] != "dominance"),
        "{found:#?}"
    );

    let mut editor = open(&project, "bad-divide", HALVE);
    assert_eq!(editor.diagnostics("a.ll").len(), 1);
    editor.configuration = json!({"audits": {"miscompile": false}});
    let settings = json!({"settings": editor.configuration});
    editor.notify("workspace/didChangeConfiguration", settings);
    editor.diagnostics_when("a.ll", <[Value]>::is_empty);
    assert!(!editor.hover("a.ll", "bad-divide").contains("Wrong code"));
}

#[test]
fn reduce_keeps_the_miscompile_and_debug_stops_before_it() {
    let project = Project::new();
    let other = "define i8 @other(i8 %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n";
    check(&project, "-O2", &[other, HALVE].concat(), &[]);
    let plugin = project.llvm.sample_plugin();
    let reduced = project.run(&["reduce", "a.ll", "--plugin", &plugin, "-o", "small.ll"]);
    reduced.success();
    let small = project.read("small.ll");
    assert!(
        !small.contains("@other") && !small.contains("default<"),
        "{small}"
    );
    let found = miscompiles(project.check(&["small.ll", "--plugin", &plugin]));
    assert_eq!(found[0]["pass"], "bad-divide", "{small}");

    let mut debug = project.command();
    debug.args(["debug", "a.ll", "--debugger", "gdb", "--plugin", &plugin]);
    let ran = ProgramOutput::of(debug.stdin(Stdio::null()).env_remove("DEBUGINFOD_URLS"));
    assert!(
        ran.stderr.contains("stopped before bad-divide on halve"),
        "{ran:#?}"
    );
}

/// In each of these, the pass does what it may, and the two sides differ to a naive comparison.
#[test]
fn what_a_pass_may_do_is_no_miscompile() {
    let project = Project::new();
    for case in include_str!("allowed.txt").split("\n\n").skip(1) {
        let (flags, ir) = case.split_once('\n').unwrap();
        project.write("a.ll", with_run_line(flags, ir));
        let trace = project.run(&["trace", "--format", "json", "a.ll"]);
        assert!(
            trace.json_lines().iter().any(|it| it["changed"] == true),
            "{case}"
        );
        let mut found = project.check(&["a.ll"]);
        found.retain(|it| it["code"] != "lcssa" && it["code"] != "unreported-change");
        let messages = Vec::from_iter(found.iter().map(|it| first_line(it, "message")));
        assert!(messages.is_empty(), "{case}\n{messages:#?}");
    }
}

#[test]
fn a_pass_that_was_left_a_stale_analysis_is_not_blamed() {
    let project = Project::new();
    let case = repository("server/passlens/tests/cases/stale-domtree-extract-blocks.ll");
    let found = project.check(&[case.to_str().unwrap()]);
    assert_eq!(found[0]["code"], "stale-analysis");
    assert_eq!(
        found[0]["related"][1]["message"],
        "Perhaps as a result, `instcombine` added undefined behavior to @retry: for %n = 0 it \
         returned 0, and now @retry branches on poison or undef"
    );
    assert_eq!(miscompiles(found), [] as [Value; 0]);
}
