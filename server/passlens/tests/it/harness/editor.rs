//! An editor for tests. It keeps buffers, answers the server, and waits for events only.
//!
//! Files are named as in the project. A place in one is a pattern, as `Buffer::find` takes it.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::process::Command;

use lsp_types::Url;
use serde_json::{Value, json};

use super::buffer::Buffer;
use super::{Connection, Project};

pub struct Editor {
    pub connection: Connection,
    /// The editor answers `workspace/configuration` with this.
    pub configuration: Value,
    /// The user picks this answer to every question. `None` dismisses the question.
    pub choice: Option<&'static str>,
    root: PathBuf,
    utf8: bool,
    pub(super) buffers: HashMap<String, Buffer>,
    /// The last `publishDiagnostics` of each file.
    published: HashMap<String, Value>,
    /// Holds the server's messages that no test has taken yet. Its requests have been answered.
    inbox: VecDeque<Value>,
    last_id: i64,
}

pub struct Setup {
    pub command: Command,
    pub capabilities: Value,
    pub options: Value,
}

impl Setup {
    /// Declares the capabilities of VS Code with the extension.
    pub fn new(project: &Project) -> Self {
        let capabilities = json!({
            "general": {"markdown": {"parser": "marked", "allowedTags": ["details"]}},
            "workspace": {"configuration": true, "workspaceEdit": {"documentChanges": true}},
            "window": {"workDoneProgress": true},
            "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}},
            "experimental": {"passlens": {"showDiff": true, "showText": true, "newDocument": true, "pick": true, "copy": true}},
        });
        Self {
            command: project.command(),
            capabilities,
            options: Value::Null,
        }
    }
}

impl Editor {
    pub fn start(project: &Project) -> Self {
        Self::start_with(project, Setup::new(project))
    }

    /// Starts the server with these `initializationOptions`.
    pub fn with_options(project: &Project, options: Value) -> Self {
        let mut setup = Setup::new(project);
        setup.options = options;
        Self::start_with(project, setup)
    }

    pub fn start_with(project: &Project, setup: Setup) -> Self {
        let mut editor = Self {
            connection: Connection::start(setup.command),
            configuration: Value::Null,
            choice: None,
            root: project.path(""),
            utf8: false,
            buffers: HashMap::new(),
            published: HashMap::new(),
            inbox: VecDeque::new(),
            last_id: 0,
        };
        let params = json!({
            "rootUri": editor.uri(""),
            "capabilities": setup.capabilities,
            "initializationOptions": setup.options,
        });
        let offered = editor.request("initialize", params);
        editor.utf8 = offered["capabilities"]["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    /// A name with a scheme, such as `untitled:a`, is a URI already.
    pub fn uri(&self, name: &str) -> String {
        Url::parse(name)
            .unwrap_or_else(|_| Url::from_file_path(self.root.join(name)).unwrap())
            .into()
    }

    /// Opens a buffer without writing it to disk. An open buffer of that name is closed first.
    pub fn open(&mut self, name: &str, text: &str) {
        let (uri, utf8) = (self.uri(name), self.utf8);
        self.close(name);
        let language = match name.rsplit('.').next() {
            Some("pipeline") => "llvm-pipeline",
            Some("mir") => "llvm-mir",
            _ => "llvm",
        };
        let item = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.buffers.insert(
            uri,
            Buffer {
                text: text.into(),
                version: 1,
                utf8,
            },
        );
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    /// Closes a buffer and waits until its diagnostics are withdrawn. A late one could otherwise be
    /// mistaken for that of a reopened buffer, whose versions restart.
    pub fn close(&mut self, name: &str) {
        let uri = self.uri(name);
        if self.buffers.remove(&uri).is_none() {
            return;
        }
        self.notify("textDocument/didClose", self.document(name));
        let last = self.wait_for(|it| {
            it["method"] == "textDocument/publishDiagnostics"
                && it["params"]["uri"] == uri
                && it["params"]["version"].is_null()
        });
        assert_eq!(last["params"]["diagnostics"], json!([]));
    }

    /// Types `new` over the first `old`.
    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let range = self.buffer(name).range(self.buffer(name).find(old));
        self.edit(name, &json!([{"range": range, "newText": new}]));
    }

    /// Applies a list of `TextEdit`s, and tells the server of each.
    pub fn edit(&mut self, name: &str, edits: &Value) {
        let uri = self.uri(name);
        let buffer = self.buffers.get_mut(&uri).unwrap();
        let mut sorted = edits.as_array().unwrap().clone();
        sorted.sort_by_key(|it| {
            (
                buffer.bytes(&it["range"]).start,
                buffer.bytes(&it["range"]).end,
            )
        });
        let changes = sorted
            .iter()
            .rev()
            .map(|it| json!({"range": it["range"], "text": it["newText"]}));
        buffer.apply(edits);
        let id = json!({"uri": uri, "version": buffer.version});
        let params = json!({"textDocument": id, "contentChanges": Value::from_iter(changes)});
        self.notify("textDocument/didChange", params);
    }

    #[track_caller]
    pub fn buffer(&self, name: &str) -> &Buffer {
        &self.buffers[&self.uri(name)]
    }

    pub fn text(&self, name: &str) -> &str {
        &self.buffer(name).text
    }

    /// Returns `{"textDocument": …}`.
    pub fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    /// Returns `{"textDocument": …, "position": …}`.
    #[track_caller]
    pub fn at(&self, name: &str, pattern: &str) -> Value {
        let mut params = self.document(name);
        params["position"] = self
            .buffer(name)
            .position(self.buffer(name).find(pattern).start);
        params
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.connection
            .send(json!({"method": method, "params": params}));
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.connection
            .send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// Waits for the whole response, with its `result` or `error`.
    pub fn response(&mut self, id: i64) -> Value {
        self.wait_for(|it| it["id"] == id && it.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut response = self.response(id);
        assert_eq!(response["error"], Value::Null, "{method}");
        response["result"].take()
    }

    /// Takes the oldest message that fits, and waits for one if need be.
    pub fn wait_for(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.inbox.iter().position(&fits) {
                return self.inbox.remove(index).unwrap();
            }
            self.receive();
        }
    }

    /// Takes the parameters of the server's oldest message with this method, and waits if there is
    /// none.
    pub fn next(&mut self, method: &str) -> Value {
        self.wait_for(|it| it["method"] == method)["params"].take()
    }

    /// Takes the parameters of all messages with this method that have arrived.
    pub fn drain(&mut self, method: &str) -> Vec<Value> {
        let (taken, left) = self.inbox.drain(..).partition(|it| it["method"] == method);
        self.inbox = left;
        taken
            .into_iter()
            .map(|mut it| it["params"].take())
            .collect()
    }

    /// Waits for the settled diagnostics of the buffer's current text.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.diagnostics_when(name, |_| true)
    }

    /// Waits for settled diagnostics that `fit`. This suits a change that keeps the buffer's
    /// version, such as a change of its input.
    pub fn diagnostics_when(&mut self, name: &str, fit: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        loop {
            let last = self.published.get(&self.uri(name)).unwrap_or(&Value::Null);
            if let Some(diagnostics) = last["diagnostics"].as_array()
                && last["version"] == self.buffer(name).version
                && last["state"] == "settled"
                && fit(diagnostics)
            {
                return diagnostics.clone();
            }
            self.receive();
        }
    }

    /// Applies a `WorkspaceEdit`, and opens the files that it touches. Returns false if it is for
    /// another version.
    pub fn apply(&mut self, edit: &Value) -> bool {
        let plain = edit["changes"].as_object().into_iter().flatten();
        let plain = plain.map(|(uri, edits)| json!({"textDocument": {"uri": uri}, "edits": edits}));
        for change in plain.chain(
            edit["documentChanges"]
                .as_array()
                .into_iter()
                .flatten()
                .cloned(),
        ) {
            let Some(uri) = change["textDocument"]["uri"].as_str() else {
                self.open(change["uri"].as_str().unwrap(), "");
                continue;
            };
            if !self.buffers.contains_key(uri) {
                let path = Url::parse(uri).unwrap().to_file_path().unwrap();
                self.open(uri, &std::fs::read_to_string(path).unwrap());
            }
            if change["textDocument"]["version"]
                .as_i64()
                .is_some_and(|it| it != self.buffers[uri].version)
            {
                return false;
            }
            self.edit(uri, &change["edits"]);
        }
        true
    }

    fn receive(&mut self) {
        let message = self.connection.receive();
        let (method, params) = (message["method"].as_str(), &message["params"]);
        if method == Some("textDocument/publishDiagnostics") {
            self.published
                .insert(params["uri"].as_str().unwrap().into(), params.clone());
        }
        if let Some((method, id)) = method.zip(message.get("id")) {
            let result = match method {
                "workspace/configuration" => json!([self.configuration]),
                "workspace/applyEdit" => json!({"applied": self.apply(&params["edit"])}),
                "window/showMessageRequest" => json!(self.choice.map(|it| json!({"title": it}))),
                "window/showDocument" => json!({"success": true}),
                "passlens/pick" => json!(self.choice),
                _ => Value::Null,
            };
            self.connection.send(json!({"id": id, "result": result}));
        }
        self.inbox.push_back(message);
    }
}
