//! Writes the part of a hover on what one pipeline did to its subject, and on the remarks about it.

use std::cmp::Reverse;

use passlens_protocol::{IrPosition, Remark, RemarkKind};

use super::fates::Fates;
use super::linked_markdown::LinkedMarkdown;
use super::remarks;
use crate::demangle;
use crate::ir::SourceLine;
use crate::trace::RunView;
use crate::wording::{counted, cut_to, times};

const MAX_REMARKS: usize = 12;
const MAX_PIPELINE_LENGTH: usize = 60;

pub(super) fn write(out: &mut LinkedMarkdown, view: RunView, place: IrPosition) {
    let function = view
        .input
        .tree
        .function(place.function)
        .filter(|_| place.block.is_none());
    let is_shown = |it: &Remark| {
        // A function lists the verdicts on the loops that were inlined into it.
        let ended_here = it.is_on_loop
            && it.inlined_at.is_some()
            && function.is_some_and(|own| own.name() == it.function);
        // A loop header lists the remarks on instructions that keep its loop from being optimised.
        let is_reason = it.kind == RemarkKind::Analysis && it.header == Some(place);
        ended_here || is_reason || remarks::places(it).any(|it| it == place)
    };
    let mut shown = Vec::new();
    for (remark, reasons) in remarks::with_reasons(view.outcome).filter(|it| is_shown(it.0)) {
        shown.extend(reasons.iter().filter(|it| !is_shown(it)).chain([remark]));
    }
    write_with(
        out,
        view,
        place,
        &Fates::of(view),
        &distinct(view, place, shown),
    );
}

pub(super) fn write_with(
    out: &mut LinkedMarkdown,
    view: RunView,
    place: IrPosition,
    fates: &Fates,
    remarks: &[(&Remark, usize)],
) {
    if place.instruction.is_none() && remarks.is_empty() {
        return;
    }
    let source = &view.snapshot.source;
    let invocation = view.invocation();
    let name = match invocation.pipeline.text.as_str() {
        "" => "the legacy passes".to_owned(),
        text => cut_to(text, MAX_PIPELINE_LENGTH),
    };
    out.paragraph().bold("In the pipeline").text(" ");
    out.code_link(&name, &source.path, source.line(invocation.anchor.start));
    out.paragraph();
    if place.instruction.is_some() {
        fates.write(out, place);
    }
    for &(remark, count) in remarks.iter().take(MAX_REMARKS) {
        write_remark(out, view, place, remark, count);
        match remark.place.instruction {
            _ if remark.place == place => {}
            Some(_) => _ = out.prose(", at ").quote(remark.place),
            None => _ = out.prose(", at ").name(remark.place),
        }
        let position = remark.source.first();
        if let Some(it) = position.and_then(|it| SourceLine::at(it, &view.input.source.path)) {
            out.text(" (")
                .code_link(&it.label, &it.path, it.line)
                .text(")");
        }
    }
    if remarks.len() > MAX_REMARKS {
        out.item()
            .text(&counted(remarks.len() - MAX_REMARKS, "more remark"));
    }
    if view.only_function.is_some() {
        out.paragraph().italic(
            "Provisional: from this function alone, with its callees as declarations. \
             The pipeline is still running on the whole module.",
        );
    }
}

/// Returns each remark once, with how often it was made. A reason comes before its result.
pub(super) fn distinct<'r>(
    view: RunView,
    place: IrPosition,
    remarks: Vec<&'r Remark>,
) -> Vec<(&'r Remark, usize)> {
    let mut distinct: Vec<(&Remark, usize)> = Vec::new();
    for remark in remarks {
        let pass = |it: &Remark| &view.instance(it.run).pass;
        let is_same = |it: &Remark| {
            (it.place, &it.message, pass(it)) == (remark.place, &remark.message, pass(remark))
                && inlined_into(view, place, it) == inlined_into(view, place, remark)
        };
        match distinct.iter_mut().find(|it| is_same(it.0)) {
            Some((_, count)) => *count += 1,
            None => distinct.push((remark, 1)),
        }
    }
    let passed = distinct.iter().filter(|it| it.0.kind == RemarkKind::Passed);
    let successful = Vec::from_iter(passed.map(|it| it.0.run));
    distinct.sort_by_key(|(it, _)| {
        // The other remarks of a pass run that succeeded matter least.
        let is_aside = it.kind != RemarkKind::Passed && successful.contains(&it.run);
        let lateness = (it.kind == RemarkKind::Passed).then_some(Reverse(it.run));
        let is_inlined = inlined_into(view, place, it).is_some();
        (is_inlined, is_aside, it.kind, lateness)
    });
    distinct
}

fn write_remark(
    out: &mut LinkedMarkdown,
    view: RunView,
    place: IrPosition,
    remark: &Remark,
    count: usize,
) {
    out.item().prose(&view.blamed_pass(remark.run));
    out.text(match remark.kind {
        RemarkKind::Passed => " remarks",
        RemarkKind::Missed => " reports a missed optimisation",
        RemarkKind::Analysis => " notes",
    });
    if let Some(caller) = inlined_into(view, place, remark) {
        out.text(", where it is inlined into ")
            .code(&demangle::short(caller));
    }
    if count > 1 {
        out.text(&format!(", {}", times(count)));
    }
    out.text(": ");
    for part in &remark.message {
        out.text(&demangle::short(&part.text));
        match part.place {
            Some(named) if part.text.is_empty() => _ = out.quote(named),
            Some(named) if named != remark.place => _ = out.prose(" (").quote(named).prose(")"),
            _ => {}
        }
    }
}

/// Returns the function that the pass ran on, if that is not the function of `place`.
fn inlined_into<'t>(view: RunView<'t>, place: IrPosition, remark: &Remark) -> Option<&'t str> {
    let unit = view.unit(remark.run);
    let is_elsewhere = view.only_function.is_none() && unit.origin?.function != place.function;
    match &unit.functions[..] {
        [only] if is_elsewhere => Some(only),
        _ => None,
    }
}
