//! Tells whether `%x` is a type, a value or a label, from where it stands.
//!
//! Commas and brackets divide a statement into operands. The first `%x` of an operand is its type,
//! unless a type came before it or the opcode leaves the type out.

use super::data::NameKind;
use std::mem;

use super::lexer::{Token, TokenKind};
use super::opcode::OperandLayout;
use crate::Span;

#[derive(Default)]
pub(super) struct OperandClassifier {
    layout: Option<OperandLayout>,
    /// The next `%x` is this kind of name.
    expected: NameKind,
    open: Vec<Bracket>,
    open_braces: u32,
    /// The previous word makes the next parenthesis this kind of group.
    next_group: Group,
}

impl OperandClassifier {
    pub fn start(&mut self, layout: Option<OperandLayout>) {
        self.layout = layout;
        self.expected = NameKind::Type;
        self.open.clear();
        self.open_braces = 0;
        self.next_group = Group::Plain;
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn in_braces(&self) -> bool {
        self.open_braces > 0
    }

    pub fn unclosed(&self) -> Option<Span> {
        self.open.last().map(|bracket| bracket.span)
    }

    /// Consumes the next token, and returns which kind of name it is, if it is one.
    #[inline]
    pub fn feed(&mut self, token: Token, word: &str) -> Option<NameKind> {
        let next_group = mem::take(&mut self.next_group);
        match token.kind {
            TokenKind::Local => return Some(mem::replace(&mut self.expected, NameKind::Value)),
            TokenKind::Global => return Some(NameKind::Global),
            TokenKind::Comdat => return Some(NameKind::Comdat),
            TokenKind::Attributes => return Some(NameKind::Attributes),
            TokenKind::Metadata => return Some(NameKind::Metadata),
            TokenKind::Type => {
                self.expected = match word {
                    "label" => NameKind::Label,
                    // In a call it wraps a typed value. In a header it is the type itself.
                    "metadata" if self.layout.is_some() => NameKind::Type,
                    _ => NameKind::Value,
                }
            }
            TokenKind::Word => match word {
                "to" | "catch" | "filter" | "prefix" | "prologue" | "personality" => {
                    self.expected = NameKind::Type;
                }
                "within" | "from" | "target" => self.expected = NameKind::Value,
                "blockaddress" => self.next_group = Group::BlockAddress,
                "uselistorder_bb" => self.layout = Some(OperandLayout::Phi),
                _ => {}
            },
            TokenKind::Label => self.expected = NameKind::Type,
            TokenKind::Comma => self.expected = self.after_comma(),
            TokenKind::Open => self.enter(token.span, word, next_group),
            TokenKind::Close => {
                if let Some(bracket) = self.open.pop() {
                    self.expected = bracket.after;
                    self.open_braces -= u32::from(bracket.is_brace);
                }
            }
            _ => {}
        }
        None
    }

    fn after_comma(&self) -> NameKind {
        match (self.open.last().map(|bracket| bracket.group), self.layout) {
            (Some(Group::Incoming), _) => NameKind::Label,
            (Some(Group::BlockAddress), _) => NameKind::AddressedLabel,
            (None, Some(OperandLayout::Binary)) => NameKind::Value,
            // Outside its brackets, only `uselistorder_bb`, which borrows this layout, has a name.
            (None, Some(OperandLayout::Phi)) => NameKind::AddressedLabel,
            _ => NameKind::Type,
        }
    }

    fn enter(&mut self, span: Span, bracket: &str, next_group: Group) {
        let incoming = bracket == "["
            && self.layout == Some(OperandLayout::Phi)
            && self.open.is_empty()
            && self.expected != NameKind::Type;
        let is_brace = bracket == "{";
        self.open_braces += u32::from(is_brace);
        self.open.push(Bracket {
            span,
            is_brace,
            group: if incoming {
                Group::Incoming
            } else {
                next_group
            },
            // Parentheses may be an attribute's, before the type. Other brackets are a type or
            // come after one.
            after: if bracket == "(" {
                self.expected
            } else {
                NameKind::Value
            },
        });
        self.expected = if incoming {
            NameKind::Value
        } else {
            NameKind::Type
        };
    }
}

#[derive(Clone, Copy, Default)]
enum Group {
    #[default]
    Plain,
    /// A phi's `[ value, label ]`.
    Incoming,
    BlockAddress,
}

struct Bracket {
    span: Span,
    is_brace: bool,
    group: Group,
    after: NameKind,
}
