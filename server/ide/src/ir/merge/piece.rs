//! The pieces that a merge keeps or replaces whole, and when two of them mean the same.

use std::hash::{Hash, Hasher};

use passlens_syntax::Span;
use passlens_syntax::ir::{
    Ident, Item, ItemKind, Module, Name, NameKind, StatementKind, Token, TokenKind, tokens,
};
use rustc_hash::{FxHashMap, FxHasher};

#[derive(Clone, Copy)]
pub(super) struct Piece<'m> {
    pub item: Item<'m>,
    /// Empty for the label of a block that has none.
    pub span: Span,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Item,
    /// A definition, up to its opening brace.
    Header,
    Label,
    Statement,
    ClosingBrace,
}

impl<'m> Piece<'m> {
    pub fn whole(item: Item<'m>) -> Self {
        let (span, role) = (item.span(), Role::Item);
        Self { item, span, role }
    }

    pub fn split(item: Item<'m>) -> Vec<Self> {
        let Some((function, body)) = item.definition().and_then(|it| Some((it, it.body()?))) else {
            return vec![Self::whole(item)];
        };
        let piece = |role, start, end| Self {
            item,
            span: Span { start, end },
            role,
        };
        let mut pieces = vec![piece(Role::Header, item.span().start, body.start + 1)];
        for block in function.blocks() {
            let label = block.local().span();
            pieces.push(piece(
                Role::Label,
                label.start,
                label.end + u32::from(!label.is_empty()),
            ));
            let statements = block.statements().map(|statement| statement.span());
            pieces.extend(statements.map(|it| piece(Role::Statement, it.start, it.end)));
        }
        pieces.push(piece(Role::ClosingBrace, body.end - 1, body.end));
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

    /// The numbers of the metadata nodes that it uses.
    pub fn nodes(self) -> impl Iterator<Item = Name<'m>> + Clone {
        (self.names()).filter(|name| name.kind() == NameKind::Metadata && !name.is_definition())
    }

    /// Whether the two differ at most in how attribute groups and metadata are numbered.
    pub fn is_like(self, other: Piece<'_>) -> bool {
        self.words().eq(other.words())
    }

    /// Equal for pieces that are alike, and that differ only in the numbers of values.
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
                (TokenKind::Attributes, name) => group_text(module, name),
                (_, text) => text,
            })
    }

    /// The nodes that it uses, by the kind of their attachment, since LLVM prints those in an
    /// order of its own. None if one is inside a node that is spelled in place.
    pub fn attachments(self) -> Option<FxHashMap<&'m str, Vec<Name<'m>>>> {
        let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut nodes = self.nodes().peekable();
        let (mut previous, mut depth_in_node) = ("", 0);
        let mut tokens = self.tokens();
        while nodes.peek().is_some() {
            let token = tokens.next()?;
            let after_bang =
                previous.starts_with('!') && self.item.kind() != ItemKind::NamedMetadata;
            match token.kind {
                TokenKind::Open if depth_in_node > 0 => depth_in_node += 1,
                TokenKind::Open if after_bang && Ident::parse(previous).number().is_none() => {
                    depth_in_node = 1;
                }
                TokenKind::Close if depth_in_node > 0 => depth_in_node -= 1,
                TokenKind::Metadata if depth_in_node > 0 => return None,
                TokenKind::Metadata => {
                    // The location of an `llvm.dbg.*` call is the last operand of its record.
                    let statement = self
                        .item
                        .function()
                        .and_then(|it| it.statement_at(token.span.start));
                    let is_debug = statement.is_some_and(|it| it.kind() == StatementKind::Debug);
                    let kind = if after_bang && !is_debug {
                        previous
                    } else {
                        ""
                    };
                    if let Some(node) = nodes.next().filter(|it| !is_expression(*it)) {
                        found.entry(kind).or_default().push(node);
                    }
                }
                _ => {}
            }
            previous = token.text(self.source());
        }
        Some(found)
    }
}

/// What the attribute group `#N` holds, from its opening brace.
pub(super) fn group_text<'m>(module: &'m Module, name: &str) -> &'m str {
    let group = module.lookup(NameKind::Attributes, &Ident::parse(name));
    let text = group.map_or("", Item::text);
    text.find('{').map_or("", |brace| &text[brace..])
}

/// The definition of a metadata node.
pub(super) fn node_of(name: Name<'_>) -> Option<Piece<'_>> {
    let item = name
        .item()
        .module()
        .lookup(NameKind::Metadata, &name.ident());
    item.map(Piece::whole)
}

/// Whether it names a `!DIExpression`, which LLVM prints in place and never numbers.
pub(super) fn is_expression(name: Name<'_>) -> bool {
    let kind = node_of(name).and_then(|node| Some(node.tokens().nth(2)?.text(node.source())));
    kind == Some("!DIExpression")
}
