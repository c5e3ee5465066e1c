//! Finds a source file's command in a `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::command::{CaptureError, CompilerCommand};
use crate::files::read::read_text;

const DATABASE: &str = "compile_commands.json";

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// Looks in each folder above `source`, which must be a real path, and in its build folders. Then
/// it looks in the current folder.
pub(super) fn find(source: &Path) -> Result<Option<CompilerCommand>, CaptureError> {
    let current = std::env::current_dir().ok();
    let folders = source
        .ancestors()
        .skip(1)
        .chain(current.as_deref())
        .flat_map(with_build_folders);
    for database in folders
        .map(|it| it.join(DATABASE))
        .filter(|it| it.is_file())
    {
        let unreadable =
            |why: String| CaptureError::Other(format!("cannot read {}: {why}", database.display()));
        let (text, _) = read_text(&database).map_err(|it| unreadable(it.to_string()))?;
        let entries: Vec<Entry> =
            serde_json::from_str(&text).map_err(|it| unreadable(it.to_string()))?;
        for entry in entries
            .into_iter()
            .filter(|it| it.file.file_name() == source.file_name())
        {
            let directory = database.with_file_name(&entry.directory);
            if directory
                .join(&entry.file)
                .canonicalize()
                .is_ok_and(|it| it == source)
            {
                let words = entry.arguments.or_else(|| shlex::split(&entry.command?));
                let words = words.ok_or_else(|| {
                    unreadable("the file's command is missing or has an open quote".into())
                })?;
                return Ok(Some(CompilerCommand::new(&directory, words)));
            }
        }
    }
    Ok(None)
}

fn with_build_folders(folder: &Path) -> Vec<PathBuf> {
    let is_build = |it: &std::fs::DirEntry| {
        let name = it.file_name().to_string_lossy().to_lowercase();
        name.contains("build") || name == "out"
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders = Vec::from_iter(entries.filter(is_build).map(|it| it.path()));
    folders.sort();
    folders.insert(0, folder.to_owned());
    folders
}
