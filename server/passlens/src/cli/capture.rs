//! `passlens capture` writes a compiler's IR before optimisation, under a RUN line.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{ArgGroup, Args};
use passlens_engine::{CaptureError, CompilerCommand, Engine, Settings};

use super::exit::Status;
use super::progress::Progress;
use super::target::write_output;

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).args(["source", "command"])))]
pub struct Capture {
    /// A source file that a `compile_commands.json` or a Cargo package knows
    source: Option<PathBuf>,
    /// Write to this file, which is left as it was if the compiler fails
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Add line tables if the command has no debug info, so that remarks have source positions
    #[arg(long)]
    lines: bool,
    /// A command of clang or rustc
    #[arg(last = true, value_name = "COMPILER")]
    command: Vec<String>,
}

impl Capture {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let Err(error) = self.capture(settings).await else {
            return Ok(Status::Success);
        };
        let Some(CaptureError::Compiler(printed)) = error.downcast_ref() else {
            return Err(error);
        };
        anstream::stderr().write_all(printed.as_bytes())?;
        Ok(Status::UsageError)
    }

    async fn capture(&self, mut settings: Settings) -> anyhow::Result<()> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let command = match &self.source {
            None => CompilerCommand::new(&here, self.command.clone()),
            Some(source) => CompilerCommand::of_source(source).await?.with_context(|| {
                format!(
                    "no compile_commands.json or Cargo package knows {0}: give the command, as in \
                     `passlens capture -- clang -O2 -c {0}`",
                    source.display()
                )
            })?,
        };
        let compilation = command.inspect(self.lines).await?;
        let real = |it: &Path| it.canonicalize().ok();
        ensure!(
            self.output
                .as_deref()
                .and_then(real)
                .is_none_or(|it| Some(it) != real(&compilation.source)),
            "-o names the source file, which would be overwritten"
        );
        // The user's own command loads these plugins, and comes with this LLVM.
        let program = compilation.opt_program(&settings);
        settings
            .allowed_plugins
            .extend(compilation.plugins.iter().cloned());
        settings
            .allowed_llvms
            .extend(program.llvm_config.clone().map(|it| (it, true)));
        let (engine, events) = Engine::new(settings);
        let progress = Progress::show(events);
        let path = here.join(self.output.as_deref().unwrap_or(Path::new("captured.ll")));
        let capture = engine.capture(&compilation, &program, &path).await?;
        write_output(self.output.as_deref(), capture.text.as_bytes())?;

        let label = if capture.is_faithful { "" } else { "warning: " };
        let mut notes = format!("{label}{}\n", capture.verdict);
        let plugins = compilation.plugins.iter().map(|it| ("--plugin", it));
        let options = plugins.chain(program.llvm_config.iter().map(|it| ("--llvm-config", it)));
        let options =
            String::from_iter(options.map(|(flag, path)| format!(" {flag} {}", path.display())));
        if let Some(output) = self
            .output
            .as_ref()
            .filter(|_| capture.fails || !options.is_empty())
        {
            notes += &format!("Next, run `passlens check {}{options}`", output.display());
            notes += if capture.fails {
                ", and then the same with `reduce`.\n"
            } else {
                ".\n"
            };
        }
        Ok(progress.print(anstream::stderr(), &notes)?)
    }
}
