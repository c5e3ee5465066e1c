//! Places the verifier's complaints that list no function, instruction or numbered node.
//!
//! Such a complaint lists an operand, a node that is spelled in place, or nothing. Its sentence
//! often says which named metadata or which field it is about.

use passlens_protocol::Problem;
use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, Item, ItemKind, Module, NameKind, Token, TokenKind, tokens};
use rustc_hash::FxHashSet;

use crate::ir::brackets::{cover, split_list};

/// Where the text has what the problem is about, in the order in which the verifier comes to it.
pub(super) fn places(module: &Module, problem: &Problem) -> Vec<Span> {
    let sentence = &problem.detail;
    let root = root(module, sentence);
    let function = problem.function.as_ref();
    let function = function.and_then(|name| Some(module.function_named(name)?.item()));
    let scope = root
        .or(function)
        .map_or_else(|| module.items().collect(), reachable);
    let listed = problem
        .values
        .iter()
        .map(|it| operands_like(&scope, &it.text));
    let is_silent = problem.values.is_empty();
    let by_sentence: [&dyn Fn() -> Vec<Span>; 5] = [
        &|| misplaced_fields(&scope, sentence),
        &|| limits_that_are_no_integers(module, sentence),
        &|| flags_named_in(module, sentence),
        // The verifier prints nothing for an operand that is null.
        &|| {
            operands_like(
                &scope,
                if is_silent && root.is_some() {
                    "null"
                } else {
                    ""
                },
            )
        },
        &|| Vec::from_iter(root.and_then(Item::name).map(|it| it.span())),
    ];
    let mut found = listed.chain(by_sentence.iter().map(|find| find()));
    found.find(|spans| !spans.is_empty()).unwrap_or_default()
}

/// The named metadata or the variable that a sentence is about.
fn root<'m>(module: &'m Module, sentence: &str) -> Option<Item<'m>> {
    const ABOUT_FLAGS: [&str; 5] = [
        "module flag",
        "requirement on flag",
        "expected a MDNode triple",
        "expected a Function or null",
        "expected an integer constant",
    ];
    let name = match ABOUT_FLAGS.iter().any(|it| sentence.contains(it)) {
        true => FLAGS,
        false => sentence.split(' ').find(|word| word.starts_with("llvm."))?,
    };
    let mut kinds = [NameKind::Metadata, NameKind::Global].into_iter();
    kinds.find_map(|kind| module.lookup(kind, &Ident::bare(name)))
}

const FLAGS: &str = "llvm.module.flags";

/// `root` and the nodes that it leads to, depth first.
fn reachable(root: Item<'_>) -> Vec<Item<'_>> {
    let (mut pending, mut seen, mut all) = (vec![root], FxHashSet::default(), Vec::new());
    while let Some(item) = pending.pop() {
        if seen.insert(item.index()) {
            all.push(item);
            pending.extend(nodes_in(item).rev());
        }
    }
    all
}

fn nodes_in(item: Item<'_>) -> impl DoubleEndedIterator<Item = Item<'_>> {
    let names = item
        .names()
        .filter(|it| it.kind() == NameKind::Metadata && !it.is_definition());
    names.filter_map(move |name| item.module().lookup(NameKind::Metadata, &name.ident()))
}

/// Each whole operand in `scope` that LLVM would print as `printed`.
fn operands_like(scope: &[Item<'_>], printed: &str) -> Vec<Span> {
    let mut wanted: Vec<_> = tokens(printed, Span::new(0, printed.len()))
        .code()
        .collect();
    // LLVM gives a number to a node that the text spells in place.
    if wanted.get(1).is_some_and(|it| it.kind == TokenKind::Equals) {
        wanted.drain(..2);
    }
    let mut found = Vec::new();
    for item in scope.iter().filter(|_| !wanted.is_empty()) {
        let (text, own) = (item.module().text(), Vec::from_iter(item.tokens()));
        for (at, window) in own.windows(wanted.len()).enumerate().skip(1) {
            let starts_operand = matches!(
                own[at - 1].kind,
                TokenKind::Open | TokenKind::Comma | TokenKind::Equals | TokenKind::Label
            ) || matches!(own[at - 1].kind, TokenKind::MetadataName | TokenKind::Type if wanted[0].text(printed).starts_with('!'));
            let is_alike = |(own, wanted): (&Token, &Token)| match (own.kind, wanted.kind) {
                (TokenKind::Metadata, TokenKind::Metadata) => true,
                (TokenKind::Word, TokenKind::Number) => {
                    may_stand_for(own.text(text), wanted.text(printed))
                }
                _ => own.text(text) == wanted.text(printed),
            };
            if starts_operand && window.iter().zip(&wanted).all(is_alike) {
                found.extend(cover(window));
            }
        }
    }
    found
}

/// LLVM prints the operations of an invalid `!DIExpression` as numbers.
fn may_stand_for(word: &str, number: &str) -> bool {
    const RUNS: [(u32, &str); 4] = [
        (0x06, "deref"),
        (
            0x10,
            "constu consts dup drop over pick swap rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor",
        ),
        (0x9f, "stack_value"),
        (
            0x1000,
            "LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg",
        ),
    ];
    let mut known = RUNS
        .iter()
        .flat_map(|(first, names)| names.split(' ').zip(*first..));
    let code = known.find(|(name, _)| word.strip_prefix("DW_OP_") == Some(name));
    word.starts_with("DW_") && code.is_none_or(|(_, code)| number.parse() == Ok(code))
}

/// For the sentences about a field of debug info that do not list its node.
fn misplaced_fields(scope: &[Item<'_>], sentence: &str) -> Vec<Span> {
    let first_word = format!("{}:", sentence.split(' ').next().unwrap_or(""));
    let says = |fragment: &str| sentence.contains(fragment);
    // The token at fault, and a test of the node's text that holds where it is at fault.
    let (field, is_wrong): (&str, fn(&str) -> bool) = match () {
        _ if says("only appear in array type") => {
            (&first_word, |it| !it.contains("DW_TAG_array_type"))
        }
        _ if says("only appear on variant part") => {
            (&first_word, |it| !it.contains("DW_TAG_variant_part"))
        }
        _ if says("SizeInBits must be") => ("size:", |it| it.contains("size: !")),
        _ if says("BaseType must be a type") => ("baseType:", |it| it.contains("!DISubrangeType")),
        _ if says("must not have a declaration field") => {
            ("declaration:", |it| !it.contains("distinct"))
        }
        _ if says("DIFlagAllCallsDescribed must") => {
            ("DIFlagAllCallsDescribed", |it| !it.contains("distinct"))
        }
        _ if says("missing variable") => {
            ("!DIGlobalVariableExpression", |it| !it.contains("var: !"))
        }
        _ => return Vec::new(),
    };
    let nodes = scope
        .iter()
        .filter(|it| it.kind() == ItemKind::Metadata && is_wrong(it.text()));
    let fields = nodes.filter_map(|node| {
        node.tokens()
            .find(|it| it.text(node.module().text()) == field)
    });
    fields.map(|token| token.span).collect()
}

/// The range of a global is checked without a word about the global or the node.
fn limits_that_are_no_integers(module: &Module, sentence: &str) -> Vec<Span> {
    let side = match sentence.trim_end_matches('!') {
        "The lower limit must be an integer" => 0,
        "The upper limit must be an integer" => 1,
        _ => return Vec::new(),
    };
    let text = module.text();
    let globals = module
        .items()
        .filter(|it| it.text().contains("!absolute_symbol"));
    let wrong = globals.flat_map(nodes_in).filter_map(|node| {
        let list = Vec::from_iter(node.tokens().skip_while(|it| it.kind != TokenKind::Open));
        let is_integer = |limit: &[Token]| {
            limit
                .first()
                .is_some_and(|it| it.text(text).starts_with('i'))
        };
        let limits = split_list(&list);
        let at = limits.iter().position(|limit| !is_integer(limit))?;
        cover(limits[at]).filter(|_| at % 2 == side)
    });
    wrong.collect()
}

/// The keys of the module flags that the sentence names.
fn flags_named_in(module: &Module, sentence: &str) -> Vec<Span> {
    let flags = module.lookup(NameKind::Metadata, &Ident::bare(FLAGS));
    let keys = (flags.into_iter().flat_map(nodes_in))
        .filter_map(|flag| flag.tokens().find(|it| it.kind == TokenKind::String));
    let is_named = |key: &Token| {
        let key = key.text(module.text()).trim_matches('"');
        sentence.starts_with(&format!("{key} ")) || sentence.contains(&format!("'{key}'"))
    };
    keys.filter(is_named).map(|key| key.span).collect()
}
