//! Shrinks a pipeline, its flags and its IR for as long as the same pass fails in the same way.
//!
//! Every step proposes a smaller case, and the case is kept only if it still shows the symptom. So
//! a step need not be right, and what is written at the end has been seen to fail.

mod demonstration;
mod fault;
mod ir;
mod passes;
mod reducer;
mod test_file;

use std::time::Duration;

use passlens_protocol::{DeathCause, Outcome, RunId};

use super::{Investigation, Reporter, Search, UserTest, not_repeatable};
use crate::Error;
use demonstration::Demonstration;
use fault::Fault;
use reducer::{Case, Reducer, Symptom};

pub struct Reduced {
    /// One file, with its RUN line.
    pub text: String,
    /// A sentence on how much smaller it is.
    pub summary: String,
    /// Why the IR is larger than it need be.
    pub caveat: Option<String>,
}

/// A reduction that is under way.
#[derive(Clone)]
pub(super) struct Reduction {
    /// What goes wrong, as a clause.
    heading: String,
    original: Case,
    best: Case,
}

/// Smaller cases are no slower than this, unless they hang, which many of `llvm-reduce`'s do.
const PATIENCE: Duration = Duration::from_secs(2);

/// While reducing a time-out, a run counts as hanging after this part of the real limit.
const HASTE: u64 = 20;

impl Investigation {
    /// Keeps one of `outcome`'s findings or, without one, its death.
    pub async fn reduce_fault(
        &self,
        outcome: &Outcome,
        finding: Option<usize>,
        report: Reporter<'_>,
    ) -> Result<Reduced, Error> {
        let (fault, run) = Fault::pick(outcome, finding).ok_or_else(not_repeatable)?;
        let heading = fault.describe();
        let analysis = fault.analysis().map(str::to_owned);
        let is_false_report = fault.is_false_report();
        let limit = self.traced_job().timeout_ms;
        let mut reducer = self
            .reducer(Symptom::Fault(fault), &heading, outcome, report)
            .await?;
        let original = reducer.best.clone();
        let hangs = finding.is_none()
            && (outcome.death()).is_some_and(|it| it.cause == DeathCause::Timeout);
        if hangs {
            reducer.timeout_ms = (limit / HASTE).max(limit.min(200));
        }
        let mut caveat = self
            .shrink(&mut reducer, outcome, run, analysis.as_deref())
            .await?;
        if hangs && reducer.timeout_ms != limit {
            reducer.timeout_ms = limit;
            reducer.announce("confirming the time-out");
            // The pass was only slow, and the case has shrunk until it is quick enough.
            if !reducer.adopt(reducer.best.clone()).await? {
                reducer.best = original.clone();
                caveat = self.shrink(&mut reducer, outcome, run, None).await?;
            }
        }
        let mut shown = None;
        if is_false_report {
            reducer.announce("making opt show it");
            shown = demonstration::find(&reducer, analysis.as_deref()).await?;
        }
        let reduction = Reduction {
            heading,
            original,
            best: reducer.best,
        };
        Ok(self.conclude(&reduction, shown.as_ref(), caveat))
    }

    /// The smallest case of a reduction that was dropped. None if it had not found a smaller one.
    pub fn reduced_so_far(&self) -> Option<Reduced> {
        let reduction = self.reduction.lock().clone();
        let reduction = reduction.filter(|it| it.best != it.original)?;
        let caveat = "It was interrupted, so this is the smallest case so far. Reduce it to go on.";
        Some(self.conclude(&reduction, None, Some(caveat.to_owned())))
    }

    /// Keeps that `test` passes on the input, and fails on the output because of the same pass.
    /// None if it passes on the output.
    pub async fn reduce_failure(
        &self,
        test: &mut UserTest,
        report: Reporter<'_>,
    ) -> Result<Option<Reduced>, Error> {
        report("running the pipeline".to_owned());
        let outcome = self.trace().await?;
        let found = self.first_bad(&outcome, test, Search::Binary, report);
        let Some((run, failure)) = found.await? else {
            return Ok(None);
        };
        let pass = outcome[outcome[run].slot].pass.clone();
        let heading = format!(
            "`{}` passes on this IR, and fails after `{pass}`",
            test.command
        );
        test.patience = test.patience.min(PATIENCE);
        let way = failure.way;
        let symptom = Symptom::Failure { test, pass, way };
        let mut reducer = self.reducer(symptom, &heading, &outcome, report).await?;
        let original = reducer.best.clone();
        let caveat = self.shrink(&mut reducer, &outcome, Some(run), None).await?;
        let reduction = Reduction {
            heading,
            original,
            best: reducer.best,
        };
        Ok(Some(self.conclude(&reduction, None, caveat)))
    }

    async fn reducer<'a>(
        &'a self,
        symptom: Symptom<'a>,
        heading: &str,
        outcome: &Outcome,
        report: Reporter<'a>,
    ) -> Result<Reducer<'a>, Error> {
        let case = Case {
            ir: self.session.input().await?.into(),
            pipeline: self.text().to_owned(),
            flags: self.session.load().flags.clone(),
        };
        *self.reduction.lock() = Some(Reduction {
            heading: heading.to_owned(),
            original: case.clone(),
            best: case.clone(),
        });
        let mut reducer = Reducer::new(&self.session, symptom, case, report, &self.reduction);
        let is_pass = |&run: &RunId| outcome.children(Some(run)).next().is_none();
        let times = outcome.run_ids().filter(is_pass);
        let slowest = times.filter_map(|it| Some(outcome[it].end()?.nanos)).max();
        if reducer.timeout_ms != 0 {
            let enough = PATIENCE + 10 * Duration::from_nanos(slowest.unwrap_or(0));
            reducer.timeout_ms = reducer.timeout_ms.min(enough.as_millis() as u64);
        }
        Ok(reducer)
    }

    /// Returns the caveat, if there is one.
    async fn shrink(
        &self,
        reducer: &mut Reducer<'_>,
        outcome: &Outcome,
        culprit: Option<RunId>,
        analysis: Option<&str>,
    ) -> Result<Option<String>, Error> {
        reducer.announce("reproducing it");
        if !reducer.confirm().await? {
            return Err(not_repeatable());
        }
        reducer.announce("shrinking the pipeline");
        if let Some(run) = culprit {
            passes::isolate(reducer, outcome, run, analysis).await?;
            ir::cut(reducer, &outcome[outcome[run].unit].functions).await?;
        }
        passes::shrink(reducer).await?;
        let major = self.snapshot.llvm_at(self.pipeline).major();
        let program = major.and_then(|it| self.toolchain.origin.llvm_reduce(it));
        loop {
            reducer.announce("shrinking the IR");
            let caveat = ir::shrink(reducer, program.as_deref()).await?;
            // Smaller IR may need fewer passes, and those may need less IR.
            let before = reducer.best.clone();
            reducer.announce("shrinking the pipeline");
            passes::shrink(reducer).await?;
            if caveat.is_some() || reducer.best == before {
                return Ok(caveat);
            }
        }
    }

    fn conclude(
        &self,
        Reduction {
            heading,
            original,
            best,
        }: &Reduction,
        shown: Option<&Demonstration>,
        caveat: Option<String>,
    ) -> Reduced {
        let llvm = self.snapshot.llvm_at(self.pipeline).major();
        let llvm = llvm.map(|it| format!(" {it}")).unwrap_or_default();
        let heading = format!("With LLVM{llvm}, {heading}.");
        // A line that named its LLVM must lead to the same one.
        let program = &self.snapshot.pipelines[self.pipeline].invocation.program;
        let named = self.toolchain.origin.llvm().filter(|_| program.is_some());
        let opt = match (named, self.toolchain.opt_command()) {
            (None, _) => "opt".to_owned(),
            // In a RUN line, a plain `opt` is the default LLVM and not the one on `PATH`.
            (Some(llvm), opt) if opt == "opt" => llvm.bindir.join(opt).display().to_string(),
            (Some(_), opt) => opt,
        };
        Reduced {
            text: test_file::write(best, &heading, shown, &opt, &self.session),
            summary: format!("Reduced {} to {}.", original.size(), best.size()),
            caveat,
        }
    }
}
