//! Sends the server's requests and notifications to the editor.
//!
//! The VS Code extension answers the `passlens/…` requests. Each has a fallback in plain LSP, so
//! that every command works in any editor.

use std::io::Write;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Context;
use lsp_types::notification::{Notification, ShowMessage};
use lsp_types::request::{
    ApplyWorkspaceEdit, CodeLensRefresh, InlayHintRefreshRequest, Request, ShowDocument,
    ShowMessageRequest,
};
use lsp_types::{
    ApplyWorkspaceEditParams, MessageActionItem, MessageType, ShowDocumentParams,
    ShowMessageParams, ShowMessageRequestParams, Url, WorkspaceEdit,
};
use parking_lot::Mutex;
use passlens_ide::{Comparison, MarkedText, Source};
use passlens_protocol::SnapshotLanguage;
use tempfile::NamedTempFile;
use tower_lsp::{Client, jsonrpc};

use super::messages::*;
use super::support::ClientSupport;

pub struct Editor {
    client: Client,
    support: OnceLock<ClientSupport>,
    /// These files show texts in editors without the extension. They are deleted when the server
    /// ends.
    temporary_files: Mutex<Vec<NamedTempFile>>,
}

impl Editor {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            support: OnceLock::new(),
            temporary_files: Mutex::default(),
        }
    }

    pub fn set_support(&self, support: ClientSupport) {
        self.support.get_or_init(|| support);
    }

    pub fn support(&self) -> ClientSupport {
        self.support.get().copied().unwrap_or_default()
    }

    /// Has the editor request its code lenses and inlay hints again.
    pub fn refresh(&self) {
        if self.support().refresh_lenses {
            drop(self.request::<CodeLensRefresh>(()));
        }
        if self.support().refresh_hints {
            drop(self.request::<InlayHintRefreshRequest>(()));
        }
    }

    pub async fn notify<N: Notification>(&self, params: N::Params) {
        self.client.send_notification::<N>(params).await;
    }

    /// Sends a request at once, even if the future is dropped. tower-lsp panics at the answer to a
    /// dropped request, so a separate task waits for each.
    pub fn request<R>(
        &self,
        params: R::Params,
    ) -> impl Future<Output = jsonrpc::Result<R::Result>> + use<R>
    where
        R: Request<Params: Send, Result: Send> + 'static,
    {
        let client = self.client.clone();
        let task = tokio::spawn(async move { client.send_request::<R>(params).await });
        async { task.await.unwrap_or(Err(jsonrpc::Error::internal_error())) }
    }

    pub async fn show_message(&self, typ: MessageType, message: impl Into<String>) {
        let message = without_links(&message.into());
        self.notify::<ShowMessage>(ShowMessageParams { typ, message })
            .await;
    }

    /// Asks a question with buttons. Returns `None` if the user dismisses it.
    pub async fn ask(&self, typ: MessageType, question: &str, answers: &[&str]) -> Option<String> {
        let action = |title: &&str| MessageActionItem {
            title: title.to_string(),
            properties: Default::default(),
        };
        let params = ShowMessageRequestParams {
            typ,
            message: without_links(question),
            actions: Some(answers.iter().map(action).collect()),
        };
        let answer = self.request::<ShowMessageRequest>(params).await;
        Some(answer.ok()??.title)
    }

    /// Returns the label of the chosen item or, where the editor allows it, a text that the user
    /// typed.
    pub async fn pick(&self, params: PickParams) -> Option<String> {
        if self.support().extension.pick {
            return self.request::<Pick>(params).await.ok()?;
        }
        let labels: Vec<_> = params.items.iter().map(|it| it.label.as_str()).collect();
        self.ask(MessageType::INFO, &params.title, &labels).await
    }

    /// Asks the user to type a command. Plain LSP cannot do that.
    pub async fn input(&self, params: InputParams) -> anyhow::Result<Option<String>> {
        anyhow::ensure!(
            self.support().extension.input,
            "This editor cannot ask for a command. Pass it as `test` in the command's argument, \
             or run `passlens {} FILE --test CMD` in a terminal.",
            params.title.to_lowercase()
        );

        Ok(self.request::<Input>(params).await?)
    }

    /// Starts a debugger. An editor without the extension gets the command to run in a terminal.
    pub async fn debug(&self, launch: DebugParams) -> anyhow::Result<()> {
        if self.support().extension.debug {
            self.request::<StartDebugger>(launch).await?;
            return Ok(());
        }
        let words = launch
            .command_line
            .context("Neither gdb nor lldb is on PATH.")?;
        let words = words
            .iter()
            .map(|it| passlens_ide::pipeline::shell_quote(it));
        self.copy(&Vec::from_iter(words).join(" ")).await
    }

    pub async fn apply(&self, label: &str, edit: WorkspaceEdit) -> anyhow::Result<()> {
        let label = Some(label.to_owned());
        let answer = self.request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label, edit });
        let answer = answer.await?;
        let reason = answer.failure_reason;
        let reason = reason
            .as_deref()
            .unwrap_or("the buffer may have changed meanwhile");
        anyhow::ensure!(answer.applied, "The editor refused the edit: {reason}");
        Ok(())
    }

    pub async fn show_diff(&self, comparison: &Comparison) -> anyhow::Result<()> {
        if !self.support().extension.show_diff {
            return self.show_file("passlens.diff", &comparison.unified()).await;
        }
        self.request::<ShowDiff>(self.diff(comparison)).await?;
        Ok(())
    }

    pub fn diff(&self, comparison: &Comparison) -> Diff {
        Diff {
            title: comparison.title.clone(),
            before: self.shown_text(&comparison.before),
            after: self.shown_text(&comparison.after),
        }
    }

    pub async fn show_ir(&self, ir: &MarkedText) -> anyhow::Result<()> {
        if !self.support().extension.show_text {
            return self.show_as_file(ir).await;
        }
        self.request::<ShowText>(self.shown_text(ir)).await?;
        Ok(())
    }

    /// Opens a text for editing, as an unsaved document or else as a temporary file.
    pub async fn new_document(&self, text: &MarkedText) -> anyhow::Result<()> {
        if !self.support().extension.new_document {
            return self.show_as_file(text).await;
        }
        self.request::<NewDocument>(self.shown_text(text)).await?;
        Ok(())
    }

    pub async fn copy(&self, text: &str) -> anyhow::Result<()> {
        if self.support().extension.copy {
            let text = text.to_owned();
            self.request::<CopyText>(CopyParams { text }).await?;
        } else {
            self.show_message(MessageType::INFO, text).await;
        }
        Ok(())
    }

    fn shown_text(&self, shown: &MarkedText) -> ShownText {
        let source = Source::new(&shown.name, None, shown.text.clone());
        let marks = shown.marks.iter().map(|it| LabeledRange {
            range: self.support().range(&source, it.span),
            label: it.label.clone(),
        });
        ShownText {
            name: shown.name.clone(),
            text: shown.text.clone(),
            marks: marks.collect(),
            language: match shown.language {
                SnapshotLanguage::Ir => TextLanguage::Llvm,
                SnapshotLanguage::Mir => TextLanguage::LlvmMir,
                SnapshotLanguage::Assembly => TextLanguage::Assembly,
            },
        }
    }

    async fn show_as_file(&self, shown: &MarkedText) -> anyhow::Result<()> {
        let name = match shown.language {
            SnapshotLanguage::Ir => "passlens.ll",
            SnapshotLanguage::Mir => "passlens.mir",
            SnapshotLanguage::Assembly => "passlens.s",
        };
        self.show_file(name, &shown.annotated()).await
    }

    async fn show_file(&self, name: &str, text: &str) -> anyhow::Result<()> {
        let mut file = NamedTempFile::with_suffix(format!("-{name}"))?;
        file.write_all(text.as_bytes())?;
        let path = file.path().to_owned();
        self.temporary_files.lock().push(file);
        self.open(&path).await
    }

    pub async fn open(&self, path: &Path) -> anyhow::Result<()> {
        if let Ok(uri) = Url::from_file_path(path)
            && self.support().show_document
        {
            let params = ShowDocumentParams {
                uri,
                external: None,
                take_focus: Some(true),
                selection: None,
            };
            if self.request::<ShowDocument>(params).await?.success {
                return Ok(());
            }
        }
        self.show_message(MessageType::INFO, format!("Written to {}", path.display()))
            .await;
        Ok(())
    }

    pub fn delete_temporary_files(&self) {
        self.temporary_files.lock().clear();
    }
}

/// Breaks up Markdown links. VS Code turns `[label](command:…)` in a message into a link that runs
/// a command, and a name from the IR can contain one.
pub fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}
