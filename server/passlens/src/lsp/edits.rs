//! Makes sure that a command's edit is applied once, and only to the text that it was computed for.
//!
//! Editors do not guarantee that. Neovim ignores the version of a buffer that was never changed,
//! and VS Code checks the versions of two edits before it has applied the first.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use parking_lot::Mutex;
use passlens_ide::Source;
use tokio::time::{Instant, sleep_until};

use super::command_argument::CommandArgument;
use super::documents::CHANGED;

/// An editor may take this long to report the new text after it has applied an edit.
const REPORTING_TIME: Duration = Duration::from_secs(2);

tokio::task_local! {
    /// The time at which the running command arrived. `run_once` sets it.
    static COMMAND_ARRIVED: Instant;
}

#[derive(Default)]
pub struct EditGuard {
    running: Mutex<Vec<CommandArgument>>,
    last_done: Mutex<Option<CommandArgument>>,
    /// This lock is held from the check of the text until the editor has answered.
    turn: tokio::sync::Mutex<()>,
    /// For each file, the text to which the editor last applied an edit, and when it said so.
    applied: Mutex<HashMap<PathBuf, (Source, Instant)>>,
}

/// Lists a command as running until it ends or is cancelled.
struct Running<'a>(&'a EditGuard, &'a CommandArgument);

impl EditGuard {
    /// Runs a command that edits, unless it is the second half of a double click: the same command
    /// is still running, or has just finished and changed the document's `version`.
    pub async fn run_once(
        &self,
        argument: &CommandArgument,
        version: Option<i32>,
        command: impl Future<Output = anyhow::Result<()>>,
    ) -> anyhow::Result<()> {
        let is_stale = argument.version.is_some() && argument.version != version;
        let is_done = is_stale && self.last_done.lock().as_ref() == Some(argument);
        let _running = {
            let mut running = self.running.lock();
            if is_done || running.contains(argument) {
                return Ok(());
            }
            running.push(argument.clone());
            Running(self, argument)
        };
        COMMAND_ARRIVED.scope(Instant::now(), command).await?;
        *self.last_done.lock() = Some(argument.clone());
        Ok(())
    }

    /// Runs `send`, which sends an edit of `source`, once no earlier edit of that text is under
    /// way.
    pub async fn apply(
        &self,
        source: &Source,
        send: impl Future<Output = anyhow::Result<()>>,
    ) -> anyhow::Result<()> {
        let _turn = self.turn.lock().await;
        if let Some(applied) = self.last_edit_of(source) {
            ensure!(applied < COMMAND_ARRIVED.get(), CHANGED);
            ensure!(
                source.version.is_some(),
                "The editor has unsaved changes of {}, so nothing was done. Open or save that file first.",
                source.name()
            );
            // If no new text follows, the editor only previewed the edit, or dropped it.
            sleep_until(applied + REPORTING_TIME).await;
        }
        send.await?;
        let applied = (source.clone(), Instant::now());
        (self.applied.lock()).insert(source.path.to_path_buf(), applied);
        Ok(())
    }

    /// Forgets the edit of a buffer that was closed, since its changes may have been discarded.
    pub fn forget(&self, path: &Path) {
        self.applied.lock().remove(path);
    }

    fn last_edit_of(&self, source: &Source) -> Option<Instant> {
        let applied = self.applied.lock();
        let (edited, at) = applied.get(&*source.path)?;
        let is_same_version = edited.version.is_none_or(|it| source.version == Some(it));
        (is_same_version && edited.text == source.text).then_some(*at)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.running.lock().retain(|it| it != self.1);
    }
}
