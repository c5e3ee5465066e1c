//! What the editor can do, and what the server offers it.

use lsp_types::*;
use passlens_ide::Columns;
use serde::Deserialize;
use serde_json::Value;

use super::{commands, features};

/// The editor's capabilities that change what is sent to it.
#[derive(Clone, Debug, Default)]
pub struct Abilities {
    pub columns: Columns,
    pub markdown_hovers: bool,
    pub markdown_completions: bool,
    /// Its Markdown renders `<details>`.
    pub folds_markdown: bool,
    pub snippets: bool,
    pub flat_symbols: bool,
    pub versioned_edits: bool,
    pub configuration: bool,
    pub progress: bool,
    pub show_document: bool,
    pub refresh_lenses: bool,
    pub refresh_hints: bool,
    pub refresh_tokens: bool,
    pub extension: Extension,
}

/// `experimental.passlens`: the `passlens/…` requests that the editor answers.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Extension {
    pub show_diff: bool,
    pub show_text: bool,
    pub pick: bool,
    pub copy: bool,
    pub input: bool,
    pub debug: bool,
    /// It takes `passlens/changed` and `passlens/status`.
    pub views: bool,
}

impl Abilities {
    pub fn new(capabilities: &ClientCapabilities) -> Self {
        let json = serde_json::to_value(capabilities).unwrap_or_default();
        let at = |path: &str| json.pointer(path).unwrap_or(&Value::Null);
        let can = |path: &str| *at(path) == true;
        let list = |path: &str| at(path).as_array().into_iter().flatten();
        let encoding = list("/general/positionEncodings").find_map(|it| match it.as_str()? {
            "utf-8" => Some(Columns::Utf8),
            "utf-16" => Some(Columns::Utf16),
            _ => None,
        });
        // Formats are listed in the order of preference. Naming a parser declares Markdown too.
        let prefers_markdown = |path: &str| match list(path).next() {
            Some(first) => first == "markdown",
            None => at("/general/markdown").is_object(),
        };
        Self {
            columns: encoding.unwrap_or_default(),
            markdown_hovers: prefers_markdown("/textDocument/hover/contentFormat"),
            markdown_completions: prefers_markdown(
                "/textDocument/completion/completionItem/documentationFormat",
            ),
            folds_markdown: list("/general/markdown/allowedTags").any(|tag| tag == "details"),
            snippets: can("/textDocument/completion/completionItem/snippetSupport"),
            flat_symbols: !can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            // Resource operations come in the same form, and Neovim declares only those.
            versioned_edits: can("/workspace/workspaceEdit/documentChanges")
                || list("/workspace/workspaceEdit/resourceOperations")
                    .next()
                    .is_some(),
            configuration: can("/workspace/configuration"),
            progress: can("/window/workDoneProgress"),
            show_document: can("/window/showDocument/support"),
            refresh_lenses: can("/workspace/codeLens/refreshSupport"),
            refresh_hints: can("/workspace/inlayHint/refreshSupport"),
            refresh_tokens: can("/workspace/semanticTokens/refreshSupport"),
            extension: Extension::deserialize(at("/experimental/passlens")).unwrap_or_default(),
        }
    }
}

pub fn offered(abilities: &Abilities) -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    ServerCapabilities {
        position_encoding: Some(match abilities.columns {
            Columns::Utf8 => PositionEncodingKind::UTF8,
            Columns::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(TextDocumentSyncCapability::Options(
            TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                ..Default::default()
            },
        )),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters("%@!#$(,<;=-/"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        code_action_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions {
            resolve_provider: Some(false),
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: Some(false),
            work_done_progress_options: Default::default(),
        }),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(
            SemanticTokensOptions {
                legend: features::legend(),
                range: Some(true),
                full: Some(SemanticTokensFullOptions::Bool(true)),
                ..Default::default()
            }
            .into(),
        ),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::names(),
            ..Default::default()
        }),
        ..Default::default()
    }
}
