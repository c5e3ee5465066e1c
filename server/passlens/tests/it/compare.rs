//! Tests `passlens compare`, and the hover after a plugin was rebuilt.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::capture::{run, with_sources};
use crate::harness::{Editor, Llvm, Project, wait_until};

const HALF: &str = "; RUN: opt -passes='default<O2>' -S %s
define i32 @untouched(i32 %x) {
  %y = add i32 %x, 0
  ret i32 %y
}
define internal i32 @half(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  %q = sdiv i32 %v, 2
  ret i32 %q
}
define i32 @caller(i32 %x) {
  %q = call i32 @half(i32 %x)
  ret i32 %q
}
";

fn compare(project: &Project, arguments: &str) -> Value {
    let ran = run(project, &format!("compare --format json {arguments}"));
    let result = ran.json_lines().pop().unwrap_or_else(|| panic!("{ran:#?}"));
    assert_eq!(
        ran.status,
        Some((result["same"] == false).into()),
        "{ran:#?}"
    );
    result
}

#[test]
fn two_builds_of_a_plugin_part_at_the_changed_pass() {
    let (project, old, new) = (
        Project::new(),
        Llvm::V22.sample_plugin(),
        Llvm::V22.patched_sample_plugin(),
    );
    project.write("t.ll", HALF);
    let result = compare(
        &project,
        &format!("t.ll --plugin {old} --against-plugin {new}"),
    );
    assert_eq!([&result["pass"], &result["unit"]], ["bad-divide", "half"]);
    assert_eq!(result["findings"]["against"], json!([]));
    assert!(
        result["findings"]["base"]
            .to_string()
            .contains("miscompile by bad-divide"),
        "{result}"
    );
    assert_eq!(
        compare(
            &project,
            &format!("t.ll --plugin {old} --against-plugin {old}")
        )["same"],
        true
    );
    let printed = run(
        &project,
        &format!("compare t.ll --plugin {old} --against-plugin {new}"),
    )
    .stdout;
    expect![[r#"
        t.ll:1: the first run whose result differs is `bad-divide` on @half
        --- base
        +++ against
        @@ -1,4 +1,4 @@
         define fastcc range(i32 -1073741824, 1073741824) i32 @half(i32 %x) unnamed_addr {
        -  %q = ashr i32 %x, 1
        +  %q = sdiv i32 %x, 2
           ret i32 %q
         }

    "#]]
    .assert_eq(printed.split("Function ").next().unwrap());
}

#[test]
fn passes_that_moved_or_that_one_side_lacks_do_not_mislead() {
    let project = Project::new();
    project.write(
        "t.ll",
        HALF.replace("  %v =", "  %dead = mul i32 %x, %x\n  %v ="),
    );
    for (base, against, pass) in [
        ("mem2reg,dce", "dce,mem2reg", None),
        ("mem2reg,dce", "loop-simplify,sroa,dce,instnamer", None),
        (
            "mem2reg,dce",
            "dce,mem2reg,instsimplify",
            Some("instsimplify"),
        ),
        (
            "dce,mem2reg,instsimplify",
            "lcssa,mem2reg,dce",
            Some("instsimplify"),
        ),
        ("mem2reg,dce", "lcssa,dce", Some("mem2reg")),
    ] {
        let result = compare(
            &project,
            &format!("t.ll --passes {base} --against-passes {against}"),
        );
        assert_eq!(
            (result["same"].as_bool(), result["pass"].as_str()),
            (Some(pass.is_none()), pass),
            "{base} {against}"
        );
    }
}

#[test]
fn another_versions_spelling_is_no_difference() {
    let project = Project::with(Llvm::V19);
    Llvm::V22.worker();
    let ir = "declare void @llvm.lifetime.start.p0(i64, ptr)\ndeclare void @g(ptr)
define <2 x i32> @f(ptr nocapture %p, <2 x i32> %v, i32 %n) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  call void @g(ptr %slot)
  %dead = add i32 %n, 1
  %sum = add <2 x i32> %v, <i32 1, i32 1>
  %low = and i32 %n, 255
  %small = icmp ult i32 %low, 7
  %result = select i1 %small, <2 x i32> %sum, <2 x i32> %v
  ret <2 x i32> %result
}\n";
    project.write("t.ll", ir);
    assert_ne!(Llvm::V19.opt(&[], ir), Llvm::V22.opt(&[], ir));
    assert_eq!(
        compare(&project, "t.ll --passes dce --against llvm-config-22")["same"],
        true
    );
    // Each version spells this target's data layout in its own way.
    project.write(
        "arm.ll",
        format!("target triple = \"aarch64-linux-gnu\"\n{ir}"),
    );
    let result = compare(&project, "arm.ll --passes dce --against llvm-config-22");
    assert_eq!(result["same"], true);
    // Only LLVM 22 has the flag `samesign`.
    let result = compare(
        &project,
        "t.ll --passes dce,instcombine --against llvm-config-22",
    );
    assert_eq!([&result["pass"], &result["unit"]], ["instcombine", "f"]);
}

#[test]
fn llc_lines_are_compared_by_their_machine_code() {
    let project = Project::new();
    project.write(
        "t.ll",
        fs::read(crate::harness::repository("samples/sum-llc.ll")).unwrap(),
    );
    assert_eq!(
        compare(&project, "t.ll --against llvm-config-22")["same"],
        true
    );
    let result = compare(&project, "t.ll --against-passes=-disable-block-placement");
    assert_eq!(result["same"], false);
    let result = compare(&project, "t.ll --against-passes=-disable-peephole");
    assert_eq!([&result["pass"], &result["unit"]], ["peephole-opt", "sum"]);
}

#[test]
fn one_file_gets_figures_by_function_and_a_folder_a_table() {
    let project = with_sources();
    fs::create_dir(project.path("all")).unwrap();
    run(&project, "capture -o all/dot.ll -- clang-22 -O2 -c dot.c").success();
    let result = compare(&project, "all/dot.ll --against-passes default<O1>");
    assert_eq!(
        result["functions"]["@scale"]["vectorized_loops"],
        json!([1, 0])
    );
    assert_eq!(result["functions"]["@pick"]["instructions"], json!([1, 1]));

    fs::remove_file(project.path("all/dot.ll")).unwrap();
    project.write(
        "all/broken.ll",
        include_str!("../cases/dom-fusion-exit-phi.ll"),
    );
    project.write("all/half.ll", HALF.replace("default<O2>", "mem2reg"));
    project.write("all/none.ll", "define void @f() {\n  ret void\n}\n");
    project.write("all/same.ll", HALF.replace("default<O2>", "lcssa"));
    let ran = run(&project, "compare all --against-passes verify");
    let table = &ran.stdout[ran.stdout.find("First differing pass").unwrap()..];
    let times = regex_lite::Regex::new(r" +([+-]\d+%|Time|-)\n").unwrap();
    expect![[r#"
        First differing pass     Files      Count  Instructions
        (one side does not run)  broken.ll      1            +0
        mem2reg                  half.ll        1            +3

        Findings of the side `base` only:
          all/broken.ll: dominance by loop-fusion in @fill_both

        2 files changed, 1 did not, and 1 could not be compared.
    "#]]
    .assert_eq(&times.replace_all(table, "\n"));
    assert_eq!(ran.status, Some(1));
}

#[test]
fn after_a_rebuild_a_hover_says_whether_the_result_changed() {
    let project = Project::new();
    let plugin = project.path("passes.so");
    fs::copy(Llvm::V22.sample_plugin(), &plugin).unwrap();
    fs::copy(Llvm::V22.patched_sample_plugin(), project.path("new.so")).unwrap();
    let mut editor = Editor::with_options(&project, json!({"plugins": [plugin]}));
    editor.open(
        "t.ll",
        &HALF.replace("default<O2>", "mem2reg,bad-divide,instcombine"),
    );
    editor.diagnostics("t.ll");
    assert!(
        !editor
            .hover("t.ll", "bad-divide")
            .contains("Since the rebuild")
    );
    fs::rename(project.path("new.so"), &plugin).unwrap();
    let hover = wait_until(|| {
        Some(editor.hover("t.ll", "bad-divide")).filter(|it| it.contains("Since the rebuild"))
    });
    assert!(
        hover.contains("its result changed for the same input, in `@half`"),
        "{hover}"
    );
    assert!(
        editor
            .hover("t.ll", "mem2reg")
            .contains("its result is the same")
    );
}
