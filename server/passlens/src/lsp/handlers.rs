//! Which feature answers which request.

use lsp_types::*;
use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::Result;

use super::capabilities::{self, Abilities};
use super::convert::View;
use super::server::{Server, off_thread};
use super::{commands, features, workspace};

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.editor.introduce(Abilities::new(&params.capabilities));
        self.settings.lock().initialize(&params);
        self.configure_engine();
        Ok(InitializeResult {
            capabilities: capabilities::offered(self.editor.abilities()),
            server_info: Some(ServerInfo {
                name: "passlens".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.reconfigure(Value::Null).await;
    }

    async fn shutdown(&self) -> Result<()> {
        self.editor.delete_shown_files();
        *self.investigations.lock() = Default::default();
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.reconfigure(params.settings).await;
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(params.text_document, &params.content_changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(&params.text_document.uri);
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self, params).await?;
        Ok(None)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        let Some(view) = self.view(&at.text_document.uri) else {
            return Ok(None);
        };
        let (snapshot, offset) = (&view.snapshot, view.offset(at.position));
        let needs_run = passlens_ide::run::is_on_pass(snapshot, offset)
            || passlens_ide::polly::is_on_label(snapshot, offset);
        let view = match needs_run {
            true => view.soon_settled().await,
            false => view.soon_with_llvm().await,
        };
        let insight = view.insight(view.offset(at.position)).await;
        Ok(off_thread(move || features::hover(&view, at.position, insight)).await)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let Some(view) = self
            .view(&params.text_document.uri)
            .filter(View::is_editable)
        else {
            return Ok(None);
        };
        let (view, only) = (view.soon_settled().await, params.context.only);
        let rewrites = view.rewrites(params.range).await;
        let list = move || features::code_actions(&view, params.range, only.as_deref(), rewrites);
        Ok(Some(off_thread(list).await))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let Some(view) = self
            .view(&params.text_document.uri)
            .filter(View::is_editable)
        else {
            return Ok(None);
        };
        let view = view.soon_settled().await;
        Ok(Some(off_thread(move || features::lenses(&view)).await))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let Some(view) = self.view(&params.text_document.uri) else {
            return Ok(None);
        };
        let view = view.soon_settled().await;
        let insights = view.insight_hints(view.span(params.range)).await;
        Ok(Some(
            off_thread(move || features::inlay_hints(&view, params.range, insights)).await,
        ))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        let Some(view) = self.view(&at.text_document.uri) else {
            return Ok(None);
        };
        let view = view.soon_with_llvm().await;
        Ok(Some(
            off_thread(move || features::completions(&view, at.position)).await,
        ))
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.read_at(params.text_document_position_params, features::signature)
            .await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.read_at(params.text_document_position_params, features::definition)
            .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.read_at(params.text_document_position, move |view, at| {
            Some(features::references(
                view,
                at,
                params.context.include_declaration,
            ))
        })
        .await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = params.text_document_position_params;
        self.read_at(at, |view, at| Some(features::highlights(view, at)))
            .await
    }

    async fn prepare_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.read_at(at, features::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.read_at(params.text_document_position, move |view, at| {
            Some(features::rename(view, at, &params.new_name))
        })
        .await?
        .transpose()
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.read(&params.text_document.uri, features::format).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.read(&params.text_document.uri, |view| {
            Some(features::outline(view))
        })
        .await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        let (server, open) = (self.clone(), self.views());
        Ok(Some(
            off_thread(move || workspace::search(&server, &open, &params.query)).await,
        ))
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.read_at(params.text_document_position_params, features::callable)
            .await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        let name = params.item.selection_range.start;
        self.read(&params.item.uri, move |view| {
            Some(features::callers(view, name))
        })
        .await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        let name = params.item.selection_range.start;
        self.read(&params.item.uri, move |view| {
            Some(features::callees(view, name))
        })
        .await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.read(&params.text_document.uri, |view| {
            Some(features::folds(view))
        })
        .await
    }

    async fn selection_range(
        &self,
        params: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        self.read(&params.text_document.uri, move |view| {
            let positions = params.positions.into_iter();
            positions.map(|at| features::selection(view, at)).collect()
        })
        .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.read(&params.text_document.uri, |view| {
            Some(features::links(view))
        })
        .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.read(&params.text_document.uri, |view| {
            Some(features::semantic_tokens(view, None).into())
        })
        .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.read(&params.text_document.uri, move |view| {
            Some(features::semantic_tokens(view, Some(params.range)).into())
        })
        .await
    }
}
