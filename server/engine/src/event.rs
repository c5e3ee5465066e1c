//! Defines the events that the engine sends to the language server or the command line.

use std::path::PathBuf;

use passlens_ide::Snapshot;

#[derive(Debug)]
pub enum EngineEvent {
    /// A document has a new snapshot. After an edit, this is delayed until the first result or for
    /// a moment, so that diagnostics do not flicker.
    SnapshotChanged(Box<Snapshot>),
    /// [`Engine::llvm`](crate::Engine::llvm) has changed.
    LlvmChanged,
    /// A slow piece of work has made progress. Quick work sends no such event.
    Progress {
        work: ProgressKind,
        permille: Option<u16>,
    },
    /// Work that reported progress has ended.
    Finished(ProgressKind),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ProgressKind {
    /// The worker is being compiled.
    WorkerBuild,
    /// The pipelines of a document are running.
    Pipelines(PathBuf),
}
