//! Parses one top-level item after another, in one pass and with no recursion.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::cursor::Cursor;
use super::data::{
    BlockData, ItemData, ItemKind, LocalData, NONE, NameData, NameKind, StatementData, SyntaxError,
};
use super::ident::Ident;
use super::lexer::{Token, TokenKind};
use super::operands::OperandClassifier;
use crate::Span;

pub(super) struct Parser<'t> {
    pub cursor: Cursor<'t>,
    pub operands: OperandClassifier,
    pub names: Vec<NameData>,
    pub function: FunctionBuilder<'t>,
    /// The current item starts at this offset.
    pub base: u32,
    syntax_error: Option<(Span, SyntaxError)>,
}

/// The function being parsed. Its buffers are reused for the next function.
#[derive(Default)]
pub(super) struct FunctionBuilder<'t> {
    pub parameters: Vec<Span>,
    pub locals: Vec<LocalData>,
    pub blocks: Vec<BlockData>,
    pub statements: Vec<StatementData>,
    pub scope: FxHashMap<Ident<'t>, u32>,
    pub next_number: u32,
}

impl<'t> Parser<'t> {
    /// `at` must be the start of the text or of an item.
    pub fn new(text: &'t str, at: u32) -> Self {
        Self {
            cursor: Cursor::new(text, at),
            operands: OperandClassifier::default(),
            names: Vec::new(),
            function: FunctionBuilder::default(),
            base: at,
            syntax_error: None,
        }
    }

    /// Returns the offset of the next item, if there is one.
    pub fn next_start(&self) -> Option<u32> {
        let token = self.cursor.token();
        (token.kind != TokenKind::End).then_some(token.span.start)
    }

    pub fn item(&mut self) -> ItemData {
        self.base = self.cursor.token().span.start;
        self.cursor.consumed.clear();
        self.names.clear();
        self.operands.start(None);

        let mut function = None;
        let kind = match self.cursor.item_start() {
            Some(kind @ (ItemKind::Definition | ItemKind::Declaration)) => {
                function = Some(Box::new(self.function(kind == ItemKind::Definition)));
                kind
            }
            Some(kind) => self.flat_item(kind),
            None if self.cursor.at_use_list_order() => self.flat_item(ItemKind::UseListOrder),
            None => {
                self.syntax_error(self.cursor.token().span, SyntaxError::ExpectedItem);
                self.flat_item(ItemKind::Unknown)
            }
        };
        let defined = |name: &NameData| name.defines && !name.kind.is_local();
        let name = self.names.iter().position(defined);
        ItemData {
            kind,
            len: self.consumed_len(),
            lookahead_end: self.cursor.lookahead_end() - self.base,
            token_hash: xxh3_64(&self.cursor.consumed),
            syntax_error: self.syntax_error.take(),
            name: name.map_or(NONE, |at| at as u32),
            names: self.names.as_slice().into(),
            function,
        }
    }

    /// Parses any item but a function.
    fn flat_item(&mut self, mut kind: ItemKind) -> ItemKind {
        match kind {
            ItemKind::Metadata | ItemKind::NamedMetadata => self.define(NameKind::Metadata),
            ItemKind::Variable => self.define(NameKind::Global),
            ItemKind::Type => self.define(NameKind::Type),
            ItemKind::Comdat => self.define(NameKind::Comdat),
            _ => self.advance(),
        }
        if kind == ItemKind::Attributes && self.cursor.kind(0) == TokenKind::Attributes {
            self.define(NameKind::Attributes);
        }
        while !self.cursor.at_item_end() && !self.cursor.at_use_list_order() {
            if kind == ItemKind::Variable {
                if matches!(self.cursor.word(0), "alias" | "ifunc") {
                    kind = ItemKind::Alias;
                }
                self.record_implicit_comdat();
            }
            self.advance();
        }
        self.end_operands();
        kind
    }

    /// Consumes a token, and records it if it is a name.
    #[inline]
    pub fn advance(&mut self) {
        let token = self.cursor.bump();
        let word = token.text(self.cursor.text);
        match token.kind {
            TokenKind::Unclosed => {
                let quote = token.span.start as usize + usize::from(!word.starts_with('"'));
                self.syntax_error(Span::new(quote, quote + 1), SyntaxError::UnclosedString);
            }
            TokenKind::Unknown => self.syntax_error(token.span, SyntaxError::UnexpectedCharacter),
            TokenKind::Close if self.operands.depth() == 0 => {
                self.syntax_error(token.span, SyntaxError::UnopenedBracket);
            }
            _ => {}
        }
        if let Some(kind) = self.operands.feed(token, word) {
            self.name(token, kind, false);
        }
    }

    /// Consumes a token that defines a name.
    pub fn define(&mut self, kind: NameKind) {
        let token = self.cursor.bump();
        self.name(token, kind, true);
    }

    /// A bare `comdat` refers to the comdat with the same name as the global.
    pub fn record_implicit_comdat(&mut self) {
        if self.cursor.word(0) == "comdat" && self.cursor.word(1) != "(" {
            self.name(self.cursor.token(), NameKind::Comdat, false);
        }
    }

    pub fn end_operands(&mut self) {
        if let Some(bracket) = self.operands.unclosed() {
            self.syntax_error(bracket, SyntaxError::UnclosedBracket);
        }
    }

    /// Records only an item's first error, since later ones mostly follow from it.
    pub fn syntax_error(&mut self, span: Span, syntax_error: SyntaxError) {
        let span = self.relative(span);
        self.syntax_error.get_or_insert((span, syntax_error));
    }

    #[inline]
    pub fn relative(&self, span: Span) -> Span {
        Span {
            start: span.start - self.base,
            end: span.end - self.base,
        }
    }

    /// Returns the item's length so far.
    pub fn consumed_len(&self) -> u32 {
        self.cursor.previous.span.end - self.base
    }

    #[inline]
    fn name(&mut self, token: Token, kind: NameKind, defines: bool) {
        let mut span = self.relative(token.span);
        span.end -= u32::from(token.kind == TokenKind::Label);
        self.names.push(NameData {
            span,
            kind,
            defines,
            local: NONE,
        });
    }
}
