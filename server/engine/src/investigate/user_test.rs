//! The user's command that tells good IR from bad.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use passlens_worker::{leashed, run_leashed};
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::{scratch_folder, test_command, unwritable};
use crate::Error;
use crate::key::Key;

/// Miscompiled code may never end. The command gets this many times what it took on the input.
const SLOWDOWN: u32 = 10;
const MOST_PRINTED: u64 = 2000;

pub struct UserTest {
    pub(super) command: String,
    /// The command gets at least this long. Zero is no limit.
    pub(super) patience: Duration,
    directory: PathBuf,
    /// The command with the path of `file` in its place.
    script: String,
    file: PathBuf,
    _scratch: TempDir,
    /// What the first run took, which is that on the input and has no limit.
    usual: Option<Duration>,
    /// Most runs change nothing, so the same text comes up again and again.
    known: FxHashMap<Key, Option<Failure>>,
}

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub way: Way,
    /// The start of what it printed, on either stream.
    pub printed: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Status(i32),
    Signal(i32),
    Timeout,
}

impl UserTest {
    /// `command` is for `sh`, and runs in `directory`. Fails if it is not clear where in it the
    /// path of the IR goes.
    pub fn new(command: &str, directory: &Path, patience: Duration) -> Result<Self, Error> {
        let command = command.trim().trim_end_matches(';').to_owned();
        if command.is_empty() {
            return Err(Error::Unsupported("the test command is empty".to_owned()));
        }
        let scratch = scratch_folder()?;
        let file = scratch.path().join("step.ll");
        let script = test_command::with_path(&command, &file.to_string_lossy());
        Ok(Self {
            command,
            patience,
            directory: directory.to_owned(),
            script: script.map_err(Error::Unsupported)?,
            file,
            _scratch: scratch,
            usual: None,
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

    /// None if the command passes.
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
        let mut command = leashed();
        command
            .args(["/bin/sh", "-c", &script, "sh"])
            .arg(&self.file);
        command.current_dir(&self.directory).stderr(Stdio::null());

        let limit = self.usual.filter(|_| !self.patience.is_zero());
        let limit = limit.map_or(Duration::MAX, |it| self.patience.max(it * SLOWDOWN));
        let start = Instant::now();
        let ran = tokio::time::timeout(limit, run_leashed(&mut command, MOST_PRINTED)).await;
        self.usual.get_or_insert(start.elapsed());
        let Ok(ran) = ran else {
            let (way, printed) = (Way::Timeout, String::new());
            return Ok(Some(Failure { way, printed }));
        };
        let unstarted = |error| Error::Unsupported(format!("cannot run the test command: {error}"));
        let (status, printed) = ran.map_err(unstarted)?;
        let way = match status.code() {
            Some(0) => return Ok(None),
            Some(code) => Way::Status(code),
            None => Way::Signal(status.signal().unwrap_or_default()),
        };
        let printed = String::from_utf8_lossy(&printed).trim_end().to_owned();
        Ok(Some(Failure { way, printed }))
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Way::Status(code) => write!(f, "exit status {code}"),
            Way::Signal(signal) => write!(f, "signal {signal}"),
            Way::Timeout => write!(f, "it did not end in time"),
        }
    }
}
