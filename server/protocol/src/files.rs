//! What a job may do with files, and what it did.

use serde::{Deserialize, Serialize};

/// The regular files that flags and passes may read. All paths are absolute and have no symbolic
/// links. A file is judged by where its links lead.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Readable {
    /// What is in these folders, except what is hidden there, such as `.git`.
    pub project: Vec<String>,
    /// These files, and all that is in these folders.
    pub allowed: Vec<String>,
}

/// A file that a flag or a pass opened or looked for. It can come before any event, once for each
/// path and process.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Lookup {
    /// Absolute, with its links not followed.
    pub path: String,
    /// Its time of modification just then, in seconds and nanoseconds. None if it did not exist.
    pub modified: Option<(i64, i64)>,
}

/// Why the worker would not go on. It can come in place of any answer, and ends the process.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Forbidden {
    pub why: Prohibition,
    /// The path, flag or pass, as it was given.
    pub subject: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prohibition {
    /// A file to be read is not [`Readable`].
    OutsideProject,
    /// A file to be read is in the project, but is hidden or in a hidden folder.
    Hidden,
    /// A file to be read is a pipe, a socket or a device.
    Irregular,
    /// The kernel confines nothing, and a flag or a pass is not known to be harmless.
    Unconfined,
}

/// Something that a flag or a pass tried and that the worker did not let happen. A refused write
/// seems to succeed, so that the pipeline goes on.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Refusal {
    pub action: RefusedAction,
    pub path: String,
    /// The pass that was running, if one was.
    pub pass: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusedAction {
    /// Creating, changing, renaming or deleting a file.
    Write,
    Execute,
    LoadLibrary,
}
