//! `passlens check` prints the diagnostics of files and folders.

mod baseline;
mod sarif;
mod summary;

use std::collections::HashSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use futures::StreamExt;
use passlens_engine::{Engine, Language, ReadError, Settings};
use passlens_ide::{Code, Diagnostic, Llvm, Severity, Source};

use self::baseline::Baseline;
use self::sarif::SarifLog;
use self::summary::{CheckSummary, CommandCounts};
use super::diagnostics::{self, Format};
use super::exit::Status;
use super::progress::Progress;
use super::search::{Files, Search};
use super::target::{Overrides, settle};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    files: Files,
    /// The output format. `json` prints one object per line, and `sarif` one log of SARIF 2.1.0
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
    /// Print only diagnostics of at least this severity, in human output and in SARIF [default:
    /// all, but human output only counts `info[lcssa]`]
    #[arg(long, value_enum, value_name = "LEVEL")]
    severity: Option<Level>,
    /// Report only what is not in this file, which is an earlier output of `--format json`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Switch on the audit with this diagnostic code, such as `debug-location`. May be repeated
    #[arg(long, value_name = "NAME", value_parser = Code::of_audit)]
    audit: Vec<Code>,
    /// Switch off the audit with this diagnostic code, such as `miscompile`. May be repeated
    #[arg(long, value_name = "NAME", value_parser = Code::of_audit)]
    no_audit: Vec<Code>,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum CheckFormat {
    #[default]
    Human,
    Json,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    Warning,
    #[value(alias = "information")]
    Info,
    Hint,
}

/// Holds each diagnostic of one file with its rendered text.
struct FileResult {
    path: PathBuf,
    diagnostics: Vec<(Diagnostic, String)>,
    commands: CommandCounts,
}

/// What has been reported so far.
#[derive(Default)]
struct Report {
    status: Status,
    summary: CheckSummary,
    baseline: Baseline,
    sarif: SarifLog,
    setup_problems: HashSet<String>,
}

impl Report {
    fn add_failure(&mut self, message: String) {
        diagnostics::print_error(&message);
        self.status = Status::UsageError;
        self.summary.unreadable += 1;
        self.sarif.add_failure(message);
    }
}

impl Check {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let mut settings = self.overrides.apply(self.files.apply(settings));
        for (audits, is_on) in [(&self.audit, true), (&self.no_audit, false)] {
            audits
                .iter()
                .for_each(|&it| settings.switch_audit(it, is_on));
        }
        let mut report = Report::default();
        if let Some(path) = &self.baseline {
            report.baseline = Baseline::read(path)?;
        }
        let Search { files, failures } = self.files.search(&settings);
        failures.into_iter().for_each(|it| report.add_failure(it));
        let (engine, events) = Engine::new(settings);
        engine.look_for_llvm();
        let mut progress = Progress::show(events);
        let is_sarif = self.format == CheckFormat::Sarif;
        if is_sarif {
            progress.print(anstream::stdout(), &SarifLog::start())?;
        }
        if let Err(error) = self
            .check_all(&engine, &files, &progress, &mut report)
            .await
        {
            report.sarif.add_failure(format!("{error:#}"));
            progress.print(
                anstream::stdout(),
                &String::from_iter(is_sarif.then(|| report.sarif.end())),
            )?;
            return Err(error);
        }
        progress.end().await;
        if is_sarif {
            progress.print(anstream::stdout(), &report.sarif.end())?;
        }
        if self.format != CheckFormat::Json && !progress.is_pipe_broken() {
            progress.print(anstream::stderr(), &report.summary.text())?;
        }
        Ok(report.status)
    }

    async fn check_all(
        &self,
        engine: &Engine,
        files: &[PathBuf],
        progress: &Progress,
        report: &mut Report,
    ) -> anyhow::Result<()> {
        let mut checks = self.files.each(files, progress, |path| {
            check(engine.clone(), path, self.format)
        });
        while let Some(checked) = checks.next().await {
            let checked = match checked {
                Ok(checked) => checked,
                Err(error) => {
                    report.add_failure(format!("{error:#}"));
                    continue;
                }
            };
            // A `--plugin` that does not load stops every file, and is the command's own error.
            let is_about_setup = checked
                .diagnostics
                .iter()
                .any(|it| it.0.code == Code::Toolchain);
            if is_about_setup
                && self.format == CheckFormat::Human
                && !engine.settings().plugins.is_empty()
            {
                engine.verify_setup().await?;
            }
            progress.print(anstream::stdout(), &self.report_file(checked, report))?;
            // Once nobody reads the output, only the status matters, and it is already a failure.
            if progress.is_pipe_broken() && report.status != Status::Success {
                return Ok(());
            }
        }
        if !files.is_empty() {
            engine.verify_setup().await?;
        }
        Ok(())
    }

    /// Returns the text to print for one file.
    fn report_file(&self, mut checked: FileResult, report: &mut Report) -> String {
        report.summary.add_file(checked.commands);
        report.summary.known += report
            .baseline
            .remove_known(&checked.path, &mut checked.diagnostics);
        let mut printed = String::new();
        for (diagnostic, text) in checked.diagnostics {
            report.status = report
                .status
                .max(diagnostics::status(std::slice::from_ref(&diagnostic)));
            // Human output reports a problem of the set-up once, not for each file.
            let is_about_setup =
                self.format == CheckFormat::Human && diagnostic.code == Code::Toolchain;
            if is_about_setup && !report.setup_problems.insert(diagnostic.message.clone()) {
                continue;
            }
            let is_shown = self.shows(&diagnostic);
            report.summary.add(&diagnostic, is_shown);
            if is_shown && self.format == CheckFormat::Sarif {
                printed += report.sarif.separator();
            }
            printed.extend(is_shown.then_some(text));
        }
        printed
    }

    fn shows(&self, diagnostic: &Diagnostic) -> bool {
        let least = match self.severity {
            _ if self.format == CheckFormat::Json => Severity::Hint,
            None if self.format == CheckFormat::Sarif => Severity::Hint,
            // Valid input is seldom in LCSSA form, and saying so would bury what passes do wrong.
            None if diagnostic.code == Code::Lcssa && diagnostic.pass.is_none() => {
                Severity::Warning
            }
            None | Some(Level::Hint) => Severity::Hint,
            Some(Level::Info) => Severity::Information,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Error) => Severity::Error,
        };
        diagnostic.severity <= least
    }
}

async fn check(engine: Engine, path: PathBuf, format: CheckFormat) -> anyhow::Result<FileResult> {
    let snapshot = match engine.read_source(&path).await {
        Ok(source) => settle(&engine, source).await?,
        Err(error @ ReadError::Io(_)) => anyhow::bail!("cannot read {}: {error}", path.display()),
        Err(error) => {
            let code = match error {
                ReadError::TooLarge => Code::Limit,
                _ => Code::Syntax,
            };
            let nothing = Source::new(&path, None, String::new());
            let mut snapshot = engine.snapshot_without_jobs(nothing, Language::Ir).await;
            snapshot.not_analysed = Some((code, format!("this file is not analysed: {error}")));
            snapshot
        }
    };
    let mut diagnostics = passlens_ide::diagnostics(&snapshot);
    // Human output reports a missing LLVM once, at the end.
    if format == CheckFormat::Human && matches!(snapshot.llvm, Llvm::Unavailable(_)) {
        diagnostics.retain(|it| it.code != Code::Toolchain);
    }
    let with_text = |diagnostic: Diagnostic| {
        let render =
            |format| diagnostics::render(&snapshot, std::slice::from_ref(&diagnostic), format);
        let text = match format {
            CheckFormat::Human => render(Format::Human),
            CheckFormat::Json => render(Format::Json),
            CheckFormat::Sarif => sarif::result(&diagnostics::json(&snapshot, &diagnostic)),
        };
        (diagnostic, text)
    };
    Ok(FileResult {
        path,
        diagnostics: diagnostics.into_iter().map(with_text).collect(),
        commands: CommandCounts::of(&snapshot),
    })
}
