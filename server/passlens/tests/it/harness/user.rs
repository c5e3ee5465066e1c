//! Reads and clicks in the test editor as a user would.

use std::fmt::Write;

use serde_json::{Value, json};

use super::Editor;

impl Editor {
    /// Renders the settled diagnostics, each with the text that it underlines.
    pub fn rendered_diagnostics(&mut self, name: &str) -> String {
        let mut report = String::new();
        for diagnostic in self.diagnostics(name) {
            let severity = diagnostic["severity"].as_u64().unwrap() as usize;
            let severity = ["error", "warning", "information", "hint"][severity - 1];
            let field = |value: &Value, name: &str| value[name].as_str().unwrap().to_owned();
            let (code, message) = (field(&diagnostic, "code"), field(&diagnostic, "message"));
            let place = self.quote(&self.uri(name), &diagnostic["range"]);
            writeln!(
                report,
                "{severity}[{code}] {place}: {}",
                message.replace('\n', "\n    ")
            )
            .unwrap();
            for related in diagnostic["relatedInformation"]
                .as_array()
                .into_iter()
                .flatten()
            {
                let location = &related["location"];
                let place = self.quote(&field(location, "uri"), &location["range"]);
                writeln!(report, "  -> {place}: {}", field(related, "message")).unwrap();
            }
        }
        report
    }

    /// Returns the Markdown of the hover once the buffer is settled, or an empty text if there is
    /// none.
    #[track_caller]
    pub fn hover(&mut self, name: &str, pattern: &str) -> String {
        self.diagnostics(name);
        let hover = self.request("textDocument/hover", self.at(name, pattern));
        hover["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    /// Returns the command of each lens, which includes its title.
    pub fn lenses(&mut self, name: &str) -> Vec<Value> {
        self.diagnostics(name);
        let lenses = self.request("textDocument/codeLens", self.document(name));
        lenses
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["command"].clone())
            .collect()
    }

    #[track_caller]
    pub fn actions(&mut self, name: &str, pattern: &str) -> Vec<Value> {
        self.diagnostics(name);
        let mut params = self.document(name);
        params["range"] = self.buffer(name).range(self.buffer(name).find(pattern));
        params["context"] = json!({"diagnostics": []});
        self.request("textDocument/codeAction", params)
            .as_array()
            .unwrap()
            .clone()
    }

    /// Clicks the first lens whose title starts with `title`, and waits until its command is done.
    #[track_caller]
    pub fn click_lens(&mut self, name: &str, title: &str) {
        let lens = titled(self.lenses(name), title);
        self.request("workspace/executeCommand", lens);
    }

    /// Does the same for a code action at `pattern`.
    #[track_caller]
    pub fn run_action(&mut self, name: &str, pattern: &str, title: &str) {
        let action = titled(self.actions(name, pattern), title);
        assert!(action["edit"].is_null() || self.apply(&action["edit"]));
        if !action["command"].is_null() {
            self.request("workspace/executeCommand", action["command"].clone());
        }
    }

    /// Describes a range by its line, counted from one, and its text: "7 `%x`".
    fn quote(&self, uri: &str, range: &Value) -> String {
        let line = range["start"]["line"].as_u64().unwrap() + 1;
        match self.buffers.get(uri) {
            Some(buffer) => {
                let shown = |it: char| match it {
                    '\0' | '\t' | '\u{a0}' | '\u{200b}' => it.escape_default().to_string(),
                    _ => it.to_string(),
                };
                let text = buffer.text[buffer.bytes(range)].chars().map(shown);
                format!("{line} `{}`", String::from_iter(text))
            }
            None => format!("{}:{line}", uri.rsplit('/').next().unwrap()),
        }
    }
}

#[track_caller]
fn titled(all: Vec<Value>, title: &str) -> Value {
    let titles = Vec::from_iter(all.iter().map(|it| it["title"].as_str().unwrap()));
    let index = titles.iter().position(|it| it.starts_with(title));
    all[index.unwrap_or_else(|| panic!("no {title:?} among {titles:?}"))].clone()
}
