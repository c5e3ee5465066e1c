//! What a worker process says.

use serde::Deserialize;

use crate::{
    Begin, Catalogue, Computed, Death, Dropped, End, FailedAudit, Fate, FileCheckResult, Finding,
    Forbidden, LoopChanges, Problem, Raised, Refusal, RefusedLoop, Remark, RunId, Scop, ScopLoss,
    ScopModel, ScopStep, Skip, Slot, Statistic, Unit, Verdict,
};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Ready(Ready),
    Warm {},
    Loaded(Loaded),
    Catalogue(Catalogue),
    /// For each text, what LLVM made of it.
    Pipelines(Vec<ParsedPipeline>),
    FileCheck(FileCheckResult),

    /// The job's pipeline as `-print-pipeline-passes` spells it out. Not sent by `Watch::Nothing`.
    Expanded(String),
    /// Defines the next `NameId`. Each kind of id counts from zero.
    Name(String),
    /// Defines the next `UnitId`.
    Unit(Unit),
    /// Defines the next `SlotId`.
    Slot(Slot),
    /// Defines the next `VerdictId`.
    Verdict(Verdict),
    /// Starts the next `RunId`, inside the innermost run that has not ended.
    #[serde(rename = "b")]
    Begin(Begin),
    /// The next `RunId`, which did not run.
    #[serde(rename = "s")]
    Skip(Skip),
    /// Ends the innermost run.
    #[serde(rename = "e")]
    End(End),
    #[serde(rename = "c")]
    Computed(Computed),
    #[serde(rename = "d")]
    Dropped(Dropped),
    Loops(LoopChanges),
    Printed(Printed),
    /// Defines the next `StatisticId`.
    Statistic(Statistic),
    #[serde(rename = "r")]
    Raised(Raised),
    Finding(Finding),
    AuditFailed(FailedAudit),
    /// Defines the next `ScopId`.
    Scop(Scop),
    /// It may come several times, with more in it each time.
    ScopModel(Box<ScopModel>),
    NoScop(RefusedLoop),
    ScopStep(ScopStep),
    ScopLost(ScopLoss),
    /// The phases of this run, called one by one, did not give what the run gave.
    ScopStepsWithdrawn(RunId),
    Snapshot(IrSnapshot),
    Fate(Fate),
    Remark(Remark),
    Refused(Refusal),
    /// How far the job is, in thousandths. An estimate that never goes back.
    Progress(u16),
    /// The payload is what `Job::output` asked for.
    Output {},
    /// The payload is the content of a file under `Load::scratch`. It comes just before `Done`.
    Written {
        path: String,
    },

    /// The job ran to its end.
    Done {},
    Paused {},
    Rejected(Rejection),
    Forbidden(Forbidden),
    Died(Death),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Ready {
    /// Such as `22.1.8`.
    pub version: String,
    pub assertions: bool,
    pub polly: bool,
    /// Whether the worker was built with Polly's headers, without which it tells of no SCoP.
    #[serde(default)]
    pub sees_scops: bool,
    /// Whether LLVM had neither FileCheck's library nor its source, so that `FileCheck` is rejected.
    #[serde(default)]
    pub lacks_file_check: bool,
    /// The kernel's means that confine the worker: `seccomp`, `landlock`.
    pub confinement: Vec<String>,
}

/// What LLVM thinks of a module as written. It can be run if it has neither a parse error nor a
/// problem that `is_fatal`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Loaded {
    pub parse_error: Option<ParseError>,
    pub problems: Vec<Problem>,
    /// How many more problems there are, past the cap.
    pub omitted: u32,
    /// What LLVM printed meanwhile, such as a warning that it dropped broken debug info.
    pub printed: String,
    pub triple: String,
    pub instructions: u64,
    /// The passes among the flags, if `opt` would run them on the legacy pass manager.
    pub legacy_passes: Vec<String>,
    pub refused: Vec<Refusal>,
    /// False if `opt` runs the pipeline in spite of the problems, as under `-disable-verify`.
    pub verifies: bool,
}

impl Loaded {
    pub fn is_runnable(&self) -> bool {
        self.parse_error.is_none()
            && !(self.verifies && self.problems.iter().any(Problem::is_fatal))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ParseError {
    /// The byte of the payload that LLVM points at, if it points at one.
    pub offset: Option<u32>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParsedPipeline {
    /// As `-print-pipeline-passes` spells it out.
    Expanded(String),
    Error(String),
}

/// What a run printed, on either stream. Long output is cut, and says so.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Printed {
    /// None for what was printed outside any run.
    pub run: Option<RunId>,
    pub text: String,
}

/// The IR around one run, as LLVM prints it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct IrSnapshot {
    pub run: RunId,
    pub before: String,
    /// None if the run did not end.
    pub after: Option<String>,
    /// The `-opt-bisect-limit` that ends with this run. Zero unless that flag is among the flags.
    #[serde(default)]
    pub bisect_limit: u32,
    /// Empty for a whole module, which defines its own groups and nodes.
    #[serde(default)]
    pub before_identities: Identities,
    #[serde(default)]
    pub after_identities: Identities,
}

/// What the numbers in printed functions stand for. Throughout one job, a set of attributes or a
/// metadata node has one identity, whatever number it is printed with.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Identities {
    /// One for each `#N` of the text, in order.
    pub groups: Vec<u32>,
    /// The number and the identity of each `!N` of the text.
    pub nodes: Vec<(u32, u32)>,
}

/// `opt` would refuse to start. The process ends after this. A stream that was asked for comes
/// first, if it has `opt`'s own words for the refusal.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Rejection {
    pub what: Rejected,
    /// LLVM's words.
    pub message: String,
    /// For `LegacySpelling`, the flags that name passes, without their dash.
    #[serde(default)]
    pub passes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rejected {
    Flags,
    /// `opt -mem2reg`: a pass as a flag, which only code generation's passes may be.
    LegacySpelling,
    /// An architecture that LLVM does not know.
    Target,
    /// Only under `Load::output`: the IR does not parse, or is invalid.
    Module,
    Pipeline,
    Plugin,
    /// A request that makes no sense in this state: a bug in passlens.
    Request,
}
