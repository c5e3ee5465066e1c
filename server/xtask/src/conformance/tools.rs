//! Runs passlens and LLVM's tools, and caches the output of LLVM's tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};
use passlens_engine::{Engine, Language, Settings};
use passlens_ide::{Code, Snapshot, Source};
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;
use xxhash_rust::xxh3::xxh3_128;

use crate::programs::build_server;

/// Some tests make `opt` run for ever.
const SECONDS: &str = "30";

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The LLVM to compare with. passlens uses the same, unless `PASSLENS_WORKER` is set.
    #[arg(long, default_value = "llvm-config-22")]
    llvm_config: PathBuf,
    /// The program to test. By default, a debug build of this checkout.
    #[arg(long)]
    passlens: Option<PathBuf>,
    /// A folder that keeps the answers of LLVM's tools for the next time.
    #[arg(long)]
    cache: Option<PathBuf>,
}

pub struct Tools {
    bindir: String,
    /// This is `None` if `PASSLENS_WORKER` is set.
    llvm_config: Option<PathBuf>,
    passlens: PathBuf,
    cache: Option<PathBuf>,
    pub engine: Engine,
    pub runtime: Runtime,
}

#[derive(Serialize, Deserialize)]
pub struct ToolOutput {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Tools {
    pub fn new(arguments: &Arguments, finds_miscompiles: bool) -> Result<Self> {
        let config = &arguments.llvm_config;
        let bindir = Command::new(config).arg("--bindir").output();
        let bindir =
            ToolOutput::from(bindir.with_context(|| format!("cannot run {}", config.display()))?);
        let passlens = (arguments.passlens.clone()).map_or_else(|| build_server(false), Ok)?;
        arguments.cache.iter().try_for_each(fs::create_dir_all)?;
        let llvm_config = std::env::var_os("PASSLENS_WORKER")
            .is_none()
            .then(|| config.clone());
        let runtime = Runtime::new()?;
        let settings = Settings {
            llvm_config: llvm_config.clone(),
            disabled_audits: (!finds_miscompiles)
                .then_some(Code::Miscompile)
                .into_iter()
                .chain(Code::OPTIONAL_AUDITS)
                .collect(),
            ..Settings::default()
        };
        let (engine, _) = runtime.block_on(async { Engine::new(settings) });
        Ok(Self {
            bindir: bindir.stdout.trim().to_owned(),
            llvm_config,
            passlens,
            cache: arguments.cache.clone(),
            engine,
            runtime,
        })
    }

    /// Runs `passlens ARGUMENTS FILE -- FLAGS`.
    pub fn passlens(&self, arguments: &[&str], file: &Path, flags: &[&str]) -> Result<ToolOutput> {
        let mut command = Command::new(&self.passlens);
        command.args(arguments).arg(file).arg("--").args(flags);
        command.envs(self.llvm_config.iter().map(|it| ("LLVM_CONFIG", it)));
        Ok(command.output()?.into())
    }

    /// Returns the snapshot that an editor would get of `file` once all results are in.
    pub fn settled(&self, file: &Path) -> Result<Snapshot> {
        let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
        let snapshot = self.runtime.block_on(async {
            self.engine
                .set_text(Source::new(file, None, text), Language::of(file));
            let snapshot = self.engine.settled(file).await;
            self.engine.close(file);
            snapshot
        });
        snapshot.context("the file was closed")
    }

    /// Runs a script that is given `file`, in an empty folder and with LLVM's tools first on
    /// `PATH`.
    pub fn shell(&self, script: &str, file: &Path) -> Result<ToolOutput> {
        self.filter(script, fs::read(file)?)
    }

    /// Does the same for a script that reads `input` from its standard input.
    pub fn filter(&self, script: &str, input: impl AsRef<[u8]>) -> Result<ToolOutput> {
        let key = [self.bindir.as_bytes(), script.as_bytes(), input.as_ref()].concat();
        let name = format!("{:x}", xxh3_128(&key));
        let cached = self.cache.as_ref().map(|it| it.join(name));
        let bytes = cached.as_ref().and_then(|it| fs::read(it).ok());
        if let Some(answer) = bytes.and_then(|it| serde_json::from_slice(&it).ok()) {
            return Ok(answer);
        }
        let folder = tempfile::tempdir()?;
        let mut command = Command::new("timeout");
        command.args([SECONDS, "bash", "-o", "pipefail", "-c", script]);
        let path = format!("{}:{}", self.bindir, std::env::var("PATH")?);
        command.env("PATH", path).env("TMPDIR", folder.path());
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let stdin = tempfile::NamedTempFile::new()?;
        fs::write(&stdin, input)?;
        command.current_dir(&folder).stdin(stdin.reopen()?);
        let answer = ToolOutput::from(command.output()?);
        if let Some(path) = cached {
            fs::write(path, serde_json::to_vec(&answer)?)?;
        }
        Ok(answer)
    }
}

impl From<Output> for ToolOutput {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            succeeded: output.status.success(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}
