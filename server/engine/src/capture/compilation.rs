//! Describes what one compiler does to one source file, in the terms of `opt`.

use std::path::{Path, PathBuf};

use super::command::CompilerCommand;

pub struct Compilation {
    /// This is `clang` or `rustc`.
    pub(super) compiler: &'static str,
    pub(super) llvm_version: String,
    /// An LLVM that was built together with the compiler is in this folder.
    pub(super) bindir: Option<PathBuf>,
    pub source: PathBuf,
    pub plugins: Vec<PathBuf>,
    pub(super) pipeline: String,
    pub(super) flags: Vec<String>,
    /// These flags are needed only if the IR has variables for the debugger.
    pub(super) flags_for_variables: Vec<String>,
    /// These are the flags of `llc`, if the command generates code.
    pub(super) llc_flags: Option<Vec<String>>,
    /// Each names something in the command that `opt` does not do in the same way.
    pub(super) caveats: Vec<&'static str>,
    /// The command has no action and no output.
    pub(super) command: CompilerCommand,
    pub(super) arguments_for: fn(Stage, &Path) -> Option<Vec<String>>,
}

/// What the compiler is asked to write to a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Unoptimized,
    /// The IR also has the order of each value's uses, on which some passes depend.
    UnoptimizedWithUseLists,
    Optimized,
    /// The compiler prints its pipeline to standard output.
    Pipeline,
    Code,
}

impl Compilation {
    pub(super) fn major(&self) -> Option<u32> {
        self.llvm_version.split('.').next()?.parse().ok()
    }

    /// Returns `None` if the compiler has no such stage.
    pub(super) fn command_for(&self, stage: Stage, output: &Path) -> Option<CompilerCommand> {
        Some(self.command.and((self.arguments_for)(stage, output)?))
    }
}

/// Finds the version in what `clang -cc1 -version` or `rustc -vV` prints.
pub(super) fn llvm_version_in(printed: &str) -> String {
    let rest = printed.split("LLVM version").nth(1).unwrap_or_default();
    let mut words = rest.trim_start_matches(':').split_whitespace();
    words.next().unwrap_or("unknown").to_owned()
}
