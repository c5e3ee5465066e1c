//! How a worker process ended before its time.

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Death {
    pub cause: DeathCause,
    /// The name of the signal (`SIGSEGV`), or the exit status in digits.
    pub status: String,
    /// LLVM's words: the fatal error, the error diagnostic or the failed assertion.
    pub message: String,
    /// The file and line of a failed assertion, as the compiler of LLVM was given the file.
    pub assertion_at: Option<(String, u32)>,
    /// The innermost pass that was running, as in `Slot`, and its unit as in `Unit`. In a trace it
    /// is also the innermost run that has not ended.
    pub pass: Option<String>,
    pub element: Option<u32>,
    pub unit: Option<String>,
    /// Innermost first, without the worker's own handlers.
    pub frames: Vec<Frame>,
    /// An earlier finding, counted from zero, that left this pass invalid IR or a stale analysis
    /// to work with, or that LLVM itself now complains of. That finding's pass is the one to blame.
    pub victim_of: Option<u32>,
    /// The end of what the running pass had printed.
    pub printed: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeathCause {
    #[default]
    Signal,
    StackOverflow,
    Assertion,
    /// `report_fatal_error`.
    FatalError,
    /// A fatal error that LLVM blames on how it was used: `licm` without MemorySSA, or instcombine
    /// not reaching a fixpoint.
    UsageError,
    /// A pass raised an error diagnostic, as for a missing profile. `opt` prints it and exits.
    ErrorDiagnostic,
    /// Something called `exit`.
    Exit,
    /// The verifier that ends every pipeline refused the result.
    InvalidOutput,
    /// One run took longer than `Job::timeout_ms`.
    Timeout,
    /// The whole job took longer than 100 times that.
    JobTimeout,
    Memory,
    /// Passes printed more than 256 MiB.
    OutputFlood,
    /// The process died in an audit and not in a pass. The job can be repeated with less watching.
    Audit,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Frame {
    /// The executable or library, and the address in it that a symboliser takes.
    pub object: String,
    pub offset: u64,
    /// Demangled. The worker knows exported symbols only.
    pub symbol: Option<String>,
    /// Left empty by the worker, for whoever has a symboliser.
    pub file: Option<String>,
    pub line: Option<u32>,
}
