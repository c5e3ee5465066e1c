//! Lists the statistics that a pass incremented, if this build of LLVM counts them.

use std::collections::BTreeMap;

use super::hovered::HoveredPass;
use crate::Markdown;

/// Statistics past this number are folded.
const SHOWN: usize = 8;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let outcome = hovered.view.outcome;
    let mut totals = BTreeMap::new();
    for increment in (outcome.statistic_increments.iter()).filter(|it| hovered.contains(it.run)) {
        let statistic = &outcome[increment.statistic];
        // The pass's own statistics come before those of the analyses that it asked for.
        let is_foreign = statistic.group != hovered.pass.name();
        let key = (is_foreign, &statistic.group, &statistic.description);
        *totals.entry(key).or_insert(0) += increment.amount;
    }
    let totals = Vec::from_iter(totals);
    if totals.is_empty() {
        return;
    }
    content.paragraph().bold("Statistics").paragraph();
    content.items(&totals, SHOWN, |item, ((_, group, description), amount)| {
        item.text(&format!("{amount} ")).code(group);
        item.text(&format!(": {description}"));
    });
}
