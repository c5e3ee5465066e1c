//! Tests that RUN lines give the IR that `opt` gives, and that unsupported ones are not errors.

use expect_test::expect;

use super::IR;
use crate::harness::{Editor, Project};

#[test]
fn flags_and_pipes_give_what_opt_gives() {
    let project = Project::new();
    let cases: &[&[&[&str]]] = &[
        &[&[
            "-O2",
            "-mtriple=aarch64",
            "-mcpu=neoverse-n1",
            "-mattr=+sve",
        ]],
        &[&["-p", "gvn", "-aa-pipeline=", "-data-layout=e-p:32:32"]],
        &[&["-passes=mem2reg,loop-unroll", "-opt-bisect-limit=1"]],
        &[&["-loop-reduce", "-structurizecfg"]],
        &[
            &["-passes=mem2reg"],
            &["-passes=loop-unroll", "-unroll-runtime", "-unroll-count=2"],
        ],
    ];
    for stages in cases {
        let mut commands =
            Vec::from_iter(stages.iter().map(|it| format!("opt -S {}", it.join(" "))));
        commands[0] += " < %s";
        project.write("t.ll", format!("; RUN: {}\n{IR}", commands.join(" | ")));
        let expected = stages
            .iter()
            .fold(IR.to_owned(), |ir, it| project.llvm.opt(it, &ir));
        assert_eq!(
            project.run(&["run", "t.ll"]).success(),
            expected,
            "{stages:?}"
        );
    }
}

#[test]
fn the_null_device_is_an_empty_module() {
    let project = Project::new();
    for input in ["/dev/null", "< /dev/null"] {
        let line = format!("; RUN: llc -mtriple=x86_64-apple-macos10.11 -o - {input}");
        project.write("t.ll", line);
        let assembly = project.run(&["run", "t.ll"]).success();
        assert!(
            assembly.contains(".macosx_version_min 10, 11"),
            "{assembly}"
        );
    }
}

#[test]
fn the_flags_of_one_line_do_not_reach_another() {
    let project = Project::new();
    let lines = "; RUN: opt -passes=mem2reg -opt-bisect-limit=0 -S %s | FileCheck %s --check-prefix=KEPT\n\
                 ; RUN: opt -passes=mem2reg -S %s | FileCheck %s --check-prefix=GONE\n\
                 ; KEPT: alloca\n; GONE-NOT: alloca\n";
    let mut editor = Editor::start(&project);
    editor.open("t.ll", &format!("{lines}{IR}"));
    let lenses = editor.lenses("t.ll");
    assert_eq!(
        lenses
            .iter()
            .filter(|it| it["title"] == "✓ FileCheck passes")
            .count(),
        2
    );
}

#[test]
fn what_is_expected_or_unsupported_is_not_an_error() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let invalid = "define void @f() {\n  %a = add i32 %a, 1\n  ret void\n}\n";
    let cases = [
        format!("; RUN: not opt -passes=bogus %s\n{IR}"),
        format!("; RUN: not opt -passes=verify %s\n{invalid}"),
        format!("; RUN: split-file %s %t\n; RUN: opt -O2 %t/a.ll\n;--- a.ll\n{IR};--- b.ll\n{IR}"),
        format!(
            "; RUN: sed s/TYPE/i32/ %s | opt -O2\n{}",
            IR.replace("i32", "TYPE")
        ),
        format!("; REQUIRES: asserts\n; RUN: opt -passes=sroa -only-with-assertions %s\n{IR}"),
        format!("; RUN: lli -bogus %s\n{IR}"),
    ];
    let reports = cases.map(|test| {
        editor.open("t.ll", &test);
        let report = editor.rendered_diagnostics("t.ll");
        editor.close("t.ll");
        report
    });
    expect![[r#"
        hint[pipeline] 1 `bogus`: This LLVM has no pass `bogus`
        --
        information[verifier] 3 `%a`: Only PHI nodes may reference their own value
          -> 3 `%a`: %a is defined here
        --
        hint[unsupported] 2 `%t/a.ll`: passlens cannot check this command: its input is a file that another tool makes
            passlens runs no other program. To check this command, save its input as a .ll file and have it read that.
        --
        hint[unsupported] 1 `sed`: passlens cannot check this command: its input comes from `sed`
            passlens runs no other program. To check this command, save its input as a .ll file and have it read that.
        --
        hint[unsupported] 1 `asserts`: `asserts` is false for the LLVM in use, so lit would skip this test; passlens still runs the RUN lines that `opt` accepts
        hint[unsupported] 2 `only-with-assertions`: passlens cannot check this command: this LLVM has no flag `-only-with-assertions`
        --
    "#]].assert_eq(&reports.join("--\n"));
}

#[test]
fn a_pass_that_refuses_to_run_is_not_a_crash() {
    let project = Project::new();
    let run = "; RUN: opt -passes=scc-oz-module-inliner -enable-ml-inliner=release -S %s";
    for (requires, severity, code) in [
        ("", "error", "pipeline"),
        ("; REQUIRES: a-model", "hint", "unsupported"),
    ] {
        project.write("t.ll", format!("{run}\n{requires}\n{IR}"));
        let diagnostics = project.check(&["t.ll"]);
        assert_eq!(
            [&diagnostics[0]["severity"], &diagnostics[0]["code"]],
            [severity, code]
        );
    }
}
