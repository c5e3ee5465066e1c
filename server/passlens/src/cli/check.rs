//! `passlens check`: the diagnostics of files and folders.

mod search;
mod tally;

use std::collections::HashSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Args, ValueEnum};
use futures::{StreamExt, stream};
use passlens_engine::{Engine, Language, ReadError, Settings, read_text};
use passlens_ide::{Code, Diagnostic, Llvm, Severity, Snapshot};

use self::search::Search;
use self::tally::{Commands, Tally};
use super::Status;
use super::diagnostics::{self, Format};
use super::progress::Progress;
use super::target::Overrides;

#[derive(Args)]
pub struct Check {
    /// Files, or folders to search for `.ir`, `.ll` and `.pipeline` files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// `json` prints one object a line
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The least severity that human output prints [default: all, with `info[lcssa]` only counted]
    #[arg(long, value_enum, value_name = "LEVEL")]
    severity: Option<Level>,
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

/// Each diagnostic of one file, with its text.
struct Checked {
    diagnostics: Vec<(Diagnostic, String)>,
    commands: Commands,
}

/// How many files may be done and waiting for a slow one, since they are printed in order.
const LOOKAHEAD: usize = 256;

impl Check {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        // A pattern such as `*` can name a link that a repository holds, to a folder above it.
        let is_folder = |it: &&PathBuf| it.is_dir() && !it.is_symlink();
        let settings = Settings {
            workspaces: self.files.iter().filter(is_folder).cloned().collect(),
            ..settings
        };
        let Search { files, failures } = Search::of(&self.files, &settings);
        let (mut status, mut tally) = (Status::Clean, Tally::default());
        for failure in failures {
            diagnostics::complain(failure);
            (status, tally.unreadable) = (Status::Unusable, tally.unreadable + 1);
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
        let mut told = HashSet::new();
        while let Some(checked) = checks.next().await {
            let checked = match checked {
                Ok(checked) => checked,
                Err(error) => {
                    diagnostics::complain(format_args!("{error:#}"));
                    (status, tally.unreadable) = (Status::Unusable, tally.unreadable + 1);
                    continue;
                }
            };
            tally.add_file(checked.commands);
            let mut printed = String::new();
            for (diagnostic, text) in checked.diagnostics {
                status = status.max(diagnostics::status(std::slice::from_ref(&diagnostic)));
                // A person is told once, and not for each file.
                let is_about_setup =
                    self.format == Format::Human && diagnostic.code == Code::Toolchain;
                // A `--plugin` that does not load stops every file, and is the command's own error.
                if is_about_setup && !engine.settings().plugins.is_empty() {
                    engine.verify_setup().await?;
                }
                if is_about_setup && !told.insert(diagnostic.message.clone()) {
                    continue;
                }
                let is_shown = self.shows(&diagnostic);
                tally.add(&diagnostic, is_shown);
                printed.extend(is_shown.then_some(text));
            }
            progress.print(anstream::stdout(), &printed)?;
            // Without a reader only the status matters, and it is known to be a failure.
            if progress.has_lost_reader() && status != Status::Clean {
                return Ok(status);
            }
        }
        drop(checks);
        engine.verify_setup().await?;
        progress.end().await;
        if self.format == Format::Human {
            progress.print(anstream::stderr(), &tally.summary())?;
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

/// All that there is to know about a text, which is not kept open.
pub async fn settle(engine: &Engine, path: &Path, text: String) -> anyhow::Result<Snapshot> {
    let source = passlens_ide::Source::new(path, None, text);
    engine.set_text(source, Language::of(path));
    let snapshot = engine.settled(path).await;
    engine.close(path);
    snapshot.context("the file was closed while it was checked")
}

async fn check(engine: Engine, path: PathBuf, format: Format) -> anyhow::Result<Checked> {
    let snapshot = match read_text(&path) {
        Ok((text, _)) => settle(&engine, &path, text).await?,
        Err(error @ ReadError::Io(_)) => anyhow::bail!("cannot read {}: {error}", path.display()),
        Err(error) => {
            let code = match error {
                ReadError::TooLarge => Code::Limit,
                _ => Code::Syntax,
            };
            let mut snapshot = engine.survey(&path, Language::Ir, String::new()).await;
            snapshot.notice = Some((code, format!("this file is not analysed: {error}")));
            snapshot
        }
    };
    let mut diagnostics = passlens_ide::diagnostics(&snapshot);
    // A person is told once, at the end, and not for each file.
    if format == Format::Human && matches!(snapshot.llvm, Llvm::Unavailable(_)) {
        diagnostics.retain(|it| it.code != Code::Toolchain);
    }
    let with_text = |diagnostic: Diagnostic| {
        let text = diagnostics::render(&snapshot, std::slice::from_ref(&diagnostic), format);
        (diagnostic, text)
    };
    Ok(Checked {
        diagnostics: diagnostics.into_iter().map(with_text).collect(),
        commands: Commands::of(&snapshot),
    })
}
