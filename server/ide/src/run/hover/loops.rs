//! Lists the loops that a loop pass visited, in order, and those that it created or deleted.

use passlens_protocol::{IrLevel, RunId, UnitId};
use rustc_hash::FxHashSet;

use super::hovered::{HoveredPass, fitting, name_some};
use crate::Markdown;
use crate::trace::units::loop_header;
use crate::wording::counted;

/// The hover lists at most this many loop visits for one function.
const MAX_VISITS: usize = 16;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let view = hovered.view;
    let level = view.instance(hovered.runs[0]).level;
    if !hovered.is_composite() && matches!(level, IrLevel::Loop | IrLevel::LoopNest) {
        visits(content, hovered);
        if level == IrLevel::LoopNest {
            inner_loops(content, hovered);
        }
    }
    let changes = view.outcome.loop_changes.iter();
    let changes = changes.filter(|it| hovered.contains(it.run));
    let created = changes.clone().flat_map(|it| &it.created);
    let deleted = changes.flat_map(|it| &it.deleted);
    let names = |units: Vec<&UnitId>| Vec::from_iter(units.iter().map(|&&it| view.unit_name(it)));
    for (label, loops) in [
        ("Created", names(created.collect())),
        ("Deleted", names(deleted.collect())),
    ] {
        if !loops.is_empty() {
            let title = format!("{label} {}", counted(loops.len(), "loop"));
            content.paragraph().bold(&title).text(": ");
            name_some(content, &loops);
        }
    }
    content.paragraph();
}

/// Writes one line for each run of the loop adaptor.
fn visits(content: &mut Markdown, hovered: &HoveredPass) {
    let (view, outcome) = (hovered.view, hovered.view.outcome);
    let functions = |run: RunId| &view.unit(run).functions;
    let together = |&a: &RunId, &b: &RunId| {
        outcome[a].parent == outcome[b].parent && functions(a) == functions(b)
    };
    let groups = Vec::from_iter(hovered.runs.chunk_by(together));
    let shown = fitting(groups.iter().map(|it| functions(it[0]).concat().len()));
    content.paragraph().bold("Loops visited").text(", in order");
    for group in groups.iter().take(shown) {
        content.item().codes(functions(group[0])).text(": ");
        let mut seen = FxHashSet::default();
        for (index, &run) in group.iter().take(MAX_VISITS).enumerate() {
            let unit = view.unit(run);
            content.text(if index == 0 { "" } else { " → " });
            content.code(&loop_header(unit, view.input));
            if unit.loop_id.is_some_and(|it| !seen.insert(it)) {
                content.text(" (revisited)");
            }
        }
        if group.len() > MAX_VISITS {
            content.text(&format!(" and {} more", group.len() - MAX_VISITS));
        }
    }
    if groups.len() > shown {
        let rest = counted(groups.len() - shown, "more function");
        content.item().text("and ").text(&rest);
    }
}

/// Names the inner loops, which the adaptor gave only to the loop passes beside a loop-nest pass.
fn inner_loops(content: &mut Markdown, hovered: &HoveredPass) {
    let outcome = hovered.view.outcome;
    let mut adaptors = Vec::from_iter(hovered.runs.iter().map(|&it| outcome[it].parent));
    adaptors.dedup();
    let siblings = adaptors.into_iter().flat_map(|it| outcome.children(it));
    let inner = hovered.units(siblings.filter(|&it| outcome[outcome[it].unit].depth > Some(1)));
    content.paragraph();
    content.text("A loop-nest pass runs on outermost loops only.");
    if !inner.is_empty() {
        content.text(" Not outermost: ");
        name_some(content, &inner);
    }
}
