//! Defines the requests that a worker process accepts.

use serde::Serialize;

use crate::{
    Canonicalize, DropAudit, Evaluate, FileCheckRequest, InspectRequest, MiscompileSearch,
    ReadablePaths, RunId, TargetRequest, TrackInstructions,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Copies the process, and has no answer. Two descriptors go with it (`SCM_RIGHTS`): the
    /// child's socket, and the read end of a pipe that nobody writes to. The kernel kills the child
    /// when the write end closes, so closing it cancels a job, and no worker outlives passlens.
    Fork {},
    /// Makes a fork take its page faults now, so that its job is faster. The answer is `Warm`.
    Warm {},
    /// Registers the faulty pass `planted-fault` in this process, and has no answer.
    SelfTest {},
    /// Parses the payload, a module as text, bitcode or MIR. The answer is `Loaded` or `Rejected`.
    Load(LoadRequest),
    /// Runs a pipeline on the loaded module, which must be valid. The answer is a stream of events
    /// that ends in `Done`, `Paused`, `Rejected` or `Terminated`.
    Run(Job),
    /// Continues a job that `Job::pause_before` has paused, in its process or in a fork of it. The
    /// fields replace those of the job, and the events continue its trace.
    Resume {
        snapshots: Vec<RunId>,
        pause_before: Option<RunId>,
    },
    /// The answer is `LlvmInfo`. After `Load`, it includes the passes of the module's target.
    LlvmInfo {},
    /// The answer is a [`TargetInfo`](crate::TargetInfo), or `Rejected` if there is no such target.
    TargetInfo(TargetRequest),
    /// Parses each pipeline, under the target and flags of any `Load`. The answer is `Pipelines`.
    ParsePipelines { texts: Vec<String> },
    /// Runs FileCheck with the payload as its input. The answer is `FileCheck`.
    FileCheck(FileCheckRequest),
    /// The loaded module must be valid. The answer is an [`Inspection`](crate::Inspection).
    Inspect(InspectRequest),
    /// The loaded module must be valid. The answer is a string.
    Canonicalize(Canonicalize),
    /// Compares each `@srcX` of a loaded, valid module with its `@tgtX`. The answer is a
    /// [`Refinement`](crate::Refinement).
    ComparePairs {},
    /// Runs a function of a loaded, valid module. The answer is a `Result` of an
    /// [`Evaluation`](crate::Evaluation), or of what is wrong with the arguments.
    Evaluate(Evaluate),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct LoadRequest {
    /// The process behaves as this program. What this crate says of `opt` then holds for it.
    pub tool: WorkerTool,
    /// These are the tool's flags, without the pipeline (`-passes`, or `opt`'s `-O2`), the input,
    /// `-o` and plugins. Legacy passes (`-loop-reduce`, `-run-pass=…`) count as flags.
    pub flags: Vec<String>,
    /// `llc` reads the payload as MIR, whatever its flags say.
    pub is_mir: bool,
    /// `llc` writes this value of `-o` into CodeView debug info.
    pub output_name: Option<String>,
    /// The module gets this identifier: `<stdin>`, or the path as `opt` would be given it.
    pub name: String,
    /// If the input came through `llvm-as`, the module has this identifier, and `name` is only its
    /// source file's name.
    pub identifier: Option<String>,
    /// Bitcode that a later major version of LLVM wrote is answered by `Rejected`.
    pub refuses_newer_bitcode: bool,
    /// Relative paths in flags start at this folder.
    pub directory: Option<String>,
    /// An attempt to read any other file is answered by `Forbidden`.
    pub readable: ReadablePaths,
    /// A file whose path starts with this prefix is written to memory. It is a test's `%t`.
    pub temp_prefix: Option<String>,
    /// If this is set, `Loaded::problems` includes violations of LCSSA form.
    pub lcssa: bool,
    /// This process and its children may each add this many MiB of address space. Zero is no limit.
    pub memory_mib: u64,
    /// The process and its forks run at a low priority.
    pub in_background: bool,
    /// With `Stdout` or `Merged`, the module is read exactly as `opt` reads it, and `Loaded` lists
    /// no problem. Where `opt` would stop, this stream is sent, and then `Rejected` or
    /// `Terminated`.
    pub output: OutputKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkerTool {
    #[default]
    Opt,
    Llc,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Job {
    /// This is the text of `-passes=`. If it is empty, `opt` runs only the legacy passes among its
    /// flags, and `llc` runs the code generator.
    pub pipeline: String,
    pub watch: TraceLevel,
    pub share: AuditShare,
    pub output: OutputKind,
    /// Behaves as `-o FILE` does: the pass that writes the module runs, but not into `output`.
    pub module_to_file: bool,
    /// One pass run may take this long, and the whole job 100 times as long. Zero is no limit.
    pub timeout_ms: u64,
    /// Runs function and loop passes on this function alone, named as in the text (`@f`, `@0`).
    pub only_function: Option<String>,
    /// Polly sees only the SCoP whose entry is the block of `only_function` with this index.
    pub only_scop: Option<u32>,
    /// A `Snapshot` is sent for each of these pass runs, and no other run is audited. Without
    /// `output`, the job ends after the last of them. This needs `TraceLevel::Trace` or more.
    pub snapshots: Vec<RunId>,
    /// Snapshots hold the whole module, not only the functions of the pass run's IR unit.
    pub whole_snapshots: bool,
    /// For `llc`, the job ends just before the first of `snapshots`. That snapshot is a MIR file
    /// that `llc` can read, in which other functions than that of the run are only declared.
    pub extract_mir: bool,
    /// The job sends `Paused` after this many top-level elements, which must be written as module
    /// passes or adaptors. The process then accepts requests again. A `Run` on it or on a fork of
    /// it must have the same leading elements and the same `watch`. It resumes after those elements
    /// with the cached analyses intact, and its events continue the same trace.
    pub pause_after: Option<u32>,
    /// The job is a replay that sends `Paused` just before this pass run, or the next one that is
    /// not skipped. The process then accepts only `Fork` and `Resume`.
    pub pause_before: Option<RunId>,
    /// Calls `passlens_before_pass` and raises `SIGTRAP` just before this pass run, for a debugger.
    pub break_before: Option<RunId>,
    /// Asks for `InstructionChange` and `Remark` events. This needs `TraceLevel::Trace` or more.
    pub follow: Option<TrackInstructions>,
    /// The job sends a `Refinement` before it ends. It needs `TraceLevel::Trace` or more.
    pub find_miscompiles: Option<MiscompileSearch>,
    /// The job adds what the input lacks of this, and sends a finding for each loss. It needs
    /// `TraceLevel::Trace`, and its passes may act differently from those of other jobs.
    pub find_drops: Option<DropAudit>,
    /// The job leaves out the frequent events, so its outcome has no pass runs or analyses.
    pub omits_runs: bool,
    /// Asks for `State` events. This needs `TraceLevel::Trace` or more.
    pub hash_states: bool,
}

/// Divides the audits of `llc` between two jobs that run at once. The machine verifier takes longer
/// than the code generator. Together they find whether any pass leaves invalid machine code, but
/// only `Whole` tells which pass is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditShare {
    #[default]
    Whole,
    /// The job leaves some runs of the machine verifier out.
    Main,
    /// The job makes those runs, looks at no IR, and is `Done` after the last of them.
    MachineCode,
}

/// How much a job traces and audits. No level changes what the pipeline produces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TraceLevel {
    /// The job has no trace and is as fast as `opt`. A crash still names its pass.
    #[default]
    Nothing,
    /// The job reports every pass run, change of the IR, and computed or invalidated analysis.
    Trace,
    /// The job also audits the IR unit of each pass run, and reports findings.
    Audit,
    /// The job also verifies the whole module after every pass run that may have changed it. This
    /// is slow, and finds the pass at fault when `Audit` ends in `InvalidOutput` without a finding.
    Thorough,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputKind {
    #[default]
    Nothing,
    /// The output is the module as `opt -S` prints it, whatever the flags say. For `llc`, it is
    /// what that writes to the file of `-o`.
    Module,
    /// The output is `opt`'s standard output under the job's flags (`-S`, `-disable-output`, or
    /// else bitcode), including what passes print there.
    Stdout,
    /// The output is `Stdout` with standard error mixed in, as by `2>&1` into a pipe.
    Merged,
}
