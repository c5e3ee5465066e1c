//! Tests functions with hundreds of loops, which are audited block by block.

use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::modules::with_run_line;
use crate::harness::{Editor, Llvm, Project, first_line, test_plugin};

/// Returns a loop that comes from the block `NAME.before`, and leaves its exit block open.
fn counted_loop(name: &str) -> String {
    format!(
        "  br label %{name}.before
{name}.before:
  br label %{name}
{name}:
  %{name}.i = phi i32 [ 0, %{name}.before ], [ %{name}.next, %{name} ]
  %{name}.product = mul i32 %x, 3
  store i32 %{name}.product, ptr %p
  %{name}.next = add nuw nsw i32 %{name}.i, 1
  %{name}.more = icmp ult i32 %{name}.next, 16
  br i1 %{name}.more, label %{name}, label %{name}.exit
{name}.exit:
  %{name}.kept = phi i32 [ %{name}.product, %{name} ]
  %{name}.sum = add i32 %{name}.kept, 1
  %{name}.cast = zext i8 %byte to i32
"
    )
}

/// Returns a function with the loops %victim and %middle, and `padding` loops before, between and
/// after them.
fn function(padding: usize) -> String {
    let pad =
        |prefix| String::from_iter((0..padding).map(|n| counted_loop(&format!("{prefix}{n}"))));
    let [before, between, after] = ["a", "b", "c"].map(pad);
    let [victim, middle] = ["victim", "middle"].map(counted_loop);
    format!(
        "define i32 @f(ptr %p, i32 %x, i8 %byte) {{\nentry:\n{before}{victim}  br label %spacer
spacer:
  br label %user
user:
  %early = add i32 %victim.sum, 1
  %reset = atomicrmw xchg ptr %p, i32 0 monotonic
{between}{middle}{after}  br label %last
last:
  %distant = add i32 %victim.cast, %early
  %unused = add i32 %victim.sum, 2
  ret i32 %distant\n}}\n"
    )
}

#[test]
fn a_fault_far_from_the_loop_is_found_as_in_a_small_function() {
    let (project, plugin) = (
        Project::new(),
        test_plugin("distant", "-Wall -Wextra -Werror"),
    );
    let kinds = "none later-operand self sunk-definition operand-type result-type phi-entry \
        detached-definition detached-user uninserted-user escaping-use escaping-definition \
        folded-exit new-store moved-store defining-access removed-access unlinked-def linked-def \
        bound quiet-name quiet-flag";
    let run_line = |kind| format!("; RUN: opt -passes='loop-mssa(harm<{kind}>,mend)' -S %s\n");
    let run_lines = String::from_iter(kinds.split(' ').map(run_line));
    let [small, large] = [0, 40].map(|padding| {
        project.write("a.ll", run_lines.clone() + &function(padding));
        let found = project.check(&["a.ll", "--plugin", &plugin, "--no-audit", "miscompile"]);
        let line = |it: &Value| format!("{}\n", first_line(it, "message"));
        String::from_iter(found.iter().map(line))
    });
    expect![[r#"
        `harm` broke dominance in @f: %distant no longer dominates its use in %victim
        `harm` made the IR of @f invalid: Only PHI nodes may reference their own value!
        `harm` broke dominance in @f: %victim.sum no longer dominates its use in %user
        `harm` made the IR of @f invalid: Both operands to a binary operator are not of the same type!
        `harm` made the IR of @f invalid: Both operands to a binary operator are not of the same type!
        `harm` made the IR of @f invalid: PHINode should have one entry for each predecessor of its parent basic block!
        `harm` made the IR of @f invalid: The verifier crashes on this function
        `harm` made the IR of @f invalid: Instruction referencing instruction not embedded in a basic block!
        `harm` made the IR of @f invalid: Instruction referencing instruction not embedded in a basic block!
        `harm` broke LCSSA form in @f: %victim.product is used in %last, outside the loop %victim, without a phi
        `harm` broke LCSSA form in @f: %victim.cast is used in %last, outside the loop %victim, without a phi
        `harm` broke LCSSA form in @f: %victim.product is used in %victim.exit, outside the loop %victim, without a phi
        `harm` preserved a stale analysis of @f: the cached memoryssa lacks one def: the store in %victim has no access
        `harm` preserved a stale analysis of @f: the cached memoryssa has the access of a atomicrmw in %user, but that instruction is now in %victim
        `harm` preserved a stale analysis of @f: the cached memoryssa has the wrong defining access for the store in %victim, which should be the phi in %victim
        `harm` preserved a stale analysis of @f: the cached memoryssa lacks one def: the store in %victim has no access
        `harm` preserved a stale analysis of @f: the cached memoryssa has the wrong defining access for the atomicrmw in %user, which should be the store in %victim.exit
        `harm` preserved a stale analysis of @f: the cached scalar-evolution has a backedge-taken count of 15 for the loop %victim, but recomputing it gives 4
        `harm` changed @f and reported no change: it changed a name to %victim.new
        `harm` changed @f and reported no change: it changed the flags of %victim.sum
    "#]].assert_eq(&small);
    assert_eq!(large, small);
}

#[test]
fn the_trace_and_the_audits_hold_on_every_llvm() {
    let passes = "-passes='loop-mssa(licm,indvars,loop-instsimplify,loop-deletion)'";
    for llvm in [Llvm::V19, Llvm::V22, Llvm::V23, Llvm::Assertions] {
        let project = Project::with(llvm);
        let [small, large] = [1, 40].map(|padding| {
            project.write("a.ll", with_run_line(passes, &function(padding)));
            assert_eq!(project.check(&["a.ll"]), [Value::Null; 0], "{llvm:?}");
            let trace = project.run(&["trace", "a.ll"]).success();
            let on_middle = trace.lines().filter(|it| it.contains(" on loop %middle"));
            Vec::from_iter(on_middle.map(str::to_owned))
        });
        assert!(small[0].contains("changed"), "{small:?}");
        assert_eq!(large, small, "{llvm:?}");
    }
}

#[test]
fn loop_hints_are_given_for_the_visible_lines() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &function(400));
    editor.diagnostics("a.ll");
    let line = editor.at("a.ll", "middle:")["position"]["line"].as_u64();
    let mut params = editor.document("a.ll");
    let position = |line| json!({"line": line, "character": 0});
    params["range"] =
        json!({"start": position(line.unwrap() - 20), "end": position(line.unwrap() + 20)});
    let hints = editor.request("textDocument/inlayHint", params);
    let labels = hints.as_array().unwrap().iter().map(|it| &it["label"]);
    let expected = ["loop depth 1", "trip count 16"].repeat(3);
    assert_eq!(Vec::from_iter(labels), expected);
}
