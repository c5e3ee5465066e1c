//! Searches for the least `-opt-bisect-limit` under which the user's command fails on what `llc`
//! writes. The code generator cannot stop halfway and still write a program, so its optional passes
//! are switched off instead.

use passlens_protocol::{Job, Outcome, OutputKind, RunId, TraceLevel};

use super::investigation::ProgressCallback;
use super::llc_flags;
use super::user_test::{Failure, UserTest};
use crate::error::Error;
use crate::session::{Session, stream};

/// To LLVM 19, the greatest number means that there is nothing to count.
pub(super) const COUNT_ALL: u32 = i32::MAX as u32 - 1;
const FLAG: &str = "opt-bisect-limit";

pub(super) struct LimitSearch {
    /// The trace and the output of the command as it is written.
    pub outcome: Outcome,
    pub optional_runs: Vec<OptionalRun>,
    session: Session,
    job: Job,
}

/// A pass run that LLVM can skip.
#[derive(Clone, Copy)]
pub(super) struct OptionalRun {
    pub run: RunId,
    /// This is the least limit under which it runs.
    pub limit: u32,
}

pub(super) enum Verdict {
    Passes,
    Fails(Failure),
    /// `llc` itself fails under this limit, so there is nothing to test.
    NoOutput(Error),
}

pub(super) struct FirstFailing {
    pub at: OptionalRun,
    pub failure: Failure,
    /// The command passes under this limit, and no limit between the two could be tested.
    pub passing_limit: u32,
}

impl LimitSearch {
    /// Runs `job` once to number its optional runs. It is an error if `llc` fails.
    pub async fn new(session: &Session, job: Job) -> Result<Self, Error> {
        let flags = llc_flags::joined(&session.load_request().flags);
        let own = llc_flags::value(&flags, FLAG).and_then(|it| it.parse::<u32>().ok());
        let mut search = Self {
            outcome: Outcome::default(),
            optional_runs: Vec::new(),
            session: session.with_flags(llc_flags::without(&flags, &["opt-bisect-verbose"])),
            job: Job {
                output: OutputKind::Module,
                ..job
            },
        };
        let limit = own.map_or(COUNT_ALL, |it| it.min(COUNT_ALL));
        search.outcome = search.run(limit, TraceLevel::Trace).await?;
        let mut ending = Outcome::default();
        ending.end = search.outcome.end.clone();
        stream::output(ending)?;
        search.optional_runs = optional_runs(&search.outcome);
        Ok(search)
    }

    /// Tests what `llc` writes for the command as it is written.
    pub async fn failure(&self, test: &mut UserTest) -> Result<Option<Failure>, Error> {
        let output = self.outcome.output.as_deref();
        test.failure(output.unwrap_or_default()).await
    }

    pub async fn verdict(&self, limit: u32, test: &mut UserTest) -> Result<Verdict, Error> {
        match stream::output(self.run(limit, TraceLevel::Nothing).await?) {
            Ok(output) => {
                let failure = test.failure(&output).await?;
                Ok(failure.map_or(Verdict::Passes, Verdict::Fails))
            }
            Err(error) => Ok(Verdict::NoOutput(error)),
        }
    }

    /// Finds the first of `runs` under whose limit the command fails, by a binary search unless
    /// `in_order` is set. The command must pass under `passing_limit`, which comes before them all.
    pub async fn first_failing(
        &self,
        mut runs: Vec<OptionalRun>,
        mut passing_limit: u32,
        in_order: bool,
        test: &mut UserTest,
        report: ProgressCallback<'_>,
    ) -> Result<Option<FirstFailing>, Error> {
        let mut found = None;
        while !runs.is_empty() {
            let index = if in_order { 0 } else { runs.len() / 2 };
            let (at, count) = (runs[index], runs.len());
            let pass = self.pass_of(at);
            report(format!("bisecting: after {pass}, one of {count} runs"));
            match self.verdict(at.limit, test).await? {
                Verdict::Passes => {
                    passing_limit = at.limit;
                    runs.drain(..=index);
                }
                Verdict::Fails(failure) => {
                    found = Some((at, failure));
                    runs.truncate(index);
                }
                Verdict::NoOutput(_) => _ = runs.remove(index),
            }
        }
        Ok(found.map(|(at, failure)| FirstFailing {
            at,
            failure,
            passing_limit,
        }))
    }

    pub fn pass_of(&self, at: OptionalRun) -> &str {
        &self.outcome[self.outcome[at.run].pass].pass
    }

    async fn run(&self, limit: u32, watch: TraceLevel) -> Result<Outcome, Error> {
        let flags = &self.session.load_request().flags;
        let flags = llc_flags::with(flags, FLAG, &limit.to_string());
        let job = Job {
            watch,
            ..self.job.clone()
        };
        let session = self.session.with_flags(flags);
        Box::pin(session.run_unsymbolized(&job, &|_| {})).await
    }
}

/// Reads the lines that LLVM prints as it counts, such as `BISECT: running pass (7) machine-cse`.
fn optional_runs(outcome: &Outcome) -> Vec<OptionalRun> {
    let mut runs = Vec::new();
    for printed in &outcome.printed {
        let counted = printed.text.split("BISECT: running pass (").skip(1);
        let limits = counted.filter_map(|it| it.split_once(')')?.0.parse().ok());
        runs.extend(limits.filter_map(|limit| printed.run.map(|run| OptionalRun { run, limit })));
    }
    runs
}
