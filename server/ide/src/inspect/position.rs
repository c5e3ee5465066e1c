//! Gives the position by which the worker knows a function or an instruction of the text.

use passlens_protocol::IrPosition;
use passlens_syntax::ir::{Function, Instruction};

pub(super) fn place_of(function: Function<'_>) -> IrPosition {
    IrPosition {
        function: function.position(),
        block: None,
        instruction: None,
    }
}

pub fn place_of_instruction(instruction: Instruction<'_>) -> Option<IrPosition> {
    Some(IrPosition {
        block: Some(instruction.block()?.index()),
        instruction: Some(instruction.position()?),
        ..place_of(instruction.function())
    })
}
