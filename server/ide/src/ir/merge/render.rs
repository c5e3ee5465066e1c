//! Renders one piece as it will appear in the merged text.

use passlens_syntax::Span;
use passlens_syntax::ir::{Name, TokenKind, tokens};

use super::numbering::Numbering;
use super::piece::Piece;
use crate::TextEdit;
use crate::ir::brackets::{span_of, split_list};

/// Renders a piece of the buffer with the new numbers of its metadata nodes.
pub(super) fn kept(
    old: Piece<'_>,
    metadata: &[(Name<'_>, Name<'_>)],
    numbering: &Numbering<'_>,
) -> String {
    renumbered(old, metadata.iter().copied(), numbering)
}

/// Renders a printed piece with the buffer's numbers.
pub(super) fn printed(new: Piece<'_>, numbering: &Numbering<'_>) -> String {
    renumbered(new, new.names().map(|name| (name, name)), numbering)
}

/// Rewrites a debug record as a call of `llvm.dbg.*`, since a module cannot mix the two forms.
pub(super) fn record_as_call(statement: &str) -> Option<String> {
    let tokens: Vec<_> = tokens(statement, Span::new(0, statement.len()))
        .code()
        .collect();
    let (record, list) = tokens
        .split_first()
        .filter(|it| it.0.kind == TokenKind::DebugRecord)?;
    let operands = split_list(list).into_iter().filter_map(span_of);
    let mut operands: Vec<_> = operands.map(|span| span.text(statement)).collect();
    let location = operands.pop()?;
    Some(format!(
        "call void @llvm.dbg.{}(metadata {}), !dbg {location}",
        record.text(statement).strip_prefix("#dbg_")?,
        operands.join(", metadata ")
    ))
}

/// Returns the edit that gives a name this number, unless it has it already.
pub(super) fn number_edit(name: Name<'_>, number: u32) -> Option<TextEdit> {
    let digits = Span {
        start: name.span().start + 1,
        ..name.span()
    };
    (name.ident().number() != Some(number)).then(|| TextEdit::replace(digits, number.to_string()))
}

/// Each pair is a name in the piece and the printed name that it stands for.
fn renumbered<'m>(
    piece: Piece<'_>,
    names: impl Iterator<Item = (Name<'m>, Name<'m>)>,
    numbering: &Numbering<'_>,
) -> String {
    let edits = names.filter_map(|(name, printed)| {
        let edit = number_edit(name, numbering.number(printed)?)?;
        let [start, end] = [edit.span.start, edit.span.end].map(|it| it - piece.span.start);
        Some(TextEdit::replace(Span { start, end }, edit.text))
    });
    TextEdit::apply(&edits.collect::<Vec<_>>(), piece.span.text(piece.source()))
}
