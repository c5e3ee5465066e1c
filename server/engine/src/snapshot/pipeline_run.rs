//! Builds the part of a snapshot for one pipeline on one input. Until the job has ended, that part
//! holds the results of the edited functions and what still applies of the earlier result.

use std::sync::Arc;
use std::time::Duration;

use passlens_ide::{Blocked, Checked, Freshness, IrFile, Partial, Pipeline, Trial};
use passlens_protocol::{Job, Outcome, Watch};
use passlens_syntax::Stream;
use passlens_syntax::ir::Module;

use super::buffer::IrText;
use super::builder::{LastAction, SnapshotBuilder};
use super::plan::PlannedPipeline;
use super::remap;
use super::setup::InvocationSetup;
use crate::jobs::audit::{JobResult, JobSpec, relocate_outcome};
use crate::jobs::file_check::CheckInput;
use crate::jobs::scheduler::Start;
use crate::session::Session;

/// A pipeline run that is faster than this starts with each keystroke.
const DEBOUNCE_THRESHOLD: Duration = Duration::from_millis(100);
const LONGEST_DEBOUNCE: Duration = Duration::from_millis(600);

/// The state of the job on a whole module, with the provisional results of its edited functions.
pub(crate) struct ModuleRun {
    pub spec: JobSpec,
    pub result: JobResult,
    pub done: bool,
    pub file: IrFile,
    pub partials: Vec<Partial>,
}

impl SnapshotBuilder<'_> {
    pub fn pipeline_run(
        &mut self,
        planned: &PlannedPipeline,
        setup: &InvocationSetup<'_>,
        input: usize,
        text: &Arc<IrText>,
        previous: Option<&Pipeline>,
    ) -> Trial {
        let invocation = &planned.invocation;
        let is_piped = !invocation.earlier.is_empty();
        let spec = |tree: Arc<Module>| {
            let is_whole = Arc::ptr_eq(&tree, &text.tree);
            let session = setup.session(input, &text.source.path, tree);
            let job = invocation.is_runnable().then(|| Job {
                watch: Watch::Audit,
                ..job(planned, &session, is_whole)
            });
            JobSpec {
                session,
                job,
                is_piped,
            }
        };
        let is_own = self.buffer.ir().is_some_and(|it| Arc::ptr_eq(it, text));
        let before = previous.and_then(|it| it.trials.get(input));
        let before = before
            .filter(|it| (it.input.as_ref()).is_ok_and(|it| it.source.path == text.source.path));
        let whole = self.run_module(text, spec, before.and_then(|it| it.input.as_ref().ok()));

        let JobResult { outcome, error, .. } = whole.result;
        let will_be_parsed = whole.result.parsed.is_some() || !whole.done;
        if is_own && !is_piped && will_be_parsed {
            (self.deps.own_file).get_or_insert_with(|| whole.file.clone());
        }
        let mut run = Trial::new(Ok(whole.file));
        run.partials = whole.partials;
        run.blocked = error.map(|it| it.to_blocked());
        if matches!(self.last_action, LastAction::Cancelled) && !whole.done {
            run.blocked = Some(Blocked::Cancelled);
            return run;
        }

        // The previous outcome refers to passes by position, so it fits only the same pipeline.
        let same =
            previous.is_some_and(|it| it.invocation.pipeline.text == invocation.pipeline.text);
        let before = before.filter(|_| same);
        let stale = before.and_then(|it| it.outcome.as_ref());
        match stale.filter(|stale| !whole.done && !replaces(outcome.as_deref(), stale)) {
            Some(stale) => run.outcome = Some(stale.clone()),
            None if whole.done || outcome.is_some() => {
                run.outcome = outcome;
                // An unfinished outcome must not hide the findings of the edited functions.
                if run.partials.is_empty() {
                    run.freshness = Freshness::Current;
                }
            }
            None => {}
        }
        if whole.done && run.blocked.is_none() {
            run.checked = self.check(planned, &whole.spec, text, run.outcome.as_ref());
        }
        run
    }

    /// Requests each FileCheck of the pipeline, given the `outcome` of `spec`.
    fn check(
        &mut self,
        planned: &PlannedPipeline,
        spec: &JobSpec,
        text: &IrText,
        outcome: Option<&Arc<Outcome>>,
    ) -> Vec<Option<Arc<Checked>>> {
        let invocation = &planned.invocation;
        let checks = invocation.checks().zip(&planned.checks);
        let checked = checks.map(|(command, request)| {
            let request = (request.as_ref()).filter(|_| invocation.conflicts.is_empty())?;
            let has_ended = |it: &&Arc<Outcome>| it.output.is_some() || it.death().is_some();
            let source = match outcome.filter(has_ended) {
                Some(it) if command.file.is_none() => CheckInput::Ran(it.clone()),
                _ => CheckInput::ToRun {
                    tree: text.tree.clone(),
                    job: spec.session.job_for_check(invocation, command),
                    file: (command.file.as_ref().map(|it| it.text.clone()))
                        .filter(|_| command.stream == Stream::File),
                },
            };
            let status = self.jobs.file_check(spec, source, request);
            self.depend_on(status).flatten()
        });
        checked.collect()
    }

    /// Requests the job for the whole text and, until that has ended, for each edited function.
    pub fn run_module(
        &mut self,
        text: &IrText,
        spec: impl Fn(Arc<Module>) -> JobSpec,
        previous: Option<&IrFile>,
    ) -> ModuleRun {
        let mut whole = ModuleRun {
            spec: spec(text.tree.clone()),
            result: JobResult::default(),
            done: false,
            file: text.file(),
            partials: Vec::new(),
        };
        self.deps.sessions.push(whole.spec.session.clone());
        let cost = self.expected_cost(text);
        let status = self.jobs.audit(&whole.spec, self.start(cost));
        let is_running = status.as_ref().is_some_and(|it| !it.done);
        if let Some(status) = status {
            (whole.result, whole.done) = (status.value, status.done);
            self.deps.runs.push(status.handle);
        }
        if is_running {
            self.deps.runs_pending = true;
            self.deps.expected_cost = self.deps.expected_cost.max(cost);
        }
        self.deps.cost = self.deps.cost.max(whole.result.cost);
        match (&whole.result.parsed, previous) {
            (Some(parsed), _) => remap::apply_current(&mut whole.file, parsed),
            (None, Some(previous)) if !whole.done => remap::carry_over(&mut whole.file, previous),
            (None, _) => {}
        }
        if whole.done {
            text.mark_run();
        } else if is_running && !whole.spec.is_piped {
            self.run_edited_functions(text, spec, &mut whole);
        }
        whole
    }

    fn run_edited_functions(
        &mut self,
        text: &IrText,
        spec: impl Fn(Arc<Module>) -> JobSpec,
        whole: &mut ModuleRun,
    ) {
        for edited in &text.edited_functions {
            let status = self.jobs.audit(&spec(edited.tree.clone()), Start::AtOnce);
            let result = status.and_then(|it| self.depend_on(it)).unwrap_or_default();
            let Some(parsed) = result.parsed else {
                continue;
            };
            self.deps.has_provisional = true;
            if whole.result.parsed.is_none() {
                remap::apply_edited_function(&mut whole.file, edited, &parsed);
            }
            if let Some(mut outcome) = result.outcome {
                let position = |it| edited.position_in(&text.tree, it);
                relocate_outcome(Arc::make_mut(&mut outcome), position);
                let function = edited.function.clone();
                whole.partials.push(Partial { function, outcome });
            }
        }
    }

    /// The debounce is a fifth of what a run costs, so that typing wastes little.
    fn start(&self, cost: Duration) -> Start {
        match self.last_action {
            LastAction::Cancelled => Start::Never,
            LastAction::Edited(_) if cost >= DEBOUNCE_THRESHOLD => {
                Start::After(LONGEST_DEBOUNCE.min(cost / 5))
            }
            _ => Start::After(Duration::ZERO),
        }
    }

    fn expected_cost(&self, text: &IrText) -> Duration {
        match self.last_action {
            LastAction::Edited(Some(measured)) => measured,
            // This rate lies between those of parsing and of an audited `default<O2>`.
            _ => Duration::from_nanos(500 * text.tree.text().len() as u64),
        }
    }
}

/// Whether an outcome that is still streaming in has as much to show as the earlier one.
fn replaces(streaming: Option<&Outcome>, stale: &Outcome) -> bool {
    let faults = stale.findings.len() + usize::from(stale.death().is_some());
    streaming.is_some_and(|it| stale.ending.is_none() || it.findings.len() >= faults.max(1))
}

/// Returns the pipeline's job, which for a whole module also captures what is piped into FileCheck.
fn job(planned: &PlannedPipeline, session: &Session, is_whole: bool) -> Job {
    let invocation = &planned.invocation;
    match (&invocation.check, planned.checks.first()) {
        (Some(command), Some(Some(_))) if is_whole => session.job_for_check(invocation, command),
        _ => session.job(&invocation.pipeline.text),
    }
}
