//! Counts the debug locations and branch weights of the input that a pass dropped.

use passlens_protocol::DropCount;

use super::hovered::{HoveredPass, name_some};
use crate::Markdown;
use crate::wording::counted;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    write_kind(content, hovered, "a debug location", |it| it.locations);
    write_kind(content, hovered, "branch weights", |it| it.weights);
}

fn write_kind(
    content: &mut Markdown,
    hovered: &HoveredPass,
    what: &str,
    count: fn(&DropCount) -> u32,
) {
    let drops = hovered.view.outcome.drops.iter();
    let drops = Vec::from_iter(drops.filter(|it| count(it) > 0 && hovered.contains(it.run)));
    if drops.is_empty() {
        return;
    }
    let total = counted(
        drops.iter().map(|it| count(it) as usize).sum(),
        "instruction",
    );
    content
        .paragraph()
        .text(&format!("Left {total} without {what}"));
    if hovered.is_composite() {
        let mut passes = Vec::from_iter(drops.iter().map(|it| &hovered.view.instance(it.run).pass));
        passes.sort();
        passes.dedup();
        name_some(content.text(", in "), &passes);
    }
    content.text(".");
}
