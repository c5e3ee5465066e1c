//! Describes a traced job: its pass runs, and the analyses that they compute and invalidate.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        #[serde(transparent)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Identifies an analysis by its name in `require<…>`, or by its class if it has no name.
    AnalysisId,
    UnitId,
    PassInstanceId,
    PreservedSetId,
    ScopId,
    StatisticId,
    /// Pass runs are numbered as they start. Repeating a job gives the same numbers.
    RunId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IrLevel {
    Module,
    Cgscc,
    Function,
    LoopNest,
    Loop,
    MachineFunction,
    /// LLVM itself does not define the IR unit, which may be a SCoP or a legacy region.
    Other,
}

/// The position of a function, block or instruction, by index, since LLVM keeps no line numbers.
///
/// Debug records and calls of `llvm.dbg.*` are not counted as instructions. LLVM may rewrite an
/// old intrinsic into several instructions as it parses, so a name is the surer guide where there
/// is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct IrPosition {
    /// The index counts only the module's definitions, not its declarations.
    pub function: u32,
    pub block: Option<u32>,
    pub instruction: Option<u32>,
}

/// The IR unit that a pass ran on. For a loop nest, it is the outermost loop.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct IrUnit {
    pub level: IrLevel,
    /// The name is as in `-debug-pass-manager`: `[module]`, `(f, g)`, `f`, `loop %b in function f`.
    pub name: String,
    /// The unit is or lies in these functions, spelt as in IR (`@f`). A module lists none.
    pub functions: Vec<String>,
    /// The function or loop header has this position in the input, unless a pass created it.
    pub origin: Option<IrPosition>,
    /// A loop keeps this id throughout one run of its adaptor, even if it gets another header, and
    /// with that another name and `UnitId`.
    pub loop_id: Option<u32>,
    /// An outermost loop has depth 1. Other kinds of unit have none.
    pub depth: Option<u32>,
}

/// One pass object in the pipeline that LLVM built. It runs once for each IR unit. A plain pass
/// manager has no entry and no runs: its passes belong to the adaptor around it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct PassInstance {
    pub parent: Option<PassInstanceId>,
    /// The pass comes from this element of the pipeline text, counted in pre-order from zero. In a
    /// legacy pipeline, this indexes `Loaded::legacy_passes`. For `llc`, it counts the passes of
    /// `-run-pass`, and then those of `-start-before`, `-start-after`, `-stop-before` and
    /// `-stop-after`. An inferred adaptor has the first element inside it. A pass that a flag added
    /// (`-enable-debugify`) has none, and neither has the rest of the code generator.
    pub element: Option<u32>,
    pub role: PassRole,
    /// The name is spelt as in a pipeline, without parameters: `licm`, `loop-mssa`, `print<ddg>`,
    /// `require<aa>`. A pass that has no name goes by its class.
    pub pass: String,
    pub class: String,
    pub level: IrLevel,
    /// `-debug-pass-manager` hides the pass as an adaptor. Other passes (`devirt`) nest runs too.
    pub adaptor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PassRole {
    /// The pass is written in the pipeline text.
    Written,
    /// The pass is part of what a written element such as `default<O2>` expands to, or part of
    /// the code generator.
    Member,
    /// LLVM added the pass: it is an inferred adaptor, a loop adaptor's `loop-simplify` or `lcssa`,
    /// or a requirement that the legacy pass manager scheduled.
    Implicit,
}

/// What a pass's `PreservedAnalyses` means for each analysis, cached or not, according to that
/// analysis's `invalidate()`. It covers function and loop analyses, and for a module pass also
/// module analyses. For a legacy pass or a machine pass, it covers only the cached analyses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct PreservedSet {
    /// The pass returned `PreservedAnalyses::all()`.
    pub all: bool,
    /// The pass preserved the set `CFGAnalyses`.
    pub cfg: bool,
    pub preserved: Vec<AnalysisId>,
    pub invalidated: Vec<(AnalysisId, InvalidationCause)>,
}

/// The reason why a cached analysis result was invalidated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InvalidationCause {
    NotPreserved,
    /// The analysis depends on this other one, which was invalidated.
    Dependency(AnalysisId),
    /// The pass invalidated the result while it ran, or is an adaptor with `eager-inv`.
    ByPass,
    /// The result's IR unit was deleted, or had all its results cleared.
    ClearedWithUnit,
    /// The proxy to the result's analysis manager was not preserved, which clears that manager.
    ClearedWithProxy,
    /// An adaptor invalidated the result on behalf of its passes, or LLVM does not tell why.
    Unknown,
}

impl InvalidationCause {
    /// Returns whether LLVM's instrumentation has no callback for such an invalidation.
    pub fn is_silent(self) -> bool {
        matches!(
            self,
            InvalidationCause::ClearedWithUnit | InvalidationCause::ClearedWithProxy
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct PassBegin {
    pub pass: PassInstanceId,
    pub unit: UnitId,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct PassSkip {
    pub pass: PassInstanceId,
    pub unit: UnitId,
    pub reason: SkipReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    Optnone,
    /// `-opt-bisect-limit` or `-opt-disable` skipped the pass.
    Gate,
    /// The IR unit is outside `Job::only_function`.
    OtherFunction,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct PassEnd {
    /// The IR differs from before the pass run, whatever the pass reported.
    pub changed: bool,
    /// The pass deleted its loop or SCC, or asked for the loop to be visited again.
    pub unit_gone: bool,
    pub preserved: Option<PreservedSetId>,
    /// The time includes nested pass runs and analyses, and excludes the audits.
    pub nanos: u64,
    /// The number of instructions changed by this much. Once a function has machine instructions,
    /// they are counted in place of its IR.
    pub instruction_delta: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct ComputedAnalysis {
    pub run: RunId,
    pub analysis: AnalysisId,
    pub unit: UnitId,
    /// The time excludes the other analyses that this one asked for.
    pub nanos: u64,
    /// This other analysis asked for the result. It is `None` if the pass asked.
    pub needed_by: Option<AnalysisId>,
    /// This pass run invalidated the previous result needlessly: what the analysis reads (the CFG
    /// for a CFG analysis, otherwise the whole function) has not changed since.
    pub needlessly_invalidated_by: Option<RunId>,
}

/// A cached result was invalidated. The event can come before or just after the `PassEnd` of `run`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct InvalidatedAnalysis {
    pub run: RunId,
    pub analysis: AnalysisId,
    pub unit: UnitId,
    pub cause: InvalidationCause,
}

/// The legacy pass manager freed a result because no pass after `run` uses it. The event can come
/// before or just after the `PassEnd` of `run`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct FreedAnalysis {
    pub run: RunId,
    pub analysis: AnalysisId,
    pub unit: UnitId,
}

/// The loops that a loop pass created and deleted. The event comes before the run's `PassEnd`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct LoopChanges {
    pub run: RunId,
    pub created: Vec<UnitId>,
    pub deleted: Vec<UnitId>,
}

/// One of LLVM's `STATISTIC` counters. Only a build with assertions counts them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Statistic {
    /// The group is the `DEBUG_TYPE` of the file that defines the counter.
    pub group: String,
    pub name: String,
    pub description: String,
}

/// A pass run incremented a statistic, directly or through an analysis that it asked for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct StatisticIncrement {
    pub run: RunId,
    pub statistic: StatisticId,
    pub amount: i64,
}
