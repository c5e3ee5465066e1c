//! The file that a command works on, and the first pipeline of that file.

use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::Args;
use passlens_engine::{Engine, Error, Language, Project, Session, Settings, read_text};
use passlens_ide::{Code, Severity, Snapshot};
use passlens_protocol::Refusal;
use passlens_syntax::Invocation;

use super::diagnostics::{self, Format};
use super::progress::Progress;
use super::{Status, check};

#[derive(Args)]
pub struct Target {
    /// A `.ir` or `.ll` file with a RUN line of `opt`, or a `.pipeline` file
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Args)]
pub struct Overrides {
    /// Run this pipeline in place of the file's own
    #[arg(long, value_name = "TEXT")]
    passes: Option<String>,
    /// Flags of `opt`, added to those of each pipeline
    #[arg(last = true, value_name = "OPT_FLAGS")]
    flags: Vec<String>,
}

/// A file on which nothing has been run yet.
pub struct Opened {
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

impl Target {
    /// Fails if LLVM is not usable, or if the file has no pipeline.
    pub async fn open(&self, settings: Settings) -> anyhow::Result<Opened> {
        let mut opened = self.open_without_catalogue(settings).await?;
        opened.engine.describe_llvms(&mut opened.snapshot).await?;
        Ok(opened)
    }

    /// Quicker, for a command that never reads the snapshot's `llvm`.
    pub async fn open_without_catalogue(&self, settings: Settings) -> anyhow::Result<Opened> {
        let settings = Settings {
            first_pipeline_only: true,
            ..settings
        };
        self.open_all(settings).await
    }

    /// The same, with all of the file's pipelines.
    pub async fn open_all(&self, settings: Settings) -> anyhow::Result<Opened> {
        let (engine, events) = Engine::new(self.overrides.apply(settings));
        let progress = Progress::show(events);
        let name = self.file.display();
        let admitted = Project::admit_named(&self.file, &engine.settings());
        let read = admitted.and_then(|()| read_text(&self.file));
        let (text, _) = read.with_context(|| format!("cannot read {name}"))?;
        let language = Language::of(&self.file);
        let snapshot = engine.survey(&self.file, language, text).await;
        let fallbacks = passlens_ide::toolchain::fallbacks(&snapshot);
        let warnings = diagnostics::render(&snapshot, &fallbacks, Format::Human);
        progress.print(anstream::stderr(), &warnings)?;
        engine.verify_setup().await?;
        if let Some((_, notice)) = &snapshot.notice {
            bail!("{name}: {notice}");
        }
        if snapshot.pipelines.is_empty() {
            bail!("{name} has no pipeline: add a line `; RUN: opt -passes=… %s`, or give --passes");
        }
        Ok(Opened {
            engine,
            snapshot,
            progress,
        })
    }
}

impl Opened {
    pub fn invocation(&self) -> &Invocation {
        &self.snapshot.pipelines[0].invocation
    }

    /// The pipeline's first input, under its flags.
    pub async fn session(&self) -> Result<Session, Error> {
        self.engine.session(&self.snapshot, 0, 0).await
    }

    /// Runs the pipeline with every audit, as `check` does.
    pub async fn settled(&self) -> anyhow::Result<Snapshot> {
        let source = &self.snapshot.source;
        check::settle(&self.engine, &source.path, String::clone(&source.text)).await
    }

    /// Prints on standard error what a job tried and was not allowed to do.
    pub fn report_refusals(&self, refused: &[&Refusal]) -> anyhow::Result<()> {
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

    /// Says why the pipeline gave no result: in diagnostics if there are any, else by `error`.
    pub async fn explain(&self, error: Error) -> anyhow::Result<Status> {
        use passlens_protocol::DeathCause::{JobTimeout, Timeout};
        match &error {
            Error::Setup(_) | Error::Lost(_) | Error::Unsupported(_) => return Err(error.into()),
            // That would take as long again.
            Error::Died(death) if matches!(death.cause, Timeout | JobTimeout) => {}
            _ => match self.report_errors(&self.settled().await?)? {
                Status::Clean => {}
                status => return Ok(status),
            },
        }
        diagnostics::complain(error);
        Ok(Status::Failed)
    }
}
