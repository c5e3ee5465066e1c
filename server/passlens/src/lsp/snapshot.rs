//! A snapshot of one document as the editor sees it, which converts positions and results to LSP's
//! types.

use std::collections::HashMap;
use std::path::Path;

use lsp_types as lsp;

use passlens_ide::{
    ActionKind, CodeAction, Command, Diagnostic, FileChange, Location, Markdown, Severity,
    Snapshot, Source, TextEdit, file_link,
};
use passlens_syntax::Span;
use serde_json::json;

use super::command_argument::CommandArgument;
use super::documents::{OpenUris, is_generated};
use super::support::ClientSupport;

#[derive(Clone)]
pub struct DocumentSnapshot {
    pub uri: lsp::Url,
    pub snapshot: Snapshot,
    /// False for a read-only text, such as a side of a diff. It gets no diagnostics or actions.
    pub is_editable: bool,
    pub support: ClientSupport,
    pub open_uris: OpenUris,
}

impl DocumentSnapshot {
    /// Tells whether `other` is a snapshot of the same version of the document.
    pub fn has_text_of(&self, other: &Snapshot) -> bool {
        // The texts are compared too, because a reopened document restarts its versions.
        let (own, other) = (&self.snapshot.source, &other.source);
        own.version == other.version && own.text == other.text
    }

    /// Tells whether a path is taken. A dangling link counts, and so does an unsaved buffer.
    pub fn exists(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok() || self.open_uris.contains_key(path)
    }

    pub fn offset(&self, position: lsp::Position) -> u32 {
        let columns = self.support.columns;
        (self.snapshot.source).offset(position.line, position.character, columns)
    }

    pub fn span(&self, range: lsp::Range) -> Span {
        Span::empty(self.offset(range.start)).cover(Span::empty(self.offset(range.end)))
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        self.support.range(&self.snapshot.source, span)
    }

    pub fn own_location(&self, span: Span) -> lsp::Location {
        lsp::Location::new(self.uri.clone(), self.range(span))
    }

    pub fn location(&self, location: &Location) -> Option<lsp::Location> {
        let source = self.snapshot.source_of(&location.path);
        let range = source.map(|source| self.support.range(source, location.span));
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
        let open = self.open_uris.get(path).cloned();
        open.or_else(|| lsp::Url::from_file_path(path).ok())
    }

    /// Renders the text of a hover or a tooltip.
    pub fn hover_text(&self, markdown: &Markdown) -> lsp::MarkupContent {
        self.markup(markdown, self.support.markdown_hovers)
    }

    /// Renders the documentation of a completion.
    pub fn documentation(&self, markdown: &Markdown) -> lsp::MarkupContent {
        self.markup(markdown, self.support.markdown_completions)
    }

    fn markup(&self, markdown: &Markdown, is_rendered: bool) -> lsp::MarkupContent {
        let html = self.support.markdown_details;
        let (kind, value) = match is_rendered {
            true => (lsp::MarkupKind::Markdown, markdown.render(html)),
            false => (lsp::MarkupKind::PlainText, markdown.plain()),
        };
        let value = match is_rendered && is_generated(&self.uri) {
            true => self.with_links_as_commands(value),
            false => value.to_owned(),
        };
        lsp::MarkupContent { kind, value }
    }

    /// A generated text is in no file, and VS Code drops a hover's links to any other scheme. The
    /// extension's command goes to a line of the text under the cursor.
    fn with_links_as_commands(&self, markdown: &str) -> String {
        let start = format!("]({}#L", file_link(&self.snapshot.source.path));
        markdown.replace(&start, "](command:passlens.revealLine?")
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
        let argument = CommandArgument {
            uri: self.uri.clone(),
            version: self.snapshot.source.version,
            command: command.clone(),
        };
        argument.encode(title)
    }

    pub fn code_action(&self, action: &CodeAction) -> lsp::CodeAction {
        let creating = self.as_create_file_command(action);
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

    /// Turns an action that creates a file into a command, with a file name that is still free.
    fn as_create_file_command(&self, action: &CodeAction) -> Option<CodeAction> {
        let [FileChange::Create { path, text }] = &action.files[..] else {
            return None;
        };
        let (stem, extension) = (path.file_stem()?.display(), path.extension()?.display());
        let mut names = (1..).map(|count| match count {
            1 => format!("{stem}.{extension}"),
            _ => format!("{stem}-{count}.{extension}"),
        });
        let name = names.find(|name| !self.exists(&path.with_file_name(name)))?;
        let title = (action.title).replace(&format!("{stem}.{extension}"), &name);
        let edit = |it: &TextEdit| (it.span.start, it.span.end, it.text.clone());
        let (text, edits) = (text.clone(), action.edits.iter().map(edit).collect());
        let command = Command::CreateFile { name, text, edits };
        Some(CodeAction::command(action.kind, title, command))
    }

    pub fn text_edits(&self, source: &Source, edits: &[TextEdit]) -> Vec<lsp::TextEdit> {
        let line_end = source.line_end();
        let convert = |edit: &TextEdit| lsp::TextEdit {
            range: self.support.range(source, edit.span),
            new_text: edit.text.replace("\r\n", "\n").replace('\n', line_end),
        };
        edits.iter().map(convert).collect()
    }

    /// Combines edits of this document and of other files. If the editor supports it, each edit
    /// names the version that it is for. Only a command creates files, never an edit.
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

        if !self.support.versioned_edits {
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
