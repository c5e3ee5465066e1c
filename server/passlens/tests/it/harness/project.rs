//! A temporary folder in which passlens runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::connection::HUNG;
use super::{Llvm, ProgramOutput};

pub struct Project {
    pub llvm: Llvm,
    folder: TempDir,
    /// Stands in for the user's configuration, which a test must neither read nor change.
    configuration: TempDir,
}

pub fn first_line<'a>(diagnostic: &'a Value, field: &str) -> &'a str {
    diagnostic[field].as_str().unwrap().lines().next().unwrap()
}

/// Waits for something that sends no message, such as the end of another's process.
#[track_caller]
pub fn wait_until<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    while start.elapsed() < HUNG {
        match look() {
            Some(seen) => return seen,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    panic!("it never happened");
}

impl Project {
    pub fn new() -> Self {
        Self::with(Llvm::V22)
    }

    pub fn with(llvm: Llvm) -> Self {
        // The worker is built first, so that no test sees a compiler process or times a
        // compilation.
        llvm.worker();
        Self {
            llvm,
            folder: TempDir::new().unwrap(),
            configuration: TempDir::new().unwrap(),
        }
    }

    /// An absolute `name` stays as it is.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes a shell script. A child process does the writing, since a file cannot be executed
    /// while any thread of this process has it open for writing.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let write = r#"printf '#!/bin/sh\n%s\n' "$2" > "$1" && chmod +x "$1""#;
        let path = self.path(name);
        ProgramOutput::of(
            Command::new("sh")
                .args(["-c", write, "sh"])
                .arg(&path)
                .arg(body),
        )
        .success();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Returns a command that runs `passlens` in this folder, with this LLVM.
    pub fn command(&self) -> Command {
        self.program(env!("CARGO_BIN_EXE_passlens"))
    }

    /// Does the same for another program that starts `passlens`.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.folder)
            .env("XDG_CONFIG_HOME", self.configuration.path());
        self.llvm.select(&mut command);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> ProgramOutput {
        ProgramOutput::of(self.command().args(arguments))
    }

    /// Returns the diagnostics of `passlens check --format json ARGUMENTS`.
    pub fn check(&self, arguments: &[&str]) -> Vec<Value> {
        let ran = self.run(&[&["check", "--format", "json"], arguments].concat());
        let diagnostics = ran.json_lines();
        let has_error = diagnostics.iter().any(|it| it["severity"] == "error");
        assert_eq!(ran.status, Some(has_error.into()), "{ran:#?}");
        diagnostics
    }
}
