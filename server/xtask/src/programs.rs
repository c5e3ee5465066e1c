//! Runs cargo and other programs for a task.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Returns the root of the repository.
pub fn root() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("xtask is two folders down").to_owned()
}

/// Returns the cargo that started this task, or else the one on `PATH`. Unless rustup starts it,
/// a toolchain's cargo would obey the `rust-toolchain` file of a dependency.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    Ok(runtime.enable_all().build()?.block_on(work))
}

/// Builds `passlens`, and returns the executable.
pub fn build_server(release: bool) -> Result<PathBuf> {
    let mut build = cargo();
    build.args(["build", "--package=passlens"]);
    build.arg("--message-format=json-render-diagnostics");
    let messages = output(build.args(release.then_some("--release")))?;
    let built = messages.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        Some(PathBuf::from(message["executable"].as_str()?))
    });
    built.context("cargo named no executable")
}

/// Returns the standard output of a program that must succeed. Its errors go to the terminal.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("this task needs `{program}`"))?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    let status = output.status;
    ensure!(status.success(), "`{program}` failed ({status})\n{printed}");
    Ok(printed)
}
