//! Runs the user's command that tells good output from bad, and caches its results.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use passlens_syntax::{Invocation, Tool};
use passlens_worker::{kill_on_parent_exit, run_to_exit};
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::investigation::{scratch_folder, unwritable};
use super::test_command;
use crate::error::Error;
use crate::key::Key;

/// Miscompiled code may never end. The command gets this many times what it took on the input.
const SLOWDOWN: u32 = 10;
const MAX_OUTPUT_BYTES: u64 = 2000;

pub struct UserTest {
    pub(super) command: String,
    /// The command gets at least this long. Zero is no limit.
    pub(super) min_timeout: Duration,
    directory: PathBuf,
    /// The command with the path of `file` in its place.
    script: String,
    file: PathBuf,
    _scratch: TempDir,
    /// How long the first run took, which is on the input and has no time limit.
    baseline: Option<Duration>,
    /// Most pass runs change nothing, so the same text is tested again and again.
    known: FxHashMap<Key, Option<Failure>>,
}

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub kind: FailureKind,
    /// The start of what the command printed, on either stream.
    pub printed: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FailureKind {
    Status(i32),
    Signal(i32),
    Timeout,
}

impl UserTest {
    /// Prepares a shell command that tests the output of `invocation`. Fails if it is not clear
    /// where in the command the path of that output goes.
    pub fn new(
        command: &str,
        invocation: &Invocation,
        directory: &Path,
        min_timeout: Duration,
    ) -> Result<Self, Error> {
        let command = command.trim().trim_end_matches(';').to_owned();
        if command.is_empty() {
            return Err(Error::unsupported("the test command is empty"));
        }
        let scratch = scratch_folder()?;
        let file = scratch.path().join("step");
        let file = file.with_extension(output_extension(invocation)?);
        let script = test_command::with_path(&command, &file.to_string_lossy());
        Ok(Self {
            command,
            min_timeout,
            directory: directory.to_owned(),
            script: script.map_err(Error::Unsupported)?,
            file,
            _scratch: scratch,
            baseline: None,
            known: FxHashMap::default(),
        })
    }

    /// The command as the shell gets it.
    pub fn script(&self) -> &str {
        &self.script
    }

    /// How often the command has run.
    pub(super) fn count(&self) -> usize {
        self.known.len()
    }

    /// Returns how the command fails on `ir`, or None if it passes.
    pub(super) async fn failure(&mut self, ir: &[u8]) -> Result<Option<Failure>, Error> {
        let key = Key::of(ir);
        if !self.known.contains_key(&key) {
            let failure = self.run(ir).await?;
            self.known.insert(key, failure);
        }
        Ok(self.known[&key].clone())
    }

    async fn run(&mut self, ir: &[u8]) -> Result<Option<Failure>, Error> {
        tokio::fs::write(&self.file, ir).await.map_err(unwritable)?;
        let script = format!("exec 2>&1\n{}", self.script);
        let mut command = kill_on_parent_exit();
        command.args(["/bin/sh", "-c", &script, "sh"]);
        command.arg(&self.file);
        command.current_dir(&self.directory).stderr(Stdio::null());

        let limit = self.baseline.filter(|_| !self.min_timeout.is_zero());
        let limit = limit.map_or(Duration::MAX, |it| self.min_timeout.max(it * SLOWDOWN));
        let start = Instant::now();
        let ran = tokio::time::timeout(limit, run_to_exit(&mut command, MAX_OUTPUT_BYTES)).await;
        self.baseline.get_or_insert(start.elapsed());
        let Ok(ran) = ran else {
            let (kind, printed) = (FailureKind::Timeout, String::new());
            return Ok(Some(Failure { kind, printed }));
        };
        let unstarted = |error| Error::Unsupported(format!("cannot run the test command: {error}"));
        let (status, printed) = ran.map_err(unstarted)?;
        let kind = match status.code() {
            Some(0) => return Ok(None),
            Some(code) => FailureKind::Status(code),
            None => FailureKind::Signal(status.signal().unwrap_or_default()),
        };
        let printed = String::from_utf8_lossy(&printed).trim_end().to_owned();
        Ok(Some(Failure { kind, printed }))
    }
}

/// Compilers and linkers tell the kind of a file by its extension.
fn output_extension(invocation: &Invocation) -> Result<&'static str, Error> {
    let file_type = invocation.flag_values("filetype").last();
    match (invocation.tool, file_type.as_ref().map(|it| &*it.1.text)) {
        (Tool::Opt, _) => Ok("ll"),
        (_, Some("null")) => Err(Error::unsupported(
            "with -filetype=null, llc writes nothing that a command could test",
        )),
        _ if invocation.writes_mir() => Ok("mir"),
        (_, Some("obj")) => Ok("o"),
        _ => Ok("s"),
    }
}

impl FailureKind {
    /// Returns a sentence if the status suggests that the command did not run at all.
    pub fn shell_hint(self) -> Option<&'static str> {
        matches!(self, FailureKind::Status(126 | 127))
            .then_some("The shell may not have found the command, or could not run it.")
    }
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            FailureKind::Status(code) => write!(f, "exit status {code}"),
            FailureKind::Signal(signal) => write!(f, "signal {signal}"),
            FailureKind::Timeout => write!(f, "it did not end in time"),
        }
    }
}
