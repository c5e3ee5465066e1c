//! The editor's diffs, views and commands on `llc` lines, in files of IR and of MIR.

mod apply;
mod diffs;
mod mir_test;
mod offers;
mod views;

use serde_json::{Value, json};

use crate::harness::{Editor, Project, repository};

/// `finalize-isel` expands this `va_arg` into code that the machine verifier rejects.
const BAD_VA_ARG: &str = "\
; RUN: llc -mtriple=x86_64-linux-gnu < %s

define i64 @next_item(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e, ptr %f, ptr %list) {
  %item = va_arg ptr %list, i64
  ret i64 %item
}
";

/// An editor with one file, whose RUN lines have run.
struct Opened {
    editor: Editor,
    project: Project,
    name: &'static str,
}

impl Opened {
    fn new(name: &'static str, text: &str) -> Self {
        let project = Project::new();
        let mut editor = Editor::start(&project);
        editor.open(name, text);
        editor.diagnostics(name);
        Self {
            editor,
            project,
            name,
        }
    }

    fn sample(name: &'static str) -> Self {
        Self::new(name, &sample(name))
    }

    fn target(&self, pipeline: usize) -> Value {
        json!({"uri": self.editor.uri(self.name), "pipeline": pipeline})
    }

    #[track_caller]
    fn ask(&mut self, request: &str, mut params: Value) -> Value {
        params["target"] = self.target(0);
        self.editor.request(&format!("passlens/{request}"), params)
    }

    /// Returns the node of the first run of `pass` that changed something or is at fault.
    #[track_caller]
    fn node_of(&mut self, pass: &str) -> Value {
        let node = self.ask("step", json!({"filter": {"name": pass}}))["node"].take();
        assert_eq!(node["label"], pass);
        node
    }

    #[track_caller]
    fn click(&mut self, title: &str) {
        self.editor.click_lens(self.name, title);
    }

    fn text(&self) -> &str {
        self.editor.text(self.name)
    }
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository("samples").join(name)).unwrap()
}

/// Returns the loop of the `llc` sample under other RUN lines.
fn sum_under(commands: &[&str]) -> String {
    let sample = sample("sum-llc.ll");
    let lines: String = commands.iter().map(|it| format!("; RUN: {it}\n")).collect();
    lines + &sample[sample.find("define").unwrap()..]
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
