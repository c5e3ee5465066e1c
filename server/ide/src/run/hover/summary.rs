//! Says how often a pass ran, where it changed the IR, and where it was skipped or crashed.

use std::collections::BTreeMap;

use passlens_protocol::{PassRunState, RunId, SkipReason};

use super::hovered::{HoveredPass, name_some};
use crate::Markdown;
use crate::wording::{counted, times};

/// The hover on `llc` folds its list of passes after this many.
const MAX_IN_ORDER: usize = 8;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let outcome = hovered.view.outcome;
    let has_ended = |run: &&RunId| outcome[**run].end().is_some();
    let ended = hovered.runs.iter().filter(has_ended);
    let (changed, same): (Vec<RunId>, Vec<RunId>) = ended.partition(|&&it| outcome[it].changed());
    let inner = inner_runs(hovered);
    let is_one_instance = !hovered.is_expanded();
    let ran = match is_one_instance {
        true => format!("Ran {}", times(hovered.runs.len())),
        false => format!("Expanded to {}", counted(inner.len(), "pass run")),
    };
    content.bold(&ran);
    if !changed.is_empty() {
        content.text(&format!(" and changed the {} of ", hovered.code()));
        name_some(content, &hovered.units(changed.iter().copied()));
        let ends = changed.iter().filter_map(|&it| outcome[it].end());
        match ends.map(|it| i64::from(it.instruction_delta)).sum() {
            0 => {}
            count @ (1 | -1) => _ = content.text(&format!(" ({count:+} instruction)")),
            count => _ = content.text(&format!(" ({count:+} instructions)")),
        }
    }
    if !same.is_empty() && changed.is_empty() {
        content.text(", on ");
        name_some(content, &hovered.units(same));
        content.text(", and changed nothing");
    } else if !same.is_empty() && is_one_instance {
        content.text(". It changed nothing in ");
        name_some(content, &hovered.units(same));
    }
    content.text(".");

    if hovered.is_composite() {
        write_changing_passes(content, hovered, &inner);
    }
    skipped(content, hovered);
    write_crash(content, hovered);
    content.paragraph();
}

pub fn skipped(content: &mut Markdown, hovered: &HoveredPass) {
    let reasons = [
        (SkipReason::Optnone, "`optnone`"),
        (SkipReason::Gate, "`-opt-bisect-limit` or `-opt-disable`"),
    ];
    for (reason, words) in reasons {
        let has_reason =
            |it: &RunId| hovered.view.outcome[*it].state == PassRunState::Skipped(reason);
        let units = hovered.units(hovered.skipped.iter().copied().filter(has_reason));
        if !units.is_empty() {
            content
                .line()
                .prose(&format!("Skipped because of {words}: "));
            name_some(content, &units);
        }
    }
}

/// Returns the element's runs and those inside them, without adaptors and skipped runs.
fn inner_runs(hovered: &HoveredPass) -> Vec<RunId> {
    let outcome = hovered.view.outcome;
    let all = (hovered.runs.iter()).flat_map(|&it| hovered.view.subtree(it));
    all.filter(|&it| !hovered.view.instance(it).adaptor && !outcome[it].skipped())
        .collect()
}

/// Names the inner passes that changed the IR, starting with the one that did so most often.
fn write_changing_passes(content: &mut Markdown, hovered: &HoveredPass, inner: &[RunId]) {
    let outcome = hovered.view.outcome;
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    let mut in_order = Vec::new();
    for &run in inner {
        if outcome[run].changed() && outcome.descendants(run).next().is_none() {
            let pass = hovered.view.instance(run).pass.as_str();
            in_order.extend((!counts.contains_key(pass)).then_some(pass));
            *counts.entry(pass).or_default() += 1;
        }
    }
    // Most passes of the code generator change every function, so their order tells more.
    if hovered.pass.is_command() && !in_order.is_empty() {
        let (first, rest) = in_order.split_at(in_order.len().min(MAX_IN_ORDER));
        content.line().text("Changes came from ").codes(first);
        match rest.len() {
            0 => content.text("."),
            count => content.fold(&format!("{count} more"), Markdown::new().codes(rest)),
        };
        return;
    }
    let mut passes = Vec::from_iter(counts.keys().copied());
    passes.sort_by_key(|it| std::cmp::Reverse(counts[it]));
    if !passes.is_empty() {
        content.line().text("Changes came from ");
        name_some(content, &passes);
        content.text(".");
    }
}

fn write_crash(content: &mut Markdown, hovered: &HoveredPass) {
    let view = hovered.view;
    let run = view.outcome.running().filter(|&it| hovered.contains(it));
    let Some((termination, run)) = view.outcome.termination().zip(run) else {
        return;
    };
    content.line().bold("The pipeline stopped").text(" in ");
    content.code(&view.instance(run).pass).text(" on ");
    content.code(&view.unit_name_of(run)).text(".");
    for frame in &termination.frames {
        if let (Some(file), Some(line)) = (&frame.file, frame.line) {
            let name = file.rsplit('/').next().unwrap_or(file);
            let (label, line) = (format!("{name}:{line}"), line.saturating_sub(1));
            content.item().code_link(&label, file.as_ref(), line);
        }
    }
}
