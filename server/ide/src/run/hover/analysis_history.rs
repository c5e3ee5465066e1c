//! Lists the passes that computed and invalidated the analysis that is named in `require<…>`,
//! `invalidate<…>`, `print<…>` or `verify<…>`.

use passlens_protocol::{AnalysisEvent, AnalysisId, InvalidationCause, Outcome};

use super::hovered::{HoveredPass, name_some};
use crate::Markdown;
use crate::trace::analyses::{explain_invalidation, invalidator, was_computed};
use crate::wording::{counted, times};

const MAX_STEPS: usize = 12;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let (view, outcome) = (hovered.view, hovered.view.outcome);
    let Some(analysis) = named_analysis(hovered.pass.name(), outcome) else {
        return;
    };
    // A step that repeats on many units gets one line.
    let mut steps: Vec<(_, &AnalysisEvent, Vec<_>)> = Vec::new();
    let events = outcome.analysis_events.iter();
    for event in events.filter(|it| it.analysis() == analysis) {
        let how = match event {
            AnalysisEvent::Computed(it) => Ok(it.needed_by),
            AnalysisEvent::Invalidated(it) => Err(Some(it.cause)),
            AnalysisEvent::Freed(_) => Err(None),
        };
        let key = (outcome[event.run()].pass, how);
        match steps.iter_mut().find(|step| step.0 == key) {
            Some((.., units)) => units.push(event.unit()),
            None => steps.push((key, event, vec![event.unit()])),
        }
    }
    content.paragraph().bold("History of");
    content.text(" ").code(&outcome[analysis]);
    if steps.is_empty() {
        content.text(": it was never computed.");
    }
    for (_, event, units) in steps.iter().take(MAX_STEPS) {
        let (verb, pass) = match event {
            AnalysisEvent::Computed(it) => ("computed by ", view.instance(it.run).pass.as_str()),
            AnalysisEvent::Invalidated(it) => ("invalidated by ", invalidator(outcome, it)),
            AnalysisEvent::Freed(it) => ("freed after ", view.instance(it.run).pass.as_str()),
        };
        content.item().text(verb).code(pass);
        match units[..] {
            [unit] => content.text(" on ").code(&view.unit_name(unit)),
            _ => content.text(" ").text(&times(units.len())),
        };
        let reason = match event {
            AnalysisEvent::Computed(it) => it
                .needed_by
                .map(|id| format!("`{}` needs it", &outcome[id])),
            AnalysisEvent::Invalidated(it) => Some(explain_invalidation(outcome, it)),
            AnalysisEvent::Freed(_) => None,
        };
        content.prose(&reason.map(|it| format!(" ({it})")).unwrap_or_default());
    }
    if steps.len() > MAX_STEPS {
        let rest = counted(steps.len() - MAX_STEPS, "more step");
        content.item().text("and ").text(&rest);
    }
    write_dependants(content, outcome, analysis);
    content.paragraph();
}

/// Lists the analyses that are invalidated with this one. LLVM does not report which passes read a
/// cached result.
fn write_dependants(content: &mut Markdown, outcome: &Outcome, analysis: AnalysisId) {
    let invalidated = outcome.preserved_sets.iter().flat_map(|it| &it.invalidated);
    let dependants = invalidated.filter(|it| it.1 == InvalidationCause::Dependency(analysis));

    let mut ids = Vec::from_iter(dependants.map(|it| it.0));
    ids.sort();
    ids.dedup();
    ids.retain(|&it| was_computed(outcome, it));
    let names = Vec::from_iter(ids.into_iter().map(|it| &outcome[it]));
    if !names.is_empty() {
        content.item().text("used by ");
        name_some(content, &names);
    }
}

fn named_analysis(pass: &str, outcome: &Outcome) -> Option<AnalysisId> {
    let (stem, parameter) = pass.strip_suffix('>')?.split_once('<')?;
    let is_about_analysis = matches!(stem, "require" | "invalidate" | "print" | "verify");
    let index = outcome
        .analysis_names
        .iter()
        .position(|it| it == parameter)?;
    is_about_analysis.then_some(AnalysisId(index as u32))
}
