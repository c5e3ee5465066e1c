//! Describes the SCoPs that Polly finds and what it does to them. Only audited jobs report this.

use serde::Deserialize;

use crate::{IrPosition, RunId, ScopId};

/// Everything that a job reported about Polly, each list in the order of its events.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PollyTrace {
    pub scops: Vec<Scop>,
    pub rejected_loops: Vec<RejectedLoop>,
    pub steps: Vec<ScopStep>,
    pub invalidated: Vec<InvalidatedScop>,
    /// The phases of these pass runs could not be traced, so they have no `steps` or `invalidated`.
    pub untraced: Vec<RunId>,
}

/// A region that Polly's detection accepts. A region that is detected twice gives two of these.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Scop {
    /// This pass run detects the SCoP. Its `Begin` may still be to come.
    pub run: RunId,
    /// The function is named as in IR (`@f`), and `origin` is its position in the input.
    pub function: String,
    pub origin: Option<IrPosition>,
    /// The region is named as Polly prints it: `loop => exit`.
    pub region: String,
    /// These blocks of the region come from the input. They are in the region's order, entry first.
    pub blocks: Vec<IrPosition>,
    pub provenance: Option<ScopAncestor>,
    /// This is `None` if building the model crashed or took too long.
    #[serde(skip)]
    pub model: Option<Box<ScopModel>>,
}

/// Says that a SCoP lies in the code that Polly's code generation left for an earlier SCoP.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct ScopAncestor {
    pub scop: ScopId,
    /// These tell whether it has blocks of the generated code, and of the original fallback code.
    pub generated: bool,
    pub fallback: bool,
}

/// A SCoP as it was detected, before any optimization. Sets and maps are in isl's notation.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ScopModel {
    pub scop: ScopId,
    /// Each pair is Polly's name for a kind of assumption ("Inbounds assumption") and a set.
    pub assumptions: Vec<(String, String)>,
    /// This is `None` if Polly dismissed the SCoP because its assumptions can never hold.
    pub shape: Option<ScopStructure>,
    /// Each pair is a kind of dependence (`RAW`) and a map. This is `None` if isl gave up.
    pub dependences: Option<Vec<(String, String)>>,
    /// The AST is printed as C, with the run-time check. It is empty if isl gave up.
    #[serde(default)]
    pub ast: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ScopStructure {
    /// The SCoP has this many statements. `statements` may list only the first of them.
    pub size: usize,
    pub depth: u32,
    pub statements: Vec<ScopStatement>,
    pub arrays: Vec<String>,
    /// Each pair is a parameter's name in the sets, and the IR value that it stands for.
    pub parameters: Vec<(String, String)>,
    /// The arrays of a group are checked for overlap at run time.
    pub alias_groups: Vec<Vec<String>>,
    /// These sets say what is known of the parameters, what must hold for them, and what must not.
    pub context: String,
    pub assumed: String,
    pub invalid: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ScopStatement {
    pub name: String,
    /// The statement lies in this block or starts at it. The block is spelt as an operand.
    pub block: String,
    pub domain: String,
    pub schedule: String,
    pub accesses: Vec<ScopAccess>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ScopAccess {
    pub kind: AccessKind,
    /// A scalar access models an SSA value or a phi, not memory.
    pub scalar: bool,
    /// If the access is part of a reduction, this is its operator. Otherwise it is empty.
    pub reduction: String,
    pub relation: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccessKind {
    Read,
    Write,
    MayWrite,
}

/// A loop that is in no SCoP.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct RejectedLoop {
    pub run: RunId,
    pub function: String,
    /// The header is spelt as an operand (`%loop`), and `origin` is its position in the input.
    pub header: String,
    pub origin: Option<IrPosition>,
    /// There can be several reasons only under `-polly-detect-keep-going`.
    pub reject_reasons: Vec<RejectReason>,
}

/// One reason why Polly rejects a region.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct RejectReason {
    /// The kind is the name of Polly's remark, such as `NonAffineAccess`. If Polly gives none, it
    /// is `Excluded` (Polly skips the function), `NoRegion` (none is around the loop) or
    /// `Unexplained`.
    pub kind: String,
    pub message: String,
    /// This is the position in the input of the instruction at fault, or else of the loop's header.
    pub at: Option<IrPosition>,
    /// These base pointers are involved. They are spelt as operands.
    pub arrays: Vec<String>,
}

/// One run of a SCoP pass or, from LLVM 22 on, one phase inside Polly's single pass. A phase is
/// sent when it starts, and again when it ends.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ScopStep {
    pub run: RunId,
    /// This is `None` for a phase that works on the whole function.
    pub scop: Option<ScopId>,
    pub name: String,
    /// This is `None` if the step has not ended.
    pub end: Option<StepEnd>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct StepEnd {
    /// This is zero for a SCoP pass, whose time is that of its pass run.
    pub nanos: u64,
    /// The step changed the SCoP's model or, if it has no SCoP, the IR.
    pub changed: bool,
    /// The phase was the first to need the dependences, and so computed them.
    pub dependences: bool,
    pub generated: bool,
    /// The step generated code from this AST. The remaining fields are also about code generation.
    pub ast: String,
    /// The generated code made the function invalid.
    pub broke: bool,
    /// Each pair is a stale analysis that Polly goes on using, and how it differs from a fresh one.
    pub stale_analyses: Vec<(String, String)>,
}

/// A SCoP that was never optimized, because generating code for another one invalidated it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct InvalidatedScop {
    /// This pass run generated the code for the SCoP `by`.
    pub run: RunId,
    pub scop: ScopId,
    pub by: ScopId,
    /// This is `None` if Polly detected the SCoP again and then dismissed it.
    pub reject_reason: Option<RejectReason>,
}

impl PollyTrace {
    /// Maps every position in the input through `place`, and removes those that map to `None`.
    pub fn relocate(&mut self, place: impl Fn(IrPosition) -> Option<IrPosition>) {
        let reject_reasons = (self.invalidated.iter_mut()).flat_map(|it| &mut it.reject_reason);
        reject_reasons.for_each(|it| it.at = it.at.and_then(&place));
        for refused in &mut self.rejected_loops {
            refused.origin = refused.origin.and_then(&place);
            (refused.reject_reasons.iter_mut()).for_each(|it| it.at = it.at.and_then(&place));
        }
        for scop in &mut self.scops {
            scop.origin = scop.origin.and_then(&place);
            scop.blocks = scop.blocks.iter().copied().filter_map(&place).collect();
        }
    }
}
