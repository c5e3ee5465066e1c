//! Checks the errors in IR as written: their tokens, their related locations and their fixes.

use expect_test::{Expect, expect};

use crate::harness::{Editor, Llvm, Project};

fn open(llvm: Llvm, text: &str) -> (Project, Editor) {
    let project = Project::with(llvm);
    let mut editor = Editor::start(&project);
    editor.open("a.ll", text);
    (project, editor)
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&open(Llvm::V22, text).1.rendered_diagnostics("a.ll"));
}

/// Applies a fix, checks that nothing is left to report, and returns the fixed text.
fn fix(text: &str, pattern: &str, title: &str) -> String {
    let (_project, mut editor) = open(Llvm::V22, text);
    editor.run_action("a.ll", pattern, title);
    assert_eq!(editor.rendered_diagnostics("a.ll"), "");
    editor.text("a.ll").to_owned()
}

#[test]
fn broken_debug_info_that_cannot_be_dropped_is_an_error_as_written() {
    check(
        "!kept = !{!0}\n!0 = !DISubrange(count: 1, upperBound: 2)\n",
        expect![[r#"
            error[verifier] 2 `!0`: Subrange can have any one of count or upperBound
        "#]],
    );

    // `llvm-as` refuses a unit that is not listed, and `opt` runs on it.
    let project = Project::new();
    project.write(
        "a.ll",
        "!kept = !{!0}
!llvm.dbg.cu = !{}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: \"a.c\", directory: \"\")
!2 = !{i32 2, !\"Debug Info Version\", i32 3}
",
    );
    let found = project.check(&["--passes", "verify", "a.ll"]);
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!(found[0]["code"], "verifier");
    assert_eq!(found[0]["range"]["start"]["line"], 3);
    project
        .run(&["run", "--passes", "verify", "a.ll"])
        .success();
}

#[test]
fn a_wrong_data_layout_among_the_flags_is_no_error_of_the_text() {
    let project = Project::new();
    project.write("a.ll", "; RUN: opt -data-layout=zz %s\n@g = global i8 0\n");
    let found = project.check(&["a.ll"]);
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!(found[0]["code"], "pipeline");
    assert_eq!(found[0]["range"]["start"]["line"], 0);
}

fn diamond(join: &str) -> String {
    format!(
        "define i32 @f(i1 %c) {{
entry:
  br i1 %c, label %left, label %right
left:
  %l = add i32 1, 2
  br label %join
right:
  br label %join
join:
  {join}
  ret i32 0
}}
"
    )
}

const ESCAPE: &str = "define i32 @f(i32 %n) {
entry:
  br label %loop
loop: ; The loop.
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next ; The escape.
}
";

#[test]
fn a_dominance_error_sits_on_the_use() {
    for llvm in Llvm::ALL {
        let (_project, mut editor) = open(llvm, &diamond("%u = mul i32 3, %l"));
        expect![[r#"
            error[dominance] 10 `%l`: %l does not dominate its use in %join
              -> 5 `%l`: %l is defined here
        "#]]
        .assert_eq(&editor.rendered_diagnostics("a.ll"));
    }
}

#[test]
fn of_two_phi_entries_the_wrong_one_is_marked() {
    let text = diamond("%p = phi i32 [ %l, %left ],\n    [ %l, %right ]");
    check(
        &text,
        expect![[r#"
        error[dominance] 11 `%l`: %l does not dominate its use in %join
          -> 5 `%l`: %l is defined here
    "#]],
    );
}

#[test]
fn numbers_with_gaps_are_those_of_the_text() {
    check(
        "\
define i32 @f(i32 %3) {
  %10 = add i32 %20, 1
  %20 = add i32 %3, 1
  ret i32 %10
}",
        expect![[r#"
            error[dominance] 2 `%20`: %20 does not dominate its use in %4
              -> 3 `%20`: %20 is defined here
        "#]],
    );
}

#[test]
fn verifier_errors_sit_on_their_tokens() {
    check(
        "@g = common global i32 1
define void @own() {
  %x = add i32 1, %x
  ret void
}
define void @late(i1 %c) {
entry:
  br label %next
next:
  %a = add i32 1, 2
  %p = phi i32 [ 0, %entry ]
  ret void
}
define i32 @mismatch() {
  call void @llvm.assume(i1 nonnull true)
  ret i32 0
}
declare void @takes(i32 nonnull)",
        expect![[r#"
            error[verifier] 1 `common`: 'common' global must have a zero initializer
            error[verifier] 3 `%x`: Only PHI nodes may reference their own value
              -> 3 `%x`: %x is defined here
            error[verifier] 11 `%p`: PHI nodes not grouped at top of basic block
              -> 9 `next`: the block %next
            error[verifier] 15 `nonnull`: Attribute 'nonnull' applied to incompatible type
            error[verifier] 18 `nonnull`: Attribute 'nonnull' applied to incompatible type
        "#]],
    );
}

#[test]
fn operands_attribute_groups_and_nodes_are_found_too() {
    check(
        "define i8 @f(i8 %x, i1 %flag) #0 {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 %flag)
  ret i8 %r
}
define void @g() #1 { ret void }
attributes #1 = { nounwind \"frame-pointer\"=\"some\" }
!llvm.module.flags = !{!7}
!7 = !{i32 1}",
        expect![[r#"
            error[verifier] 2 `%flag`: immarg operand has non-immediate parameter
              -> 2 `%r`: %r is defined here
              -> 1 `%flag`: %flag is defined here
            error[verifier] 6 `"frame-pointer"`: invalid value for 'frame-pointer' attribute: some
            error[verifier] 8 `!7`: incorrect number of operands in module flag
        "#]],
    );
    check(
        "!llvm.module.flags = !{!1}
!types = !{!8, !9}
!1 = !{i32 2, !\"Debug Info Version\", i32 3}
!8 = !DIBasicType(name: \"good\")
!9 = !DIBasicType(size: 0, name: \"bad\", tag: DW_TAG_pointer_type)",
        expect![[r#"
            error[verifier] 5 `!9`: invalid tag
        "#]],
    );
}

#[test]
fn an_instruction_that_the_verifier_does_not_name_is_found() {
    let text = "declare i32 @llvm.umax.i32(i32, i32)
define void @f(ptr %p) {
  call void @llvm.va_end.p0(ptr %p)
  call void @llvm.va_start.p0(ptr %p)
  %fine = call i1 @llvm.is.fpclass.f64(double 0.0, i32 3)
  %mask = call i1 @llvm.is.fpclass.f64(double 0.0, i32 -1)
  %again = call i1 @llvm.is.fpclass.f64(double 0.0, i32 -1)
  call void @f(ptr %p) [ \"preallocated\"(i32 0) ]
  ret void
}
define ptr @g(ptr %p) {
  store ptr @llvm.umax.i32, ptr %p
  ret ptr %p
}";
    check(
        text,
        expect![[r#"
        error[verifier] 4 `call`: va_start called in a non-varargs function
        error[verifier] 6 `%mask`: unsupported bits for llvm.is.fpclass test mask
        error[verifier] 7 `%again`: unsupported bits for llvm.is.fpclass test mask
        error[verifier] 8 `"preallocated"`: "preallocated" argument must be a token from llvm.call.preallocated.setup
        error[verifier] 12 `store`: Invalid user of intrinsic instruction
        error[verifier] 12 `store`: Cannot take the address of an intrinsic
    "#]],
    );
}

#[test]
fn a_wrong_debug_record_is_one_problem_on_its_line() {
    check(
        "define void @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !4, !DIExpression(DW_OP_LLVM_entry_value, 1), !5)
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !\"Debug Info Version\", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: \"a.c\", directory: \"\")
!3 = distinct !DISubprogram(name: \"f\", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: \"x\", scope: !3)
!5 = !DILocation(line: 1, scope: !3)",
        expect![[r#"
            warning[verifier] 2 `#dbg_value`: Entry values are only allowed in MIR unless they target a swiftasync Argument, so LLVM drops all debug info
                #dbg_value(i32 %x, !4, !DIExpression(DW_OP_LLVM_entry_value, 1), !5)
        "#]],
    );
}

#[test]
fn each_broken_function_has_its_parse_error() {
    check(
        "define i32 @a() {
  ret i64 0
}
define void @fine() {
  call void @a(i32 %nope, ptr @missing)
  ret void
}
define void @b() {
  %x = load i32 ptr null
  ret void
}
define void @c(i8 %x) {
  %x = add i8 1, 2
}",
        expect![[r#"
            error[syntax] 2 `i64`: value doesn't match function result type 'i32'
            error[undefined-name] 5 `%nope`: use of undefined value %nope in @fine
            error[undefined-name] 5 `@missing`: use of undefined value @missing
            error[syntax] 9 `ptr`: expected comma after load's type
            error[syntax] 13 `%x`: multiple definition of local value named 'x'
              -> 12 `%x`: first defined here
        "#]],
    );
}

#[test]
fn a_value_that_leaves_its_loop_gets_its_lcssa_phi() {
    check(
        ESCAPE,
        expect![[r#"
        information[lcssa] 10 `%next`: %next is used in %exit, outside its loop %loop, without an LCSSA phi
          -> 6 `%next`: %next is defined here
          -> 4 `loop`: the loop's header, %loop
    "#]],
    );
    expect![[r#"
        define i32 @f(i32 %n) {
        entry:
          br label %loop
        loop: ; The loop.
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          %next.lcssa = phi i32 [ %next, %loop ]
          ret i32 %next.lcssa ; The escape.
        }
    "#]]
    .assert_eq(&fix(ESCAPE, "ret i32 %n|ext", "Form LCSSA"));
}

#[test]
fn a_loop_is_given_its_preheader() {
    let text = ESCAPE.replace("br label %loop", "br i1 true, label %loop, label %exit");
    let text = text.replace("ret i32 %next", "ret i32 0");
    assert!(fix(&text, "%i| =", "Simplify").contains("loop.preheader:"));
}

#[test]
fn a_phi_is_made_to_match_its_predecessors() {
    for (entries, pattern, title, fixed) in [
        (
            "[ 1, %left ]",
            "%|p",
            "Add",
            "[ 1, %left ], [ poison, %right ]",
        ),
        (
            "[ 1, %entry ], [ 2, %left ], [ 3, %right ]",
            "1, %e|ntry",
            "Drop",
            "[ 2, %left ], [ 3, %right ]",
        ),
        (
            "[ 1, %left ], [ 2, %entry ]",
            "2, %e|ntry",
            "Change",
            "[ 1, %left ], [ 2, %right ]",
        ),
    ] {
        let phi = |entries| diamond(&format!("%p = phi i32 {entries}"));
        assert_eq!(fix(&phi(entries), pattern, title), phi(fixed));
    }
}

#[test]
fn numbers_and_declarations_are_mended() {
    let text = "define i8 @f(i8 %0) {\n  %1 = add i8 %0, 1\n  ret i8 %1\n}\n";
    assert!(fix(text, "%|1 =", "Renumber").contains("ret i8 %2"));
    let text = "define void @f() {\n  call i8 @g(i1 true)\n  ret void\n}\n";
    assert!(fix(text, "@|g", "Declare").contains("declare i8 @g(i1)"));
}

#[test]
fn ir_of_an_older_llvm_works_or_says_why_not() {
    let typed = "define i32 @f(i32* %p) {\n  %v = load i32, i32* %p\n  ret i32 %v\n}\n";
    check(typed, expect![""]);
    check(
        &typed.replace("load i32, ", "load "),
        expect![[r#"
        error[syntax] 2 `%p`: expected comma after load's type: this is the syntax of an LLVM older than 22; upgrade the file with the `llvm-as` of the LLVM that wrote it, followed by a newer `llvm-dis`
    "#]],
    );
    check(
        "@g = global i64 mul (i64 ptrtoint (i8* null to i64), i64 2)
!llvm.ident = !{!0}
!0 = !{!\"Debian clang version 14.0.6\"}",
        expect![[r#"
            error[syntax] 1 `mul`: mul constexprs are no longer supported: this file is from Debian clang version 14.0.6; if LLVM 22 is too new for it, upgrade the file with the `llvm-as` of the LLVM that wrote it, followed by a newer `llvm-dis`
        "#]],
    );
}

#[test]
fn ir_of_a_newer_llvm_names_the_version_that_it_needs() {
    let (_project, mut editor) = open(Llvm::V19, "declare void @f(ptr captures(none))");
    expect![[r#"
        error[syntax] 1 `captures`: expected ')' at end of argument list: `captures` needs LLVM 21 or newer, and LLVM 19 is in use
    "#]].assert_eq(&editor.rendered_diagnostics("a.ll"));
}

#[test]
fn colour_codes_are_named_once_and_removed() {
    let plain = diamond("%u = mul i32 3, 4");
    for word in ["define", "i32", "@f", "br", "%join"] {
        let coloured = plain.replace(word, &format!("\x1b[0;32m{word}\x1b[m\x1b[K"));
        let report = open(Llvm::V22, &coloured).1.rendered_diagnostics("a.ll");
        assert!(
            report.contains("colour codes") && report.lines().count() == 1,
            "{report}"
        );
        assert_eq!(fix(&coloured, "\x1b", "Remove the colour codes"), plain);
    }
}

#[test]
fn an_invisible_character_is_named_once_and_mended_outside_strings() {
    let plain = diamond("%u = mul i32 3, 4") + "@s = constant [2 x i8] c\"\u{a0}\"\n";
    let indented = plain.replace("\n  ", "\n\u{a0}\u{a0}");
    check(
        &indented,
        expect![[r#"
            error[syntax] 3 `\u{a0}`: this is a space that LLVM does not accept (U+00A0)
        "#]],
    );
    assert_eq!(fix(&indented, "\u{a0}", "Write a plain space"), plain);
    let joined = plain.replace("mul ", "mul \u{200b}");
    check(
        &joined,
        expect![[r#"
            error[syntax] 10 `\u{200b}`: this is an invisible character (U+200B)
        "#]],
    );
    assert_eq!(fix(&joined, "\u{200b}", "Remove the character"), plain);
}

#[test]
fn errors_in_metadata_are_on_the_operand_or_field_at_fault() {
    check(
        "@a = global i8 0
@b = external global i8, !absolute_symbol !9
@llvm.used = appending global [2 x ptr] [ptr @a, ptr null], section \"llvm.metadata\"
!named = !{!0, !1, !2, !3, !4}
!llvm.ident = !{!5}
!llvm.module.flags = !{!6, !7, !8}
!0 = !DIExpression(DW_OP_deref)
!1 = !DIExpression(DW_OP_swap)
!2 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, rank: 1)
!3 = !DICompositeType(tag: DW_TAG_structure_type, rank: 1)
!4 = !{i32 1}
!5 = !{i32 1}
!6 = !{i32 1, !\"PIC Level\", i32 2}
!7 = !{i32 1, !\"wchar_size\", float 1.0}
!8 = !{i32 1, null, i32 0}
!9 = !{i64 0, float 1.0}
!10 = !DIBasicType(name: \"int\")
",
        expect![[r#"
            error[verifier] 3 `ptr null`: invalid llvm.used member
                ptr null
            error[verifier] 8 `!DIExpression(DW_OP_swap)`: invalid expression
                !DIExpression(22)
            error[verifier] 10 `rank:`: rank can only appear in array type
            error[verifier] 12 `i32 1`: invalid value for llvm.ident metadata entry operand(the operand should be a string)
                i32 1
            error[verifier] 14 `"wchar_size"`: wchar_size metadata requires constant integer argument
            error[verifier] 15 `null`: invalid ID operand in module flag (expected metadata string)
            error[verifier] 16 `float 1.0`: The upper limit must be an integer
        "#]],
    );
}

#[test]
fn of_two_nodes_that_read_alike_the_one_at_fault_is_marked() {
    check(
        "!named = !{!10, !20}
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !11)
!11 = !DIBasicType(name: \"int\")
!20 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !21)
!21 = !{}
",
        expect![[r#"
            error[verifier] 4 `!20`: invalid base type
              -> 5 `!21`: this metadata
        "#]],
    );
}

#[test]
fn a_function_without_its_module_gets_one_error() {
    check(
        "define void @f(ptr %p) #0 !dbg !10 {
  %s = alloca %struct.S, !dbg !11
  call void @g(ptr @.str), !dbg !12
  call void @g(ptr %typo), !dbg !12
  store ptr %typo, ptr %p
  ret void
}",
        expect![[r#"
            error[undefined-name] 1 `!10`: use of 6 undefined names (2 globals such as @g, the type %struct.S, 3 metadata nodes such as !10): if this function was copied from a module, use `llvm-extract` to copy it with what it needs
              -> 2 `%struct.S`: use of undefined type %struct.S
              -> 3 `@g`: use of undefined value @g
              -> 3 `@.str`: use of undefined value @.str
              -> 2 `!11`: use of undefined metadata !11
              -> 3 `!12`: use of undefined metadata !12
            error[undefined-name] 4 `%typo`: use of undefined value %typo in @f
              -> 5 `%typo`: also used here
        "#]],
    );
}

#[test]
fn a_missing_name_gets_one_error_and_one_fix() {
    let text = "define i8 @f(i8 %count) {\n  %x = add i8 %cuont, %cuont\n  ret i8 %cuont\n}\n";
    assert_eq!(open(Llvm::V22, text).1.diagnostics("a.ll").len(), 1);
    assert_eq!(
        fix(text, "%cuont", "Change to"),
        text.replace("cuont", "count")
    );
}

#[test]
fn a_pasted_dump_is_named() {
    let project = Project::new();
    let input = project.write("input.ll", ESCAPE);
    let mut opt = project.llvm.tool("opt");
    opt.args(["-passes=lcssa,gvn", "-print-after-all", "-disable-output"]);
    check(
        &crate::harness::ProgramOutput::of(opt.arg(input)).stderr,
        expect![[r#"
            error[syntax] 17 `@f`: this is 2 dumps from `-print-after-all` or a flag like it, not one module: keep the IR under one `*** IR Dump` line, printed with `-print-module-scope` so that it is complete
        "#]],
    );
}
