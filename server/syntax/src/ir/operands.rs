//! Tells whether `%x` is a type, a value or a label, from where it stands.
//!
//! Commas and brackets divide a statement into operands. The first `%x` of an operand is its type,
//! unless a type came before it or the opcode leaves the type out.

use super::data::NameKind;
use super::lexer::{Token, TokenKind};
use super::opcode::OperandLayout;
use crate::Span;

#[derive(Default)]
pub(super) struct OperandClassifier {
    layout: Option<OperandLayout>,
    expected: Expected,
    open: Vec<Bracket>,
    open_braces: u32,
    /// The previous word makes the next parenthesis this kind of group.
    next_group: Group,
}

impl OperandClassifier {
    pub fn start(&mut self, layout: Option<OperandLayout>) {
        self.layout = layout;
        self.expected = Expected::Type;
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
        let next_group = std::mem::take(&mut self.next_group);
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
                    "metadata" if self.layout.is_some() => Expected::Type,
                    _ => Expected::Value,
                }
            }
            TokenKind::Word => match word {
                "to" | "catch" | "filter" | "prefix" | "prologue" | "personality" => {
                    self.expected = Expected::Type;
                }
                "within" | "from" | "target" => self.expected = Expected::Value,
                "blockaddress" => self.next_group = Group::BlockAddress,
                "uselistorder_bb" => self.layout = Some(OperandLayout::Phi),
                _ => {}
            },
            TokenKind::Label => self.expected = Expected::Type,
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

    fn after_comma(&self) -> Expected {
        match (self.open.last().map(|bracket| bracket.group), self.layout) {
            (Some(Group::Incoming), _) => Expected::Label,
            (Some(Group::BlockAddress), _) => Expected::AddressedLabel,
            (None, Some(OperandLayout::Binary)) => Expected::Value,
            // Outside its brackets, only `uselistorder_bb`, which borrows this layout, has a name.
            (None, Some(OperandLayout::Phi)) => Expected::AddressedLabel,
            _ => Expected::Type,
        }
    }

    fn enter(&mut self, span: Span, bracket: &str, next_group: Group) {
        let incoming = bracket == "["
            && self.layout == Some(OperandLayout::Phi)
            && self.open.is_empty()
            && self.expected != Expected::Type;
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
