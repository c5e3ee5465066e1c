//! Defines the errors of finding, building and starting a worker. Each says what to do.

use std::io;
use std::path::{Path, PathBuf};

use crate::versions::{OLDEST, PACKAGED};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SetupError {
    #[error(
        "no LLVM {OLDEST} or newer was found on PATH{}. Install one (on Debian or Ubuntu: \
         `apt install llvm-{PACKAGED}-dev libpolly-{PACKAGED}-dev g++`), or name yours with \
         --llvm-config or the `passlens.llvmConfig` setting",
        others.as_ref().map(|it| format!(", only {it}")).unwrap_or_default()
    )]
    NotFound { others: Option<String> },
    #[error(
        "`{}` is not a working llvm-config: {reason}. Name the llvm-config of an LLVM {OLDEST} or \
         newer (on Debian or Ubuntu: `apt install llvm-{PACKAGED}-dev`)",
        path.display()
    )]
    NotLlvmConfig { path: PathBuf, reason: String },
    #[error(
        "`{}` belongs to LLVM {version}, and passlens needs {OLDEST} or newer. Install a newer \
         one (on Debian or Ubuntu: `apt install llvm-{PACKAGED}-dev`)",
        path.display()
    )]
    TooOld { path: PathBuf, version: String },
    #[error(
        "LLVM {major} lacks {missing}. Install its development files (on Debian or Ubuntu: \
         `apt install llvm-{major}-dev libpolly-{major}-dev`), or in a build tree build `opt`"
    )]
    Incomplete { major: u32, missing: String },
    #[error(
        "passlens compiles a small program against LLVM once, and found no C++ compiler. Install \
         one (on Debian or Ubuntu: `apt install g++`), or name yours in CXX"
    )]
    NoCompiler,
    #[error(
        "{llvm} was built against libc++, so passlens needs a clang++ and libc++'s headers to \
         compile its worker, and {problem}. Install them (on Debian or Ubuntu: \
         `apt install {packages}`), or name such a compiler in CXX"
    )]
    NoLibcxx {
        llvm: String,
        problem: String,
        packages: String,
    },
    #[error(
        "the worker does not build against {llvm} with `{compiler}`. The first error is:\n\
         {first_error}{}",
        advice.as_ref().map(|it| format!("\n{it}")).unwrap_or_default()
    )]
    Build {
        llvm: String,
        compiler: String,
        first_error: String,
        advice: Option<String>,
    },
    #[error(
        "the worker for {llvm} is not used, because it failed its self-test: {reason}. passlens \
         may not know this LLVM yet, or its headers and libraries may be of different builds. \
         Finish building it, or name another with --llvm-config or the `passlens.llvmConfig` setting"
    )]
    SelfTest { llvm: String, reason: String },
    #[error(
        "`{}` kept changing while the worker was being compiled. Try again when LLVM has finished \
         building",
        .0.display()
    )]
    HeaderChanging(PathBuf),
    #[error(
        "the worker cannot be stored in {}: {reason}. Make room there, or set XDG_CACHE_HOME to \
         a folder that can be written",
        folder.display()
    )]
    Cache { folder: PathBuf, reason: String },
    #[error("this copy of passlens has no bundled worker: `passlens-worker` is not beside it")]
    NotBundled,
    #[error("the worker `{}` does not start: {reason}", path.display())]
    Start { path: PathBuf, reason: String },
    #[error("{0}")]
    Plugin(String),
}

impl SetupError {
    pub(crate) fn unwritable(folder: &Path, error: io::Error) -> SetupError {
        SetupError::Cache {
            folder: folder.to_owned(),
            reason: error.to_string(),
        }
    }
}
