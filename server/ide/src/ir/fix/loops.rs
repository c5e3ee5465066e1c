//! Offers to run `lcssa` or `loop-simplify`, which put loops into the forms that loop passes need.

use passlens_syntax::ir::{Block, Function};

use crate::ir::cfg::Cfg;
use crate::{ActionKind, CodeAction, Command};

pub(in crate::ir) fn form_lcssa(function: Function<'_>) -> CodeAction {
    run("Form LCSSA".into(), "lcssa", function)
}

/// The action is offered in a loop that lacks a preheader, a single latch or dedicated exits.
pub(super) fn simplify(block: Block<'_>) -> Option<CodeAction> {
    let function = block.function();
    let cfg = Cfg::of(function);
    let (header, lack) = cfg.dominators(block).find_map(|header| {
        let blocks = cfg.natural_loop(header)?;
        let is_inside = |block: &Block<'_>| blocks[block.index() as usize];
        if !is_inside(&block) {
            return None;
        }
        let (latches, entries): (Vec<_>, Vec<_>) = cfg.predecessors(header).partition(is_inside);
        let targets = function
            .blocks()
            .filter(is_inside)
            .flat_map(Block::successors);
        let mut exits = targets.filter(|it| !is_inside(it));
        let lack = if !matches!(entries[..], [only] if only.successors().count() == 1) {
            "a preheader"
        } else if latches.len() > 1 {
            "a single latch"
        } else if exits.any(|exit| !cfg.predecessors(exit).all(|it| is_inside(&it))) {
            "dedicated exits"
        } else {
            return None;
        };
        Some((header.local().operand(), lack))
    })?;
    let title = format!("Simplify the loop's form (`loop-simplify`): {header} lacks {lack}");
    Some(run(title, "loop-simplify", function))
}

fn run(title: String, pass: &str, function: Function<'_>) -> CodeAction {
    let command = Command::RunPasses {
        passes: Some(pass.into()),
        function: Some(function.name().into()),
    };
    CodeAction::command(ActionKind::QuickFix, title, command)
}
