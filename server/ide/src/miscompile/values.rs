//! Puts the values of one execution beside the instructions that had them.

use passlens_protocol::{Argument, InstructionValues, Witness};
use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Instruction};

use crate::Mark;
use crate::ir::IrVersion;
use crate::wording::cut_to;

const MAX_LABEL: usize = 160;

/// Marks one side of a witness. The first mark of the target is where the two sides part.
pub fn witness_marks(function: Function, witness: &Witness, side: IrVersion) -> Vec<Mark> {
    if side != IrVersion::After {
        return value_marks(function, &witness.arguments, &witness.values_before);
    }
    let mut marks = value_marks(function, &witness.arguments, &witness.values_after);
    if let Some(parting) = instructions(function).nth(witness.divergence as usize) {
        let span = parting.span();
        let value = marks.extract_if(.., |it| it.span.start == span.end).next();
        let value = value.map(|it| it.label + ", and ").unwrap_or_default();
        let label = format!("{value}here the two sides part");
        marks.insert(0, Mark { span, label });
    }
    marks
}

/// Each mark is empty, and lies at the end of its instruction or of the function's header.
pub(super) fn value_marks(
    function: Function,
    arguments: &[Argument],
    values: &[InstructionValues],
) -> Vec<Mark> {
    let mark = |end: u32, label: String| Mark {
        span: Span::empty(end),
        label: cut_to(&label, MAX_LABEL),
    };
    let given = arguments.iter();
    let given = Vec::from_iter(given.map(|it| format!("{} = {}", it.name, it.value)));
    let header = (!given.is_empty()).then(|| mark(function.header().end, given.join(", ")));
    let instructions = Vec::from_iter(instructions(function));
    let computed = values.iter().filter_map(|it| {
        let end = instructions.get(it.instruction as usize)?.span().end;
        let first = it.first.join(", then ");
        let label = match it.count as usize > it.first.len() {
            true => format!(
                "= {first}, …, and {} the last of {} times",
                it.last, it.count
            ),
            false => format!("= {first}"),
        };
        Some(mark(end, label))
    });
    header.into_iter().chain(computed).collect()
}

pub(super) fn instructions(function: Function<'_>) -> impl Iterator<Item = Instruction<'_>> {
    function.blocks().flat_map(|it| it.instructions())
}
