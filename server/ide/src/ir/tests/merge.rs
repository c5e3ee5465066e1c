//! Tests how a merge lays out its text. The end-to-end tests compare its meaning with `opt`.

use expect_test::expect;
use passlens_syntax::ir::Module;

use crate::TextEdit;
use crate::ir::MergeMode;

fn merged(buffer: &str, before: &str, after: &str) -> String {
    let edits = crate::ir::merge(
        &Module::parse(buffer.to_owned()),
        before,
        after,
        MergeMode::KeepSpelling,
    );
    TextEdit::apply(&edits, buffer)
}

#[test]
fn comments_stay_with_their_lines_and_outlive_them() {
    let buffer = "; RUN: opt

; About f.
define i8 @f(ptr %p) { ; header
; CHECK: ret
\t%x = load i8,  ptr %p ; as written
  ; Dead.
  %dead = add i8 1, 2 ; gone
  %y = mul i8 %x, 2 ; doubled
  br label %next
next: ; preds = %0
  ret i8 %y
}
; About g.
define internal void @g() { ret void } ; unused
; The end.
";
    let before = "define i8 @f(ptr %p) {
  %x = load i8, ptr %p, align 1
  %dead = add i8 1, 2
  %y = mul i8 %x, 2
  br label %next
next: ; preds = %0
  ret i8 %y
}
define internal void @g() {
  ret void
}";
    let after = "@new = global i8 0
define i8 @f(ptr %p) {
  call void @h()
  %x = load i8, ptr %p, align 1
  %y = shl i8 %x, 1
  ret i8 %y
}
declare void @h()";
    expect![[r#"
        ; RUN: opt

        @new = global i8 0

        ; About f.
        define i8 @f(ptr %p) { ; header
        ; CHECK: ret
          call void @h()
        	%x = load i8,  ptr %p ; as written
          ; Dead.
          ; gone
          %y = shl i8 %x, 1 ; doubled
          ret i8 %y
        }

        declare void @h()
        ; About g.
        ; unused
        ; The end.
    "#]]
    .assert_eq(&merged(buffer, before, after));
}

#[test]
fn a_new_instruction_does_not_inherit_the_comment_of_a_deleted_one() {
    let function =
        |body| format!("define void @f(i8 %x, ptr %p, ptr %q) {{\n{body}  ret void\n}}\n");
    let buffer =
        function("  %a = add i8 %x, 1 ; a\n  store i8 %x, ptr %p ; p\n  call void @g() ; g\n");
    let after = function("  %b = add i8 %x, 2\n  store i8 %x, ptr %q\n  call void @h()\n");
    let merged = merged(&buffer, &buffer, &after);
    let commented = merged.lines().map(str::trim).filter(|it| it.contains(';'));
    assert_eq!(Vec::from_iter(commented), ["; a", "; p", "; g"]);
}

#[test]
fn modules_are_the_same_only_if_their_types_and_attributes_are() {
    let module = |members: &str, group: &str, declarations: &str| {
        Module::parse(format!(
            "%0 = type {{ {members} }}\ndefine void @f(%0 %a) #0 {{\n  call void @llvm.trap()\n  ret void\n}}
{declarations}\nattributes #0 = {{ {group} }}"
        ))
    };
    let trap = "declare void @llvm.trap()";
    let is_same = |other| crate::ir::is_same_module(&module("i8", "cold", trap), &other);
    assert!(is_same(module(
        "i8",
        "cold",
        &format!("declare void @llvm.donothing()\n{trap}")
    )));
    assert!(!is_same(module(
        "i8",
        "cold",
        &format!("declare void @g()\n{trap}")
    )));
    assert!(!is_same(module("i8", "cold", "")));
    assert!(!is_same(module("i16", "cold", trap)));
    assert!(!is_same(module("i8", "hot", trap)));
}

#[test]
fn the_buffer_keeps_its_numbers() {
    let text = |groups: [u8; 2], nodes: [u8; 2], definitions: &str| {
        format!(
            "define void @f() #{} {{\n  ret void, !a !{}\n}}\n\
             define void @g() #{} {{\n  ret void, !a !{}\n}}\n{definitions}",
            groups[0], nodes[0], groups[1], nodes[1]
        )
    };
    let buffer = text(
        [7, 7],
        [40, 30],
        "attributes #7 = { cold }\n!30 = !{i8 3}\n!40 = !{i8 4}\n",
    );
    let before = text(
        [0, 0],
        [0, 1],
        "attributes #0 = { cold }\n!0 = !{i8 4}\n!1 = !{i8 3}\n",
    );
    let after = text(
        [0, 1],
        [0, 2],
        "attributes #0 = { hot }\nattributes #1 = { cold }\n!0 = !{!1}\n!1 = !{}\n!2 = !{i8 3}\n",
    );
    expect![[r#"
        define void @f() #8 {
          ret void, !a !40
        }
        define void @g() #7 {
          ret void, !a !30
        }
        attributes #7 = { cold }
        attributes #8 = { hot }
        !30 = !{i8 3}
        !40 = !{!41}
        !41 = !{}
    "#]]
    .assert_eq(&merged(&buffer, &before, &after));
}

#[test]
fn an_inline_node_stays_unless_the_pass_changed_it() {
    let text = |attachments: [&str; 2], definitions: &str| {
        format!(
            "define void @f() {{\n  ret void, {}\n}}\n\
             define void @g() {{\n  ret void, {}\n}}\n{definitions}",
            attachments[0], attachments[1]
        )
    };
    let buffer = text(
        [
            "!a !{!{!20}, !10}, !dbg !DILocation(scope: !10, line: 1)",
            "!a !{!20, i8 1}",
        ],
        "!10 = distinct !DISubprogram()\n!20 = !{!20}\n",
    );
    let printed = |value: u8| {
        let definitions = format!(
            "!0 = !DILocation(line: 1, scope: !1)\n!1 = distinct !DISubprogram()\n\
             !2 = !{{!3, !1}}\n!3 = !{{!4}}\n!4 = !{{!4}}\n!5 = !{{!4, i8 {value}}}\n"
        );
        text(["!dbg !0, !a !2", "!a !5"], &definitions)
    };
    expect![[r#"
        define void @f() {
          ret void, !a !{!{!20}, !10}, !dbg !DILocation(scope: !10, line: 1)
        }
        define void @g() {
          ret void, !a !21
        }
        !10 = distinct !DISubprogram()
        !20 = !{!20}
        !21 = !{!20, i8 2}
    "#]]
    .assert_eq(&merged(&buffer, &printed(1), &printed(2)));
}

#[test]
fn a_function_on_one_line_is_opened_up() {
    let function = |body| format!("define void @f() {{\n{body}  ret void\n}}\n");
    let buffer = "define void @f() { ret void }";
    expect![[r#"
        define void @f() {
          fence acquire
          ret void }"#]]
    .assert_eq(&merged(
        buffer,
        &function(""),
        &function("  fence acquire\n"),
    ));
}
