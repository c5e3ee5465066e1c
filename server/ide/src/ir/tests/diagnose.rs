//! Tests the errors that our own parser reports without an LLVM.

use expect_test::{Expect, expect};

use super::{MODULE, draw, open};

fn check(fixture: &str, expected: Expect) {
    let (snapshot, _) = open(fixture);
    let diagnostics = crate::diagnostics(&snapshot).into_iter();
    let marks = diagnostics.map(|it| (it.span, format!("{}: {}", it.code, it.message)));
    expected.assert_eq(&draw(&snapshot, marks));
}

#[test]
fn what_llvm_accepts_has_no_error() {
    check(MODULE, expect![""]);
    check("", expect![""]);
    check(
        "; \x1b[1mbold\n@s = constant [3 x i8] c\"\x1b[m\"",
        expect![""],
    );
    check(
        "declare i1 @llvm.type.test(ptr %p, metadata %set)",
        expect![""],
    );
    check(
        "define nofpclass(sub) half @f(half nofpclass(sub nan) %x) { ret half %x }",
        expect![""],
    );
    check(
        "define void @f() #9 {\n  call void @llvm.trap()\n  ret void\n}",
        expect![""],
    );
}

#[test]
fn each_undefined_name_is_an_error() {
    check(
        "define void @f(i8 %a) comdat {
  %x = load %t, ptr @g, !range !4
  %y = add %a, %nope
  br label %end
}",
        expect![[r#"
            define void @f(i8 %a) comdat {
                                  ^^^^^^ undefined-name: use of undefined comdat $f
              %x = load %t, ptr @g, !range !4
                        ^^ undefined-name: use of undefined type %t
                                ^^ undefined-name: use of undefined value @g
                                           ^^ undefined-name: use of undefined metadata !4
              %y = add %a, %nope
                       ^^ undefined-name: expected a type before %a
                           ^^^^^ undefined-name: use of undefined value %nope in @f
              br label %end
                       ^^^^ undefined-name: use of undefined label %end in @f
        "#]],
    );
}

#[test]
fn each_broken_item_has_an_error() {
    check(
        "define void @f() {
  call void @g(i8 1
}
define void @g() {
  store ptr @\"x, ptr null
}
define void @h() {
  ret void
@i = global i8 ?",
        expect![[r#"
              call void @g(i8 1
                          ^ syntax: this `(` is never closed
              store ptr @"x, ptr null
                         ^ syntax: this string has no closing quote
            define void @h() {
                             ^ syntax: this function's body has no closing `}`
            @i = global i8 ?
                           ^ syntax: unexpected `?`
        "#]],
    );
}

#[test]
fn another_language_is_named_once() {
    for (text, cause) in [
        (
            "module {\n  func.func @f(%a: i32) {\n    %0 = arith.addi %a, %a\n  }\n}",
            "MLIR",
        ),
        (
            "function %f(i32) -> i32 {\nblock0(v0: i32):\n  return v0\n}",
            "Cranelift",
        ),
        (
            ";; Function f (f)\n\nint f ()\n{\n  <bb 2> :\n  return 0;\n}",
            "GIMPLE",
        ),
        (
            "fn f(_1: i32) -> i32 {\n    bb0: {\n        return;\n    }\n}",
            "Rust",
        ),
        (
            "--- |\n  define void @f() { ret void }\n...\n---\nname: f",
            "machine IR",
        ),
        (
            "; *** IR Dump After A on f ***\ndefine ptr @f() {\n  ret ptr @g\n}",
            "-print-module-scope",
        ),
        (
            "; *** IR Dump After A on loop ***\n\n; Loop:\nloop:\n  br label %loop",
            "-print-after-all",
        ),
        ("t0 := 1\nt1 := t0 + 2\ngoto L1\n", "not LLVM IR"),
        (
            "*** IR Dump After A on f ***\ndefine void @f() {\n}",
            "-print-after-all",
        ),
    ] {
        let diagnostics = crate::diagnostics(&open(text).0);
        assert!(
            matches!(&diagnostics[..], [only] if only.message.contains(cause)),
            "{diagnostics:?}"
        );
    }
}
