//! Routes each standard LSP request and notification to the code that handles it.

use lsp_types::*;
use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::Result;

use super::server::{Server, off_thread};
use super::support::ClientSupport;
use super::{capabilities, commands, features, inspect, rewrites, waiting};

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.editor
            .set_support(ClientSupport::new(&params.capabilities));
        self.settings.lock().initialize(&params);
        self.configure_engine();
        Ok(InitializeResult {
            capabilities: capabilities::server_capabilities(&self.editor.support()),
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
        self.editor.delete_temporary_files();
        self.debuggees.lock().clear();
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
        let Some(doc) = self.document(&at.text_document.uri) else {
            return Ok(None);
        };
        let (snapshot, offset) = (&doc.snapshot, doc.offset(at.position));
        let needs_run = passlens_ide::run::is_on_pass(snapshot, offset)
            || passlens_ide::polly::is_on_label(snapshot, offset);
        let doc = match needs_run {
            true => waiting::briefly_for_results(self, doc).await,
            false => waiting::briefly_for_llvm(self, doc).await,
        };
        let (analyses, assembly) = tokio::join!(
            inspect::hover(self, &doc, offset),
            super::assembly::hover(self, &doc, offset)
        );
        let analyses = analyses
            .into_iter()
            .chain(assembly)
            .reduce(passlens_ide::Hover::joined);
        Ok(off_thread(move || features::hover(&doc, at.position, analyses)).await)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let doc = self.document(&params.text_document.uri);
        let Some(doc) = doc.filter(|it| it.is_editable) else {
            return Ok(None);
        };
        let (doc, only) = (
            waiting::briefly_for_results(self, doc).await,
            params.context.only,
        );
        let rewrites = rewrites::actions(self, &doc, params.range).await;
        let list = move || features::code_actions(&doc, params.range, only.as_deref(), rewrites);
        Ok(Some(off_thread(list).await))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let doc = self.document(&params.text_document.uri);
        let Some(doc) = doc.filter(|it| it.is_editable) else {
            return Ok(None);
        };
        // New rows of lenses move the text, which closes a hover, so a newly opened document gets
        // them at once. After an edit the answer waits, so that lenses of results do not flicker.
        let path = &doc.snapshot.source.path;
        let was_edited = (self.documents.lock().get(path)).is_some_and(|it| it.was_edited);
        let doc = match was_edited || !self.editor.support().refresh_lenses {
            true => waiting::briefly_for_results(self, doc).await,
            false => doc,
        };
        Ok(Some(off_thread(move || features::lenses(&doc)).await))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let Some(doc) = self.document(&params.text_document.uri) else {
            return Ok(None);
        };
        let doc = waiting::briefly_for_results(self, doc).await;
        let shown = self.settings.lock().current().inlay_hints;
        let visible = doc.span(params.range);
        let mut analysed = inspect::hints(self, &doc, visible, &shown).await;
        if let Some((source, values)) = &*self.shown_values.lock()
            && (&source.path, &source.text)
                == (&doc.snapshot.source.path, &doc.snapshot.source.text)
        {
            analysed.extend(
                values
                    .iter()
                    .filter(|it| visible.touches(it.offset))
                    .cloned(),
            );
        }
        let list = move || features::inlay_hints(&doc, params.range, &shown, analysed);
        Ok(Some(off_thread(list).await))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        let Some(doc) = self.document(&at.text_document.uri) else {
            return Ok(None);
        };
        let doc = waiting::briefly_for_llvm(self, doc).await;
        Ok(off_thread(move || Some(features::completions(&doc, at.position))).await)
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
        let with_definition = params.context.include_declaration;
        let find = move |doc: &_, at| Some(features::references(doc, at, with_definition));
        self.read_at(params.text_document_position, find).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = params.text_document_position_params;
        self.read_at(at, features::highlights).await
    }

    async fn prepare_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.read_at(at, features::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.read_at(params.text_document_position, move |doc, at| {
            Some(features::rename(doc, at, &params.new_name))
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
        self.read(&params.text_document.uri, features::outline)
            .await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        let (server, open) = (self.clone(), self.editable_documents());
        let search = move || {
            let root = server.settings.lock().root.clone();
            let mut index = server.symbols.lock();
            if let Some(root) = root {
                index.update(&root, &open, server.editor.support());
            }
            index.search(&open, &params.query)
        };
        Ok(Some(off_thread(search).await))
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
        let find = move |doc: &_| Some(features::callers(doc, name));
        self.read(&params.item.uri, find).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        let name = params.item.selection_range.start;
        let find = move |doc: &_| Some(features::callees(doc, name));
        self.read(&params.item.uri, find).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.read(&params.text_document.uri, features::folds).await
    }

    async fn selection_range(
        &self,
        params: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        self.read(&params.text_document.uri, move |doc| {
            let positions = params.positions.into_iter();
            positions.map(|at| features::selection(doc, at)).collect()
        })
        .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.read(&params.text_document.uri, features::links).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let encode = |doc: &_| Some(features::semantic_tokens(doc, None).into());
        self.read(&params.text_document.uri, encode).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let encode = move |doc: &_| Some(features::semantic_tokens(doc, Some(params.range)).into());
        self.read(&params.text_document.uri, encode).await
    }
}
