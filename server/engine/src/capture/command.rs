//! Holds a compiler's command line, and runs it.

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use passlens_worker::{kill_on_parent_exit, on_path};

#[derive(Clone, Debug)]
pub struct CompilerCommand {
    pub(super) directory: PathBuf,
    pub(super) environment: Vec<(String, String)>,
    /// The program comes first.
    pub(super) words: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    /// The compiler failed, and printed this.
    #[error("{0}")]
    Compiler(String),
    #[error("{0}")]
    Other(String),
}

/// These programs run the compiler that follows them.
const LAUNCHERS: [&str; 5] = ["env", "ccache", "sccache", "distcc", "icecc"];

/// Each run of the compiler gets this time for `__TIME__`, or their results would differ.
static SOURCE_DATE: LazyLock<String> = LazyLock::new(|| {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    std::env::var("SOURCE_DATE_EPOCH").unwrap_or(now.to_string())
});

impl CompilerCommand {
    pub fn new(directory: &Path, words: Vec<String>) -> Self {
        Self {
            directory: directory.to_owned(),
            environment: Vec::new(),
            words,
        }
    }

    /// Takes off a compiler cache, which would store or skip the compilation, and the settings of
    /// variables. It also reads response files, whose flags matter as much as the others.
    pub(super) fn without_launchers(mut self) -> Result<Self, CaptureError> {
        loop {
            let first = self.words.first();
            let first =
                first.ok_or_else(|| CaptureError::Other("the command has no compiler".into()))?;
            match first.split_once('=').filter(|it| !it.0.contains('/')) {
                Some((name, value)) => self.environment.push((name.into(), value.into())),
                None if LAUNCHERS.contains(&self.program_name()) => {}
                None => break,
            }
            self.words.remove(0);
        }
        let is_rustc = self.program_name().starts_with("rustc");
        let expand = |word: &String| {
            let text =
                std::fs::read_to_string(self.directory.join(word.strip_prefix('@')?)).ok()?;
            match is_rustc {
                true => Some(text.lines().map(str::to_owned).collect()),
                false => shlex::split(&text),
            }
        };
        self.words = self
            .words
            .iter()
            .flat_map(|it| expand(it).unwrap_or_else(|| vec![it.clone()]))
            .collect();
        Ok(self)
    }

    pub(super) fn program_name(&self) -> &str {
        self.words[0].rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn program_path(&self) -> Option<PathBuf> {
        match self.words[0].contains('/') {
            true => Some(self.directory.join(&self.words[0])).filter(|it| it.is_file()),
            false => on_path(&self.words[0]),
        }
    }

    /// Returns the same program with other arguments.
    pub(super) fn with_arguments<T: Into<String>>(
        &self,
        arguments: impl IntoIterator<Item = T>,
    ) -> Self {
        let words = [self.words[0].clone()]
            .into_iter()
            .chain(arguments.into_iter().map(Into::into));
        Self {
            words: words.collect(),
            ..self.clone()
        }
    }

    pub(super) fn and<T: Into<String>>(&self, arguments: impl IntoIterator<Item = T>) -> Self {
        let mut longer = self.clone();
        longer.words.extend(arguments.into_iter().map(Into::into));
        longer
    }

    /// Dropping the future kills the compiler.
    pub(super) async fn output(&self) -> Result<Output, CaptureError> {
        let failed =
            |why: String| CaptureError::Other(format!("cannot run `{}`: {why}", self.words[0]));
        let program = self
            .program_path()
            .ok_or_else(|| failed("there is no such program".into()))?;
        let mut command = kill_on_parent_exit();
        command
            .arg(program)
            .args(&self.words[1..])
            .current_dir(&self.directory);
        command.env("SOURCE_DATE_EPOCH", &*SOURCE_DATE);
        // rustc would write a file about its crash.
        command
            .envs(self.environment.iter().cloned())
            .env("RUSTC_ICE", "0");
        let run = async {
            let mut child = command
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            let _keep_alive = child.stdin.take();
            child.wait_with_output().await
        };
        run.await.map_err(|it| failed(it.to_string()))
    }

    /// Returns what the command prints on both streams, and fails with that if the command does.
    pub(super) async fn printed(&self) -> Result<String, CaptureError> {
        let output = self.output().await?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.success() {
            true => Ok(text),
            false if text.is_empty() => Err(CaptureError::Other(format!(
                "`{}` failed ({})",
                self.words[0], output.status
            ))),
            false => Err(CaptureError::Compiler(text)),
        }
    }
}

impl From<std::io::Error> for CaptureError {
    fn from(error: std::io::Error) -> Self {
        CaptureError::Other(format!("cannot use a temporary file: {error}"))
    }
}
