//! Asks for every feature on seeded edits of a MIR file.

use passlens_syntax::Span;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{FILE, open};
use crate::TextEdit;

const SCRAPS: &[&str] = &[
    "",
    " ",
    "\n",
    "\r",
    "\r\n",
    "é",
    "'",
    "\"",
    "`",
    "%",
    "%1",
    ".",
    ":",
    "(",
    "{",
    "}",
    "#",
    ";",
    "- ",
    "\n---\n",
    "\n--- |\n",
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_answer_lies_in_the_text(
        edits in prop::collection::vec((any::<Index>(), 0..12_usize, select(SCRAPS)), 1..12),
        cursors in prop::collection::vec(any::<Index>(), 20),
    ) {
        let mut characters = Vec::from_iter(FILE.chars());
        for (at, removed, inserted) in edits {
            let at = at.index(characters.len());
            characters.splice(at..characters.len().min(at + removed), inserted.chars());
        }
        let text = String::from_iter(characters);
        let (snapshot, _) = open(&text);
        let mut spans = Vec::from_iter(crate::folds(&snapshot).iter().map(|it| it.span));
        spans.extend(crate::diagnostics(&snapshot).iter().map(|it| it.span));
        for symbol in crate::symbols(&snapshot) {
            prop_assert!(symbol.span.contains(symbol.name_span));
        }
        let offsets = Vec::from_iter(text.char_indices().map(|it| it.0 as u32));
        for &offset in cursors.iter().map(|it| it.get(&offsets)) {
            spans.extend(crate::selections(&snapshot, offset));
            spans.extend(crate::hover(&snapshot, offset).map(|it| it.span));
            spans.extend(crate::definition(&snapshot, offset).map(|it| it.span));
            spans.extend(crate::references(&snapshot, offset).iter().map(|it| it.span));
            spans.extend(crate::completions(&snapshot, offset).iter().map(|it| it.span));
            let actions = crate::code_actions(&snapshot, Span::empty(offset));
            let renames = ["new", "77"].map(|it| crate::rename(&snapshot, offset, it));
            for edits in renames.into_iter().flatten().chain(actions.into_iter().map(|it| it.edits)) {
                // This panics if edits overlap.
                TextEdit::apply(&edits, &text);
            }
        }
        prop_assert!(spans.iter().all(|it| text.get(it.range()).is_some()));
    }
}
