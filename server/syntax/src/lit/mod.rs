//! Reads the configuration of a lit test suite: its substitutions, features and skipped folders.
//!
//! The configuration is Python, and is never run. Its statements are evaluated as far as that can
//! be done from their text and from facts about the LLVM in use. All else is unknown.

mod builtins;
mod cmake;
mod config;
mod expression;
mod features;
mod python;
mod statement;
pub mod target;
mod value;

use std::path::PathBuf;

pub use features::LlvmFeatures;
pub use statement::Evaluator;

/// This marks a part of a text that is not known, such as the folder that CMake builds into.
pub const UNKNOWN: char = '…';

/// A larger configuration file is not read. LLVM's own has 25 KiB.
pub const MAX_FILE_SIZE: usize = 256 << 10;

/// The configuration that holds in one folder of a suite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SuiteConfig {
    /// The substitutions are in lit's order, in which the first match wins.
    pub substitutions: Vec<Substitution>,
    /// The suite is certain to make these features available.
    pub features: Vec<String>,
    pub exclusion: Option<Exclusion>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Substitution {
    /// The name is like `%shlibdir`, or is a program such as `FileCheck`.
    pub name: String,
    /// The text may contain [`UNKNOWN`] and other substitutions.
    pub text: String,
    pub boundary: MatchBoundary,
    pub is_from_user: bool,
}

/// Says which characters must not follow the name of a substitution for it to match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchBoundary {
    None,
    /// No letter, digit or `_` may follow.
    Word,
    /// No letter, digit, `_`, `-` or `.` may follow, so that `%opt` is not found in `%opt-viewer`.
    Tool,
}

/// A `config.unsupported = True`, for which lit skips the whole folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclusion {
    pub file: PathBuf,
    /// The file asks for this target, which the LLVM in use lacks.
    pub missing_target: Option<&'static str>,
}

/// A configuration file. One whose name ends in `.in` is a template for CMake to fill in.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub text: String,
}

impl SuiteConfig {
    /// Adds the user's own substitutions, which take precedence over the suite's.
    pub fn with_overrides<'a>(
        mut self,
        overrides: impl IntoIterator<Item = (&'a String, &'a String)>,
    ) -> Self {
        let overrides = overrides.into_iter().map(|(name, text)| Substitution {
            name: format!("%{}", name.strip_prefix('%').unwrap_or(name)),
            text: text.clone(),
            boundary: MatchBoundary::Word,
            is_from_user: true,
        });
        let mut overrides = Vec::from_iter(overrides.filter(|it| it.name.len() > 1));
        overrides.sort_by_key(|it| std::cmp::Reverse(it.name.len()));
        self.substitutions.splice(0..0, overrides);
        self
    }
}

impl Substitution {
    /// Returns whether the substitution matches at this offset of the line.
    pub(crate) fn is_at(&self, line: &str, at: usize) -> bool {
        let Some(after) = line[at..].strip_prefix(&self.name) else {
            return false;
        };
        let in_word = |it: char| it.is_alphanumeric() || it == '_';
        let joins_before = |it: char| in_word(it) || "%.-^/\\<".contains(it);
        if !self.name.starts_with('%') && line[..at].ends_with(joins_before) {
            return false;
        }
        match self.boundary {
            MatchBoundary::None => true,
            MatchBoundary::Word => !(self.name.ends_with(in_word) && after.starts_with(in_word)),
            MatchBoundary::Tool => !after.starts_with(|it: char| in_word(it) || "-.".contains(it)),
        }
    }
}
