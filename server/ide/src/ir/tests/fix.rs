//! Tests the quick fixes that need no LLVM.

use expect_test::{Expect, expect};
use passlens_syntax::Span;

use super::open;
use crate::{CodeAction, TextEdit};

fn actions(fixture: &str) -> Vec<CodeAction> {
    let (snapshot, offset) = open(fixture);
    let diagnostics = crate::diagnostics(&snapshot).into_iter();
    let fixes = diagnostics
        .filter(|it| it.span.touches(offset))
        .flat_map(|it| it.fixes);
    fixes
        .chain(crate::code_actions(&snapshot, Span::empty(offset)))
        .collect()
}

fn check(title: &str, fixture: &str, expected: Expect) {
    let action = actions(fixture)
        .into_iter()
        .find(|it| it.title.starts_with(title));
    expected.assert_eq(&TextEdit::apply(
        &action.unwrap().edits,
        &fixture.replace('‸', ""),
    ));
}

#[test]
fn a_copied_line_is_renumbered_and_later_uses_mean_the_copy() {
    check(
        "Renumber",
        "@a = global ptr blockaddress(@f, %3)
define i8 @f(i8 %0) {
  %2 = add i8 %0, 1
  %‸2 = add i8 %2, 1
  br label %3
3:
  %9 = phi i8 [ %2, %1 ], [ %9, %3 ]
  br label %3
}
",
        expect![[r#"
            @a = global ptr blockaddress(@f, %4)
            define i8 @f(i8 %0) {
              %2 = add i8 %0, 1
              %3 = add i8 %2, 1
              br label %4
            4:
              %5 = phi i8 [ %3, %1 ], [ %5, %4 ]
              br label %4
            }
        "#]],
    );
}

#[test]
fn all_numbers_get_names_that_are_free() {
    check(
        "Name all",
        "define i8 @f(i8, i8 %v2) {
  ‸add i8 %0, 1
  br label %3
  ret i8 %2
}
",
        expect![[r#"
            define i8 @f(i8 %arg0, i8 %v2) {
            bb1:
              %v2_ = add i8 %arg0, 1
              br label %bb3
            bb3:
              ret i8 %v2_
            }
        "#]],
    );
}

#[test]
fn a_missing_function_is_declared_as_it_is_called() {
    let fixture = |call| format!("define void @f() {{\n  {call}\n}} ; end\n");
    check(
        "Declare",
        &fixture(
            "tail call fastcc range(i8 0, 2) i8 @‸g(ptr addrspace(1) align 4 null, <2 x i8> poison)",
        ),
        expect![[r#"
            define void @f() {
              tail call fastcc range(i8 0, 2) i8 @g(ptr addrspace(1) align 4 null, <2 x i8> poison)
            } ; end

            declare fastcc i8 @g(ptr addrspace(1), <2 x i8>)
        "#]],
    );
    check(
        "Declare",
        &fixture("call i32 (ptr, ...) @‸g(ptr null, i8 1)"),
        expect![[r#"
            define void @f() {
              call i32 (ptr, ...) @g(ptr null, i8 1)
            } ; end

            declare i32 @g(ptr, ...)
        "#]],
    );
}

#[test]
fn an_intrinsic_can_be_declared_only_if_its_calls_agree() {
    let can_declare = |other: &str| {
        let calls = format!("call i8 @‸llvm.ctpop(i8 1)\n  call {other} @llvm.ctpop({other} 2)");
        let actions = actions(&format!("define void @f() {{\n  {calls}\n}}"));
        actions.iter().any(|it| it.title == "Declare @llvm.ctpop")
    };
    assert_eq!(["i8", "i16"].map(can_declare), [true, false]);
}

#[test]
fn a_misspelt_name_is_changed_to_the_nearest() {
    check(
        "Change",
        "define i8 @f(i8 %count, i8 %x) { ret i8 %cuo‸nt }",
        expect!["define i8 @f(i8 %count, i8 %x) { ret i8 %count }"],
    );
}

#[test]
fn only_a_loop_out_of_form_is_offered_simplification() {
    let titles = |entry: &str| {
        let actions = actions(&format!(
            "define void @f(i1 %c) {{\nentry:\n  {entry}\nloop:\n  ‸br i1 %c, label %loop, label %exit\nexit:\n  ret void\n}}"
        ));
        String::from_iter(actions.into_iter().map(|it| it.title))
    };
    assert_eq!(titles("br label %loop"), "");
    assert!(titles("br i1 %c, label %loop, label %exit").ends_with("%loop lacks a preheader"));
}
