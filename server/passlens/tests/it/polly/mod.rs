//! Polly, in both of its designs: LLVM 19's SCoP passes and LLVM 22's phases.

mod audits;
mod language;
mod runs;
mod scops;

use std::fs;

use crate::harness::modules::with_run_line;
use crate::harness::{Editor, Llvm, Project, repository};

const NAME: &str = "test.ll";
const EAGER: &str = "-polly-process-unprofitable";

fn case(name: &str) -> String {
    fs::read_to_string(repository("server/passlens/tests/cases").join(name)).unwrap()
}

fn sample(name: &str) -> String {
    fs::read_to_string(repository("samples").join(name)).unwrap()
}

/// Returns the IR of `text` with a single RUN line as its first line.
fn with_run(arguments: &str, text: &str) -> String {
    let ir = text.lines().filter(|it| !it.starts_with(';'));
    let ir: String = ir.flat_map(|it| [it, "\n"]).collect();
    with_run_line(arguments, ir.trim_start())
}

/// `text` is written for LLVM 22. On 19 it gets the quick fix, as a user would give it.
fn open(llvm: Llvm, text: &str) -> (Project, Editor) {
    let project = Project::with(llvm);
    let mut editor = Editor::start(&project);
    editor.open(NAME, text);
    if llvm == Llvm::V19 && text.contains("polly-custom<") {
        fix_pipeline(&mut editor, NAME);
    }
    (project, editor)
}

/// Takes the first quick fix of the first error.
fn fix_pipeline(editor: &mut Editor, name: &str) {
    let diagnostics = editor.diagnostics(name);
    let error = diagnostics.iter().find(|it| it["severity"] == 1).unwrap();
    let mut params = editor.document(name);
    params["range"] = error["range"].clone();
    params["context"] = serde_json::json!({"diagnostics": [error], "only": ["quickfix"]});
    let fixes = editor.request("textDocument/codeAction", params);
    assert!(editor.apply(&fixes[0]["edit"]), "{error}: {fixes}");
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}
