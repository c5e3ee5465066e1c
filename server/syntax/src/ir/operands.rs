//! Tells whether `%x` is a type, a value or a label, from where it stands.
//!
//! Commas and brackets divide a statement into operands. The first `%x` of an operand is its type,
//! unless a type came before it or the opcode leaves the type out.

use super::lexer::{Token, TokenKind};
use super::opcode::Shape;
use super::tree::NameKind;
use crate::Span;

#[derive(Default)]
pub(super) struct Operands {
    shape: Option<Shape>,
    expected: Expected,
    open: Vec<Bracket>,
    open_braces: u32,
    /// The previous word makes the next parenthesis this kind of group.
    callee: Group,
}

impl Operands {
    pub fn start(&mut self, shape: Option<Shape>) {
        self.shape = shape;
        self.expected = Expected::Type;
        self.open.clear();
        self.open_braces = 0;
        self.callee = Group::Plain;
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
        let callee = std::mem::take(&mut self.callee);
        match token.kind {
            TokenKind::Local => {
                return Some(
                    match std::mem::replace(&mut self.expected, Expected::Value) {
                        Expected::Type => NameKind::Type,
                        Expected::Value => NameKind::Value,
                        Expected::Label => NameKind::Label,
                        Expected::AddressedLabel => NameKind::AddressedLabel,
                    },
                );
            }
            TokenKind::Global => return Some(NameKind::Global),
            TokenKind::Comdat => return Some(NameKind::Comdat),
            TokenKind::Attributes => return Some(NameKind::Attributes),
            TokenKind::Metadata => return Some(NameKind::Metadata),
            TokenKind::Type => {
                self.expected = match word {
                    "label" => Expected::Label,
                    // In a call it wraps a typed value. In a header it is the type itself.
                    "metadata" if self.shape.is_some() => Expected::Type,
                    _ => Expected::Value,
                }
            }
            TokenKind::Word => match word {
                "to" | "catch" | "filter" | "prefix" | "prologue" | "personality" => {
                    self.expected = Expected::Type;
                }
                "within" | "from" | "target" => self.expected = Expected::Value,
                "blockaddress" => self.callee = Group::BlockAddress,
                "uselistorder_bb" => self.shape = Some(Shape::Phi),
                _ => {}
            },
            TokenKind::Label => self.expected = Expected::Type,
            TokenKind::Comma => self.expected = self.after_comma(),
            TokenKind::Open => self.enter(token.span, word, callee),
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

    fn after_comma(&self) -> Expected {
        match (self.open.last().map(|bracket| bracket.group), self.shape) {
            (Some(Group::Incoming), _) => Expected::Label,
            (Some(Group::BlockAddress), _) => Expected::AddressedLabel,
            (None, Some(Shape::Binary)) => Expected::Value,
            // Outside its brackets, only `uselistorder_bb`, which borrows this shape, has a name.
            (None, Some(Shape::Phi)) => Expected::AddressedLabel,
            _ => Expected::Type,
        }
    }

    fn enter(&mut self, span: Span, bracket: &str, callee: Group) {
        let incoming = bracket == "["
            && self.shape == Some(Shape::Phi)
            && self.open.is_empty()
            && self.expected != Expected::Type;
        let is_brace = bracket == "{";
        self.open_braces += u32::from(is_brace);
        self.open.push(Bracket {
            span,
            is_brace,
            group: if incoming { Group::Incoming } else { callee },
            // Parentheses may be an attribute's, before the type. Other brackets are a type or
            // come after one.
            after: if bracket == "(" {
                self.expected
            } else {
                Expected::Value
            },
        });
        self.expected = if incoming {
            Expected::Value
        } else {
            Expected::Type
        };
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Expected {
    #[default]
    Type,
    Value,
    Label,
    AddressedLabel,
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
    after: Expected,
}
