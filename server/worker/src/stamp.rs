//! Detects that files have changed, from their metadata alone.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Identifies one version of a file. A missing file has the default stamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamp {
    size: u64,
    modified: (i64, i64),
    /// The inode reveals a replaced file even when a package manager keeps its time.
    inode: u64,
}

/// The stamps that some files had at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamps(Vec<(PathBuf, FileStamp)>);

impl FileStamp {
    pub fn of(path: &Path) -> FileStamp {
        let stamp = path.metadata().map(|it| FileStamp {
            size: it.size(),
            modified: (it.mtime(), it.mtime_nsec()),
            inode: it.ino(),
        });
        stamp.unwrap_or_default()
    }

    /// Returns the later `ctime` of the file and of the link to it. No program can set that time.
    pub(crate) fn last_touched(path: &Path) -> Option<(i64, i64)> {
        let times = [path.metadata().ok()?, path.symlink_metadata().ok()?];
        times.iter().map(|it| (it.ctime(), it.ctime_nsec())).max()
    }
}

impl FileStamps {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> FileStamps {
        let stamped = paths.into_iter().map(|path| {
            let stamp = FileStamp::of(&path);
            (path, stamp)
        });
        FileStamps(stamped.collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(path, _)| path.as_path())
    }

    /// Returns whether this file is listed and has not changed.
    pub(crate) fn has_current(&self, path: &Path) -> bool {
        (self.0.iter()).any(|(known, stamp)| known == path && FileStamp::of(path) == *stamp)
    }

    pub fn are_current(&self) -> bool {
        self.0
            .iter()
            .all(|(path, stamp)| FileStamp::of(path) == *stamp)
    }
}
