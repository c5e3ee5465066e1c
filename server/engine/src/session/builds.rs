//! Tells which build of LLVM and of the plugins a session has, and moves it to another.

use std::sync::Arc;

use passlens_protocol::WorkerInfo;

use super::Session;
use super::module_cache::ModuleCache;
use super::module_spec::ModuleSpec;
use crate::error::Error;
use crate::key::Key;
use crate::worker::Worker;

impl Session {
    /// Returns a session on the same input in which `replace` chooses the worker of each command.
    pub(crate) fn with_workers(
        &self,
        cache: &Arc<ModuleCache>,
        replace: impl Fn(&Worker) -> Arc<Worker>,
    ) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.worker = replace(&spec.worker);
        for (_, worker) in &mut spec.upstream {
            *worker = replace(worker);
        }
        Session::new(spec, cache)
    }

    pub(crate) async fn worker_info(&self) -> Result<WorkerInfo, Error> {
        self.spec.worker.ready().await
    }

    /// Whether the user is likely to rebuild the LLVM or a plugin while the editor is open.
    pub(crate) fn may_be_rebuilt(&self) -> bool {
        self.spec.for_editor && (self.spec.worker.is_own_build() || !self.plugins().is_empty())
    }

    /// Returns the part of the key that stays the same when LLVM or a plugin is rebuilt.
    pub(crate) fn input_key(&self) -> Key {
        self.spec.input_key()
    }
}
