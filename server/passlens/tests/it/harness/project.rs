//! A temporary folder in which passlens runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::Llvm;
use super::connection::HUNG;

pub struct Project {
    pub llvm: Llvm,
    folder: TempDir,
    /// Stands in for the user's configuration, which a test must neither read nor change.
    configuration: TempDir,
}

/// A program that has ended.
#[derive(Debug)]
pub struct Ran {
    /// This is `None` if a signal ended the program.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn first_line<'a>(diagnostic: &'a Value, field: &str) -> &'a str {
    diagnostic[field].as_str().unwrap().lines().next().unwrap()
}

/// Resolves a path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
        .join(path)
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
        Ran::of(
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

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command().args(arguments))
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

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Returns the standard output of a program that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).expect(line))
            .collect()
    }
}
