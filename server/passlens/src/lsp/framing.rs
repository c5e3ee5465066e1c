//! Reads and writes framed LSP messages, and recovers after a malformed one.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;

const LENGTH: &str = "content-length:";

/// Returns the next message or its JSON error, and `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<serde_json::Result<Value>> {
    let length = read_headers(input)?;
    // The initial capacity is limited, since the declared length may be wrong.
    let mut body = Vec::with_capacity(length.min(1 << 26) as usize);
    if (input.take(length).read_to_end(&mut body).ok()? as u64) < length {
        return None;
    }
    Some(
        serde_json::from_slice(&body)
            .or_else(|_| serde_json::from_str(&replace_invalid_unicode(&body))),
    )
}

pub fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(&body)?;
    output.flush()
}

/// Skips everything up to the blank line after a valid `Content-Length`, and returns that length.
fn read_headers(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once(LENGTH) {
            length = value.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
}

/// Editors send the invalid bytes and lone surrogates of a buffer unchanged. Each becomes U+FFFD,
/// so that the document is not lost.
fn replace_invalid_unicode(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut valid = String::with_capacity(text.len());
    let mut rest = &*text;
    while let Some(at) = rest.find('\\') {
        valid += &rest[..at];
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ if rest.starts_with("\\\\") => (2, None),
            _ => (1, None),
        };
        valid += replacement.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    valid + rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reading_resumes_after_garbage_and_false_lengths() {
        let mut input: &[u8] = b"junk\r\n\r\nContent-Length: x\r\n\r\n{}\
            Content-Length: 3\r\n\r\n[1, 2]\
            content-length: 1\r\nX-Other: a\r\n\r\n7\
            Content-Length: 99999999999999\r\n\r\n{";
        assert!(read(&mut input).unwrap().is_err());
        assert_eq!(read(&mut input).unwrap().unwrap(), json!(7));
        assert!(read(&mut input).is_none());
    }

    #[test]
    fn lone_surrogates_and_stray_bytes_are_replaced() {
        let body = b"\"\\ud83d\\ude00 \\ud83d \\\\ud83d \xe9\"";
        let valid: Value = serde_json::from_str(&replace_invalid_unicode(body)).unwrap();
        assert_eq!(valid, json!("😀 \u{FFFD} \\ud83d \u{FFFD}"));
    }
}
