//! Writes the hover on a SCoP's block or a rejected loop, and the list of both in a pass's hover.

use passlens_protocol::{IrPosition, RejectedLoop, RunId};
use passlens_syntax::Span;

use super::detected_scop::{DetectedScop, is_on_document, is_run_shown};
use super::diagnostics::rejected_span;
use super::{model, reject_reasons, steps};
use crate::trace::RunView;
use crate::wording::counted;
use crate::{Freshness, Hover, Markdown, Snapshot, ir};

/// A pass's hover lists at most this many SCoPs, and as many rejected loops.
const MAX_LISTED: usize = 8;

/// Returns the block or function whose defining label or name is at `offset`.
pub fn label_at(snapshot: &Snapshot, offset: u32) -> Option<(IrPosition, Span)> {
    let tree = &snapshot.standalone_ir()?.tree;
    let place = IrPosition {
        instruction: None,
        ..ir::place_at(tree, offset)?
    };
    let span = ir::place_span(tree, place)?;
    span.touches(offset).then_some((place, span))
}

pub fn on_label(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let (place, span) = label_at(snapshot, offset)?;
    let mut content = Markdown::new();
    let mut shown = Vec::new();
    for detected in DetectedScop::in_document(snapshot) {
        let scop = detected.scop;
        let is_first = !shown.contains(&(&scop.region, scop.provenance.is_some()));
        if detected.entry() == Some(place) {
            describe(&mut content, detected, is_first);
        } else if is_first && scop.provenance.is_none() && scop.blocks.contains(&place) {
            content.paragraph().text("In the SCoP ");
            link(&mut content, detected).text(".");
        } else {
            continue;
        }
        shown.push((&scop.region, scop.provenance.is_some()));
    }
    let refused = RunView::everywhere(snapshot)
        .filter(is_on_document)
        .find_map(|view| {
            let mut loops = view.outcome.polly.rejected_loops.iter();
            let is_here =
                |it: &&RejectedLoop| it.origin == Some(place) && is_run_shown(view, it.run);
            Some((view, loops.find(is_here)?))
        });
    if let Some((view, refused)) = refused.filter(|_| content.is_empty()) {
        content.bold("This loop is not in a SCoP").text(": ");
        reasons(&mut content, view, refused);
    }
    (!content.is_empty()).then_some(Hover { span, content })
}

/// If several runs detect the same SCoP, only the first shows its model.
fn describe(content: &mut Markdown, detected: DetectedScop, is_first: bool) {
    let (view, scop) = (detected.view, detected.scop);
    if is_first {
        if !content.is_empty() {
            content.rule();
        }
        if view.run.freshness == Freshness::OutOfDate && view.only_function.is_none() {
            content.italic("Out of date: this is for an earlier version of the text.");
        }
        content.paragraph().bold("SCoP").text(" · region ");
        content.code(&scop.region).text(" in ").code(&scop.function);
        content.text(&format!(" · {}", detected.summary()));
    }
    if let Some(code_version) = detected.code_version().filter(|_| is_first) {
        content.paragraph().bold("Detected again");
        content.text(&format!(" in {code_version}"));
        let cause = detected.why_detected_again().map(|it| format!(": {it}"));
        content.prose(&cause.unwrap_or_default()).text(".");
    }
    if let Some(cause) = detected.why_invalidated() {
        content.paragraph().bold("Lost");
        content.prose(&format!(": {cause}."));
    }
    let mut parts = Markdown::new();
    if let Some(model) = scop.model.as_ref().filter(|_| is_first) {
        model::write(&mut parts, model);
    }
    match scop.provenance {
        Some(_) if !parts.is_empty() => content.fold("Its model", &parts),
        _ => content.paragraph().append(&parts),
    };
    steps::write_later_steps(content, detected);
}

fn link<'c>(content: &'c mut Markdown, detected: DetectedScop) -> &'c mut Markdown {
    let (source, region) = (&detected.view.input.source, &detected.scop.region);
    match detected.span() {
        Some(span) => content.code_link(region, &source.path, source.line(span.start)),
        None => content.code(region),
    }
}

fn reasons(content: &mut Markdown, view: RunView, refused: &RejectedLoop) {
    let source = &view.input.source;
    for (index, reject_reason) in refused.reject_reasons.iter().enumerate() {
        content.text(if index > 0 { "; " } else { "" });
        content.prose(&reject_reasons::reason(reject_reason));
        let is_instruction = reject_reason.at.is_some_and(|it| it.instruction.is_some());
        if let Some(span) = rejected_span(view, reject_reason).filter(|_| is_instruction) {
            let text = span.text(&source.text).lines().next().unwrap_or_default();
            content.text(", at ");
            content.code_link(text, &source.path, source.line(span.start));
        }
    }
    content.text(".");
}

/// Lists the SCoPs that `runs` detected and the loops that they rejected. `runs` must be sorted.
pub fn write_detections(content: &mut Markdown, view: RunView, runs: &[RunId]) {
    let is_own = |run: RunId| runs.binary_search(&run).is_ok();
    let scops = Vec::from_iter(DetectedScop::all(view).filter(|it| is_own(it.scop.run)));
    let loops = view.outcome.polly.rejected_loops.iter();
    // Loops that passes created, such as those in Polly's subfunctions, are left out.
    let loops = Vec::from_iter(loops.filter(|it| is_own(it.run) && it.origin.is_some()));
    if scops.is_empty() && loops.is_empty() {
        return;
    }
    let title = format!("Detected {}", counted(scops.len(), "SCoP"));
    content.paragraph().bold(&title);
    for &detected in scops.iter().take(MAX_LISTED) {
        link(content.item(), detected).text(" in ");
        content.code(&detected.scop.function);
        content.text(&format!(": {}", detected.summary()));
        if let Some(code_version) = detected.code_version() {
            content.text(&format!(", in {code_version} of an earlier SCoP"));
        }
    }
    for refused in loops.iter().take(MAX_LISTED) {
        content
            .item()
            .text("Rejected the loop ")
            .code(&refused.header);
        content.text(" in ").code(&refused.function).text(": ");
        reasons(content, view, refused);
    }
    let beyond = |count: usize| count.saturating_sub(MAX_LISTED);
    if beyond(scops.len()) + beyond(loops.len()) > 0 {
        content.item().text(&format!(
            "and {} and {}",
            counted(beyond(scops.len()), "more SCoP"),
            counted(beyond(loops.len()), "more rejected loop")
        ));
    }
    content.paragraph();
}
