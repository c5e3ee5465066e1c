//! The IR around a pass: which runs to repeat for it, and how to show what they send.

use passlens_protocol::{Finding, IrSnapshot, Level, Outcome, RunId, RunState};
use passlens_syntax::ir::Module;

use super::passage::Passage;
use super::tried::Tried;
use crate::ir::{self, Moment};
use crate::{Comparison, FindingRef, Mark, MarkedText, PassRef, Snapshot};

/// A diff of more runs than this is no longer read.
const MAX_RUNS: usize = 100;

/// No text is kept of a run, so the pipeline runs again with snapshots around these.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    pub runs: Vec<RunId>,
    pub pipeline: usize,
    pub input: usize,
    pass: String,
    title: String,
    /// What goes above each run's text. Without any, the runs are shown as one change.
    headings: Vec<String>,
}

impl Replay {
    /// The runs in which a pass changed the IR, or why there are none.
    pub fn of_pass(snapshot: &Snapshot, at: PassRef) -> Result<Self, String> {
        let tried = Tried::whole(snapshot, at.pipeline, at.input);
        let (tried, pass) = tried
            .zip(Passage::new(snapshot, at.pipeline, at.element))
            .ok_or("The pipeline has not run. Its diagnostics say why.")?;
        let (outcome, name) = (tried.outcome, pass.name());
        let mut runs = pass.runs(outcome);
        if runs.iter().all(|&it| outcome[it].skipped()) {
            return Err(format!("{name} did not run. Its hover says why."));
        }
        let unfinished = runs
            .last()
            .copied()
            .filter(|&it| outcome[it].state == RunState::Running);
        runs.retain(|&it| outcome[it].changed());
        if let (true, Some(run)) = (runs.is_empty(), unfinished) {
            return Ok(Self::of_run(tried, run));
        }
        let (Some(&first), Some(&last)) = (runs.first(), runs.last()) else {
            return Err(format!("{name} changed nothing here."));
        };
        let mut replay = Self::of_run(tried, first);
        replay.pass = name.to_owned();
        replay.title = format!("{name} on {}", tried.unit_name(outcome[first].unit));
        if runs
            .iter()
            .all(|&it| outcome[outcome[it].unit].level == Level::Module)
        {
            replay.runs.extend((last != first).then_some(last));
        } else if last != first {
            replay.title = match runs.len() {
                count if count > MAX_RUNS => {
                    format!("{name}: the first {MAX_RUNS} of {count} changes")
                }
                count => format!("{name}: {count} changes"),
            };
            runs.truncate(MAX_RUNS);
            let unit = |&run: &RunId| tried.unit_name(outcome[run].unit);
            replay.headings = runs
                .iter()
                .map(|it| format!("; {name} on {}\n", unit(it)))
                .collect();
            replay.runs = runs;
        }
        Ok(replay)
    }

    pub fn of_finding(snapshot: &Snapshot, at: FindingRef) -> Option<Self> {
        let tried = Tried::whole(snapshot, at.pipeline, at.input)?;
        let run = tried.outcome.run_at_fault(at.finding)?;
        Some(Self::of_run(tried, run))
    }

    /// One run, or neighbouring runs on one unit as a single change.
    pub fn of_step(tried: Tried, [first, last]: [RunId; 2]) -> Self {
        let mut replay = Self::of_run(tried, first);
        if last != first {
            let unit = tried.unit_name(tried.outcome[first].unit);
            replay.pass = format!("{} … {}", replay.pass, tried.slot(last).pass);
            replay.title = format!("{} on {unit}", replay.pass);
            replay.runs.push(last);
        }
        replay
    }

    /// What the repeated job sent, with the values of its findings marked. The second text is
    /// empty if the run did not end. None if the job did not get as far.
    pub fn comparison(&self, replayed: &Outcome) -> Option<Comparison> {
        let taken = |run: &RunId| replayed.snapshots.iter().find(|it| it.run == *run);
        let snapshots: Vec<&IrSnapshot> = self.runs.iter().map(taken).collect::<Option<_>>()?;
        let mut before = MarkedText::new(format!("before {}", self.pass), "");
        let mut after = MarkedText::new(format!("after {}", self.pass), "");
        let is_one = self.headings.is_empty();
        for (index, snapshot) in snapshots.iter().enumerate() {
            let heading = self.headings.get(index).map_or("", String::as_str);
            let findings =
                Vec::from_iter(replayed.findings.iter().filter(|it| it.run == snapshot.run));
            if !is_one || index == 0 {
                append(
                    &mut before,
                    heading,
                    &snapshot.before,
                    &findings,
                    Moment::Before,
                );
            }
            let first = if is_one { snapshots[0] } else { snapshot };
            if (!is_one || index + 1 == snapshots.len())
                && let Some(text) = ir::renumbered_after(first, snapshot)
            {
                append(&mut after, heading, &text, &findings, Moment::After);
            }
        }
        Some(Comparison {
            title: self.title.clone(),
            before,
            after,
        })
    }

    fn of_run(tried: Tried, run: RunId) -> Self {
        let pass = tried.slot(run).pass.clone();
        let title = format!("{pass} on {}", tried.unit_name(tried.outcome[run].unit));
        Self {
            runs: vec![run],
            pipeline: tried.pipeline,
            input: tried.input_index,
            pass,
            title,
            headings: Vec::new(),
        }
    }
}

/// Adds one run's text, with the values of the run's findings marked.
fn append(
    shown: &mut MarkedText,
    heading: &str,
    text: &str,
    findings: &[&Finding],
    moment: Moment,
) {
    if !shown.text.is_empty() {
        shown.text.push('\n');
    }
    shown.text += heading;
    if !findings.is_empty() {
        let (tree, start) = (Module::parse(text.to_owned()), shown.text.len() as u32);
        let marks = findings
            .iter()
            .flat_map(|it| ir::problem_marks(&tree, &it.problem, moment));
        shown.marks.extend(marks.map(|it| Mark {
            span: it.span.shifted(start),
            ..it
        }));
    }
    shown.text += text;
}
