//! Chooses the pass runs to replay for a diff, and builds the diff from the replay's snapshots.

use passlens_protocol::{
    Finding, IrLevel, IrSnapshot, Outcome, PassRunState, RunId, SnapshotLanguage,
};
use passlens_syntax::ir::Module;
use passlens_syntax::mir::MirFile;

use crate::ir::{self, IrVersion};
use crate::trace::{PassElement, RunView, machine_mark};
use crate::{Comparison, FindingRef, Mark, MarkedText, PassRef, Snapshot, miscompile};

/// A diff shows at most this many runs, since nobody reads more.
const MAX_RUNS: usize = 100;

/// The pass runs of a diff. A trace stores no IR, so the pipeline is run again with a snapshot
/// before and after each of these.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    pub runs: Vec<RunId>,
    pub pipeline: usize,
    pub input: usize,
    /// Whether the diff needs a function outside the unit of its run, to show a witness there.
    pub whole_module: bool,
    /// Whether the second text is what `llc` writes, so that the replay must run to its end.
    pub needs_output: bool,
    /// The replay does not search for wrong code again, so these are taken from the first job.
    miscompiles: Vec<Finding>,
    pass: String,
    title: String,
    /// The heading above each run's text. If there are none, the runs are shown as one change.
    headings: Vec<String>,
}

impl Replay {
    /// Chooses the runs in which a pass changed the IR, or explains why there are none.
    pub fn of_pass(snapshot: &Snapshot, at: PassRef) -> Result<Self, String> {
        let view = RunView::of_whole_module(snapshot, at.pipeline, at.input);
        let (view, pass) = view
            .zip(PassElement::new(snapshot, at.pipeline, at.element))
            .ok_or("The pipeline has not run. Its diagnostics say why.")?;
        let (outcome, name) = (view.outcome, pass.name());
        if pass.is_command() {
            return Self::of_llc(view);
        }
        let mut runs = pass.runs(outcome);
        if runs.iter().all(|&it| outcome[it].skipped()) {
            return Err(format!("{name} did not run. Its hover says why."));
        }
        let is_unfinished = |it: &RunId| outcome[*it].state == PassRunState::Running;
        let unfinished = runs.last().copied().filter(is_unfinished);
        runs.retain(|&it| outcome[it].changed());
        if let (true, Some(run)) = (runs.is_empty(), unfinished) {
            return Ok(Self::of_run(view, run));
        }
        let (Some(&first), Some(&last)) = (runs.first(), runs.last()) else {
            return Err(format!("{name} changed nothing here."));
        };
        let mut replay = Self::of_run(view, first);
        replay.pass = name.to_owned();
        replay.title = format!("{name} on {}", view.unit_name_of(first));
        if runs
            .iter()
            .all(|&it| outcome[outcome[it].unit].level == IrLevel::Module)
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
            let heading = |&run: &RunId| format!("{name} on {}", view.unit_name_of(run));
            replay.headings = runs.iter().map(heading).collect();
            replay.runs = runs;
        }
        Ok(replay)
    }

    pub fn of_finding(snapshot: &Snapshot, at: FindingRef) -> Option<Self> {
        let view = RunView::of_whole_module(snapshot, at.pipeline, at.input)?;
        let run = view.outcome.run_at_fault(at.finding)?;
        Some(Self::of_run(view, run))
    }

    /// Chooses one run, or consecutive runs on one unit to be shown as a single change.
    pub fn of_step(view: RunView, [first, last]: [RunId; 2]) -> Self {
        let mut replay = Self::of_run(view, first);
        if last != first {
            let unit = view.unit_name_of(first);
            replay.pass = format!("{} … {}", replay.pass, view.instance(last).pass);
            replay.title = format!("{} on {unit}", replay.pass);
            replay.runs.push(last);
        }
        replay
    }

    /// Builds the diff, with the values of each finding marked. Its second text is empty if the run
    /// did not finish. Returns `None` if the replay did not reach the runs.
    pub fn comparison(&self, replayed: &Outcome) -> Option<Comparison> {
        let taken = |run: &RunId| replayed.snapshots.iter().find(|it| it.run == *run);
        let snapshots: Vec<&IrSnapshot> = self.runs.iter().map(taken).collect::<Option<_>>()?;
        let (first, last) = (snapshots.first()?, snapshots.last()?);
        let mut before =
            MarkedText::new(format!("before {}", self.pass), "").in_language(first.before_language);
        let mut after =
            MarkedText::new(format!("after {}", self.pass), "").in_language(last.after_language);
        if self.needs_output {
            let output = String::from_utf8_lossy(replayed.output.as_ref()?).into_owned();
            before.text.clone_from(&first.before);
            return Some(Comparison {
                title: self.title.clone(),
                before,
                after: MarkedText::of_llc_output(after.name, output),
            });
        }
        let is_one = self.headings.is_empty();
        for (index, snapshot) in snapshots.iter().enumerate() {
            let heading = self.headings.get(index).map(String::as_str);
            let findings = Vec::from_iter(
                (replayed.findings.iter().chain(&self.miscompiles))
                    .filter(|it| it.run == snapshot.run),
            );
            if !is_one || index == 0 {
                let text = &snapshot.before;
                append(&mut before, heading, text, &findings, IrVersion::Before);
            }
            let first = if is_one { first } else { snapshot };
            if (!is_one || index + 1 == snapshots.len())
                && let Some(text) = ir::renumbered_after(first, snapshot)
            {
                append(&mut after, heading, &text, &findings, IrVersion::After);
            }
        }
        Some(Comparison {
            title: self.title.clone(),
            before,
            after,
        })
    }

    /// Compares what `llc` read with what it wrote. If a pass did not finish, it shows that run.
    fn of_llc(view: RunView) -> Result<Self, String> {
        let outcome = view.outcome;
        if let Some(run) = outcome.running() {
            return Ok(Self::of_run(view, run));
        }
        let first = outcome.run_ids().find(|&it| !outcome[it].skipped());
        let first = first.ok_or("llc ran no pass. Its hover says why.")?;
        if outcome.termination().is_some() {
            return Err("llc failed, so it has no output. Its diagnostics say why.".into());
        }
        Ok(Self {
            whole_module: true,
            needs_output: true,
            pass: "llc".into(),
            title: format!("llc on {}", view.input.source.name()),
            ..Self::of_run(view, first)
        })
    }

    fn of_run(view: RunView, run: RunId) -> Self {
        let pass = view.instance(run).pass.clone();
        let title = format!("{pass} on {}", view.unit_name_of(run));
        let findings = view.outcome.findings.iter();
        let miscompiles =
            Vec::from_iter(findings.filter(|it| it.problem.witness.is_some()).cloned());
        let functions = &view.unit(run).functions;
        let is_elsewhere = |it: &Finding| {
            it.run == run
                && !functions
                    .iter()
                    .any(|name| it.problem.function.as_ref() == Some(name))
        };
        Self {
            whole_module: miscompiles.iter().any(is_elsewhere),
            needs_output: false,
            miscompiles,
            runs: vec![run],
            pipeline: view.pipeline,
            input: view.input_index,
            pass,
            title,
            headings: Vec::new(),
        }
    }
}

/// Adds one run's text, with the values of the run's findings marked.
fn append(
    shown: &mut MarkedText,
    heading: Option<&str>,
    text: &str,
    findings: &[&Finding],
    version: IrVersion,
) {
    if !shown.text.is_empty() {
        shown.text.push('\n');
    }
    if let Some(heading) = heading {
        let comment = if shown.language == SnapshotLanguage::Ir {
            ';'
        } else {
            '#'
        };
        shown.text += &format!("{comment} {heading}\n");
    }
    let start = shown.text.len() as u32;
    let marks = match shown.language {
        _ if findings.is_empty() => Vec::new(),
        SnapshotLanguage::Ir => marks_in_ir(text, findings, version),
        SnapshotLanguage::Mir => marks_in_mir(text, findings, version),
        SnapshotLanguage::Assembly => Vec::new(),
    };
    shown.marks.extend(marks.into_iter().map(|it| Mark {
        span: it.span.shifted(start),
        ..it
    }));
    shown.text += text;
}

fn marks_in_ir(text: &str, findings: &[&Finding], version: IrVersion) -> Vec<Mark> {
    let tree = Module::parse(text.to_owned());
    let marks = findings.iter().flat_map(|it| match &it.problem.witness {
        Some(witness) => (tree.function_named(&witness.function))
            .map(|function| miscompile::witness_marks(function, witness, version))
            .unwrap_or_default(),
        None => ir::problem_marks(&tree, &it.problem, version),
    });
    marks.collect()
}

/// After the pass, each mark has the verifier's message, since one run can have several.
fn marks_in_mir(text: &str, findings: &[&Finding], version: IrVersion) -> Vec<Mark> {
    let mir = MirFile::parse(text);
    let mark = |finding: &&Finding| match version {
        IrVersion::After => Some(Mark {
            label: ir::problem_message(&finding.problem),
            ..machine_mark(&mir, text, &finding.problem, |it| it.now)?
        }),
        _ => machine_mark(&mir, text, &finding.problem, |it| it.before),
    };
    let mut marks = Vec::from_iter(findings.iter().filter_map(mark));
    marks.dedup();
    marks
}
