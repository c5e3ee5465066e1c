//! Finds the first run of a pass after which the user's command fails.

use std::cmp::Reverse;

use passlens_ide::run::Replay;
use passlens_ide::{Comparison, pipeline};
use passlens_protocol::{IrSnapshot, Outcome, RunId};
use passlens_syntax::Tool;

use super::bisect_limit::COUNT_ALL;
use super::investigation::{Investigation, ProgressCallback, nondeterministic};
use super::user_test::{Failure, UserTest};
use crate::error::Error;

pub enum Bisection {
    /// The command passes on the pipeline's output. The text is a sentence that says so.
    Passes(String),
    Fails(Box<FirstBadRun>),
}

pub struct FirstBadRun {
    /// A sentence that names the pass and the unit.
    pub headline: String,
    /// What the command printed as it failed.
    pub printed: String,
    pub comparison: Comparison,
    /// An `opt` or `llc` command on whose output the user's command fails.
    pub command: String,
    /// Whether `command` stops after the pass run. Otherwise it runs the whole pipeline.
    pub command_stops_at_run: bool,
    pub run: RunId,
    /// How often the user's command ran.
    pub test_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BisectMode {
    /// Assumes that the IR stays bad once it is bad.
    Binary,
    /// Tests after each change in turn, and so finds a fault that a later pass hides.
    Linear,
}

impl Investigation {
    /// It is an error if the command fails on the input, or if the pipeline crashes first.
    pub async fn bisect(
        &self,
        test: &mut UserTest,
        search: BisectMode,
        report: ProgressCallback<'_>,
    ) -> Result<Bisection, Error> {
        if self.session.tool() == Tool::Llc {
            return Box::pin(self.bisect_llc(test, search, report)).await;
        }
        report("running the pipeline".to_owned());
        let outcome = self.trace().await?;
        let Some((run, failure)) = self.first_bad(&outcome, test, search, report).await? else {
            let sentence = format!("`{}` passes on the pipeline's output.", test.command);
            return Ok(Bisection::Passes(sentence));
        };
        report("finding the command that reproduces it".to_owned());
        let view = self.run_view(&outcome)?;
        let (pass, unit) = (view.blamed_pass(run), view.unit_name(outcome[run].unit));
        let limit = self.bisect_limit(run, test).await?;
        let command = pipeline::opt_command(&self.snapshot, self.pipeline, self.input, self.text());
        let flag = limit.map(|it| format!(" -opt-bisect-limit={it}"));
        Ok(Bisection::Fails(Box::new(FirstBadRun {
            headline: format!(
                "`{}` first fails after {pass} on {unit}: {}",
                test.command, failure.kind
            ),
            printed: failure.printed,
            comparison: self.compare(Replay::of_step(view, [run, run])).await?,
            command: command.unwrap_or_default() + &flag.unwrap_or_default(),
            command_stops_at_run: limit.is_some()
                || in_order_of_ending(&outcome).all(|it| it <= run),
            run,
            test_count: test.count(),
        })))
    }

    async fn bisect_llc(
        &self,
        test: &mut UserTest,
        search: BisectMode,
        report: ProgressCallback<'_>,
    ) -> Result<Bisection, Error> {
        let in_order = search == BisectMode::Linear;
        let Some((search, found)) = self.first_bad_limit(test, in_order, report).await? else {
            let sentence = format!("`{}` passes on llc's output.", test.command);
            return Ok(Bisection::Passes(sentence));
        };
        let (run, limit) = (found.at.run, found.at.limit);
        let view = self.run_view(&search.outcome)?;
        let (pass, unit) = (view.blamed_pass(run), view.unit_name_of(run));
        let mut headline = format!(
            "`{}` first fails after {pass} on {unit}: {}",
            test.command, found.failure.kind
        );
        if found.passing_limit + 1 < limit {
            headline += &format!(
                ". llc itself fails with each -opt-bisect-limit above {} and below {limit}, so \
                 one of those runs may be the cause",
                found.passing_limit
            );
        }
        let command = pipeline::opt_command(&self.snapshot, self.pipeline, self.input, self.text());
        Ok(Bisection::Fails(Box::new(FirstBadRun {
            headline,
            printed: found.failure.printed,
            comparison: self.compare(Replay::of_step(view, [run, run])).await?,
            command: format!("{} -opt-bisect-limit={limit}", command.unwrap_or_default()),
            command_stops_at_run: true,
            run,
            test_count: test.count(),
        })))
    }

    pub(super) async fn first_bad(
        &self,
        outcome: &Outcome,
        test: &mut UserTest,
        search: BisectMode,
        report: ProgressCallback<'_>,
    ) -> Result<Option<(RunId, Failure)>, Error> {
        report(format!("testing the input: {}", test.script()));
        let ended = Vec::from_iter(in_order_of_ending(outcome));
        let input = match ended.iter().min() {
            Some(&first) => self.ir_around(&self.session, first).await?.before,
            None => self.session.transform("", None).await?,
        };
        if let Some(failure) = test.failure(input.as_bytes()).await? {
            return Err(fails_on_input(test, &failure));
        }

        let mut bisector = Bisector {
            investigation: self,
            outcome,
            test,
            report,
        };
        let mut changes = ended.clone();
        changes.retain(|it| outcome[*it].changed() || Some(it) == ended.last());
        let Some(found) = bisector.search(&changes, search).await? else {
            let termination = outcome.termination().cloned();
            return termination.map_or(Ok(None), |it| Err(Error::Terminated(Box::new(it))));
        };
        // A pass that changes something outside its unit counts as one that changed nothing.
        let earlier = ended.split(|it| *it == found.0).next().unwrap_or_default();
        let unchanged = earlier.rsplit(|it| outcome[*it].changed()).next();
        let sooner = bisector.search(unchanged.unwrap_or_default(), BisectMode::Binary);
        Ok(sooner.await?.or(Some(found)))
    }

    /// Compares the IR unit around the pass run, or the whole module if the unit is unchanged.
    async fn compare(&self, replay: Replay) -> Result<Comparison, Error> {
        let compare = async |whole| {
            let replayed = self.session.replay(self.text(), replay.runs.clone(), whole);
            let comparison = replay.comparison(&replayed.await?);
            comparison.ok_or_else(nondeterministic)
        };
        match compare(false).await? {
            unit if unit.before.text == unit.after.text => compare(true).await,
            unit => Ok(unit),
        }
    }

    /// Returns the `-opt-bisect-limit` that stops after the pass run. Returns None if the test
    /// passes under that limit, as it can when required passes come later.
    async fn bisect_limit(&self, run: RunId, test: &mut UserTest) -> Result<Option<u32>, Error> {
        let limited = |limit: u32| {
            let mut flags = self.session.load_request().flags.clone();
            flags.push(format!("-opt-bisect-limit={limit}"));
            self.session.with_flags(flags)
        };
        let own = |it: &String| it.trim_start_matches('-').starts_with("opt-bisect");
        let counting = match self.session.load_request().flags.iter().any(own) {
            true => self.session.clone(),
            false => limited(COUNT_ALL),
        };
        let IrSnapshot { bisect_limit, .. } = self.ir_around(&counting, run).await?;
        let Ok(output) = limited(bisect_limit).transform(self.text(), None).await else {
            return Ok(None);
        };
        let failure = test.failure(output.as_bytes()).await?;
        Ok(failure.map(|_| bisect_limit))
    }
}

struct Bisector<'a> {
    investigation: &'a Investigation,
    outcome: &'a Outcome,
    test: &'a mut UserTest,
    report: ProgressCallback<'a>,
}

impl Bisector<'_> {
    async fn search(
        &mut self,
        mut runs: &[RunId],
        search: BisectMode,
    ) -> Result<Option<(RunId, Failure)>, Error> {
        let mut found = None;
        while !runs.is_empty() {
            let index = match (search, &found) {
                (BisectMode::Linear, _) => 0,
                (BisectMode::Binary, None) => runs.len() - 1,
                (BisectMode::Binary, Some(_)) => runs.len() / 2,
            };
            let run = runs[index];
            let pass = &self.outcome[self.outcome[run].pass].pass;
            let count = runs.len();
            (self.report)(format!("bisecting: after {pass}, one of {count} runs"));
            let of = self.investigation;
            let after = of.ir_around(&of.session, run).await?.after;
            let after = after.ok_or_else(nondeterministic)?;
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

/// Returns the pass runs in the order in which they end: an adaptor follows its passes.
fn in_order_of_ending(outcome: &Outcome) -> impl Iterator<Item = RunId> {
    let mut runs = Vec::from_iter(outcome.run_ids().filter(|&it| outcome[it].end().is_some()));
    let last_inside = |it| outcome.descendants(it).next_back().unwrap_or(it);
    runs.sort_by_key(|&it| (last_inside(it), Reverse(it)));
    runs.into_iter()
}

fn fails_on_input(test: &UserTest, failure: &Failure) -> Error {
    let Failure { kind, printed } = failure;
    let advice = kind.shell_hint();
    let advice = advice.unwrap_or("The command must exit with status 0 on good IR.");
    let command = &test.command;
    let message = format!(
        "`{command}` already fails on the input, before any pass ({kind}). {advice}\n{printed}"
    );
    Error::Unsupported(message.trim_end().to_owned())
}
