//! The `passlens/…` requests behind the editor's views. `docs/requests.md` describes them.

mod closed;
mod diffs;
mod graph;
mod replays;
mod runs;
mod scops;
mod status;

pub use replays::Replays;
pub use status::announce;

use lsp_types::Url;
use passlens_ide::run::Tried;
use serde::{Deserialize, Serialize};
use tower_lsp::{LspServiceBuilder, jsonrpc};

use super::convert::View;
use super::server::Server;

/// LSP's `RequestFailed`.
const FAILED: i64 = -32803;

pub fn register(builder: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
    builder
        .custom_method("passlens/pipelines", runs::pipelines)
        .custom_method("passlens/closedPipelines", closed::pipelines)
        .custom_method("passlens/functions", runs::functions)
        .custom_method("passlens/functionAt", graph::function_at)
        .custom_method("passlens/tree", runs::tree)
        .custom_method("passlens/locate", runs::locate)
        .custom_method("passlens/step", runs::step)
        .custom_method("passlens/timeline", runs::timeline)
        .custom_method("passlens/diff", diffs::diff)
        .custom_method("passlens/compare", diffs::compare)
        .custom_method("passlens/graph", graph::graph)
        .custom_method("passlens/llvm", status::llvm)
        .custom_method("passlens/toolchains", status::toolchains)
}

/// One pipeline of a document, on one of its inputs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    uri: Url,
    pipeline: usize,
    #[serde(default)]
    input: usize,
}

impl Target {
    fn view(&self, server: &Server) -> jsonrpc::Result<View> {
        server
            .view(&self.uri)
            .ok_or_else(|| failed("The file is no longer open."))
    }

    /// None until the pipeline has begun to run.
    fn tried<'v>(&self, view: &'v View) -> Option<Tried<'v>> {
        Tried::whole(&view.snapshot, self.pipeline, self.input)
    }
}

fn failed(cause: impl std::fmt::Display) -> jsonrpc::Error {
    jsonrpc::Error {
        code: jsonrpc::ErrorCode::ServerError(FAILED),
        message: format!("{cause:#}").into(),
        data: None,
    }
}
