//! Tests the parsers on seeded edits of a sample, and on the inputs that fuzzing found.

mod invariants;

use std::path::Path;

use passlens_syntax::ir::Module;
use passlens_syntax::lit::LlvmFeatures;
use passlens_syntax::run_line::{LitScript, ScriptExtent};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const IR: &str = include_str!("sample.ll");
const MIR: &str = include_str!("sample.mir");
const PIPELINE: &str = "# A comment.\n@input \"a b.ll\"\n@option -x=1\n\
                        function<eager-inv>(\n  sroa,\n  loop-mssa(licm<a;b>),\n), print<é>\n";

const SCRAPS: &[&str] = &[
    "",
    "",
    " ",
    "\n",
    "\r\n",
    "\"",
    "'",
    "\\",
    ";",
    ",",
    "=",
    ":",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "<",
    ">",
    "|",
    "%",
    "@",
    "!",
    "#",
    "$",
    "/*",
    "*/",
    "é",
    "\0",
    "0",
    "%1",
    "@g",
    "@new",
    "!0",
    "x:",
    "%x = ",
    "define ",
    "declare ",
    "type ",
    "add ",
    "br label ",
    "\n}\n",
    "\n@g = global i8 0\n",
    "%{",
    "%}",
    "%if ",
    "; RUN: opt ",
];

const MIR_SCRAPS: &[&str] = &[
    "\n---",
    "\n--- |\n ",
    "\n...\n",
    "\nname: ",
    "\nbody: |\n  bb.0:\n  ",
    "\nstack:",
    "\n  - ",
    "id: ",
    "\n  ",
    "\r",
    "bb.1",
    "%bb.",
    "%ir.",
    ".x",
    "\\x",
    "successors:",
    "\u{feff}",
    "\u{a0}",
];

/// An edit is a position, a number of characters to delete, and a text to insert.
type Edit = (Index, usize, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let removed = prop_oneof![3 => 0..3_usize, 1 => 0..200_usize];
    prop::collection::vec((any::<Index>(), removed, select(SCRAPS)), 1..8)
}

fn edit(text: &str, (at, removed, inserted): &Edit) -> String {
    let at = at.index(text.chars().count() + 1);
    let (before, after) = (text.chars().take(at), text.chars().skip(at + removed));
    before.chain(inserted.chars()).chain(after).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_incremental_parse_equals_a_fresh_one(edits in edits()) {
        let mut module = Module::parse(IR.to_owned());
        for change in &edits {
            module = invariants::reparse(&module, &edit(module.text(), change));
        }
    }

    #[test]
    fn the_script_lies_within_a_reach_that_follows_edits(edits in edits()) {
        let script = |text: &str| LitScript::parse(text, Path::new("a.ll"), &LlvmFeatures::default());
        let mut module = Module::parse(String::from("; RUN: opt %s\n\n; RUN: opt -O2 \\\n\n; END.\n"));
        let mut reach = ScriptExtent::of(module.text());
        for step in &edits {
            module = module.reparse(edit(module.text(), step).into(), (0, 0));
            reach = reach.after_edit(module.text(), module.unchanged_ends());
            prop_assert_eq!(script(reach.prefix_of(module.text())), script(module.text()));
        }
    }

    #[test]
    fn no_edit_makes_a_parser_panic(sample in select(&[IR, PIPELINE][..]), edits in edits()) {
        invariants::all(&edits.iter().fold(sample.to_owned(), |text, it| edit(&text, it)));
    }

    #[test]
    fn the_parts_of_any_mir_are_nested_and_in_order(
        edits in prop::collection::vec(edits(), 20),
        scraps in prop::collection::vec(prop_oneof![select(MIR_SCRAPS), select(SCRAPS)], 0..60),
    ) {
        invariants::mir(&scraps.concat());
        for edits in edits {
            invariants::mir(&edits.iter().fold(MIR.to_owned(), |text, it| edit(&text, it)));
        }
    }

    #[test]
    fn no_text_makes_a_parser_panic(
        scraps in prop::collection::vec(select(SCRAPS), 0..40),
        noise in prop::collection::vec(any::<char>(), 0..40),
    ) {
        invariants::all(&scraps.concat());
        invariants::all(&String::from_iter(noise));
    }
}

#[test]
fn an_edit_in_a_function_parses_that_function_alone() {
    let text = IR.replace(
        "attributes #0",
        &format!("{}attributes #0", "declare void @h()\n".repeat(3)),
    );
    let old = Module::parse(text.clone());
    let edited = text.replace("%n = atomicrmw add", "%n = atomicrmw xchg");
    let new = old.reparse(edited.into(), (0, 0));
    let parsed = old
        .items()
        .zip(new.items())
        .filter(|(old, new)| !old.is_shared_with(*new));
    let names = parsed.map(|(_, item)| item.name().unwrap().text());
    assert_eq!(Vec::from_iter(names), ["@f"]);
}

#[test]
fn comments_and_white_space_mean_nothing() {
    let old = Module::parse(IR.to_owned());
    let token_hash = |from, to| {
        old.reparse(IR.replace(from, to).into(), (0, 0))
            .token_hash()
    };
    assert_eq!(token_hash("; implicit", "\n\t; other"), old.token_hash());
    assert_ne!(token_hash("add nsw", "add nuw"), old.token_hash());
    assert_ne!(token_hash("\"a b\"", "\"a  b\""), old.token_hash());
}

#[test]
fn inputs_from_fuzzing() {
    // Only the space ends the string, so the function is missing from its extracted module.
    invariants::all("target triple = \"x\n\ndefine ");
    // The string ends at a brace that lies outside its token.
    invariants::all("\"\n}\n");
}

#[test]
fn no_nesting_overflows_the_stack() {
    for (start, open) in [
        ("@g = global ", "[{"),
        ("; RUN: opt -p='", "a("),
        ("", "a("),
    ] {
        invariants::all(&format!("{start}{}'", open.repeat(20_000)));
    }
}
