//! Locates in MIR text the machine functions, blocks and instructions that the worker reports.

use passlens_protocol::{IrEntity, IrEntityKind, IrPosition, Problem};
use passlens_syntax::Span;
use passlens_syntax::ir::Ident;
use passlens_syntax::mir::{MachineFunction, MachineInstruction, MirFile};

use crate::Mark;

/// Finds a function by its name as IR spells it, such as `@f`.
pub fn machine_function<'m>(mir: &'m MirFile, name: &str) -> Option<&'m MachineFunction> {
    let wanted = Ident::parse(name);
    let is_named = |it: &&MachineFunction| Ident::parse(&format!("@\"{}\"", it.name)) == wanted;
    mir.functions.iter().find(is_named)
}

/// Returns a function's name as LLVM prints it in IR, which is also how pass runs name it.
pub fn machine_function_name(function: &MachineFunction) -> String {
    format!("@{}", Ident::parse(&format!("@\"{}\"", function.name)))
}

/// Marks what the machine verifier rejects. `place` picks the position that fits this text.
pub fn machine_mark(
    mir: &MirFile,
    text: &str,
    problem: &Problem,
    place: fn(&IrEntity) -> Option<IrPosition>,
) -> Option<Mark> {
    let value = machine_value(problem)?;
    let function = machine_function(mir, problem.function.as_ref()?)?;
    let place = place(value)?;
    let block = function.blocks.get(place.block? as usize)?;
    let (span, label) = match place.instruction {
        None => (block.label, "this block"),
        Some(index) => {
            let instruction = block.instructions.get(index as usize)?;
            match operand_index(problem).and_then(|it| operand(instruction, text, it)) {
                Some(operand) => (operand, "this operand"),
                None => (instruction.opcode, "this instruction"),
            }
        }
    };
    let label = label.to_owned();
    Some(Mark { span, label })
}

/// Returns the machine instruction or block that a problem is about.
pub fn machine_value(problem: &Problem) -> Option<&IrEntity> {
    use IrEntityKind::{MachineBlock, MachineInstruction};
    let mut values = problem.values.iter();
    values.find(|it| matches!(it.kind, MachineInstruction | MachineBlock))
}

/// Returns the verifier's further lines, such as "operand 0: killed %6:gr64".
pub fn machine_details(problem: &Problem) -> impl Iterator<Item = String> {
    let lines = problem
        .values
        .iter()
        .filter(|it| it.kind == IrEntityKind::Other);
    lines.map(|it| Vec::from_iter(it.text.split_whitespace()).join(" "))
}

fn operand_index(problem: &Problem) -> Option<usize> {
    machine_details(problem)
        .find_map(|it| it.strip_prefix("operand ")?.split(':').next()?.parse().ok())
}

/// LLVM counts the definitions before the `=` first, and then the operands after the opcode.
fn operand(instruction: &MachineInstruction, text: &str, index: usize) -> Option<Span> {
    let MachineInstruction { span, opcode, .. } = *instruction;
    let before = Span {
        end: opcode.start,
        ..span
    };
    let definitions = before.text(text).rfind('=').map(|at| Span {
        end: span.start + at as u32,
        ..span
    });
    let after = Span {
        start: opcode.end,
        ..span
    };
    let uses = after.text(text).find(" :: ").map_or(after, |at| Span {
        end: after.start + at as u32,
        ..after
    });
    let lists = definitions.into_iter().chain([uses]);
    lists.flat_map(|it| split_operands(it, text)).nth(index)
}

/// Splits a list at the commas that are outside brackets and quotes.
fn split_operands(list: Span, text: &str) -> Vec<Span> {
    let (mut operands, mut start) = (Vec::new(), 0);
    let (mut depth, mut is_quoted) = (0, false);
    let written = list.text(text);
    for (at, byte) in written.bytes().chain([b',']).enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'<' | b'[' => depth += 1,
            b')' | b'>' | b']' => depth -= 1,
            b',' if depth == 0 => {
                let operand = written[start..at].trim_start();
                let first = at - operand.len();
                let span = Span::new(first, first + operand.trim_end().len()).shifted(list.start);
                operands.extend((!span.is_empty()).then_some(span));
                start = at + 1;
            }
            _ => {}
        }
    }
    operands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_are_counted_as_llvm_counts_them() {
        let text = "---\nname: f\nbody: |\n  bb.0:\n    %0:_(<2 x s32>), dead $eflags = nsw OP %1, \
                    &\"a, b\", shufflemask(0, 1), implicit $rax :: (load (s8), align 2)\n...\n";
        let mir = MirFile::parse(text);
        let instruction = &mir.functions[0].blocks[0].instructions[0];
        let operands = (0..).map_while(|it| Some(operand(instruction, text, it)?.text(text)));
        assert_eq!(
            Vec::from_iter(operands),
            [
                "%0:_(<2 x s32>)",
                "dead $eflags",
                "%1",
                "&\"a, b\"",
                "shufflemask(0, 1)",
                "implicit $rax"
            ]
        );
    }
}
