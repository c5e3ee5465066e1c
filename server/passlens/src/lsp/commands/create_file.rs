//! Moves text from a document to a new file beside it.
//!
//! The server creates the file itself. LSP's `CreateFile` cannot promise to spare a file that
//! exists: Neovim empties it, and with `ignoreIfExists` the edits that follow go into it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use passlens_ide::{CodeAction, Command, FileChange, TextEdit};
use passlens_syntax::Span;

use crate::lsp::convert::View;

/// An action that creates a file, as a command, and with a name for the file that is free now.
pub fn as_command(view: &View, action: &CodeAction) -> Option<CodeAction> {
    let [FileChange::Create { path, text }] = &action.files[..] else {
        return None;
    };
    let (stem, extension) = (path.file_stem()?.display(), path.extension()?.display());
    let mut names = (1..).map(|count| match count {
        1 => format!("{stem}.{extension}"),
        _ => format!("{stem}-{count}.{extension}"),
    });
    let name = names.find(|name| !exists(view, &path.with_file_name(name)))?;
    let title = (action.title).replace(&format!("{stem}.{extension}"), &name);
    let edit = |it: &TextEdit| (it.span.start, it.span.end, it.text.clone());
    let (text, edits) = (text.clone(), action.edits.iter().map(edit).collect());
    let command = Command::CreateFile { name, text, edits };
    Some(CodeAction::command(action.kind, title, command))
}

pub async fn create(
    view: View,
    name: &str,
    text: &str,
    edits: Vec<(u32, u32, String)>,
) -> anyhow::Result<()> {
    let source = &view.snapshot.source;
    let path = beside(&source.path, name).with_context(|| {
        format!(
            "`{name}` is not the name of a file beside {}.",
            source.name()
        )
    })?;
    ensure!(
        !exists(&view, &path),
        "{name} exists already, so nothing was done. Try again for another name."
    );
    let failed = || format!("Could not create {}", path.display());
    let mut file = File::create_new(&path).with_context(failed)?;

    let edit = |(start, end, text)| TextEdit::replace(Span { start, end }, text);
    let edits = Vec::from_iter(edits.into_iter().map(edit));
    let moved = async {
        let text = text.replace('\n', source.line_end());
        file.write_all(text.as_bytes()).with_context(failed)?;
        match edits.is_empty() {
            true => Ok(()),
            false => view.edit(&format!("Move to {name}"), source, edits).await,
        }
    };
    if let Err(error) = moved.await {
        let _ = fs::remove_file(&path);
        return Err(error);
    }
    view.server.editor.open(&path).await
}

fn beside(document: &Path, name: &str) -> Option<PathBuf> {
    let is_plain = Path::new(name).file_name().is_some_and(|it| it == name);
    (is_plain && document.is_absolute()).then(|| document.with_file_name(name))
}

/// A dangling link counts, and so does a buffer that has not been saved yet.
fn exists(view: &View, path: &Path) -> bool {
    path.symlink_metadata().is_ok() || view.server.documents.lock().get(path).is_some()
}
