//! Describes how a pipeline changed an instruction, and the remarks that its passes made.

use std::cmp::Reverse;

use passlens_protocol::{
    InstructionChange, InstructionChangeKind, IrPosition, LinkedText, Remark, RemarkKind,
};

use super::linked_markdown::LinkedMarkdown;

use crate::trace::RunView;
use crate::wording::{counted, cut_to, times};

const MAX_REMARKS: usize = 12;
const MAX_PIPELINE_LENGTH: usize = 60;

pub(super) fn write(out: &mut LinkedMarkdown, view: RunView, place: IrPosition) {
    // A loop header also shows the remarks on instructions that keep its loop from being optimised.
    let is_reason = |it: &Remark| it.kind == RemarkKind::Analysis && it.header == Some(place);
    let remarks = view.outcome.remarks.iter();
    let remarks = remarks.filter(|it| it.place == place || is_reason(it));
    let remarks = distinct(view, remarks);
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
        write_changes(out, view, place);
    }
    for &(remark, count) in remarks.iter().take(MAX_REMARKS) {
        write_remark(out, view, remark, count);
        if remark.place != place {
            out.prose(", at ").quote(remark.place);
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
    remarks: impl Iterator<Item = &'r Remark>,
) -> Vec<(&'r Remark, usize)> {
    let mut distinct: Vec<(&Remark, usize)> = Vec::new();
    for remark in remarks {
        let pass = |it: &Remark| &view.instance(it.run).pass;
        let is_same = |it: &Remark| {
            (it.place, &it.message, pass(it)) == (remark.place, &remark.message, pass(remark))
                && inlined_into(view, it) == inlined_into(view, remark)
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
        let is_inlined = inlined_into(view, it).is_some();
        (is_inlined, is_aside, it.kind, lateness)
    });
    distinct
}

fn write_remark(out: &mut LinkedMarkdown, view: RunView, remark: &Remark, count: usize) {
    out.item().prose(&view.blamed_pass(remark.run));
    out.text(match remark.kind {
        RemarkKind::Passed => " remarks",
        RemarkKind::Missed => " reports a missed optimisation",
        RemarkKind::Analysis => " notes",
    });
    if let Some(caller) = inlined_into(view, remark) {
        out.text(", where it is inlined into ").code(caller);
    }
    if count > 1 {
        out.text(&format!(", {}", times(count)));
    }
    out.text(": ");
    for part in &remark.message {
        out.text(&part.text);
        match part.place {
            Some(named) if part.text.is_empty() => _ = out.quote(named),
            Some(named) if named != remark.place => _ = out.prose(" (").quote(named).prose(")"),
            _ => {}
        }
    }
}

/// Returns the function that the pass ran on, if the code was inlined there from another.
fn inlined_into<'t>(view: RunView<'t>, remark: &Remark) -> Option<&'t str> {
    let unit = view.unit(remark.run);
    let is_elsewhere =
        view.only_function.is_none() && unit.origin?.function != remark.place.function;
    match &unit.functions[..] {
        [only] if is_elsewhere => Some(only),
        _ => None,
    }
}

fn write_changes(out: &mut LinkedMarkdown, view: RunView, place: IrPosition) {
    let own = Vec::from_iter(
        view.outcome
            .instruction_changes
            .iter()
            .filter(|it| it.place == place),
    );
    for change in &own {
        out.item().prose(&view.blamed_pass(change.run));
        match &change.what {
            InstructionChangeKind::Moved(block) => mention(out.prose(" moved it to "), block),
            InstructionChangeKind::Replaced { with, deleted } => {
                let what = if *deleted { "it" } else { "its uses" };
                mention(out.prose(&format!(" replaced {what} with ")), with);
            }
            InstructionChangeKind::Deleted { copies: 0 }
                if deleted_whole_function(view, change) =>
            {
                out.prose(" deleted it with the rest of its function");
            }
            InstructionChangeKind::Deleted { copies: 0 } => _ = out.prose(" deleted it"),
            InstructionChangeKind::Deleted { copies } => {
                let copies = counted(*copies as usize, "instruction");
                out.prose(&format!(" deleted it, and made {copies} from it"));
            }
        }
    }
    if own.is_empty() {
        out.item().text(match view.outcome.termination() {
            Some(_) => "No pass moved, replaced or deleted it before the pipeline failed",
            None => "No pass moved, replaced or deleted it",
        });
    }
}

/// Whether a module or CGSCC pass deleted the last of the function's instructions.
fn deleted_whole_function(view: RunView, change: &InstructionChange) -> bool {
    let changes = view.outcome.instruction_changes.iter();
    let own = changes.filter(|it| it.place.function == change.place.function);
    let gone = Vec::from_iter(own.filter(|it| it.run <= change.run && is_deletion(&it.what)));
    let function = view.input.tree.function(change.place.function);
    let blocks = function.into_iter().flat_map(|it| it.blocks());
    let written = blocks.flat_map(|it| it.instructions());
    let level = view.instance(change.run).level;
    gone.len() == written.count() && level <= passlens_protocol::IrLevel::Cgscc
}

fn is_deletion(what: &InstructionChangeKind) -> bool {
    matches!(
        what,
        InstructionChangeKind::Deleted { .. }
            | InstructionChangeKind::Replaced { deleted: true, .. }
    )
}

fn mention(out: &mut LinkedMarkdown, mention: &LinkedText) {
    match mention.place {
        Some(place) => _ = out.name(place),
        None => _ = out.code(&mention.text),
    }
}
