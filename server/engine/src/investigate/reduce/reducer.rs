//! The smallest case so far, and the judge of each smaller one.

use std::sync::Arc;

use parking_lot::Mutex;
use passlens_ide::run::wording::counted;
use passlens_protocol::{Ending, Job, Outcome, Output, Watch};
use passlens_syntax::pipeline::Pipeline;
use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::{Reduction, passes};
use crate::investigate::user_test::Way;
use crate::investigate::{Reporter, UserTest};
use crate::key::Key;
use crate::{Error, Session};

#[derive(Clone, PartialEq, Hash)]
pub(super) struct Case {
    pub ir: Arc<[u8]>,
    pub pipeline: String,
    pub flags: Vec<String>,
}

pub(super) enum Symptom<'a> {
    Fault(Fault),
    /// The user's command passes without the pass, and fails with it in this way.
    Failure {
        test: &'a mut UserTest,
        pass: String,
        way: Way,
    },
}

pub(super) struct Reducer<'a> {
    pub best: Case,
    pub timeout_ms: u64,
    session: &'a Session,
    symptom: Symptom<'a>,
    watch: Watch,
    report: Reporter<'a>,
    /// Has a copy of `best`, for when the work is dropped.
    reduction: &'a Mutex<Option<Reduction>>,
    phase: &'static str,
    /// `llvm-reduce` proposes the same text again and again.
    trials: FxHashMap<Key, bool>,
}

impl<'a> Reducer<'a> {
    pub fn new(
        session: &'a Session,
        symptom: Symptom<'a>,
        best: Case,
        report: Reporter<'a>,
        reduction: &'a Mutex<Option<Reduction>>,
    ) -> Self {
        Self {
            best,
            timeout_ms: session.job("").timeout_ms,
            session,
            symptom,
            watch: Watch::Audit,
            report,
            reduction,
            phase: "",
            trials: FxHashMap::default(),
        }
    }

    pub fn announce(&mut self, phase: &'static str) {
        self.phase = phase;
        let (size, trials) = (self.best.size(), counted(self.trials.len(), "trial"));
        (self.report)(format!("{phase}: {size} after {trials}"));
    }

    /// Whether the case shows the symptom at all. Picks the cheapest audit that sees it, and gives
    /// up a shorter time limit if that hides it.
    pub async fn confirm(&mut self) -> Result<bool, Error> {
        self.calibrate().await?;
        for timeout_ms in [self.timeout_ms, self.session.job("").timeout_ms] {
            for watch in [Watch::Audit, Watch::Thorough, Watch::Trace] {
                (self.timeout_ms, self.watch) = (timeout_ms, watch);
                if self.adopt(self.best.clone()).await? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Makes `case` the best if it shows the symptom, and tells whether it does.
    pub async fn adopt(&mut self, case: Case) -> Result<bool, Error> {
        let key = Key::of((&case, self.watch, self.timeout_ms));
        let shows = match self.trials.get(&key) {
            Some(&known) => known,
            None => self.shows(&case).await?,
        };
        self.trials.insert(key, shows);
        if shows {
            if let Some(reduction) = &mut *self.reduction.lock() {
                reduction.best = case.clone();
            }
            self.best = case;
        }
        self.announce(self.phase);
        Ok(shows)
    }

    /// None if LLVM refuses the case.
    pub async fn run(
        &self,
        case: &Case,
        adjust: impl FnOnce(&mut Job),
    ) -> Result<Option<Outcome>, Error> {
        let session = self.session.with_text(&*case.ir);
        let session = session.with_flags(case.flags.clone());
        let mut job = Job {
            timeout_ms: self.timeout_ms,
            ..session.job(&case.pipeline)
        };
        adjust(&mut job);
        match session.run_quickly(&job, &|_| {}).await {
            Ok(outcome) if matches!(outcome.ending, Some(Ending::Rejected(_))) => Ok(None),
            Ok(outcome) => Ok(Some(outcome)),
            Err(error @ (Error::Setup(_) | Error::Lost(_))) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The module after the case's pipeline. None if that does not end well.
    pub async fn output(&self, case: &Case) -> Result<Option<Vec<u8>>, Error> {
        let outcome = self.run(case, |job| job.output = Output::Module).await?;
        Ok(outcome.and_then(|it| it.output))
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
            let outcome = self.run(&case, |job| job.watch = Watch::Audit).await?;
            if let (Symptom::Fault(fault), Some(outcome)) = (&mut self.symptom, outcome) {
                fault.calibrate(&outcome);
            }
        }
        Ok(())
    }

    async fn shows(&mut self, case: &Case) -> Result<bool, Error> {
        let (pass, way) = match &self.symptom {
            Symptom::Failure { pass, way, .. } => (pass.clone(), *way),
            Symptom::Fault(fault) => {
                let outcome = self.run(case, |job| job.watch = self.watch).await?;
                return Ok(outcome.is_some_and(|it| fault.is_in(&it)));
            }
        };
        let traced = self.run(case, |job| {
            (job.watch, job.output) = (Watch::Trace, Output::Module)
        });
        let Some(outcome) = traced.await? else {
            return Ok(false);
        };
        let has_run = outcome
            .runs
            .iter()
            .any(|it| outcome[it.slot].pass == pass && !it.skipped());
        if !has_run || self.verdict(outcome.output).await? != Some(Err(way)) {
            return Ok(false);
        }
        let mut controls = vec![case.idle()];
        let others = passes::without(&case.pipeline, &pass);
        if others != case.pipeline && !others.is_empty() {
            controls.push(case.with_pipeline(others));
        }
        for control in controls {
            let output = self.output(&control).await?;
            if self.verdict(output).await? != Some(Ok(())) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What the user's command says of a module, if there is one.
    async fn verdict(&mut self, ir: Option<Vec<u8>>) -> Result<Option<Result<(), Way>>, Error> {
        let (Symptom::Failure { test, .. }, Some(ir)) = (&mut self.symptom, ir) else {
            return Ok(None);
        };
        Ok(Some(
            test.failure(&ir).await?.map_or(Ok(()), |it| Err(it.way)),
        ))
    }
}

impl Case {
    pub fn with_ir(&self, ir: impl Into<Arc<[u8]>>) -> Case {
        let ir = ir.into();
        Case { ir, ..self.clone() }
    }

    pub fn with_pipeline(&self, pipeline: String) -> Case {
        Case {
            pipeline,
            ..self.clone()
        }
    }

    /// Its output is the IR as LLVM prints it. Flags are left out, since some name passes.
    pub fn idle(&self) -> Case {
        Case {
            ir: self.ir.clone(),
            pipeline: String::new(),
            flags: Vec::new(),
        }
    }

    /// "31 lines of IR and `licm`"
    pub fn size(&self) -> String {
        let is_code = |line: &&[u8]| line.trim_ascii().first().is_some_and(|it| *it != b';');
        let lines = self.ir.split(|it| *it == b'\n').filter(is_code).count();
        let pipeline = Pipeline::parse_str(&self.pipeline);
        let passes = match &passes::leaves(&pipeline)[..] {
            [] => String::new(),
            &[only] => format!(" and `{}`", pipeline[only].text),
            several => format!(" and {} passes", several.len()),
        };
        format!("{} of IR{passes}", counted(lines, "line"))
    }
}
