//! Caches the IR around the changes near the last step shown, so that stepping seldom reruns the
//! pipeline.

use std::sync::{Arc, Weak};

use passlens_engine::{Engine, Error};
use passlens_ide::run::Replay;
use passlens_ide::trace::RunView;
use passlens_ide::views::{Filter, Tree};
use passlens_protocol::{Outcome, RunId};
use tokio::sync::Mutex;

/// Holds one replay and the outcome that it repeats. Requests for the same step share the replay by
/// waiting for this lock.
#[derive(Default)]
pub struct ReplayCache(Mutex<(Weak<Outcome>, Arc<Outcome>)>);

impl ReplayCache {
    /// Returns an outcome that has the IR before and after each pass run of `replay`.
    pub async fn get(
        &self,
        engine: &Engine,
        view: RunView<'_>,
        replay: &Replay,
    ) -> Result<Arc<Outcome>, Error> {
        let original = view.run.outcome.as_ref();
        let original = original.map(Arc::downgrade).unwrap_or_default();
        let mut cached = self.0.lock().await;
        let is_taken = |run: &RunId| cached.1.snapshots.iter().any(|it| it.run == *run);
        if !(cached.0.ptr_eq(&original) && replay.runs.iter().all(is_taken)) {
            let mut runs = Tree::new(view, &Filter::default()).changes_near(replay.runs[0]);
            runs.extend(&replay.runs);
            runs.sort();
            runs.dedup();
            let session = engine.session(view.snapshot, replay.pipeline, replay.input);
            let passes = &view.invocation().pipeline.text;
            let outcome = session.await?.replay(passes, runs, false).await?;
            *cached = (original, Arc::new(outcome));
        }
        Ok(cached.1.clone())
    }
}
