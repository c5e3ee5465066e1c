//! The parts of LSP and of the `passlens/…` messages that the editor says it supports.

use lsp_types::{ClientCapabilities, Position, Range};
use passlens_ide::{ColumnUnit, Source};
use passlens_syntax::Span;
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default)]
pub struct ClientSupport {
    pub columns: ColumnUnit,
    pub markdown_hovers: bool,
    pub markdown_completions: bool,
    /// The editor renders `<details>` in Markdown.
    pub markdown_details: bool,
    pub snippets: bool,
    pub flat_symbols: bool,
    pub versioned_edits: bool,
    pub configuration: bool,
    pub progress: bool,
    pub show_document: bool,
    pub refresh_lenses: bool,
    pub refresh_hints: bool,
    pub refresh_tokens: bool,
    pub extension: ExtensionSupport,
}

/// Lists the `passlens/…` requests that the editor answers, as its `experimental.passlens`
/// declares.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtensionSupport {
    pub show_diff: bool,
    pub show_text: bool,
    pub new_document: bool,
    pub pick: bool,
    pub copy: bool,
    pub input: bool,
    pub debug: bool,
    /// The editor accepts `passlens/changed` and `passlens/status`.
    pub views: bool,
}

impl ClientSupport {
    pub fn new(capabilities: &ClientCapabilities) -> Self {
        let json = serde_json::to_value(capabilities).unwrap_or_default();
        let at = |path: &str| json.pointer(path).unwrap_or(&Value::Null);
        let can = |path: &str| *at(path) == true;
        let list = |path: &str| at(path).as_array().into_iter().flatten();
        let encoding = list("/general/positionEncodings").find_map(|it| match it.as_str()? {
            "utf-8" => Some(ColumnUnit::Utf8),
            "utf-16" => Some(ColumnUnit::Utf16),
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
            markdown_details: list("/general/markdown/allowedTags").any(|tag| tag == "details"),
            snippets: can("/textDocument/completion/completionItem/snippetSupport"),
            flat_symbols: !can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            // An editor that supports resource operations accepts `documentChanges` too, and Neovim
            // declares only the former.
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
            extension: ExtensionSupport::deserialize(at("/experimental/passlens"))
                .unwrap_or_default(),
        }
    }

    /// Converts a span to a range in the editor's position encoding.
    pub fn range(&self, source: &Source, span: Span) -> Range {
        let position = |offset| {
            let (line, column) = source.position(offset, self.columns);
            Position::new(line, column)
        };
        Range::new(position(span.start), position(span.end))
    }
}
