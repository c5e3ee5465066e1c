//! Holds every limit on size, memory and time. `docs/limits.md` documents them.

use std::num::NonZeroUsize;
use std::time::Duration;

const MIB: usize = 1 << 20;

/// The largest file that is read or analysed, in bytes.
pub const FILE_SIZE: usize = 512 * MIB;

/// The largest `.pipeline` file, in bytes.
pub const PIPELINE_FILE_SIZE: usize = MIB;

/// How long one run of one pass may take, unless the user says otherwise.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

/// How many pairs of a pipeline and an input are run for one file.
pub(crate) const PIPELINE_RUNS: usize = 256;

/// How many bytes of inputs are read under the engine's lock. Reading this much takes about as long
/// as handing a file to another thread, which is done for the rest.
pub(crate) const READ_IN_PLACE: u64 = 64 << 10;

/// How many inputs are read on other threads at once.
pub(crate) const READERS: usize = 4;

/// How many parse errors LLVM is asked for after its first.
pub(crate) const PARSE_ERRORS: usize = 50;

/// A module of at least this many bytes stays parsed in a process, has its edited functions run
/// first, and gets checkpoints. A smaller one is quicker to run from scratch.
pub const LARGE_MODULE: usize = 32 << 10;

/// In an editor, jobs on a module of at least this many bytes run at low priority. Nearly every
/// function that is extracted to be run first is smaller.
pub(crate) const BACKGROUND_MODULE: usize = 256 << 10;

/// How many large modules stay parsed for each LLVM.
pub(crate) const CACHED_MODULES: usize = 6;

/// How many paused prefixes of a pipeline are kept for each large module.
pub(crate) const CHECKPOINTS: usize = 3;

/// How many sets of plugins have a running worker for each LLVM.
pub(crate) const WORKERS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// How many results of each kind of job are cached, so that an undo reruns nothing.
pub(crate) const CACHED_RESULTS: NonZeroUsize = NonZeroUsize::new(128).unwrap();

/// How many bytes the cached results of each kind of job may take.
pub(crate) const CACHED_BYTES: usize = 64 * MIB;

/// How many pipelines have their result from before a rebuild of LLVM or a plugin remembered.
pub(crate) const REMEMBERED_RESULTS: NonZeroUsize = NonZeroUsize::new(64).unwrap();

/// Below this many bytes, one run follows every function of a module for hovers and remark hints.
pub(crate) const FOLLOWED_WHOLE: usize = 2 * MIB;

/// How many pipeline runs that follow instructions are cached.
pub(crate) const FOLLOWED_RUNS: NonZeroUsize = NonZeroUsize::new(6).unwrap();

/// How many folders have their lit configuration cached.
pub(crate) const LIT_CONFIGS: NonZeroUsize = NonZeroUsize::new(32).unwrap();

/// Returns the address space, in MiB, that a job may allocate for a module of this many bytes.
pub(crate) fn memory_mib(module_size: usize) -> u64 {
    (4096 + 40 * module_size / MIB) as u64
}

pub(crate) fn too_large(limit: usize) -> String {
    format!("it is larger than the limit of {} MiB", limit / MIB)
}
