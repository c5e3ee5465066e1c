//! Holds the server's state, and updates it when documents or settings change.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use lsp_types::request::WorkspaceConfiguration;
use lsp_types::{
    ConfigurationItem, ConfigurationParams, MessageType, Position, TextDocumentContentChangeEvent,
    TextDocumentItem, TextDocumentPositionParams, Url, VersionedTextDocumentIdentifier,
};
use parking_lot::Mutex;
use passlens_engine::{
    Debuggee, Engine, FollowedRunCache, InspectionCache, ReplayCache, RunComparison, read_text,
};
use passlens_ide::InlayHint;
use passlens_ide::{FileChange, MarkedText, Source, TextEdit};
use serde_json::Value;
use tokio::sync::mpsc;
use tower_lsp::{Client, jsonrpc};

use super::documents::{CHANGED, Documents, is_generated, path_of, with_bitcode};
use super::editor::Editor;
use super::edits::EditGuard;
use super::progress::ProgressBars;
use super::settings::SettingsLayers;
use super::snapshot::DocumentSnapshot;
use super::symbol_index::SymbolIndex;
use super::trust::Trust;

/// A clone shares the same state.
#[derive(Clone)]
pub struct Server(Arc<ServerState>);

pub struct ServerState {
    pub editor: Arc<Editor>,
    pub engine: Engine,
    pub documents: Mutex<Documents>,
    pub settings: Mutex<SettingsLayers>,
    pub trust: Mutex<Trust>,
    pub symbols: Mutex<SymbolIndex>,
    pub progress: ProgressBars,
    pub follower: FollowedRunCache,
    pub inspections: InspectionCache,
    pub replays: ReplayCache,
    pub edits: EditGuard,
    /// These are the values of the last function that the user ran, with the text that they are for.
    pub shown_values: Mutex<Option<(Source, Vec<InlayHint>)>>,
    /// The test command that the user last typed is offered again the next time.
    pub last_test: Mutex<String>,
    /// These stay alive because a debugger reads their files whenever it restarts the program.
    pub debuggees: Mutex<Vec<Debuggee>>,
    /// The last comparison of two sets of pass runs is kept for the diffs of its differences.
    pub comparison: Mutex<Option<(Arc<RunComparison>, [String; 2])>>,
    /// Each closed document is sent here, so that its diagnostics are withdrawn.
    closed: mpsc::UnboundedSender<Url>,
}

impl Server {
    pub fn new(client: Client, engine: Engine, closed: mpsc::UnboundedSender<Url>) -> Self {
        let editor = Arc::new(Editor::new(client));
        Self(Arc::new(ServerState {
            settings: Mutex::new(SettingsLayers::new(engine.settings())),
            progress: ProgressBars::new(editor.clone()),
            editor,
            engine,
            documents: Mutex::default(),
            trust: Mutex::new(Trust::load()),
            symbols: Mutex::default(),
            follower: FollowedRunCache::default(),
            inspections: InspectionCache::default(),
            replays: ReplayCache::default(),
            edits: EditGuard::default(),
            shown_values: Mutex::default(),
            last_test: Mutex::default(),
            debuggees: Mutex::default(),
            comparison: Mutex::default(),
            closed,
        }))
    }

    /// Returns false in VS Code's restricted mode.
    pub fn is_trusted(&self) -> bool {
        self.settings.lock().is_trusted()
    }

    /// Applies the settings that came with a notification, and then those that the editor returns
    /// for `workspace/configuration`, if it supports that.
    pub async fn reconfigure(&self, pushed: Value) {
        let change = self.settings.lock().begin_change(pushed);
        self.configure_engine();
        if self.editor.support().configuration {
            let item = ConfigurationItem {
                scope_uri: None,
                section: Some("passlens".into()),
            };
            let params = ConfigurationParams { items: vec![item] };
            let answer = self.editor.request::<WorkspaceConfiguration>(params).await;
            let answer = answer.ok().and_then(|mut it| it.pop()).unwrap_or_default();
            if !self.settings.lock().finish_change(change, answer) {
                return;
            }
            self.configure_engine();
        }
        self.editor.refresh();
        let errors = self.settings.lock().errors();
        for error in errors {
            self.editor.show_message(MessageType::WARNING, error).await;
        }
    }

    pub fn configure_engine(&self) {
        // The lock is held to the end, so that concurrent callers configure the engine in order.
        let layers = self.settings.lock();
        let mut settings = layers.for_engine();
        self.trust.lock().add_to(&mut settings);
        if settings != self.engine.settings() {
            self.engine.configure(settings);
        }
    }

    pub fn open(&self, item: TextDocumentItem) {
        let uri = item.uri.clone();
        let (source, language) = self.documents.lock().open(item);
        self.engine.set_text(with_bitcode(&uri, source), language);
    }

    /// A change of a document that is not open has no text to apply to, and is ignored.
    pub fn change(
        &self,
        id: VersionedTextDocumentIdentifier,
        changes: &[TextDocumentContentChangeEvent],
    ) {
        let path = path_of(&id.uri);
        let changed = self.documents.lock().get_mut(&path).map(|document| {
            let source = document.edit(id.version, changes, self.editor.support().columns);
            (source, document.language)
        });
        if let Some((source, language)) = changed {
            self.engine
                .set_text(with_bitcode(&id.uri, source), language);
        }
    }

    pub fn close(&self, uri: &Url) {
        let path = path_of(uri);
        let closed = self.documents.lock().close(&path);
        if let Some(uri) = closed {
            self.engine.close(&path);
            self.edits.forget(&path);
            let _ = self.closed.send(uri);
        }
    }

    /// Returns `None` if the document is not open.
    pub fn document(&self, uri: &Url) -> Option<DocumentSnapshot> {
        self.document_at(&path_of(uri))
    }

    pub fn document_at(&self, path: &Path) -> Option<DocumentSnapshot> {
        let (language, open_uris) = {
            let documents = self.documents.lock();
            (documents.get(path)?.language, documents.uris.clone())
        };
        Some(DocumentSnapshot {
            uri: open_uris.get(path)?.clone(),
            snapshot: self.engine.snapshot(path)?,
            is_editable: !language.is_read_only(),
            support: self.editor.support(),
            open_uris,
        })
    }

    pub fn editable_documents(&self) -> Vec<DocumentSnapshot> {
        let uris = self.documents.lock().uris.clone();
        let open = uris.keys().filter_map(|it| self.document_at(it));
        open.filter(|it| it.is_editable).collect()
    }

    /// Returns the document with the results that have arrived since, or `None` if its text
    /// changed.
    pub fn refreshed(&self, doc: &DocumentSnapshot) -> Option<DocumentSnapshot> {
        let newest = self.document_at(&doc.snapshot.source.path);
        newest.filter(|it| it.has_text_of(&doc.snapshot))
    }

    /// Has the editor apply `edits` to `source`, which is the document or one of its inputs.
    /// A text that cannot be edited is opened as a new document, with the edits.
    pub async fn edit(
        &self,
        doc: &DocumentSnapshot,
        label: &str,
        source: &Source,
        edits: Vec<TextEdit>,
    ) -> anyhow::Result<()> {
        if source.bitcode.is_some() || doc.uri_of(&source.path).is_some_and(|it| is_generated(&it))
        {
            let edited = MarkedText::new(source.name(), TextEdit::apply(&edits, &source.text));
            return self.editor.new_document(&edited).await;
        }
        let send = async {
            let path = source.path.to_path_buf();
            let is_unchanged = match self.document_at(&path) {
                Some(open) => open.snapshot.source.text == source.text,
                None => read_text(&path).is_ok_and(|it| it.0 == *source.text),
            };
            anyhow::ensure!(is_unchanged && self.refreshed(doc).is_some(), CHANGED);
            let edit = doc.workspace_edit(&[], &[FileChange::Edit { path, edits }]);
            self.editor.apply(label, edit).await
        };
        self.edits.apply(source, send).await
    }

    /// Runs `feature` on the document's current snapshot. Answers with `None` if it is not open.
    pub async fn read<T: Send + 'static>(
        &self,
        uri: &Url,
        feature: impl FnOnce(&DocumentSnapshot) -> Option<T> + Send + 'static,
    ) -> jsonrpc::Result<Option<T>> {
        let doc = self.document(uri);
        Ok(off_thread(move || feature(&doc?)).await)
    }

    pub async fn read_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        feature: impl FnOnce(&DocumentSnapshot, Position) -> Option<T> + Send + 'static,
    ) -> jsonrpc::Result<Option<T>> {
        self.read(&at.text_document.uri, move |doc| feature(doc, at.position))
            .await
    }
}

impl Deref for Server {
    type Target = ServerState;

    fn deref(&self) -> &ServerState {
        &self.0
    }
}

/// Runs `work` on a thread where it delays no other message. A panic in it is resumed in the
/// caller.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let result = tokio::task::spawn_blocking(work).await;
    match result.map_err(|it| it.try_into_panic()) {
        Ok(answer) => answer,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is ending.
        Err(Err(_)) => std::future::pending().await,
    }
}
