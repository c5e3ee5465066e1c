//! Lists a module's functions, blocks, globals and types for the editor's outline.

use passlens_syntax::ir::{Block, Item, ItemKind, Module};

use crate::{Symbol, SymbolKind, demangle};

/// Above this many blocks the outline leaves blocks out. An editor asks for it after every edit,
/// and it would be megabytes of JSON.
const MAX_OUTLINED_BLOCKS: usize = 10_000;

/// Numbered metadata is left out: there can be more nodes than lines of code.
pub(super) fn symbols(module: &Module) -> Vec<Symbol> {
    let blocks: usize = module.functions().map(|it| it.blocks().len()).sum();
    let with_blocks = |item: Item<'_>| {
        let function = item.function().filter(|_| blocks <= MAX_OUTLINED_BLOCKS);
        let blocks = function.into_iter().flat_map(|it| it.blocks());
        Some(Symbol {
            children: blocks.map(block_symbol).collect(),
            ..item_symbol(item)?
        })
    };
    module.items().filter_map(with_blocks).collect()
}

/// Returns an item's symbol without its blocks.
pub(super) fn item_symbol(item: Item<'_>) -> Option<Symbol> {
    let kind = match item.kind() {
        ItemKind::Definition => SymbolKind::Function,
        ItemKind::Declaration => SymbolKind::Declaration,
        ItemKind::Variable | ItemKind::Alias => SymbolKind::Global,
        ItemKind::Type => SymbolKind::Type,
        ItemKind::Comdat => SymbolKind::Comdat,
        ItemKind::Attributes => SymbolKind::Attributes,
        ItemKind::NamedMetadata => SymbolKind::Metadata,
        _ => return None,
    };
    let name = item.name()?;
    let (shown, detail) = match demangle::signature(name.text()) {
        Some(demangled) => (demangled, Some(name.text().into())),
        None => (
            name.text().into(),
            item.function().and_then(super::signature::function_type),
        ),
    };
    Some(Symbol {
        name: shown,
        detail,
        kind,
        span: item.span(),
        name_span: name.span(),
        children: Vec::new(),
    })
}

fn block_symbol(block: Block<'_>) -> Symbol {
    Symbol {
        name: block.local().ident().to_string(),
        detail: None,
        kind: SymbolKind::Block,
        span: block.span(),
        name_span: block.head(),
        children: Vec::new(),
    }
}
