//! Collects the events of one job into tables.

use std::ops::Index;

use crate::{
    AnalysisId, ComputedAnalysis, DropCount, Event, FailedAudit, Finding, FreedAnalysis,
    FunctionState, InstructionChange, InvalidatedAnalysis, IrSnapshot, IrUnit, LoopChanges,
    PassEnd, PassInstance, PassInstanceId, PollyTrace, PreservedSet, PreservedSetId, PrintedText,
    Problem, ProblemKind, Refinement, RefinementCheck, RefusedAccess, Rejection, Remark, RunId,
    Scop, ScopId, SkipReason, Statistic, StatisticId, StatisticIncrement, Termination, UnitId,
};

/// Everything that a job has reported so far. It is valid at any point, also after a crash.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub expanded: String,
    pub analysis_names: Vec<String>,
    pub units: Vec<IrUnit>,
    pub pass_instances: Vec<PassInstance>,
    pub preserved_sets: Vec<PreservedSet>,
    /// The pass runs are in the order in which they started, so nested runs follow their parent.
    pub runs: Vec<PassRun>,
    /// The events are in the order in which they happened.
    pub analysis_events: Vec<AnalysisEvent>,
    pub loop_changes: Vec<LoopChanges>,
    pub printed: Vec<PrintedText>,
    pub statistics: Vec<Statistic>,
    pub statistic_increments: Vec<StatisticIncrement>,
    pub findings: Vec<Finding>,
    pub drops: Vec<DropCount>,
    pub states: Vec<FunctionState>,
    pub failed_audits: Vec<FailedAudit>,
    pub polly: PollyTrace,
    pub snapshots: Vec<IrSnapshot>,
    pub instruction_changes: Vec<InstructionChange>,
    pub remarks: Vec<Remark>,
    pub refinement: Option<Refinement>,
    pub refused: Vec<RefusedAccess>,
    /// The progress is in thousandths.
    pub progress: u16,
    pub output: Option<Vec<u8>>,
    /// Each pair is the path and the content of a file that was written under
    /// `LoadRequest::temp_prefix`.
    pub written: Vec<(String, Vec<u8>)>,
    /// This is `None` while the job runs.
    pub end: Option<JobEnd>,
    open: Vec<RunId>,
}

/// One execution of one pass on one IR unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassRun {
    pub pass: PassInstanceId,
    pub unit: UnitId,
    pub parent: Option<RunId>,
    pub state: PassRunState,
    /// This indexes the first later run that is not nested in this one.
    next: u32,
    /// This many analysis events happened before the run started.
    first_event: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PassRunState {
    Running,
    Skipped(SkipReason),
    Ended(PassEnd),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnalysisEvent {
    Computed(ComputedAnalysis),
    Invalidated(InvalidatedAnalysis),
    Freed(FreedAnalysis),
}

#[derive(Clone, Debug, PartialEq)]
pub enum JobEnd {
    Done,
    Paused,
    Rejected(Rejection),
    Terminated(Termination),
}

impl Outcome {
    /// Adds the next event. `payload` holds the raw bytes that preceded it, if any did.
    pub fn apply(&mut self, event: Event, payload: Option<Vec<u8>>) {
        match event {
            Event::Expanded(text) => {
                self.expanded = text;
                self.end = None;
            }
            Event::Name(name) => self.analysis_names.push(name),
            Event::Unit(unit) => self.units.push(unit),
            Event::PassInstance(instance) => self.pass_instances.push(instance),
            Event::PreservedSet(preserved_set) => self.preserved_sets.push(preserved_set),
            Event::Begin(begin) => {
                let id = self.push_run(begin.pass, begin.unit, PassRunState::Running);
                self.open.push(id);
            }
            Event::Skip(skip) => {
                let id = self.push_run(skip.pass, skip.unit, PassRunState::Skipped(skip.reason));
                self.runs[id.index()].next = id.0 + 1;
            }
            Event::End(end) => {
                if let Some(id) = self.open.pop() {
                    let next = self.runs.len() as u32;
                    let run = &mut self.runs[id.index()];
                    run.state = PassRunState::Ended(end);
                    run.next = next;
                }
            }
            Event::Computed(it) => self.analysis_events.push(AnalysisEvent::Computed(it)),
            Event::Invalidated(it) => self.analysis_events.push(AnalysisEvent::Invalidated(it)),
            Event::Freed(it) => self.analysis_events.push(AnalysisEvent::Freed(it)),
            Event::Loops(changes) => self.loop_changes.push(changes),
            Event::Printed(printed) => self.printed.push(printed),
            Event::Finding(finding) => self.findings.push(finding),
            Event::Dropped(count) => self.drops.push(count),
            Event::State(state) => self.states.push(state),
            Event::AuditFailed(audit) => self.failed_audits.push(audit),
            Event::Statistic(statistic) => self.statistics.push(statistic),
            Event::StatisticIncrement(increment) => self.statistic_increments.push(increment),
            Event::Scop(scop) => self.polly.scops.push(scop),
            Event::ScopModel(model) => {
                if let Some(scop) = self.polly.scops.get_mut(model.scop.index()) {
                    scop.model = Some(model);
                }
            }
            Event::RejectedLoop(refused) => self.polly.rejected_loops.push(refused),
            Event::ScopStep(step) => {
                (self.polly.steps).pop_if(|it| it.end.is_none() && it.run == step.run);
                self.polly.steps.push(step);
            }
            Event::ScopInvalidated(invalidation) => self.polly.invalidated.push(invalidation),
            Event::ScopStepsWithdrawn(run) => {
                self.polly.steps.retain(|it| it.run != run);
                self.polly.invalidated.retain(|it| it.run != run);
                self.polly.untraced.push(run);
            }
            Event::Snapshot(snapshot) => {
                // The IR before a run is sent at once, in case the run never ends.
                self.snapshots.retain(|it| it.run != snapshot.run);
                self.snapshots.push(snapshot);
            }
            Event::InstructionChange(change) => self.instruction_changes.push(change),
            Event::Remark(remark) => self.remarks.push(remark),
            Event::Refinement(refinement) => {
                self.add_miscompiles(&refinement.checks);
                self.refinement = Some(refinement);
            }
            Event::Refused(it) if !self.refused.contains(&it) => self.refused.push(it),
            Event::Progress(progress) => self.progress = progress,
            Event::Output {} => self.output = payload,
            Event::Written { path } => self.written.push((path, payload.unwrap_or_default())),
            Event::Done {} => self.end = Some(JobEnd::Done),
            Event::Paused {} => self.end = Some(JobEnd::Paused),
            Event::Rejected(rejection) => self.end = Some(JobEnd::Rejected(rejection)),
            Event::Terminated(termination) => self.end = Some(JobEnd::Terminated(termination)),
            // The other events answer other requests.
            _ => {}
        }
    }

    /// Adds a finding for each witness. The checks may come from another job of the same pipeline.
    pub fn add_miscompiles(&mut self, checks: &[RefinementCheck]) {
        let mut blamed = Vec::new();
        for check in checks {
            let run = check.run.filter(|it| it.index() < self.runs.len());
            let (Some(run), Some(witness)) = (run, &check.witness) else {
                continue;
            };
            // Only the first pass that goes wrong in a function is reported.
            if blamed.contains(&&check.function) {
                continue;
            }
            blamed.push(&check.function);
            let problem = Problem {
                kind: ProblemKind::Miscompile,
                detail: format!("{} behaves differently", check.function),
                function: Some(check.function.clone()),
                analyses: Vec::new(),
                values: Vec::new(),
                witness: Some(witness.clone()),
            };
            self.findings.push(Finding { run, problem });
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

    pub fn termination(&self) -> Option<&Termination> {
        match &self.end {
            Some(JobEnd::Terminated(termination)) => Some(termination),
            _ => None,
        }
    }

    /// Returns false for the analysis managers' own entries: proxies and pass instrumentation.
    pub fn is_analysis(&self, name: AnalysisId) -> bool {
        let name = &self[name];
        !name.contains("AnalysisManagerProxy<") && name != "pass-instrumentation"
    }

    fn after(&self, run: RunId) -> u32 {
        self[run].next.min(self.runs.len() as u32)
    }

    fn push_run(&mut self, instance: PassInstanceId, unit: UnitId, state: PassRunState) -> RunId {
        self.runs.push(PassRun {
            pass: instance,
            unit,
            parent: self.running(),
            state,
            next: u32::MAX,
            first_event: self.analysis_events.len() as u32,
        });
        RunId(self.runs.len() as u32 - 1)
    }
}

impl PassRun {
    pub fn end(&self) -> Option<&PassEnd> {
        match &self.state {
            PassRunState::Ended(end) => Some(end),
            _ => None,
        }
    }

    pub fn changed(&self) -> bool {
        self.end().is_some_and(|end| end.changed)
    }

    pub fn skipped(&self) -> bool {
        matches!(self.state, PassRunState::Skipped(_))
    }
}

impl AnalysisEvent {
    pub fn run(&self) -> RunId {
        match self {
            AnalysisEvent::Computed(it) => it.run,
            AnalysisEvent::Invalidated(it) => it.run,
            AnalysisEvent::Freed(it) => it.run,
        }
    }

    pub fn analysis(&self) -> AnalysisId {
        match self {
            AnalysisEvent::Computed(it) => it.analysis,
            AnalysisEvent::Invalidated(it) => it.analysis,
            AnalysisEvent::Freed(it) => it.analysis,
        }
    }

    pub fn unit(&self) -> UnitId {
        match self {
            AnalysisEvent::Computed(it) => it.unit,
            AnalysisEvent::Invalidated(it) => it.unit,
            AnalysisEvent::Freed(it) => it.unit,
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
    AnalysisId => analysis_names: str,
    UnitId => units: IrUnit,
    PassInstanceId => pass_instances: PassInstance,
    PreservedSetId => preserved_sets: PreservedSet,
    StatisticId => statistics: Statistic,
    RunId => runs: PassRun,
    ScopId => polly.scops: Scop,
}
