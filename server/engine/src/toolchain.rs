//! One LLVM with its worker built, and the warm processes that were started from that.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use passlens_worker::{Origin, Stamp, Stamps};

use crate::key::Key;
use crate::limits;
use crate::worker::Worker;

pub struct Toolchain {
    pub origin: Origin,
    /// The worker's executable.
    pub worker: PathBuf,
    /// Differs after LLVM or the worker was rebuilt.
    pub(crate) key: Key,
    /// The most recently used first.
    workers: Mutex<VecDeque<Arc<Worker>>>,
}

impl Toolchain {
    /// The command that runs this LLVM's `opt`: a bare name if `PATH` leads to the same program.
    pub fn opt_command(&self) -> String {
        let Some(llvm) = self.origin.llvm() else {
            return "opt".to_owned();
        };
        let own = llvm.bindir.join("opt");
        let is_own = |name: &String| {
            let found = passlens_worker::on_path(name);
            found.is_some_and(|it| Stamp::of(&it) == Stamp::of(&own))
        };
        let names = ["opt".to_owned(), format!("opt-{}", llvm.major)];
        let name = names.into_iter().find(is_own);
        name.unwrap_or_else(|| own.to_string_lossy().into_owned())
    }

    pub(crate) fn new(origin: Origin, worker: PathBuf) -> Self {
        Self {
            key: Key::of((&worker, Stamp::of(&worker), origin.watch())),
            origin,
            worker,
            workers: Mutex::default(),
        }
    }

    /// The worker that has these plugins loaded, as they now are on disk.
    pub(crate) fn worker_with(&self, plugins: Vec<PathBuf>) -> Arc<Worker> {
        let stamps = Stamps::of(plugins.iter().cloned());
        let key = Key::of((self.key, stamps));
        let mut workers = self.workers.lock();
        let position = workers.iter().position(|it| it.plugins == plugins);
        let known = position.and_then(|it| workers.remove(it));
        let worker = known.filter(|it| it.key == key).unwrap_or_else(|| {
            let origin = self.origin.clone();
            Arc::new(Worker::new(key, self.worker.clone(), plugins, origin))
        });
        workers.push_front(worker.clone());
        workers.truncate(limits::WORKERS);
        worker
    }
}
