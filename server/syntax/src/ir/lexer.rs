//! Splits IR into tokens. Every byte lies in exactly one.

use crate::Span;

/// Lexes `span`, which must start at a token. Comments and white space are tokens too.
pub fn tokens(text: &str, span: Span) -> Tokens<'_> {
    Tokens {
        bytes: text.as_bytes(),
        at: span.start as usize,
        end: span.end,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Space,
    Comment,
    /// `%x`, `%7` and `%"a b"` can each be a value, a block or a type.
    Local,
    /// `@g`
    Global,
    /// `$c`
    Comdat,
    /// `#0`
    Attributes,
    /// `#dbg_value`
    DebugRecord,
    /// `!12`
    Metadata,
    /// `!dbg`, `!DILocation`, `!llvm.ident`
    MetadataName,
    /// `^3`
    Summary,
    /// A label (`entry:`) or a field name (`line:`) includes its colon.
    Label,
    /// These are the built-in types: `i32`, `b8`, `ptr`, `label`.
    Type,
    /// This is any other keyword, known or not.
    Word,
    Number,
    String,
    /// A string or a quoted name lacks its closing quote.
    Unclosed,
    /// `( [ { <`
    Open,
    /// `) ] } >`
    Close,
    Comma,
    Equals,
    /// `! * | : ...`
    Punctuation,
    Unknown,
    /// This follows the last token. Only the parser sees it.
    End,
}

impl Token {
    pub fn text(self, text: &str) -> &str {
        self.span.text(text)
    }

    pub fn is_trivia(self) -> bool {
        matches!(self.kind, TokenKind::Space | TokenKind::Comment)
    }
}

#[derive(Clone)]
pub struct Tokens<'t> {
    bytes: &'t [u8],
    at: usize,
    /// The lexer looks past this end, so that a token has the same kind in any span that holds it.
    end: u32,
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let mut token = (self.at < self.end as usize).then(|| self.token())?;
        token.span.end = token.span.end.min(self.end);
        (token.kind != TokenKind::End).then_some(token)
    }
}

/// The lexer may look this many bytes past the end of a token.
pub(super) const MAX_LOOKAHEAD: u32 = 16;

impl<'t> Tokens<'t> {
    /// Leaves out comments and white space.
    pub fn code(self) -> impl Iterator<Item = Token> + Clone + use<'t> {
        self.filter(|token| !token.is_trivia())
    }

    pub(super) fn next_code(&mut self) -> Token {
        loop {
            self.skip_class(SPACE);
            let token = self.token();
            if token.kind != TokenKind::Comment {
                return token;
            }
        }
    }

    #[inline]
    fn token(&mut self) -> Token {
        let start = self.at;
        let kind = match self.bytes.get(start) {
            Some(&first) => {
                self.at += 1;
                self.rest(first, start)
            }
            None => TokenKind::End,
        };
        let span = Span::new(start, self.at);
        Token { kind, span }
    }

    #[inline]
    fn rest(&mut self, first: u8, start: usize) -> TokenKind {
        match first {
            b',' => TokenKind::Comma,
            b'=' => TokenKind::Equals,
            b'(' | b'[' | b'{' | b'<' => TokenKind::Open,
            b')' | b']' | b'}' | b'>' => TokenKind::Close,
            b'*' | b'|' | b':' => TokenKind::Punctuation,
            b'%' => self.name(TokenKind::Local),
            b'@' => self.name(TokenKind::Global),
            b'$' if self.peek() == b'"' => self.name(TokenKind::Comdat),
            b'!' if self.skip_class(DIGIT) => TokenKind::Metadata,
            b'!' if self.skip_class(NAME | BACKSLASH) => TokenKind::MetadataName,
            b'!' => TokenKind::Punctuation,
            b'#' if self.skip_class(DIGIT) => TokenKind::Attributes,
            b'#' if self.skip_class(NAME) => TokenKind::DebugRecord,
            b'^' if self.skip_class(DIGIT) => TokenKind::Summary,
            b'"' if !self.quoted() => TokenKind::Unclosed,
            b'"' if self.eat(b':') => TokenKind::Label,
            b'"' => TokenKind::String,
            b';' => {
                let rest = &self.bytes[self.at..];
                self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                TokenKind::Comment
            }
            b'/' if self.eat(b'*') => self.block_comment(),
            b'+' if self.peek().is_ascii_digit() || self.is_at_special_float() => self.word(start),
            _ if is(first, NAME) => self.word(start),
            _ if is(first, SPACE) => {
                self.skip_class(SPACE);
                TokenKind::Space
            }
            _ => {
                while !first.is_ascii() && !self.peek().is_ascii() {
                    self.at += 1;
                }
                TokenKind::Unknown
            }
        }
    }

    fn name(&mut self, kind: TokenKind) -> TokenKind {
        match self.eat(b'"') {
            true if self.quoted() => kind,
            true => TokenKind::Unclosed,
            false if self.skip_class(DIGIT) || self.skip_class(NAME) => kind,
            false => TokenKind::Unknown,
        }
    }

    fn word(&mut self, start: usize) -> TokenKind {
        self.skip_class(NAME);
        if self.eat(b':') {
            return TokenKind::Label;
        }
        match &self.bytes[start..self.at] {
            [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => {
                if matches!(self.bytes[self.at - 1], b'e' | b'E' | b'p' | b'P') && self.eat(b'+') {
                    self.skip_class(DIGIT);
                }
                TokenKind::Number
            }
            [b'u' | b's' | b'f', b'0', b'x', ..] => TokenKind::Number,
            b"+inf" | b"-inf" | b"+qnan" | b"-qnan" => TokenKind::Number,
            b"+nan" | b"-nan" | b"+snan" | b"-snan" => {
                // A NaN's payload follows in parentheses.
                if self.eat(b'(') {
                    self.skip_class(NAME);
                    self.eat(b')');
                }
                TokenKind::Number
            }
            [b'+', ..] => TokenKind::Unknown,
            [b'$', _, ..] => TokenKind::Comdat,
            [b'i' | b'b', bits @ ..] if !bits.is_empty() && bits.iter().all(u8::is_ascii_digit) => {
                TokenKind::Type
            }
            b"ptr" | b"void" | b"label" | b"float" | b"double" | b"half" | b"bfloat" | b"fp128"
            | b"x86_fp80" | b"ppc_fp128" | b"x86_amx" | b"x86_mmx" | b"token" | b"metadata" => {
                TokenKind::Type
            }
            b"..." => TokenKind::Punctuation,
            _ => TokenKind::Word,
        }
    }

    /// Returns whether an infinity or a NaN follows the sign that was just read.
    fn is_at_special_float(&self) -> bool {
        let names: [&[u8]; 4] = [b"inf", b"nan", b"qnan", b"snan"];
        names.iter().any(|it| self.bytes[self.at..].starts_with(it))
    }

    /// Skips to the closing quote. LLVM lets a string span lines, but a quote that was just typed
    /// must not swallow the rest of the file, so a line that looks like a top-level item ends the
    /// string.
    fn quoted(&mut self) -> bool {
        const TOP_LEVEL: [&[u8]; 6] = [b"}\n", b"}\r", b"@", b"!", b"define ", b"declare "];
        while let Some(found) = memchr::memchr2(b'"', b'\n', &self.bytes[self.at..]) {
            self.at += found;
            let rest = &self.bytes[self.at + 1..];
            if self.eat(b'"') {
                return true;
            } else if TOP_LEVEL.iter().any(|start| rest.starts_with(start)) {
                return false;
            }
            self.at += 1;
        }
        self.at = self.bytes.len();
        false
    }

    fn block_comment(&mut self) -> TokenKind {
        let Some(found) = memchr::memmem::find(&self.bytes[self.at..], b"*/") else {
            self.at = self.bytes.len();
            return TokenKind::Unknown;
        };
        self.at += found + 2;
        TokenKind::Comment
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn skip_class(&mut self, class: u8) -> bool {
        let start = self.at;
        let mut at = start;
        while at < self.bytes.len() && CLASSES[self.bytes[at] as usize] & class != 0 {
            at += 1;
        }
        self.at = at;
        at > start
    }
}

/// Returns whether an unquoted name can contain this byte.
pub(super) fn is_name_byte(byte: u8) -> bool {
    is(byte, NAME)
}

const SPACE: u8 = 1;
const DIGIT: u8 = 2;
const NAME: u8 = 4;
const BACKSLASH: u8 = 8;

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            0 | b' ' | b'\t' | b'\n' | b'\r' => SPACE,
            b'0'..=b'9' => DIGIT | NAME,
            b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'$' | b'.' | b'_' => NAME,
            b'\\' => BACKSLASH,
            _ => 0,
        };
        byte += 1;
    }
    classes
};
