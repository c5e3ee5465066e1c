//! Builds Markdown in which names from the IR are always escaped.
//!
//! No method takes markup, so a function named `@"[a](command:b)"` cannot become a link.

use std::fmt::{self, Write};
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Markdown {
    /// The text for editors that render `<details>`.
    folded: String,
    /// The text for editors that render Markdown without HTML.
    flat: String,
    /// The text for editors that render no Markdown.
    plain: String,
}

/// Returns the address by which Markdown links to a file.
pub fn file_link(path: &Path) -> String {
    format!("file://{}", percent_encode(&path.to_string_lossy(), b"/"))
}

impl Markdown {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn is_empty(&self) -> bool {
        self.flat.is_empty()
    }

    pub fn render(&self, html: bool) -> &str {
        if html { &self.folded } else { &self.flat }.trim_end()
    }

    pub fn plain(&self) -> &str {
        self.plain.trim_end()
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.push(&escape(text), &one_line(text))
    }

    /// Writes one of passlens's own sentences, in which backticks mark code. Names from the IR must
    /// go through [`Self::code`] instead.
    pub fn prose(&mut self, text: &str) -> &mut Self {
        for (index, part) in text.split('`').enumerate() {
            match index % 2 {
                0 => self.text(part),
                _ => self.code(part),
            };
        }
        self
    }

    pub fn bold(&mut self, text: &str) -> &mut Self {
        self.push(&format!("**{}**", escape(text)), &one_line(text))
    }

    pub fn italic(&mut self, text: &str) -> &mut Self {
        self.push(&format!("*{}*", escape(text)), &one_line(text))
    }

    pub fn code(&mut self, code: &str) -> &mut Self {
        self.push(&code_span(code), &one_line(code))
    }

    /// Writes each name as code, with commas between them.
    pub fn codes(&mut self, codes: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        for (index, code) in codes.into_iter().enumerate() {
            self.text(if index == 0 { "" } else { ", " })
                .code(code.as_ref());
        }
        self
    }

    /// Writes the first `most` names as code, and counts the rest.
    pub fn codes_up_to(&mut self, codes: &[impl AsRef<str>], most: usize) -> &mut Self {
        self.codes(codes.iter().take(most));
        match codes.len().saturating_sub(most) {
            0 => self,
            rest => self.text(&format!(" and {rest} more")),
        }
    }

    /// Writes a list, and folds the items after the first `most`.
    pub fn items<T>(&mut self, all: &[T], most: usize, write: impl Fn(&mut Self, &T)) {
        let (first, rest) = all.split_at(most.min(all.len()));
        first.iter().for_each(|it| write(self.item(), it));
        if !rest.is_empty() {
            let mut folded = Self::new();
            rest.iter().for_each(|it| write(folded.item(), it));
            self.fold(&format!("{} more", rest.len()), &folded);
        }
    }

    /// Writes a link to a web page.
    pub fn link(&mut self, label: &str, url: &str) -> &mut Self {
        let url = percent_encode(url, b"/:#?=&%");
        self.push(
            &format!("[{}]({url})", escape(label)),
            &format!("{} ({url})", one_line(label)),
        )
    }

    /// Writes `code` as a link to a line, counted from zero. A buffer without a file gets no link.
    pub fn code_link(&mut self, code: &str, path: &Path, line: u32) -> &mut Self {
        if !path.is_absolute() {
            return self.code(code);
        }
        let (file, line) = (file_link(path), line + 1);
        self.push(
            &format!("[{}]({file}#L{line})", code_span(code)),
            &one_line(code),
        )
    }

    /// Starts a paragraph, unless one has just started.
    pub fn paragraph(&mut self) -> &mut Self {
        self.break_lines(2)
    }

    /// Starts a line in the same paragraph.
    pub fn line(&mut self) -> &mut Self {
        self.push("  \n", "\n")
    }

    /// Starts an item of a list.
    pub fn item(&mut self) -> &mut Self {
        self.break_lines(1).push("- ", "- ")
    }

    pub fn rule(&mut self) -> &mut Self {
        self.paragraph().push("---", "---").paragraph()
    }

    pub fn code_block(&mut self, language: &'static str, code: &str) -> &mut Self {
        let fence = "`".repeat(longest_backticks(code).max(2) + 1);
        let block = format!("{fence}{language}\n{}\n{fence}", code.trim_end());
        self.paragraph().push(&block, code.trim_end()).paragraph()
    }

    /// Writes `body` folded behind `summary`, or simply after it if the editor cannot fold.
    pub fn fold(&mut self, summary: &str, body: &Markdown) -> &mut Self {
        self.paragraph();
        let html = summary.replace('&', "&amp;").replace('<', "&lt;");
        let html = html.replace(['\n', '\r'], " ");
        let (folded, flat) = (body.render(true), body.render(false));
        self.folded += &format!("<details><summary>{html}</summary>\n\n{folded}\n\n</details>");
        self.flat += &format!("*{}*\n\n{flat}", escape(summary));
        self.plain += &format!("{}\n\n{}", one_line(summary), body.plain());
        self.paragraph()
    }

    pub fn append(&mut self, other: &Markdown) -> &mut Self {
        self.folded += &other.folded;
        self.flat += &other.flat;
        self.plain += &other.plain;
        self
    }

    fn push(&mut self, markup: &str, plain: &str) -> &mut Self {
        self.folded += markup;
        self.flat += markup;
        self.plain += plain;
        self
    }

    fn break_lines(&mut self, count: usize) -> &mut Self {
        while !self.is_empty() && !self.flat.ends_with(&"\n\n"[..count]) {
            self.push("\n", "\n");
        }
        self
    }
}

impl fmt::Display for Markdown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.render(false))
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, it) in text.char_indices() {
        let starts_url = it == ':' && text[at..].starts_with("://");
        if starts_url || "\\`*_[]<>&~|#".contains(it) {
            escaped.push('\\');
        }
        escaped.push(if it.is_control() { ' ' } else { it });
    }
    escaped
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn code_span(code: &str) -> String {
    let code = one_line(code);
    match longest_backticks(&code) {
        _ if code.is_empty() => code,
        0 => format!("`{code}`"),
        longest => format!("{0} {code} {0}", "`".repeat(longest + 1)),
    }
}

fn longest_backticks(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}

fn percent_encode(text: &str, keep: &[u8]) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || keep.contains(&byte) {
            encoded.push(byte as char);
        } else {
            let _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let mut markdown = Markdown::new();
        markdown.text("<img src=x>[a](command:b) ");
        markdown.code("`[a](command:b)\n\n<b>");
        markdown.code_block("llvm", "```\n<b>");
        assert_eq!(
            markdown.render(true),
            "\\<img src=x\\>\\[a\\](command:b) `` `[a](command:b)  <b> ``\n\n\
             ````llvm\n```\n<b>\n````"
        );
    }

    #[test]
    fn a_fold_needs_html() {
        let mut markdown = Markdown::new();
        markdown.fold("<2> more", Markdown::new().code("aa"));
        assert_eq!(markdown.plain(), "<2> more\n\naa");
        assert_eq!(markdown.render(false), "*\\<2\\> more*\n\n`aa`");
        assert_eq!(
            markdown.render(true),
            "<details><summary>&lt;2> more</summary>\n\n`aa`\n\n</details>"
        );
    }
}
