//! Locates the verifier errors that list no function, instruction or numbered metadata node.
//!
//! Such an error lists an operand, an inline node, or nothing. Its message often says which named
//! metadata or which field it is about.

use passlens_protocol::Problem;
use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, Item, ItemKind, Module, NameKind, Token, TokenKind, tokens};
use rustc_hash::FxHashSet;

use crate::ir::brackets::{span_of, split_list};

/// Returns the spans that the problem may be about, in the order in which the verifier visits them.
pub(super) fn spans(module: &Module, problem: &Problem) -> Vec<Span> {
    let message = &problem.detail;
    let root = root(module, message);
    let function = problem.function.as_ref();
    let function = function.and_then(|name| Some(module.function_named(name)?.item()));
    let scope = root
        .or(function)
        .map_or_else(|| module.items().collect(), reachable);
    let listed = problem
        .values
        .iter()
        .map(|it| matching_operands(&scope, &it.text));
    let lists_nothing = problem.values.is_empty();
    let by_message: [&dyn Fn() -> Vec<Span>; 5] = [
        &|| misplaced_fields(&scope, message),
        &|| non_integer_limits(module, message),
        &|| flags_named_in(module, message),
        // The verifier prints nothing for an operand that is null.
        &|| {
            matching_operands(
                &scope,
                if lists_nothing && root.is_some() {
                    "null"
                } else {
                    ""
                },
            )
        },
        &|| Vec::from_iter(root.and_then(Item::name).map(|it| it.span())),
    ];
    let mut found = listed.chain(by_message.iter().map(|find| find()));
    found.find(|spans| !spans.is_empty()).unwrap_or_default()
}

/// Finds the named metadata or the global variable that a message is about.
fn root<'m>(module: &'m Module, message: &str) -> Option<Item<'m>> {
    const ABOUT_FLAGS: [&str; 5] = [
        "module flag",
        "requirement on flag",
        "expected a MDNode triple",
        "expected a Function or null",
        "expected an integer constant",
    ];
    let name = match ABOUT_FLAGS.iter().any(|it| message.contains(it)) {
        true => FLAGS,
        false => message.split(' ').find(|word| word.starts_with("llvm."))?,
    };
    let mut kinds = [NameKind::Metadata, NameKind::Global].into_iter();
    kinds.find_map(|kind| module.lookup(kind, &Ident::bare(name)))
}

const FLAGS: &str = "llvm.module.flags";

/// Returns `root` and the nodes that are reachable from it, depth first.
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

/// Finds each operand in `scope` that LLVM would print as `printed`.
fn matching_operands(scope: &[Item<'_>], printed: &str) -> Vec<Span> {
    let mut wanted: Vec<_> = tokens(printed, Span::new(0, printed.len()))
        .code()
        .collect();
    // LLVM prints a number for a node that the text has inline.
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
                found.extend(span_of(window));
            }
        }
    }
    found
}

/// LLVM prints the operations of an invalid `!DIExpression` as numbers.
fn may_stand_for(word: &str, number: &str) -> bool {
    const OPCODE_RANGES: [(u32, &str); 4] = [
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
    let mut known = OPCODE_RANGES
        .iter()
        .flat_map(|(first, names)| names.split(' ').zip(*first..));
    let code = known.find(|(name, _)| word.strip_prefix("DW_OP_") == Some(name));
    word.starts_with("DW_") && code.is_none_or(|(_, code)| number.parse() == Ok(code))
}

/// Finds the debug info field for the messages that name a field and do not list its node.
fn misplaced_fields(scope: &[Item<'_>], message: &str) -> Vec<Span> {
    let first_word = format!("{}:", message.split(' ').next().unwrap_or(""));
    let says = |fragment: &str| message.contains(fragment);
    // Each case gives the offending token, and a test for the text of a node in which it is wrong.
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

/// The verifier checks an `!absolute_symbol` range without naming the global or the node.
fn non_integer_limits(module: &Module, message: &str) -> Vec<Span> {
    let side = match message.trim_end_matches('!') {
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
        span_of(limits[at]).filter(|_| at % 2 == side)
    });
    wrong.collect()
}

/// Finds the keys of the module flags that the message names.
fn flags_named_in(module: &Module, message: &str) -> Vec<Span> {
    let flags = module.lookup(NameKind::Metadata, &Ident::bare(FLAGS));
    let keys = (flags.into_iter().flat_map(nodes_in))
        .filter_map(|flag| flag.tokens().find(|it| it.kind == TokenKind::String));
    let is_named = |key: &Token| {
        let key = key.text(module.text()).trim_matches('"');
        message.starts_with(&format!("{key} ")) || message.contains(&format!("'{key}'"))
    };
    keys.filter(is_named).map(|key| key.span).collect()
}
