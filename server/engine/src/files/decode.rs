//! Converts the bytes of a file to text, and back.

use std::fmt::Write;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// The encoding of a file. A file without a byte order mark is UTF-8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// Returns the bytes of a file in this encoding, with its byte order mark.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithBom => format!("\u{feff}{text}").into(),
            Encoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// The error is a clause that says why the bytes are not text.
pub(super) fn decode(bytes: &[u8], is_ir: bool) -> Result<(String, Encoding), String> {
    // NUL is valid UTF-8, so such a file would decode, and then fail to parse for no visible
    // reason.
    if matches!(
        bytes,
        [1..=0x7F, 0, 1..=0x7F, 0, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..]
    ) {
        return Err("it looks like UTF-16 without a byte order mark: save it as UTF-8".to_owned());
    }
    let (text, used, is_malformed) = UTF_8.decode(bytes);
    let (encoding, content) = match bytes.strip_prefix("\u{feff}".as_bytes()) {
        Some(rest) => (Encoding::Utf8WithBom, rest),
        None if used == UTF_16LE => (Encoding::Utf16Le, bytes),
        None if used == UTF_16BE => (Encoding::Utf16Be, bytes),
        None => (Encoding::Utf8, bytes),
    };
    if !is_malformed {
        Ok((text.into_owned(), encoding))
    } else if is_ir && used == UTF_8 {
        Ok((escape_invalid_bytes(content), encoding))
    } else {
        let valid = text.split(char::REPLACEMENT_CHARACTER).next();
        let (line, name) = (valid.unwrap_or_default().split('\n').count(), used.name());
        Err(format!(
            "line {line} is not valid {name}: save the file as UTF-8"
        ))
    }
}

/// LLVM reads IR as bytes, so each byte that is not UTF-8 is written as an escape such as `\E9`.
/// In a string LLVM reads that as the same byte, and in a comment it skips it.
fn escape_invalid_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        // An unpaired backslash stands for itself, and must not pair up with that of the escape.
        let backslashes = text.len() - text.trim_end_matches('\\').len();
        if backslashes % 2 == 1 && !chunk.invalid().is_empty() {
            text.push('\\');
        }
        for byte in chunk.invalid() {
            _ = write!(text, "\\{byte:02X}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_is_recognised_and_written_back() {
        use Encoding::*;
        for encoding in [Utf8, Utf8WithBom, Utf16Le, Utf16Be] {
            let text = "# café\r\nsroa\r\n".to_owned();
            assert_eq!(decode(&encoding.encode(&text), false), Ok((text, encoding)));
        }
    }
}
