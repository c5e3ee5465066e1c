//! Keeps a replay paused in the middle of its pipeline. A fork of it reaches the next pass runs at
//! once, and continues exactly as the whole pipeline would have.

use passlens_protocol::{Job, JobEnd, Outcome, Request, RunId, TraceLevel};
use passlens_worker::{ForkServer, Process};

use super::{Session, stream};
use crate::error::Error;

pub(crate) struct PausedReplay {
    parent: ForkServer,
    position: RunId,
}

impl PausedReplay {
    /// Returns the first pass run that has not begun.
    pub fn position(&self) -> RunId {
        self.position
    }
}

impl Session {
    /// Does what [`Session::replay`] does, but its outcome has only snapshots and findings. It
    /// starts `paused`, or moves it on, as far as `pause`. No run may come before either.
    pub(crate) async fn replay_from(
        &self,
        paused: &mut Option<PausedReplay>,
        pause: RunId,
        pipeline: &str,
        runs: Vec<RunId>,
    ) -> Result<Outcome, Error> {
        paused.take_if(|it| !it.parent.is_alive());
        if paused.as_ref().is_none_or(|it| it.position < pause) {
            let process = paused.take().and_then(|it| it.parent.into_process());
            *paused = self.pause(process, pause, pipeline).await?;
        }
        let Some(paused) = paused else {
            return self.replay(pipeline, runs, false).await;
        };
        let request = Request::Resume {
            snapshots: runs,
            pause_before: None,
        };
        let mut fork = paused.parent.fork()?;
        let rest = stream::collect(&mut fork, &request, Outcome::default(), &|_| {}).await?;
        let mut outcome = Outcome::default();
        (outcome.snapshots, outcome.findings) = (rest.snapshots, rest.findings);
        Ok(outcome)
    }

    /// Returns None if the job ends before that run, as when a pass crashes only at times.
    async fn pause(
        &self,
        earlier: Option<Process>,
        position: RunId,
        pipeline: &str,
    ) -> Result<Option<PausedReplay>, Error> {
        let pause_before = Some(position);
        let (mut process, request) = match earlier {
            Some(process) => {
                let request = Request::Resume {
                    snapshots: Vec::new(),
                    pause_before,
                };
                (process, request)
            }
            None => {
                let (loaded, process) = self.open().await?;
                let request = Request::Run(Job {
                    watch: TraceLevel::Audit,
                    omits_runs: true,
                    pause_before,
                    ..self.job(pipeline)
                });
                (process.ok_or_else(|| Error::invalid(&loaded))?, request)
            }
        };
        let outcome = stream::collect(&mut process, &request, Outcome::default(), &|_| {}).await?;
        Ok((outcome.end == Some(JobEnd::Paused)).then(|| PausedReplay {
            parent: process.into_fork_server(),
            position,
        }))
    }
}
