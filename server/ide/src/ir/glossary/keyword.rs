//! Says what each keyword of IR means, and in which contexts it may stand.
//!
//! In the text files, a heading such as `[add sub] flag #anchor` gives the contexts of the keywords
//! below it, their kind, and their section of LangRef. A context is an opcode or one of the
//! constants here, and `context/23` marks one that accepts the keywords only since LLVM 23.

use std::sync::LazyLock;

use super::entry::{GlossaryEntry, describe, entries, split_version};
use crate::Markdown;

pub(in crate::ir) const STATEMENT: &str = "statement";
pub(in crate::ir) const RECORD: &str = "record";
pub(in crate::ir) const TOP: &str = "top";
pub(in crate::ir) const SETTING: &str = "setting";
pub(in crate::ir) const HEADER: &str = "header";
pub(in crate::ir) const FUNCTION: &str = "function";
pub(in crate::ir) const PARAMETER: &str = "parameter";
pub(in crate::ir) const RETURN: &str = "return";
pub(in crate::ir) const ATTACHMENT: &str = "attachment";
pub(in crate::ir) const TYPE: &str = "type";
pub(in crate::ir) const CONSTANT: &str = "constant";
pub(in crate::ir) const DENORMALS: &str = "denormals";

pub(in crate::ir) struct Keyword {
    pub word: &'static str,
    /// What the keyword is, such as "flag" or "attribute".
    pub kind: &'static str,
    contexts: &'static str,
    anchor: Option<&'static str>,
    sentence: &'static str,
    /// The first LLVM that has the keyword, or zero if all have it.
    since: u32,
}

impl Keyword {
    pub fn all_in(context: &str) -> impl Iterator<Item = &'static Keyword> {
        KEYWORDS
            .iter()
            .filter(move |keyword| keyword.is_allowed_in(context))
    }

    /// Looks `word` up in each of `contexts` in turn.
    pub fn find(word: &str, contexts: &[&str]) -> Option<&'static Keyword> {
        let find = |context: &&str| Self::all_in(context).find(|keyword| keyword.word == word);
        contexts.iter().find_map(find)
    }

    /// Explains the keyword. A flag links to the LangRef section of `opcode`, if it is allowed
    /// there.
    pub fn describe(&self, opcode: &str) -> Markdown {
        let anchor = self.anchor.map(str::to_owned).unwrap_or_else(|| {
            let first = self.contexts.split(' ').next().unwrap_or("");
            let owner = match first {
                STATEMENT => self.word,
                _ if self.is_allowed_in(opcode) => opcode,
                _ => first,
            };
            let is_cast = Self::find(owner, &[STATEMENT]).is_some_and(|it| it.kind == "cast");
            let suffix = if is_cast { "-to" } else { "" };
            format!("{}{suffix}-instruction", owner.replace('_', "-"))
        });
        describe(
            self.word,
            self.kind,
            self.sentence,
            self.first_version(opcode),
            &anchor,
        )
    }

    /// Returns the first LLVM that accepts the keyword in this context, or zero if all do.
    pub fn first_version(&self, context: &str) -> u32 {
        let mut contexts = self.contexts.split(' ').map(split_version);
        let since = contexts.find(|it| it.0 == context).map_or(0, |it| it.1);
        since.max(self.since)
    }

    fn is_allowed_in(&self, context: &str) -> bool {
        self.contexts
            .split(' ')
            .any(|it| split_version(it).0 == context)
    }
}

static KEYWORDS: LazyLock<Vec<Keyword>> = LazyLock::new(|| {
    let files = [
        include_str!("opcodes.txt"),
        include_str!("attributes.txt"),
        include_str!("keywords.txt"),
    ];
    let keyword = |GlossaryEntry {
                       heading,
                       word,
                       since,
                       sentence,
                   }| {
        let (contexts, about) = heading.split_once("] ")?;
        let (kind, anchor) = about
            .split_once(" #")
            .map_or((about, None), |it| (it.0, Some(it.1)));
        Some(Keyword {
            word,
            kind,
            contexts,
            anchor,
            sentence,
            since,
        })
    };
    files
        .into_iter()
        .flat_map(entries)
        .filter_map(keyword)
        .collect()
});
