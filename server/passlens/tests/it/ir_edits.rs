//! Text that passlens writes, read back by the real LLVM.

use std::collections::BTreeSet;

use passlens_ide::TextEdit;
use passlens_ide::ir::{self, Preserve};
use passlens_syntax::ir::Module;

use crate::harness::{Editor, Llvm, Project, Ran, Setup};

/// Applies `passes`, and checks that the text then means what `opt` gives.
#[track_caller]
fn apply(passes: &str, text: &str) -> String {
    let opt = |flags: &[&str], ir: &str| Llvm::V22.opt(flags, ir);
    let after = opt(&["-p", passes], text);
    let edits = ir::merge(
        &Module::parse(text.to_owned()),
        &opt(&[], text),
        &after,
        Preserve::Spelling,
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
        Preserve::Spelling,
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

/// The declarations that completion offers at `call`, in a module that starts with `top`.
fn offered(editor: &mut Editor, top: &str, call: &str) -> Vec<String> {
    editor.open(
        "a.ll",
        &format!("{top}\ndefine void @f() {{\n  call {call}\n}}\n"),
    );
    editor.diagnostics("a.ll");
    let at = editor.at("a.ll", &format!("call {call}|"));
    let list = editor.request("textDocument/completion", at);
    editor.close("a.ll");
    let items = list.as_array().unwrap().iter();
    let added = items.filter_map(|it| it["additionalTextEdits"][0]["newText"].as_str());
    added.map(|it| it.trim().to_owned()).collect()
}

#[test]
fn llvm_accepts_each_intrinsic_that_completion_declares() {
    for llvm in [Llvm::V19, Llvm::V22, Llvm::V23] {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        let types = [
            "",
            "void",
            "i64",
            "float",
            "ptr addrspace(1)",
            "<4 x i1>",
            "<6 x i16>",
            "<vscale x 2 x double>",
            "{ i16, i1 }",
            "{ <2 x half>, <2 x half> }",
        ];
        let declarations = types.map(|it| offered(&mut editor, "", &format!("{it} @l")));
        let declarations = BTreeSet::from_iter(declarations.concat());
        let text = Vec::from_iter(declarations).join("\n");
        let names = |text: &str| -> BTreeSet<String> {
            let module = Module::parse(text.to_owned());
            let names = module.items().filter_map(|it| Some(it.function()?.name()));
            // LLVM still lists these, but replaces them as it reads them.
            let replaced = ["@llvm.dbg.", "@llvm.x86.avx512.broadcastm"];
            let names = names.filter(|name| !replaced.iter().any(|it| name.starts_with(it)));
            names.map(str::to_owned).collect()
        };
        // LLVM mends the name of an overloaded intrinsic, but only if the signature is right.
        let misnamed = text.lines().map(|line| {
            let head = line.split_once('@').unwrap().1.split('(').next().unwrap();
            let last = head.rsplit('.').next().unwrap();
            let kind = last.split_once(char::is_numeric).map(|it| it.0);
            let is_overloaded = matches!(kind, Some("i" | "f" | "p" | "v" | "nxv"))
                && !["llvm.x86.", "llvm.eh.return."]
                    .iter()
                    .any(|it| head.starts_with(it));
            let wrong = if is_overloaded { ".i7" } else { "" };
            line.replace(head, &format!("{head}{wrong}")) + "\n"
        });
        let printed = llvm.opt(&[], &String::from_iter(misnamed));
        assert_eq!(&names(&text) ^ &names(&printed), BTreeSet::new());
    }
}

#[test]
fn completion_offers_every_intrinsic_in_llvms_headers() {
    for llvm in [Llvm::V19, Llvm::V22, Llvm::V23] {
        let folder = Ran::of(llvm.tool("llvm-config").arg("--includedir")).success();
        let count = |header: &str| {
            let path = format!("{}/llvm/IR/{header}", folder.trim());
            std::fs::read_to_string(path)
                .unwrap()
                .matches("// llvm.")
                .count()
        };
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        let generic = offered(&mut editor, "target triple = \"riscv64\"", "@l").len();
        assert_eq!(generic, count("IntrinsicEnums.inc"));
        let all = offered(&mut editor, "", "@l").len();
        assert_eq!(all - generic, count("IntrinsicsX86.h"));
    }
}

#[test]
fn an_intrinsic_has_the_signature_of_the_llvm_in_use() {
    for (llvm, parameters) in [
        (Llvm::V22, "(<8 x ptr>, <8 x i1>, <8 x float>)"),
        (Llvm::V19, "(<8 x ptr>, i32, <8 x i1>, <8 x float>)"),
    ] {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        let callee = "<8 x float> @llvm.masked.gather.v8f32.v8p0";
        let all = offered(&mut editor, "", "<8 x float> @llvm.masked.gather");
        assert!(
            all.contains(&format!("declare {callee}{parameters}")),
            "{all:?}"
        );

        editor.open(
            "b.ll",
            &format!("define void @f() {{\n  call {callee}(\n}}\n"),
        );
        editor.diagnostics("b.ll");
        let help = editor.request("textDocument/signatureHelp", editor.at("b.ll", "p0(|"));
        assert_eq!(
            help["signatures"][0]["label"],
            format!("{callee}{parameters}")
        );
    }
}

#[test]
fn without_an_llvm_the_common_intrinsics_are_declared_as_llvm_does() {
    let project = Project::new();
    let all = offered(&mut Editor::start(&project), "", "@l");
    let mut setup = Setup::new(&project);
    (setup.command.env("LLVM_CONFIG", project.path("missing"))).env_remove("PASSLENS_WORKER");
    let common = offered(&mut Editor::start_with(&project, setup), "", "@l");
    assert!((100..all.len()).contains(&common.len()), "{common:?}");
    let unknown = Vec::from_iter(common.iter().filter(|it| !all.contains(it)));
    assert!(unknown.is_empty(), "{unknown:?}");
}
