//! Tests the lens "Run with arguments…".

use expect_test::expect;
use serde_json::json;

use crate::harness::{Editor, Project};

const SUM: &str = "define i8 @sum(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i8 %i, 1
  %done = icmp eq i8 %next, %n
  br i1 %done, label %end, label %loop
end:
  %stored = load i8, ptr %p
  %r = udiv i8 %stored, %i
  ret i8 %r
}
";

/// Clicks the last function's lens, answers with `arguments`, and returns the message.
pub(super) fn run(editor: &mut Editor, name: &str, arguments: &str) -> String {
    let lenses = editor.lenses(name).into_iter();
    let mut lens = lenses
        .rev()
        .find(|it| it["title"] == "Run with arguments…")
        .unwrap();
    lens["arguments"][0]["arguments"] = json!(arguments);
    editor.request("workspace/executeCommand", lens);
    let shown = editor.next("window/showMessage");
    shown["message"].as_str().unwrap().to_owned()
}

fn values(editor: &mut Editor) -> String {
    let mut params = editor.document("a.ll");
    let position = |line| json!({"line": line, "character": 0});
    params["range"] = json!({"start": position(0), "end": position(99)});
    let hints = editor.request("textDocument/inlayHint", params);
    let hints = hints.as_array().unwrap().iter();
    let lines = hints.map(|it| {
        format!(
            "{}: {}\n",
            it["position"]["line"],
            it["label"].as_str().unwrap()
        )
    });
    lines
        .filter(|it| it.contains("= ") || it.contains("returns"))
        .collect()
}

#[test]
fn the_values_are_shown_inline_until_the_next_edit() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", SUM);
    expect!["@sum(7, @object1) returns 6. This was made up: @object1 holds i8 36 at 0."]
        .assert_eq(&run(&mut editor, "a.ll", "i8 7, _"));
    expect![[r#"
        0: %n = 7, %p = @object1
        4: = 0, then 1, then 2, then 3, …, and 6 the last of 7 times
        5: = 1, then 2, then 3, then 4, …, and 7 the last of 7 times
        6: = false, then false, then false, then false, …, and true the last of 7 times
        9: = 36
        10: = 6
        11: returns 6
    "#]]
    .assert_eq(&values(&mut editor));
    editor.replace("a.ll", "udiv", "urem");
    assert_eq!(values(&mut editor), "");
}

#[test]
fn undefined_behavior_and_wrong_arguments_are_explained() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", SUM);
    let given = [
        "1, _", "2, null", "0, _", "1", "1.5, _", "i16 1, _", "1, @sum",
    ];
    let messages = given.map(|it| run(&mut editor, "a.ll", it) + "\n");
    expect![[r#"
        @sum(1, @object1) has undefined behavior: it divides by zero. This was made up: @object1 holds i8 36 at 0.
        @sum(2, null) has undefined behavior: it accesses memory through a null pointer.
        @sum(0, @object1) has undefined behavior: it branches on poison or undef.
        @sum takes 2 arguments, not 1
        `1.5` is not a literal of type i8, which %n needs: floating point constant invalid for type
        `i16 1` is not a literal of type i8, which %n needs
        `@sum` is not a literal of type ptr, which %p needs: expected a constant value
    "#]].assert_eq(&messages.concat());
}
