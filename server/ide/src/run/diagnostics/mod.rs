//! The diagnostics about running a pipeline. Those about its text are the pipeline language's.

pub(super) mod confinement;
mod deaths;
mod failed_audits;
mod findings;
mod obstacles;
mod skips;
mod timing_flags;

use rustc_hash::FxHashSet;

use super::tried::Tried;
use crate::{Code, Diagnostic, Severity, Snapshot};

pub fn all(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = Vec::from_iter(obstacles::missing_llvm(snapshot));
    for (index, pipeline) in snapshot.pipelines.iter().enumerate() {
        for input in 0..pipeline.trials.len() {
            all.extend(obstacles::of_trial(snapshot, index, input));
        }
    }
    // A plugin that does not load stops each pipeline that has it, for the same reason.
    let mut told = FxHashSet::default();
    all.retain(|it| it.code != Code::Toolchain || told.insert(it.message.clone()));
    all.extend(Tried::everywhere(snapshot).flat_map(of_outcome));
    all
}

fn of_outcome(tried: Tried) -> Vec<Diagnostic> {
    let mut diagnostics = findings::all(tried);
    diagnostics.extend(deaths::diagnostic(tried));
    diagnostics.extend(failed_audits::all(tried));
    diagnostics.extend(timing_flags::diagnostic(tried));
    diagnostics.extend(skips::all(tried));
    diagnostics.extend(obstacles::of_outcome(tried));
    let has_several_inputs = tried.invocation().inputs.len() > 1;
    for diagnostic in &mut diagnostics {
        diagnostic.provisional = !tried.is_final();
        if tried.invocation().expects_failure && diagnostic.severity == Severity::Error {
            diagnostic.severity = Severity::Information;
            diagnostic.message += "\nThis RUN line expects `opt` to fail.";
        }
        if has_several_inputs {
            diagnostic.message += &format!("\nThe input is {}.", tried.input.source.name());
        }
    }
    diagnostics
}
