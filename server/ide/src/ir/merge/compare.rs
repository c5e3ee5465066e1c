//! Decides whether two modules that LLVM printed are the same.

use passlens_syntax::ir::{Ident, Item, ItemKind, Module, NameKind, TokenKind};
use rustc_hash::FxHashSet;

use super::piece::attribute_group_body;

/// Comments do not count. Neither do unused declarations of intrinsics, nor the order of the used
/// ones: LLVM adds and moves such declarations each time that it upgrades an old call.
pub fn is_same_module(left: &Module, right: &Module) -> bool {
    left.token_hash() == right.token_hash() || contents(left) == contents(right)
}

/// Returns the tokens of the items whose order matters, and those of the other items, sorted. The
/// order of declarations decides the order of types and the numbers of attribute groups, so each
/// group is replaced by its contents.
fn contents(module: &Module) -> (Vec<Vec<&str>>, Vec<Vec<&str>>) {
    let names = module.items().flat_map(Item::names);
    let uses = names.filter(|name| name.kind() == NameKind::Global && !name.is_definition());
    let used: FxHashSet<Ident<'_>> = uses.map(|name| name.ident()).collect();
    let (mut ordered, mut unordered) = (Vec::new(), Vec::new());
    for item in module.items() {
        let intrinsic = item.name().map(|name| name.ident());
        let intrinsic = intrinsic.filter(|it| it.starts_with("llvm."));
        let list = match (item.kind(), intrinsic) {
            (ItemKind::Attributes, _) => continue,
            (ItemKind::Declaration, Some(name)) if !used.contains(&name) => continue,
            (ItemKind::Declaration, Some(_)) | (ItemKind::Type, _) => &mut unordered,
            _ => &mut ordered,
        };
        let words = item.tokens().map(|token| match token.kind {
            TokenKind::Attributes => attribute_group_body(module, token.text(module.text())),
            _ => token.text(module.text()),
        });
        list.push(Vec::from_iter(words));
    }
    unordered.sort_unstable();
    (ordered, unordered)
}
