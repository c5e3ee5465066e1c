//! What is wrong with IR as written, or with what a pass did to it.

use serde::{Deserialize, Serialize};

use crate::RunId;

/// A function, block or instruction, by position. LLVM keeps no line numbers.
///
/// Debug records and calls of `llvm.dbg.*` are not counted as instructions. LLVM may rewrite an
/// old intrinsic into several instructions as it parses, so a name is the surer guide where there
/// is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// Among the module's definitions. Declarations do not count.
    pub function: u32,
    pub block: Option<u32>,
    pub instruction: Option<u32>,
}

/// Something that a problem is about.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Value {
    pub kind: ValueKind,
    /// As an operand: `%x`, `%7`, `@g`, `!12`. Empty for an instruction without a result. Numbers
    /// are those that LLVM would print now, which need not be the input's.
    pub name: String,
    /// As LLVM prints it: a whole instruction, or whatever line the verifier wrote.
    pub text: String,
    /// The function that it is or lies in (`@f`), and its block (`%exit`).
    pub function: Option<String>,
    pub block: Option<String>,
    /// Where it is in the input, if it comes from there.
    pub origin: Option<Place>,
    /// Where it is now. In a snapshot of single functions, `function` is to be found by name.
    pub now: Option<Place>,
    /// Where it was before the run. Only in a job that takes a snapshot of that run.
    pub before: Option<Place>,
    /// For a debug record, its index among those before one instruction.
    pub record: u32,
    /// The number that a metadata node has in the text. Only for a problem of the module as written.
    pub written_number: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    Instruction,
    Block,
    Argument,
    /// A function, variable or alias.
    Global,
    Metadata,
    /// Its name is its variable's or label's, and its places are those of the next instruction.
    DebugRecord,
    #[default]
    Other,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The verifier's sentence, or the difference found, as what follows the analysis's name: "has
    /// no node for %tail".
    pub detail: String,
    /// The function that it is in (`@f`).
    pub function: Option<String>,
    /// For a stale analysis or a false claim, the analyses concerned, as in `require<…>`.
    #[serde(default)]
    pub analyses: Vec<String>,
    #[serde(default)]
    pub values: Vec<Value>,
}

impl Problem {
    /// Whether it makes the IR invalid.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, ProblemKind::Dominance | ProblemKind::Verifier)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// The values are the definition and the use.
    Dominance,
    /// The values are what the verifier listed, in its order. If none of them has a place, the
    /// instruction that it was looking at comes last.
    Verifier,
    /// As `Verifier`, for debug info as written. LLVM warns, drops the debug info and goes on.
    DebugInfo,
    /// The values are the definition, the use and the loop's header.
    Lcssa,
    /// The pass's own loop left loop-simplify form. The value is its header, and the detail what it
    /// lacks: "has no preheader".
    LoopForm,
    /// The same for another loop, or a new one. LLVM's passes are written to put up with that.
    OtherLoopForm,
    /// A result was cached, was kept, and no longer fits.
    StaleAnalysis,
    /// The pass claimed the CFG analyses and changed the CFG, with none of them cached. The detail
    /// is the change: "added the edge %a -> %b".
    FalseClaim,
    /// The pass changed the IR and reported no change. The detail says how: "replaced …".
    UnreportedChange,
    /// The same for flags, alignment, attributes, metadata or names alone.
    UnreportedDetail,
    MemoryssaNotPreserved,
}

/// A problem and the run that caused it. Runs that only suffer from an earlier finding have none.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Finding {
    pub run: RunId,
    pub problem: Problem,
}

/// An analysis could not be checked. That says nothing about the pass, and the job goes on. Only
/// the first failure for each analysis is sent.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FailedAudit {
    /// The run after which the check ran.
    pub run: RunId,
    /// As in `require<…>`.
    pub analysis: String,
    pub obstacle: AuditObstacle,
    /// For a crash, the signal, failed assertion or fatal error.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditObstacle {
    /// The worker's own check crashed.
    Crash,
    /// The analysis is a plugin's, and no pass prints it.
    NoPrinter,
    /// Its printer crashes or hangs on a fresh result.
    PrinterFails,
    /// Its printer prints something else each time, and the rest of its output showed no fault.
    PrinterVaries,
}
