//! Follows debug info from a node to its line in the source.

use std::path::{Path, PathBuf};

use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, Item, ItemKind, NameKind, TokenKind};

use crate::{IrFile, Link};

/// Editors ask for all links after each edit, so only the first ones are returned. A hover shows
/// the link for every `!dbg`.
const MAX_LINKS: usize = 10_000;
/// A chain of scopes or inlined calls is cut here, since it can be a cycle in broken IR.
const MAX_CHAIN_LENGTH: usize = 32;

pub(super) struct SourceLine {
    pub path: PathBuf,
    /// The line counts from zero.
    pub line: u32,
    /// The text of the link, such as `main.c:12:3`.
    pub label: String,
}

impl SourceLine {
    /// Yields a node's line, and then the lines of the calls that it was inlined at. Relative paths
    /// are resolved against the folder of the IR file `ir`.
    pub fn with_inlining(node: Item<'_>, ir: &Path) -> impl Iterator<Item = SourceLine> {
        let nodes = std::iter::successors(Some(node), |node| node_in(*node, "inlinedAt:"));
        nodes
            .take(MAX_CHAIN_LENGTH)
            .map_while(|node| Self::of(node, ir))
    }

    fn of(node: Item<'_>, ir: &Path) -> Option<Self> {
        let node = node_in(node, "var:").unwrap_or(node);
        let number: u32 = field(node, "line:")?.parse().ok()?;
        let scopes = std::iter::successors(Some(node), |node| node_in(*node, "scope:"));
        let file = scopes
            .take(MAX_CHAIN_LENGTH)
            .find_map(|scope| node_in(scope, "file:"))?;
        let string = |name| Some(Ident::bare(field(file, name)?).plain().into_owned());
        let name = string("filename:")?;
        let column = field(node, "column:").map_or(String::new(), |it| format!(":{it}"));
        Some(Self {
            path: ir
                .parent()?
                .join(string("directory:").unwrap_or_default())
                .join(&name),
            line: number.checked_sub(1)?,
            label: format!("{name}:{number}{column}"),
        })
    }
}

/// Links each `!dbg` to its source line. The `!12` after it still goes to the node's definition.
pub(super) fn links(file: &IrFile) -> Vec<Link> {
    let module = &*file.tree;
    let items = module
        .items()
        .filter(|item| item.kind() != ItemKind::Metadata);
    let nodes = items
        .flat_map(Item::names)
        .filter(|name| name.kind() == NameKind::Metadata);
    let links = nodes.filter_map(|name| {
        let before = module.text()[..name.span().start as usize].trim_end();
        let span = Span::new(before.strip_suffix("!dbg")?.len(), before.len());
        let node = module.lookup(NameKind::Metadata, &name.ident())?;
        let SourceLine { path, line, .. } = SourceLine::of(node, &file.source.path)?;
        Some(Link {
            span,
            path,
            line: Some(line),
        })
    });
    links.take(MAX_LINKS).collect()
}

/// Returns the first token of a field's value. `name` includes the colon.
fn field<'m>(node: Item<'m>, name: &str) -> Option<&'m str> {
    let text = node.module().text();
    let mut tokens = node
        .tokens()
        .take_while(|_| node.kind() == ItemKind::Metadata);
    tokens.find(|token| token.kind == TokenKind::Label && token.text(text) == name)?;
    Some(tokens.next()?.text(text))
}

fn node_in<'m>(node: Item<'m>, name: &str) -> Option<Item<'m>> {
    let value = field(node, name).filter(|value| value.starts_with('!'))?;
    node.module()
        .lookup(NameKind::Metadata, &Ident::parse(value))
}
