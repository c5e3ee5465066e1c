//! Finds programs on `PATH`, also under versioned names such as `clang++-22`.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Finds a program in the first absolute folder of `PATH` that has it.
pub fn on_path(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let candidates = path_folders().into_iter();
    candidates
        .map(|folder| folder.join(name.as_ref()))
        .find(|it| is_executable(it))
}

/// Returns every `NAME-22` or `NAME22` on `PATH` with its version, newest first.
pub fn versions_on_path(name: &str) -> Vec<(u32, PathBuf)> {
    let entries = (path_folders().into_iter())
        .filter_map(|folder| fs::read_dir(folder).ok())
        .flat_map(|entries| entries.flatten());
    let mut found: Vec<(u32, PathBuf)> = entries
        .filter_map(|it| Some((version_in(it.file_name().to_str()?, name)?, it.path())))
        .filter(|(_, path)| is_executable(path))
        .collect();
    found.sort_by_key(|(version, _)| Reverse(*version));
    found.dedup_by_key(|(version, _)| *version);
    found
}

pub(crate) fn path_folders() -> Vec<PathBuf> {
    // A relative entry would find programs in whatever folder the user has opened.
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|it| it.is_absolute())
        .collect()
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

fn version_in(file_name: &str, name: &str) -> Option<u32> {
    let suffix = file_name.strip_prefix(name)?;
    let digits = suffix.strip_prefix('-').unwrap_or(suffix);
    let is_number = digits.bytes().all(|it| it.is_ascii_digit());
    digits.parse().ok().filter(|_| is_number)
}

#[cfg(test)]
mod tests {
    use super::version_in;

    #[test]
    fn only_a_number_after_the_name_is_a_version() {
        assert_eq!(version_in("clang++-22", "clang++"), Some(22));
        assert_eq!(version_in("llvm-config31", "llvm-config"), Some(31));
        for other in ["clang", "clang++", "clang+22", "clang-format-22"] {
            assert_eq!(version_in(other, "clang"), None, "{other}");
        }
    }
}
