//! Collects the events of one job into tables.

use std::ops::Index;

use crate::{
    Computed, Death, Dropped, End, Event, FailedAudit, Fate, Finding, IrSnapshot, LoopChanges,
    NameId, Polly, Printed, Refusal, Rejection, Remark, RunId, Scop, ScopId, SkipReason, Slot,
    SlotId, Statistic, StatisticId, StatisticIncrement, Unit, UnitId, Verdict, VerdictId,
};

/// Everything that a job has reported so far. It is valid at any point, also after a crash.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub expanded: String,
    pub names: Vec<String>,
    pub units: Vec<Unit>,
    pub slots: Vec<Slot>,
    pub verdicts: Vec<Verdict>,
    /// The pass runs are in the order in which they started, so nested runs follow their parent.
    pub runs: Vec<Run>,
    /// The events are in the order in which they happened.
    pub analysis_events: Vec<AnalysisEvent>,
    pub loop_changes: Vec<LoopChanges>,
    pub printed: Vec<Printed>,
    pub statistics: Vec<Statistic>,
    pub raised: Vec<StatisticIncrement>,
    pub findings: Vec<Finding>,
    pub failed_audits: Vec<FailedAudit>,
    pub polly: Polly,
    pub snapshots: Vec<IrSnapshot>,
    pub fates: Vec<Fate>,
    pub remarks: Vec<Remark>,
    pub refused: Vec<Refusal>,
    /// The progress is in thousandths.
    pub progress: u16,
    pub output: Option<Vec<u8>>,
    /// Each pair is the path and the content of a file that was written under `Load::scratch`.
    pub written: Vec<(String, Vec<u8>)>,
    /// This is `None` while the job runs.
    pub ending: Option<Ending>,
    open: Vec<RunId>,
}

/// One execution of one pass on one IR unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub slot: SlotId,
    pub unit: UnitId,
    pub parent: Option<RunId>,
    pub state: RunState,
    /// This indexes the first later run that is not nested in this one.
    next: u32,
    /// This many analysis events happened before the run started.
    first_event: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunState {
    Running,
    Skipped(SkipReason),
    Ended(End),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnalysisEvent {
    Computed(Computed),
    Dropped(Dropped),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Done,
    Paused,
    Rejected(Rejection),
    Died(Death),
}

impl Outcome {
    /// Adds the next event. `payload` holds the raw bytes that preceded it, if any did.
    pub fn apply(&mut self, event: Event, payload: Option<Vec<u8>>) {
        match event {
            Event::Expanded(text) => {
                self.expanded = text;
                self.ending = None;
            }
            Event::Name(name) => self.names.push(name),
            Event::Unit(unit) => self.units.push(unit),
            Event::Slot(slot) => self.slots.push(slot),
            Event::Verdict(verdict) => self.verdicts.push(verdict),
            Event::Begin(begin) => {
                let id = self.push_run(begin.slot, begin.unit, RunState::Running);
                self.open.push(id);
            }
            Event::Skip(skip) => {
                let id = self.push_run(skip.slot, skip.unit, RunState::Skipped(skip.reason));
                self.runs[id.index()].next = id.0 + 1;
            }
            Event::End(end) => {
                if let Some(id) = self.open.pop() {
                    let next = self.runs.len() as u32;
                    let run = &mut self.runs[id.index()];
                    run.state = RunState::Ended(end);
                    run.next = next;
                }
            }
            Event::Computed(it) => self.analysis_events.push(AnalysisEvent::Computed(it)),
            Event::Dropped(it) => self.analysis_events.push(AnalysisEvent::Dropped(it)),
            Event::Loops(changes) => self.loop_changes.push(changes),
            Event::Printed(printed) => self.printed.push(printed),
            Event::Finding(finding) => self.findings.push(finding),
            Event::AuditFailed(audit) => self.failed_audits.push(audit),
            Event::Statistic(statistic) => self.statistics.push(statistic),
            Event::Raised(raised) => self.raised.push(raised),
            Event::Scop(scop) => self.polly.scops.push(scop),
            Event::ScopModel(model) => {
                if let Some(scop) = self.polly.scops.get_mut(model.scop.index()) {
                    scop.model = Some(model);
                }
            }
            Event::NoScop(refused) => self.polly.refused_loops.push(refused),
            Event::ScopStep(step) => {
                (self.polly.steps).pop_if(|it| it.end.is_none() && it.run == step.run);
                self.polly.steps.push(step);
            }
            Event::ScopLost(loss) => self.polly.losses.push(loss),
            Event::ScopStepsWithdrawn(run) => {
                self.polly.steps.retain(|it| it.run != run);
                self.polly.losses.retain(|it| it.run != run);
                self.polly.unfollowed.push(run);
            }
            Event::Snapshot(snapshot) => {
                // The IR before a run is sent at once, in case the run never ends.
                self.snapshots.retain(|it| it.run != snapshot.run);
                self.snapshots.push(snapshot);
            }
            Event::Fate(fate) => self.fates.push(fate),
            Event::Remark(remark) => self.remarks.push(remark),
            Event::Refused(it) if !self.refused.contains(&it) => self.refused.push(it),
            Event::Progress(progress) => self.progress = progress,
            Event::Output {} => self.output = payload,
            Event::Written { path } => self.written.push((path, payload.unwrap_or_default())),
            Event::Done {} => self.ending = Some(Ending::Done),
            Event::Paused {} => self.ending = Some(Ending::Paused),
            Event::Rejected(rejection) => self.ending = Some(Ending::Rejected(rejection)),
            Event::Died(death) => self.ending = Some(Ending::Died(death)),
            // The other events answer other requests.
            _ => {}
        }
    }

    pub fn run_ids(&self) -> impl DoubleEndedIterator<Item = RunId> + use<> {
        (0..self.runs.len() as u32).map(RunId)
    }

    /// Returns the innermost pass run that has not ended. After a crash, that run crashed.
    pub fn running(&self) -> Option<RunId> {
        self.open.last().copied()
    }

    /// Returns the pass run that a finding blames or, given no finding, the one that crashed.
    pub fn run_at_fault(&self, finding: Option<usize>) -> Option<RunId> {
        match finding {
            Some(index) => Some(self.findings.get(index)?.run),
            None => self.running(),
        }
    }

    /// Returns the pass runs directly inside `parent`, or the top-level ones for `None`.
    pub fn children(&self, parent: Option<RunId>) -> impl Iterator<Item = RunId> + '_ {
        let first = parent.map_or(0, |id| id.0 + 1);
        let end = parent.map_or(self.runs.len() as u32, |id| self.after(id));
        let within = move |id: u32| (id < end).then_some(RunId(id));
        std::iter::successors(within(first), move |&id| within(self.after(id)))
    }

    /// Returns the pass runs inside `run`, at any depth.
    pub fn descendants(&self, run: RunId) -> impl DoubleEndedIterator<Item = RunId> + use<> {
        (run.0 + 1..self.after(run)).map(RunId)
    }

    /// Returns what `run` itself computed and invalidated, without the runs inside it.
    pub fn events_of(&self, run: RunId) -> impl Iterator<Item = &AnalysisEvent> {
        let next = self.runs.get(self.after(run) as usize);
        let end = next.map_or(self.analysis_events.len(), |it| it.first_event as usize);
        self.analysis_events[self[run].first_event as usize..end]
            .iter()
            .filter(move |event| event.run() == run)
    }

    /// Returns how many analysis events happened before `run` started.
    pub fn events_before(&self, run: RunId) -> usize {
        self[run].first_event as usize
    }

    pub fn death(&self) -> Option<&Death> {
        match &self.ending {
            Some(Ending::Died(death)) => Some(death),
            _ => None,
        }
    }

    /// Returns false for the analysis managers' own entries: proxies and pass instrumentation.
    pub fn is_analysis(&self, name: NameId) -> bool {
        let name = &self[name];
        !name.contains("AnalysisManagerProxy<") && name != "pass-instrumentation"
    }

    fn after(&self, run: RunId) -> u32 {
        self[run].next.min(self.runs.len() as u32)
    }

    fn push_run(&mut self, slot: SlotId, unit: UnitId, state: RunState) -> RunId {
        self.runs.push(Run {
            slot,
            unit,
            parent: self.running(),
            state,
            next: u32::MAX,
            first_event: self.analysis_events.len() as u32,
        });
        RunId(self.runs.len() as u32 - 1)
    }
}

impl Run {
    pub fn end(&self) -> Option<&End> {
        match &self.state {
            RunState::Ended(end) => Some(end),
            _ => None,
        }
    }

    pub fn changed(&self) -> bool {
        self.end().is_some_and(|end| end.changed)
    }

    pub fn skipped(&self) -> bool {
        matches!(self.state, RunState::Skipped(_))
    }
}

impl AnalysisEvent {
    pub fn run(&self) -> RunId {
        match self {
            AnalysisEvent::Computed(it) => it.run,
            AnalysisEvent::Dropped(it) => it.run,
        }
    }

    pub fn analysis(&self) -> NameId {
        match self {
            AnalysisEvent::Computed(it) => it.analysis,
            AnalysisEvent::Dropped(it) => it.analysis,
        }
    }

    pub fn unit(&self) -> UnitId {
        match self {
            AnalysisEvent::Computed(it) => it.unit,
            AnalysisEvent::Dropped(it) => it.unit,
        }
    }
}

macro_rules! tables {
    ($($id:ty => $($table:ident).+: $item:ty),* $(,)?) => {$(
        impl Index<$id> for Outcome {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$($table).+[id.index()]
            }
        }
    )*};
}

tables! {
    NameId => names: str,
    UnitId => units: Unit,
    SlotId => slots: Slot,
    VerdictId => verdicts: Verdict,
    StatisticId => statistics: Statistic,
    RunId => runs: Run,
    ScopId => polly.scops: Scop,
}
