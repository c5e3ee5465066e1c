//! What the words of IR mean, and where each may stand.
//!
//! The text files of words have a `word: sentence` on each line. A heading such as
//! `[add sub] flag #anchor` says where the words below it go, what they are, and where LangRef
//! describes them. A place is an opcode or one of the constants here. `word/23` marks a word or a
//! place that came with LLVM 23.

mod intrinsic;
mod overload;
mod template;

use std::sync::LazyLock;

pub(super) use intrinsic::Intrinsic;

use crate::Markdown;

pub(super) const STATEMENT: &str = "statement";
pub(super) const RECORD: &str = "record";
pub(super) const TOP: &str = "top";
pub(super) const SETTING: &str = "setting";
pub(super) const HEADER: &str = "header";
pub(super) const FUNCTION: &str = "function";
pub(super) const PARAMETER: &str = "parameter";
pub(super) const RETURN: &str = "return";
pub(super) const ATTACHMENT: &str = "attachment";
pub(super) const TYPE: &str = "type";
pub(super) const CONSTANT: &str = "constant";
pub(super) const DENORMALS: &str = "denormals";

const LANGREF: &str = "https://llvm.org/docs/LangRef.html";

pub(super) struct Term {
    pub word: &'static str,
    /// Such as "flag".
    pub kind: &'static str,
    places: &'static str,
    anchor: Option<&'static str>,
    sentence: &'static str,
    /// The first LLVM that has the word.
    since: u32,
}

impl Term {
    pub fn all_in(place: &str) -> impl Iterator<Item = &'static Term> {
        TERMS.iter().filter(move |term| term.goes_in(place))
    }

    /// The meaning that `word` has in the first of `places` that gives it one.
    pub fn find(word: &str, places: &[&str]) -> Option<&'static Term> {
        let find = |place: &&str| Self::all_in(place).find(|term| term.word == word);
        places.iter().find_map(find)
    }

    /// A flag links to the instruction that it stands in, if that is `opcode`.
    pub fn describe(&self, opcode: &str) -> Markdown {
        let anchor = self.anchor.map(str::to_owned).unwrap_or_else(|| {
            let first = self.places.split(' ').next().unwrap_or("");
            let owner = match first {
                STATEMENT => self.word,
                _ if self.goes_in(opcode) => opcode,
                _ => first,
            };
            let is_cast = Self::find(owner, &[STATEMENT]).is_some_and(|it| it.kind == "cast");
            let suffix = if is_cast { "-to" } else { "" };
            format!("{}{suffix}-instruction", owner.replace('_', "-"))
        });
        let sentence = match self.first_version(opcode) {
            0 => self.sentence.to_owned(),
            since => format!("{} It needs LLVM {since} or later.", self.sentence),
        };
        describe(self.word, self.kind, &sentence, &anchor)
    }

    /// The first LLVM that takes the word in this place, or zero if all do.
    pub fn first_version(&self, place: &str) -> u32 {
        let mut places = self.places.split(' ').map(split_version);
        let since = places.find(|it| it.0 == place).map_or(0, |it| it.1);
        since.max(self.since)
    }

    fn goes_in(&self, place: &str) -> bool {
        self.places
            .split(' ')
            .any(|it| split_version(it).0 == place)
    }
}

static TERMS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    let files = [
        include_str!("opcodes.txt"),
        include_str!("attributes.txt"),
        include_str!("keywords.txt"),
    ];
    let term = |(heading, word, sentence): Line| {
        let (places, about) = heading.split_once("] ")?;
        let (kind, anchor) = about
            .split_once(" #")
            .map_or((about, None), |it| (it.0, Some(it.1)));
        let (word, since) = split_version(word);
        Some(Term {
            word,
            kind,
            places,
            anchor,
            sentence,
            since,
        })
    };
    files.into_iter().flat_map(lines).filter_map(term).collect()
});

/// The heading without its first bracket, the word and the sentence.
type Line = (&'static str, &'static str, &'static str);

fn lines(file: &'static str) -> impl Iterator<Item = Line> {
    let mut heading = "";
    file.lines().filter_map(move |line| {
        if let Some(new) = line.strip_prefix('[') {
            heading = new;
        }
        line.split_once(": ")
            .map(|(word, sentence)| (heading, word, sentence))
    })
}

fn split_version(word: &str) -> (&str, u32) {
    let (word, version) = word.split_once('/').unwrap_or((word, ""));
    (word, version.parse().unwrap_or(0))
}

fn describe(word: &str, kind: &str, sentence: &str, anchor: &str) -> Markdown {
    let mut content = Markdown::new();
    content.code(word).text(" ").italic(kind).paragraph();
    content.prose(sentence).paragraph();
    content.link("LangRef", &format!("{LANGREF}#{anchor}"));
    content
}
