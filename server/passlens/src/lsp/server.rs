//! The server's state, and the changes of it that the editor announces.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::request::WorkspaceConfiguration;
use lsp_types::{
    ConfigurationItem, ConfigurationParams, MessageType, Position, TextDocumentContentChangeEvent,
    TextDocumentItem, TextDocumentPositionParams, Url, VersionedTextDocumentIdentifier,
};
use parking_lot::Mutex;
use passlens_engine::{Engine, Follower};
use serde_json::Value;
use tokio::sync::mpsc;
use tower_lsp::{Client, jsonrpc};

use super::commands::{Clicks, edits::Edits, investigate};
use super::convert::View;
use super::documents::{Documents, path_of};
use super::editor::Editor;
use super::events;
use super::progress::Bars;
use super::settings::Layers;
use super::trust::Trust;
use super::views::Replays;
use super::workspace::Index;

/// Cheap to clone.
#[derive(Clone)]
pub struct Server(Arc<State>);

pub struct State {
    pub editor: Editor,
    pub engine: Engine,
    pub documents: Mutex<Documents>,
    pub settings: Mutex<Layers>,
    pub trust: Mutex<Trust>,
    pub index: Mutex<Index>,
    pub bars: Mutex<Bars>,
    pub follower: Follower,
    pub replays: Replays,
    pub investigations: Mutex<investigate::Kept>,
    pub clicks: Clicks,
    pub edits: Edits,
    /// The documents whose diagnostics are to be withdrawn.
    closed: mpsc::UnboundedSender<Url>,
}

impl Server {
    pub fn new(client: Client, defaults: passlens_engine::Settings) -> Self {
        let (engine, from_engine) = Engine::new(defaults.clone());
        let (closed, from_editor) = mpsc::unbounded_channel();
        let server = Self(Arc::new(State {
            editor: Editor::new(client),
            engine,
            documents: Mutex::default(),
            settings: Mutex::new(Layers::new(defaults)),
            trust: Mutex::new(Trust::load()),
            index: Mutex::default(),
            bars: Mutex::default(),
            follower: Follower::default(),
            replays: Replays::default(),
            investigations: Mutex::default(),
            clicks: Clicks::default(),
            edits: Edits::default(),
            closed,
        }));
        tokio::spawn(events::relay(server.clone(), from_engine, from_editor));
        server
    }

    /// `pushed` is what came with the notification. An editor that can be asked is asked too.
    pub async fn reconfigure(&self, pushed: Value) {
        let change = self.settings.lock().announce(pushed);
        self.configure_engine();
        if self.editor.abilities().configuration {
            let item = ConfigurationItem {
                scope_uri: None,
                section: Some("passlens".into()),
            };
            let params = ConfigurationParams { items: vec![item] };
            let answer = self.editor.request::<WorkspaceConfiguration>(params).await;
            let answer = answer.ok().and_then(|mut it| it.pop()).unwrap_or_default();
            if !self.settings.lock().answer(change, answer) {
                return;
            }
            self.configure_engine();
        }
        events::refresh(self);
        let complaints = self.settings.lock().complaints();
        for complaint in complaints {
            self.editor.say(MessageType::WARNING, complaint).await;
        }
    }

    pub fn configure_engine(&self) {
        // Held to the end, so that of two callers the engine hears the later one last.
        let layers = self.settings.lock();
        let mut settings = layers.for_engine();
        self.trust.lock().add_to(&mut settings);
        if settings != self.engine.settings() {
            self.engine.configure(settings);
        }
    }

    pub fn open(&self, item: TextDocumentItem) {
        let (source, language) = self.documents.lock().open(item);
        self.engine.set_text(source, language);
    }

    /// A change of a document that is not open has no text to apply to, and is ignored.
    pub fn change(
        &self,
        id: VersionedTextDocumentIdentifier,
        changes: &[TextDocumentContentChangeEvent],
    ) {
        let path = path_of(&id.uri);
        let changed = self.documents.lock().get_mut(&path).map(|document| {
            let source = document.edit(id.version, changes, self.editor.abilities().columns);
            (source, document.language)
        });
        if let Some((source, language)) = changed {
            self.engine.set_text(source, language);
        }
    }

    pub fn close(&self, uri: &Url) {
        let path = path_of(uri);
        let document = self.documents.lock().close(&path);
        if let Some(document) = document {
            self.engine.close(&path);
            self.edits.forget(&path);
            let _ = self.closed.send(document.uri);
        }
    }

    /// None if the document is not open.
    pub fn view(&self, uri: &Url) -> Option<View> {
        self.view_of(path_of(uri))
    }

    pub fn view_of(&self, path: PathBuf) -> Option<View> {
        let uri = self.documents.lock().get(&path)?.uri.clone();
        Some(View {
            server: self.clone(),
            uri,
            snapshot: self.engine.snapshot(&path)?,
        })
    }

    /// Of the documents that the user opened.
    pub fn views(&self) -> Vec<View> {
        let uris = self.documents.lock().uris();
        uris.iter()
            .filter_map(|it| self.view(it))
            .filter(View::is_editable)
            .collect()
    }

    /// Answers from the document as it is now, and with nothing if it is not open.
    pub async fn read<T: Send + 'static>(
        &self,
        uri: &Url,
        feature: impl FnOnce(&View) -> Option<T> + Send + 'static,
    ) -> jsonrpc::Result<Option<T>> {
        let view = self.view(uri);
        Ok(off_thread(move || feature(&view?)).await)
    }

    pub async fn read_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        feature: impl FnOnce(&View, Position) -> Option<T> + Send + 'static,
    ) -> jsonrpc::Result<Option<T>> {
        self.read(&at.text_document.uri, move |view| {
            feature(view, at.position)
        })
        .await
    }
}

impl Deref for Server {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

/// Runs `work` where it holds up no other message. Its panic becomes the caller's.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(|it| it.try_into_panic())
    {
        Ok(answer) => answer,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is ending.
        Err(Err(_)) => std::future::pending().await,
    }
}
