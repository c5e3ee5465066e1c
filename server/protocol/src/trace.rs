//! The facts of a traced job: runs of passes, and the lives of analyses.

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
    /// An analysis: its name as in `require<…>`, or its class if it has none (proxies, plugins).
    NameId,
    UnitId,
    SlotId,
    VerdictId,
    ScopId,
    StatisticId,
    /// A run's number in the order of starting. The same job always numbers its runs alike.
    RunId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Module,
    Cgscc,
    Function,
    LoopNest,
    Loop,
    MachineFunction,
    /// A unit that LLVM itself does not define, such as Polly's SCoP or a legacy region.
    Other,
}

/// What a pass ran on. A loop-nest pass's unit is its outermost loop.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Unit {
    pub level: Level,
    /// As `-debug-pass-manager` names it: `[module]`, `(f, g)`, `f`, `loop %body in function f`.
    pub name: String,
    /// The functions that it is or lies in, spelt as in IR (`@f`, `@"a b"`). None for a module.
    pub functions: Vec<String>,
    /// Where the function, or the loop's header, is in the input, unless a pass made it.
    pub origin: Option<crate::Place>,
    /// For a loop: the same for one loop throughout a run of its adaptor, even when its header,
    /// and so its name and `UnitId`, changes.
    pub loop_id: Option<u32>,
    /// For a loop: 1 if it is outermost.
    pub depth: Option<u32>,
}

/// One place in the pipeline that LLVM built, which runs once for each unit. Plain pass managers
/// have no slot and no runs: what happens in them counts for the adaptor around them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Slot {
    pub parent: Option<SlotId>,
    /// The element of the pipeline text that it is or comes from, counted in pre-order from zero.
    /// For a legacy pipeline, an index into `Loaded::legacy_passes`. An inferred adaptor has the
    /// first element inside it. None if a flag added it (`-enable-debugify`).
    pub element: Option<u32>,
    pub role: Role,
    /// Its name in a pipeline, without parameters: `licm`, `loop-mssa`, `print<ddg>`,
    /// `require<aa>`. The class if it has no name.
    pub pass: String,
    pub class: String,
    pub level: Level,
    /// Whether `-debug-pass-manager` hides it as an adaptor. Some other passes (`devirt`) have
    /// runs inside them too.
    pub adaptor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The element itself.
    Written,
    /// Part of what the element stands for, as in `default<O2>`.
    Member,
    /// Added unasked: an inferred adaptor, a loop adaptor's `loop-simplify` and `lcssa`, or what
    /// the legacy manager scheduled for a pass.
    Implicit,
    /// Run by the legacy manager in the middle of a module pass that asked for it.
    OnTheFly,
}

/// What a pass's `PreservedAnalyses` means for each analysis, cached or not, by the word of that
/// analysis's own `invalidate()`. It covers function and loop analyses, and for a module pass also
/// module analyses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Verdict {
    /// The pass reported all analyses preserved.
    pub all: bool,
    /// It claimed the set `CFGAnalyses`.
    pub cfg: bool,
    pub kept: Vec<NameId>,
    pub lost: Vec<(NameId, Cause)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    NotClaimed,
    /// It would have stayed, had this other analysis not been lost.
    Dependency(NameId),
    /// The pass dropped it while running, or it is an adaptor that invalidates eagerly.
    ByPass,
    /// It went silently, when its unit was deleted or cleared.
    ClearedWithUnit,
    /// It went silently, because the proxy to its analysis manager was not preserved.
    ClearedWithProxy,
    /// An adaptor dropped it for the sake of the passes inside it, or LLVM does not tell.
    Unknown,
}

impl Cause {
    /// Whether LLVM's instrumentation says nothing about such a drop.
    pub fn is_silent(self) -> bool {
        matches!(self, Cause::ClearedWithUnit | Cause::ClearedWithProxy)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Begin {
    pub slot: SlotId,
    pub unit: UnitId,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Skip {
    pub slot: SlotId,
    pub unit: UnitId,
    pub reason: SkipReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    Optnone,
    /// `-opt-bisect-limit` or `-opt-disable`.
    Gate,
    /// `Job::only_function`.
    OtherFunction,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct End {
    /// Whether the IR differs, whatever the pass reported.
    pub changed: bool,
    /// The pass deleted its loop or SCC, or asked for the loop to be visited again.
    pub unit_gone: bool,
    /// None under the legacy manager.
    pub verdict: Option<VerdictId>,
    /// With the runs and analyses inside it, and without the audits.
    pub nanos: u64,
    /// The change in the number of instructions.
    pub growth: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Computed {
    pub run: RunId,
    pub analysis: NameId,
    pub unit: UnitId,
    /// Without the analyses that it asked for.
    pub nanos: u64,
    /// The analysis that asked for it, if the pass did not.
    pub needed_by: Option<NameId>,
    /// Waste: the run that dropped the previous result, if all that the analysis reads is still as
    /// it was then (the CFG for a CFG analysis, else the whole function).
    pub same_as_dropped_by: Option<RunId>,
}

/// A cached result went. Its run has not always ended yet, and may have ended just before.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Dropped {
    pub run: RunId,
    pub analysis: NameId,
    pub unit: UnitId,
    pub cause: Cause,
}

/// What a loop pass did to the function's loops. Sent before the run's `End`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct LoopChanges {
    pub run: RunId,
    pub created: Vec<UnitId>,
    pub deleted: Vec<UnitId>,
}

/// One of LLVM's `STATISTIC` counters. Only a build with assertions counts them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Statistic {
    /// The `DEBUG_TYPE` of the file that defines it.
    pub group: String,
    pub name: String,
    pub description: String,
}

/// A run raised a statistic, itself or through an analysis that it asked for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Raised {
    pub run: RunId,
    pub statistic: StatisticId,
    pub amount: i64,
}
