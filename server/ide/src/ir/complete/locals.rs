//! Completes local values and labels. Each function takes the placeholder name at the cursor.

use passlens_syntax::ir::{Block, Instruction, Local, LocalKind, Name};

use super::list::CompletionList;
use crate::CompletionKind;
use crate::ir::cfg::Cfg;
use crate::ir::hover::definition_text;
use crate::ir::phi::entries;

/// Adds the values that dominate the cursor, the nearest first. A phi uses its value at the end of
/// the incoming block.
pub(super) fn values(list: &mut CompletionList<'_>, placeholder: Name<'_>) {
    let Some((statement, block)) = enclosing(placeholder) else {
        return;
    };
    let cfg = Cfg::of(block.function());
    let mut results: Vec<Local<'_>> = Vec::new();
    let mut ends: Vec<_> = cfg.dominators(block).skip(1).collect();
    if statement.opcode() == "phi" {
        let entry = entries(statement)
            .into_iter()
            .find(|it| it.value.contains(placeholder.span()));
        let sources = entry.and_then(|it| it.block()).map(|it| vec![it]);
        let sources = sources.unwrap_or_else(|| cfg.predecessors(block).collect());
        let mut seen = vec![false; block.function().blocks().len()];
        ends = sources
            .into_iter()
            .flat_map(|source| cfg.dominators(source))
            .collect();
        ends.retain(|end| !std::mem::replace(&mut seen[end.index() as usize], true));
    } else {
        let earlier = block.statements().filter(|it| it.span() < statement.span());
        results.extend(earlier.rev().filter_map(Instruction::result));
    }
    // An invoke's result exists only where it has returned.
    let is_defined = |it: &Instruction<'_>| {
        let normal = it.block().and_then(|block| block.successors().next());
        it.opcode() != "invoke" || normal.is_some_and(|normal| cfg.dominates(normal, block))
    };
    let above = ends.into_iter().flat_map(|end| end.statements().rev());
    results.extend(above.filter(is_defined).filter_map(Instruction::result));

    let arguments = block
        .function()
        .locals()
        .filter(|it| it.kind() == LocalKind::Argument);
    for value in results.into_iter().chain(arguments) {
        if let Some(completion) = list.add(CompletionKind::Value, value.operand()) {
            completion.detail = definition_text(value);
        }
    }
}

/// Adds the predecessors in a phi, and elsewhere all blocks but the entry, which nothing may branch
/// to.
pub(super) fn labels(list: &mut CompletionList<'_>, placeholder: Name<'_>) {
    let Some((statement, block)) = enclosing(placeholder) else {
        return;
    };
    let blocks = match statement.opcode() {
        "phi" => {
            let (missing, listed) = predecessors(statement, block);
            [missing, listed].concat()
        }
        _ => {
            // The terminator being typed turns the lines after it into a block without a label.
            let is_real =
                |it: &Block<'_>| !it.local().is_implicit() || it.index() != block.index() + 1;
            block.function().blocks().skip(1).filter(is_real).collect()
        }
    };
    for block in blocks {
        list.add(CompletionKind::Label, block.local().operand());
    }
}

/// Adds a `[ , %block ]` entry for each predecessor that the phi lacks.
pub(super) fn phi_entries(list: &mut CompletionList<'_>, placeholder: Name<'_>) {
    let Some((phi, block)) = enclosing(placeholder) else {
        return;
    };
    for missing in predecessors(phi, block).0 {
        let entry = format!("[ , {} ]", missing.local().operand());
        if let Some(completion) = list.add(CompletionKind::Label, entry) {
            completion.cursor = Some("[ ".len());
        }
    }
}

fn enclosing(placeholder: Name<'_>) -> Option<(Instruction<'_>, Block<'_>)> {
    let statement = placeholder
        .item()
        .function()?
        .statement_at(placeholder.span().start)?;
    Some((statement, statement.block()?))
}

/// Splits the predecessors into those that the phi has no entry for, and the others.
fn predecessors<'m>(phi: Instruction<'m>, block: Block<'m>) -> (Vec<Block<'m>>, Vec<Block<'m>>) {
    let listed: Vec<_> = entries(phi)
        .into_iter()
        .filter_map(|entry| entry.block())
        .collect();
    let mut all: Vec<_> = Cfg::of(block.function()).predecessors(block).collect();
    all.dedup();
    all.into_iter().partition(|it| !listed.contains(it))
}
