//! Recognises Polly's passes and its `scop` adaptor in a trace.

use passlens_protocol::{PassInstance, RunId};

use crate::trace::RunView;

pub fn is_polly_pass(instance: &PassInstance) -> bool {
    instance.class.contains("polly::") || instance.class.starts_with("Polly - ")
}

/// Returns the run of the `scop` adaptor around a SCoP pass. Any other run is returned as it is.
pub fn function_level_run(view: RunView, run: RunId) -> RunId {
    let parent = view.outcome[run].parent;
    parent
        .filter(|&it| view.instance(it).pass == "scop")
        .unwrap_or(run)
}
