//! Reports undefined names: one error for each, or one for all of them if a function was copied
//! without its module.

use passlens_syntax::ir::{Ident, ItemKind, LocalKind, Module, Name, NameKind, SyntaxError};
use rustc_hash::FxHashMap;

use super::unreadable::is_function_dump;
use crate::ir::{fix, rename};
use crate::{Code, CodeAction, Diagnostic, IrFile};

/// Looking for a similar name reads all names, so only the first errors get fixes.
const MAX_ERRORS_WITH_FIXES: usize = 50;
/// An error lists at most this many related locations.
const MAX_RELATED: usize = 20;
/// This many undefined globals, types and nodes suggest that a part of the module is missing.
const MIN_NAMES_TO_SUMMARIZE: usize = 5;

pub(super) fn errors(file: &IrFile) -> Vec<Diagnostic> {
    let module = &*file.tree;
    let is_dump = is_function_dump(module.text());
    let has_only_functions = module.items().all(|it| it.kind() == ItemKind::Definition);
    let all = uses_by_name(module);
    let (mut missing, mut single) = (Vec::new(), Vec::new());
    for (index, uses) in all.iter().enumerate() {
        let correction = (index < MAX_ERRORS_WITH_FIXES)
            .then(|| spelling_fix(uses))
            .flatten();
        let may_be_missing = has_only_functions || correction.is_none();
        match !uses[0].kind().is_local() && !lacks_type(uses[0]) && may_be_missing {
            true => missing.push((index, correction)),
            false => single.push((index, correction)),
        }
    }
    // A use of an undefined attribute group is a sign of copied text.
    let is_copied = is_dump
        || module
            .unresolved()
            .any(|it| it.kind() == NameKind::Attributes);
    let mut found = Vec::new();
    if missing.len() >= if is_copied { 2 } else { MIN_NAMES_TO_SUMMARIZE } {
        let names = Vec::from_iter(missing.iter().map(|(index, _)| all[*index][0]));
        found.push(summary(file, &names, is_dump));
    } else {
        single.append(&mut missing);
    }
    for (index, correction) in single {
        let (name, later) = (all[index][0], &all[index][1..]);
        let mut diagnostic = Diagnostic::error(Code::UndefinedName, name.span(), message(name));
        if is_dump && !name.kind().is_local() {
            diagnostic.message += &format!(": {DUMP_ADVICE}");
        }
        for other in later.iter().take(MAX_RELATED) {
            let location = file.source.location(other.span());
            diagnostic = diagnostic.with_related(location, "also used here");
        }
        diagnostic.fixes.extend(correction);
        if index < MAX_ERRORS_WITH_FIXES {
            diagnostic
                .fixes
                .extend(all[index].iter().find_map(|it| fix::declare(*it)));
        }
        found.push(diagnostic);
    }
    found
}

const DUMP_ADVICE: &str =
    "this is a dump of one function; print it with `-print-module-scope` to get its whole module";

/// Whether LLVM's error at `offset` is only a consequence of a name that [`errors`] reports.
pub(super) fn explains(module: &Module, offset: u32, message: &str) -> bool {
    let is_reported = |name: Name<'_>| name.is_unresolved() && is_error(name);
    if message.starts_with("use of undefined") {
        return module.name_at(offset).is_some_and(is_reported);
    }
    // LLVM takes a type that is not defined yet for an opaque one.
    let is_about_members = ["sized", "indices", "struct"]
        .iter()
        .any(|it| message.contains(it));
    let statement = module
        .function_at(offset)
        .and_then(|it| it.statement_before(offset));
    let mut names = statement.into_iter().flat_map(|it| it.operands());
    is_about_members && names.any(|it| it.kind() == NameKind::Type && is_reported(it))
}

/// Groups the uses of undefined names by name, in the order of their first uses.
fn uses_by_name(module: &Module) -> Vec<Vec<Name<'_>>> {
    let mut indices = FxHashMap::default();
    let mut all: Vec<Vec<Name<'_>>> = Vec::new();
    for name in module.unresolved().filter(|name| is_error(*name)) {
        let function = name.kind().is_local().then(|| name.item().index());
        let index = *indices
            .entry((name.kind(), name.ident(), function))
            .or_insert(all.len());
        all.resize_with(all.len().max(index + 1), Vec::new);
        all[index].push(name);
    }
    all
}

/// Builds one error for many undefined names. `names` holds the first use of each.
fn summary(file: &IrFile, names: &[Name<'_>], is_dump: bool) -> Diagnostic {
    let nouns = [
        (NameKind::Global, "global"),
        (NameKind::Type, "type"),
        (NameKind::Comdat, "comdat"),
        (NameKind::Metadata, "metadata node"),
    ];
    let counts = nouns.into_iter().filter_map(|(kind, noun)| {
        let mut of_kind = names.iter().filter(|it| it.kind() == kind);
        let first = of_kind.next()?;
        let first = format!("{}{}", kind.sigil(), first.ident());
        Some(match of_kind.count() {
            0 => format!("the {noun} {first}"),
            more => format!("{} {noun}s such as {first}", more + 1),
        })
    });
    let advice = match is_dump {
        true => DUMP_ADVICE,
        false => {
            "if this function was copied from a module, use `llvm-extract` to copy it with what it needs"
        }
    };
    let counts = Vec::from_iter(counts).join(", ");
    let message = format!(
        "use of {} undefined names ({counts}): {advice}",
        names.len()
    );
    let mut diagnostic = Diagnostic::error(Code::UndefinedName, names[0].span(), message);
    // Metadata comes last, since there is much of it and it tells the user little.
    let mut others = names[1..].to_vec();
    others.sort_by_key(|it| it.kind() == NameKind::Metadata);
    for &name in others.iter().take(MAX_RELATED) {
        let location = file.source.location(name.span());
        diagnostic = diagnostic.with_related(location, self::message(name));
    }
    let declarations = names.iter().filter_map(|it| fix::declare(*it));
    let edits = Vec::from_iter(
        declarations
            .take(MAX_ERRORS_WITH_FIXES)
            .flat_map(|it| it.edits),
    );
    if !edits.is_empty() {
        diagnostic
            .fixes
            .push(CodeAction::fix("Declare the missing functions", edits));
    }
    diagnostic
}

/// LLVM ignores a missing attribute group, and declares an intrinsic by itself.
fn is_error(name: Name<'_>) -> bool {
    let is_misread = name
        .item()
        .syntax_error()
        .is_some_and(|(span, syntax_error)| match syntax_error {
            SyntaxError::UnclosedString | SyntaxError::MissingBody => true,
            SyntaxError::ExpectedItem | SyntaxError::UnopenedBracket => {
                span.start <= name.span().start
            }
            _ => false,
        });
    match name.kind() {
        NameKind::Attributes => false,
        NameKind::Global if name.ident().starts_with("llvm.") => false,
        _ => !is_misread,
    }
}

/// Whether the name is a value that stands where a type is expected.
fn lacks_type(name: Name<'_>) -> bool {
    let function = name
        .item()
        .definition()
        .filter(|_| name.kind() == NameKind::Type);
    function.is_some_and(|it| it.local(&name.ident()).is_some())
}

fn message(name: Name<'_>) -> String {
    let spelling = format!("{}{}", name.kind().sigil(), name.ident());
    let function = name.item().definition();
    let scope = function.map_or(String::new(), |it| format!(" in {}", it.name()));
    match name.kind() {
        NameKind::Value => format!("use of undefined value {spelling}{scope}"),
        NameKind::Label => format!("use of undefined label {spelling}{scope}"),
        NameKind::AddressedLabel => format!("use of undefined label {spelling}"),
        NameKind::Type if lacks_type(name) => {
            format!("expected a type before {spelling}")
        }
        NameKind::Type => format!("use of undefined type {spelling}"),
        NameKind::Comdat => format!("use of undefined comdat {spelling}"),
        NameKind::Metadata => format!("use of undefined metadata {spelling}"),
        NameKind::Global | NameKind::Attributes => format!("use of undefined value {spelling}"),
    }
}

/// Offers the defined name that is nearest in spelling.
fn spelling_fix(uses: &[Name<'_>]) -> Option<CodeAction> {
    let name = *uses.first()?;
    let (kind, ident) = (name.kind(), name.ident());
    if ident.number().is_some() || name.is_implicit_comdat() {
        return None;
    }
    let defined: Vec<Ident<'_>> = if kind.is_local() {
        let locals = name.item().function()?.locals();
        let fits = locals.filter(|it| (it.kind() == LocalKind::Block) == (kind != NameKind::Value));
        fits.map(|local| local.ident()).collect()
    } else {
        let names = name.item().module().items().filter_map(|item| item.name());
        names
            .filter(|it| it.kind() == kind)
            .map(Name::ident)
            .collect()
    };
    let typed = ident.plain();
    let max_distance = typed.len().div_ceil(3).min(3);
    let near = defined
        .iter()
        .filter(|it| it.plain().len().abs_diff(typed.len()) <= max_distance);
    let distances = near.map(|it| (strsim::osa_distance(&it.plain(), &typed), it));
    let (_, nearest) = (distances
        .filter(|(distance, _)| *distance <= max_distance.min(typed.len().saturating_sub(1))))
    .min_by_key(|(distance, _)| *distance)?;
    let spelling = format!("{}{nearest}", kind.sigil());
    let title = format!("Change to {spelling}");
    let edits = uses.iter().map(|it| rename::replace_name(*it, nearest));
    Some(CodeAction::fix(title, edits.collect()))
}
