//! Recognises Polly's passes and its `scop` adaptor in a trace.

use passlens_protocol::{RunId, Slot};

use crate::trace::Tried;

pub fn is_polly_pass(slot: &Slot) -> bool {
    slot.class.contains("polly::") || slot.class.starts_with("Polly - ")
}

/// Returns the run of the `scop` adaptor around a SCoP pass. Any other run is returned as it is.
pub fn function_level_run(view: Tried, run: RunId) -> RunId {
    let parent = view.outcome[run].parent;
    parent
        .filter(|&it| view.slot(it).pass == "scop")
        .unwrap_or(run)
}
