//! Renames a local, a global, a type, a comdat, an attribute group or a metadata node.

use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, ItemKind, Local, LocalKind, Module, Name, NameKind, NameTarget};

use super::preds_comment;
use crate::TextEdit;

/// Returns the span of the name at `offset`, without its sigil.
pub(super) fn span(module: &Module, offset: u32) -> Option<Span> {
    let name = module
        .name_at(offset)
        .filter(|name| !name.is_implicit_comdat())?;
    name.resolve()?;
    let span = name.span();
    let start = span.start + u32::from(!is_label_definition(name));
    Some(Span { start, ..span })
}

/// Renames the name at `offset`, or says why it cannot. The new name `typed` may have its sigil,
/// and gets quotes if it needs them.
pub fn rename(module: &Module, offset: u32, typed: &str) -> Option<Result<Vec<TextEdit>, String>> {
    let name = module.name_at(offset)?;
    let symbol = name.resolve()?;
    let typed = typed.trim();
    let new = Ident::bare(typed.strip_prefix(name.kind().sigil()).unwrap_or(typed));
    if new == name.ident() {
        return Some(Ok(Vec::new()));
    }
    Some(validate(name, symbol, &new).map(|()| edits(name, symbol, &new)))
}

/// Replaces one occurrence of a name with `new`.
pub(super) fn replace_name(name: Name<'_>, new: &Ident<'_>) -> TextEdit {
    let text = match name.kind().sigil() {
        _ if is_label_definition(name) => new.to_string(),
        _ if name.is_implicit_comdat() => format!("comdat(${new})"),
        sigil => format!("{sigil}{new}"),
    };
    TextEdit::replace(name.span(), text)
}

/// Inserts the `%new =`, `%new` or `new:` that an implicitly numbered local lacks.
pub(super) fn define_explicitly(local: Local<'_>, new: &Ident<'_>) -> TextEdit {
    let at = local.span().start;
    match local.kind() {
        LocalKind::Argument => TextEdit::insert(at, format!(" %{new}")),
        LocalKind::Result => TextEdit::insert(at, format!("%{new} = ")),
        LocalKind::Block => {
            let text = local.function().item().module().text();
            let before = text[..at as usize].trim_end_matches([' ', '\t']);
            match before.ends_with('\n') {
                true => TextEdit::insert(before.len() as u32, format!("{new}:\n")),
                false => TextEdit::insert(at, format!("{new}: ")),
            }
        }
    }
}

fn validate(name: Name<'_>, symbol: NameTarget<'_>, new: &Ident<'_>) -> Result<(), String> {
    let kind = name.kind();
    let spelling = format!("{}{new}", kind.sigil());
    let (is_taken, item_kind) = match symbol {
        NameTarget::Local(local) => (local.function().local(new).is_some(), None),
        NameTarget::Item(item) => (item.module().lookup(kind, new).is_some(), Some(item.kind())),
    };
    let is_reserved = |ident: &Ident<'_>| {
        matches!(kind, NameKind::Global | NameKind::Metadata) && ident.starts_with("llvm.")
    };
    let takes_number = matches!(item_kind, Some(ItemKind::Attributes | ItemKind::Metadata));
    let reason = if new.plain().is_empty() || new.plain().contains('\0') {
        "A name cannot be empty or hold a null byte.".into()
    } else if is_taken {
        format!("{spelling} is already defined.")
    } else if is_reserved(new) || is_reserved(&name.ident()) {
        "Names that start with `llvm.` are reserved for LLVM.".into()
    } else if takes_number && new.number().is_none() {
        format!("{} can only be given another number.", name.text())
    } else if !takes_number && kind != NameKind::Type && new.number().is_some() {
        format!("{spelling} is a number, and LLVM assigns numbers in order. Choose a name.")
    } else if item_kind == Some(ItemKind::NamedMetadata) && spelling.contains('"') {
        "A metadata name may contain only letters, digits, `-`, `.` and `_`, and may not start with a digit.".into()
    } else {
        return Ok(());
    };
    Err(reason)
}

fn edits(name: Name<'_>, symbol: NameTarget<'_>, new: &Ident<'_>) -> Vec<TextEdit> {
    let occurrences = symbol.occurrences().into_iter();
    let mut edits: Vec<_> = occurrences.map(|it| replace_name(it, new)).collect();
    match symbol {
        NameTarget::Local(local) if local.is_implicit() => {
            edits.push(define_explicitly(local, new))
        }
        // A bare `comdat` would follow the global to its new name.
        NameTarget::Item(item) if name.kind() == NameKind::Global => {
            let implicit = item.names().find(|it| it.is_implicit_comdat());
            edits.extend(implicit.map(|it| replace_name(it, &name.ident())));
        }
        _ => {}
    }
    if let NameTarget::Local(block) = symbol
        && block.kind() == LocalKind::Block
    {
        let renamed = |listed: &Ident<'_>| (*listed == block.ident()).then(|| new.clone());
        edits.extend(preds_comment::rename(block.function(), renamed));
    }
    edits.extend(pin_next_number(symbol));
    edits
}

/// When a numbered local gets a name, the next implicitly numbered one would take over its number.
/// This edit writes that local's number out, so that it keeps it.
fn pin_next_number(symbol: NameTarget<'_>) -> Option<TextEdit> {
    let NameTarget::Local(local) = symbol else {
        return None;
    };
    local.ident().number()?;
    let mut later = local.function().locals().skip(local.index() as usize + 1);
    let next = later.find(|it| it.ident().number().is_some())?;
    next.is_implicit()
        .then(|| define_explicitly(next, &next.ident()))
}

/// A label's definition has no sigil.
fn is_label_definition(name: Name<'_>) -> bool {
    name.kind() == NameKind::Label && name.is_definition()
}
