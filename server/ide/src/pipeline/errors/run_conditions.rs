//! Collects the facts about a pipeline's runs that decide how an error in its text is reported.

use passlens_protocol::{Ending, Rejected};

use crate::{Llvm, Pipeline, Snapshot, Trial};

#[derive(Default)]
pub(super) struct RunConditions {
    /// A plugin was not loaded, so any unknown name may be one of its passes.
    pub lacks_plugin: bool,
    /// No module was loaded, and LLVM knows a target's passes only with a module for that target.
    pub lacks_module: bool,
    pub lacks_polly: bool,
    /// The test says that it is not meant for this LLVM.
    pub is_skipped_by_lit: bool,
    pub completed: bool,
}

impl RunConditions {
    pub fn of(snapshot: &Snapshot, pipeline: &Pipeline) -> Self {
        let (trials, llvm) = (&pipeline.trials, snapshot.llvm_of(&pipeline.invocation));
        let lacks_plugin = |trial: &Trial| match ending(trial) {
            Some(Ending::Rejected(it)) => it.what == Rejected::Plugin,
            _ => trial.blocked.is_some() && !pipeline.invocation.plugins.is_empty(),
        };
        let mut loaded = trials
            .iter()
            .filter_map(|it| it.input.as_ref().ok()?.loaded.as_ref());
        Self {
            lacks_plugin: trials.iter().any(lacks_plugin),
            lacks_module: !loaded.any(|it| it.is_runnable()),
            lacks_polly: matches!(llvm, Llvm::Ready { ready, .. } if !ready.polly),
            is_skipped_by_lit: snapshot.script.is_skipped(),
            completed: !trials.is_empty()
                && trials.iter().all(|it| ending(it) == Some(&Ending::Done)),
        }
    }
}

pub(super) fn ending(trial: &Trial) -> Option<&Ending> {
    trial.outcome.as_ref()?.ending.as_ref()
}
