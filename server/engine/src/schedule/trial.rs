//! What a snapshot says about one pipeline on one input: the result if it is there, and meanwhile
//! the result of the edited functions and what is left of the earlier one.

use std::sync::Arc;
use std::time::Duration;

use passlens_ide::{Blocked, Checked, Freshness, IrFile, Partial, Pipeline, Trial};
use passlens_protocol::{Job, Outcome, Watch};
use passlens_syntax::Stream;
use passlens_syntax::ir::Module;

use super::assemble::{Assembly, Pace};
use super::buffer::IrText;
use super::carry;
use super::check::Subject;
use super::jobs::Start;
use super::plan::Step;
use super::report::{Order, Report};
use super::setup::Setup;
use crate::Session;

/// A run that costs less starts with each keystroke.
const CHEAP: Duration = Duration::from_millis(100);
const LONGEST_DEBOUNCE: Duration = Duration::from_millis(600);

pub(super) struct Attempt {
    pub order: Order,
    pub report: Report,
    pub done: bool,
    pub file: IrFile,
    pub partials: Vec<Partial>,
}

impl Assembly<'_> {
    pub fn trial(
        &mut self,
        step: &Step,
        setup: &Setup<'_>,
        input: usize,
        text: &Arc<IrText>,
        earlier: Option<&Pipeline>,
    ) -> Trial {
        let invocation = &step.invocation;
        let is_piped = !invocation.earlier.is_empty();
        let order = |tree: Arc<Module>| {
            let is_whole = Arc::ptr_eq(&tree, &text.tree);
            let session = setup.session(input, &text.source.path, tree);
            let job = invocation.is_runnable().then(|| Job {
                watch: Watch::Audit,
                ..job(step, &session, is_whole)
            });
            Order {
                session,
                job,
                is_piped,
            }
        };
        let is_own = self.buffer.ir().is_some_and(|it| Arc::ptr_eq(it, text));
        let before = earlier.and_then(|it| it.trials.get(input));
        let before = before
            .filter(|it| (it.input.as_ref()).is_ok_and(|it| it.source.path == text.source.path));
        let attempt = self.attempt(text, order, before.and_then(|it| it.input.as_ref().ok()));

        let Report { outcome, error, .. } = attempt.report;
        let will_be_read = attempt.report.reading.is_some() || !attempt.done;
        if is_own && !is_piped && will_be_read {
            (self.needs.own_reading).get_or_insert_with(|| attempt.file.clone());
        }
        let mut trial = Trial::new(Ok(attempt.file));
        trial.partials = attempt.partials;
        trial.blocked = error.map(|it| it.to_blocked());
        if matches!(self.pace, Pace::Cancelled) && !attempt.done {
            trial.blocked = Some(Blocked::Cancelled);
            return trial;
        }

        // The earlier outcome counts its passes by position, so it fits the same pipeline only.
        let same =
            earlier.is_some_and(|it| it.invocation.pipeline.text == invocation.pipeline.text);
        let before = before.filter(|_| same);
        let stale = before.and_then(|it| it.outcome.as_ref());
        match stale.filter(|stale| !attempt.done && !replaces(outcome.as_deref(), stale)) {
            Some(stale) => trial.outcome = Some(stale.clone()),
            None if attempt.done || outcome.is_some() => {
                trial.outcome = outcome;
                // Until it has ended, it must not hide what the edited functions have shown.
                if trial.partials.is_empty() {
                    trial.freshness = Freshness::Current;
                }
            }
            None => {}
        }
        if attempt.done && trial.blocked.is_none() {
            trial.checked = self.check(step, &attempt.order, text, trial.outcome.as_ref());
        }
        trial
    }

    /// How `opt` ends, and what each FileCheck makes of its output. `outcome` is that of `order`.
    fn check(
        &mut self,
        step: &Step,
        order: &Order,
        text: &IrText,
        outcome: Option<&Arc<Outcome>>,
    ) -> Vec<Option<Arc<Checked>>> {
        let invocation = &step.invocation;
        let checks = invocation.checks().zip(&step.checks);
        let checked = checks.map(|(command, request)| {
            let request = request
                .as_ref()
                .filter(|_| invocation.conflicts.is_empty())?;
            let has_ended = |it: &&Arc<Outcome>| it.output.is_some() || it.death().is_some();
            let subject = match outcome.filter(has_ended) {
                Some(it) if command.file.is_none() => Subject::Ran(it.clone()),
                _ => Subject::ToRun {
                    tree: text.tree.clone(),
                    job: order.session.job_for_check(invocation, command),
                    file: (command.file.as_ref().map(|it| it.text.clone()))
                        .filter(|_| command.stream == Stream::File),
                },
            };
            let sighting = self.jobs.check(order, subject, request);
            self.hold(sighting).flatten()
        });
        checked.collect()
    }

    /// Asks for the job that `order` makes of the whole text and, until that has ended, for those
    /// that it makes of the edited functions.
    pub fn attempt(
        &mut self,
        text: &IrText,
        order: impl Fn(Arc<Module>) -> Order,
        earlier: Option<&IrFile>,
    ) -> Attempt {
        let mut attempt = Attempt {
            order: order(text.tree.clone()),
            report: Report::default(),
            done: false,
            file: text.file(),
            partials: Vec::new(),
        };
        self.needs.sessions.push(attempt.order.session.clone());
        let cost = self.expected_cost(text);
        let sighting = self.jobs.report(&attempt.order, self.start(cost));
        let is_running = sighting.as_ref().is_some_and(|it| !it.done);
        if let Some(sighting) = sighting {
            (attempt.report, attempt.done) = (sighting.value, sighting.done);
            self.needs.runs.push(sighting.hold);
        }
        if is_running {
            self.needs.runs_pending = true;
            self.needs.expected_cost = self.needs.expected_cost.max(cost);
        }
        self.needs.cost = self.needs.cost.max(attempt.report.cost);
        match (&attempt.report.reading, earlier) {
            (Some(reading), _) => carry::adopt(&mut attempt.file, reading),
            (None, Some(earlier)) if !attempt.done => carry::inherit(&mut attempt.file, earlier),
            (None, _) => {}
        }
        if attempt.done {
            text.mark_run();
        } else if is_running && !attempt.order.is_piped {
            self.add_pieces(text, order, &mut attempt);
        }
        attempt
    }

    fn add_pieces(
        &mut self,
        text: &IrText,
        order: impl Fn(Arc<Module>) -> Order,
        attempt: &mut Attempt,
    ) {
        for piece in &text.pieces {
            let sighting = self.jobs.report(&order(piece.tree.clone()), Start::AtOnce);
            let report = sighting.and_then(|it| self.hold(it)).unwrap_or_default();
            let Some(reading) = report.reading else {
                continue;
            };
            self.needs.has_provisional = true;
            if attempt.report.reading.is_none() {
                carry::overlay(&mut attempt.file, piece, &reading);
            }
            if let Some(mut outcome) = report.outcome {
                let position = |it| piece.position_in(&text.tree, it);
                carry::relocate_outcome(Arc::make_mut(&mut outcome), position);
                let function = piece.function.clone();
                attempt.partials.push(Partial { function, outcome });
            }
        }
    }

    /// The debounce is a fifth of what a run costs, so that typing wastes little.
    fn start(&self, cost: Duration) -> Start {
        match self.pace {
            Pace::Cancelled => Start::Never,
            Pace::Edited(_) if cost >= CHEAP => Start::After(LONGEST_DEBOUNCE.min(cost / 5)),
            _ => Start::After(Duration::ZERO),
        }
    }

    fn expected_cost(&self, text: &IrText) -> Duration {
        match self.pace {
            Pace::Edited(Some(measured)) => measured,
            // Between what reading it and an audited `default<O2>` take.
            _ => Duration::from_nanos(500 * text.tree.text().len() as u64),
        }
    }
}

/// Whether an outcome that is still streaming in has as much to show as the earlier one.
fn replaces(streaming: Option<&Outcome>, stale: &Outcome) -> bool {
    let faults = stale.findings.len() + usize::from(stale.death().is_some());
    streaming.is_some_and(|it| stale.ending.is_none() || it.findings.len() >= faults.max(1))
}

/// The step's pipeline, with the output that is piped into FileCheck.
fn job(step: &Step, session: &Session, is_whole: bool) -> Job {
    let invocation = &step.invocation;
    match (&invocation.check, step.checks.first()) {
        (Some(command), Some(Some(_))) if is_whole => session.job_for_check(invocation, command),
        _ => session.job(&invocation.pipeline.text),
    }
}
