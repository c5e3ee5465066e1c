//! The command line: its arguments, and what its exit status means.

mod bisect;
mod check;
mod debug;
mod diagnostics;
mod doctor;
mod fmt;
mod html;
mod progress;
mod reduce;
mod run;
mod target;
mod trace;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use passlens_engine::{Settings, limits};
use tokio::signal::unix::{SignalKind, signal};
use tracing::level_filters::LevelFilter;

/// Shows what LLVM's pass manager does to a file of IR.
#[derive(Parser)]
#[command(
    name = "passlens",
    version,
    after_help = "Exit status: 0 no error, 1 an error diagnostic, 2 wrong usage or set-up."
)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of all commands")]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Serve an editor, on standard input and output
    Lsp {
        /// Some editors pass this. It changes nothing
        #[arg(long)]
        stdio: bool,
    },
    /// Report the diagnostics of each file, for every pipeline in it
    Check(check::Check),
    /// Print the IR after the first pipeline, as `opt -S` prints it
    Run(run::Run),
    /// Show what each pass of the first pipeline did
    Trace(trace::Trace),
    /// Lay out `.pipeline` files
    Fmt(fmt::Fmt),
    /// Shrink the IR and the pipeline for as long as the same pass fails in the same way
    Reduce(reduce::Reduce),
    /// Find the first run of a pass after which a command fails
    Bisect(bisect::Bisect),
    /// Start gdb or lldb, stopped just before one run of a pass
    Debug(debug::Debug),
    /// Show which LLVM is in use, and build the worker if needed
    Doctor,
}

#[derive(Args)]
struct Options {
    /// The LLVM to use [default: LLVM_CONFIG, else the newest on PATH, else the bundled worker]
    #[arg(long, global = true, value_name = "PATH")]
    llvm_config: Option<PathBuf>,
    /// Load this pass plugin, and let files name it. May be repeated
    #[arg(long = "plugin", global = true, value_name = "PATH")]
    plugins: Vec<PathBuf>,
    /// Let pipelines read this file or folder, beside their own project. May be repeated
    #[arg(long, global = true, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// What `%NAME` stands for in a RUN line. May be repeated
    #[arg(long = "substitute", global = true, value_name = "NAME=TEXT", value_parser = substitution)]
    substitutions: Vec<(String, String)>,
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, help = format!(
        "The longest that one run of one pass may take, or 0 for no limit [default: {}]",
        limits::DEFAULT_TIMEOUT.as_secs()
    ))]
    timeout: Option<Duration>,
    /// The memory that one job may take, or 0 for no limit [default: follows the module's size]
    #[arg(long, global = true, value_name = "MIB")]
    memory: Option<u64>,
}

/// The gravest is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    /// There was an error diagnostic.
    Failed = 1,
    /// Wrong usage or set-up.
    Unusable = 2,
    /// As a shell reports Ctrl-C.
    Interrupted = 130,
}

impl Arguments {
    pub async fn execute(self) -> anyhow::Result<Status> {
        let settings = self.options.settings()?;
        match self.command {
            Command::Lsp { stdio: _ } => {
                let settings = Settings {
                    for_editor: true,
                    ..settings
                };
                Ok(match crate::lsp::serve(settings).await {
                    true => Status::Clean,
                    false => Status::Failed,
                })
            }
            Command::Check(check) => check.execute(settings).await,
            Command::Run(run) => run.execute(settings).await,
            Command::Trace(trace) => trace.execute(settings).await,
            Command::Fmt(fmt) => Ok(fmt.execute()),
            Command::Reduce(reduce) => reduce.execute(settings).await,
            Command::Bisect(bisect) => {
                let finished = interruptible(bisect.execute(settings)).await?;
                finished.unwrap_or(Ok(Status::Interrupted))
            }
            Command::Debug(debug) => debug.execute(settings).await,
            Command::Doctor => doctor::execute(settings).await,
        }
    }

    pub fn log_level(&self) -> LevelFilter {
        match self.command {
            // Editors keep the server's standard error as its log.
            Command::Lsp { .. } => LevelFilter::INFO,
            _ => LevelFilter::ERROR,
        }
    }
}

impl Options {
    fn settings(self) -> io::Result<Settings> {
        // A bare name would be looked for among the system's libraries.
        let plugins = self.plugins.iter().map(std::path::absolute);
        Ok(Settings {
            llvm_config: self.llvm_config,
            plugins: plugins.collect::<Result<_, _>>()?,
            substitutions: self.substitutions.into_iter().collect(),
            timeout: self.timeout.unwrap_or(limits::DEFAULT_TIMEOUT),
            readable: self.allow_read,
            memory_mib: self.memory,
            ..Settings::default()
        })
    }
}

/// Drops the work at a signal, so that its temporary files and other programs go too. None then.
async fn interruptible<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(tokio::select! {
        result = work => Some(result),
        _ = interrupt.recv() => None,
        _ = terminate.recv() => None,
    })
}

/// A reader that has read enough, as `head` does, must not change the exit status.
fn unless_reader_left(error: io::Error) -> io::Result<()> {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    }
}

/// Prints the error, if there is one.
pub fn exit_code(result: anyhow::Result<Status>) -> ExitCode {
    let status = result.unwrap_or_else(|error| {
        let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
        // As in `passlens run … | head`. A command that may yet fail does not get here.
        if cause == Some(io::ErrorKind::BrokenPipe) {
            return Status::Clean;
        }
        diagnostics::complain(format_args!("{error:#}"));
        Status::Unusable
    });
    ExitCode::from(status as u8)
}

fn substitution(argument: &str) -> Result<(String, String), &'static str> {
    let (name, text) = argument.split_once('=').unwrap_or_default();
    match name.strip_prefix('%').unwrap_or(name) {
        name if name.is_empty() || name.contains(char::is_whitespace) => {
            Err("expected NAME=TEXT, such as shlibdir=build/lib")
        }
        name => Ok((name.to_owned(), text.to_owned())),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok();
    let duration = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.ok_or("expected a number of seconds, such as 30 or 0.5")
}
