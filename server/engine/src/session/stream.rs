//! Sends a job to a process, and collects its events into an outcome.

use std::pin::pin;
use std::time::Duration;

use passlens_protocol::{Event, Job, JobEnd, Outcome, Rejection, Request};
use passlens_worker::Process;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use crate::error::Error;
use crate::worker::{unexpected, was_killed};

pub(crate) type Observer<'a> = &'a (dyn Fn(&Outcome) + Sync);

const TICK: Duration = Duration::from_millis(200);

/// Adds the job's events to `outcome`, which has no runs unless the process was paused.
pub(super) async fn run(
    process: &mut Process,
    job: &Job,
    outcome: Outcome,
    observer: Observer<'_>,
) -> Result<Outcome, Error> {
    collect(process, &Request::Run(job.clone()), outcome, observer).await
}

/// Does the same for any request that starts or continues a job.
pub(super) async fn collect(
    process: &mut Process,
    request: &Request,
    mut outcome: Outcome,
    observer: Observer<'_>,
) -> Result<Outcome, Error> {
    process.send(request, None).await;
    let mut ticks = interval_at(Instant::now() + TICK, TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    outcome.end = None;
    while outcome.end.is_none() {
        let mut next = pin!(process.receive());
        let message = loop {
            tokio::select! {
                biased;
                message = &mut next => break message?,
                _ = ticks.tick() => observer(&outcome),
            }
        };
        match message.event {
            Event::Forbidden(forbidden) => return Err(Error::Forbidden(forbidden)),
            Event::Terminated(ref termination) if was_killed(termination) => {
                return Err(unexpected(message.event));
            }
            event => outcome.apply(event, message.payload),
        }
    }
    Ok(outcome)
}

/// Returns the output of a job, or the error that ended it.
pub(crate) fn output(outcome: Outcome) -> Result<Vec<u8>, Error> {
    match outcome.end {
        Some(JobEnd::Terminated(termination)) => Err(Error::Terminated(Box::new(termination))),
        Some(JobEnd::Rejected(rejection)) => Err(Error::Rejected(rejection)),
        _ => Ok(outcome.output.unwrap_or_default()),
    }
}

/// Returns the outcome of a job whose flags `opt` rejects.
pub(crate) fn rejected(rejection: Rejection) -> Outcome {
    let mut outcome = Outcome::default();
    outcome.end = Some(JobEnd::Rejected(rejection));
    outcome
}
