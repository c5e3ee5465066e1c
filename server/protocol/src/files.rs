//! Defines which files a job may read, and how the worker reports file accesses.

use serde::{Deserialize, Serialize};

/// The regular files that flags and passes may read. All paths are absolute and canonical, and a
/// file's symbolic links are resolved before it is compared with them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct ReadablePaths {
    /// The files in these folders may be read, except hidden ones such as those in `.git`.
    pub project: Vec<String>,
    /// These files, and all files in these folders, may be read.
    pub allowed: Vec<String>,
}

/// A file that a flag or a pass opened or looked for. Each process sends `{"lookup":…}` once for
/// each path, and may do so before any event.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct FileLookup {
    /// The path is absolute, and its symbolic links are not resolved.
    pub path: String,
    /// The file had this modification time, in seconds and nanoseconds. A missing file has none.
    pub modified: Option<(i64, i64)>,
}

/// The reason why the sandbox stopped a job. It can replace any answer, and the process then ends.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct SandboxViolation {
    pub why: ViolationKind,
    /// This is the path, flag or pass at fault, spelt as it was given.
    pub subject: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViolationKind {
    /// The file is not [`ReadablePaths`].
    OutsideProject,
    /// The file is in the project, but is hidden or in a hidden folder.
    Hidden,
    /// The file is a pipe, a socket or a device.
    Irregular,
    /// The kernel offers no sandbox, and a flag or a pass is not known to be safe without one.
    Unconfined,
}

/// An action of a flag or a pass that the sandbox blocked. A blocked write appears to succeed, so
/// the pipeline goes on.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct RefusedAccess {
    pub action: RefusedAccessKind,
    pub path: String,
    /// This pass was running, if any was.
    pub pass: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusedAccessKind {
    /// This covers creating, changing, renaming and deleting a file.
    Write,
    Execute,
    LoadLibrary,
}
