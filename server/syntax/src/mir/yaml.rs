//! Reads the part of YAML that MIR files use: documents, top-level keys, and nested scalars.

use memchr::memchr2;

use crate::Span;

pub(super) struct Document {
    /// The document with its markers.
    pub span: Span,
    /// The text between the markers.
    content: Span,
}

/// A top-level key and its value.
pub(super) struct Entry {
    pub key: Span,
    /// From the colon to the end of the value's last line that is neither blank nor a comment.
    pub value: Span,
    /// Where the next key, or the end of the document, is.
    limit: u32,
}

/// A piece of a nested value.
#[derive(Clone, Copy)]
pub(super) enum Event {
    /// A `{`, or the dash of a sequence's element.
    Start(u32),
    /// The offset is just after a `}` or a `]`.
    End(u32),
    Key(Span),
    /// The span excludes the quotes.
    Scalar(Span),
}

/// Returns the lines of `span`, without their line breaks.
pub(super) fn lines(text: &str, span: Span) -> impl Iterator<Item = Span> {
    let (mut start, end) = (span.start as usize, span.end as usize);
    std::iter::from_fn(move || {
        let rest = text.as_bytes().get(start..end)?;
        let length = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = Span::new(start, start + length);
        start += length + 1 + usize::from(rest[length..].starts_with(b"\r\n"));
        Some(line)
    })
}

pub(super) fn documents(text: &str) -> Vec<Document> {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut documents = Vec::new();
    let mut open: Option<Document> = None;
    for line in lines(text, Span::new(start, text.len())) {
        let is_marker = |marker| {
            let rest = line.text(text).strip_prefix(marker);
            rest.is_some_and(|it| it.is_empty() || it.starts_with([' ', '\t']))
        };
        if is_marker("---") {
            let content = Span {
                start: line.start + 3,
                ..line
            };
            documents.extend(open.replace(Document {
                span: line,
                content,
            }));
        } else if is_marker("...") {
            documents.extend(open.take().map(|it| Document {
                span: it.span.cover(line),
                ..it
            }));
        } else if let Some(document) = &mut open {
            document.span.end = line.end;
            document.content.end = line.end;
        } else if indentation(line.text(text)).is_some() {
            open = Some(Document {
                span: line,
                content: line,
            });
        }
    }
    documents.extend(open);
    documents
}

impl Document {
    /// Returns the lines below the `|`, if the whole document is a block scalar.
    pub fn block_scalar(&self, text: &str) -> Option<Span> {
        let mut lines = lines(text, self.content);
        let header = lines.find(|it| indentation(it.text(text)).is_some())?;
        if !header.text(text).trim_start().starts_with('|') {
            return None;
        }
        let mut first_indentation = None;
        let is_inside = |line: &Span| {
            let line = line.text(text);
            let width = line.len() - line.trim_start_matches([' ', '\t']).len();
            if width == line.len() {
                return true;
            }
            let is_outdented = width < *first_indentation.get_or_insert(width);
            width > 0 && !(is_outdented && line[width..].starts_with('#'))
        };
        let scalar = lines.take_while(is_inside).reduce(Span::cover);
        Some(scalar.unwrap_or(Span::empty(header.end)))
    }

    /// Returns the keys that are indented no further than the first.
    pub fn entries(&self, text: &str) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut top = None;
        for line in lines(text, self.content) {
            let Some(width) = indentation(line.text(text)) else {
                continue;
            };
            let content = line.text(text)[width..].trim_end();
            let start = line.start as usize + width;
            let end = (start + content.len()) as u32;
            match key_length(content).filter(|_| width <= *top.get_or_insert(width)) {
                Some((length, colon)) => {
                    if let Some(previous) = entries.last_mut() {
                        previous.limit = line.start - 1;
                    }
                    entries.push(Entry {
                        key: Span::new(start, start + length),
                        value: Span::new(start + colon + 1, end as usize),
                        limit: self.content.end,
                    });
                }
                None => entries
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.value.end = end),
            }
        }
        entries
    }
}

impl Entry {
    /// Returns the lines below the key, including the blank lines at their end.
    pub fn lines_below(&self, text: &str) -> Span {
        let all = Span {
            start: self.value.start,
            end: self.limit,
        };
        let is_content = |it: &Span| it.end <= self.value.end || it.text(text).trim().is_empty();
        let below = lines(text, all).skip(1).take_while(is_content);
        let below = below.reduce(Span::cover);
        below.unwrap_or(Span::empty(self.value.end))
    }

    pub fn events(&self, text: &str) -> Vec<Event> {
        let bytes = &text.as_bytes()[..self.value.end as usize];
        let is_blank = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
        let line_end =
            |at: usize| memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |it| at + it);
        let mut events = Vec::new();
        let mut depth = 0u32;
        let mut at = self.value.start as usize;
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            match byte {
                b'#' => at = line_end(start),
                b'{' | b'[' => {
                    depth += 1;
                    events.extend((byte == b'{').then_some(Event::Start(start as u32)));
                }
                b'}' | b']' => {
                    depth = depth.saturating_sub(1);
                    events.push(Event::End(at as u32));
                }
                b'-' if is_blank(at) => events.push(Event::Start(start as u32)),
                b'\'' | b'"' => {
                    at = closing_quote(bytes, start);
                    events.push(Event::Scalar(Span::new(start + 1, at)));
                    at += usize::from(bytes.get(at) == Some(&byte));
                }
                b',' | b':' => {}
                _ if byte.is_ascii_whitespace() => {}
                _ => {
                    let ends = |&at: &usize| match bytes[at] {
                        b'\n' | b'\r' => true,
                        b':' => is_blank(at + 1),
                        b'#' => is_blank(at - 1),
                        b',' | b'}' | b']' => depth > 0,
                        _ => false,
                    };
                    at = (at..bytes.len()).find(ends).unwrap_or(bytes.len());
                    let span = Span::new(start, start + bytes[start..at].trim_ascii_end().len());
                    events.push(match bytes.get(at) {
                        Some(b':') => Event::Key(span),
                        _ => Event::Scalar(span),
                    });
                }
            }
        }
        events
    }
}

/// Returns the value of a scalar whose span excludes its quotes.
pub(super) fn unquoted(text: &str, scalar: Span) -> String {
    let written = scalar.text(text);
    match text[..scalar.start as usize].bytes().next_back() {
        Some(b'\'') => written.replace("''", "'"),
        Some(b'"') => unescaped(written),
        _ => written.to_owned(),
    }
}

fn unescaped(mut rest: &str) -> String {
    let mut value = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        value.push_str(before);
        let digits = after.strip_prefix('x').and_then(|it| it.get(..2));
        let code = digits.and_then(|it| u8::from_str_radix(it, 16).ok());
        let mut characters = after.chars();
        let escaped = characters.next();
        value.extend(code.map(char::from).or(escaped));
        rest = code.map_or(characters.as_str(), |_| &after[3..]);
    }
    value + rest
}

/// Returns the offset of the quote that closes the one at `start`, or else the end of its line.
fn closing_quote(bytes: &[u8], start: usize) -> usize {
    let quote = bytes[start];
    let mut at = start + 1;
    loop {
        match bytes[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [b'\'', b'\'', ..] if quote == b'\'' => at += 2,
            [b'\\', b'"' | b'\\', ..] if quote == b'"' => at += 2,
            [byte, ..] if byte == quote => return at,
            _ => at += 1,
        }
    }
}

/// Returns `None` for a blank line or a comment.
fn indentation(line: &str) -> Option<usize> {
    let content = line.trim_start_matches([' ', '\t']);
    let is_content = !content.trim().is_empty() && !content.starts_with('#');
    is_content.then_some(line.len() - content.len())
}

/// Returns the length of the key that starts `line`, and the offset of its colon.
fn key_length(line: &str) -> Option<(usize, usize)> {
    let is_key = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_';
    let length = line.bytes().take_while(is_key).count();
    let rest = line[length..].trim_start_matches(' ').strip_prefix(':')?;
    let is_separated = rest.is_empty() || rest.starts_with([' ', '\t']);
    (length > 0 && is_separated).then_some((length, line.len() - rest.len() - 1))
}
