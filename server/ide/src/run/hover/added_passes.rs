//! Lists the passes and analyses that LLVM adds to the pipeline for an element.

use passlens_protocol::{AnalysisEvent, PassInstanceId, RunId};

use super::hovered::{HoveredPass, name_some};
use crate::Markdown;
use crate::trace::is_added;
use crate::wording::times;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let (view, element) = (hovered.view, Some(hovered.pass.element));
    let outcome = view.outcome;
    // Runs are grouped by name, since `default<O2>` has the same pass added in many places.
    let mut passes: Vec<(PassInstanceId, Vec<RunId>)> = Vec::new();
    for run in outcome.run_ids() {
        let instance = view.instance(run);
        if instance.element != element
            || !is_added(instance)
            || instance.adaptor
            || outcome[run].skipped()
        {
            continue;
        }
        let is_same = |id: PassInstanceId| {
            outcome[id].pass == instance.pass && outcome[id].role == instance.role
        };
        match passes.iter_mut().find(|(id, _)| is_same(*id)) {
            Some((_, runs)) => runs.push(run),
            None => passes.push((outcome[run].pass, vec![run])),
        }
    }
    if passes.is_empty() {
        return;
    }
    content.paragraph().bold("Added by LLVM");
    content.text(match hovered.pass {
        it if it.is_legacy() => ", whose legacy pass manager schedules what a pass requires",
        _ if hovered.is_composite() => ", since a loop adaptor runs these before its passes",
        _ => ", which wraps this pass in a loop adaptor that runs these first",
    });
    for (instance, runs) in passes {
        // The legacy pass manager runs analyses as if they were passes.
        let name = &outcome[instance].pass;
        let is_analysis = outcome
            .events_of(runs[0])
            .any(|it| matches!(it, AnalysisEvent::Computed(it) if outcome[it.analysis] == **name));
        let verb = if is_analysis { "was computed" } else { "ran" };
        content.item().code(name);
        content.text(&format!(" {verb} {}", times(runs.len())));
        if is_analysis {
            continue;
        }
        let changed = hovered.units(runs.into_iter().filter(|&it| outcome[it].changed()));
        if changed.is_empty() {
            content.text(" and changed nothing");
        } else {
            content.text(&format!(" and changed the {} of ", hovered.code()));
            name_some(content, &changed);
        }
    }
    content.paragraph();
}
