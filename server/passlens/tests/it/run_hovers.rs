//! What the hover on a pass, an adaptor or an analysis says about the run.

use expect_test::{Expect, expect};

use crate::harness::{Editor, Project};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

/// Returns the hover's part about the run, without folded text and without times.
fn hover(arguments: &str, ir: &str, pattern: &str) -> String {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &with_run_line(arguments, ir));
    let hover = editor.hover("a.ll", pattern);
    let mut parts = hover.split("---\n\n").nth(1).unwrap().split("<details>");
    let mut shown = parts.next().unwrap().to_owned();
    shown.extend(parts.flat_map(|it| ["…", it.split_once("</details>").unwrap().1]));
    let lines = shown.lines().filter(|it| !it.is_empty());
    lines
        .flat_map(|it| [it.split(", which wasted").next().unwrap().trim_end(), "\n"])
        .collect()
}

#[track_caller]
fn check(arguments: &str, ir: &str, pattern: &str, expected: Expect) {
    expected.assert_eq(&hover(arguments, ir, pattern));
}

#[test]
fn runs_that_differ_and_invalidations_with_their_causes() {
    check(
        "-passes='require<memoryssa>,simplifycfg'",
        TWO_FUNCTIONS,
        "simplifycfg",
        expect![[r#"
            **Ran twice** and changed the IR of `@slot` (-1 instruction). It changed nothing in `@plain`.
            **The runs differ**: 1 of 2 preserved every analysis. The lists below are for the 1 run that changed the IR.
            **Preserved**: `assumptions`, `objc-arc-aa`, `opt-remark-emit`, `scoped-noalias-aa`, `target-ir`
            …
            **Invalidated**
            - Was cached: `domtree`, `memoryssa` (not in the pass's `PreservedAnalyses`)
            - Was cached: `aa` (depends on `basic-aa`, which was not preserved)
            - Was cached: `basic-aa` (depends on `domtree`, which was not preserved)
            - Not preserved, but was not cached: `loops`, `scalar-evolution`, `postdomtree`
            …
            **Wrong code**
            - `@slot`: no difference found in 7018 inputs
        "#]],
    );
}

#[test]
fn a_pass_that_changes_nothing_preserves_everything() {
    check(
        "-passes=dce",
        TWO_FUNCTIONS,
        "dce",
        expect![[r#"
            **Ran twice**, on `@slot`, `@plain`, and changed nothing.
            **Preserved** (all analyses): `domtree`, `loops`, `scalar-evolution`, `memoryssa`, `aa`, `postdomtree`
            …
            **Invalidated**: none
            **Computed**: `target-lib-info`
        "#]],
    );
}

/// VS Code opens a hover about ten lines high.
#[test]
fn what_was_invalidated_is_within_the_first_ten_lines() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let passes = "-passes='require<memoryssa>,require<postdomtree>,loop(loop-rotate),gvn,sroa'";
    editor.open(
        "a.ll",
        &with_run_line(passes, &format!("{LOOP}{TWO_FUNCTIONS}")),
    );
    for pass in ["loop(|loop-rotate", "gvn"] {
        let hover = editor.hover("a.ll", pass);
        let is_shown =
            |it: &&str| !matches!(*it, "" | "---" | "</details>") && !it.starts_with('`');
        let mut lines = hover.lines().filter(is_shown).take(10);
        assert!(lines.any(|it| it.starts_with("**Invalidated**")), "{hover}");
        assert!(lines.next().is_some(), "{hover}");
    }
}

#[test]
fn an_analysis_that_only_tests_the_pass_manager_is_listed_only_if_it_was_computed() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &with_run_line("-passes=mem2reg", TWO_FUNCTIONS));
    let hover = editor.hover("a.ll", "mem2reg");
    assert!(
        hover.contains("`regions`") && !hover.contains("no-op"),
        "{hover}"
    );
    editor.replace("a.ll", "=mem2reg", "='require<no-op-function>,mem2reg'");
    let hover = editor.hover("a.ll", "mem2reg");
    assert!(hover.contains("`no-op-function`"), "{hover}");
}

#[test]
fn a_repeated_pass_is_told_apart_by_its_position() {
    let arguments = "-passes=mem2reg,mem2reg";
    assert!(hover(arguments, TWO_FUNCTIONS, "=|mem2reg").contains("changed the IR of `@slot`"));
    assert!(hover(arguments, TWO_FUNCTIONS, ",|mem2reg").contains("and changed nothing"));
}

#[test]
fn a_loop_pass_has_its_loops_and_what_the_inferred_adaptor_adds() {
    check(
        "-passes=licm",
        LOOP,
        "licm",
        expect![[r#"
            **Ran once** and changed the IR of `%1 in @fill`.
            **Preserved**: `domtree`, `loops`, `scalar-evolution`, `memoryssa`, `aa`
            …
            **Invalidated**
            - Not preserved, but was not cached: `postdomtree`
            …
            **Wrong code**
            - `@fill`: no difference found in 194 inputs
            **Loops visited**, in order
            - `@fill`: `%1`
            **Added by LLVM**, which wraps this pass in a loop adaptor that runs these first
            - `loop-simplify` ran once and changed the IR of `@fill`
            - `lcssa` ran once and changed nothing
        "#]],
    );
}

#[test]
fn an_adaptor_sums_up_the_passes_inside() {
    check(
        "-passes='function(mem2reg,simplifycfg,instsimplify)'",
        TWO_FUNCTIONS,
        "function",
        expect![[r#"
            **Ran once** and changed the IR of the module (-5 instructions).
            Changes came from `instsimplify`, `mem2reg`, `simplifycfg`.
            **Preserved**: `assumptions`, `globals-aa`, `inline-advisor`, `libcall-lowering-info`, `objc-arc-aa`
            …
            **Invalidated**
            - `domtree` was cached, and invalidated once by `simplifycfg`
            - Not preserved, but was not cached: `loops`, `scalar-evolution`, `memoryssa`, `aa`, `postdomtree`
            …
            **Wrong code**
            - `@slot`: no difference found in 3412 inputs
            **Computed**: `domtree`, `assumptions`, `target-ir`, `target-lib-info`
            **Recomputed** after being invalidated here
            - `domtree` once
        "#]],
    );
}

#[test]
fn a_module_pass_clears_function_analyses() {
    let ir = "define internal void @unused() {\n  ret void\n}\ndefine void @f() {\n  ret void\n}\n";
    check(
        "-passes='function(require<domtree>),globaldce'",
        ir,
        "globaldce",
        expect![[r#"
            **Ran once** and changed the IR of the module (-1 instruction).
            **Preserved**: `globals-aa`, `inline-advisor`, `libcall-lowering-info`, `profile-summary`, `reg-usage`
            …
            **Invalidated**
            - Was cached: `domtree` (the proxy to its analysis manager was not preserved, which clears that whole cache)
            - Not preserved, but was not cached: `loops`, `scalar-evolution`, `memoryssa`, `aa`, `postdomtree`
            …
        "#]],
    );
}

#[test]
fn an_analysis_has_its_history_and_its_wasted_recomputations() {
    let arguments = "-passes='require<loops>,invalidate<domtree>,require<domtree>'";
    check(
        arguments,
        LOOP,
        "invalidate<",
        expect![[r#"
            **Ran once**, on `@fill`, and changed nothing.
            **History of** `domtree`
            - computed by `require<loops>` on `@fill` (`loops` needs it)
            - invalidated by `invalidate<domtree>` on `@fill` (not in the pass's `PreservedAnalyses`)
            - computed by `require<domtree>` on `@fill`
            - invalidated by `function<eager-inv>` on `@fill` (`eager-inv` frees all analyses of a function once its passes have run)
            **Preserved**: `loops`, `postdomtree`
            …
            **Invalidated**
            - Was cached: `domtree` (not in the pass's `PreservedAnalyses`)
            - Not preserved, but was not cached: `scalar-evolution`, `memoryssa`, `aa`
            …
            **Recomputed** after being invalidated here
            - `domtree` once, with the same result as before
        "#]],
    );
}

#[test]
fn what_a_pass_prints_is_shown_with_it() {
    let hover = hover(
        "-passes='print<loops>,print<domtree>'",
        LOOP,
        "print<loops>",
    );
    assert!(
        hover.contains("Loop at depth 1 containing: %1<header>"),
        "{hover}"
    );
    assert!(!hover.contains("Inorder Dominator Tree"), "{hover}");
}

#[test]
fn a_pass_that_never_ran_says_why() {
    check(
        "-passes='loop(indvars)'",
        TWO_FUNCTIONS,
        "indvars",
        expect![[r#"
            **Never ran**: there are no loops at this point of the pipeline.
        "#]],
    );
    check(
        "-passes=sroa",
        "declare void @f()\n",
        "sroa",
        expect![[r#"
        **Never ran**: the module defines no function.
    "#]],
    );
    check(
        "-passes=sroa -opt-bisect-limit=0",
        TWO_FUNCTIONS,
        "sroa",
        expect![[r#"
            **Never ran**.
            Skipped because of `-opt-bisect-limit` or `-opt-disable`: `@slot`, `@plain`
        "#]],
    );
    check(
        "-passes=trigger-crash-function,sroa",
        TWO_FUNCTIONS,
        "sroa",
        expect![[r#"
            **Never ran**: the pipeline stopped in `trigger-crash-function` first.
        "#]],
    );
}

#[test]
fn a_pass_says_which_adaptor_left_it_out() {
    let marked = "function(require<should-not-run-function-passes>)";
    for (passes, reason) in [
        ("coro-cond(function(loop(indvars)))", "uses no coroutines"),
        (
            &format!("cgscc({marked},function<no-rerun>(indvars))"),
            "`no-rerun` skipped every function",
        ),
    ] {
        let hover = hover(&format!("-passes='{passes}'"), LOOP, "indvars");
        assert!(hover.contains(reason), "{hover}");
    }
    let passes = "-passes='cgscc(function<no-rerun>(indvars))'";
    assert!(hover(passes, TWO_FUNCTIONS, "indvars").contains("there are no loops"));
}

#[test]
fn a_legacy_pass_has_what_was_scheduled_for_it() {
    check(
        "-loop-reduce",
        LOOP,
        "loop-reduce",
        expect![[r#"
            **Ran once**, on `%1 in @fill`, and changed nothing.
            **Preserved** (of those cached): `domtree`, `loops`, `scalar-evolution`, `iv-users`
            **Invalidated**: none
            **Loops visited**, in order
            - `@fill`: `%1`
            **Added by LLVM**, whose legacy pass manager schedules what a pass requires
            - `domtree` was computed once
            - `loops` was computed once
            - `loop-simplify` ran once and changed the IR of `@fill`
            - `scalar-evolution` was computed once
            - `iv-users` was computed once
        "#]],
    );
}

#[test]
fn a_name_from_the_ir_stays_text() {
    let ir = TWO_FUNCTIONS.replace("@slot", "@\"`[a](command:b)<img src=x>\"");
    let hover = hover("-passes=mem2reg", &ir, "mem2reg");
    assert!(
        hover.contains("`` @\"`[a](command:b)<img src=x>\" ``"),
        "{hover}"
    );
}

#[test]
fn a_hover_right_after_an_edit_is_of_the_new_text_or_says_that_it_is_not() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &with_run_line("-passes=mem2reg", TWO_FUNCTIONS));
    editor.diagnostics("a.ll");
    editor.replace("a.ll", "@slot", "@renamed");
    let hover = editor
        .request("textDocument/hover", editor.at("a.ll", "mem2reg"))
        .to_string();
    assert!(
        hover.contains("@renamed") || hover.to_lowercase().contains("out of date"),
        "{hover}"
    );
}
