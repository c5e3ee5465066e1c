//! The command line: its subcommands and the options that they share.

mod bisect;
mod capture;
mod check;
mod compare;
mod debug;
mod diagnostics;
mod doctor;
mod exit;
mod fates;
mod fmt;
mod html;
mod progress;
mod reduce;
mod remarks;
mod run;
mod search;
mod table;
mod target;
mod trace;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use passlens_engine::{Settings, limits};

use tracing::level_filters::LevelFilter;

use exit::{Status, interruptible};

/// Shows what LLVM's pass manager does to a file of IR.
#[derive(Parser)]
#[command(
    name = "passlens",
    version,
    after_help = "Exit status: 0 if no error was found, 1 if one was, 2 for wrong usage or set-up."
)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of all commands")]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run the language server on standard input and output
    Lsp {
        /// Has no effect. Some editors pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Run every pipeline of each file, and report errors and warnings
    Check(check::Check),
    /// Print the IR after the first pipeline, as `opt -S` prints it
    Run(run::Run),
    /// Show what each pass of the first pipeline did
    Trace(trace::Trace),
    /// Print the optimisation remarks of the first pipeline, with their reasons and positions
    Remarks(remarks::Remarks),
    /// Show what the first pipeline did to each instruction, and to its inlined copies
    Fates(fates::Fates),
    /// Run a compiler, and write its IR before optimisation under a RUN line
    Capture(capture::Capture),
    /// Find the first pass run at which two LLVMs, two builds of a plugin or two pipelines differ
    Compare(compare::Compare),
    /// Format `.pipeline` files
    Fmt(fmt::Fmt),
    /// Shrink the IR and the pipeline for as long as the same pass fails in the same way
    Reduce(reduce::Reduce),
    /// Find the first pass run after which your test command fails
    Bisect(bisect::Bisect),
    /// Start gdb or lldb, stopped just before a pass runs
    Debug(debug::Debug),
    /// Show which LLVM is in use, and build the worker if needed
    Doctor,
}

#[derive(Args)]
struct Options {
    /// The llvm-config of the LLVM to use [default: LLVM_CONFIG, else the newest on PATH, else the
    /// bundled worker]
    #[arg(long, global = true, value_name = "PATH")]
    llvm_config: Option<PathBuf>,
    /// Load this pass plugin, and allow RUN lines and `.pipeline` files to load it. May be repeated
    #[arg(long = "plugin", global = true, value_name = "PATH")]
    plugins: Vec<PathBuf>,
    /// Allow pipelines to read this file or folder outside their project. May be repeated
    #[arg(long, global = true, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Replace `%NAME` in RUN lines with TEXT. May be repeated
    #[arg(long = "substitute", global = true, value_name = "NAME=TEXT", value_parser = substitution)]
    substitutions: Vec<(String, String)>,
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, help = format!(
        "Time limit for one pass on one IR unit, or 0 for none [default: {}]",
        limits::DEFAULT_TIMEOUT.as_secs()
    ))]
    timeout: Option<Duration>,
    /// Memory limit for one pipeline run, or 0 for none [default: grows with the module]
    #[arg(long, global = true, value_name = "MIB")]
    memory: Option<u64>,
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
                    true => Status::Success,
                    false => Status::Failed,
                })
            }
            Command::Check(check) => check.execute(settings).await,
            Command::Run(run) => run.execute(settings).await,
            Command::Trace(trace) => trace.execute(settings).await,
            Command::Remarks(remarks) => remarks.execute(settings).await,
            Command::Fates(fates) => fates.execute(settings).await,
            Command::Capture(capture) => {
                let finished = interruptible(capture.execute(settings)).await?;
                finished.unwrap_or(Ok(Status::Interrupted))
            }
            Command::Compare(compare) => compare.execute(settings).await,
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
        // The dynamic loader would look for a bare name among the system's libraries.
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

/// Converts the result of a command to an exit code, and prints its error if it has one.
pub fn exit_code(result: anyhow::Result<Status>) -> ExitCode {
    let status = result.unwrap_or_else(|error| {
        let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
        // This happens in `passlens run … | head`. Commands that can still fail after they have
        // printed ignore the broken pipe themselves.
        if cause == Some(io::ErrorKind::BrokenPipe) {
            return Status::Success;
        }
        diagnostics::print_error(format_args!("{error:#}"));
        Status::UsageError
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
