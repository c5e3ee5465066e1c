//! Reads the entries of the glossary's text files, and formats them for the user.
//!
//! An entry is a line `word: sentence`, and `word/23` marks a word that came with LLVM 23. A line
//! in brackets is a heading for the entries below it.

use crate::Markdown;

const LANGREF: &str = "https://llvm.org/docs/LangRef.html";

pub(super) struct GlossaryEntry {
    /// The heading above the entry, without its opening bracket.
    pub heading: &'static str,
    pub word: &'static str,
    /// The first LLVM that has the word, or zero if all have it.
    pub since: u32,
    pub sentence: &'static str,
}

pub(super) fn entries(file: &'static str) -> impl Iterator<Item = GlossaryEntry> {
    let mut heading = "";
    file.lines().filter_map(move |line| {
        heading = line.strip_prefix('[').unwrap_or(heading);
        let (word, sentence) = line.split_once(": ")?;
        let (word, since) = split_version(word);
        Some(GlossaryEntry {
            heading,
            word,
            since,
            sentence,
        })
    })
}

pub(super) fn split_version(word: &str) -> (&str, u32) {
    let (word, version) = word.split_once('/').unwrap_or((word, ""));
    (word, version.parse().unwrap_or(0))
}

pub(super) fn describe(
    word: &str,
    kind: &str,
    sentence: &str,
    since: u32,
    anchor: &str,
) -> Markdown {
    let sentence = match since {
        0 => sentence.to_owned(),
        _ => format!("{sentence} It needs LLVM {since} or later."),
    };
    let mut content = Markdown::new();
    content.code(word).text(" ").italic(kind).paragraph();
    content.prose(&sentence).paragraph();
    content.link("LangRef", &format!("{LANGREF}#{anchor}"));
    content
}
