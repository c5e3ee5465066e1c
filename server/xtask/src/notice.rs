//! Writes the NOTICE file, which lists the third-party code in the packaged programs and its
//! licences.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use passlens_worker::LlvmInstall;
use serde_json::Value;

use crate::programs::{cargo, output};

pub fn text(llvm: &LlvmInstall) -> Result<String> {
    let mut notice = include_str!("notice.txt").to_owned();
    // Most crates have the same few texts.
    let mut users: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in linked_crates()? {
        let field = |name| package[name].as_str().unwrap_or_default();
        let name = format!("{} {}", field("name"), field("version"));
        notice += &format!("- {name}: {}\n", field("license"));
        for text in licence_files(&Path::new(field("manifest_path")).with_file_name(""))? {
            users.entry(text).or_default().push(name.clone());
        }
    }
    // Debian's copyright file has the licences of the third-party code in LLVM.
    let debian = format!("/usr/share/doc/llvm-{}-dev/copyright", llvm.major);
    if let Ok(text) = fs::read_to_string(debian) {
        users.insert(text, vec!["LLVM and Polly, as Debian lists them".into()]);
    }
    for (text, names) in users {
        notice += &format!("\n{}\n{}\n\n{text}\n", "-".repeat(80), names.join(", "));
    }
    Ok(notice)
}

/// Returns the entries in `cargo metadata` of the third-party crates that are linked into
/// `passlens`.
fn linked_crates() -> Result<Vec<Value>> {
    let mut tree = cargo();
    tree.args(["tree", "--package=passlens", "--edges=normal,no-proc-macro"]);
    let tree = output(tree.args(["--prefix=none", "--format={p}"]))?;
    let platform = format!("--filter-platform={ARCH}-unknown-linux-gnu");
    let metadata = ["metadata", "--format-version=1", &platform];
    let mut metadata: Value = serde_json::from_str(&output(cargo().args(metadata))?)?;
    let mut packages: Vec<Value> =
        serde_json::from_value(metadata["packages"].take()).context("cargo lists no packages")?;
    packages.retain(|it| {
        let field = |name| it[name].as_str().unwrap_or_default();
        let line = format!("{} v{}", field("name"), field("version"));
        !it["source"].is_null() && tree.lines().any(|it| it == line)
    });
    Ok(packages)
}

fn licence_files(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_ascii_uppercase();
        let name = name.to_string_lossy();
        let prefixes = ["LICEN", "COPY", "NOTICE"];
        if path.is_file() && prefixes.iter().any(|it| name.starts_with(it)) {
            texts.push(String::from_utf8_lossy(&fs::read(path)?).trim().to_owned());
        }
    }
    Ok(texts)
}
