//! Forwards the engine's events to the editor, as diagnostics, progress and requests to refresh.

use lsp_types::notification::{Notification, PublishDiagnostics};
use lsp_types::request::SemanticTokensRefresh;
use lsp_types::{Diagnostic, MessageType, PublishDiagnosticsParams, Url};
use passlens_engine::{EngineEvent, ProgressKind};
use passlens_ide::{Freshness, Llvm, SearchState, Snapshot};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedReceiver;

use super::server::Server;
use super::snapshot::DocumentSnapshot;
use super::{trust_prompts, views};

/// Extends `textDocument/publishDiagnostics` with a field for scripts that wait for a result.
#[derive(Serialize, Deserialize)]
struct DiagnosticsWithState {
    #[serde(flatten)]
    params: PublishDiagnosticsParams,
    state: ResultState,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ResultState {
    /// No pipeline has a result for this text yet.
    Pending,
    /// There is a result, from part of the module, part of a run or some of the audits.
    Provisional,
    Settled,
}

impl Notification for DiagnosticsWithState {
    type Params = Self;
    const METHOD: &str = PublishDiagnostics::METHOD;
}

/// Only this task publishes diagnostics, so they arrive in the order of the texts.
pub async fn relay(
    server: Server,
    mut events: UnboundedReceiver<EngineEvent>,
    mut closed: UnboundedReceiver<Url>,
) {
    let mut last_problem = None;
    loop {
        let event = tokio::select! {
            biased;
            Some(uri) = closed.recv() => {
                send(&server, uri, Vec::new(), None, ResultState::Settled).await;
                continue;
            }
            Some(event) = events.recv() => event,
            else => return,
        };
        views::announce(&server, &event).await;
        match event {
            EngineEvent::SnapshotChanged(snapshot) => {
                // Results for a text that the editor has replaced since are not published.
                let doc = server.document_at(&snapshot.source.path);
                if let Some(doc) = doc.filter(|it| it.is_editable && it.has_text_of(&snapshot)) {
                    let snapshot = *snapshot;
                    publish(&server, DocumentSnapshot { snapshot, ..doc }).await;
                }
            }
            EngineEvent::LlvmChanged => llvm_changed(&server, &mut last_problem).await,
            EngineEvent::Progress { work, permille } => progress(&server, work, permille),
            EngineEvent::Finished(work) => drop(server.progress.slow_work.lock().remove(&work)),
        }
    }
}

async fn publish(server: &Server, doc: DocumentSnapshot) {
    let copy = doc.clone();
    let diagnostics = tokio::task::spawn_blocking(move || {
        let diagnostics = passlens_ide::diagnostics(&copy.snapshot);
        diagnostics.iter().map(|it| copy.diagnostic(it)).collect()
    });
    let (snapshot, source) = (&doc.snapshot, &doc.snapshot.source);
    match diagnostics.await {
        Ok(diagnostics) => {
            let uri = doc.uri.clone();
            send(server, uri, diagnostics, source.version, state(snapshot)).await
        }
        Err(error) => {
            let message = format!(
                "A bug in passlens stopped the diagnostics of {}: {error}",
                source.name()
            );
            server
                .editor
                .show_message(MessageType::ERROR, message)
                .await;
        }
    }
    trust_prompts::offer_new_llvms(server, snapshot);
    if snapshot.settled {
        server.editor.refresh();
        trust_prompts::ask_about_new_plugins(server, snapshot);
    }
}

async fn send(
    server: &Server,
    uri: Url,
    diagnostics: Vec<Diagnostic>,
    version: Option<i32>,
    state: ResultState,
) {
    let params = PublishDiagnosticsParams {
        uri,
        diagnostics,
        version,
    };
    server
        .editor
        .notify::<DiagnosticsWithState>(DiagnosticsWithState { params, state })
        .await;
}

fn state(snapshot: &Snapshot) -> ResultState {
    let mut pipeline_runs = snapshot.pipelines.iter().flat_map(|it| &it.runs);
    let is_searching = (pipeline_runs.clone()).any(|it| matches!(it.search, SearchState::Pending));
    if snapshot.settled && !is_searching {
        ResultState::Settled
    } else if pipeline_runs
        .any(|it| !it.function_results.is_empty() || it.freshness != Freshness::OutOfDate)
    {
        ResultState::Provisional
    } else {
        ResultState::Pending
    }
}

/// Reports an unusable LLVM, unless the user has just been told of the same problem.
async fn llvm_changed(server: &Server, last_problem: &mut Option<String>) {
    match server.engine.llvm() {
        Llvm::Unavailable(problem) if last_problem.as_ref() != Some(&problem) => {
            server
                .editor
                .show_message(MessageType::WARNING, last_problem.insert(problem).clone())
                .await;
        }
        _ if server.editor.support().refresh_tokens => {
            drop(server.editor.request::<SemanticTokensRefresh>(()));
        }
        _ => {}
    }
}

fn progress(server: &Server, work: ProgressKind, permille: Option<u16>) {
    let new_bar = |work: &ProgressKind| match work.clone() {
        ProgressKind::WorkerBuild => {
            (server.progress).show("Building the worker for this LLVM (first use only)", None)
        }
        ProgressKind::Pipelines(path) => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let (title, engine) = (format!("Running passes: {name}"), server.engine.clone());
            (server.progress).show(&title, Some(Box::new(move || engine.cancel(&path))))
        }
    };
    let mut bars = server.progress.slow_work.lock();
    let bar = bars.entry(work).or_insert_with_key(new_bar);
    bar.report(None, permille.map(|it| u32::from(it) / 10));
}
