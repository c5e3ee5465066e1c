//! An open document: its latest snapshot, and when that is announced.

use std::path::Path;
use std::time::{Duration, Instant};

use passlens_ide::Snapshot;
use passlens_worker::Stamps;
use tokio::sync::watch;

use super::assemble::{Needs, Pace};
use super::memo::Hold;
use super::plan::Plan;
use super::{Buffer, Located};
use crate::files::UsedFiles;
use crate::{Event, Work};

/// How long a snapshot without results is held back after an edit, and after opening.
const GRACE: Duration = Duration::from_millis(250);
const FIRST_GRACE: Duration = Duration::from_secs(1);

/// Work that ends sooner shows no progress.
const SLOW: Duration = Duration::from_millis(700);

pub(super) struct Document {
    pub buffer: Buffer,
    /// None after a change to anything that it is made from.
    pub plan: Option<Plan>,
    pub located: Located,
    pub needs: Needs,
    pub pace: Pace,
    cost: Option<Duration>,
    snapshot: Option<watch::Sender<Snapshot>>,
    /// Since when there has been work to do.
    busy_since: Option<Instant>,
    /// When a snapshot that nobody has been told of is announced at the latest.
    due: Option<Instant>,
    quiet_until: Instant,
    progress: Option<u16>,
}

impl Document {
    pub fn new(buffer: Buffer) -> Self {
        Self {
            located: Located::new(&buffer.source().path),
            buffer,
            plan: None,
            needs: Needs::default(),
            pace: Pace::Opened,
            cost: None,
            snapshot: None,
            busy_since: None,
            due: None,
            quiet_until: Instant::now() + FIRST_GRACE,
            progress: None,
        }
    }

    /// Notes an edit of the document or of one of its inputs.
    pub fn note_edit(&mut self) {
        self.pace = Pace::Edited(self.cost);
        self.busy_since = None;
        // Steady typing must not hold the diagnostics back for ever.
        if self.due.is_none() {
            self.quiet_until = Instant::now() + GRACE;
        }
    }

    pub fn subscribe(&self) -> Option<watch::Receiver<Snapshot>> {
        self.snapshot.as_ref().map(watch::Sender::subscribe)
    }

    pub fn set_snapshot(&mut self, snapshot: Snapshot, needs: Needs) {
        let now = Instant::now();
        let is_first_result = needs.has_provisional && !needs.others_pending;
        self.due = Some(match snapshot.settled || is_first_result {
            true => now,
            false => self.quiet_until,
        });
        self.busy_since = needs.runs_pending.then(|| self.busy_since.unwrap_or(now));
        self.cost = needs.cost.or(self.cost);
        let inputs = std::mem::replace(&mut self.needs, needs).inputs;
        match &self.snapshot {
            Some(sender) => inputs.release(Some(sender.send_replace(snapshot))),
            None => self.snapshot = Some(watch::Sender::new(snapshot)),
        }
    }

    pub fn close(mut self) {
        let inputs = std::mem::take(&mut self.needs.inputs);
        let snapshot = self.snapshot.as_ref().map(|it| it.borrow().clone());
        drop(self);
        inputs.release(snapshot);
    }

    pub fn has_news(&self) -> bool {
        let jobs = self.needs.runs.iter().chain(&self.needs.others);
        jobs.chain(self.needs.inputs.readings()).any(Hold::has_news)
    }

    pub fn files_are_current(&self) -> bool {
        self.located.is_current()
            && self.plan.as_ref().is_none_or(|it| it.lit.is_current())
            && self.needs.inputs.are_current()
            && self.needs.files.iter().all(UsedFiles::are_current)
            && self.needs.plugins.iter().all(Stamps::are_current)
    }

    /// Whether time alone will give it something to announce.
    pub fn is_waiting(&self) -> bool {
        self.due.is_some() || self.busy_since.is_some()
    }

    pub fn announce(&mut self, path: &Path, send: impl Fn(Event)) {
        if self.due.take_if(|due| *due <= Instant::now()).is_some()
            && let Some(snapshot) = &self.snapshot
        {
            send(Event::Changed(Box::new(snapshot.borrow().clone())));
        }
        let Some(since) = self.busy_since else {
            return self.end_progress(path, send);
        };
        let runs = &self.needs.runs;
        let total: usize = runs.iter().map(|it| usize::from(it.permille())).sum();
        let permille = (total / runs.len().max(1)) as u16;
        let is_slow = since.elapsed() >= SLOW || self.needs.expected_cost >= 3 * SLOW;
        if is_slow && self.progress.replace(permille) != Some(permille) {
            send(Event::Progress {
                work: Work::Run(path.to_owned()),
                permille: Some(permille),
            });
        }
    }

    pub fn end_progress(&mut self, path: &Path, send: impl Fn(Event)) {
        if self.progress.take().is_some() {
            send(Event::Finished(Work::Run(path.to_owned())));
        }
    }
}
