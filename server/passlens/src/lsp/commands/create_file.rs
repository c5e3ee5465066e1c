//! Moves text from a document to a new file beside it.
//!
//! The server creates the file itself. LSP's `CreateFile` cannot promise to spare a file that
//! exists: Neovim empties it, and with `ignoreIfExists` the edits that follow go into it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use passlens_ide::TextEdit;
use passlens_syntax::Span;

use crate::lsp::server::Server;
use crate::lsp::snapshot::DocumentSnapshot;

pub async fn create(
    server: &Server,
    doc: DocumentSnapshot,
    name: &str,
    text: &str,
    edits: Vec<(u32, u32, String)>,
) -> anyhow::Result<()> {
    let source = &doc.snapshot.source;
    let path = beside(&source.path, name).with_context(|| {
        format!(
            "`{name}` is not the name of a file beside {}.",
            source.name()
        )
    })?;
    ensure!(
        !doc.exists(&path),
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
            false => {
                server
                    .edit(&doc, &format!("Move to {name}"), source, edits)
                    .await
            }
        }
    };
    if let Err(error) = moved.await {
        let _ = fs::remove_file(&path);
        return Err(error);
    }
    server.editor.open(&path).await
}

fn beside(document: &Path, name: &str) -> Option<PathBuf> {
    let is_plain = Path::new(name).file_name().is_some_and(|it| it == name);
    (is_plain && document.is_absolute()).then(|| document.with_file_name(name))
}
