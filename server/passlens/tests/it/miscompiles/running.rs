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
    expect![[""]].assert_eq(&run(&mut editor, "a.ll", "i8 7, _"));
    expect![[""]].assert_eq(&values(&mut editor));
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
    expect![[""]].assert_eq(&messages.concat());
}
