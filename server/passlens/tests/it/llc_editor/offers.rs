//! Which lenses, actions, hints and hovers a file with `llc` lines gets.

use expect_test::expect;
use serde_json::Value;

use super::{Opened, list, sample, sum_under, text};

/// Lists the lenses, the actions at `pattern`, and the hints on the RUN lines.
fn offers(file: &mut Opened, pattern: &str) -> String {
    let join = |all: &[Value], field: &str| {
        Vec::from_iter(all.iter().map(|it| text(&it[field]))).join(" | ")
    };
    let (editor, name) = (&mut file.editor, file.name);
    let lenses = join(&editor.lenses(name), "title");
    let actions = join(&editor.actions(name, pattern), "title");
    let mut params = editor.document(name);
    let end = editor
        .text(name)
        .find("define")
        .or(editor.text(name).find("---"));
    params["range"] = editor.buffer(name).range(0..end.unwrap());
    let hints = join(
        list(&editor.request("textDocument/inlayHint", params)),
        "label",
    );
    format!("lenses: {lenses}\nactions: {actions}\nhints: {hints}\n")
}

#[test]
fn a_file_of_ir_gets_diffs_and_no_apply() {
    let command = "llc -mtriple=x86_64-- -start-after=verify -stop-after=finalize-isel < %s";
    let mut file = Opened::new("a.ll", &sum_under(&[command]));
    expect![[r#"
        lenses: Diff of llc | Diff of finalize-isel | Run a pass on this function… | Run with arguments…
        actions: Copy as llc command | Diff of llc | Diff of finalize-isel | Bisect with a test command… | Reduce with a test command…
        hints: no change
    "#]].assert_eq(&offers(&mut file, "finalize-isel"));
}

#[test]
fn a_file_of_mir_gets_apply_and_nothing_that_needs_opt() {
    let mir = sample("machine-cse.mir").replace(" | FileCheck %s", "");
    let written = "-run-pass=machine-cse,dead-mi-elimination";
    let all = [written, "-passes=opt-phis,machine-cse", "-run-pass=none"].map(|flag| {
        offers(
            &mut Opened::new("a.mir", &mir.replace(written, flag)),
            "-mtriple",
        )
    });
    expect![[r#"
        lenses: Diff of llc | Apply machine-cse | Diff of machine-cse | Apply dead-mi-elimination | Apply up to dead-mi-elimination | Diff of dead-mi-elimination
        actions: Copy as llc command | Diff of llc | Apply machine-cse | Diff of machine-cse | Apply dead-mi-elimination | Apply up to dead-mi-elimination | Diff of dead-mi-elimination | Bisect with a test command… | Reduce with a test command…
        hints: +3 implicit | -1 instruction | -1 instruction

        lenses: Diff of llc | Apply opt-phis | Diff of opt-phis | Apply machine-cse | Apply up to machine-cse | Diff of machine-cse
        actions: Remove the pass that changes nothing on this input | Make the nesting explicit | Copy as llc command | Diff of llc | Apply opt-phis | Diff of opt-phis | Apply machine-cse | Apply up to machine-cse | Diff of machine-cse | Bisect with a test command… | Reduce with a test command…
        hints: function(machine-function( | no change | -1 instruction | ))

        lenses: 
        actions: Copy as llc command
        hints: 
    "#]].assert_eq(&all.join("\n"));
}

#[test]
fn a_pass_runs_on_a_function_without_the_flags_of_llc() {
    let llc = "llc -mtriple=x86_64-- -O0 -stop-after=finalize-isel < %s";
    for commands in [&[llc][..], &[llc, "opt -passes=gvn -S %s"]] {
        let ir = sum_under(commands).replace("  ret i32", "  %unused = add i32 1, 2\n  ret i32");
        let mut file = Opened::new("a.ll", &ir);
        file.editor.choice = Some("dce");
        file.click("Run a pass on this function");
        assert_eq!(file.text(), sum_under(commands));
    }
}

#[test]
fn the_analyses_at_the_cursor_need_no_opt() {
    let mut file = Opened::sample("sum-llc.ll");
    let hover = file.editor.hover(file.name, "%i.next = add");
    assert!(hover.contains("{1,+,1}"), "{hover}");
    assert!(!hover.contains("loop-reduce"), "{hover}");
}

#[test]
fn the_name_of_a_function_shows_its_assembly() {
    let commands = [
        "llc -mtriple=x86_64-- -stop-after=greedy < %s",
        "llc -mtriple=aarch64 < %s",
    ];
    let twice =
        "define i32 @\"tw`ice\"(i32 %x) nounwind {\n  %y = shl i32 %x, 1\n  ret i32 %y\n}\n";
    let mut file = Opened::new("a.ll", &(sum_under(&commands) + twice));
    expect![[r#"
        **Assembly** from llc on line 2

        ```asm
         .globl "tw`ice"                        // -- Begin function tw`ice
         .p2align 2
         .type "tw`ice",@function
        "tw`ice":                               // @"tw`ice"
        // %bb.0:
         lsl w0, w0, #1
         ret
        .Lfunc_end1:
         .size "tw`ice", .Lfunc_end1-"tw`ice"
                                                // -- End function
        ```"#]]
    .assert_eq(&file.editor.hover("a.ll", "@\"tw").replace('\t', " "));
}

#[test]
fn a_large_module_compiles_a_function_only_on_request() {
    let padding = format!("; {}\n", "x".repeat(40_000));
    let mut file = Opened::new("a.ll", &(sample("sum-llc.ll") + &padding));
    let hover = file.editor.hover("a.ll", "i32 |@sum");
    assert!(
        hover.contains("Show the assembly") && !hover.contains("retq"),
        "{hover}"
    );
    (file.editor).run_action("a.ll", "i32 |@sum", "Show the assembly of @sum");
    let shown = file.editor.next("passlens/showText");
    assert_eq!(shown["language"], "assembly");
    assert!(text(&shown["text"]).contains("\tretq"));
}
