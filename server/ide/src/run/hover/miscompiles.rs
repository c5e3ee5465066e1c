//! Says for each function that a pass changed whether it was seen to behave differently.

use std::collections::BTreeMap;

use passlens_protocol::RefinementCheck;

use super::hovered::HoveredPass;
use crate::miscompile::answer;
use crate::{Markdown, SearchState};

/// The answers past this number are folded.
const SHOWN: usize = 4;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let view = hovered.view;
    if !view.is_final() || !hovered.runs.iter().any(|&it| view.outcome[it].changed()) {
        return;
    }
    let mut answers = Vec::from_iter(by_function(hovered).into_values());
    answers.sort_by_key(|it| (it.witness.is_none(), it.obstacle));
    let note = match &view.run.search {
        SearchState::Off => return,
        SearchState::Done(_) if answers.is_empty() => return,
        SearchState::Done(_) => None,
        SearchState::Pending => Some("the search is still running.".to_owned()),
        SearchState::Failed(reason) => Some(format!("not checked, because {reason}.")),
    };
    content.paragraph().bold("Wrong code");
    if let Some(note) = note {
        content.text(&format!(": {note}")).paragraph();
        return;
    }
    content.paragraph().items(&answers, SHOWN, |item, check| {
        item.code(&check.function).text(": ").prose(&answer(check));
        if check.run.is_none() {
            item.text(" (from the pipeline's input to its output)");
        }
    });
}

/// Sums up the checks of the element's runs. In a large module, only the whole pipeline has checks.
fn by_function(hovered: &HoveredPass) -> BTreeMap<String, RefinementCheck> {
    let view = hovered.view;
    let checks = view.run.search.checks();
    let mut merged = BTreeMap::new();
    let is_own = |it: &&RefinementCheck| it.run.is_some_and(|run| hovered.contains(run));
    for check in checks.iter().filter(is_own) {
        let sum: &mut RefinementCheck = merged.entry(check.function.clone()).or_insert_with(|| {
            let inputs = 0;
            RefinementCheck {
                inputs,
                ..check.clone()
            }
        });
        sum.inputs += check.inputs;
        sum.obstacle = sum.obstacle.filter(|_| sum.inputs == 0);
        sum.witness = sum.witness.take().or_else(|| check.witness.clone());
    }
    if checks
        .iter()
        .all(|it| it.run.is_none() || it.witness.is_some())
    {
        let changed = hovered
            .runs
            .iter()
            .filter(|&&it| view.outcome[it].changed());
        let units = Vec::from_iter(changed.map(|&it| &view.unit(it).functions));
        let names = rustc_hash::FxHashSet::from_iter(units.iter().copied().flatten());
        let is_module = units.iter().any(|it| it.is_empty());
        let whole = checks.iter().filter(|it| it.run.is_none());
        for check in whole.filter(|it| is_module || names.contains(&it.function)) {
            (merged.entry(check.function.clone())).or_insert_with(|| check.clone());
        }
    }
    merged
}
