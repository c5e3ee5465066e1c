//! Each sample shows what its comment promises.

use std::fs;

use expect_test::expect;

use crate::harness::{Editor, Llvm, Project, repository};

fn every_llvm() -> impl Iterator<Item = Llvm> {
    Llvm::ALL.into_iter().chain(Llvm::OTHERS)
}

fn open(llvm: Llvm, name: &str) -> (Project, Editor) {
    let project = Project::with(llvm);
    let read = |name: &str| fs::read_to_string(repository("samples").join(name)).unwrap();
    project.write("sum.ir", read("sum.ir"));
    let mut editor = Editor::start(&project);
    editor.open(name, &read(name));
    (project, editor)
}

/// Checks on every LLVM that each hover has these parts, and that the sample has no diagnostic.
#[track_caller]
fn check_hovers(name: &str, hovers: &[(&str, &[&str])]) {
    for llvm in every_llvm() {
        let (_project, mut editor) = open(llvm, name);
        assert_eq!(editor.rendered_diagnostics(name), "");
        for (pattern, parts) in hovers {
            let hover = editor.hover(name, pattern);
            for part in *parts {
                assert!(hover.contains(part), "{llvm:?}: no {part:?} in\n{hover}");
            }
        }
    }
}

#[test]
fn dominance() {
    every_llvm().for_each(dominance_on);
}

fn dominance_on(llvm: Llvm) {
    let name = "dominance.ir";
    let (_project, mut editor) = open(llvm, name);
    expect![[r#"
        error[dominance] 20 `%twice`: %twice does not dominate its use in %done
          -> 16 `%twice`: %twice is defined here
    "#]]
    .assert_eq(&editor.rendered_diagnostics(name));
    editor.replace(name, "  %twice = shl i32 %x, 1\n", "");
    editor.replace(name, "  br i1", "  %twice = shl i32 %x, 1\n  br i1");
    assert_eq!(editor.rendered_diagnostics(name), "");
    assert!(
        editor
            .hover(name, "=|simplifycfg")
            .contains("changed the IR of `@double_if_positive`")
    );
}

#[test]
fn lcssa() {
    every_llvm().for_each(lcssa_on);
}

fn lcssa_on(llvm: Llvm) {
    let name = "lcssa.ir";
    let (_project, mut editor) = open(llvm, name);
    expect![[r#"
        information[lcssa] 22 `%sum.next`: %sum.next is used in %exit, outside its loop %loop, without an LCSSA phi
          -> 16 `%sum.next`: %sum.next is defined here
          -> 13 `loop`: the loop's header, %loop
    "#]].assert_eq(&editor.rendered_diagnostics(name));
    let hover = editor.hover(name, "'|loop(");
    assert!(
        hover.contains("`lcssa` ran once and changed the IR of `@triangle`"),
        "{hover}"
    );
    assert!(
        hover.contains("`loop-simplify` ran once and changed nothing"),
        "{hover}"
    );
    editor.run_action(name, "ret i32 |%sum.next", "Form LCSSA");
    assert!(
        editor
            .text(name)
            .contains("%sum.next.lcssa = phi i32 [ %sum.next, %loop ]")
    );
    assert_eq!(editor.rendered_diagnostics(name), "");
}

#[test]
fn memoryssa() {
    every_llvm().for_each(memoryssa_on);
}

fn memoryssa_on(llvm: Llvm) {
    let name = "sum.pipeline";
    let (_project, mut editor) = open(llvm, name);
    assert_eq!(editor.rendered_diagnostics(name), "");
    for (pass, keeps) in [("    |licm", true), ("  |simplifycfg,", false)] {
        let hover = editor.hover(name, pass);
        let (preserved, invalidated) = hover
            .split_once("**Preserved**")
            .unwrap()
            .1
            .split_once("**Invalidated**")
            .unwrap();
        let invalidated = invalidated.split("**").next().unwrap();
        assert_eq!(preserved.contains("`memoryssa`"), keeps, "{hover}");
        assert_eq!(invalidated.contains("`memoryssa`"), !keeps, "{hover}");
    }
}

#[test]
fn interchange() {
    let nest = [
        "changed the IR of `%columns in @increment_all`",
        "Not outermost: `%rows in @increment_all`",
    ];
    let order = ["`@increment_all`: `%rows` → `%columns`"];
    check_hovers(
        "interchange.ir",
        &[
            (",|loop-interchange", &nest),
            ("(|loop-instsimplify", &order),
        ],
    );
}

#[test]
fn deleted_loop() {
    let deleted = [
        "**Deleted 1 loop**: `%idle in @spin`",
        "`ddg`",
        "its IR unit was deleted",
    ];
    let never = ["**Never ran**", "`loop-deletion` deleted `%idle in @spin`"];
    check_hovers(
        "deleted-loop.ir",
        &[(",|loop-deletion", &deleted), (",|indvars", &never)],
    );
}

#[test]
fn unswitch() {
    let parts = [
        "**Created 1 loop**: `%loop.us in @run`",
        "`%loop` (revisited)",
        "→ `%loop.us`",
    ];
    check_hovers("unswitch.ir", &[("(|simple-loop-unswitch", &parts)]);
}

#[test]
fn extract() {
    let name = "extract.ir";
    check_hovers(
        name,
        &[(",|loop-extract", &["changed the IR of the module"])],
    );
    let (_project, mut editor) = open(Llvm::V22, name);
    editor.replace(name, "function(break-crit-edges,loop-simplify),", "");
    assert!(
        editor
            .hover(name, "'|loop-extract")
            .contains("changed nothing")
    );
}

#[test]
fn a_lens_applies_a_pass() {
    for llvm in every_llvm() {
        let name = "deleted-loop.ir";
        let (_project, mut editor) = open(llvm, name);
        assert!(editor.text(name).contains("\nidle:"));
        editor.click_lens(name, "Apply loop-deletion");
        assert!(!editor.text(name).contains("\nidle:"), "{llvm:?}");
    }
}

#[test]
fn sum_llc() {
    let changed = ["Changes came from", "`block-placement`"];
    let assembly = ["**Assembly** from llc on line 7", "addl\t(%rdi,"];
    check_hovers(
        "sum-llc.ll",
        &[("RUN: |llc", &changed), ("i32 |@sum", &assembly)],
    );
}

#[test]
fn machine_cse() {
    for llvm in every_llvm() {
        let name = "machine-cse.mir";
        let (_project, mut editor) = open(llvm, name);
        assert_eq!(editor.rendered_diagnostics(name), "");
        editor.click_lens(name, "Apply machine-cse");
        let square = "%20:gr32 = IMUL32rr %10, %10, implicit-def dead $eflags ; the square";
        assert!(editor.text(name).contains(square), "{llvm:?}");
        editor.click_lens(name, "Apply dead-mi-elimination");
        assert!(!editor.text(name).contains("%unused"), "{llvm:?}");
        assert_eq!(editor.rendered_diagnostics(name), "");
    }
}
