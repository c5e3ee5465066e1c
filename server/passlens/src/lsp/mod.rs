//! The language server. No code outside this module knows LSP.

mod assembly;
mod capabilities;
mod command_argument;
mod commands;
mod documents;
mod editor;
mod edits;
mod events;
mod features;
mod framing;
mod handlers;
mod inspect;
mod messages;
mod progress;
mod rewrites;
mod server;
mod settings;
mod snapshot;
mod support;
mod symbol_index;
mod transport;
mod trust;
mod trust_prompts;
mod views;
mod waiting;

use lsp_types::WorkDoneProgressCancelParams;
use passlens_engine::{Engine, Settings};
use tower_lsp::LspService;

use server::Server;

/// Serves on standard input and output. The editor's settings override `defaults`. Returns whether
/// the editor asked for `shutdown` before the end.
pub async fn serve(defaults: Settings) -> bool {
    let (engine, events) = Engine::new(defaults);
    let (on_close, closed) = tokio::sync::mpsc::unbounded_channel();
    let builder = LspService::build(|client| Server::new(client, engine, on_close))
        .custom_method("window/workDoneProgress/cancel", cancel_progress);
    let (service, socket) = views::register(builder).finish();
    let server = service.inner().clone();
    tokio::spawn(events::relay(server.clone(), events, closed));
    let was_shut_down =
        transport::serve(service, socket, std::io::stdin(), std::io::stdout()).await;
    server.editor.delete_temporary_files();
    was_shut_down
}

async fn cancel_progress(server: &Server, params: WorkDoneProgressCancelParams) {
    server.progress.cancel(&params.token);
}
