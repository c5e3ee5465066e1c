//! The statistics that a pass raised, on an LLVM that counts them.

use std::collections::BTreeMap;

use super::Subject;
use crate::Markdown;
use crate::run::wording::counted;

/// Statistics past this number are folded.
const SHOWN: usize = 8;

pub fn write(content: &mut Markdown, subject: &Subject) {
    let outcome = subject.tried.outcome;
    let mut totals = BTreeMap::new();
    for raised in (outcome.raised.iter()).filter(|it| subject.owner(it.run).is_some()) {
        let statistic = &outcome[raised.statistic];
        // The pass's own statistics come before those of the analyses that it asked for.
        let is_foreign = statistic.group != subject.passage.name();
        let key = (is_foreign, &statistic.group, &statistic.description);
        *totals.entry(key).or_insert(0) += raised.amount;
    }
    let totals = Vec::from_iter(totals);
    if totals.is_empty() {
        return;
    }
    content.paragraph().bold("Statistics").paragraph();
    let mut folded = Markdown::new();
    for (index, ((_, group, description), amount)) in totals.iter().enumerate() {
        let list = if index < SHOWN {
            &mut *content
        } else {
            &mut folded
        };
        list.item().text(&format!("{amount} ")).code(group);
        list.text(&format!(": {description}"));
    }
    if totals.len() > SHOWN {
        content.fold(&counted(totals.len() - SHOWN, "more statistic"), &folded);
    }
}
