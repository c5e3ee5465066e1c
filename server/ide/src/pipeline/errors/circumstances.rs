//! What the runs of a pipeline add to LLVM's verdicts on its text.

use passlens_protocol::{Ending, Rejected};

use crate::{Llvm, Pipeline, Snapshot, Trial};

#[derive(Default)]
pub(super) struct Circumstances {
    /// A plugin that was not loaded may own any name.
    pub lacks_plugin: bool,
    /// A target's passes are known only with a module for it.
    pub lacks_module: bool,
    pub lacks_polly: bool,
    /// The test says that it is not meant for this LLVM.
    pub is_for_another_build: bool,
    pub ran_to_the_end: bool,
}

impl Circumstances {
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
            is_for_another_build: snapshot.script.is_skipped(),
            ran_to_the_end: !trials.is_empty()
                && trials.iter().all(|it| ending(it) == Some(&Ending::Done)),
        }
    }
}

pub(super) fn ending(trial: &Trial) -> Option<&Ending> {
    trial.outcome.as_ref()?.ending.as_ref()
}
