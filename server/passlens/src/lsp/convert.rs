//! Between the plain types of the features and those of LSP.

use std::collections::HashMap;
use std::path::Path;

use lsp_types as lsp;
use passlens_engine::Language;
use passlens_ide::{
    ActionKind, CodeAction, Command, Diagnostic, FileChange, Location, Markdown, Severity,
    Snapshot, Source, TextEdit,
};
use passlens_syntax::Span;
use serde_json::json;

use super::commands;
use super::server::Server;

/// A snapshot as one editor sees it: with its address, and its way of counting columns.
#[derive(Clone)]
pub struct View {
    pub server: Server,
    pub uri: lsp::Url,
    pub snapshot: Snapshot,
}

impl View {
    /// False for a text that is only shown, which has no diagnostics and cannot be changed.
    pub fn is_editable(&self) -> bool {
        let documents = self.server.documents.lock();
        let document = documents.get(&self.snapshot.source.path);
        document.is_some_and(|it| it.language != Language::ReadOnlyIr)
    }

    pub fn offset(&self, position: lsp::Position) -> u32 {
        let columns = self.server.editor.abilities().columns;
        (self.snapshot.source).offset(position.line, position.character, columns)
    }

    pub fn span(&self, range: lsp::Range) -> Span {
        Span::empty(self.offset(range.start)).cover(Span::empty(self.offset(range.end)))
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        self.server.editor.range(&self.snapshot.source, span)
    }

    pub fn own_location(&self, span: Span) -> lsp::Location {
        lsp::Location::new(self.uri.clone(), self.range(span))
    }

    pub fn location(&self, location: &Location) -> Option<lsp::Location> {
        let source = self.snapshot.source_of(&location.path);
        let range = source.map(|source| self.server.editor.range(source, location.span));
        let uri = self.uri_of(&location.path)?;
        let line = lsp::Position::new(location.line, 0);
        Some(lsp::Location::new(
            uri,
            range.unwrap_or(lsp::Range::new(line, line)),
        ))
    }

    pub fn uri_of(&self, path: &Path) -> Option<lsp::Url> {
        if *path == *self.snapshot.source.path {
            return Some(self.uri.clone());
        }
        self.server.documents.lock().uri_of(path)
    }

    /// For a hover or a tooltip.
    pub fn hover_text(&self, markdown: &Markdown) -> lsp::MarkupContent {
        self.markup(markdown, self.server.editor.abilities().markdown_hovers)
    }

    /// For a completion.
    pub fn documentation(&self, markdown: &Markdown) -> lsp::MarkupContent {
        self.markup(
            markdown,
            self.server.editor.abilities().markdown_completions,
        )
    }

    fn markup(&self, markdown: &Markdown, is_rendered: bool) -> lsp::MarkupContent {
        let html = self.server.editor.abilities().folds_markdown;
        let (kind, value) = match is_rendered {
            true => (lsp::MarkupKind::Markdown, markdown.render(html)),
            false => (lsp::MarkupKind::PlainText, markdown.plain()),
        };
        let value = value.to_owned();
        lsp::MarkupContent { kind, value }
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.related.iter().filter_map(|related| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.location(&related.location)?,
                message: related.message.clone(),
            })
        });
        let mut message = diagnostic.message.clone();
        if diagnostic.provisional {
            message += "\n(provisional, until the whole module has been checked)";
        }
        lsp::Diagnostic {
            range: self.range(diagnostic.span),
            severity: Some(match diagnostic.severity {
                Severity::Error => lsp::DiagnosticSeverity::ERROR,
                Severity::Warning => lsp::DiagnosticSeverity::WARNING,
                Severity::Information => lsp::DiagnosticSeverity::INFORMATION,
                Severity::Hint => lsp::DiagnosticSeverity::HINT,
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.code.to_string())),
            source: Some("passlens".into()),
            message,
            related_information: Some(related.collect()),
            data: Some(json!({"pass": diagnostic.pass, "provisional": diagnostic.provisional})),
            ..Default::default()
        }
    }

    pub fn command(&self, title: String, command: &Command) -> lsp::Command {
        commands::encode(title, command, &self.uri, self.snapshot.source.version)
    }

    pub fn code_action(&self, action: &CodeAction) -> lsp::CodeAction {
        let creating = commands::create_file::as_command(self, action);
        let action = creating.as_ref().unwrap_or(action);
        let has_edits = !(action.edits.is_empty() && action.files.is_empty());
        lsp::CodeAction {
            title: action.title.clone(),
            kind: match action.kind {
                ActionKind::QuickFix => Some(lsp::CodeActionKind::QUICKFIX),
                ActionKind::Rewrite => Some(lsp::CodeActionKind::REFACTOR_REWRITE),
                ActionKind::Extract => Some(lsp::CodeActionKind::REFACTOR_EXTRACT),
                ActionKind::Show => None,
            },
            edit: has_edits.then(|| self.workspace_edit(&action.edits, &action.files)),
            command: (action.command.as_ref()).map(|it| self.command(action.title.clone(), it)),
            ..Default::default()
        }
    }

    pub fn text_edits(&self, source: &Source, edits: &[TextEdit]) -> Vec<lsp::TextEdit> {
        let line_end = source.line_end();
        let convert = |edit: &TextEdit| lsp::TextEdit {
            range: self.server.editor.range(source, edit.span),
            new_text: edit.text.replace("\r\n", "\n").replace('\n', line_end),
        };
        edits.iter().map(convert).collect()
    }

    /// Where the editor allows it, each edit names the version that it is for. Files are
    /// created by a command, and never by an edit.
    pub fn workspace_edit(&self, own: &[TextEdit], files: &[FileChange]) -> lsp::WorkspaceEdit {
        let mut edited = Vec::new();
        let mut edit = |source: &Source, edits: &[TextEdit]| {
            let uri = self.uri_of(&source.path).filter(|_| !edits.is_empty());
            edited.extend(uri.map(|uri| (uri, source.version, self.text_edits(source, edits))));
        };
        for change in files {
            if let FileChange::Edit { path, edits } = change
                && let Some(source) = self.snapshot.source_of(path)
            {
                edit(source, edits);
            }
        }
        edit(&self.snapshot.source, own);

        if !self.server.editor.abilities().versioned_edits {
            let changes = edited.into_iter().map(|(uri, _, edits)| (uri, edits));
            return lsp::WorkspaceEdit::new(HashMap::from_iter(changes));
        }
        let edited = edited
            .into_iter()
            .map(|(uri, version, edits)| lsp::TextDocumentEdit {
                text_document: lsp::OptionalVersionedTextDocumentIdentifier { uri, version },
                edits: edits.into_iter().map(lsp::OneOf::Left).collect(),
            });
        lsp::WorkspaceEdit {
            document_changes: Some(lsp::DocumentChanges::Edits(edited.collect())),
            ..Default::default()
        }
    }
}
