//! Holds the smallest test case so far, and tests whether a smaller one fails in the same way.

use parking_lot::Mutex;
use passlens_ide::wording::counted;
use passlens_protocol::{Job, JobEnd, MiscompileSearch, Outcome, OutputKind, RunId, TraceLevel};
use passlens_syntax::Tool;
use rustc_hash::FxHashMap;

use super::fault::OriginalFault;
use super::mir_text;
use crate::error::Error;
use crate::investigate::bisect_limit::{LimitSearch, Verdict};
use crate::investigate::case::{Reduction, TestCase, without_pass};
use crate::investigate::investigation::ProgressCallback;
use crate::investigate::user_test::{FailureKind, UserTest};
use crate::key::Key;
use crate::session::Session;

pub(super) enum Symptom<'a> {
    Fault(OriginalFault),
    /// The user's command passes without the pass, and fails with it in this way.
    Failure {
        test: &'a mut UserTest,
        pass: String,
        kind: FailureKind,
    },
}

pub(super) struct Reducer<'a> {
    pub best: TestCase,
    pub timeout_ms: u64,
    session: &'a Session,
    symptom: Symptom<'a>,
    watch: TraceLevel,
    report: ProgressCallback<'a>,
    /// This gets a copy of `best`, which is used if the reduction is cancelled.
    reduction: &'a Mutex<Reduction>,
    phase: &'static str,
    /// `llvm-reduce` proposes the same text again and again.
    attempts: FxHashMap<Key, bool>,
}

impl<'a> Reducer<'a> {
    pub fn new(
        session: &'a Session,
        symptom: Symptom<'a>,
        report: ProgressCallback<'a>,
        reduction: &'a Mutex<Reduction>,
    ) -> Self {
        Self {
            best: reduction.lock().best.clone(),
            timeout_ms: session.job("").timeout_ms,
            session,
            symptom,
            watch: TraceLevel::Audit,
            report,
            reduction,
            phase: "",
            attempts: FxHashMap::default(),
        }
    }

    pub fn reduction(&self) -> Reduction {
        self.reduction.lock().clone()
    }

    pub fn report_phase(&mut self, phase: &'static str) {
        self.phase = phase;
        let (size, attempts) = (self.best.size(), counted(self.attempts.len(), "attempt"));
        (self.report)(format!("{phase}: {size} after {attempts}"));
    }

    /// Checks that the original case has the symptom. It picks the cheapest audit that detects it,
    /// and returns to the user's time limit if a shorter one hides it.
    pub async fn confirm(&mut self) -> Result<bool, Error> {
        self.calibrate().await?;
        for timeout_ms in [self.timeout_ms, self.session.job("").timeout_ms] {
            for watch in [TraceLevel::Audit, TraceLevel::Thorough, TraceLevel::Trace] {
                (self.timeout_ms, self.watch) = (timeout_ms, watch);
                if self.try_case(self.best.clone()).await? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Makes `case` the best if it shows the symptom, and tells whether it does.
    pub async fn try_case(&mut self, case: TestCase) -> Result<bool, Error> {
        if self.needs_flag("mattr") && !keeps_subtarget(&self.best.ir, &case.ir) {
            return Ok(false);
        }
        let key = Key::of((&case, self.watch, self.timeout_ms));
        let reproduces = match self.attempts.get(&key) {
            Some(&known) => known,
            None => self.reproduces(&case).await?,
        };
        self.attempts.insert(key, reproduces);
        if reproduces {
            self.reduction.lock().best = case.clone();
            self.best = case;
        }
        self.report_phase(self.phase);
        Ok(reproduces)
    }

    /// Whether a case would be another test without this flag, even if it failed in the same way.
    pub fn needs_flag(&self, name: &str) -> bool {
        match (name, &self.symptom) {
            _ if self.best.tool == Tool::Opt => false,
            ("mtriple" | "march" | "run-pass" | "start-before" | "start-after", _) => true,
            ("mcpu" | "mattr", Symptom::Fault(fault)) => fault.depends_on_features(),
            ("filetype" | "stop-before" | "stop-after", Symptom::Failure { .. }) => true,
            _ => false,
        }
    }

    /// Runs the best case, and finds the pass run that has the fault. A failing test has none.
    pub async fn run_at_fault(&self) -> Result<Option<(Outcome, RunId)>, Error> {
        let Symptom::Fault(fault) = &self.symptom else {
            return Ok(None);
        };
        let outcome = self.run(&self.best, |job| job.watch = self.watch).await?;
        Ok(outcome.and_then(|it| fault.run_in(&it).map(|run| (it, run))))
    }

    pub fn session_for(&self, case: &TestCase) -> Session {
        let session = self.session.with_text(&*case.ir);
        let session = match case.tool {
            Tool::Opt => session.as_plain_opt(),
            Tool::Llc => session.reading_mir(case.is_mir),
        };
        session.with_flags(case.flags.clone())
    }

    /// Runs a case, and returns None if LLVM rejects it.
    pub async fn run(
        &self,
        case: &TestCase,
        adjust: impl FnOnce(&mut Job),
    ) -> Result<Option<Outcome>, Error> {
        let (session, mut job) = (self.session_for(case), self.job_for(case));
        adjust(&mut job);
        match session.run_unsymbolized(&job, &|_| {}).await {
            Ok(outcome) if matches!(outcome.end, Some(JobEnd::Rejected(_))) => Ok(None),
            Ok(outcome) => Ok(Some(outcome)),
            Err(error @ (Error::Setup(_) | Error::WorkerLost(_))) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// Returns the module after the case's pipeline, or None if the pipeline fails.
    pub async fn output(&self, case: &TestCase) -> Result<Option<Vec<u8>>, Error> {
        let outcome = self
            .run(case, |job| job.output = OutputKind::Module)
            .await?;
        Ok(outcome.and_then(|it| it.output))
    }

    fn job_for(&self, case: &TestCase) -> Job {
        Job {
            timeout_ms: self.timeout_ms,
            ..self.session.job(&case.pipeline)
        }
    }

    /// Runs a case with the search for wrong code, and with the audits that rule out invalid IR.
    async fn search(
        &self,
        case: &TestCase,
        suspects: Vec<String>,
    ) -> Result<Option<Outcome>, Error> {
        let search = Some(MiscompileSearch { suspects });
        let adjust = |job: &mut Job| (job.watch, job.find_miscompiles) = (self.watch, search);
        self.run(case, adjust).await
    }

    /// Runs a crash with the heap laid out in several ways, by unused declarations.
    async fn calibrate(&mut self) -> Result<(), Error> {
        if !matches!(&self.symptom, Symptom::Fault(fault) if fault.is_signal()) {
            return Ok(());
        }
        for count in [0, 1, 7, 40] {
            let declare = |it| format!("declare void @passlens.padding.{it}(i32, ptr)\n");
            let padding = String::from_iter((0..count).map(declare));
            let ir = match self.best.is_mir {
                true => {
                    let text = String::from_utf8_lossy(&self.best.ir);
                    mir_text::with_declarations(&text, &padding).into_bytes()
                }
                false => [&self.best.ir[..], b"\n", padding.as_bytes()].concat(),
            };
            let case = self.best.with_ir(ir);
            let outcome = self.run(&case, |job| job.watch = TraceLevel::Audit).await?;
            if let (Symptom::Fault(fault), Some(outcome)) = (&mut self.symptom, outcome) {
                fault.calibrate(&outcome);
            }
        }
        Ok(())
    }

    async fn reproduces(&mut self, case: &TestCase) -> Result<bool, Error> {
        let (pass, kind) = match &self.symptom {
            Symptom::Failure { pass, kind, .. } => (pass.clone(), *kind),
            Symptom::Fault(fault) if fault.is_miscompile() => {
                let outcome = self.search(case, Vec::new()).await?;
                let found = outcome.as_ref().and_then(|it| it.refinement.as_ref());
                let outcome = match found.filter(|it| !it.suspects.is_empty()) {
                    Some(found) => self.search(case, found.suspects.clone()).await?,
                    None => outcome,
                };
                return Ok(outcome.is_some_and(|it| fault.occurs_in(&it)));
            }
            Symptom::Fault(fault) => {
                let outcome = self.run(case, |job| job.watch = self.watch).await?;
                return Ok(outcome.is_some_and(|it| fault.occurs_in(&it)));
            }
        };
        if case.tool == Tool::Llc {
            return match Box::pin(self.fails_from_pass_on(case, &pass, kind)).await {
                Err(error @ (Error::Setup(_) | Error::WorkerLost(_))) => Err(error),
                result => Ok(result.unwrap_or(false)),
            };
        }
        let traced = self.run(case, |job| {
            (job.watch, job.output) = (TraceLevel::Trace, OutputKind::Module)
        });
        let Some(outcome) = traced.await? else {
            return Ok(false);
        };
        let mut runs = outcome.runs.iter();
        let has_run = runs.any(|it| outcome[it.pass].pass == pass && !it.skipped());
        if !has_run || self.run_user_test(outcome.output).await? != Some(Err(kind)) {
            return Ok(false);
        }
        let mut controls = vec![case.without_passes()];
        let others = without_pass(&case.pipeline, &pass);
        if others != case.pipeline && !others.is_empty() {
            controls.push(case.with_pipeline(others));
        }
        for control in controls {
            let output = self.output(&control).await?;
            if self.run_user_test(output).await? != Some(Ok(())) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the user's command passes on `llc`'s output without optional passes, fails with
    /// them, and starts to fail at a run of `pass`.
    async fn fails_from_pass_on(
        &mut self,
        case: &TestCase,
        pass: &str,
        kind: FailureKind,
    ) -> Result<bool, Error> {
        let search = LimitSearch::new(&self.session_for(case), self.job_for(case)).await?;
        let Symptom::Failure { test, .. } = &mut self.symptom else {
            return Ok(false);
        };
        let mut runs = search.optional_runs.clone();
        runs.retain(|it| search.pass_of(*it) == pass);
        if runs.is_empty()
            || search.failure(test).await?.map(|it| it.kind) != Some(kind)
            || !matches!(search.verdict(0, test).await?, Verdict::Passes)
        {
            return Ok(false);
        }
        let Some(found) = search.first_failing(runs, 0, false, test, &|_| {}).await? else {
            return Ok(false);
        };
        let just_before = search.verdict(found.at.limit - 1, test).await?;
        Ok(matches!(just_before, Verdict::Passes))
    }

    /// Runs the user's command on `ir`. Returns None if there is no command or no IR.
    async fn run_user_test(
        &mut self,
        ir: Option<Vec<u8>>,
    ) -> Result<Option<Result<(), FailureKind>>, Error> {
        let (Symptom::Failure { test, .. }, Some(ir)) = (&mut self.symptom, ir) else {
            return Ok(None);
        };
        let failure = test.failure(&ir).await?;
        Ok(Some(failure.map_or(Ok(()), |it| Err(it.kind))))
    }
}

/// Whether `smaller` still gives a function one of the CPUs and feature lists that `ir` gives.
fn keeps_subtarget(ir: &[u8], smaller: &[u8]) -> bool {
    let [ir, smaller] = [ir, smaller].map(String::from_utf8_lossy);
    let values = |text, key| {
        let rests = str::split(text, key).skip(1);
        Vec::from_iter(rests.filter_map(|it| it.split('"').next()))
    };
    let keys = [r#""target-cpu"=""#, r#""target-features"=""#];
    keys.into_iter().all(|key| {
        let (old, new) = (values(&ir, key), values(&smaller, key));
        old.is_empty() || !new.is_empty() && new.iter().all(|it| old.contains(it))
    })
}
