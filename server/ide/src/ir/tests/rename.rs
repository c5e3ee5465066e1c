//! Tests renaming each kind of name.

use expect_test::{Expect, expect};

use super::{MODULE, module_at};
use crate::TextEdit;

/// Expects the lines that change, or the refusal.
fn check(pattern: &str, name: &str, expected: Expect) {
    let (snapshot, offset) = module_at(pattern);
    let changed = crate::rename(&snapshot, offset, name).map(|edits| {
        let renamed = TextEdit::apply(&edits, MODULE);
        let new = renamed
            .lines()
            .filter(|line| !MODULE.lines().any(|old| old == *line));
        String::from_iter(new.map(|line| format!("{}\n", line.trim())))
    });
    expected.assert_eq(&changed.unwrap_or_else(|reason| reason));
}

#[test]
fn a_name_gets_the_quotes_that_it_needs() {
    check(
        "ex‸it:",
        "the end",
        expect![[r#"
            @"a b" = global ptr blockaddress(@f, %"the end")
            br label %"the end"
            "the end":
        "#]],
    );
    check(
        "@\"a‸ b\"",
        "@plain",
        expect![[r#"
            @plain = global ptr blockaddress(@f, %exit)
            call void @g(ptr @plain, i32 %r)
        "#]],
    );
}

#[test]
fn an_implicit_number_is_written_out_and_the_next_keeps_its_value() {
    check(
        "i32 %‸0",
        "n",
        expect![[r#"
            define i32 @f(i32 %n, ptr %pair) #0 comdat !dbg !1 {
            1:
            add nsw i32 %n, 1
        "#]],
    );
    check(
        "[ %2, %‸1",
        "entry",
        expect![[r#"
            entry:
            %2 = add nsw i32 %0, 1
            %r = phi i32 [ %2, %entry ]
        "#]],
    );
    check(
        "[ %‸2",
        "sum",
        expect![[r#"
            %sum = add nsw i32 %0, 1
            #dbg_value(i32 %sum, !1, !DIExpression(), !2)
            %r = phi i32 [ %sum, %1 ]
        "#]],
    );
}

#[test]
fn a_block_is_renamed_in_the_lists_of_predecessors() {
    let text = |name: &str| {
        format!(
            "define void @f() {{\n{name}:\n  br label %ab\nab: ; preds = %ab, %{name} and not %a\n  br label %ab\n}}
define void @g() {{\na:\n  br label %b\nb: ; preds = %a\n  ret void\n}}"
        )
    };
    let module = passlens_syntax::ir::Module::parse(text("a"));
    let edits = crate::ir::rename(&module, 19, "a b").unwrap().unwrap();
    assert_eq!(TextEdit::apply(&edits, module.text()), text("\"a b\""));
}

#[test]
fn a_bare_comdat_stays_with_its_group() {
    check(
        "i32 @‸f",
        "h",
        expect![[r#"
            @"a b" = global ptr blockaddress(@h, %exit)
            define i32 @h(i32, ptr %pair) #0 comdat($f) !dbg !1 {
            call void @g(ptr @h, i32 0)
        "#]],
    );
    check(
        "$‸f",
        "group",
        expect![[r#"
            $group = comdat any
            define i32 @f(i32, ptr %pair) #0 comdat($group) !dbg !1 {
        "#]],
    );
}

#[test]
fn groups_and_nodes_take_numbers() {
    check(
        "#‸0 comdat",
        "7",
        expect![[r#"
            define i32 @f(i32, ptr %pair) #7 comdat !dbg !1 {
            attributes #7 = { nounwind }
        "#]],
    );
    check(
        "!‸3 =",
        "!30",
        expect![[r#"
            !2 = !DILocation(line: 2, column: 3, scope: !1, inlinedAt: !30)
            !30 = !DILocation(line: 9, scope: !1)
        "#]],
    );
    check(
        "!‸3 =",
        "x",
        expect!["!3 can only be given another number."],
    );
}

#[test]
fn a_name_that_would_change_the_meaning_is_refused() {
    check("%‸r =", "exit", expect!["%exit is already defined."]);
    check(
        "%‸r =",
        "9",
        expect!["%9 is a number, and LLVM assigns numbers in order. Choose a name."],
    );
    check(
        "%‸r =",
        "",
        expect!["A name cannot be empty or hold a null byte."],
    );
    check(
        "void @‸g",
        "llvm.trap",
        expect!["Names that start with `llvm.` are reserved for LLVM."],
    );
}
