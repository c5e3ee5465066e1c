//! Parses the `[ value, %block ]` entries of a phi.

use passlens_syntax::Span;
use passlens_syntax::ir::{Block, Instruction, Name, NameKind, TokenKind};

#[derive(Clone, Copy)]
pub(super) struct Incoming<'m> {
    /// The span includes the brackets.
    pub span: Span,
    pub value: Span,
    pub label: Name<'m>,
}

impl<'m> Incoming<'m> {
    pub fn block(self) -> Option<Block<'m>> {
        self.label.local()?.block()
    }
}

/// Returns a phi's entries, without any that is still being typed. Other instructions have none.
pub(super) fn entries(phi: Instruction<'_>) -> Vec<Incoming<'_>> {
    if phi.opcode() != "phi" {
        return Vec::new();
    }
    let tokens: Vec<_> = phi.tokens().collect();
    let mut labels = phi
        .operands()
        .filter(|it| it.kind() == NameKind::Label)
        .peekable();
    let mut entries = Vec::new();
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Open => open.push(index),
            TokenKind::Close => {
                let Some(first) = open.pop().filter(|first| index - first > 3) else {
                    continue;
                };
                while labels
                    .next_if(|it| it.span() < tokens[index - 1].span)
                    .is_some()
                {}
                if let Some(label) = labels.next_if(|it| it.span() == tokens[index - 1].span) {
                    entries.push(Incoming {
                        span: tokens[first].span.cover(token.span),
                        value: tokens[first + 1].span.cover(tokens[index - 3].span),
                        label,
                    });
                }
            }
            _ => {}
        }
    }
    entries
}
