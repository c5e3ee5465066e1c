//! Holds one LLVM whose worker is built, with the processes that were started from that worker.

use std::path::PathBuf;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use passlens_worker::{FileStamp, FileStamps, WorkerSource};

use crate::key::Key;
use crate::limits;
use crate::session::module_cache::ModuleCache;
use crate::worker::Worker;

pub struct Toolchain {
    pub origin: WorkerSource,
    /// The worker's executable.
    pub worker: PathBuf,
    /// This key changes when LLVM or the worker is rebuilt.
    pub(crate) key: Key,
    pub(crate) modules: Arc<ModuleCache>,
    /// The workers, by the plugins that they have loaded.
    workers: Mutex<LruCache<Vec<PathBuf>, Arc<Worker>>>,
}

impl Toolchain {
    /// Returns the command for this LLVM's `opt`, which is a bare name if `PATH` leads to it.
    pub fn opt_command(&self) -> String {
        let Some(llvm) = self.origin.llvm() else {
            return "opt".to_owned();
        };
        let own = llvm.bindir.join("opt");
        let is_own = |name: &String| {
            let found = passlens_worker::on_path(name);
            found.is_some_and(|it| FileStamp::of(&it) == FileStamp::of(&own))
        };
        let names = ["opt".to_owned(), format!("opt-{}", llvm.major)];
        let name = names.into_iter().find(is_own);
        name.unwrap_or_else(|| own.to_string_lossy().into_owned())
    }

    pub(crate) fn new(origin: WorkerSource, worker: PathBuf) -> Self {
        Self {
            key: Key::of((&worker, FileStamp::of(&worker), origin.stamps())),
            origin,
            worker,
            modules: Arc::default(),
            workers: Mutex::new(LruCache::new(limits::WORKERS)),
        }
    }

    /// Returns the worker with these plugins loaded, or a new one if a plugin changed on disk.
    pub(crate) fn worker_with(&self, plugins: Vec<PathBuf>) -> Arc<Worker> {
        let stamps = FileStamps::of(plugins.iter().cloned());
        let key = Key::of((self.key, stamps));
        let mut workers = self.workers.lock();
        if let Some(worker) = workers.get(&plugins).filter(|it| it.key == key) {
            return worker.clone();
        }
        let (executable, origin) = (self.worker.clone(), self.origin.clone());
        let worker = Arc::new(Worker::new(key, executable, plugins.clone(), origin));
        workers.put(plugins, worker.clone());
        worker
    }
}
