//! Remembers what each pipeline gave before its LLVM or one of its plugins last changed.

use std::sync::Arc;

use lru::LruCache;
use passlens_protocol::Outcome;

use crate::key::Key;
use crate::limits;
use crate::session::Session;

pub(crate) struct RebuildHistory(LruCache<Key, Results>);

struct Results {
    /// This identifies the LLVM and the plugins that gave `latest`.
    build: Key,
    latest: Arc<Outcome>,
    earlier: Option<Arc<Outcome>>,
}

impl Default for RebuildHistory {
    fn default() -> Self {
        Self(LruCache::new(limits::REMEMBERED_RESULTS))
    }
}

impl RebuildHistory {
    /// Notes the result of a pipeline, and returns that of the build before on the same input.
    pub fn record(
        &mut self,
        session: &Session,
        pipeline: &str,
        outcome: &Arc<Outcome>,
    ) -> Option<Arc<Outcome>> {
        let (key, build) = (
            Key::of((session.input_key(), pipeline)),
            session.worker_key(),
        );
        let earlier = self.0.pop(&key).and_then(|it| match it.build == build {
            true => it.earlier,
            false => Some(it.latest),
        });
        let results = Results {
            build,
            latest: outcome.clone(),
            earlier: earlier.clone(),
        };
        self.0.put(key, results);
        earlier
    }
}
