//! Runs the user's compiler for the IR before optimisation, and puts a RUN line above it that does
//! what the compiler would have done.

mod cargo;
mod clang;
mod command;
mod compilation;
mod compile_commands;
mod opt_program;
mod rustc;
mod verify;

use std::path::Path;

pub use command::{CaptureError, CompilerCommand};
pub use compilation::Compilation;
pub use verify::Capture;

impl CompilerCommand {
    /// Finds how the project's build compiles a file: by its `compile_commands.json`, or by Cargo.
    /// Returns `None` if the file belongs to no such build.
    pub async fn of_source(source: &Path) -> Result<Option<CompilerCommand>, CaptureError> {
        let source = source.canonicalize().map_err(|error| {
            let cause = crate::ReadError::from(error);
            CaptureError::Other(format!("cannot read {}: {cause}", source.display()))
        })?;
        match compile_commands::find(&source)? {
            None if is_rust(&source) => cargo::find(&source).await,
            found => Ok(found),
        }
    }

    /// Returns a command that optimises a file which belongs to no build.
    pub fn for_single_file(source: &Path) -> Result<CompilerCommand, CaptureError> {
        let mut words = match is_rust(source) {
            // Without the last flag, a library has no code for its small or generic functions.
            true => Vec::from(
                [
                    "rustc",
                    "-O",
                    "--edition=2021",
                    "--crate-type=lib",
                    "--crate-name=main",
                    "-Clink-dead-code",
                ]
                .map(String::from),
            ),
            false => vec![clang::installed()?, "-O2".to_owned(), "-c".to_owned()],
        };
        words.push(source.to_string_lossy().into_owned());
        Ok(CompilerCommand::new(
            source.parent().unwrap_or(source),
            words,
        ))
    }

    /// Asks the compiler what it would do. With `needs_lines`, it adds line tables to a command that
    /// has no debug info.
    pub async fn inspect(self, needs_lines: bool) -> Result<Compilation, CaptureError> {
        let command = self.without_launchers()?;
        match command.program_name().starts_with("rustc") {
            true => rustc::inspect(command, needs_lines).await,
            false => clang::inspect(command, needs_lines).await,
        }
    }
}

fn is_rust(source: &Path) -> bool {
    source.extension().is_some_and(|it| it == "rs")
}
