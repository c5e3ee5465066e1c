//! Every bound on size, memory and time. `docs/limits.md` states them.

use std::time::Duration;

const MIB: usize = 1 << 20;

/// The largest file that is read or analysed, in bytes.
pub const FILE_SIZE: usize = 512 * MIB;

/// The largest `.pipeline` file, in bytes.
pub const PIPELINE_FILE_SIZE: usize = MIB;

/// How long one run of one pass may take, unless the user says otherwise.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

/// The most pairs of a pipeline and an input that are run for one file.
pub(crate) const TRIALS: usize = 256;

/// The most bytes of inputs that are read while a snapshot is put together. That takes about as
/// long as handing them to another thread, which reads the rest.
pub(crate) const READ_IN_PLACE: u64 = 64 << 10;

/// The most inputs that such threads read at once.
pub(crate) const READERS: usize = 4;

/// The most parse errors that LLVM is asked for, after its first.
pub(crate) const PARSE_ERRORS: usize = 50;

/// From this many bytes on, a module stays parsed in a process, an edited function is run before
/// the rest, and prefixes of pipelines are kept. Below it, starting afresh is quicker.
pub const LARGE_MODULE: usize = 32 << 10;

/// In an editor, jobs on a module of this many bytes give way to others. It is above the size of
/// nearly every function that is cut out to be run first.
pub(crate) const BACKGROUND_MODULE: usize = 256 << 10;

/// The most large modules that stay parsed.
pub(crate) const RESIDENT_MODULES: usize = 6;

/// The most prefixes of a pipeline that stay paused, for each of those.
pub(crate) const CHECKPOINTS: usize = 3;

/// The most sets of plugins that have a warm worker.
pub(crate) const WORKERS: usize = 4;

/// The most results of each kind that are kept for texts that are gone, as after an undo.
pub(crate) const CACHED_RESULTS: usize = 128;

/// The most that those results may weigh, in bytes.
pub(crate) const CACHED_BYTES: usize = 64 * MIB;

/// Below this many bytes, one run follows every function of a module for hovers and remark hints.
pub(crate) const FOLLOWED_WHOLE: usize = 2 * MIB;

/// The most of those runs that are kept.
pub(crate) const FOLLOWED_RUNS: usize = 6;

/// The address space that a job on a module of this many bytes may add, in MiB.
pub(crate) fn memory_mib(module_size: usize) -> u64 {
    (4096 + 40 * module_size / MIB) as u64
}

pub(crate) fn too_large(limit: usize) -> String {
    format!("it is larger than the limit of {} MiB", limit / MIB)
}
