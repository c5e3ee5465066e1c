//! Collects the diagnostics that come from running a pipeline. `pipeline` has those on its text.

mod cannot_select;
pub(super) mod confinement;
mod crashes;
mod failed_audits;
mod findings;
mod not_run;
mod skipped;
mod timing_flags;

use rustc_hash::FxHashSet;

use crate::trace::RunView;
use crate::{Code, Diagnostic, Severity, Snapshot};

pub fn all(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = Vec::from_iter(not_run::missing_llvm(snapshot));
    for (index, pipeline) in snapshot.pipelines.iter().enumerate() {
        for input in 0..pipeline.runs.len() {
            all.extend(not_run::of_pipeline_run(snapshot, index, input));
        }
    }
    // A plugin that does not load stops every pipeline that uses it, but is reported once.
    let mut reported = FxHashSet::default();
    all.retain(|it| it.code != Code::Toolchain || reported.insert(it.message.clone()));
    all.extend(RunView::everywhere(snapshot).flat_map(of_outcome));
    all
}

fn of_outcome(view: RunView) -> Vec<Diagnostic> {
    let mut diagnostics = findings::all(view);
    diagnostics.extend(findings::drops(view));
    diagnostics.extend(crashes::diagnostic(view));
    diagnostics.extend(failed_audits::all(view));
    diagnostics.extend(failed_audits::search(view));
    diagnostics.extend(timing_flags::diagnostic(view));
    diagnostics.extend(skipped::all(view));
    diagnostics.extend(not_run::rejection(view));
    let has_several_inputs = view.invocation().inputs.len() > 1;
    for diagnostic in &mut diagnostics {
        diagnostic.provisional = !view.is_final();
        if view.invocation().expects_failure && diagnostic.severity == Severity::Error {
            diagnostic.severity = Severity::Information;
            diagnostic.message += &format!(
                "\nThis RUN line expects `{}` to fail.",
                view.invocation().tool
            );
        }
        if has_several_inputs {
            diagnostic.message += &format!("\nThe input is {}.", view.input.source.name());
        }
    }
    diagnostics
}
