//! Defines what one snapshot is built from, and records the jobs and files that it depends on.

use std::time::Duration;

use passlens_ide::{IrFile, Snapshot};
use passlens_syntax::Tool;
use passlens_worker::FileStamps;

use super::buffer::Buffer;
use super::inputs::{InputReader, Inputs, OpenTexts};
use super::plan::Plan;
use super::programs::Programs;
use crate::files::dependencies::FileDependencies;
use crate::jobs::cache::{JobHandle, JobStatus};
use crate::jobs::scheduler::Scheduler;
use crate::session::Session;

pub(crate) struct SnapshotBuilder<'a> {
    pub jobs: &'a mut Scheduler,
    pub open: &'a OpenTexts,
    /// Without a reader, every input is read on the calling thread.
    pub reader: Option<&'a mut InputReader>,
    pub programs: &'a Programs,
    pub buffer: &'a Buffer,
    pub plan: &'a Plan,
    pub previous: Option<&'a Snapshot>,
    pub previous_inputs: &'a Inputs,
    pub last_action: LastAction,
    pub deps: Dependencies,
}

/// What the user last did to a document, which decides how soon its jobs start.
#[derive(Clone, Copy)]
pub(crate) enum LastAction {
    Opened,
    /// The duration is that of the last pipeline run, if one has ended.
    Edited(Option<Duration>),
    Cancelled,
}

/// The jobs and files that a snapshot depends on. Dropping this kills jobs that nothing else needs.
#[derive(Default)]
pub(crate) struct Dependencies {
    /// `runs` holds the jobs on whole modules, and `others` holds all other jobs.
    pub runs: Vec<JobHandle>,
    pub others: Vec<JobHandle>,
    pub sessions: Vec<Session>,
    pub inputs: Inputs,
    pub files: Vec<FileDependencies>,
    pub plugins: Vec<FileStamps>,
    pub runs_pending: bool,
    pub others_pending: bool,
    /// A search for wrong code is running, and the snapshot is not settled before it ends.
    pub search_pending: bool,
    pub has_provisional: bool,
    /// The duration of the slowest pipeline run that has ended.
    pub cost: Option<Duration>,
    /// The estimated duration of the slowest pipeline run that is still in progress.
    pub expected_cost: Duration,
    /// The document's own IR, as this tool parsed it under the flags of its first pipeline.
    pub own_file: Option<(Tool, IrFile)>,
    pub pipeline_runs: usize,
}

impl SnapshotBuilder<'_> {
    /// Keeps a job in `others` alive, and returns its result if it has ended.
    pub fn depend_on<T>(&mut self, status: JobStatus<T>) -> Option<T> {
        self.deps.others.push(status.handle);
        self.deps.others_pending |= !status.done;
        status.done.then_some(status.value)
    }
}
