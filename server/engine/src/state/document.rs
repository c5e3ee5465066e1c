//! Holds an open document, and decides when to publish its snapshot and report progress.

use std::path::Path;
use std::time::{Duration, Instant};

use passlens_ide::Snapshot;
use passlens_worker::FileStamps;
use tokio::sync::watch;

use crate::event::{EngineEvent, ProgressKind};
use crate::files::dependencies::FileDependencies;
use crate::jobs::cache::JobHandle;
use crate::snapshot::buffer::Buffer;
use crate::snapshot::builder::{Dependencies, LastAction};
use crate::snapshot::plan::Plan;
use crate::snapshot::programs::BuildCandidates;

/// How long a snapshot without results is held back after an edit, and after opening.
const PUBLISH_DELAY: Duration = Duration::from_millis(250);
const FIRST_PUBLISH_DELAY: Duration = Duration::from_secs(1);

/// Work that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(700);

pub(super) struct Document {
    pub buffer: Buffer,
    /// This is None after a change to the text, the settings or an LLVM, until it is made again.
    pub plan: Option<Plan>,
    pub candidates: BuildCandidates,
    pub deps: Dependencies,
    pub last_action: LastAction,
    cost: Option<Duration>,
    snapshot: Option<watch::Sender<Snapshot>>,
    /// When the pending pipeline runs started.
    running_since: Option<Instant>,
    /// The time at which an unpublished snapshot is published at the latest.
    publish_at: Option<Instant>,
    quiet_until: Instant,
    progress: Option<u16>,
    /// Whether the last settled snapshot had a `miscompile`.
    had_witness: bool,
}

impl Document {
    pub fn new(buffer: Buffer) -> Self {
        Self {
            candidates: BuildCandidates::new(&buffer.source().path),
            buffer,
            plan: None,
            deps: Dependencies::default(),
            last_action: LastAction::Opened,
            cost: None,
            snapshot: None,
            running_since: None,
            publish_at: None,
            quiet_until: Instant::now() + FIRST_PUBLISH_DELAY,
            progress: None,
            had_witness: false,
        }
    }

    /// Notes an edit of the document or of one of its inputs.
    pub fn note_edit(&mut self) {
        self.last_action = LastAction::Edited(self.cost);
        self.running_since = None;
        // Steady typing must not hold the diagnostics back for ever.
        if self.publish_at.is_none() {
            self.quiet_until = Instant::now() + PUBLISH_DELAY;
        }
    }

    pub fn subscribe(&self) -> Option<watch::Receiver<Snapshot>> {
        self.snapshot.as_ref().map(watch::Sender::subscribe)
    }

    pub fn set_snapshot(&mut self, snapshot: Snapshot, deps: Dependencies) {
        let now = Instant::now();
        let is_first_result = deps.has_provisional && !deps.others_pending;
        // The other results do not wait for the search, unless its last error would flicker.
        let awaits_only_search = deps.search_pending && !deps.runs_pending && !deps.others_pending;
        if snapshot.settled {
            let runs = snapshot.pipelines.iter().flat_map(|it| &it.runs);
            self.had_witness = runs
                .flat_map(|it| it.search.checks())
                .any(|it| it.witness.is_some());
        }
        let is_due =
            snapshot.settled || is_first_result || (awaits_only_search && !self.had_witness);
        self.publish_at = Some(match is_due {
            true => now,
            false => self.quiet_until,
        });
        self.running_since = deps.runs_pending.then(|| self.running_since.unwrap_or(now));
        self.cost = deps.cost.or(self.cost);
        let inputs = std::mem::replace(&mut self.deps, deps).inputs;
        match &self.snapshot {
            Some(sender) => inputs.release(Some(sender.send_replace(snapshot))),
            None => self.snapshot = Some(watch::Sender::new(snapshot)),
        }
    }

    pub fn close(mut self) {
        let inputs = std::mem::take(&mut self.deps.inputs);
        let snapshot = self.snapshot.as_ref().map(|it| it.borrow().clone());
        drop(self);
        inputs.release(snapshot);
    }

    pub fn has_update(&self) -> bool {
        let jobs = self.deps.runs.iter().chain(&self.deps.others);
        jobs.chain(self.deps.inputs.pending_reads())
            .any(JobHandle::has_update)
    }

    pub fn files_are_current(&self) -> bool {
        self.candidates.is_current()
            && self.plan.as_ref().is_none_or(|it| it.lit.is_current())
            && self.deps.inputs.are_current()
            && self.deps.files.iter().all(FileDependencies::are_current)
            && self.deps.plugins.iter().all(FileStamps::are_current)
    }

    /// Whether an event will be due after a delay, even if no job has a new result.
    pub fn is_waiting(&self) -> bool {
        self.publish_at.is_some() || self.running_since.is_some()
    }

    pub fn send_events(&mut self, path: &Path, send: impl Fn(EngineEvent)) {
        if self
            .publish_at
            .take_if(|publish_at| *publish_at <= Instant::now())
            .is_some()
            && let Some(snapshot) = &self.snapshot
        {
            send(EngineEvent::SnapshotChanged(Box::new(
                snapshot.borrow().clone(),
            )));
        }
        let Some(since) = self.running_since else {
            return self.end_progress(path, send);
        };
        let runs = &self.deps.runs;
        let total: usize = runs.iter().map(|it| usize::from(it.permille())).sum();
        let permille = (total / runs.len().max(1)) as u16;
        let is_slow =
            since.elapsed() >= PROGRESS_DELAY || self.deps.expected_cost >= 3 * PROGRESS_DELAY;
        if is_slow && self.progress.replace(permille) != Some(permille) {
            send(EngineEvent::Progress {
                work: ProgressKind::Pipelines(path.to_owned()),
                permille: Some(permille),
            });
        }
    }

    pub fn end_progress(&mut self, path: &Path, send: impl Fn(EngineEvent)) {
        if self.progress.take().is_some() {
            send(EngineEvent::Finished(ProgressKind::Pipelines(
                path.to_owned(),
            )));
        }
    }
}
