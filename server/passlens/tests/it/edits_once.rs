//! Tests that an edit is applied once, only to the text that it is for, and overwrites no file.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, Setup};
use crate::inputs::{TWO_FUNCTIONS, with_run_line};

/// An editor that declares nothing, so that its edits name no version.
fn plain_editor(project: &Project, passes: &str) -> Editor {
    let setup = Setup {
        capabilities: json!({}),
        ..Setup::new(project)
    };
    let mut editor = Editor::start_with(project, setup);
    editor.open("a.ll", &with_run_line(passes, TWO_FUNCTIONS));
    editor
}

/// Sends all commands at once, and returns the edits that they ask for. Each edit is answered as
/// made, and the new text is never reported.
fn edits_of(editor: &mut Editor, commands: &[&Value]) -> Vec<Value> {
    for &command in commands {
        editor.send("workspace/executeCommand", command.clone());
    }
    let (mut edits, mut answered) = (Vec::new(), 0);
    while answered < commands.len() {
        let message = editor.connection.receive();
        if message["method"] == "workspace/applyEdit" {
            edits.push(message["params"]["edit"].clone());
            let answer = json!({"id": message["id"], "result": {"applied": true}});
            editor.connection.send(answer);
        }
        answered += usize::from(message.get("method").is_none());
    }
    edits
}

fn lens(editor: &mut Editor, name: &str, title: &str) -> Value {
    let mut lenses = editor.lenses(name).into_iter();
    lenses.find(|it| it["title"] == title).unwrap()
}

#[test]
fn clicks_that_overlap_make_one_edit() {
    let project = Project::new();
    for second in ["Apply mem2reg", "Apply instsimplify"] {
        let mut editor = plain_editor(&project, "-passes=mem2reg,instsimplify");
        let [first, second] = ["Apply mem2reg", second].map(|it| lens(&mut editor, "a.ll", it));
        assert_eq!(edits_of(&mut editor, &[&first, &second]).len(), 1);
    }
}

#[test]
fn a_late_second_click_does_nothing_and_says_nothing() {
    let project = Project::new();
    let mut editor = plain_editor(&project, "-passes=mem2reg");
    let apply = lens(&mut editor, "a.ll", "Apply mem2reg");
    editor.request("workspace/executeCommand", apply.clone());
    editor.request("workspace/executeCommand", apply);
    assert_eq!(editor.drain("workspace/applyEdit").len(), 1);
    assert_eq!(editor.drain("window/showMessage"), [""; 0]);

    // A buffer that is opened again counts its versions anew.
    editor.open("a.ll", &with_run_line("-passes=mem2reg", TWO_FUNCTIONS));
    editor.click_lens("a.ll", "Apply mem2reg");
    assert!(!editor.text("a.ll").contains("alloca"));
}

#[test]
fn an_input_that_the_editor_edits_without_opening_it_is_edited_once() {
    let project = Project::new();
    project.write("b.ll", TWO_FUNCTIONS);
    let mut editor = plain_editor(&project, "-passes=dce");
    editor.open("b.pipeline", "mem2reg\n");
    let apply = lens(&mut editor, "b.pipeline", "Apply mem2reg");
    assert_eq!(edits_of(&mut editor, &[&apply]).len(), 1);
    assert_eq!(edits_of(&mut editor, &[&apply]).len(), 0);
}

#[test]
fn moving_a_pipeline_spares_the_files_that_exist() {
    let project = Project::new();
    project.write("a.pipeline", "# Mine.\n");
    let mut editor = plain_editor(&project, "-passes=mem2reg");
    editor.open("a-2.pipeline", "# Not saved yet.\n");
    let mut actions = editor.actions("a.ll", "mem2reg").into_iter();
    let moving = actions.find(|it| it["title"] == "Move the pipeline to a-3.pipeline");
    let moving = moving.unwrap();
    assert_eq!(moving["edit"], Value::Null);

    project.write("a-3.pipeline", "# Written while the menu was open.\n");
    editor.request("workspace/executeCommand", moving["command"].clone());
    let message = editor.next("window/showMessage")["message"].to_string();
    assert!(message.contains("a-3.pipeline exists already"), "{message}");
    assert!(editor.text("a.ll").contains("RUN:"));

    editor.run_action("a.ll", "mem2reg", "Move the pipeline to a-4.pipeline");
    assert_eq!(editor.text("a.ll"), TWO_FUNCTIONS);
    assert!(editor.next("workspace/applyEdit")["edit"]["documentChanges"].is_null());
    assert_eq!(project.read("a-4.pipeline"), "@input a.ll\n\nmem2reg\n");
    assert_eq!(project.read("a.pipeline"), "# Mine.\n");
    assert!(project.read("a-3.pipeline").starts_with("# Written"));
}

#[test]
fn an_editor_that_declares_no_markdown_gets_plain_text() {
    let project = Project::new();
    let mut editor = plain_editor(&project, "-passes=mem2reg");
    editor.diagnostics("a.ll");
    let hover = editor.request("textDocument/hover", editor.at("a.ll", "mem2reg"));
    let text = hover["contents"]["value"].as_str().unwrap();
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert!(
        text.contains("Invalidated") && !text.contains(['*', '`', '\\']),
        "{text}"
    );
    let completions = editor.request("textDocument/completion", editor.at("a.ll", "mem|2reg"));
    let completions = completions.to_string();
    assert!(completions.contains("\"plaintext\"") && !completions.contains("\"markdown\""));
}
