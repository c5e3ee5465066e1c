//! Classifies names for highlighting, since a grammar cannot tell whether `%x` is a value, an
//! argument, a label or a type.

use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Local, LocalKind, Module, Name, NameKind, StatementKind};

use crate::{SemanticToken, TokenKind};

pub(super) fn tokens(module: &Module, visible: Span) -> Vec<SemanticToken> {
    let mut tokens = Vec::new();
    for item in module.items_in(visible) {
        let names = item
            .names_in(visible)
            .filter(|name| !name.text().contains(['\n', '\r']));
        tokens.extend(names.map(|name| SemanticToken {
            span: name.span(),
            kind: token_kind(name),
            is_definition: name.is_definition(),
        }));
        let statements = item.function().into_iter().flat_map(Function::statements);
        let known = statements.filter(|it| it.kind() != StatementKind::Unknown);
        tokens.extend(known.map(|statement| SemanticToken {
            span: statement.opcode_span(),
            kind: TokenKind::Keyword,
            is_definition: false,
        }));
    }
    tokens
}

fn token_kind(name: Name<'_>) -> TokenKind {
    match name.kind() {
        NameKind::Value => match name.local().map(Local::kind) {
            Some(LocalKind::Argument) => TokenKind::Argument,
            _ => TokenKind::Local,
        },
        NameKind::Label | NameKind::AddressedLabel => TokenKind::Label,
        NameKind::Global => {
            let item = name.item().module().lookup(NameKind::Global, &name.ident());
            match item.and_then(|item| item.function()) {
                Some(_) => TokenKind::Function,
                None => TokenKind::Global,
            }
        }
        NameKind::Type => TokenKind::Type,
        NameKind::Comdat => TokenKind::Comdat,
        NameKind::Attributes => TokenKind::Attributes,
        NameKind::Metadata => TokenKind::Metadata,
    }
}
