//! Tests what completion offers at each position in IR.

use super::open;
use crate::Completion;

/// Builds a diamond-shaped function, with `left` and `join` as statements of those blocks.
fn diamond(left: &str, join: &str) -> String {
    format!(
        "%pair = type {{ i8 }}
@count = global i32 0
define i32 @f(i1 %c) {{
entry:
  %a = add i32 1, 2
  br i1 %c, label %left, label %right
left:
  %l = add i32 %a, 1
  {left}
  br label %join
right:
  %r = add i32 %a, 2
  br label %join
join:
  {join}
  %later = add i32 1, 2
  ret i32 0
}}
attributes #0 = {{ cold }}
"
    )
}

fn completions(fixture: &str) -> Vec<Completion> {
    let (snapshot, offset) = open(fixture);
    crate::completions(&snapshot, offset)
}

fn labels(fixture: &str) -> String {
    Vec::from_iter(completions(fixture).into_iter().map(|it| it.label)).join(" ")
}

#[track_caller]
fn check_among(fixture: &str, present: &str, absent: &str) {
    let labels = labels(fixture);
    let has = |word: &str| labels.split(' ').any(|label| label == word);
    assert!(
        present.split(' ').all(has) && !absent.split(' ').any(has),
        "{labels}"
    );
}

#[test]
fn values_dominate_the_cursor_and_the_nearest_comes_first() {
    assert_eq!(labels(&diamond("%x = add i32 %‸", "")), "%l %a %c");
    assert_eq!(labels(&diamond("", "%x = add i32 1, %l‸")), "%a %c");
    assert_eq!(
        labels(&diamond("", "%x = phi i32 [ %‸, %right ]")),
        "%r %a %c"
    );
}

#[test]
fn labels_fit_their_instruction() {
    assert_eq!(labels(&diamond("br label ‸", "")), "%left %right %join");
    assert_eq!(
        labels(&diamond("", "%x = phi i32 [ 0, %left ], [ 1, %‸ ]")),
        "%right %left"
    );
    assert_eq!(
        labels(&diamond("", "%x = phi i32 [ 0, %left ], ‸")),
        "[ , %right ]"
    );
}

#[test]
fn words_fit_their_place() {
    check_among(&diamond("st‸", ""), "store call tail", "i32 %a nsw");
    check_among(&diamond("%x = ‸", ""), "add load", "i32 %a");
    check_among(&diamond("%x = add ‸", ""), "nsw nuw i32 %pair", "exact %a");
    check_among(&diamond("%x = icmp s‸", ""), "slt samesign", "olt");
    check_among(
        &diamond("%x = load i32, ptr ‸", ""),
        "%a @count null",
        "i32",
    );
    check_among(
        &diamond("%x = load i32, ptr null, !‸", ""),
        "!tbaa !range",
        "align",
    );
    check_among(
        &diamond("call i32 @f(i1 ‸)", ""),
        "%c noundef true",
        "nounwind",
    );
    check_among(
        &diamond("call i32 @f(i1 %c) ‸", ""),
        "nounwind #0",
        "%c noundef",
    );
    check_among("declare void @g(ptr no‸)", "nonnull noalias", "nounwind");
    check_among("attributes #0 = { no‸ }", "nounwind", "nonnull");
    check_among("declare void @g()\nde‸", "define declare", "nounwind");
    check_among("define void @f() {\n  ‸", "ret", "define");
}

#[test]
fn comments_and_strings_get_nothing() {
    assert_eq!(labels(&diamond("; add i32 %‸", "")), "");
    assert_eq!(labels("@s = constant [1 x i8] c\"@‸\""), "");
}

#[test]
fn the_intrinsics_that_are_offered_can_return_the_type_of_the_call() {
    for (call_type, present, absent) in [
        ("void", "@f @llvm.memset @llvm.trap", "@llvm.abs @llvm.sqrt"),
        (
            "i8",
            "@llvm.smax @llvm.vector.reduce.add",
            "@llvm.sqrt @llvm.is.fpclass @llvm.pext",
        ),
        (
            "<2 x half>",
            "@llvm.ldexp",
            "@llvm.abs @llvm.vector.reduce.fmax",
        ),
        ("<2 x i1>", "@llvm.is.fpclass", "@llvm.is.constant"),
        ("ptr", "@llvm.ptrmask @llvm.stacksave", "@llvm.smax"),
        ("{i8, i1}", "@llvm.sadd.with.overflow", "@llvm.smax"),
    ] {
        let fixture = format!("define void @f() {{\n  call {call_type} @‸\n}}");
        check_among(&fixture, present, absent);
    }
}

#[test]
fn an_intrinsic_brings_its_parentheses_and_a_missing_return_type() {
    for (call, label, written) in [
        ("i8 @l‸", "@llvm.smax", "@llvm.smax()"),
        ("i8 @l‸(i8 1, i8 2)", "@llvm.smax", "@llvm.smax"),
        ("@l‸", "@llvm.trap", "void @llvm.trap()"),
        ("@l‸", "@llvm.smax", "@llvm.smax()"),
    ] {
        let all = completions(&format!("define void @f() {{\n  call {call}\n}}"));
        let chosen = all.into_iter().find(|it| it.label == label).unwrap();
        assert_eq!(chosen.text.unwrap(), written);
    }
}
