//! Asks Cargo for the rustc command of the crate that a file belongs to, in a release build.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::command::{CaptureError, CompilerCommand};

/// With this argument rustc compiles nothing, so Cargo runs it every time.
const MARKER: &str = "--print=sysroot";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

/// The dependencies are built in passlens's cache, so that the project's own build stays as it is.
pub(super) async fn find(source: &Path) -> Result<Option<CompilerCommand>, CaptureError> {
    let Some(folder) = source
        .ancestors()
        .find(|it| it.join("Cargo.toml").is_file())
    else {
        return Ok(None);
    };
    let cargo = CompilerCommand::new(folder, vec!["cargo".to_owned()]);
    let output = cargo
        .and(["metadata", "--no-deps", "--format-version=1"])
        .output()
        .await?;
    let failed =
        |printed: &[u8]| CaptureError::Compiler(String::from_utf8_lossy(printed).into_owned());
    let metadata: Metadata =
        serde_json::from_slice(&output.stdout).map_err(|_| failed(&output.stderr))?;
    let own = metadata
        .packages
        .iter()
        .filter(|it| it.manifest_path.parent() == Some(folder));
    let targets = own
        .flat_map(|it| &it.targets)
        .filter(|it| it.kind != ["custom-build"]);
    let near = targets.filter(|it| {
        it.src_path
            .parent()
            .is_some_and(|it| source.starts_with(it))
    });
    // A library comes before the programs beside it.
    let Some(target) = near.min_by_key(|it| {
        (
            it.src_path != source,
            std::cmp::Reverse(it.src_path.components().count()),
        )
    }) else {
        return Ok(None);
    };
    let selection = match target.kind[0].as_str() {
        kind @ ("bin" | "example" | "test" | "bench") => format!("--{kind}={}", target.name),
        _ => "--lib".to_owned(),
    };
    let cache = dirs::cache_dir().ok_or_else(|| {
        CaptureError::Other("there is no cache folder to build the crate's dependencies in".into())
    })?;
    let built = format!("--target-dir={}", cache.join("passlens/cargo").display());
    let output = cargo
        .and([
            "rustc",
            "-vv",
            "--color=never",
            "--release",
            &selection,
            &built,
            "--",
            MARKER,
        ])
        .output()
        .await?;
    let mut words = last_command(&String::from_utf8_lossy(&output.stderr))
        .ok_or_else(|| failed(&output.stderr))?;
    words.retain(|it| it != MARKER);
    Ok(Some(CompilerCommand::new(&metadata.workspace_root, words)))
}

/// Cargo prints each command in backquotes, with its variables, whose values can have line breaks.
fn last_command(printed: &str) -> Option<Vec<String>> {
    let mut commands = printed.split("Running `").skip(1);
    let command = commands.find(|it| it.contains(MARKER))?;
    let marker = command.find(MARKER)?;
    shlex::split(&command[..marker + command[marker..].find("`\n")?])
}
