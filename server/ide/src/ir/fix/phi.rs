//! Makes a phi's entries match its block's predecessors.

use passlens_syntax::Span;
use passlens_syntax::ir::Instruction;

use crate::ir::cfg::Cfg;
use crate::ir::phi::{Incoming, entries};
use crate::{CodeAction, TextEdit};

pub(in crate::ir) fn phi_entries(phi: Instruction<'_>) -> Vec<CodeAction> {
    let Some(block) = phi.block().filter(|_| phi.opcode() == "phi") else {
        return Vec::new();
    };
    let text = phi.function().item().module().text();
    let entries = entries(phi);
    let mut missing: Vec<_> = Cfg::of(phi.function()).predecessors(block).collect();
    let (kept, extra): (Vec<Incoming<'_>>, Vec<_>) = entries.iter().partition(|entry| {
        let edge = missing.iter().position(|it| Some(*it) == entry.block());
        edge.map(|edge| missing.remove(edge)).is_some()
    });

    // A second edge from one block must bring the same value.
    let added = missing.iter().map(|from| {
        let same_block = kept.iter().find(|entry| entry.block() == Some(*from));
        let value = same_block.map_or("poison", |entry| entry.value.text(text));
        format!("[ {value}, {} ]", from.local().operand())
    });
    let added = added.collect::<Vec<_>>().join(", ");
    let missing: Vec<_> = missing.iter().map(|it| it.local().operand()).collect();
    let extra_names: Vec<_> = extra.iter().map(|entry| entry.label.text()).collect();

    let mut fixes = Vec::new();
    if let ([wrong], [right]) = (&extra[..], &missing[..]) {
        let title = format!("Change {} to {right}", wrong.label.text());
        fixes.push(CodeAction::fix(
            title,
            vec![TextEdit::replace(wrong.label.span(), right)],
        ));
    }
    if !missing.is_empty() {
        let edit = match entries.last() {
            Some(last) => TextEdit::insert(last.span.end, format!(", {added}")),
            None => TextEdit::insert(phi.span().end, format!(" {added}")),
        };
        let title = format!("Add a phi entry for {}", missing.join(", "));
        fixes.push(CodeAction::fix(title, vec![edit]));
    }
    if let Some(first_kept) = kept.first().filter(|_| !extra.is_empty()) {
        // Each entry is deleted with the comma that separates it from the entries that stay.
        let edits = entries.windows(2).filter_map(|pair| {
            let (left, right) = (pair[0].span, pair[1].span);
            if left < first_kept.span {
                return Some(Span {
                    end: right.start,
                    ..left
                });
            }
            let is_extra = extra.iter().any(|entry| entry.span == right);
            is_extra.then_some(Span {
                start: left.end,
                ..right
            })
        });
        let title = format!("Drop the phi entry for {}", extra_names.join(", "));
        fixes.push(CodeAction::fix(
            title,
            edits.map(TextEdit::delete).collect(),
        ));
    }
    fixes
}
