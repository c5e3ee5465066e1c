//! Keeps large modules parsed in a process, so that each job on them is only a fork.

use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use lru::LruCache;
use parking_lot::Mutex;
use passlens_protocol::LoadResult;
use passlens_worker::{ForkServer, Process};

use super::checkpoint::Checkpoints;
use super::module_spec::ModuleSpec;
use crate::error::Error;
use crate::key::Key;
use crate::limits;

/// The large modules of one LLVM. An entry lasts only as long as a session uses it.
pub(crate) struct ModuleCache(Mutex<LruCache<Key, Weak<CachedModule>>>);

pub(super) struct CachedModule {
    pub spec: Arc<ModuleSpec>,
    key: Key,
    processes: Mutex<Option<Processes>>,
}

struct Processes {
    /// The future is shared, so that parsing goes on when the job that started it is cancelled.
    parsing: Shared<BoxFuture<'static, Result<Parsed, Error>>>,
    checkpoints: Arc<Checkpoints>,
}

type Parsed = (Arc<LoadResult>, Option<ForkServer>);

impl Default for ModuleCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }
}

impl ModuleCache {
    pub(super) fn get(&self, spec: &Arc<ModuleSpec>) -> Arc<CachedModule> {
        let key = spec.key();
        let mut modules = self.0.lock();
        modules.retain(|_, it| it.strong_count() > 0);
        modules
            .peek(&key)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| {
                let module = Arc::new(CachedModule {
                    spec: spec.clone(),
                    key,
                    processes: Mutex::default(),
                });
                modules.put(key, Arc::downgrade(&module));
                // It has no process yet, so it must not displace a module that has one.
                modules.demote(&key);
                module
            })
    }

    /// Ends the processes of the least recently used modules, which are parsed again when needed.
    pub(super) fn mark_used(&self, module: &CachedModule) {
        let mut modules = self.0.lock();
        modules.promote(&module.key);
        let living = modules.iter().filter_map(|(_, it)| it.upgrade());
        for evicted in living.skip(limits::CACHED_MODULES) {
            evicted.processes.lock().take();
        }
    }
}

impl CachedModule {
    pub async fn fork(&self) -> Result<(Arc<LoadResult>, Option<Process>), Error> {
        let (loaded, parent) = self.processes(|it| it.parsing.clone()).await?;
        Ok((loaded, parent.as_ref().map(ForkServer::fork).transpose()?))
    }

    pub fn checkpoints(&self) -> Arc<Checkpoints> {
        self.processes(|it| it.checkpoints.clone())
    }

    fn processes<T>(&self, read: impl FnOnce(&Processes) -> T) -> T {
        let mut slot = self.processes.lock();
        slot.take_if(|it| match it.parsing.peek() {
            Some(Ok((_, parent))) => parent.as_ref().is_some_and(|it| !it.is_alive()),
            Some(Err(_)) => true,
            None => false,
        });
        read(slot.get_or_insert_with(|| {
            let spec = self.spec.clone();

            let parsing = async move {
                let (loaded, process) = spec.start().await?;
                Ok((loaded, process.map(Process::into_fork_server)))
            };
            Processes {
                parsing: parsing.boxed().shared(),
                checkpoints: Arc::default(),
            }
        }))
    }
}
