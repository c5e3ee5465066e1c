//! Holds the smallest test case so far, and tests whether a smaller one fails in the same way.

use parking_lot::Mutex;
use passlens_ide::wording::counted;
use passlens_protocol::{Job, JobEnd, MiscompileSearch, Outcome, OutputKind, TraceLevel};
use rustc_hash::FxHashMap;

use super::fault::OriginalFault;
use crate::error::Error;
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

    /// Runs a case, and returns None if LLVM rejects it.
    pub async fn run(
        &self,
        case: &TestCase,
        adjust: impl FnOnce(&mut Job),
    ) -> Result<Option<Outcome>, Error> {
        let session = self.session.with_text(&*case.ir);
        let session = session.with_flags(case.flags.clone());
        let mut job = Job {
            timeout_ms: self.timeout_ms,
            ..session.job(&case.pipeline)
        };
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
            let ir = [&self.best.ir[..], b"\n", padding.as_bytes()].concat();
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
