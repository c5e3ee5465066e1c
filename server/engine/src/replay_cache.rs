//! Makes stepping through a pipeline quick. It caches the IR around the changes near the last step
//! shown, and keeps a slow pipeline paused a little before them.

use std::sync::{Arc, Weak};
use std::time::Duration;

use passlens_ide::run::Replay;
use passlens_ide::trace::RunView;
use passlens_ide::views::{Filter, Tree};
use passlens_protocol::{Outcome, RunId};
use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;

use crate::engine::Engine;
use crate::error::Error;
use crate::session::paused_replay::PausedReplay;

/// A replay that reaches the step sooner than this starts afresh each time.
const MIN_TIME_TO_PAUSE: Duration = Duration::from_millis(100);
/// The pause lies this many thousandths of the time to the step before it. The more it is, the
/// longer each fork of it runs, and the further the user can step back without a new replay.
const LEAD_FORWARDS: u64 = 3;
const LEAD_BACKWARDS: u64 = 50;

/// Requests for the same step share a replay by waiting for this lock.
#[derive(Default)]
pub struct ReplayCache(Arc<Mutex<Cached>>);

#[derive(Default)]
struct Cached {
    /// This is the outcome that the replay repeats.
    original: Weak<Outcome>,
    replayed: Arc<Outcome>,
    paused: Option<PausedReplay>,
    /// This task ends the paused process when its document is edited or closed.
    watcher: Option<AbortOnDropHandle<()>>,
}

impl ReplayCache {
    /// Returns an outcome that has the IR before and after each pass run of `replay`, and the
    /// findings of those runs.
    pub async fn get(
        &self,
        engine: &Engine,
        view: RunView<'_>,
        replay: &Replay,
    ) -> Result<Arc<Outcome>, Error> {
        let original = view.run.outcome.as_ref();
        let original = original.map(Arc::downgrade).unwrap_or_default();
        let mut cached = self.0.lock().await;
        if !cached.original.ptr_eq(&original) {
            *cached = Cached {
                original,
                ..Cached::default()
            };
        }
        let is_taken = |run: &RunId| cached.replayed.snapshots.iter().any(|it| it.run == *run);
        if replay.runs.iter().all(is_taken) {
            return Ok(cached.replayed.clone());
        }
        let mut runs = Tree::new(view, &Filter::default()).changes_near(replay.runs[0]);
        let reaches = |paused: &PausedReplay, run: &RunId| paused.position() <= *run;
        let went_back = (cached.paused.take_if(|it| !reaches(it, &replay.runs[0]))).is_some();
        runs.retain(|run| cached.paused.as_ref().is_none_or(|it| reaches(it, run)));
        runs.extend(&replay.runs);
        runs.sort();
        runs.dedup();

        let session = engine.session(view.snapshot, replay.pipeline, replay.input);
        let (session, passes) = (session.await?, &view.invocation().pipeline.text);
        let lead = if went_back {
            LEAD_BACKWARDS
        } else {
            LEAD_FORWARDS
        };
        let outcome = match pause_for(view.outcome, runs[0], lead) {
            Some(pause) => {
                cached.watcher = Some(self.watch(engine, view));
                let paused = &mut cached.paused;
                session.replay_from(paused, pause, passes, runs).await?
            }
            None => session.replay(passes, runs, false).await?,
        };
        cached.replayed = Arc::new(outcome);
        Ok(cached.replayed.clone())
    }

    fn watch(&self, engine: &Engine, view: RunView<'_>) -> AbortOnDropHandle<()> {
        let (engine, source) = (engine.clone(), view.snapshot.source.clone());
        let cached = Arc::downgrade(&self.0);
        AbortOnDropHandle::new(tokio::spawn(async move {
            engine.superseded(&source).await;
            if let Some(cached) = cached.upgrade() {
                cached.lock().await.paused = None;
            }
        }))
    }
}

/// Chooses the run before which to pause on the way to `first`, unless that way is short.
fn pause_for(outcome: &Outcome, first: RunId, lead: u64) -> Option<RunId> {
    let own_time = |run: RunId| match outcome.descendants(run).next() {
        Some(_) => 0,
        None => outcome[run].end().map_or(0, |it| it.nanos),
    };
    let earlier = || (0..first.0).rev().map(RunId);
    let total: u64 = earlier().map(own_time).sum();
    (Duration::from_nanos(total) >= MIN_TIME_TO_PAUSE).then_some(())?;
    let mut passed = 0;
    let near = earlier().take_while(|&run| {
        passed += own_time(run);
        passed <= total / 1000 * lead
    });
    Some(near.last().unwrap_or(first))
}
