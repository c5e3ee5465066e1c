//! A minimal LSP client that times the server on one buffer, to which it adds a RUN line.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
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
    /// The last edit put this many bytes at this offset of the input.
    inserted: (u32, usize),
}

impl<'a> Editor<'a> {
    pub fn start(setup: &Setup, input: &'a Input, plugin: Option<&Path>) -> Result<Self> {
        Self::with_settings(setup, input, json!({"plugins": Vec::from_iter(plugin)}))
    }

    pub fn with_settings(setup: &Setup, input: &'a Input, settings: Value) -> Result<Self> {
        let mut editor = Self {
            connection: Connection::start(setup.passlens()),
            input,
            uri: format!("file://{}", input.path.display()),
            version: 1,
            published: Value::Null,
            inserted: (0, 0),
        };
        let outline = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
        editor.request(
            "initialize",
            json!({
                "capabilities": {"textDocument": outline},
                "initializationOptions": settings,
            }),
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
        let first = function.statements().next().map_or(0, |it| it.span().start);
        let start = self.insert(first, &format!("%edit{0} = add i32 {0}, 1 ", self.version));
        self.wait_for(&["provisional", "settled"])?;
        Ok(start.elapsed())
    }

    /// Puts a multiplication into a loop, for `bad-dominance` to hoist above its operand. Returns
    /// how long it took until that error was published.
    pub fn edit_to_break_dominance(&mut self, function: Function<'_>) -> Result<Duration> {
        let mut statements = function.statements().map(|it| it.span());
        let text = self.input.tree.text();
        let latch = statements.find(|it| text[it.range()].contains("!llvm.loop"));
        let name = format!("%factor{}x", self.version);
        let cell = "ptr inttoptr (i64 4096 to ptr)";
        let code = format!(
            "{name} = load volatile i32, {cell} %product = mul i32 {name}, 1001 \
             store volatile i32 %product, {cell} "
        );
        let start = self.insert(latch.context("the function has no loop")?.start, &code);
        let is_about_it = |it: &Value| {
            it["code"] == "dominance" && it["message"].as_str().is_some_and(|it| it.contains(&name))
        };
        while !self.diagnostics().any(is_about_it) {
            let is_final = self.published["version"] == self.version && self.is_settled();
            ensure!(!is_final, "dominance holds in {}", function.name());
            self.receive();
        }
        Ok(start.elapsed())
    }

    /// Replaces the last insertion if that was at the same offset. Returns when it was sent.
    fn insert(&mut self, offset: u32, text: &str) -> Instant {
        self.version += 1;
        let (last, length) = std::mem::replace(&mut self.inserted, (offset, text.len()));
        let start = self.position(offset);
        let mut end = start.clone();
        let replaced = if last == offset { length as u64 } else { 0 };
        end["character"] = start["character"].as_u64().map(|it| it + replaced).into();
        let params = json!({
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": text}],
        });
        let sent = Instant::now();
        self.notify("textDocument/didChange", params);
        sent
    }

    /// Waits until the diagnostics of the present text are in one of these states.
    pub fn wait_for(&mut self, states: &[&str]) -> Result<()> {
        while self.published["version"] != self.version
            || !states.iter().any(|it| self.published["state"] == *it)
        {
            self.receive();
        }
        let error = self.diagnostics().find(|it| it["severity"] == 1);
        ensure!(error.is_none(), "the pipeline reported an error: {error:?}");
        Ok(())
    }

    fn diagnostics(&self) -> impl Iterator<Item = &Value> {
        self.published["diagnostics"]
            .as_array()
            .into_iter()
            .flatten()
    }

    /// Sends one of the requests of the pipeline view.
    pub fn view(&mut self, request: &str, mut params: Value) -> Result<Value> {
        params["target"] = json!({"uri": self.uri, "pipeline": 0});
        self.request(&format!("passlens/{request}"), params)
    }

    /// Times the inlay hints of the screen that starts at an offset. It must have some.
    pub fn hints(&mut self, offset: u32) -> Result<Duration> {
        let start = self.position(offset);
        let end = json!({"line": start["line"].as_u64().map(|it| it + 60), "character": 0});
        let params =
            json!({"textDocument": {"uri": self.uri}, "range": {"start": start, "end": end}});
        let asked = Instant::now();
        let hints = self.request("textDocument/inlayHint", params)?;
        ensure!(!hints[0].is_null(), "there are no hints");
        Ok(asked.elapsed())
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

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.connection
            .send(json!({"id": method, "method": method, "params": params}));
        loop {
            let mut message = self.receive();
            if message["id"] == method {
                ensure!(!message["result"].is_null(), "{params} got {message}");
                return Ok(message["result"].take());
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
