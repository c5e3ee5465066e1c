//! Reads the blocks and edges of a function from its text, be that IR or MIR.

use passlens_protocol::TargetInfo;
use passlens_syntax::Span;
use passlens_syntax::ir::{self, Function, Instruction, StatementKind, TokenKind};
use passlens_syntax::mir::{MachineBlock, MachineFunction};
use rustc_hash::FxHashMap;

use crate::trace::machine_function_name;

/// The part of a function that its graph shows.
pub struct FunctionBlocks {
    pub name: String,
    pub(super) span: Span,
    pub(super) blocks: Vec<Block>,
}

pub(super) struct Block {
    pub name: String,
    pub span: Span,
    pub label: Span,
    pub lines: Vec<(String, Span)>,
    /// Each edge has the position of its target, and a label if one is known.
    pub successors: Vec<(usize, Option<String>)>,
}

/// Says what is known about a machine block that has no `successors:` line.
#[derive(Clone, Copy)]
pub enum UnlistedSuccessors<'a> {
    /// LLVM printed the text in full, so the block has no successors.
    None,
    /// They are guessed as LLVM does, with the target's opcodes if those are known.
    Guessed(Option<&'a TargetInfo>),
}

impl FunctionBlocks {
    pub fn of_ir(function: Function) -> Self {
        let block = |block: ir::Block| {
            let shown = (block.statements()).filter(|it| it.kind() != StatementKind::Debug);
            let labels = block.terminator().map_or(Vec::new(), edge_labels);
            let are_known = labels.len() == block.successors().count();
            let edge = |(index, target): (usize, ir::Block)| {
                let label = labels.get(index).filter(|_| are_known);
                (target.index() as usize, label.map(|it| it.to_string()))
            };
            Block {
                name: block.local().operand(),
                span: block.span(),
                label: block.local().span(),
                lines: shown.map(|it| (one_line(it), it.span())).collect(),
                successors: block.successors().enumerate().map(edge).collect(),
            }
        };
        Self {
            name: function.name().to_owned(),
            span: function.span(),
            blocks: function.blocks().map(block).collect(),
        }
    }

    pub fn of_mir(function: &MachineFunction, text: &str, unlisted: UnlistedSuccessors) -> Self {
        let numbers = function.blocks.iter().map(|it| it.number);
        let positions: FxHashMap<u32, usize> = numbers.zip(0..).collect();
        let block = |(position, block): (usize, &MachineBlock)| {
            let named = block.successors.iter().filter_map(|it| positions.get(it));
            let mut successors = Vec::from_iter(named.map(|&it| (it, None)));
            if position + 1 < function.blocks.len()
                && !block.lists_successors
                && falls_through(block, text, unlisted)
            {
                successors.push((position + 1, None));
            }
            let shown = block.instructions.iter();
            let shown = shown.filter(|it| !is_debug(it.opcode.text(text)));
            let lines = shown.map(|it| {
                let indentation = if it.is_bundled { "  " } else { "" };
                (format!("{indentation}{}", it.span.text(text)), it.span)
            });
            Block {
                name: format!("%{}", block.label.text(text)),
                span: block.span,
                label: block.label,
                lines: lines.collect(),
                successors,
            }
        };
        Self {
            name: machine_function_name(function),
            span: function.span,
            blocks: function.blocks.iter().enumerate().map(block).collect(),
        }
    }
}

/// A block falls through unless its last instruction, or one in its last bundle, is a barrier.
fn falls_through(block: &MachineBlock, text: &str, unlisted: UnlistedSuccessors) -> bool {
    let UnlistedSuccessors::Guessed(target) = unlisted else {
        return false;
    };
    let instructions = block.instructions.iter().rev();
    for instruction in instructions.filter(|it| !is_debug(it.opcode.text(text))) {
        let opcode = instruction.opcode.text(text);
        let is_barrier = match target.and_then(|it| it.opcode(opcode)) {
            Some(description) => description.flags.iter().any(|it| it == "isBarrier"),
            None => opcode.contains("RET") || opcode.starts_with("JMP") || opcode == "G_BR",
        };
        if is_barrier || !instruction.is_bundled {
            return !is_barrier;
        }
    }
    true
}

fn is_debug(opcode: &str) -> bool {
    opcode.starts_with("DBG_")
}

fn edge_labels<'m>(terminator: Instruction<'m>) -> Vec<&'m str> {
    let text = terminator.function().item().module().text();
    match terminator.opcode() {
        "br" => vec!["true", "false"],
        "invoke" => vec!["normal", "unwind"],
        "switch" => {
            let table = terminator.tokens().skip_while(|it| it.text(text) != "[");
            let cases = table.filter(|it| matches!(it.kind, TokenKind::Number | TokenKind::Word));
            let cases = cases.map(|it| it.text(text));
            ["default"].into_iter().chain(cases).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns an instruction's text without comments and line breaks.
fn one_line(instruction: Instruction) -> String {
    let text = instruction.function().item().module().text();
    let mut line = String::new();
    let mut end = instruction.span().start;
    for token in instruction.tokens() {
        line += if token.span.start > end { " " } else { "" };
        line += token.text(text);
        end = token.span.end;
    }
    line
}
