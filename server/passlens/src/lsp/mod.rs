//! The language server: the only code that knows LSP.

mod capabilities;
mod commands;
mod convert;
mod documents;
mod editor;
mod events;
mod features;
mod framing;
mod handlers;
mod on_demand;
mod progress;
mod rewrites;
mod server;
mod settings;
mod transport;
mod trust;
mod views;
mod waiting;
mod workspace;

use tower_lsp::LspService;

use server::Server;

/// Serves on standard input and output. The editor's settings override `defaults`. Returns whether
/// the editor asked for `shutdown` before the end.
pub async fn serve(defaults: passlens_engine::Settings) -> bool {
    let builder = LspService::build(|client| Server::new(client, defaults))
        .custom_method("window/workDoneProgress/cancel", Server::cancel_progress);
    let (service, socket) = views::register(builder).finish();
    let server = service.inner().clone();
    let was_shut_down =
        transport::serve(service, socket, std::io::stdin(), std::io::stdout()).await;
    server.editor.delete_shown_files();
    was_shut_down
}
