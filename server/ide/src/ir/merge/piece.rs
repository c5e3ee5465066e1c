//! Splits items into the pieces that a merge keeps or replaces whole, and compares such pieces.

use std::hash::{Hash, Hasher};

use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, Item, Module, Name, NameKind, Token, TokenKind, tokens};
use rustc_hash::FxHasher;

#[derive(Clone, Copy)]
pub(super) struct Piece<'m> {
    pub item: Item<'m>,
    /// The span is empty for the label of an unlabelled block.
    pub span: Span,
    pub kind: PieceKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PieceKind {
    Item,
    /// A function definition up to its opening brace.
    Header,
    Label,
    Statement,
    ClosingBrace,
}

impl<'m> Piece<'m> {
    pub fn whole(item: Item<'m>) -> Self {
        let (span, kind) = (item.span(), PieceKind::Item);
        Self { item, span, kind }
    }

    pub fn split(item: Item<'m>) -> Vec<Self> {
        let Some((function, body)) = item.definition().and_then(|it| Some((it, it.body()?))) else {
            return vec![Self::whole(item)];
        };
        let piece = |kind, start, end| Self {
            item,
            span: Span { start, end },
            kind,
        };
        let mut pieces = vec![piece(PieceKind::Header, item.span().start, body.start + 1)];
        for block in function.blocks() {
            let label = block.local().span();
            pieces.push(piece(
                PieceKind::Label,
                label.start,
                label.end + u32::from(!label.is_empty()),
            ));
            let statements = block.statements().map(|statement| statement.span());
            pieces.extend(statements.map(|it| piece(PieceKind::Statement, it.start, it.end)));
        }
        pieces.push(piece(PieceKind::ClosingBrace, body.end - 1, body.end));
        pieces
    }

    pub fn source(self) -> &'m str {
        self.item.module().text()
    }

    pub fn tokens(self) -> impl Iterator<Item = Token> + Clone + use<'m> {
        tokens(self.source(), self.span).code()
    }

    pub fn names(self) -> impl Iterator<Item = Name<'m>> + Clone {
        let names = self.item.names_in(self.span);
        names.filter(move |name| self.span.contains(name.span()))
    }

    /// Yields the piece's references to metadata nodes.
    pub fn nodes(self) -> impl Iterator<Item = Name<'m>> + Clone {
        (self.names()).filter(|name| name.kind() == NameKind::Metadata && !name.is_definition())
    }

    /// Whether the two differ at most in how attribute groups and metadata are numbered.
    pub fn equals_modulo_numbering(self, other: Piece<'_>) -> bool {
        self.words().eq(other.words())
    }

    /// Hashes the tokens, ignoring the numbers of values, blocks, attribute groups and metadata.
    pub fn shape(self) -> u64 {
        let mut hasher = FxHasher::default();
        for token in self.tokens() {
            let text = token.text(self.source());
            let is_numbered = match token.kind {
                TokenKind::Local => Ident::parse(text).number().is_some(),
                TokenKind::Label => text.starts_with(|first: char| first.is_ascii_digit()),
                kind => matches!(kind, TokenKind::Metadata | TokenKind::Attributes),
            };
            if is_numbered { "" } else { text }.hash(&mut hasher);
        }
        hasher.finish()
    }

    fn words(self) -> impl Iterator<Item = &'m str> {
        let module = self.item.module();
        self.tokens()
            .map(move |token| match (token.kind, token.text(module.text())) {
                (TokenKind::Metadata, _) => "!",
                (TokenKind::Attributes, name) => attribute_group_body(module, name),
                (_, text) => text,
            })
    }
}

/// Returns the text of the attribute group `#N` from its opening brace on.
pub(super) fn attribute_group_body<'m>(module: &'m Module, name: &str) -> &'m str {
    let group = module.lookup(NameKind::Attributes, &Ident::parse(name));
    let text = group.map_or("", Item::text);
    text.find('{').map_or("", |brace| &text[brace..])
}

pub(super) fn node_definition(name: Name<'_>) -> Option<Piece<'_>> {
    let item = name
        .item()
        .module()
        .lookup(NameKind::Metadata, &name.ident());
    item.map(Piece::whole)
}

/// Whether the name refers to a `!DIExpression`, which LLVM prints inline and never numbers.
pub(super) fn is_expression(name: Name<'_>) -> bool {
    let kind =
        node_definition(name).and_then(|node| Some(node.tokens().nth(2)?.text(node.source())));
    kind == Some("!DIExpression")
}
