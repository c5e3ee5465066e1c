//! Defines the request to run LLVM's FileCheck library, and its result.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct FileCheckRequest {
    /// This is the text of the check file.
    pub checks: String,
    pub prefixes: Vec<String>,
    pub comment_prefixes: Vec<String>,
    pub implicit_check_not: Vec<String>,
    /// Each is the `NAME=VALUE` of a `-D`.
    pub defines: Vec<String>,
    /// These boolean flags are on. They are named without dashes: `match-full-lines`.
    pub switches: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct FileCheckResult {
    pub passed: bool,
    /// FileCheck stopped before matching, for example at a malformed directive or an unused prefix.
    pub error: Option<FileCheckError>,
    pub notes: Vec<CheckNote>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FileCheckError {
    /// The line of the check file counts from zero.
    pub line: Option<u32>,
    pub message: String,
}

/// One step in matching a directive. A directive can have several.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct CheckNote {
    /// The directive is on this line of the check file, from zero. `--implicit-check-not` has none.
    pub line: Option<u32>,
    pub kind: CheckNoteKind,
    /// The match or the search starts on this line of the input, from zero.
    pub input_line: u32,
    /// This text matched, with white space canonicalized. It is empty for a search.
    pub matched: String,
    /// A note reads like `captured var "X"` or `with "X" equal to "%a"`. A match itself has none.
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckNoteKind {
    Matched,
    /// A `-NOT` pattern was found.
    Excluded,
    /// A `-NEXT`, `-SAME` or `-EMPTY` pattern was found on another line.
    WrongLine,
    /// A `-DAG` match was discarded because it overlapped another.
    Discarded,
    /// The preceding match caused an error, such as a numeric overflow.
    MatchError,
    /// A `-NOT` pattern was absent, as it should be.
    Absent,
    NotFound,
    InvalidPattern,
    /// This is FileCheck's "possible intended match" for a pattern that was not found.
    Nearest,
}
