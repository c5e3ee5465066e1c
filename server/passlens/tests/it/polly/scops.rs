//! SCoPs in the IR: their marks, hovers and lenses, and why a loop is none.

use expect_test::expect;
use serde_json::json;

use super::{EAGER, NAME, assert_has, case, open, sample, with_run};
use crate::harness::{Editor, Llvm, Project};

fn titles(editor: &mut Editor) -> Vec<String> {
    let lenses = editor.lenses(NAME).into_iter();
    lenses
        .map(|it| it["title"].as_str().unwrap().to_owned())
        .collect()
}

/// Returns `opt`'s output without the lines that name the input.
fn printed(llvm: Llvm, arguments: &[&str], ir: &str) -> String {
    let text = llvm.opt(arguments, ir);
    let lines = text.lines().filter(|it| !it.starts_with("source_filename"));
    lines.skip(1).flat_map(|it| [it, "\n"]).collect()
}

#[test]
fn a_scop_is_marked_and_another_loop_says_why_not() {
    let (_project, mut editor) = open(Llvm::V22, &case("polly-two-loops.ll"));
    let report = editor.rendered_diagnostics(NAME);
    expect![[r#"
        hint[scop] 8 `loop`: SCoP `loop => exit` in @affine: 1 statement, 1 loop deep
          -> 1 `polly-custom<detect>`: `polly-custom` detected it
        information[no-scop] 29 `store i32 0, ptr %p`: The loop %loop in @indirect is not in a SCoP: the subscript of %a is not affine
            Polly says: Non affine access function: (4 * %at)<nsw>
          -> 24 `loop`: The loop starts here
    "#]].assert_eq(&report);
    assert_has(
        &editor.hover(
            NAME,
            "\n|loop:\n  %i = phi i64 [ 0, %entry ], [ %next, %loop ]\n  %slot",
        ),
        &[
            "This loop is not in a SCoP",
            "[`store i32 0, ptr %p`](file://",
        ],
    );
    let (_project, mut editor) = open(Llvm::V19, &case("polly-two-loops.ll"));
    let on_22 = |it: String| it.replace("print<polly-detect>", "polly-custom");
    assert_eq!(
        on_22(editor.rendered_diagnostics(NAME)),
        report.replace("polly-custom<detect>", "polly-custom")
    );
}

#[test]
fn each_obstacle_is_on_its_instruction() {
    let function = |name: &str, body: &str, test: &str| {
        format!(
            "define void @{name}(ptr noalias %a, i64 %n) {{\nentry:\n  br label %0\n0:\n  \
             %i = phi i64 [ 0, %entry ], [ %next, %0 ]\n  \
             %p = getelementptr i64, ptr %a, i64 %i\n  {body}\n  \
             %next = add nsw i64 %i, 1\n  %more = icmp slt i64 %next, {test}\n  \
             br i1 %more, label %0, label %exit\nexit:\n  ret void\n}}\n"
        )
    };
    let ir = [
        "declare void @opaque()\n".to_owned(),
        function("call", "call void @opaque()", "%n"),
        function("volatile", "store volatile i64 0, ptr %p", "%n"),
        function("bound", "%limit = load i64, ptr %p", "%limit"),
        function("stack", "%slot = alloca i64", "%n"),
        function("small", "store i64 0, ptr %p", "%n"),
    ];
    let text = with_run("-passes='polly-custom<detect>'", &ir.concat());
    let reports = Llvm::ALL.map(|llvm| open(llvm, &text).1.rendered_diagnostics(NAME));
    expect![[r#"
        information[no-scop] 9 `call void @opaque()`: The loop %0 in @call is not in a SCoP: it has a call whose effects Polly cannot model
            Inline it, or tell LLVM that it touches no memory.
          -> 6 `0`: The loop starts here
        information[no-scop] 22 `store volatile i64 0, ptr %p`: The loop %0 in @volatile is not in a SCoP: an access is volatile or atomic
          -> 19 `0`: The loop starts here
        information[no-scop] 37 `%more = icmp slt i64 %next, %limit`: The loop %0 in @bound is not in a SCoP: a loop's trip count is not affine
            Scalar evolution cannot compute it.
          -> 32 `0`: The loop starts here
        information[no-scop] 48 `%slot = alloca i64`: The loop %0 in @stack is not in a SCoP: it allocates on the stack
          -> 45 `0`: The loop starts here
        information[no-scop] 58 `0`: The loop %0 in @small is not in a SCoP: Polly does not expect optimising it to pay off
            `-polly-process-unprofitable` makes Polly accept it anyway.
    "#]].assert_eq(&reports[0]);
    assert_eq!(reports[0], reports[1]);
}

#[test]
fn a_file_without_polly_shows_none_of_it() {
    let text = with_run("-passes=instcombine", &case("polly-two-loops.ll"));
    let (_project, mut editor) = open(Llvm::V22, &text);
    assert_eq!(editor.rendered_diagnostics(NAME), "");
    assert!(!titles(&mut editor).iter().any(|it| it.contains("SCoP")));
}

#[test]
fn the_hover_has_the_model_and_the_optimised_ast() {
    for llvm in Llvm::ALL {
        let (_project, mut editor) = open(llvm, &sample("polly-matmul.ir"));
        assert_has(
            &editor.hover(NAME, "\n|rows:"),
            &[
                "region `rows => exit` in `@multiply` · 1 statement, 3 loops deep",
                "Domain     { Stmt_dot[i0, i1, i2] : 0 <= i0 <= 255 and 0 <= i1 <= 255",
                "Schedule   { Stmt_dot[i0, i1, i2] -> [i0, i1, i2] }",
                "read  { Stmt_dot[i0, i1, i2] -> MemRef_B[i2, i1] }",
                "write { Stmt_dot[i0, i1, i2] -> MemRef_C[i0, i1] }",
                "Assumed context: {  :  }",
                "RAW: { Stmt_dot[i0, i1, i2] -> Stmt_dot[i0, i1, 1 + i2]",
                "for (int c2 = 0; c2 <= 255; c2 += 1)",
                "Generated AST",
                "// 1st level tiling - Tiles",
            ],
        );
        assert_has(
            &editor.hover(NAME, "\n|dot:"),
            &["In the SCoP [`rows => exit`]"],
        );
        let pass = match llvm {
            Llvm::V19 => ",|polly-codegen",
            _ => "(|polly-custom",
        };
        assert_has(
            &editor.hover(NAME, pass),
            &[
                "Cost of Polly's invalidation",
                "- `domtree` once",
                "generated code for `rows => exit`",
            ],
        );
    }
}

#[test]
fn assumptions_are_listed_and_can_dismiss_a_scop() {
    let ir = "define void @f(ptr %a, ptr %b, i64 %n) {\nentry:\n  br label %loop\nloop:\n  \
              %i = phi i64 [ 0, %entry ], [ %next, %loop ]\n  \
              %p = getelementptr inbounds [8 x i64], ptr %a, i64 0, i64 %i\n  \
              %q = getelementptr inbounds i64, ptr %b, i64 %i\n  \
              %v = load i64, ptr %q\n  store i64 %v, ptr %p\n  \
              %next = add nuw nsw i64 %i, 1\n  %more = icmp ne i64 %next, %n\n  \
              br i1 %more, label %loop, label %exit\nexit:\n  ret void\n}\n";
    let arguments = "%loadNPMPolly -passes='polly-custom<detect>'";
    for llvm in Llvm::ALL {
        let (_project, mut editor) = open(llvm, &with_run(arguments, ir));
        assert_has(
            &editor.hover(NAME, "\n|loop:"),
            &[
                "n: %n",
                "No overlap of: MemRef_a, MemRef_b",
                "&MemRef_b[n] <= &MemRef_a[0]",
            ],
        );
        editor.replace(
            NAME,
            "%next = add nuw nsw i64 %i, 1",
            "%next = add i64 %i, 2",
        );
        editor.replace(NAME, "%next, %n\n", "%next, 7\n");
        assert_has(&editor.rendered_diagnostics(NAME), &["dismissed"]);
        assert!(!titles(&mut editor).contains(&"Optimise".to_owned()));
    }
}

#[test]
fn the_lenses_give_what_opt_gives() {
    let text = sample("polly-expect.ir");
    for (llvm, title, passes) in [
        (Llvm::V22, "Generate code", "polly-custom<codegen>"),
        (Llvm::V22, "Optimise", "polly-custom<opt-isl;codegen>"),
        (Llvm::V19, "Generate code", "polly-codegen"),
        (Llvm::V19, "Optimise", "polly-opt-isl,polly-codegen"),
    ] {
        let (_project, mut editor) = open(llvm, &text);
        assert!(!editor.rendered_diagnostics(NAME).contains("error["));
        assert!(titles(&mut editor).contains(&"SCoP loop => exit".to_owned()));
        editor.click_lens(NAME, title);
        let expected = printed(llvm, &[&format!("-passes={passes}"), EAGER], &text);
        let expected = printed(llvm, &[], &format!("\n{expected}"));
        assert_eq!(printed(llvm, &[], editor.text(NAME)), expected);
        assert_has(
            editor.text(NAME),
            &["; In 2017", "%p_wide = zext i1 %p_below"],
        );
    }
}

#[test]
fn a_lens_works_on_its_own_scop_alone() {
    // The name of the one entry is part of the other's, which `-polly-only-region` cannot tell.
    let text = sample("polly-neighbours.ir").replace("stride", "cop");
    for llvm in Llvm::ALL {
        let (_project, mut editor) = open(llvm, &text);
        let lenses = editor.lenses(NAME);
        let own = lenses
            .iter()
            .position(|it| it["title"] == "SCoP cop => exit");
        editor.request("workspace/executeCommand", lenses[own.unwrap() + 2].clone());
        let after = editor.text(NAME);
        assert_has(after, &["\npolly.stmt.cop:", "\ncop:"]);
        assert!(!after.contains("polly.stmt.copy") && !after.contains("passlens"));
        llvm.opt(&["-passes=verify"], after);
    }
}

#[test]
fn the_broken_copy_shows_the_old_error() {
    let (_project, mut editor) = open(Llvm::V22, &sample("polly-expect-broken.ir"));
    expect![[r#"
        error[dominance] 17 `%below`: %below does not dominate its use in %loop
          -> 18 `%below`: %below is defined here
    "#]]
    .assert_eq(&editor.rendered_diagnostics(NAME));
}

#[test]
fn the_graph_nests_loops_in_their_scop() {
    let (_project, mut editor) = open(Llvm::V22, &sample("polly-neighbours.ir"));
    editor.diagnostics(NAME);
    let source = json!({"source": {"uri": editor.uri(NAME)}});
    let graph = editor.request("passlens/graph", source);
    let groups = graph["groups"].as_array().unwrap();
    let parent = |label: &str| {
        let group = groups.iter().find(|it| it["label"] == label).unwrap();
        groups[group["parent"].as_u64().unwrap() as usize]["label"].clone()
    };
    assert_eq!(parent("loop %copy"), "SCoP copy => stride");
    assert_eq!(parent("loop %stride"), "SCoP stride => exit");
}

#[test]
fn the_legacy_manager_marks_scops_too() {
    let project = Project::with(Llvm::V19);
    let text = with_run("%loadPolly -polly-codegen", &case("polly-two-loops.ll"));
    project.write(NAME, text);
    let codes = Vec::from_iter(
        project
            .check(&[NAME])
            .into_iter()
            .map(|it| it["code"].clone()),
    );
    assert_eq!(codes, ["scop", "no-scop"]);
}
