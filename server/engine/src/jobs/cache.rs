//! Caches jobs by key: a job runs while there is a handle to it, and its result is then kept.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use futures::FutureExt;
use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use crate::key::Key;
use crate::limits;

/// The result of a job, which may be incomplete while the job runs.
pub(crate) trait JobValue: Clone + Default + Send + 'static {
    /// Returns roughly its size in bytes, or None if a rerun may differ and so must happen.
    fn cache_size(&self) -> Option<usize>;
}

pub(crate) struct JobCache<T> {
    runtime: Handle,
    wake: Arc<Notify>,
    tasks: FxHashMap<Key, Weak<Task<T>>>,
    /// Keeps finished jobs alive, each with its size in bytes.
    retained: LruCache<Key, (Arc<Task<T>>, usize)>,
}

/// A job writes its result here. The flag in `state` says whether the job has ended.
pub(crate) struct ResultSlot<T> {
    state: Mutex<(T, bool)>,
    progress: Arc<JobProgress>,
    wake: Arc<Notify>,
}

/// The state of a job at one moment.
pub(crate) struct JobStatus<T> {
    pub value: T,
    pub done: bool,
    pub handle: JobHandle,
}

/// Keeps a job alive, and tells whether its result has changed since the handle was made.
pub(crate) struct JobHandle {
    _task: Arc<dyn Send + Sync>,
    progress: Arc<JobProgress>,
    seen: u64,
}

struct Task<T> {
    slot: Arc<ResultSlot<T>>,
    _work: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct JobProgress {
    revision: AtomicU64,
    permille: AtomicU16,
}

impl<T: JobValue> JobCache<T> {
    pub fn new(wake: Arc<Notify>) -> Self {
        Self {
            runtime: Handle::current(),
            wake,
            tasks: FxHashMap::default(),
            retained: LruCache::new(limits::CACHED_RESULTS),
        }
    }

    /// Returns the job with this key, and calls `start` to create it if there is none.
    pub fn demand<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        key: Key,
        start: impl FnOnce(Arc<ResultSlot<T>>) -> F,
    ) -> JobStatus<T> {
        if let Some(task) = self.tasks.get(&key).and_then(Weak::upgrade) {
            return self.status(key, task);
        }
        let slot = Arc::new(ResultSlot {
            state: Mutex::default(),
            progress: Arc::default(),
            wake: self.wake.clone(),
        });
        let (work, ending) = (start(slot.clone()), slot.clone());
        let work = async move {
            // A job that panics has still ended, or its document would never settle.
            let _ = AssertUnwindSafe(work).catch_unwind().await;
            ending.report_progress(1000);
            ending.change(|state| state.1 = true);
        };
        let _work = AbortOnDropHandle::new(self.runtime.spawn(work));
        let task = Arc::new(Task { slot, _work });
        self.tasks.retain(|_, it| it.strong_count() > 0);
        self.tasks.insert(key, Arc::downgrade(&task));
        self.status(key, task)
    }

    /// Returns the job with this key if it has ended.
    pub fn finished(&mut self, key: Key) -> Option<JobStatus<T>> {
        let task = self.tasks.get(&key)?.upgrade()?;
        Some(self.status(key, task)).filter(|it| it.done)
    }

    fn status(&mut self, key: Key, task: Arc<Task<T>>) -> JobStatus<T> {
        let progress = task.slot.progress.clone();
        // The revision is read first, so that an update in between is seen twice rather than never.
        let seen = progress.revision.load(Ordering::SeqCst);
        let (value, done) = task.slot.state.lock().clone();
        if done && let Some(size) = value.cache_size().filter(|&it| it <= limits::CACHED_BYTES) {
            self.retained.put(key, (task.clone(), size));
            while self.retained.iter().map(|(_, it)| it.1).sum::<usize>() > limits::CACHED_BYTES {
                self.retained.pop_lru();
            }
        }
        let handle = JobHandle {
            _task: task,
            progress,
            seen,
        };
        JobStatus {
            value,
            done,
            handle,
        }
    }
}

impl<T> ResultSlot<T> {
    pub fn update(&self, update: impl FnOnce(&mut T)) {
        self.change(|state| update(&mut state.0));
    }

    /// Records progress, which by itself does not cause a new snapshot.
    pub fn report_progress(&self, permille: u16) {
        self.progress.permille.store(permille, Ordering::Relaxed);
    }

    fn change(&self, change: impl FnOnce(&mut (T, bool))) {
        change(&mut self.state.lock());
        self.progress.revision.fetch_add(1, Ordering::SeqCst);
        self.wake.notify_one();
    }
}

impl JobHandle {
    pub fn has_update(&self) -> bool {
        self.progress.revision.load(Ordering::SeqCst) != self.seen
    }

    pub fn permille(&self) -> u16 {
        self.progress.permille.load(Ordering::Relaxed)
    }
}
