//! Describes the passes, analyses, flags, targets and intrinsics of one LLVM.

use serde::Deserialize;

use crate::IrLevel;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct LlvmInfo {
    /// LLVM's passes come first, as in `opt -print-passes` and so without adaptors, then Polly's,
    /// then the plugins'. A name can occur at several levels.
    pub passes: Vec<PassEntry>,
    pub analyses: Vec<AnalysisEntry>,
    /// These are `llc`'s flags after a `Load` for that tool, and otherwise `opt`'s.
    pub flags: Vec<FlagEntry>,
    /// For `llc`, these are the passes that `-run-pass` and `-stop-after` can name.
    pub codegen_passes: Vec<CodeGenPassEntry>,
    /// Each pair is a C++ class and the pipeline name that LLVM, Polly or a target gave it.
    pub classes: Vec<(String, String)>,
    /// The targets are named as in `llc -version`: `x86-64`, `aarch64`.
    pub targets: Vec<String>,
    pub default_triple: String,
    /// These plugins loaded only after a later one, which defines a symbol that they need.
    #[serde(default)]
    pub late_plugins: Vec<String>,
    /// Only `opt` lists these.
    pub intrinsics: Intrinsics,
}

/// Lists of signatures, one on each line: `void @llvm.memset(anyptr, i8, anyint, i1)`.
///
/// An overloaded type is written as in TableGen: `anyint`, `anyfloat`, `anyptr`, `anyvector` or
/// `any`. `element` is the element type of an overloaded vector, `i1 per lane` is `i1` or a vector
/// of it, and `<N x ptr>` is a vector of pointers. `?` is any other type that has no short
/// spelling.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Intrinsics {
    /// The intrinsics that belong to no target.
    pub generic: String,
    /// The intrinsics of the default triple's architecture.
    pub default_target: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct PassEntry {
    pub name: String,
    pub level: IrLevel,
    /// The parameters are spelt as LLVM lists them: `no-pre`, `pre`, `max-iterations=N`.
    pub parameters: Vec<String>,
    pub class: Option<String>,
    /// The plugin at this path registers the pass, which may take parameters that are not listed.
    #[serde(default)]
    pub plugin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct CodeGenPassEntry {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct AnalysisEntry {
    pub name: String,
    pub level: IrLevel,
    /// `-aa-pipeline` accepts the analysis.
    pub alias_analysis: bool,
    pub class: Option<String>,
    /// The plugin at this path registers the analysis.
    #[serde(default)]
    pub plugin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FlagEntry {
    /// The name has no leading dash.
    pub name: String,
    pub help: String,
    pub value: FlagValueKind,
    /// The flag names a pass of the legacy pass manager (`-loop-reduce`, `-mem2reg`).
    pub legacy_pass: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FlagValueKind {
    None,
    /// A value can only follow `=`.
    Optional,
    /// The value follows `=`, or is the next argument.
    Required,
}
