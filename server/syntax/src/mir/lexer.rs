//! Splits one line of MIR into tokens, by the rules of LLVM's `MILexer`.

use super::{Name, NameKind, Role};
use crate::Span;

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    Name(Name),
    /// An opcode, a keyword or a type.
    Word,
    Punctuation(u8),
    /// A number, a string or an external symbol.
    Literal,
}

/// The names that are a prefix and a number, and what the name after that number refers to.
const NUMBERED: [(&str, NameKind, Option<NameKind>); 6] = [
    ("%bb.", NameKind::Block, Some(NameKind::IrBlock)),
    ("bb.", NameKind::Block, Some(NameKind::IrBlock)),
    ("%stack.", NameKind::StackSlot, Some(NameKind::IrValue)),
    ("%fixed-stack.", NameKind::FixedStackSlot, None),
    ("%const.", NameKind::Constant, None),
    ("%jump-table.", NameKind::JumpTable, None),
];

const NAMED: [(&str, NameKind); 4] = [
    ("%subreg.", NameKind::SubregisterIndex),
    ("%ir-block.", NameKind::IrBlock),
    ("%ir.", NameKind::IrValue),
    ("@", NameKind::Global),
];

/// Returns whether `%name` is a named virtual register, even with a subregister index after it.
pub fn is_register_name(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_ascii_digit())
        && name.bytes().all(is_register_byte)
        && !matches!(name, "bb" | "ir" | "ir-block" | "subreg")
}

/// Replaces the contents of `tokens` with the tokens of `line`. Comments are left out. `is_ir` says
/// that the line is a constant of IR.
pub(super) fn lex(text: &str, line: Span, is_ir: bool, tokens: &mut Vec<Token>) {
    tokens.clear();
    let mut lexer = Lexer {
        bytes: &text.as_bytes()[..line.end as usize],
        at: line.start as usize,
        is_ir,
        tokens,
    };
    while lexer.at < lexer.bytes.len() {
        lexer.token();
    }
}

impl Token {
    pub fn name(&self) -> Option<Name> {
        match self.kind {
            TokenKind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn is(&self, punctuation: u8) -> bool {
        self.kind == TokenKind::Punctuation(punctuation)
    }
}

struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Backticks enclose IR, in which `%` starts the name of a type.
    is_ir: bool,
    tokens: &'a mut Vec<Token>,
}

impl Lexer<'_> {
    fn token(&mut self) {
        let start = self.at;
        let first = self.bytes[start];
        self.is_ir ^= first == b'`';
        if self.is_ir && first == b'%' {
            return self.quotable_name(NameKind::IrType, 1);
        }
        if matches!(first, b'%' | b'b' | b'@') && self.prefixed_name() {
            return;
        }
        self.at += 1;
        let next = self.bytes.get(self.at).copied().unwrap_or(b' ');
        let kind = match first {
            b' ' | b'\t' => return,
            b';' => return self.at = self.bytes.len(),
            b'/' if next == b'*' => return self.skip_past(b"*/"),
            b'%' if is_register_byte(next) => return self.virtual_register(start),
            b'$' if is_register_byte(next) => {
                self.skip(is_register_byte);
                return self.name(NameKind::PhysicalRegister, start, start + 1);
            }
            b'!' if next.is_ascii_digit() => {
                self.skip(|it| it.is_ascii_digit());
                return self.name(NameKind::Metadata, start, start + 1);
            }
            b'"' => {
                self.skip_past(b"\"");
                TokenKind::Literal
            }
            b'&' | b'!' | b'0'..=b'9' | 0x80.. => {
                self.skip(|it| is_identifier_byte(it) || !it.is_ascii());
                TokenKind::Literal
            }
            b'<' if self.bytes[start..].starts_with(b"<mcsymbol ") => {
                self.skip_past(b">");
                TokenKind::Literal
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                self.skip(is_identifier_byte);
                TokenKind::Word
            }
            _ => TokenKind::Punctuation(first),
        };
        let span = Span::new(start, self.at);
        self.tokens.push(Token { kind, span });
    }

    /// Reads a name that has one of the known prefixes, and returns whether there is one.
    fn prefixed_name(&mut self) -> bool {
        let start = self.at;
        let rest = &self.bytes[start..];
        for (prefix, kind, suffix) in NUMBERED {
            if let Some([b'0'..=b'9', ..]) = rest.strip_prefix(prefix.as_bytes()) {
                self.at += prefix.len();
                self.skip(|it| it.is_ascii_digit());
                self.name(kind, start, start + prefix.len());
                if let Some(kind) = suffix {
                    self.suffix(b'.', kind);
                }
                return true;
            }
        }
        let Some((prefix, kind)) = NAMED.iter().find(|it| rest.starts_with(it.0.as_bytes())) else {
            return false;
        };
        self.quotable_name(*kind, prefix.len());
        true
    }

    fn quotable_name(&mut self, kind: NameKind, prefix_length: usize) {
        let start = self.at;
        self.at += prefix_length;
        match self.bytes.get(self.at) {
            Some(b'"') => {
                self.at += 1;
                self.skip_past(b"\"");
            }
            _ => self.skip(is_identifier_byte),
        }
        self.name(kind, start, start + prefix_length);
    }

    fn virtual_register(&mut self, start: usize) {
        match self.bytes[self.at].is_ascii_digit() {
            true => self.skip(|it| it.is_ascii_digit()),
            false => self.skip(is_register_byte),
        }
        self.name(NameKind::VirtualRegister, start, start + 1);
        self.suffix(b'.', NameKind::SubregisterIndex);
        self.suffix(b':', NameKind::RegisterClass);
    }

    /// Reads `separator` and the name after it, if they come next.
    fn suffix(&mut self, separator: u8, kind: NameKind) {
        let rest = &self.bytes[self.at..];
        // Only the colon before a register class may have spaces around it.
        let name = match (rest, rest.trim_ascii_start(), separator) {
            ([b'.', name @ ..], _, b'.') => name,
            (_, [b':', name @ ..], b':') => name.trim_ascii_start(),
            _ => return,
        };
        if name.first().copied().is_some_and(is_identifier_byte) {
            self.at = self.bytes.len() - name.len();
            let start = self.at;
            self.skip(is_identifier_byte);
            self.name(kind, start, start);
        }
    }

    fn name(&mut self, kind: NameKind, start: usize, id: usize) {
        let span = Span::new(start, self.at);
        let name = Name {
            id: Span::new(id, self.at),
            ..Name::bare(kind, Role::Use, span)
        };
        let kind = TokenKind::Name(name);
        self.tokens.push(Token { kind, span });
    }

    fn skip(&mut self, is_part: impl Fn(u8) -> bool) {
        let rest = self.bytes[self.at..].iter();
        self.at += rest.take_while(|&&it| is_part(it)).count();
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = memchr::memmem::find(&self.bytes[self.at..], end);
        self.at = found.map_or(self.bytes.len(), |it| self.at + it + end.len());
    }
}

fn is_identifier_byte(byte: u8) -> bool {
    is_register_byte(byte) || byte == b'.'
}

fn is_register_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$')
}
