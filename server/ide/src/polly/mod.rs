//! Shows what Polly does: which SCoPs it detects, why it rejects other loops, and what generating
//! code does to neighbouring SCoPs and to the function's analyses.
//!
//! Everything comes from running the file's own pipelines, so a file without a Polly pass shows
//! none of it.

mod apply;
mod detected_scop;
mod diagnostics;
mod hover;
mod invalidation_cost;
mod model;
mod passes;
mod reject_reasons;
mod steps;

pub use apply::{ScopApplySpec, detection_pipeline};
pub use detected_scop::block_groups;

use passlens_protocol::RunId;
use passlens_syntax::Tool;

use crate::trace::RunView;
use crate::{Diagnostic, Hover, Lens, Markdown, Provider, Snapshot};
use passes::is_polly_pass;

pub(crate) struct PollyProvider;

impl Provider for PollyProvider {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        diagnostics::all(snapshot)
    }

    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::on_label(snapshot, offset)
    }

    fn lenses(&self, snapshot: &Snapshot) -> Vec<Lens> {
        apply::lenses(snapshot)
    }
}

/// Whether a pipeline of `opt` names a pass or a flag of Polly's.
pub fn is_used(snapshot: &Snapshot, pipeline: usize) -> bool {
    let pipeline = snapshot.pipelines.get(pipeline);
    pipeline
        .filter(|it| it.invocation.tool == Tool::Opt)
        .is_some_and(|it| {
            let mut flags = it.invocation.flags.iter().filter_map(|it| it.flag_name());
            it.invocation.pipeline.text.contains("polly") || flags.any(|it| it.starts_with("polly"))
        })
}

/// Whether a hover at `offset` may describe a SCoP, and so should wait for the pipeline.
pub fn is_on_label(snapshot: &Snapshot, offset: u32) -> bool {
    (0..snapshot.pipelines.len()).any(|it| is_used(snapshot, it))
        && hover::label_at(snapshot, offset).is_some()
}

/// Writes Polly's sections of the hover on a pass. `runs` are that pass's own, in order.
pub(crate) fn describe_runs(content: &mut Markdown, view: RunView, runs: &[RunId]) {
    if !view.outcome.pass_instances.iter().any(is_polly_pass) {
        return;
    }
    let mut all = Vec::from_iter(runs.iter().flat_map(|&it| view.subtree(it)));
    all.retain(|&it| is_polly_pass(view.instance(it)));
    hover::write_detections(content, view, &all);
    steps::write(content, view, &all);
    invalidation_cost::write(content, view, &all);
}
