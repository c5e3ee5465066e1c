//! Builds a function's control-flow graph from its text, so that invalid IR has one too.

use std::cmp::Reverse;

use passlens_syntax::Span;
use passlens_syntax::ir::{self, Function, Instruction, StatementKind, TokenKind};
use serde::Serialize;

use crate::ir::Cfg;
use crate::{BlockGroup, Mark};

/// The input from which a graph is built. `R` is the client's type for a range of text.
pub struct GraphInput<'a, R> {
    pub function: Function<'a>,
    pub marks: &'a [Mark],
    pub scops: Vec<BlockGroup>,
    pub range: &'a dyn Fn(Span) -> R,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(concrete(R = ())))]
pub struct Graph<R> {
    function: String,
    #[cfg_attr(feature = "typescript", ts(type = "Range"))]
    range: R,
    blocks: Vec<GraphBlock<R>>,
    /// Each group comes after its parent.
    groups: Vec<GraphGroup>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(concrete(R = ())))]
struct GraphBlock<R> {
    name: String,
    #[cfg_attr(feature = "typescript", ts(type = "Range"))]
    range: R,
    lines: Vec<Line<R>>,
    successors: Vec<Edge>,
    /// The block's immediate dominator.
    dominator: Option<u32>,
    reachable: bool,
    /// The innermost group that contains the block.
    group: Option<usize>,
    mark: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(concrete(R = ())))]
struct Line<R> {
    text: String,
    #[cfg_attr(feature = "typescript", ts(type = "Range"))]
    range: R,
    mark: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Edge {
    block: u32,
    label: Option<String>,
    back: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct GraphGroup {
    #[cfg_attr(feature = "typescript", ts(type = "'loop' | 'scop'"))]
    kind: &'static str,
    label: String,
    parent: Option<usize>,
}

impl<R> GraphInput<'_, R> {
    pub fn graph(mut self) -> Graph<R> {
        let function = self.function;
        let cfg = Cfg::of(function);
        let scops = std::mem::take(&mut self.scops)
            .into_iter()
            .map(|it| ("scop", it));
        let loops = function.blocks().filter_map(|header| {
            let inside = cfg.natural_loop(header)?;
            let blocks = (0..inside.len()).filter(|&it| inside[it]).collect();
            let label = format!("loop {}", header.local().operand());
            Some(("loop", BlockGroup { label, blocks }))
        });
        let (groups, innermost) = nest(scops.chain(loops).collect(), function.blocks().len());
        let blocks = function.blocks().zip(innermost);
        Graph {
            function: function.name().to_owned(),
            range: (self.range)(function.span()),
            blocks: blocks
                .map(|(block, group)| self.block(block, group, &cfg))
                .collect(),
            groups,
        }
    }

    fn block(&self, block: ir::Block, group: Option<usize>, cfg: &Cfg) -> GraphBlock<R> {
        let line = |it: Instruction| Line {
            text: one_line(it),
            range: (self.range)(it.span()),
            mark: self.mark_in(it.span()),
        };
        let shown = block
            .statements()
            .filter(|it| it.kind() != StatementKind::Debug);
        let label = block.local();
        GraphBlock {
            name: label.operand(),
            range: (self.range)(block.span()),
            lines: shown.map(line).collect(),
            successors: edges(block, cfg),
            dominator: cfg.dominators(block).nth(1).map(|it| it.index()),
            reachable: cfg.is_reachable(block),
            group,
            mark: self.mark_in(label.span()),
        }
    }

    fn mark_in(&self, span: Span) -> Option<String> {
        let mark = self.marks.iter().find(|it| span.contains(it.span));
        mark.map(|it| it.label.clone())
    }
}

/// Returns the groups, and each block's innermost group. If two regions have the same blocks, the
/// first contains the second.
fn nest(
    mut regions: Vec<(&'static str, BlockGroup)>,
    blocks: usize,
) -> (Vec<GraphGroup>, Vec<Option<usize>>) {
    regions.sort_by_key(|it| Reverse(it.1.blocks.len()));
    let mut innermost = vec![None; blocks];
    let mut groups = Vec::new();
    for (kind, BlockGroup { label, blocks }) in regions {
        let mut parent = None;
        for block in blocks {
            if let Some(instance) = innermost.get_mut(block) {
                parent = instance.replace(groups.len());
            }
        }
        groups.push(GraphGroup {
            kind,
            label,
            parent,
        });
    }
    (groups, innermost)
}

/// The cases of a switch that go to one block share an edge.
fn edges(block: ir::Block, cfg: &Cfg) -> Vec<Edge> {
    let labels = block.terminator().map_or(Vec::new(), edge_labels);
    let are_known = labels.len() == block.successors().count();
    let mut edges: Vec<Edge> = Vec::new();
    for (index, target) in block.successors().enumerate() {
        let label = labels.get(index).filter(|_| are_known);
        let Some(edge) = edges.iter_mut().find(|it| it.block == target.index()) else {
            edges.push(Edge {
                block: target.index(),
                label: label.map(|it| it.to_string()),
                back: cfg.is_reachable(block) && cfg.dominates(target, block),
            });
            continue;
        };
        if let Some((known, label)) = edge.label.as_mut().zip(label) {
            *known += &format!(", {label}");
        }
    }
    edges
}

fn edge_labels<'m>(terminator: Instruction<'m>) -> Vec<&'m str> {
    let text = terminator.function().item().module().text();
    match terminator.opcode() {
        "br" => vec!["true", "false"],
        "invoke" => vec!["normal", "unwind"],
        "switch" => {
            let table = terminator.tokens().skip_while(|it| it.text(text) != "[");
            let cases = table.filter(|it| matches!(it.kind, TokenKind::Number | TokenKind::Word));
            let cases = cases.map(|it| it.text(text));
            ["default"].into_iter().chain(cases).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns an instruction's text without comments and line breaks.
fn one_line(instruction: Instruction) -> String {
    let text = instruction.function().item().module().text();
    let mut line = String::new();
    let mut end = instruction.span().start;
    for token in instruction.tokens() {
        line += if token.span.start > end { " " } else { "" };
        line += token.text(text);
        end = token.span.end;
    }
    line
}
