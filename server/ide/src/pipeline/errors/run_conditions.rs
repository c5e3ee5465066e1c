//! Collects the facts about a pipeline's runs that decide how an error in its text is reported.

use passlens_protocol::{JobEnd, RejectionKind};

use crate::{Llvm, PipelineRun, PipelineSnapshot, Snapshot};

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
    pub fn of(snapshot: &Snapshot, pipeline: &PipelineSnapshot) -> Self {
        let (pipeline_runs, llvm) = (&pipeline.runs, snapshot.llvm_of(&pipeline.invocation));
        let lacks_plugin = |pipeline_run: &PipelineRun| match end(pipeline_run) {
            Some(JobEnd::Rejected(it)) => it.what == RejectionKind::Plugin,
            _ => pipeline_run.blocked.is_some() && !pipeline.invocation.plugins.is_empty(),
        };
        let mut loaded = pipeline_runs
            .iter()
            .filter_map(|it| it.input.as_ref().ok()?.loaded.as_ref());
        Self {
            lacks_plugin: pipeline_runs.iter().any(lacks_plugin),
            lacks_module: !loaded.any(|it| it.is_runnable()),
            lacks_polly: matches!(llvm, Llvm::Ready { ready, .. } if !ready.polly),
            is_skipped_by_lit: snapshot.script.is_skipped(),
            completed: !pipeline_runs.is_empty()
                && pipeline_runs
                    .iter()
                    .all(|it| end(it) == Some(&JobEnd::Done)),
        }
    }
}

pub(super) fn end(pipeline_run: &PipelineRun) -> Option<&JobEnd> {
    pipeline_run.outcome.as_ref()?.end.as_ref()
}
