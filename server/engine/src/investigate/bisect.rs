//! Finds the first run of a pass after which the user's command fails.

use std::cmp::Reverse;

use passlens_ide::run::Replay;
use passlens_ide::{Comparison, pipeline};
use passlens_protocol::{IrSnapshot, Outcome, RunId};

use super::user_test::{Failure, Way};
use super::{Investigation, Reporter, UserTest, not_repeatable};
use crate::Error;

pub enum Bisection {
    /// The command passes on the pipeline's output. Holds a sentence that says so.
    Passes(String),
    Fails(Box<Culprit>),
}

pub struct Culprit {
    /// A sentence that names the pass and the unit.
    pub headline: String,
    /// What the command printed as it failed.
    pub printed: String,
    pub comparison: Comparison,
    /// An `opt` command on whose output the user's command fails.
    pub command: String,
    /// Whether that stops after the run. Otherwise it runs the whole pipeline.
    pub stops_there: bool,
    pub run: RunId,
    /// How often the user's command ran.
    pub tests: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// Takes it that IR stays bad once it is bad.
    Binary,
    /// Tests after each change in turn, and so finds a fault that a later pass hides.
    Linear,
}

impl Investigation {
    /// Fails if the command fails on the input, or if the pipeline dies while it still passes.
    pub async fn bisect(
        &self,
        test: &mut UserTest,
        search: Search,
        report: Reporter<'_>,
    ) -> Result<Bisection, Error> {
        report("running the pipeline".to_owned());
        let outcome = self.trace().await?;
        let Some((run, failure)) = self.first_bad(&outcome, test, search, report).await? else {
            let sentence = format!("`{}` passes on the pipeline's output.", test.command);
            return Ok(Bisection::Passes(sentence));
        };
        report("finding the command that reproduces it".to_owned());
        let tried = self.tried(&outcome)?;
        let (pass, unit) = (tried.culprit(run), tried.unit_name(outcome[run].unit));
        let limit = self.bisect_limit(run, test).await?;
        let command = pipeline::opt_command(&self.snapshot, self.pipeline, self.input, self.text());
        let flag = limit.map(|it| format!(" -opt-bisect-limit={it}"));
        Ok(Bisection::Fails(Box::new(Culprit {
            headline: format!(
                "`{}` first fails after {pass} on {unit}: {}",
                test.command, failure.way
            ),
            printed: failure.printed,
            comparison: self.compare(Replay::of_step(tried, [run, run])).await?,
            command: command.unwrap_or_default() + &flag.unwrap_or_default(),
            stops_there: limit.is_some() || in_order_of_ending(&outcome).all(|it| it <= run),
            run,
            tests: test.count(),
        })))
    }

    pub(super) async fn first_bad(
        &self,
        outcome: &Outcome,
        test: &mut UserTest,
        search: Search,
        report: Reporter<'_>,
    ) -> Result<Option<(RunId, Failure)>, Error> {
        report(format!("testing the input: {}", test.script()));
        let ended = Vec::from_iter(in_order_of_ending(outcome));
        let input = match ended.iter().min() {
            Some(&first) => self.around(&self.session, first).await?.before,
            None => self.session.transform("", None).await?,
        };
        if let Some(failure) = test.failure(input.as_bytes()).await? {
            return Err(fails_on_input(test, &failure));
        }

        let mut steps = Steps {
            investigation: self,
            outcome,
            test,
            report,
        };
        let mut changes = ended.clone();
        changes.retain(|it| outcome[*it].changed() || Some(it) == ended.last());
        let Some(found) = steps.search(&changes, search).await? else {
            let death = outcome.death().cloned();
            return death.map_or(Ok(None), |it| Err(Error::Died(Box::new(it))));
        };
        // A pass that changes something outside its unit counts as one that changed nothing.
        let earlier = ended.split(|it| *it == found.0).next().unwrap_or_default();
        let quiet = earlier.rsplit(|it| outcome[*it].changed()).next();
        let sooner = steps.search(quiet.unwrap_or_default(), Search::Binary);
        Ok(sooner.await?.or(Some(found)))
    }

    /// The run's unit before and after, or the whole module if the unit is the same.
    async fn compare(&self, replay: Replay) -> Result<Comparison, Error> {
        let compare = async |whole| {
            let replayed = self.session.replay(self.text(), replay.runs.clone(), whole);
            replay
                .comparison(&replayed.await?)
                .ok_or_else(not_repeatable)
        };
        match compare(false).await? {
            unit if unit.before.text == unit.after.text => compare(true).await,
            unit => Ok(unit),
        }
    }

    /// LLVM's own number of the run. None if the test passes under it, as it can when passes that
    /// cannot be skipped come later.
    async fn bisect_limit(&self, run: RunId, test: &mut UserTest) -> Result<Option<u32>, Error> {
        let limited = |limit: u32| {
            let mut flags = self.session.load().flags.clone();
            flags.push(format!("-opt-bisect-limit={limit}"));
            self.session.with_flags(flags)
        };
        let own = |it: &String| it.trim_start_matches('-').starts_with("opt-bisect");
        let counting = match self.session.load().flags.iter().any(own) {
            true => self.session.clone(),
            // To LLVM 19, the greatest number means that there is nothing to count.
            false => limited(i32::MAX as u32 - 1),
        };
        let IrSnapshot { bisect_limit, .. } = self.around(&counting, run).await?;
        let Ok(output) = limited(bisect_limit).transform(self.text(), None).await else {
            return Ok(None);
        };
        let failure = test.failure(output.as_bytes()).await?;
        Ok(failure.map(|_| bisect_limit))
    }
}

struct Steps<'a> {
    investigation: &'a Investigation,
    outcome: &'a Outcome,
    test: &'a mut UserTest,
    report: Reporter<'a>,
}

impl Steps<'_> {
    async fn search(
        &mut self,
        mut runs: &[RunId],
        search: Search,
    ) -> Result<Option<(RunId, Failure)>, Error> {
        let mut found = None;
        while !runs.is_empty() {
            let index = match (search, &found) {
                (Search::Linear, _) => 0,
                (Search::Binary, None) => runs.len() - 1,
                (Search::Binary, Some(_)) => runs.len() / 2,
            };
            let run = runs[index];
            let pass = &self.outcome[self.outcome[run].slot].pass;
            (self.report)(format!(
                "bisecting: after {pass}, one of {} runs",
                runs.len()
            ));
            let of = self.investigation;
            let after = of.around(&of.session, run).await?.after;
            let after = after.ok_or_else(not_repeatable)?;
            runs = match self.test.failure(after.as_bytes()).await? {
                Some(failure) => {
                    found = Some((run, failure));
                    &runs[..index]
                }
                None => &runs[index + 1..],
            };
        }
        Ok(found)
    }
}

/// An adaptor comes after the passes inside it.
fn in_order_of_ending(outcome: &Outcome) -> impl Iterator<Item = RunId> {
    let mut runs = Vec::from_iter(outcome.run_ids().filter(|&it| outcome[it].end().is_some()));
    runs.sort_by_key(|&it| {
        (
            outcome.descendants(it).next_back().unwrap_or(it),
            Reverse(it),
        )
    });
    runs.into_iter()
}

fn fails_on_input(test: &UserTest, failure: &Failure) -> Error {
    let Failure { way, printed } = failure;
    let advice = match way {
        Way::Status(126 | 127) => "The shell may not have found the command, or could not run it.",
        _ => "It must exit with 0 on good IR.",
    };
    let command = &test.command;
    let message = format!(
        "`{command}` already fails on the input, before any pass ({way}). {advice}\n{printed}"
    );
    Error::Unsupported(message.trim_end().to_owned())
}
