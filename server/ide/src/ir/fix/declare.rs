//! Declares a missing function with the signature of its call.

use passlens_syntax::ir::{ItemKind, Module, Name, NameKind};

use crate::ir::call::Call;
use crate::{CodeAction, TextEdit};

pub(in crate::ir) fn declare(name: Name<'_>) -> Option<CodeAction> {
    let call = Call::with_callee(name).filter(|_| name.kind() == NameKind::Global)?;
    let edit = insert_declaration(name.item().module(), &call.declaration()?);
    Some(CodeAction::fix(
        format!("Declare {}", name.text()),
        vec![edit],
    ))
}

/// An undeclared intrinsic may be called with several signatures, and a declared one may not. The
/// fix is therefore offered only if all calls agree.
pub(super) fn declare_intrinsic(name: Name<'_>) -> Option<CodeAction> {
    if !name.is_unresolved() || !name.ident().starts_with("llvm.") {
        return None;
    }
    let declaration = Call::with_callee(name)?.declaration();
    let uses = name
        .item()
        .module()
        .unresolved()
        .filter(|it| it.ident() == name.ident());
    let mut calls = uses.filter_map(Call::with_callee);
    calls
        .all(|it| it.declaration() == declaration)
        .then(|| declare(name))?
}

/// Inserts a line after the last declaration, or else after the last function.
fn insert_declaration(module: &Module, declaration: &str) -> TextEdit {
    let last = |kind| module.items().rfind(|item| item.kind() == kind);
    let (item, gap) = match last(ItemKind::Declaration) {
        Some(item) => (Some(item), "\n"),
        None => (last(ItemKind::Definition), "\n\n"),
    };
    let text = module.text();
    let end = item.map_or(text.len(), |item| item.span().end as usize);
    let line_end = text[end..]
        .find(['\r', '\n'])
        .map_or(text.len(), |it| end + it);
    let next = item.and_then(|item| module.item(item.index() + 1));
    let (at, tail) = match next.filter(|next| (next.span().start as usize) < line_end) {
        Some(_) => (end, "\n"),
        None => (line_end, ""),
    };
    TextEdit::insert(at as u32, format!("{gap}{declaration}{tail}"))
}
