//! The passes, analyses, flags and intrinsics of one LLVM.

use serde::Deserialize;

use crate::Level;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Catalogue {
    /// As `opt -print-passes` lists them, so without adaptors, then Polly's, and then those that
    /// were found in the plugins. A name can occur at several levels.
    pub passes: Vec<PassEntry>,
    pub analyses: Vec<AnalysisEntry>,
    pub flags: Vec<FlagEntry>,
    /// Every class that LLVM, Polly or a target gave a pipeline name, with that name.
    pub classes: Vec<(String, String)>,
    /// The registered targets, as `llc -version` lists them: `x86-64`, `aarch64`.
    pub targets: Vec<String>,
    pub default_triple: String,
    /// The plugins that loaded only after a later one, which has a symbol that they need.
    #[serde(default)]
    pub late_plugins: Vec<String>,
    pub intrinsics: Intrinsics,
}

/// Lists of signatures, one on each line: `void @llvm.memset(anyptr, i8, anyint, i1)`.
///
/// An overloaded type is written as in TableGen: `anyint`, `anyfloat`, `anyptr`, `anyvector` or
/// `any`. `element` is the element type of an overloaded vector, `i1 per lane` is `i1` or a vector
/// of it, and `<N x ptr>` is a vector of pointers. `?` is any other type that has no short spelling.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Intrinsics {
    /// The intrinsics that belong to no target.
    pub generic: String,
    /// The intrinsics of the default triple's architecture.
    pub default_target: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct PassEntry {
    pub name: String,
    pub level: Level,
    /// As LLVM lists them: `no-pre`, `pre`, `max-iterations=N`.
    pub parameters: Vec<String>,
    pub class: Option<String>,
    /// The path of the plugin that offers it. It may then take parameters that are not listed.
    #[serde(default)]
    pub plugin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct AnalysisEntry {
    pub name: String,
    pub level: Level,
    /// Whether `-aa-pipeline` takes it.
    pub alias_analysis: bool,
    pub class: Option<String>,
    /// The path of the plugin that offers it.
    #[serde(default)]
    pub plugin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FlagEntry {
    /// Without a dash.
    pub name: String,
    pub help: String,
    pub value: FlagValue,
    /// Whether it is a pass of the legacy manager (`-loop-reduce`, `-mem2reg`).
    pub legacy_pass: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FlagValue {
    None,
    /// Only after `=`.
    Optional,
    /// After `=`, or as the next word.
    Required,
}
