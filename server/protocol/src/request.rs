//! What a worker process can be asked.

use serde::Serialize;

use crate::{FileCheckRequest, Follow, Inspect, Readable, RunId};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Sent with two descriptors (`SCM_RIGHTS`): the child's socket, and the read end of its
    /// leash. The leash is a pipe that nobody writes to. When its write end closes, the kernel
    /// kills the child, so dropping it cancels a job and a killed server leaves nothing behind.
    /// There is no answer.
    Fork {},
    /// Has a fork take its page faults now, so that its job will be quicker. Answered by `Warm`.
    Warm {},
    /// Gives this process the faulty pass `planted-fault`. There is no answer.
    SelfTest {},
    /// The payload is the module, as text or bitcode. Answered by `Loaded` or `Rejected`.
    Load(Load),
    /// Needs a loaded, valid module. Answered by a stream that ends in `Done`, `Paused`,
    /// `Rejected` or `Died`.
    Run(Job),
    /// Answered by `Catalogue`. After `Load` it also has the passes of the module's target.
    Catalogue {},
    /// Asks whether LLVM accepts each text. Answered by `Pipelines`. After `Load`, the module's
    /// target and the flags count.
    ParsePipelines { texts: Vec<String> },
    /// The payload is FileCheck's input. Answered by `FileCheck`.
    FileCheck(FileCheckRequest),
    /// Needs a loaded, valid module. Answered by an [`Inspection`](crate::Inspection).
    Inspect(Inspect),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Load {
    /// `opt`'s flags, without the pipeline (`-passes`, `-O2`), the input, `-o` and plugins. The
    /// names of legacy passes (`-loop-reduce`) are flags.
    pub flags: Vec<String>,
    /// The module's identifier: `<stdin>`, or the path as `opt` would be given it.
    pub name: String,
    /// Where relative paths in flags start.
    pub directory: Option<String>,
    /// An attempt to read any other file is answered by `Forbidden`.
    pub readable: Readable,
    /// What a test's `%t` stands for. A file whose path starts with this is written to memory.
    pub scratch: Option<String>,
    /// Whether to look for values that leave their loop without an LCSSA phi.
    pub lcssa: bool,
    /// The address space that this process and its children may add, in MiB. Zero is no limit.
    pub memory_mib: u64,
    /// The process and its forks give way to others.
    pub in_background: bool,
    /// With `Stdout` or `Merged`, the module is read just as `opt` reads it, and `Loaded` tells of
    /// no problem. Where `opt` would stop, this stream is sent, and then `Rejected` or `Died`.
    pub output: Output,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Job {
    /// The text of `-passes=`. Empty runs no pass, or the legacy passes among the flags.
    pub pipeline: String,
    pub watch: Watch,
    pub output: Output,
    /// As under `-o FILE`: the pass that writes the module runs, and the stream lacks what it writes.
    pub module_to_file: bool,
    /// The longest that one run of one pass may take. The whole job may take 100 times that.
    /// Zero is no limit.
    pub timeout_ms: u64,
    /// Runs function and loop passes on this function alone, named as in the text (`@f`, `@0`).
    pub only_function: Option<String>,
    /// Has Polly see only the SCoP whose entry is this block of `only_function`.
    pub only_scop: Option<u32>,
    /// Replays: sends a `Snapshot` around each of these runs, and audits no others. Without
    /// `output`, the job ends after the last. Needs `Watch::Trace` or more.
    pub snapshots: Vec<RunId>,
    /// Whether snapshots hold the whole module and not only the functions of the run's unit.
    pub whole_snapshots: bool,
    /// Stops after this many of the pipeline's top-level elements, which must be module passes or
    /// adaptors as written, and sends `Paused`. The process is then a server again. A `Run` on it
    /// or on a fork of it must have the same leading elements and the same `watch`. It goes on
    /// after them with the analysis caches as they are, and its events continue the same trace.
    pub pause_after: Option<u32>,
    /// Calls `passlens_before_pass` and raises `SIGTRAP` just before this run, for a debugger.
    pub break_before: Option<RunId>,
    /// Sends `Fate` and `Remark` events. Needs `Watch::Trace` or more.
    pub follow: Option<Follow>,
}

/// How closely a job is watched. No level changes what the pipeline produces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Watch {
    /// As fast as `opt`: no trace. A death still names its pass.
    #[default]
    Nothing,
    /// Every run, change and analysis.
    Trace,
    /// The trace, and findings about the unit that each pass was given.
    Audit,
    /// Also verifies the whole module after every run that may have changed it. Slow: for finding
    /// the culprit when `Audit` ends in `InvalidOutput` without a finding.
    Thorough,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    #[default]
    Nothing,
    /// The module as `opt -S` prints it, whatever the flags say about output.
    Module,
    /// What `opt` writes to its standard output under these flags (`-S`, `-disable-output`, or
    /// else bitcode), with what passes print there.
    Stdout,
    /// The same with standard error mixed in, as `2>&1` into a pipe gives it.
    Merged,
}
