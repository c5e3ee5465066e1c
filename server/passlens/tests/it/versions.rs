//! Tests the parts of the worker that differ between versions and builds of LLVM.

use std::fs;

use crate::harness::modules::{FOLDABLE, codes, with_run_line};
use crate::harness::{Editor, Llvm, Project, repository};

#[test]
fn a_default_pipeline_gives_the_ir_of_opt_and_no_false_alarm() {
    let ir = fs::read_to_string(repository("samples/interchange.ir")).unwrap();
    for llvm in [Llvm::Assertions, Llvm::V23] {
        let project = Project::with(llvm);
        for flags in [
            &["-passes=default<O3>", "-mtriple=x86_64", "-mcpu=znver2"][..],
            &["-passes=thinlto-pre-link<O2>", "-module-summary"],
            &["-loop-reduce", "-mtriple=x86_64"],
        ] {
            let line = format!("; RUN: opt '{}' -S < %s\n", flags.join("' '"));
            project.write("a.ll", line + &ir.replace("RUN:", ""));
            let ours = project.run(&["run", "a.ll"]).success();
            assert_eq!(ours, llvm.opt(flags, &ir), "{llvm:?} {flags:?}");
            let found = project.check(&["a.ll"]);
            assert!(
                found.iter().all(|it| it["severity"] != "error"),
                "{found:#?}"
            );
        }
    }
}

#[test]
fn filecheck_says_the_same_on_every_version() {
    let checks = [
        "; CHECK: define i32 @f(i32 [[X:%.*]])\n; CHECK-NEXT: ret i32 [[X]]",
        "; CHECK: define\n; CHECK-NEXT: ret i32 %y",
        "; CHECK: source_filename\n; CHECK-NEXT: ret",
        "; CHECK: define\n; CHECK-NOT: ret",
        "; CHECK: define [[UNDEFINED]]",
    ];
    let [new, old] = [Llvm::V23, Llvm::V22].map(|llvm| {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        checks.map(|it| {
            let run = "; RUN: opt -passes=instcombine -S < %s | FileCheck %s";
            editor.open("a.ll", &format!("{run}\n{it}\n{FOLDABLE}"));
            let hover = it
                .contains("[[X]]")
                .then(|| editor.hover("a.ll", "ret i32 [[|X"));
            (editor.rendered_diagnostics("a.ll"), hover)
        })
    });
    assert_eq!(new, old);
    assert_eq!(new[0].0, "");
    assert!(
        new[1..].iter().all(|it| it.0.contains("check-line")),
        "{new:#?}"
    );
}

#[test]
fn an_error_that_a_pass_reports_names_that_pass_and_fails_the_run() {
    let ir = "define void @f() \"use-sample-profile\" {\n  ret void\n}\n";
    for llvm in [Llvm::V22, Llvm::V23] {
        let project = Project::with(llvm);
        project.write("empty.prof", "not a profile\n");
        let flags = "-passes=sample-profile,globaldce -sample-profile-file=%S/empty.prof";
        project.write("a.ll", with_run_line(flags, ir));
        let ran = project.run(&["run", "a.ll"]);
        assert_ne!(ran.status, Some(0), "{llvm:?}: {ran:#?}");
        assert!(ran.stderr.contains("sample-profile`"), "{llvm:?}: {ran:#?}");
    }
}

#[test]
fn a_level_that_llvm_23_dropped_is_a_mistake_in_the_pipeline() {
    let project = Project::with(Llvm::V23);
    for flags in ["-passes='default<Os>'", "-Oz"] {
        project.write("a.ll", with_run_line(flags, FOLDABLE));
        let found = project.check(&["a.ll"]);
        assert_eq!(codes(&found), ["pipeline"], "{found:#?}");
    }
}
