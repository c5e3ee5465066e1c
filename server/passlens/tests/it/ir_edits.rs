//! Checks with a real LLVM the text that passlens writes: applied passes and completed intrinsics.

use std::collections::BTreeMap;

use passlens_ide::TextEdit;
use passlens_ide::ir::{self, MergeMode};
use passlens_syntax::ir::Module;

use crate::harness::{Editor, Llvm, ProgramOutput, Project, Setup};

/// Applies `passes`, and checks that the text then means what `opt` gives.
#[track_caller]
fn apply(passes: &str, text: &str) -> String {
    let opt = |flags: &[&str], ir: &str| Llvm::V22.opt(flags, ir);
    let after = opt(&["-p", passes], text);
    let edits = ir::merge(
        &Module::parse(text.to_owned()),
        &opt(&[], text),
        &after,
        MergeMode::KeepSpelling,
    );
    let merged = TextEdit::apply(&edits, text);
    assert_eq!(opt(&[], &merged), opt(&[], &after), "{merged}");
    merged
}

#[test]
fn an_untouched_function_keeps_its_spelling_and_its_numbers() {
    let untouched = "define i32 @kept(i32* %p, i32) cold #9 {
  %7 = load i32, i32* %p, !range !{i32 0, i32 5}, !a !10, !invariant.group !20
  add i32 %7, %0
  ret i32 %8 }";
    let text = format!(
        "define i32 @changed() #9 {{\n  %x = add i32 1, 2, !a !30\n  ret i32 %x\n}}\n{untouched}
attributes #9 = {{ nounwind }}\n!10 = !{{!20}}\n!20 = distinct !{{}}\n!30 = !{{i8 3}}\n"
    );
    let merged = apply("instsimplify", &text);
    assert!(
        merged.contains(untouched) && !merged.contains("!30"),
        "{merged}"
    );
}

#[test]
fn nodes_that_llvm_unites_are_renumbered() {
    let text = "define void @f() {\n  ret void, !a !1, !b !2\n}
define void @g() {\n  %x = add i8 1, 2\n  ret void\n}\n!1 = !{i8 0}\n!2 = !{i8 0}\n";
    assert!(apply("dce", text).contains("ret void, !a !1, !b !1"));
}

#[test]
fn globals_come_go_and_are_renumbered() {
    apply(
        "default<O2>",
        "%0 = type { i8 }
%1 = type { i16 }
@0 = private constant %0 zeroinitializer
@1 = private constant [4 x i8] c\"hi\\0A\\00\"
@kept = global %1 zeroinitializer
define internal void @callee() {
  call i32 (ptr, ...) @printf(ptr @1)
  ret void
}
declare i32 @printf(ptr, ...)
define ptr @caller() {
  call void @callee()
  ret ptr @1
}",
    );
}

#[test]
fn unnamed_types_keep_their_numbers() {
    let text = "%0 = type { i8 }
%1 = type { i64, i64 }
%5 = type { %1, %0 }
define ptr @f(ptr %p) {
  %i = add i64 1, 1
  %q = getelementptr %1, ptr %p, i64 %i
  ret ptr %q
}
define void @g(%5,   %0) {
  ret void
}
";
    let expected = text
        .replace("  %i = add i64 1, 1\n", "")
        .replace("%i\n", "2\n");
    assert_eq!(apply("instsimplify", text), expected);
}

#[test]
fn unnamed_globals_with_gaps_keep_their_values() {
    let text = "@1 = global i8 1\n@2 = global i8 2\n@3 = global i8 3
define ptr @f() {\n  %dead = add i8 1, 2\n  ret ptr @2\n}\n";
    apply("dce", text);
}

#[test]
fn a_declaration_stays_for_an_operand_bundle() {
    let text = "declare ptr @make()
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
define void @kept() {
  call ptr @make() [ \"clang.arc.attachedcall\"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  ret void
}
define ptr @changed(ptr %p) {
  %same = getelementptr i8, ptr %p, i64 0
  %kept = call ptr @llvm.objc.retainAutoreleasedReturnValue(ptr %same)
  ret ptr %kept
}
";
    apply("instsimplify", text);
}

#[test]
fn an_untouched_function_keeps_a_misnamed_intrinsic_and_a_numbered_expression() {
    let kept = "define i8 @kept(i8 %x) !dbg !3 {
  call void @llvm.dbg.value(metadata i8 %x, metadata !4, metadata !5), !dbg !6
  %y = call i8 @llvm.ctpop.i16(i8 %x)
  ret i8 %y
}";
    let text = format!(
        "{kept}
define i16 @changed(i16 %x) {{
  %same = add i16 %x, 0
  %y = call i16 @llvm.ctpop.i16(i16 %same)
  ret i16 %y
}}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: \"a.c\", directory: \"/\")
!2 = !{{i32 2, !\"Debug Info Version\", i32 3}}
!3 = distinct !DISubprogram(name: \"kept\", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: \"x\", scope: !3)
!5 = !DIExpression()
!6 = !DILocation(line: 1, scope: !3)
"
    );
    let opt = |flags: &[&str], ir: &str| Llvm::V22.opt(flags, ir);
    let (before, after) = (opt(&[], &text), opt(&["-p", "instsimplify"], &text));
    let edits = ir::merge(
        &Module::parse(text.clone()),
        &before,
        &after,
        MergeMode::KeepSpelling,
    );
    let merged = TextEdit::apply(&edits, &text);
    assert!(merged.starts_with(kept), "{merged}");
    let [read, expected] = [&merged, &after].map(|it| Module::parse(opt(&[], it)));
    assert!(ir::is_same_module(&read, &expected), "{merged}");
}

#[test]
fn a_comment_stays_with_its_instruction_or_gets_a_line_of_its_own() {
    let lines = |passes: &str, body: &str| {
        let text = format!("define i8 @f(i8 %x, ptr %p, ptr %q) {{\n{body}\n}}\n");
        let merged = apply(passes, &text);
        let body = merged.lines().skip(1).take_while(|it| *it != "}");
        Vec::from_iter(body.map(str::trim)).join("\n")
    };
    assert_eq!(
        lines(
            "dce",
            "%1 = add i8 %x, 1 ; dead\n%2 = add i8 %x, 1 ; live\nret i8 %2 ; end"
        ),
        "; dead\n%1 = add i8 %x, 1 ; live\nret i8 %1 ; end"
    );
    assert_eq!(
        lines(
            "dse",
            "store i8 0, ptr %p ; first\nstore i8 0, ptr %p ; second\nret i8 0"
        ),
        "; first\nstore i8 0, ptr %p, align 1\n; second\nret i8 0"
    );
    assert_eq!(
        lines(
            "licm",
            "e:\nbr label %l\nl:\n%m = mul i8 %x, %x ; square\nstore volatile i8 %m, ptr %p\nbr label %l"
        ),
        "e:\n%m = mul i8 %x, %x ; square\nbr label %l\nl:\nstore volatile i8 %m, ptr %p\nbr label %l"
    );
}

#[test]
fn old_intrinsics_live_beside_what_a_pass_writes() {
    let function = |name: &str, scope: u32, sum: &str| {
        format!(
            "define i8 @{name}(i8 %a, ptr %p) !dbg !{scope} {{
  %s = alloca i8
  %x = add i8 {sum}
  call void @llvm.lifetime.start.p0(i64 1, ptr %s)
  call void @llvm.dbg.value(metadata i8 %x, metadata !{scope}1, metadata !DIExpression()), !dbg !{scope}2
  store volatile i8 %x, ptr %s
  ret i8 %x
}}
!{scope} = distinct !DISubprogram(name: \"{name}\", unit: !0, spFlags: DISPFlagDefinition)
!{scope}1 = !DILocalVariable(name: \"x\", scope: !{scope})
!{scope}2 = !DILocation(line: 1, scope: !{scope})
"
        )
    };
    let kept = function("kept", 3, "%a, 1");
    let text = format!(
        "{kept}{}declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.lifetime.start.p0(i64, ptr)
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: \"a.c\", directory: \"/\")
!2 = !{{i32 2, !\"Debug Info Version\", i32 3}}
",
        function("changed", 4, "1, 1")
    );
    let body = kept.split_once("\n}").unwrap().0;
    assert!(apply("instsimplify", &text).contains(body));
}

#[test]
fn old_calls_are_upgraded_once_no_untouched_function_has_any() {
    let merged = apply(
        "dce",
        "declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @use(ptr)
define void @f() {
  %s = alloca i8
  %dead = add i8 1, 2
  call void @llvm.lifetime.start.p0(i64 1, ptr %s)
  call void @use(ptr %s)
  ret void
}",
    );
    assert!(
        merged.contains("call void @llvm.lifetime.start.p0(ptr %s)"),
        "{merged}"
    );
}

#[test]
fn an_untouched_function_keeps_its_calls_of_base_names() {
    let kept = "define i8 @kept(i8 %x) {\n  %y = call i8 @llvm.ctpop(i8 %x)\n  ret i8 %y\n}\n";
    let changed = "define i16 @changed(i16 %x) {
  %same = add i16 %x, 0
  %y = call i16 @llvm.ctpop(i16 %same)
  ret i16 %y
}
";
    assert!(apply("instsimplify", &format!("{kept}{changed}")).starts_with(kept));
}

/// Returns the name and signature of each intrinsic that completion offers after `call
/// {call_type}`, in a module that starts with `top`.
fn offered(editor: &mut Editor, top: &str, call_type: &str) -> BTreeMap<String, String> {
    let text = format!("{top}\ndefine void @f() {{\n  call {call_type} @l\n}}\n");
    editor.open("a.ll", &text);
    editor.diagnostics("a.ll");
    let list = editor.request("textDocument/completion", editor.at("a.ll", "@l|"));
    editor.close("a.ll");
    let items = list.as_array().unwrap().iter();
    let items = items.map(|it| {
        ["label", "detail"]
            .map(|key| it[key].as_str().unwrap().to_owned())
            .into()
    });
    items
        .filter(|(name, _): &(String, _)| name != "@f")
        .collect()
}

/// Completion offers every intrinsic in LLVM's headers, and LLVM accepts the names that it writes.
fn check_intrinsics(llvm: Llvm, gather_parameters: &str) {
    let folder = ProgramOutput::of(llvm.tool("llvm-config").arg("--includedir")).success();
    let count = |header: &str| {
        let text = std::fs::read_to_string(format!("{}/llvm/IR/{header}", folder.trim()));
        text.unwrap().matches("// llvm.").count()
    };
    let project = Project::with(llvm);
    let mut editor = Editor::start(&project);
    let generic = offered(&mut editor, "target triple = \"riscv64\"", "").len();
    assert_eq!(generic, count("IntrinsicEnums.inc"));
    let all = offered(&mut editor, "", "").len();
    assert_eq!(all - generic, count("IntrinsicsX86.h"));

    for (call_type, name, arguments, suffix) in [
        (
            "<6 x i16>",
            "smax",
            "<6 x i16> poison, <6 x i16> poison",
            ".v6i16",
        ),
        (
            "void",
            "memset",
            "ptr addrspace(1) null, i8 0, i32 1, i1 false",
            ".p1.i32",
        ),
        ("{ i16, i1 }", "sadd.with.overflow", "i16 1, i16 2", ".i16"),
        ("half", "vector.reduce.fmax", "<2 x half> poison", ".v2f16"),
        (
            "<2 x i1>",
            "is.fpclass",
            "<2 x float> poison, i32 3",
            ".v2f32",
        ),
        ("i64", "x86.rdtsc", "", ""),
    ] {
        let name = format!("@llvm.{name}");
        assert!(
            offered(&mut editor, "", call_type).contains_key(&name),
            "{name}"
        );
        let call = format!("call {call_type} {name}({arguments})");
        let printed = llvm.opt(
            &[],
            &format!("define void @f() {{\n  {call}\n  ret void\n}}"),
        );
        assert!(
            printed.contains(&format!("declare {call_type} {name}{suffix}(")),
            "{printed}"
        );
    }

    let callee = "@llvm.masked.gather";
    editor.open(
        "b.ll",
        &format!("define void @f() {{\n  call <8 x float> {callee}(\n}}\n"),
    );
    editor.diagnostics("b.ll");
    let help = editor.request("textDocument/signatureHelp", editor.at("b.ll", "gather(|"));
    assert_eq!(
        help["signatures"][0]["label"],
        format!("anyvector {callee}({gather_parameters})")
    );
}

#[test]
fn the_intrinsics_of_llvm_19_are_completed() {
    check_intrinsics(Llvm::V19, "<N x ptr>, i32, i1 per lane, anyvector");
}

#[test]
fn the_intrinsics_of_llvm_22_are_completed() {
    check_intrinsics(Llvm::V22, "<N x ptr>, i1 per lane, anyvector");
}

#[test]
fn the_intrinsics_of_llvm_23_are_completed() {
    check_intrinsics(Llvm::V23, "<N x ptr>, i1 per lane, anyvector");
}

#[test]
fn without_an_llvm_the_common_intrinsics_have_llvms_signatures() {
    let project = Project::new();
    let all = offered(&mut Editor::start(&project), "", "");
    let mut setup = Setup::new(&project);
    (setup.command.env("LLVM_CONFIG", project.path("missing"))).env_remove("PASSLENS_WORKER");
    let common = offered(&mut Editor::start_with(&project, setup), "", "");
    assert!((100..all.len()).contains(&common.len()), "{common:?}");
    for (name, signature) in &common {
        assert_eq!(all.get(name), Some(signature), "{name}");
    }
}
