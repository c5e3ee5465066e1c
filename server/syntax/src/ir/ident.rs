//! Defines `Ident`, a name without its quoting and escapes: `%x` and `%"\78"` are equal.

use std::borrow::Cow;
use std::fmt;

use super::lexer::is_name_byte;

/// An identifier is displayed as LLVM prints it, without a sigil.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ident<'t> {
    Number(u32),
    /// Escapes can spell bytes that are not UTF-8.
    Named(Cow<'t, [u8]>),
}

impl<'t> Ident<'t> {
    /// Reads a name with its sigil: `%x`, `@"a b"`, `!12`.
    pub fn parse(spelling: &'t str) -> Self {
        Self::bare(spelling.get(1..).unwrap_or(""))
    }

    /// Reads a name that has no sigil, as a label is spelled.
    pub fn bare(spelling: &'t str) -> Self {
        match spelling.as_bytes() {
            [b'"', inner @ .., b'"'] => Self::Named(unescape(inner)),
            bytes @ [b'0'..=b'9', ..] => match spelling.parse() {
                Ok(number) => Self::Number(number),
                Err(_) => Self::Named(bytes.into()),
            },
            bytes => Self::Named(bytes.into()),
        }
    }

    pub fn into_owned(self) -> Ident<'static> {
        match self {
            Self::Number(number) => Ident::Number(number),
            Self::Named(name) => Ident::Named(name.into_owned().into()),
        }
    }

    pub fn number(&self) -> Option<u32> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Named(_) => None,
        }
    }

    pub fn starts_with(&self, prefix: &str) -> bool {
        matches!(self, Self::Named(name) if name.starts_with(prefix.as_bytes()))
    }

    /// Returns the name without quotes or escapes.
    pub fn plain(&self) -> Cow<'_, str> {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Named(name) => String::from_utf8_lossy(name),
        }
    }
}

impl fmt::Display for Ident<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Number(number) => return write!(out, "{number}"),
            Self::Named(name) => name,
        };
        let bare = name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|&byte| is_name_byte(byte) && byte != b'$');
        let quote = if bare { "" } else { "\"" };
        out.write_str(quote)?;
        for &byte in name.iter() {
            match byte {
                b'\\' => out.write_str("\\\\")?,
                b' '..=b'~' if byte != b'"' => write!(out, "{}", byte as char)?,
                _ => write!(out, "\\{byte:02X}")?,
            }
        }
        out.write_str(quote)
    }
}

fn unescape(mut rest: &[u8]) -> Cow<'_, [u8]> {
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let hex = |digit: &u8| (*digit as char).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, tail) = match rest {
            [] => return bytes.into(),
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..]
                if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() =>
            {
                (hex(high) * 16 + hex(low), tail)
            }
            [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}
