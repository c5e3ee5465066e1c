//! Tests MIR as a language, with `llc` as the oracle of what a file means.

use std::fs::File;

use expect_test::expect;
use passlens_syntax::mir::MirFile;
use serde_json::{Value, json};

use crate::harness::{Editor, Llvm, Log, ProgramOutput, Project};

/// This function gets a jump table, a stack slot, a fixed stack slot and a constant.
const SWITCH: &str = r#"target triple = "x86_64--"
@g = global double 0.0

define i32 @f(i32 %n, ptr byval(i32) %p) {
entry:
  %slot = alloca i32
  switch i32 %n, label %exit [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d ]
a:
  store volatile i32 %n, ptr %slot
  br label %exit
b:
  store volatile i32 %n, ptr %p
  br label %exit
c:
  %old = load double, ptr @g
  %new = fadd double %old, 1.5
  store double %new, ptr @g
  br label %exit
d:
  ret i32 7
exit:
  ret i32 %n
}
"#;

const ADD: &str = r#"--- |
  target triple = "x86_64--"
  define void @f() { unreachable }
...
---
name: f
body: |
  bb.0:
    %0:gr32 = COPY $edi
    %1:gr32 = ADD32rr %0, %0, implicit-def $eflags
    $al = COPY %1.sub_8bit
    %2:gpr(s32) = COPY $esi
    %3:gpr(s32) = G_ADD %2, %2
    RET 0, $al
...
"#;

fn llc(project: &Project, arguments: &[&str], input: &str) -> String {
    let input = File::open(project.write("input", input)).unwrap();
    let mut llc = project.llvm.tool("llc");
    ProgramOutput::of(llc.args(arguments).args(["-o", "-"]).stdin(input)).success()
}

fn open(llvm: Llvm, text: &str) -> (Project, Editor) {
    let project = Project::with(llvm);
    let mut editor = Editor::start(&project);
    editor.open("a.mir", text);
    (project, editor)
}

fn rename(editor: &mut Editor, pattern: &str, name: &str) {
    let mut params = editor.at("a.mir", pattern);
    params["newName"] = json!(name);
    let edit = editor.request("textDocument/rename", params);
    assert!(editor.apply(&edit), "{pattern}");
}

fn complete(editor: &mut Editor, pattern: &str) -> Value {
    editor.diagnostics("a.mir");
    editor.request("textDocument/completion", editor.at("a.mir", pattern))
}

#[test]
fn what_llc_prints_means_the_same_after_renames() {
    for llvm in Llvm::ALL {
        let project = Project::with(llvm);
        let printed = llc(&project, &["-stop-after=finalize-isel"], SWITCH);
        let mut editor = Editor::start(&project);
        editor.open("a.mir", &printed);
        assert_eq!(editor.rendered_diagnostics("a.mir"), "");
        for (pattern, name) in [
            ("virtual-reg: '%|", "70"),
            ("%|3:", "named"),
            ("[ '%bb.|", "71"),
            ("%stack.|0", "72"),
            ("%fixed-stack.|0", "73"),
            ("%jump-table.|0", "75"),
            ("%ir.|slot", "cell"),
            ("label %|exit", "done"),
            ("name:            |f", "renamed"),
        ] {
            rename(&mut editor, pattern, name);
            assert!(editor.text("a.mir").matches(name).count() > 1, "{name}");
        }
        let assembly = |mir: &str| {
            let flags = [
                "-x",
                "mir",
                "-start-after=finalize-isel",
                "-asm-verbose=false",
            ];
            llc(&project, &flags, mir)
        };
        assert_eq!(
            assembly(editor.text("a.mir")).replace("renamed", "f"),
            assembly(&printed)
        );
    }
}

#[test]
fn the_parser_finds_each_instruction_that_llc_prints() {
    let project = Project::new();
    let flags = ["-stop-after=finalize-isel"];
    let mir = llc(&project, &flags, SWITCH);
    let function = &MirFile::parse(&mir).functions[0];
    let body = function.body.unwrap().text(&mir);
    let lines = body.lines().map(str::trim).filter(|it| !it.is_empty());
    let others = ["bb.", "successors:", "liveins:"];
    let expected = lines.filter(|it| !others.iter().any(|start| it.starts_with(start)));
    let found = function.instructions().map(|it| it.span.text(&mir));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
}

#[test]
fn hovers_describe_the_target_as_llvm_does() {
    let hovers = |llvm| {
        let (_project, mut editor) = open(llvm, ADD);
        let patterns = [
            "ADD|32rr",
            "G_|ADD",
            "R|ET",
            "%|1.sub",
            "%|2, %2",
            "sub_|8bit",
            "%0:g|r32",
        ];
        patterns
            .map(|it| editor.hover("a.mir", it))
            .join("\n====\n")
    };
    let on_22 = hovers(Llvm::V22);
    expect![[r#"
        ```llvm-mir
        gr32 = ADD32rr gr32(tied-def 0), gr32, implicit-def $eflags
        ```

        `isCommutable`, `isConvertibleToThreeAddress`
        ====
        ```llvm-mir
        type0 = G_ADD type0, type0
        ```

        `isCommutable`, `isPseudo`, `isPreISelOpcode`
        ====
        ```llvm-mir
        RET imm, ...
        ```

        `isTerminator`, `isBarrier`, `isReturn`
        ====
        ```llvm-mir
        %1:gr32 = ADD32rr %0, %0, implicit-def $eflags
        ```

        Virtual register in class `gr32` (32 bits), with 1 definition and 1 use.
        ====
        ```llvm-mir
        %2:gpr(s32) = COPY $esi
        ```

        Virtual register of type `s32` in bank `gpr`, with 1 definition and 2 uses.
        ====
        Subregister index `sub_8bit`: 8 bits from bit 0
        ====
        Register class `gr32`: 32 registers of 32 bits

        Members: `$eax`, `$ecx`, `$edx`, `$esi`, `$edi`, `$ebx`, `$ebp`, `$esp`, `$r8d`, `$r9d`, `$r10d`, `$r11d`, `$r16d`, `$r17d`, `$r18d`, `$r19d`, `$r22d`, `$r23d`, `$r24d`, `$r25d`, `$r26d`, `$r27d`, `$r30d`, `$r31d`, `$r14d`, `$r15d`, `$r12d`, `$r13d`, `$r20d`, `$r21d`, `$r28d`, `$r29d`"#]].assert_eq(&on_22);
    // LLVM 19 has another allocation order from `$r20d` on.
    let common = on_22.split("`$r19d`").next().unwrap();
    assert!(hovers(Llvm::V19).starts_with(common));
}

#[test]
fn a_physical_register_and_a_bank_list_their_classes_on_every_build() {
    for llvm in Llvm::ALL.into_iter().chain(Llvm::OTHERS) {
        let (_project, mut editor) = open(llvm, ADD);
        let register = editor.hover("a.mir", "$e|di");
        for part in ["Subregisters: `$di`, `$dil`", "Part of: `$rdi`", "`gr32`"] {
            assert!(register.contains(part), "{llvm:?}: {register}");
        }
        let bank = editor.hover("a.mir", "%2:g|pr");
        assert!(
            bank.starts_with("Register bank `gpr`") && bank.contains("`gr32`"),
            "{bank}"
        );
    }
}

#[test]
fn completion_offers_what_the_target_has_at_each_place() {
    let (_project, mut editor) = open(Llvm::V22, ADD);
    let offered = [
        "= ADD32rr|",
        "%0:gr32|",
        "COPY $edi|",
        "%1.sub_8|",
        "%0, implicit-|",
    ]
    .map(|pattern| {
        let items = complete(&mut editor, pattern);
        let items = items.as_array().unwrap().iter().take(2).map(|it| {
            let replaced = editor.buffer("a.mir").bytes(&it["textEdit"]["range"]);
            let (label, detail) = (it["label"].as_str().unwrap(), it["detail"].as_str());
            format!("{} -> {label} [{}]\n", &ADD[replaced], detail.unwrap_or(""))
        });
        String::from_iter(items)
    });
    expect![[r#"
        ADD32rr -> ADD32rr [gr32 = ADD32rr gr32(tied-def 0), gr32, implicit-def $eflags]
        ADD32rr -> ADD32rr_DB [gr32 = ADD32rr_DB gr32(tied-def 0), gr32, implicit-def $eflags]
        gr32 -> gr32 [32 registers of 32 bits]
        gr32 -> gr32_nosp [31 registers of 32 bits]
        $edi -> $edi []
        sub_8bit -> sub_8bit [8 bits from bit 0]
        sub_8bit -> sub_8bit_hi [8 bits from bit 8]
        implicit-def -> implicit-def []
    "#]]
    .assert_eq(&offered.concat());

    let all_opcodes = complete(&mut editor, "= |ADD32rr");
    assert_eq!(all_opcodes["isIncomplete"], true);
}

#[test]
fn each_target_is_asked_for_once() {
    let project = Project::new();
    let (mut editor, mut log) = Log::start(&project);
    editor.open("a.mir", ADD);
    editor.open("b.mir", ADD);
    assert!(editor.hover("b.mir", "ADD|32rr").contains("gr32"));
    editor.replace("a.mir", "x86_64--", "riscv64");
    editor.replace("a.mir", "ADD32rr", "ADDW");
    assert!(
        editor
            .hover("a.mir", "AD|DW")
            .contains("gpr = ADDW gpr, gpr")
    );
    editor.replace("a.mir", "riscv64", "x86_64--");
    assert_eq!(editor.hover("a.mir", "AD|DW"), "");
    let lines = log.new_lines();
    let requests = lines.iter().filter(|it| it.contains("listing the opcodes"));
    assert_eq!(requests.count(), 2);
}

#[test]
fn the_first_llc_command_overrides_the_triple_of_the_ir() {
    let (_project, mut editor) = open(Llvm::V22, "");
    for (flags, bits) in [
        ("-mtriple=riscv32", "32 bits"),
        ("-march riscv64", "64 bits"),
    ] {
        let run_lines = format!(
            "# RUN: llc {flags} -run-pass=none %s -o -\n\
             # RUN: llc -mtriple=aarch64 -run-pass=none %s -o -\n"
        );
        editor.open("a.mir", &(run_lines + ADD));
        let class = editor.hover("a.mir", "%2:g|pr");
        assert!(
            class.contains(&format!("32 registers of {bits}")),
            "{class}"
        );
    }
}

#[test]
fn without_the_target_the_text_still_has_its_hovers() {
    let (_project, mut editor) = open(Llvm::V22, &ADD.replace("x86_64", "nonsense"));
    assert_eq!(editor.hover("a.mir", "ADD|32rr"), "");
    assert!(
        editor
            .hover("a.mir", "%|1.sub")
            .contains("in `gr32`, with 1 definition")
    );
}

#[test]
fn a_read_only_text_and_a_closed_file_have_their_machine_functions() {
    let project = Project::new();
    project.write("closed.mir", ADD.replace("name: f", "name: on_disk"));
    let mut editor = Editor::start(&project);
    editor.open("passlens:/after.mir", ADD);
    let symbols = editor.request(
        "textDocument/documentSymbol",
        editor.document("passlens:/after.mir"),
    );
    assert_eq!(symbols[1]["children"][0]["name"], "bb.0");
    let found = editor.request("workspace/symbol", json!({"query": "on_disk"}));
    assert_eq!(found[0]["location"]["uri"], editor.uri("closed.mir"));
}

#[test]
fn check_finds_mir_in_a_folder_and_fmt_leaves_it_alone() {
    let project = Project::new();
    project.write("tests/good.mir", ADD);
    project.write(
        "tests/bad.mir",
        ADD.replace("unreachable", "br label %nowhere"),
    );
    let diagnostics = project.check(&["tests"]);
    let found = diagnostics
        .iter()
        .map(|it| (it["file"].as_str(), it["code"].as_str()));
    assert_eq!(
        Vec::from_iter(found),
        [(Some("tests/bad.mir"), Some("undefined-name"))]
    );

    let formatted = project.run(&["fmt", "tests/good.mir"]);
    assert_eq!(
        (formatted.status, project.read("tests/good.mir")),
        (Some(2), ADD.into())
    );
}
