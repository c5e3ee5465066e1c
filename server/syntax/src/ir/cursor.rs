//! Gives the parser three tokens of lookahead, and recognizes where items and statements start.

use super::data::ItemKind;
use super::lexer::{MAX_LOOKAHEAD, Token, TokenKind, Tokens, tokens};
use super::opcode::{is_opcode, is_tail_marker};
use crate::Span;

pub(super) struct Cursor<'t> {
    pub text: &'t str,
    rest: Tokens<'t>,
    window: [Token; 3],
    pub previous: Token,
    /// These are the item's tokens so far, each followed by a byte that UTF-8 never has.
    pub consumed: Vec<u8>,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str, at: u32) -> Self {
        let mut rest = tokens(text, Span::new(at as usize, text.len()));
        let window = [rest.next_code(), rest.next_code(), rest.next_code()];
        Self {
            text,
            rest,
            window,
            previous: window[0],
            consumed: Vec::new(),
        }
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.window[0]
    }

    #[inline]
    pub fn kind(&self, ahead: usize) -> TokenKind {
        self.window[ahead].kind
    }

    #[inline]
    pub fn word(&self, ahead: usize) -> &'t str {
        self.window[ahead].text(self.text)
    }

    #[inline]
    pub fn bump(&mut self) -> Token {
        self.previous = self.window[0];
        let bytes = &self.text.as_bytes()[self.previous.span.range()];
        self.consumed.extend_from_slice(bytes);
        self.consumed.push(0xFF);
        self.window = [self.window[1], self.window[2], self.rest.next_code()];
        self.previous
    }

    /// Returns the first offset whose byte cannot have affected the parse so far.
    pub fn lookahead_end(&self) -> u32 {
        self.window[2].span.end + MAX_LOOKAHEAD
    }

    /// Returns the kind of item that starts here, even inside a body that was not closed.
    #[inline]
    pub fn item_start(&self) -> Option<ItemKind> {
        if self.kind(0) == TokenKind::Word {
            return match self.word(0) {
                "define" => Some(ItemKind::Definition),
                "declare" => Some(ItemKind::Declaration),
                "attributes" => Some(ItemKind::Attributes),
                "source_filename" => Some(ItemKind::Header),
                "target" if self.kind(1) == TokenKind::Word => Some(ItemKind::Header),
                "module" if self.word(1) == "asm" => Some(ItemKind::Asm),
                _ => None,
            };
        }
        if self.kind(1) != TokenKind::Equals {
            return None;
        }
        match self.kind(0) {
            TokenKind::Global => Some(ItemKind::Variable),
            TokenKind::Local if self.word(2) == "type" => Some(ItemKind::Type),
            TokenKind::Comdat => Some(ItemKind::Comdat),
            TokenKind::Metadata => Some(ItemKind::Metadata),
            TokenKind::MetadataName => Some(ItemKind::NamedMetadata),
            TokenKind::Summary => Some(ItemKind::Summary),
            _ => None,
        }
    }

    #[inline]
    pub fn at_item_end(&self) -> bool {
        self.kind(0) == TokenKind::End || self.item_start().is_some()
    }

    pub fn at_use_list_order(&self) -> bool {
        matches!(self.word(0), "uselistorder" | "uselistorder_bb")
    }

    /// Returns whether a label or a statement starts here. `nested` says that a bracket is open.
    #[inline]
    pub fn at_statement(&self, nested: bool) -> bool {
        match self.kind(0) {
            TokenKind::Local => self.kind(1) == TokenKind::Equals,
            TokenKind::DebugRecord => true,
            TokenKind::Label => !nested || self.is_alone_on_its_line(),
            TokenKind::Word => {
                let word = self.word(0);
                (is_opcode(word) && !self.at_constant_expression() && !self.at_float_class())
                    || is_tail_marker(word)
                    || word == "uselistorder"
            }
            _ => false,
        }
    }

    /// Tells a block's label after an unclosed bracket from a field such as `line: 3`.
    fn is_alone_on_its_line(&self) -> bool {
        let [label, next, _] = self.window.map(|token| token.span);
        self.text[..label.start as usize].ends_with('\n')
            && self.text[label.end as usize..next.start as usize].contains('\n')
    }

    /// In `nofpclass(nan sub)`, `sub` stands for subnormal numbers.
    fn at_float_class(&self) -> bool {
        self.word(0) == "sub"
            && matches!(self.kind(1), TokenKind::Word | TokenKind::Close)
            && !matches!(self.word(1), "nuw" | "nsw" | "}")
    }

    /// After its flags, a constant expression has a parenthesis where an instruction has a type.
    fn at_constant_expression(&self) -> bool {
        const MAX_FLAGS: usize = 4;
        let mut rest = self.rest.clone();
        let ahead = self.window[1..].iter().copied();
        for token in ahead
            .chain(std::iter::repeat_with(|| rest.next_code()))
            .take(MAX_FLAGS + 1)
        {
            match token.text(self.text) {
                "(" | "inrange" => return true,
                "inbounds" | "nuw" | "nusw" | "nsw" | "exact" => {}
                _ => break,
            }
        }
        false
    }
}
