//! What Polly does in a run: the trace, lost and returning SCoPs, and the same IR as `opt`.

use expect_test::expect;

use super::{EAGER, NAME, assert_has, case, open, sample, with_run};
use crate::harness::{Llvm, Project};

fn trace(llvm: Llvm, passes: &str, ir: &str) -> String {
    let project = Project::with(llvm);
    project.write(NAME, ir);
    project
        .run(&["trace", NAME, "--passes", passes, "--", EAGER])
        .success()
}

#[test]
fn a_scop_is_a_level_of_the_trace() {
    let passes = "function(scop(polly-simplify,polly-opt-isl,polly-codegen))";
    expect![[r#"
        function on [module]: changed, +15 instructions
          scop on affine: changed, +15 instructions
            · computed: aa, assumptions, basic-aa, domfrontier, domtree, loops, opt-remark-emit, polly-detect, polly-function-scops, postdomtree, regions, scalar-evolution, scoped-noalias-aa, target-ir, target-lib-info, tbaa
            · invalidated: aa, basic-aa, domfrontier, domtree, loops, polly-detect, polly-function-scops, postdomtree, regions, scalar-evolution
            polly-simplify on loop => exit
            polly-opt-isl on loop => exit
              · computed: polly-dependences
            polly-codegen on loop => exit: changed, +15 instructions
              · computed: polly-ast
              · cleared: polly-ast, polly-dependences
          scop on indirect
            · computed: aa, assumptions, basic-aa, domfrontier, domtree, loops, opt-remark-emit, polly-detect, polly-function-scops, postdomtree, regions, scalar-evolution, scoped-noalias-aa, target-ir, target-lib-info, tbaa
            · invalidated: polly-detect, polly-function-scops
    "#]].assert_eq(&trace(Llvm::V19, passes, &case("polly-two-loops.ll")));
}

#[test]
fn the_phases_are_in_the_trace() {
    expect![[r#"
        function on [module] (added by LLVM): changed, +15 instructions
          polly on affine: changed, +15 instructions
            prepare
            detect
            scops on loop => exit
            simplify-0 on loop => exit
            optree on loop => exit
            delicm on loop => exit
            prune on loop => exit
            opt-isl on loop => exit
            ast on loop => exit
            codegen on loop => exit: changed
            · computed: aa, assumptions, basic-aa, domfrontier, domtree, loops, opt-remark-emit, postdomtree, scalar-evolution, scoped-noalias-aa, target-ir, target-lib-info, tbaa
            · invalidated: aa, basic-aa, domfrontier, domtree, loops, postdomtree, scalar-evolution
          polly on indirect
            prepare
            detect
            · computed: aa, assumptions, basic-aa, domfrontier, domtree, loops, opt-remark-emit, postdomtree, scalar-evolution, scoped-noalias-aa, target-ir, target-lib-info, tbaa
    "#]].assert_eq(&trace(Llvm::V22, "polly", &case("polly-two-loops.ll")));
}

#[test]
fn inferred_adaptors_keep_each_pass_on_its_element() {
    let arguments = format!("-passes=polly-simplify,polly-codegen,polly-simplify {EAGER}");
    let (_project, mut editor) = open(Llvm::V19, &with_run(&arguments, &sample("polly-expect.ir")));
    assert_has(
        &editor.hover(NAME, "=|polly-simplify"),
        &["Ran once", "changed nothing"],
    );
    assert_has(
        &editor.hover(NAME, ",|polly-codegen"),
        &[
            "changed the IR of `loop => exit in @fill`",
            "invalidated when the adaptor ended",
        ],
    );
    editor.replace(NAME, "store i8", "store volatile i8");
    assert_has(
        &editor.hover(NAME, ",|polly-codegen"),
        &["Polly finds no SCoP"],
    );
}

#[test]
fn a_scop_is_lost_to_its_neighbour_and_another_comes_back() {
    let text = sample("polly-neighbours.ir");
    let expected = [
        expect![[r#"
            information[scop-lost] 13 `polly-custom<codegen>`: The SCoP `stride => exit` in @copy_then_clear was lost: `polly-custom` generated code for the SCoP `copy => stride` first, after which a loop's trip count is not affine
              -> 33 `stride`: This SCoP was lost
              -> 19 `copy`: Code was generated for this one
              -> 38 `%striding = icmp slt i64 %j.next, %limit`: Polly now rejects this
            information[scop] 19 `copy`: SCoP `polly.split_new_and_old => stride` in @copy_then_clear was detected again, in the generated and the fallback code of `copy => stride`
                `polly-custom` invalidated every function analysis and kept no record of its SCoPs, so the next pass of Polly's, `polly-custom`, detected them afresh.
              -> 13 `polly-custom<codegen>`: `polly-custom` invalidated the analyses
              -> 13 `polly-custom<detect>`: `polly-custom` detected it
            hint[scop] 19 `copy`: SCoP `copy => stride` in @copy_then_clear: 3 statements, 1 loop deep
              -> 13 `polly-custom<codegen>`: `polly-custom` detected it
            hint[scop] 33 `stride`: SCoP `stride => exit` in @copy_then_clear: 1 statement, 1 loop deep
              -> 13 `polly-custom<codegen>`: `polly-custom` detected it
            information[lcssa] 37 `%count`: %count is used in %stride, outside its loop %copy, without an LCSSA phi
              -> 25 `%count`: %count is defined here
              -> 19 `copy`: the loop's header, %copy
        "#]],
        expect![[r#"
            information[scop-lost] 13 `polly-codegen`: The SCoP `stride => exit` in @copy_then_clear was lost: `polly-codegen` generated code for the SCoP `copy => stride` first, after which a loop's trip count is not affine
              -> 33 `stride`: This SCoP was lost
              -> 19 `copy`: Code was generated for this one
              -> 38 `%striding = icmp slt i64 %j.next, %limit`: Polly now rejects this
            information[scop] 19 `copy`: SCoP `polly.split_new_and_old => stride` in @copy_then_clear was detected again, in the generated and the fallback code of `copy => stride`
                `scop` invalidated every function analysis, `polly-detect` among them, so `print<polly-detect>` recomputed it.
              -> 13 `scop`: `scop` invalidated the analyses
              -> 13 `print<polly-detect>`: `print<polly-detect>` detected it
            hint[scop] 19 `copy`: SCoP `copy => stride` in @copy_then_clear: 3 statements, 1 loop deep
              -> 13 `scop`: `scop` detected it
            hint[scop] 33 `stride`: SCoP `stride => exit` in @copy_then_clear: 1 statement, 1 loop deep
              -> 13 `scop`: `scop` detected it
            information[lcssa] 37 `%count`: %count is used in %stride, outside its loop %copy, without an LCSSA phi
              -> 25 `%count`: %count is defined here
              -> 19 `copy`: the loop's header, %copy
        "#]],
    ];
    for (llvm, expected) in Llvm::ALL.into_iter().zip(expected) {
        let (_project, mut editor) = open(llvm, &text);
        expected.assert_eq(&editor.rendered_diagnostics(NAME));
        assert_has(
            &editor.hover(NAME, "\n|stride:"),
            &["**Lost**", "`copy => stride`"],
        );

        editor.replace(NAME, "i64 %j, %count", "i64 %j, 8");
        let report = editor.rendered_diagnostics(NAME);
        assert!(!report.contains("scop-lost"), "{report}");
        assert_has(
            &report,
            &[
                "in the fallback code of `stride => exit`",
                "in the generated code of `stride => exit`",
            ],
        );
    }
}

#[test]
fn polly_runs_inside_the_default_pipeline() {
    let ir = sample("polly-neighbours.ir").replace("%count, 8", "%count, 8000");
    let arguments = ["-passes=default<O3>", "-polly", EAGER];
    let text = with_run(&format!("-passes='default<O3>' -polly {EAGER} <"), &ir);
    let text = text.replace("< -S %s", "-S < %s");
    for llvm in Llvm::ALL {
        let (project, mut editor) = open(llvm, &text);
        assert!(!editor.rendered_diagnostics(NAME).contains("error["));
        assert_has(
            &editor.hover(NAME, "|default<O3>"),
            &[
                "**Detected ",
                "generated code for",
                "Cost of Polly's invalidation",
            ],
        );
        project.write(NAME, &text);
        assert_eq!(
            project.run(&["run", NAME]).success(),
            llvm.opt(&arguments, &text)
        );
    }
}

#[test]
fn watching_polly_leaves_its_output_alone() {
    let checks = "; CHECK: Valid Region for Scop: loop => exit\n; CHECK-NOT: Valid Region\n\
                  ; CHECK: polly.stmt.loop:\n";
    for (llvm, passes) in [
        (Llvm::V19, "print<polly-detect>,scop(polly-codegen)"),
        (Llvm::V22, "polly-custom<print-detect;codegen>"),
    ] {
        let project = Project::with(llvm);
        let text = with_run(
            &format!("%loadNPMPolly '-passes={passes}'"),
            &sample("polly-expect.ir"),
        );
        let text = text.replacen("%s\n", "%s 2>&1 | FileCheck %s\n", 1) + checks;
        let codes = |text: &str| {
            project.write(NAME, text);
            Vec::from_iter(
                project
                    .check(&[NAME])
                    .into_iter()
                    .map(|it| it["code"].clone()),
            )
        };
        assert_eq!(codes(&text), ["scop"]);
        assert_eq!(
            codes(&text.replace("stmt.loop:", "stmt.other:")),
            ["scop", "check-line"]
        );
    }
}

#[test]
fn the_hover_says_what_code_generation_leaves_wrong() {
    let arguments = format!("-passes=polly-codegen -polly-parallel -polly-parallel-force {EAGER}");
    let (_project, mut editor) = open(Llvm::V19, &with_run(&arguments, &sample("polly-matmul.ir")));
    assert!(!editor.rendered_diagnostics(NAME).contains("error["));
    assert_has(
        &editor.hover(NAME, "=|polly-codegen"),
        &[
            "leaves these analyses stale",
            "- the cached `loops` still has",
        ],
    );
}
