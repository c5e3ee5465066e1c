//! Describes how a worker process crashed or was terminated.

use serde::Deserialize;

/// The fatal error of instruction selection starts with this, and goes on with the node.
pub const CANNOT_SELECT: &str = "Cannot select: ";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Termination {
    pub cause: TerminationCause,
    /// The status is a signal's name (`SIGSEGV`) or an exit code in digits.
    pub status: String,
    /// LLVM printed this fatal error, error diagnostic or failed assertion.
    pub message: String,
    /// The assertion that failed is at this file and line. The path is the one LLVM was built with.
    pub assertion_at: Option<(String, u32)>,
    /// These three identify the innermost running pass, as `PassInstance::pass`,
    /// `PassInstance::element` and `Unit::name` do. In a trace, that pass run is
    /// `Outcome::running`.
    pub pass: Option<String>,
    pub element: Option<u32>,
    pub unit: Option<String>,
    /// The innermost frame comes first. The worker's signal handlers are left out.
    pub frames: Vec<StackFrame>,
    /// This indexes an earlier finding whose pass is to blame: it left the invalid IR or the stale
    /// analysis that this pass worked with, or that LLVM now complains of.
    pub caused_by_finding: Option<u32>,
    /// This is the tail of what the running pass had printed.
    pub printed: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TerminationCause {
    #[default]
    Signal,
    StackOverflow,
    Assertion,
    /// Something called `report_fatal_error`.
    FatalError,
    /// LLVM blames the fatal error on its user, as for `licm` without MemorySSA, or for an
    /// `instcombine` that reaches no fixpoint.
    UsageError,
    /// A pass raised an error diagnostic, as for a missing profile. `opt` prints it and exits.
    ErrorDiagnostic,
    /// Something called `exit`.
    Exit,
    /// The verifier at the end of the pipeline rejected the module.
    InvalidOutput,
    /// One pass run took longer than `Job::timeout_ms`.
    Timeout,
    /// The whole job took longer than 100 times `Job::timeout_ms`.
    JobTimeout,
    Memory,
    /// Passes printed more than 256 MiB.
    OutputFlood,
    /// An audit crashed, not a pass. The job may succeed with a lower `Job::watch`.
    Audit,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct StackFrame {
    /// `object` is the executable or library, and `offset` the address to give a symbolizer.
    pub object: String,
    pub offset: u64,
    /// The name is demangled. The worker knows only exported symbols.
    pub symbol: Option<String>,
    /// The worker leaves `file` and `line` empty, for `llvm-symbolizer` to fill in.
    pub file: Option<String>,
    pub line: Option<u32>,
}
