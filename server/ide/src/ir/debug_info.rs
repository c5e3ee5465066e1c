//! Follows debug info from the IR to its line in the source, and back.

use std::path::{Path, PathBuf};

use passlens_protocol::SourcePosition;
use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, Item, ItemKind, Module, Name, NameKind, TokenKind};

use crate::{IrFile, Link};

/// Editors ask for all links after each edit, so only the first ones are returned. A hover shows
/// the link for every `!dbg`.
const MAX_LINKS: usize = 10_000;
/// A chain of scopes or inlined calls is cut here, since it can be a cycle in broken IR.
const MAX_CHAIN_LENGTH: usize = 32;

#[derive(Clone)]
pub struct SourceLine {
    pub path: PathBuf,
    /// The line counts from zero.
    pub line: u32,
    /// The column counts from one, and is zero if it is not known.
    pub column: u32,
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
        let position = SourcePosition {
            directory: string("directory:").unwrap_or_default(),
            file: string("filename:")?,
            line: number,
            column: field(node, "column:")
                .and_then(|it| it.parse().ok())
                .unwrap_or(0),
        };
        Self::at(&position, ir)
    }

    pub fn at(position: &SourcePosition, ir: &Path) -> Option<Self> {
        let SourcePosition {
            directory,
            file,
            line,
            column,
        } = position;
        Some(Self {
            path: ir
                .parent()?
                .join(directory)
                .join(file)
                .components()
                .collect(),
            line: line.checked_sub(1)?,
            column: *column,
            label: match column {
                0 => format!("{file}:{line}"),
                _ => format!("{file}:{line}:{column}"),
            },
        })
    }

    /// Returns the lines of the `!dbg` in `span`, which is a statement or a function's header.
    pub fn of_attachment(file: &IrFile, span: Span) -> Vec<SourceLine> {
        let item = file.tree.item_at(span.start);
        let mut names = item.into_iter().flat_map(|it| it.names_in(span));
        let node = names.find_map(|it| Some(attachment(&file.tree, it)?.1));
        let lines = node.map(|it| Self::with_inlining(it, &file.source.path));
        lines.into_iter().flatten().collect()
    }
}

/// Returns the source lines of the instruction at `offset`, or else of its function.
pub fn source_lines_at(file: &IrFile, offset: u32) -> Vec<SourceLine> {
    let Some(function) = file.tree.function_at(offset) else {
        return Vec::new();
    };
    let line = file.source.line_span(file.source.line(offset));
    let statement = function.statement_before(line.end).map(|it| it.span());
    let spans = statement.into_iter().chain([function.header()]);
    let mut lines = spans.map(|it| SourceLine::of_attachment(file, it));
    lines.find(|it| !it.is_empty()).unwrap_or_default()
}

/// Finds the first instruction or function that comes from a line of the source. If none does, it
/// takes the nearest line before that one. `is_source` tells the source's path.
pub fn from_source_line(
    file: &IrFile,
    is_source: impl Fn(&Path) -> bool,
    line: u32,
) -> Option<Span> {
    let is_here = |it: &SourceLine| is_source(&it.path) && it.line <= line;
    let own_line = |span| {
        let lines = SourceLine::of_attachment(file, span);
        Some((lines.iter().find(|it| is_here(it))?.line, span))
    };
    // A function that starts after the line cannot contain it.
    let functions = file
        .tree
        .functions()
        .filter(|it| own_line(it.header()).is_some());
    let spans = functions.flat_map(|function| {
        let instructions = function.blocks().flat_map(|it| it.instructions());
        [function.header()]
            .into_iter()
            .chain(instructions.map(|it| it.span()))
    });
    Some(spans.filter_map(own_line).min_by_key(|it| line - it.0)?.1)
}

/// If `name` follows `!dbg`, returns the span of that word and the node.
fn attachment<'m>(module: &'m Module, name: Name<'_>) -> Option<(Span, Item<'m>)> {
    (name.kind() == NameKind::Metadata).then_some(())?;
    let before = module.text()[..name.span().start as usize].trim_end();
    let span = Span::new(before.strip_suffix("!dbg")?.len(), before.len());
    Some((span, module.lookup(NameKind::Metadata, &name.ident())?))
}

/// Links each `!dbg` to its source line. The `!12` after it still goes to the node's definition.
pub(super) fn links(file: &IrFile) -> Vec<Link> {
    let module = &*file.tree;
    let items = module
        .items()
        .filter(|item| item.kind() != ItemKind::Metadata);
    let links = items.flat_map(Item::names).filter_map(|name| {
        let (span, node) = attachment(module, name)?;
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
