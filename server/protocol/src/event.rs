//! Defines the messages that a worker process sends.

use serde::Deserialize;

use crate::{
    ComputedAnalysis, DropCount, FailedAudit, FileCheckResult, Finding, FreedAnalysis,
    FunctionState, InstructionChange, InvalidatedAnalysis, InvalidatedScop, IrUnit, LlvmInfo,
    LoopChanges, PassBegin, PassEnd, PassInstance, PassSkip, PreservedSet, Problem, Refinement,
    RefusedAccess, RejectedLoop, Remark, RunId, SandboxViolation, Scop, ScopModel, ScopStep,
    Statistic, StatisticIncrement, Termination,
};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Ready(WorkerInfo),
    Warm {},
    Loaded(LoadResult),
    LlvmInfo(LlvmInfo),
    /// This answers `Request::ParsePipelines`, with one entry for each text.
    Pipelines(Vec<ParsedPipeline>),
    FileCheck(FileCheckResult),

    /// The pipeline expands to this, as `-print-pipeline-passes` prints it. A job with
    /// `TraceLevel::Nothing` does not send it.
    Expanded(String),
    /// Defines the next `AnalysisId`. Each kind of id counts up from zero.
    Name(String),
    /// Defines the next `UnitId`.
    Unit(IrUnit),
    /// Defines the next `PassInstanceId`.
    PassInstance(PassInstance),
    /// Defines the next `PreservedSetId`.
    PreservedSet(PreservedSet),
    /// Starts the next `RunId`, inside the innermost pass run that has not ended.
    #[serde(rename = "b")]
    Begin(PassBegin),
    /// Defines the next `RunId`, for a pass that was skipped.
    #[serde(rename = "s")]
    Skip(PassSkip),
    /// Ends the innermost pass run.
    #[serde(rename = "e")]
    End(PassEnd),
    #[serde(rename = "c")]
    Computed(ComputedAnalysis),
    #[serde(rename = "d")]
    Invalidated(InvalidatedAnalysis),
    #[serde(rename = "f")]
    Freed(FreedAnalysis),
    Loops(LoopChanges),
    Printed(PrintedText),
    /// Defines the next `StatisticId`.
    Statistic(Statistic),
    #[serde(rename = "r")]
    StatisticIncrement(StatisticIncrement),
    Finding(Finding),
    Dropped(DropCount),
    State(FunctionState),
    AuditFailed(FailedAudit),
    /// Defines the next `ScopId`.
    Scop(Scop),
    /// A SCoP's model may be sent several times. Each replaces the one before and has more in it.
    ScopModel(Box<ScopModel>),
    RejectedLoop(RejectedLoop),
    ScopStep(ScopStep),
    ScopInvalidated(InvalidatedScop),
    /// Running Polly's phases one by one gave other IR than this pass run did, so its steps and
    /// invalidated SCoPs are to be discarded.
    ScopStepsWithdrawn(RunId),
    Snapshot(IrSnapshot),
    InstructionChange(InstructionChange),
    Remark(Remark),
    Refinement(Refinement),
    Refused(RefusedAccess),
    /// The job has come this far, in thousandths. The estimate never decreases.
    Progress(u16),
    /// The payload is what `Job::output` asked for.
    Output {},
    /// The payload is a file written under `LoadRequest::temp_prefix`. These events come just
    /// before `Done`.
    Written {
        path: String,
    },

    /// The job ran to its end.
    Done {},
    Paused {},
    Rejected(Rejection),
    Forbidden(SandboxViolation),
    Terminated(Termination),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct WorkerInfo {
    /// The version reads like `22.1.8`.
    pub version: String,
    pub assertions: bool,
    pub polly: bool,
    /// The worker reports SCoPs only if it was built with Polly's headers.
    #[serde(default)]
    pub sees_scops: bool,
    /// LLVM had neither FileCheck's library nor its source, so `Request::FileCheck` is rejected.
    #[serde(default)]
    pub lacks_file_check: bool,
    /// These kernel features sandbox the worker: `seccomp`, `landlock`.
    pub confinement: Vec<String>,
}

/// The result of parsing and verifying a module, before any pass runs.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct LoadResult {
    pub parse_error: Option<ParseError>,
    pub problems: Vec<Problem>,
    /// This many more problems were found and are not listed.
    pub omitted: u32,
    /// LLVM printed this while loading, for example a warning that it dropped broken debug info.
    pub printed: String,
    pub triple: String,
    pub instructions: u64,
    /// These flags name passes that `opt` would run on the legacy pass manager.
    pub legacy_passes: Vec<String>,
    pub refused: Vec<RefusedAccess>,
    /// This is false if `opt` would run the pipeline on invalid IR, as under `-disable-verify`.
    pub verifies: bool,
}

impl LoadResult {
    pub fn is_runnable(&self) -> bool {
        self.parse_error.is_none()
            && !(self.verifies && self.problems.iter().any(Problem::is_fatal))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ParseError {
    /// LLVM's error points at this byte of the payload, if it has a location.
    pub offset: Option<u32>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParsedPipeline {
    /// The pipeline is valid, and `-print-pipeline-passes` prints it like this.
    Expanded(String),
    Error(String),
}

/// The text that a pass run printed to either stream. Long output is cut, with a note that says so.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct PrintedText {
    /// The run is `None` for text that was printed outside any pass run.
    pub run: Option<RunId>,
    pub text: String,
}

/// The IR before and after one pass run, as LLVM prints it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct IrSnapshot {
    pub run: RunId,
    pub before: String,
    /// This is `None` if the pass run has not ended.
    pub after: Option<String>,
    #[serde(default)]
    pub before_language: SnapshotLanguage,
    #[serde(default)]
    pub after_language: SnapshotLanguage,
    /// This value of `-opt-bisect-limit` stops after this pass run. It is zero unless the job's
    /// flags include that flag.
    #[serde(default)]
    pub bisect_limit: u32,
    /// The identities are empty for a whole module, since its text defines its own `#N` and `!N`.
    #[serde(default)]
    pub before_identities: NumberIdentities,
    #[serde(default)]
    pub after_identities: NumberIdentities,
}

/// The form that the code has at one point of a pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SnapshotLanguage {
    #[default]
    Ir,
    /// The text has the document of each machine function. A whole snapshot starts with the IR.
    Mir,
    /// The text is what the assembly printer wrote while it ran on each function.
    Assembly,
}

/// Tells which attribute groups and metadata nodes the numbers in printed functions stand for. Each
/// keeps one identity throughout a job, whatever number it is printed with.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct NumberIdentities {
    /// There is one identity for each `#N` in the text, in order.
    pub groups: Vec<u32>,
    /// Each `!N` in the text has a pair of its number and its identity.
    pub nodes: Vec<(u32, u32)>,
}

/// The reason why `opt` would refuse to start. The process ends after sending it. If the job asked
/// for an output stream that would hold `opt`'s own message, `Event::Output` comes first.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Rejection {
    pub what: RejectionKind,
    /// The message is LLVM's own.
    pub message: String,
    /// For `LegacySpelling`, these flags name passes. They have no leading dash.
    #[serde(default)]
    pub passes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RejectionKind {
    Flags,
    /// A pass was given as a flag, as in `opt -mem2reg`. Only code generation passes may be.
    LegacySpelling,
    /// LLVM does not know the architecture.
    Target,
    /// The IR does not parse or is invalid. This is sent only if `LoadRequest::output` is set.
    Module,
    Pipeline,
    Plugin,
    /// The request is not valid in the process's state, which is a bug in passlens.
    Request,
}
