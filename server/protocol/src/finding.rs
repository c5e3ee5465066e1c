//! Describes what is wrong with the input IR, or with what a pass did to it.

use serde::{Deserialize, Serialize};

use crate::{IrPosition, RunId, Witness};

/// A value, block or other part of the IR that a problem mentions.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct IrEntity {
    pub kind: IrEntityKind,
    /// The name is spelt as an operand: `%x`, `%7`, `@g`, `!12`. It is empty for an instruction
    /// without a result. Numbers are those that LLVM would print now, not those of the input.
    pub name: String,
    /// The text is the whole instruction as LLVM prints it, or the line that the verifier wrote.
    pub text: String,
    /// These name the function (`@f`) and the block (`%exit`) that the value is or is in.
    pub function: Option<String>,
    pub block: Option<String>,
    /// The value has this position in the input, unless a pass created it.
    pub origin: Option<IrPosition>,
    /// The value has this position now. In a snapshot of single functions, the function must be
    /// found by its name.
    pub now: Option<IrPosition>,
    /// The value had this position before the pass run. Only a job that snapshots the run sets it.
    pub before: Option<IrPosition>,
    /// A debug record has this index among the records before one instruction.
    pub record: u32,
    /// A metadata node has this number in the input text. Only `Loaded::problems` set it.
    pub written_number: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IrEntityKind {
    Instruction,
    Block,
    Argument,
    /// The value is a function, a variable or an alias.
    Global,
    Metadata,
    /// A record has the name of its variable or label, and the positions of the next instruction.
    DebugRecord,
    /// The positions of these two count machine blocks in layout order, and also the instructions
    /// inside bundles. The block is named `%bb.N`. Only what comes from a MIR input has an origin.
    MachineInstruction,
    MachineBlock,
    #[default]
    Other,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The detail is the verifier's message. For an analysis it is the difference that was found,
    /// worded to follow the analysis's name: "has no node for %tail".
    pub detail: String,
    /// The problem is in this function (`@f`).
    pub function: Option<String>,
    /// These analyses are stale or wrongly preserved. They are named as in `require<…>`.
    #[serde(default)]
    pub analyses: Vec<String>,
    #[serde(default)]
    pub values: Vec<IrEntity>,
    #[serde(default)]
    pub witness: Option<Box<Witness>>,
}

impl Problem {
    /// Returns whether the problem makes the IR invalid.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self.kind,
            ProblemKind::Dominance | ProblemKind::Verifier | ProblemKind::MachineVerifier
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// A definition does not dominate its use. The values are the definition and the use.
    Dominance,
    /// The verifier failed. The values are those it listed, in its order. If none of them has a
    /// position, the instruction that it was checking is added last.
    Verifier,
    /// The machine verifier failed. The values are the machine instruction or block if it named
    /// one, after a pass also the block of IR that it came from, and then its other lines.
    MachineVerifier,
    /// The input's debug info is invalid, so LLVM drops it. The values are as for `Verifier`.
    DebugInfo,
    /// A loop is not in LCSSA form. The values are the definition, the use and the loop's header.
    Lcssa,
    /// The pass's own loop left loop-simplify form. The value is its header, and the detail says
    /// what the loop lacks: "has no preheader".
    LoopForm,
    /// This is `LoopForm` for another loop or a new one, which LLVM's passes tolerate.
    OtherLoopForm,
    /// A cached result was preserved, and differs from a recomputed one.
    StaleAnalysis,
    /// The pass preserved `CFGAnalyses` and changed the CFG while none of them was cached. The
    /// detail is the change: "added the edge %a -> %b".
    CfgWronglyPreserved,
    /// The pass changed the IR and reported no change. The detail says how: "replaced …".
    UnreportedChange,
    /// This is `UnreportedChange` for flags, alignment, attributes, metadata or names alone.
    UnreportedDetail,
    MemoryssaNotPreserved,
    /// The IR is valid and behaves differently. The problem has a witness.
    Miscompile,
    /// The value is an instruction that had a debug location, and has none now.
    DroppedLocation,
    /// The value is a new instruction without a debug location.
    MissingLocation,
    /// These two are the same for branch weights.
    DroppedWeights,
    MissingWeights,
    /// The detail says how the value's weights contradict the old ones.
    WrongWeights,
}

/// What a pass is expected to keep on each instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DropAudit {
    Locations,
    Weights,
}

/// Counts the instructions that a pass run left without a debug location, or without branch weights,
/// in functions whose input has them. Every audited job sends this.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct DropCount {
    pub run: RunId,
    pub locations: u32,
    pub weights: u32,
}

/// A problem and the pass run that caused it. A later run that only inherits it has no finding.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Finding {
    pub run: RunId,
    pub problem: Problem,
}

/// Reports that an analysis could not be audited. That says nothing about the pass, and the job
/// goes on. Only the first failure for each analysis is sent.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FailedAudit {
    /// The audit followed this pass run.
    pub run: RunId,
    /// The analysis is named as in `require<…>`.
    pub analysis: String,
    pub failure: AuditFailureKind,
    /// For a crash, this is the signal, the failed assertion or the fatal error.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditFailureKind {
    /// The audit itself crashed.
    Crash,
    /// The analysis comes from a plugin, and no pass prints it.
    NoPrinter,
    /// The analysis's printer crashes or hangs on a recomputed result.
    PrinterFails,
    /// Part of the printer's output differs on every call, and the stable part showed no fault.
    PrinterVaries,
}
