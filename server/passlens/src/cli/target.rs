//! Opens the file that a subcommand works on, and reports its diagnostics and results.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use clap::Args;
use passlens_engine::{
    Engine, Error, Language, Project, Session, Settings, UserTest, write_atomically,
};
use passlens_ide::trace::RunView;
use passlens_ide::{Code, Severity, Snapshot, Source};
use passlens_protocol::{Outcome, RefusedAccess};
use passlens_syntax::{Invocation, Tool};

use super::diagnostics::{self, Format};
use super::exit::Status;
use super::progress::Progress;

#[derive(Args)]
pub struct FileArguments {
    /// A `.ir`, `.ll` or `.mir` file with a RUN line of `opt` or `llc`, a `.pipeline` file, or bitcode
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Args)]
pub struct Overrides {
    /// Run this pipeline instead of the file's own
    #[arg(long, value_name = "TEXT")]
    passes: Option<String>,
    /// Flags of `opt` or `llc`, added to those of each pipeline
    #[arg(last = true, value_name = "OPT_FLAGS")]
    flags: Vec<String>,
}

/// A file that has been parsed, and on which no pipeline has run yet.
pub struct OpenFile {
    pub engine: Engine,
    pub snapshot: Snapshot,
    pub progress: Progress,
}

impl Overrides {
    pub fn apply(&self, settings: Settings) -> Settings {
        Settings {
            passes: self.passes.clone(),
            flags: self.flags.clone(),
            ..settings
        }
    }
}

impl FileArguments {
    /// Opens the file with only its first pipeline. Fails if LLVM is unusable or there is no
    /// pipeline.
    pub async fn open(&self, settings: Settings) -> anyhow::Result<OpenFile> {
        let mut opened = self.open_without_llvm_info(settings).await?;
        opened.engine.wait_for_llvms(&mut opened.snapshot).await?;
        Ok(opened)
    }

    /// Does the same faster, for a command that never reads the snapshot's `llvm`.
    pub async fn open_without_llvm_info(&self, settings: Settings) -> anyhow::Result<OpenFile> {
        let settings = Settings {
            first_pipeline_only: true,
            ..settings
        };
        self.open_all(settings).await
    }

    /// Opens the file with all of its pipelines, and without waiting for LLVM's list of passes.
    pub async fn open_all(&self, settings: Settings) -> anyhow::Result<OpenFile> {
        let (engine, events) = Engine::new(self.overrides.apply(settings));
        engine.look_for_llvm();
        let progress = Progress::show(events);
        let name = self.file.display();
        let admitted = Project::check_named_file(&self.file, &engine.settings());
        admitted.with_context(|| format!("cannot read {name}"))?;
        let source = engine.read_source(&self.file).await;
        let source = source.with_context(|| format!("cannot read {name}"))?;
        let snapshot = engine
            .snapshot_without_jobs(source, Language::of(&self.file))
            .await;
        let fallbacks = passlens_ide::toolchain::fallback_diagnostics(&snapshot);
        let warnings = diagnostics::render(&snapshot, &fallbacks, Format::Human);
        progress.print(anstream::stderr(), &warnings)?;
        engine.verify_setup().await?;
        if let Some((_, not_analysed)) = &snapshot.not_analysed {
            bail!("{name}: {not_analysed}");
        }
        if snapshot.pipelines.is_empty() {
            let line = match snapshot.mir() {
                Some(_) => "# RUN: llc -run-pass=… %s -o -",
                None => "; RUN: opt -passes=… %s",
            };
            bail!("{name} has no pipeline: add a line `{line}`, or give --passes");
        }
        Ok(OpenFile {
            engine,
            snapshot,
            progress,
        })
    }
}

impl OpenFile {
    pub fn invocation(&self) -> &Invocation {
        &self.snapshot.pipelines[0].invocation
    }

    /// Starts a session on the first input of the first pipeline, with that pipeline's flags.
    pub async fn session(&self) -> Result<Session, Error> {
        self.engine.session(&self.snapshot, 0, 0).await
    }

    /// Runs the pipeline with every audit, as `check` does.
    pub async fn settled(&self) -> anyhow::Result<Snapshot> {
        settle(&self.engine, self.snapshot.source.clone()).await
    }

    /// Runs the pipeline, and then follows every function through it. Without a result, it
    /// says why and returns the status.
    pub async fn follow(
        &self,
        snapshot: &Snapshot,
    ) -> anyhow::Result<Result<Arc<Outcome>, Status>> {
        let Some(view) =
            RunView::of_whole_module(snapshot, 0, 0).filter(|it| !it.outcome.runs.is_empty())
        else {
            return match self.report_errors(snapshot)? {
                Status::Success => bail!("no pass ran, and `passlens check` says why"),
                status => Ok(Err(status)),
            };
        };
        ensure!(
            self.invocation().tool == Tool::Opt,
            "this needs a RUN line of `opt`, or --passes"
        );
        Ok(Ok(self.engine.follow(view).await?))
    }

    /// Prepares a test command, and prints it as it will be run, so that the user sees a misplaced
    /// path.
    pub fn user_test(&self, command: &str) -> anyhow::Result<UserTest> {
        let timeout = self.engine.settings().timeout;
        let test = UserTest::new(command, self.invocation(), Path::new("."), timeout)?;
        let line = format!("Each test runs: {}\n", test.script());
        self.progress.print(anstream::stderr(), &line)?;
        Ok(test)
    }

    /// Prints on standard error what a job tried and was not allowed to do.
    pub fn report_refusals(&self, refused: &[&RefusedAccess]) -> anyhow::Result<()> {
        let warnings = passlens_ide::run::refusals(self.invocation(), refused);
        let text = diagnostics::render(&self.snapshot, &warnings, Format::Human);
        Ok(self.progress.print(anstream::stderr(), &text)?)
    }

    /// Prints the errors of a settled snapshot on standard error.
    pub fn report_errors(&self, snapshot: &Snapshot) -> anyhow::Result<Status> {
        let mut errors = passlens_ide::diagnostics(snapshot);
        // Only `check` judges the CHECK lines.
        errors.retain(|it| it.severity == Severity::Error && it.code != Code::CheckLine);
        let text = diagnostics::render(snapshot, &errors, Format::Human);
        self.progress.print(anstream::stderr(), &text)?;
        Ok(diagnostics::status(&errors))
    }

    /// Says what the pipeline asked for and did not get, such as a timing report or a file.
    pub fn report_omissions(&self, snapshot: &Snapshot) -> anyhow::Result<()> {
        let mut notes = passlens_ide::diagnostics(snapshot);
        notes.retain(|it| {
            matches!(it.severity, Severity::Warning | Severity::Information)
                && matches!(it.code, Code::Unsupported | Code::Untrusted | Code::Limit)
        });
        let text = diagnostics::render(snapshot, &notes, Format::Human);
        Ok(self.progress.print(anstream::stderr(), &text)?)
    }

    /// Explains why the pipeline gave no result, with diagnostics if there are any and else with
    /// `error`.
    pub async fn explain(&self, error: Error) -> anyhow::Result<Status> {
        use passlens_protocol::TerminationCause::{JobTimeout, Timeout};
        match &error {
            Error::Setup(_) | Error::WorkerLost(_) | Error::Unsupported(_) => {
                return Err(error.into());
            }
            // Running the pipeline again for its diagnostics would time out again.
            Error::Terminated(termination) if matches!(termination.cause, Timeout | JobTimeout) => {
            }
            _ => match self.report_errors(&self.settled().await?)? {
                Status::Success => {}
                status => return Ok(status),
            },
        }
        diagnostics::print_error(error);
        Ok(Status::Failed)
    }
}

/// Analyses a text to the end, and closes it again.
pub async fn settle(engine: &Engine, source: Source) -> anyhow::Result<Snapshot> {
    let path = source.path.clone();
    engine.set_text(source, Language::of(&path));
    let snapshot = engine.settled(&path).await;
    engine.close(&path);
    snapshot.context("the file was closed while it was checked")
}

/// Writes atomically to the file of `-o`, or else to standard output.
pub fn write_output(path: Option<&Path>, bytes: &[u8]) -> anyhow::Result<()> {
    match path.filter(|it| *it != Path::new("-")) {
        Some(path) => write_atomically(path, bytes)
            .with_context(|| format!("cannot write {}", path.display())),
        None => {
            let mut stdout = io::stdout().lock();
            Ok(stdout.write_all(bytes).and_then(|()| stdout.flush())?)
        }
    }
}
