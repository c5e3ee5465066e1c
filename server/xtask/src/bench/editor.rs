//! A minimal LSP client that times the server on one buffer, to which it adds a RUN line.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use passlens_syntax::ir::Function;
use serde_json::{Value, json};

use super::connection::Connection;
use super::modules::Input;
use super::setup::Setup;

pub struct Editor<'a> {
    connection: Connection,
    input: &'a Input,
    uri: String,
    version: u32,
    /// The last `publishDiagnostics`.
    published: Value,
}

impl<'a> Editor<'a> {
    pub fn start(setup: &Setup, input: &'a Input) -> Result<Self> {
        let mut editor = Self {
            connection: Connection::start(setup.passlens()),
            input,
            uri: format!("file://{}", input.path.display()),
            version: 1,
            published: Value::Null,
        };
        let outline = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
        editor.request(
            "initialize",
            json!({"capabilities": {"textDocument": outline}}),
        )?;
        editor.notify("initialized", json!({}));
        Ok(editor)
    }

    pub fn server(&self) -> u32 {
        self.connection.process.id()
    }

    /// Opens the buffer, and returns the time at which the encoded message was sent.
    pub fn open(&mut self, pipeline: &str) -> Instant {
        let text = self.input.tree.text();
        let text = format!("; RUN: opt -passes='{pipeline}' -disable-output %s\n{text}");
        let item = json!({"uri": self.uri, "languageId": "llvm", "version": 1, "text": text});
        let params = json!({"textDocument": item});
        let message = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": params});
        let body = message.to_string();
        let start = Instant::now();
        self.connection.send_body(&body);
        start
    }

    /// Puts an instruction that the server has never seen at the start of a function, and returns
    /// how long it took until the pipeline's result for it was published. It adds no line.
    pub fn edit(&mut self, function: Function<'_>) -> Result<Duration> {
        self.version += 1;
        let first = function.statements().next().map_or(0, |it| it.span().start);
        let at = self.position(first);
        let text = format!("%edit{0} = add i32 {0}, 1 ", self.version);
        let params = json!({
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": {"start": at, "end": at}, "text": text}],
        });
        let start = Instant::now();
        self.notify("textDocument/didChange", params);
        self.wait_for(&["provisional", "settled"])?;
        Ok(start.elapsed())
    }

    /// Waits until the diagnostics of the present text are in one of these states.
    pub fn wait_for(&mut self, states: &[&str]) -> Result<()> {
        while self.published["version"] != self.version
            || !states.iter().any(|it| self.published["state"] == *it)
        {
            self.receive();
        }
        let all = self.published["diagnostics"].as_array();
        let error = all.into_iter().flatten().find(|it| it["severity"] == 1);
        ensure!(error.is_none(), "the pipeline reported an error: {error:?}");
        Ok(())
    }

    pub fn is_settled(&self) -> bool {
        self.published["state"] == "settled"
    }

    /// Times a request about an offset of the input. A null answer is an error.
    pub fn ask(&mut self, feature: &str, offset: u32) -> Result<Duration> {
        let params = json!({"textDocument": {"uri": self.uri}, "position": self.position(offset)});
        let start = Instant::now();
        self.request(&format!("textDocument/{feature}"), params)?;
        Ok(start.elapsed())
    }

    fn position(&self, offset: u32) -> Value {
        let before = &self.input.tree.text()[..offset as usize];
        let column = before.len() - before.rfind('\n').map_or(0, |it| it + 1);
        json!({"line": 1 + before.matches('\n').count(), "character": column})
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.connection
            .send(json!({"method": method, "params": params}));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<()> {
        self.connection
            .send(json!({"id": method, "method": method, "params": params}));
        loop {
            let message = self.receive();
            if message["id"] == method {
                ensure!(!message["result"].is_null(), "{params} got {message}");
                return Ok(());
            }
        }
    }

    fn receive(&mut self) -> Value {
        let mut message = self.connection.receive();
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published = message["params"].take();
        }
        message
    }
}
