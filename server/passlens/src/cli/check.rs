//! `passlens check` prints the diagnostics of files and folders.

mod search;
mod summary;

use std::collections::HashSet;
use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use futures::{StreamExt, stream};
use passlens_engine::{Engine, Language, ReadError, Settings, read_text};
use passlens_ide::{Code, Diagnostic, Llvm, Severity};

use self::search::Search;
use self::summary::{CheckSummary, CommandCounts};
use super::diagnostics::{self, Format};
use super::exit::Status;
use super::progress::Progress;
use super::target::{Overrides, settle};

#[derive(Args)]
pub struct Check {
    /// Files, or folders to search for `.ir`, `.ll`, `.mir` and `.pipeline` files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The output format. `json` prints one object per line
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print only diagnostics of at least this severity, in human output [default: all, but
    /// `info[lcssa]` is only counted]
    #[arg(long, value_enum, value_name = "LEVEL")]
    severity: Option<Level>,
    /// Switch on the audit with this diagnostic code. May be repeated
    #[arg(long, value_name = "NAME", value_parser = Code::of_audit)]
    audit: Vec<Code>,
    /// Switch off the audit with this diagnostic code, such as `miscompile`. May be repeated
    #[arg(long, value_name = "NAME", value_parser = Code::of_audit)]
    no_audit: Vec<Code>,
    #[command(flatten)]
    overrides: Overrides,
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
    diagnostics: Vec<(Diagnostic, String)>,
    commands: CommandCounts,
}

/// Files are printed in order, so up to this many finished ones may wait for a slow one.
const LOOKAHEAD: usize = 256;

impl Check {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        // A symlink does not become a workspace, since a pattern such as `*` can match a link in a
        // repository that points to a folder above it.
        let is_folder = |it: &&PathBuf| it.is_dir() && !it.is_symlink();
        let mut settings = Settings {
            workspaces: self.files.iter().filter(is_folder).cloned().collect(),
            ..settings
        };
        for (audits, is_on) in [(&self.audit, true), (&self.no_audit, false)] {
            audits
                .iter()
                .for_each(|&it| settings.switch_audit(it, is_on));
        }
        let Search { files, failures } = Search::of(&self.files, &settings);
        let (mut status, mut summary) = (Status::Success, CheckSummary::default());
        for failure in failures {
            diagnostics::print_error(failure);
            (status, summary.unreadable) = (Status::UsageError, summary.unreadable + 1);
        }
        if files.is_empty() {
            return Ok(status);
        }
        let (engine, events) = Engine::new(self.overrides.apply(settings));
        let mut progress = Progress::show(events);
        progress.count_files(files.len());

        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let turns = tokio::sync::Semaphore::new(cores + 1);
        let checks = stream::iter(&files).map(|path| async {
            let _turn = turns.acquire().await;
            let checked = tokio::spawn(check(engine.clone(), path.clone(), self.format)).await;
            progress.finish_file();
            checked?
        });
        let mut checks = checks.buffered(LOOKAHEAD);
        let mut reported = HashSet::new();
        while let Some(checked) = checks.next().await {
            let checked = match checked {
                Ok(checked) => checked,
                Err(error) => {
                    diagnostics::print_error(format_args!("{error:#}"));
                    (status, summary.unreadable) = (Status::UsageError, summary.unreadable + 1);
                    continue;
                }
            };
            summary.add_file(checked.commands);
            let mut printed = String::new();
            for (diagnostic, text) in checked.diagnostics {
                status = status.max(diagnostics::status(std::slice::from_ref(&diagnostic)));
                // Human output reports a problem of the set-up once, not for each file.
                let is_about_setup =
                    self.format == Format::Human && diagnostic.code == Code::Toolchain;
                // A `--plugin` that does not load stops every file, and is the command's own error.
                if is_about_setup && !engine.settings().plugins.is_empty() {
                    engine.verify_setup().await?;
                }
                if is_about_setup && !reported.insert(diagnostic.message.clone()) {
                    continue;
                }
                let is_shown = self.shows(&diagnostic);
                summary.add(&diagnostic, is_shown);
                printed.extend(is_shown.then_some(text));
            }
            progress.print(anstream::stdout(), &printed)?;
            // Once nobody reads the output, only the status matters, and it is already a failure.
            if progress.is_pipe_broken() && status != Status::Success {
                return Ok(status);
            }
        }
        drop(checks);
        engine.verify_setup().await?;
        progress.end().await;
        if self.format == Format::Human {
            progress.print(anstream::stderr(), &summary.text())?;
        }
        Ok(status)
    }

    fn shows(&self, diagnostic: &Diagnostic) -> bool {
        let least = match self.severity {
            _ if self.format != Format::Human => Severity::Hint,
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

async fn check(engine: Engine, path: PathBuf, format: Format) -> anyhow::Result<FileResult> {
    let snapshot = match read_text(&path) {
        Ok((text, _)) => settle(&engine, &path, text).await?,
        Err(error @ ReadError::Io(_)) => anyhow::bail!("cannot read {}: {error}", path.display()),
        Err(error) => {
            let code = match error {
                ReadError::TooLarge => Code::Limit,
                _ => Code::Syntax,
            };
            let mut snapshot = engine
                .snapshot_without_jobs(&path, Language::Ir, String::new())
                .await;
            snapshot.not_analysed = Some((code, format!("this file is not analysed: {error}")));
            snapshot
        }
    };
    let mut diagnostics = passlens_ide::diagnostics(&snapshot);
    // Human output reports a missing LLVM once, at the end.
    if format == Format::Human && matches!(snapshot.llvm, Llvm::Unavailable(_)) {
        diagnostics.retain(|it| it.code != Code::Toolchain);
    }
    let with_text = |diagnostic: Diagnostic| {
        let text = diagnostics::render(&snapshot, std::slice::from_ref(&diagnostic), format);
        (diagnostic, text)
    };
    Ok(FileResult {
        diagnostics: diagnostics.into_iter().map(with_text).collect(),
        commands: CommandCounts::of(&snapshot),
    })
}
