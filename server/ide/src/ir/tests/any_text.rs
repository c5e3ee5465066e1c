//! Checks that no feature panics or returns a span outside the text, however broken the module is.

use std::collections::BTreeSet;

use passlens_syntax::Span;
use passlens_syntax::ir::tokens;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{MODULE, open};
use crate::TextEdit;

/// Lists what an edit may insert: a token of the module, the start of one, or text that it lacks.
fn scraps() -> Vec<&'static str> {
    let all = tokens(MODULE, Span::new(0, MODULE.len())).map(|token| token.text(MODULE));
    let mut scraps = BTreeSet::from_iter(all.flat_map(|token| [token, &token[..1]]));
    scraps.extend([
        "",
        ":",
        "é",
        "%\"\"",
        "target",
        "addrspace",
        "br label %exit\n",
    ]);
    scraps.extend([" @llvm.", " @llvm.abs.v0i1(", "\x1b[m"]);
    Vec::from_iter(scraps)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_feature_answers(
        edits in prop::collection::vec((any::<Index>(), 0..12_usize, select(scraps())), 1..5),
    ) {
        let mut characters = Vec::from_iter(MODULE.chars());
        let mut cursor = 0;
        for (at, removed, inserted) in edits {
            let at = at.index(characters.len());
            characters.splice(at..characters.len().min(at + removed), inserted.chars());
            cursor = at + inserted.chars().count();
        }
        characters.insert(cursor, '‸');
        let (snapshot, offset) = open(&String::from_iter(characters));
        let (text, all) = (snapshot.text(), Span::new(0, snapshot.text().len()));

        let mut actions = crate::code_actions(&snapshot, Span::empty(offset));
        let mut spans = crate::selections(&snapshot, offset);
        for diagnostic in crate::diagnostics(&snapshot) {
            spans.push(diagnostic.span);
            actions.extend(diagnostic.fixes);
        }
        let renames = crate::rename(&snapshot, offset, "new");
        for edits in actions.into_iter().map(|action| action.edits).chain(renames) {
            // It panics on edits that overlap.
            TextEdit::apply(&edits, text);
        }
        spans.extend(crate::completions(&snapshot, offset).iter().map(|it| it.span));
        spans.extend(crate::hover(&snapshot, offset).map(|it| it.span));
        spans.extend(crate::definition(&snapshot, offset).map(|it| it.span));
        spans.extend(crate::references(&snapshot, offset).iter().map(|it| it.span));
        spans.extend(crate::callees(&snapshot, offset).iter().flat_map(|it| &it.sites));
        spans.extend(crate::folds(&snapshot).iter().map(|it| it.span));
        spans.extend(crate::links(&snapshot).iter().map(|it| it.span));
        spans.extend(crate::semantic_tokens(&snapshot, all).iter().map(|it| it.span));
        spans.extend(crate::inlay_hints(&snapshot, all).iter().map(|it| Span::empty(it.offset)));
        prop_assert!(spans.iter().all(|span| text.get(span.range()).is_some()));
        crate::signature(&snapshot, offset);
        for symbol in crate::symbols(&snapshot) {
            let nested = symbol.children.iter().chain([&symbol]);
            prop_assert!(nested.into_iter().all(|it| it.span.contains(it.name_span)));
        }
    }
}
