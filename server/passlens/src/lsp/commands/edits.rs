//! Sends the edits of commands, so that each is made once and on the text that it is for.
//!
//! The editor cannot be left to see to that. Neovim ignores the version of a buffer that was never
//! changed, and VS Code checks the versions of two edits before it has made the first.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use parking_lot::Mutex;
use passlens_ide::{FileChange, Source, TextEdit};
use tokio::time::{Instant, sleep_until};

use super::CHANGED;
use crate::lsp::convert::View;

/// How long after it has made an edit an editor may take to report the new text.
const REPORTING_TIME: Duration = Duration::from_secs(2);

tokio::task_local! {
    /// When the command that is being run arrived. It is set for each command that edits.
    pub(super) static COMMAND_GIVEN: Instant;
}

#[derive(Default)]
pub struct Edits {
    /// Held from the check of the text to the editor's answer.
    turn: tokio::sync::Mutex<()>,
    /// For each file, the text that the editor last edited for us, and when it said so.
    made: Mutex<HashMap<PathBuf, (Source, Instant)>>,
}

impl Edits {
    /// For a buffer that is closed, and whose changes may have been discarded.
    pub fn forget(&self, path: &Path) {
        self.made.lock().remove(path);
    }

    /// When the editor edited this very text.
    fn made_on(&self, source: &Source) -> Option<Instant> {
        let made = self.made.lock();
        let (edited, at) = made.get(&*source.path)?;
        let is_same_version = edited.version.is_none_or(|it| source.version == Some(it));
        (is_same_version && edited.text == source.text).then_some(*at)
    }
}

impl View {
    /// Has the editor make `edits` of `source`, which is this document or one of its inputs.
    pub async fn edit(
        &self,
        label: &str,
        source: &Source,
        edits: Vec<TextEdit>,
    ) -> anyhow::Result<()> {
        let (server, path) = (&self.server, source.path.to_path_buf());
        let _turn = server.edits.turn.lock().await;
        if let Some(made) = server.edits.made_on(source) {
            ensure!(made < COMMAND_GIVEN.get(), CHANGED);
            ensure!(
                source.version.is_some(),
                "The editor has unsaved changes of {}, so nothing was done. Open or save that file first.",
                source.name()
            );
            // If no new text follows, the editor only showed the edit, or dropped it.
            sleep_until(made + REPORTING_TIME).await;
        }
        let is_unchanged = match server.view_of(path.clone()) {
            Some(open) => open.snapshot.source.text == source.text,
            None => passlens_engine::read_text(&path).is_ok_and(|it| it.0 == *source.text),
        };
        ensure!(is_unchanged && self.refreshed().is_some(), CHANGED);

        let change = FileChange::Edit {
            path: path.clone(),
            edits,
        };
        let edit = self.workspace_edit(&[], &[change]);
        server.editor.apply(label, edit).await?;
        let made = (source.clone(), Instant::now());
        server.edits.made.lock().insert(path, made);
        Ok(())
    }
}
