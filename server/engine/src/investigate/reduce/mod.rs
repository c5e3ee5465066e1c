//! Shrinks a pipeline, its flags and its IR for as long as the same pass fails in the same way.
//!
//! Every step proposes a smaller case, and the case is kept only if it still shows the symptom. So
//! a step need not be right, and what is written at the end has been seen to fail.

mod fault;
mod ir;
mod llc;
mod mir;
mod mir_text;
mod passes;
mod reducer;
mod reproducer;
mod test_file;

use std::time::Duration;

use passlens_ide::pipeline::program_beside;
use passlens_protocol::{Outcome, RunId, TerminationCause};
use passlens_syntax::Tool;

use super::bisect::BisectMode;
use super::case::{Reduction, TestCase};
use super::investigation::{Investigation, ProgressCallback, nondeterministic};
use super::llc_flags;
use super::user_test::UserTest;
use crate::error::Error;
use crate::settings::Language;
use fault::OriginalFault;
use reducer::{Reducer, Symptom};
use reproducer::OptReproducer;

pub struct ReducedCase {
    /// The reduced test file, with its RUN line.
    pub text: String,
    pub language: Language,
    /// A sentence on how much smaller it is.
    pub summary: String,
    /// Sentences on why the IR may not be minimal, or does not fit the name that it is saved under.
    pub caveat: Option<String>,
}

/// Many of `llvm-reduce`'s proposals hang, so a quick pass gets little more time than this.
const MIN_TIMEOUT: Duration = Duration::from_secs(2);

/// While a time-out is reduced, the user's limit is divided by this.
const TIMEOUT_DIVISOR: u64 = 20;

impl Investigation {
    /// Gives the language of the name that the reduced case will be saved under. If that is MIR, a
    /// fault of a machine pass is reduced to a test of that pass alone, even from IR.
    pub fn will_save_as(&mut self, language: Option<Language>) {
        self.saved_as = language;
    }

    /// Returns the language of the pipeline's input, which a reduced case has by default.
    pub fn input_language(&self) -> Language {
        language_of(self.session.load_request().is_mir)
    }

    /// Reduces the case while it keeps the finding with this index or, given None, the crash.
    pub async fn reduce_fault(
        &self,
        outcome: &Outcome,
        finding: Option<usize>,
        report: ProgressCallback<'_>,
    ) -> Result<ReducedCase, Error> {
        let (fault, run) = OriginalFault::pick(outcome, finding).ok_or_else(nondeterministic)?;
        let heading = fault.describe();
        let analysis = fault.analysis().map(str::to_owned);
        let is_preservation_fault =
            fault.is_preservation_fault() && self.session.tool() == Tool::Opt;
        let limit = self.traced_job().timeout_ms;
        let symptom = Symptom::Fault(fault);
        let mut reducer = self.reducer(symptom, heading, outcome, report).await?;
        let hangs = finding.is_none()
            && (outcome.termination()).is_some_and(|it| it.cause == TerminationCause::Timeout);
        if hangs {
            reducer.timeout_ms = (limit / TIMEOUT_DIVISOR).max(limit.min(200));
        }
        let analysis = analysis.as_deref();
        let mut caveat = self.shrink(&mut reducer, outcome, run, analysis).await?;
        if hangs && reducer.timeout_ms != limit {
            reducer.timeout_ms = limit;
            reducer.report_phase("confirming the time-out");
            // The pass was only slow, and the case has shrunk until it is quick enough.
            if !reducer.try_case(reducer.best.clone()).await? {
                reducer.best = reducer.reduction().original;
                caveat = self.shrink(&mut reducer, outcome, run, None).await?;
            }
        }
        let mut reproducer = None;
        if is_preservation_fault {
            reducer.report_phase("looking for an opt command that shows the fault");
            reproducer = reproducer::find(&reducer, analysis).await?;
        }

        Ok(self.write_result(&reducer.reduction(), reproducer.as_ref(), caveat))
    }

    /// Returns the smallest case of a cancelled reduction, if it had found a smaller one.
    pub fn reduced_so_far(&self) -> Option<ReducedCase> {
        let reduction = Some(self.reduction.lock().clone()).filter(|it| it.best != it.original)?;
        let caveat = "The reduction was interrupted, so this is the smallest case so far. \
                      Reduce this file to continue.";
        Some(self.write_result(&reduction, None, Some(caveat.to_owned())))
    }

    /// Reduces the case while `test` passes on the input and fails on the output because of the
    /// same pass. Returns None if the test passes on the original output.
    pub async fn reduce_failure(
        &self,
        test: &mut UserTest,
        report: ProgressCallback<'_>,
    ) -> Result<Option<ReducedCase>, Error> {
        let found = match self.session.tool() {
            Tool::Opt => {
                report("running the pipeline".to_owned());
                let outcome = self.trace().await?;
                let found = self.first_bad(&outcome, test, BisectMode::Binary, report);
                found.await?.map(|(run, failure)| (outcome, run, failure))
            }
            Tool::Llc => {
                let found = Box::pin(self.first_bad_limit(test, false, report)).await?;
                found.map(|(search, it)| (search.outcome, it.at.run, it.failure))
            }
        };
        let Some((outcome, run, failure)) = found else {
            return Ok(None);
        };
        let pass = outcome[outcome[run].pass].pass.clone();
        let command = &test.command;
        let heading = match self.session.tool() {
            Tool::Opt => format!("`{command}` passes on this IR, and fails after `{pass}`"),
            Tool::Llc => format!(
                "`{command}` passes on the output with -opt-bisect-limit=0, and fails once \
                 `{pass}` runs"
            ),
        };
        test.min_timeout = test.min_timeout.min(MIN_TIMEOUT);
        let kind = failure.kind;
        let symptom = Symptom::Failure { test, pass, kind };
        let mut reducer = self.reducer(symptom, heading, &outcome, report).await?;

        let caveat = self.shrink(&mut reducer, &outcome, Some(run), None).await?;

        Ok(Some(self.write_result(&reducer.reduction(), None, caveat)))
    }

    async fn reducer<'a>(
        &'a self,
        symptom: Symptom<'a>,
        heading: String,
        outcome: &Outcome,
        report: ProgressCallback<'a>,
    ) -> Result<Reducer<'a>, Error> {
        let (tool, load) = (self.session.tool(), self.session.load_request());
        let case = TestCase {
            tool,
            is_mir: load.is_mir,
            ir: self.session.input().await?.into(),
            pipeline: self.text().to_owned(),
            flags: match tool {
                Tool::Opt => load.flags.clone(),
                Tool::Llc => llc_flags::without(&llc_flags::joined(&load.flags), &["x"]),
            },
        };
        *self.reduction.lock() = Reduction {
            heading,
            needs_machine_verifier: matches!(
                &symptom, Symptom::Fault(it) if it.is_machine_verifier_error()
            ),
            original: case.clone(),
            best: case,
        };
        let mut reducer = Reducer::new(&self.session, symptom, report, &self.reduction);
        let is_pass = |&run: &RunId| outcome.children(Some(run)).next().is_none();
        let times = outcome.run_ids().filter(is_pass);
        let slowest = times.filter_map(|it| Some(outcome[it].end()?.nanos)).max();
        if reducer.timeout_ms != 0 {
            let enough = MIN_TIMEOUT + 10 * Duration::from_nanos(slowest.unwrap_or(0));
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
        reducer.report_phase("reproducing the fault");
        if !reducer.confirm().await? {
            return Err(nondeterministic());
        }
        reducer.report_phase("shrinking the pipeline");
        match (reducer.best.tool, culprit) {
            (Tool::Llc, _) => Box::pin(self.prepare_llc(reducer)).await?,
            (Tool::Opt, Some(run)) => passes::isolate(reducer, outcome, run, analysis).await?,
            (Tool::Opt, None) => {}
        }
        if let Some(run) = culprit {
            ir::cut(reducer, &outcome[outcome[run].unit].functions).await?;
        }
        let caveat = Box::pin(self.shrink_in_turns(reducer)).await?;
        // IR is reduced first, since small IR gives MIR that the code generator could really make.
        let wants_mir = self.saved_as == Some(Language::Mir) && reducer.best.tool == Tool::Llc;
        if wants_mir && !reducer.best.is_mir && Box::pin(llc::isolate(reducer)).await? {
            return Box::pin(self.shrink_in_turns(reducer)).await;
        }
        Ok(caveat)
    }

    async fn prepare_llc(&self, reducer: &mut Reducer<'_>) -> Result<(), Error> {
        let first = self.invocation().upstream.last();
        let first = first.filter(|it| it.tool == Tool::Llc && !it.reads_mir);
        if let Some(first) = first.filter(|_| self.saved_as == Some(Language::Ir)) {
            llc::join_pipe(reducer, first, self.session.upstream_input().await?).await?;
        }
        let info = self.snapshot.llvm_at(self.pipeline).llvm_info();
        llc::name_target(reducer, info.map(|it| it.default_triple.as_str())).await?;
        match reducer.best.is_mir {
            true => llc::isolate(reducer).await.map(drop),
            false if self.session.is_piped() || self.session.reads_bitcode() => {
                ir::reprint(reducer).await
            }
            false => Ok(()),
        }
    }

    /// Shrinks the pipeline and the IR in turns, until neither gets smaller.
    async fn shrink_in_turns(&self, reducer: &mut Reducer<'_>) -> Result<Option<String>, Error> {
        passes::shrink(reducer).await?;
        let major = self.snapshot.llvm_at(self.pipeline).major();
        let program = major.and_then(|it| self.toolchain.origin.llvm_reduce(it));
        loop {
            reducer.report_phase("shrinking the IR");
            let caveat = ir::shrink(reducer, program.as_deref()).await?;
            // Smaller IR may need fewer passes, and those may need less IR.
            let before = reducer.best.clone();
            reducer.report_phase("shrinking the pipeline");
            passes::shrink(reducer).await?;
            if caveat.is_some() || reducer.best == before {
                return Ok(caveat);
            }
        }
    }

    fn write_result(
        &self,
        reduction: &Reduction,
        reproducer: Option<&OptReproducer>,
        caveat: Option<String>,
    ) -> ReducedCase {
        let llvm = self.snapshot.llvm_at(self.pipeline).major();
        let llvm = llvm.map(|it| format!(" {it}")).unwrap_or_default();
        let heading = format!("With LLVM{llvm}, {}.", reduction.heading);
        let Reduction { original, best, .. } = reduction;
        // A line that named its LLVM must lead to the same one.
        let program = &self.invocation().program;
        let named = self.toolchain.origin.llvm().filter(|_| program.is_some());
        let opt = match (named, self.toolchain.opt_command()) {
            (None, _) => "opt".to_owned(),
            // In a RUN line, a plain `opt` is the default LLVM and not the one on `PATH`.
            (Some(llvm), opt) if opt == "opt" => llvm.bindir.join(opt).display().to_string(),
            (Some(_), opt) => opt,
        };
        let mut case = best.clone();
        if reduction.needs_machine_verifier {
            case.flags = llc_flags::without(&case.flags, &["verify-machineinstrs"]);
            case.flags.push("-verify-machineinstrs".to_owned());
        }
        // `llc` goes by the extension of its input.
        let language = language_of(best.is_mir);
        let mut notes = Vec::from_iter(caveat);
        if best.tool == Tool::Llc && best.is_mir != (self.saved_as == Some(Language::Mir)) {
            let (flag, name, extension) = match best.is_mir {
                true => ("-x=mir", "MIR", "mir"),
                false => ("-x=ir", "IR", "ll"),
            };
            case.flags.push(flag.to_owned());
            notes.push(format!(
                "The case is {name}, so passlens needs it in a `.{extension}` file."
            ));
        }
        let program = program_beside(&opt, best.tool);
        ReducedCase {
            text: test_file::write(&case, &heading, reproducer, &program, &self.session),
            language,
            summary: format!("Reduced {} to {}.", original.size(), best.size()),
            caveat: (!notes.is_empty()).then(|| notes.join(" ")),
        }
    }
}

fn language_of(is_mir: bool) -> Language {
    if is_mir { Language::Mir } else { Language::Ir }
}
