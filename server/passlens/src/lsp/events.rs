//! Passes on what the engine learns: diagnostics, progress, and the need to ask again.

use lsp_types::notification::{Notification, PublishDiagnostics};
use lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest, SemanticTokensRefresh};
use lsp_types::{Diagnostic, MessageType, PublishDiagnosticsParams, Url};
use passlens_engine::{Event, Work};
use passlens_ide::{Freshness, Llvm, Snapshot};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedReceiver;

use super::convert::View;
use super::server::Server;
use super::{trust, views};

/// `textDocument/publishDiagnostics`, with one more field for scripts that wait for a result.
#[derive(Serialize, Deserialize)]
struct Published {
    #[serde(flatten)]
    params: PublishDiagnosticsParams,
    state: State,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    /// No pipeline has a result for this text yet.
    Pending,
    /// There is a result, from part of the module or part of a run.
    Provisional,
    Settled,
}

impl Notification for Published {
    type Params = Self;
    const METHOD: &str = PublishDiagnostics::METHOD;
}

/// The one task that publishes, so that diagnostics arrive in the order of their texts.
pub async fn relay(
    server: Server,
    mut events: UnboundedReceiver<Event>,
    mut closed: UnboundedReceiver<Url>,
) {
    let mut told = None;
    loop {
        let event = tokio::select! {
            biased;
            Some(uri) = closed.recv() => {
                send(&server, uri, Vec::new(), None, State::Settled).await;
                continue;
            }
            Some(event) = events.recv() => event,
            else => return,
        };
        views::announce(&server, &event).await;
        match event {
            Event::Changed(snapshot) => {
                // The editor has no use for news of a text that it has replaced since.
                let view = server.view_of(snapshot.source.path.to_path_buf());
                if let Some(view) = view
                    .filter(View::is_editable)
                    .and_then(|it| it.with(*snapshot))
                {
                    publish(view).await;
                }
            }
            Event::Llvm => llvm_changed(&server, &mut told).await,
            Event::Progress { work, permille } => progress(&server, work, permille),
            Event::Finished(work) => drop(server.bars.lock().of_engine.remove(&work)),
        }
    }
}

/// Has the editor ask again for what it shows between the lines.
pub fn refresh(server: &Server) {
    let editor = &server.editor;
    if editor.abilities().refresh_lenses {
        drop(editor.request::<CodeLensRefresh>(()));
    }
    if editor.abilities().refresh_hints {
        drop(editor.request::<InlayHintRefreshRequest>(()));
    }
}

async fn publish(view: View) {
    let copy = view.clone();
    let diagnostics = tokio::task::spawn_blocking(move || {
        let diagnostics = passlens_ide::diagnostics(&copy.snapshot);
        diagnostics.iter().map(|it| copy.diagnostic(it)).collect()
    });
    let (server, source) = (&view.server, &view.snapshot.source);
    match diagnostics.await {
        Ok(diagnostics) => {
            send(
                server,
                view.uri.clone(),
                diagnostics,
                source.version,
                state(&view.snapshot),
            )
            .await
        }
        Err(error) => {
            let message = format!(
                "A bug in passlens stopped the diagnostics of {}: {error}",
                source.name()
            );
            server.editor.say(MessageType::ERROR, message).await;
        }
    }
    trust::offer_new_llvms(&view);
    if view.snapshot.settled {
        refresh(server);
        trust::ask_about_new_plugins(&view);
    }
}

async fn send(
    server: &Server,
    uri: Url,
    diagnostics: Vec<Diagnostic>,
    version: Option<i32>,
    state: State,
) {
    let params = PublishDiagnosticsParams {
        uri,
        diagnostics,
        version,
    };
    server
        .editor
        .notify::<Published>(Published { params, state })
        .await;
}

fn state(snapshot: &Snapshot) -> State {
    let mut trials = snapshot.pipelines.iter().flat_map(|it| &it.trials);
    if snapshot.settled {
        State::Settled
    } else if trials.any(|it| !it.partials.is_empty() || it.freshness != Freshness::OutOfDate) {
        State::Provisional
    } else {
        State::Pending
    }
}

/// `told` is the problem that the user last heard of.
async fn llvm_changed(server: &Server, told: &mut Option<String>) {
    match server.engine.llvm() {
        Llvm::Unavailable(problem) if told.as_ref() != Some(&problem) => {
            server
                .editor
                .say(MessageType::WARNING, told.insert(problem).clone())
                .await;
        }
        _ if server.editor.abilities().refresh_tokens => {
            drop(server.editor.request::<SemanticTokensRefresh>(()));
        }
        _ => {}
    }
}

fn progress(server: &Server, work: Work, permille: Option<u16>) {
    let is_new = !server.bars.lock().of_engine.contains_key(&work);
    if is_new {
        let bar = match work.clone() {
            Work::Build => server.show_progress("Building the worker for this LLVM, once", None),
            Work::Run(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let (title, engine) = (format!("Running passes: {name}"), server.engine.clone());
                server.show_progress(&title, Some(Box::new(move || engine.cancel(&path))))
            }
        };
        server.bars.lock().of_engine.insert(work.clone(), bar);
    }
    if let Some(bar) = server.bars.lock().of_engine.get(&work) {
        bar.report(None, permille.map(|it| u32::from(it) / 10));
    }
}
