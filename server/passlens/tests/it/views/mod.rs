//! The `passlens/…` requests behind the editor's views.

mod graph;
mod steps;
mod timeline;

use serde_json::{Value, json};

use crate::harness::{Editor, Project, repository};

const NAME: &str = "a.ll";

/// An editor with one file, whose pipeline has run.
struct Views {
    editor: Editor,
    project: Project,
}

impl Views {
    fn of(text: &str) -> Self {
        let project = Project::new();
        let mut editor = Editor::start(&project);
        editor.open(NAME, text);
        editor.diagnostics(NAME);
        Self { editor, project }
    }

    /// Opens the loop that the tests in VS Code use, under
    /// `sroa,loop-mssa(loop-rotate,licm),gvn,…`.
    fn of_loop() -> Self {
        Self::of_file("vscode-extension/test/editor/workspace/scale.ir")
    }

    fn of_case(name: &str) -> Self {
        Self::of_file(&format!("server/passlens/tests/cases/{name}"))
    }

    fn of_file(path: &str) -> Self {
        Self::of(&std::fs::read_to_string(repository(path)).unwrap())
    }

    fn target(&self) -> Value {
        json!({"uri": self.editor.uri(NAME), "pipeline": 0})
    }

    #[track_caller]
    fn ask(&mut self, request: &str, mut params: Value) -> Value {
        params["target"] = self.target();
        self.editor.request(&format!("passlens/{request}"), params)
    }

    /// Returns every step from the first to the last.
    fn steps(&mut self, filter: Value) -> Vec<Value> {
        let mut id = Value::Null;
        let next = || {
            let step = self.ask("step", json!({"id": id, "filter": filter}));
            id = step["node"]["id"].clone();
            Some(step).filter(|it| !it.is_null())
        };
        std::iter::from_fn(next).collect()
    }
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
