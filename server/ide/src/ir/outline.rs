//! The structure of a text: its outline, its folds, and the spans that a selection grows through.

use passlens_syntax::ir::{Block, Item, ItemKind, Module};

use crate::{Symbol, SymbolKind};

/// An editor asks for the outline after every edit, and with more blocks it is megabytes of JSON.
const MAX_OUTLINED_BLOCKS: usize = 10_000;

/// Numbered metadata is left out: there can be more nodes than lines of code.
pub(super) fn symbols(module: &Module) -> Vec<Symbol> {
    let blocks: usize = module.functions().map(|it| it.blocks().len()).sum();
    let with_blocks = |item: Item<'_>| {
        let function = item.function().filter(|_| blocks <= MAX_OUTLINED_BLOCKS);
        let blocks = function.into_iter().flat_map(|it| it.blocks());
        Some(Symbol {
            children: blocks.map(block_symbol).collect(),
            ..heading(item)?
        })
    };
    module.items().filter_map(with_blocks).collect()
}

/// An item's symbol, without its blocks.
pub(super) fn heading(item: Item<'_>) -> Option<Symbol> {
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
    Some(Symbol {
        name: name.text().into(),
        detail: item.function().and_then(super::signature::short),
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
