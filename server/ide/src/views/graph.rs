//! Builds a function's control-flow graph from its text, so that invalid IR or MIR has one too.

use std::cmp::Reverse;

use passlens_syntax::Span;
use serde::Serialize;

use super::graph_blocks::FunctionBlocks;
use crate::ir::FlowGraph;
use crate::{BlockGroup, Mark};

/// The input from which a graph is built. `R` is the client's type for a range of text.
pub struct GraphInput<'a, R> {
    pub function: FunctionBlocks,
    pub marks: &'a [Mark],
    pub scops: Vec<BlockGroup>,
    pub range: &'a dyn Fn(Span) -> R,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(concrete(R = ())))]
pub struct Graph<R> {
    function: String,
    /// This is the function's name in the source.
    label: String,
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
        let blocks = &self.function.blocks;
        let targets = (blocks.iter()).map(|it| it.successors.iter().map(|edge| edge.0).collect());
        let flow = FlowGraph::new(&Vec::from_iter(targets));
        let scops = std::mem::take(&mut self.scops)
            .into_iter()
            .map(|it| ("scop", it));
        let loops = blocks.iter().enumerate().filter_map(|(index, header)| {
            let inside = flow.natural_loop(index)?;
            let blocks = (0..inside.len()).filter(|&it| inside[it]).collect();
            let label = format!("loop {}", header.name);
            Some(("loop", BlockGroup { label, blocks }))
        });
        let (groups, innermost) = nest(scops.chain(loops).collect(), blocks.len());
        let block = |(index, group)| self.block(index, group, &flow);
        Graph {
            function: self.function.name.clone(),
            label: crate::demangle::short(&self.function.name),
            range: (self.range)(self.function.span),
            blocks: innermost.into_iter().enumerate().map(block).collect(),
            groups,
        }
    }

    fn block(&self, index: usize, group: Option<usize>, flow: &FlowGraph) -> GraphBlock<R> {
        let block = &self.function.blocks[index];
        let line = |(text, span): &(String, Span)| Line {
            text: text.clone(),
            range: (self.range)(*span),
            mark: self.mark_in(*span),
        };
        GraphBlock {
            name: block.name.clone(),
            range: (self.range)(block.span),
            lines: block.lines.iter().map(line).collect(),
            successors: edges(index, &block.successors, flow),
            dominator: flow.dominators(index).nth(1).map(|it| it as u32),
            reachable: flow.is_reachable(index),
            group,
            mark: self.mark_in(block.label),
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
fn edges(block: usize, successors: &[(usize, Option<String>)], flow: &FlowGraph) -> Vec<Edge> {
    let mut edges: Vec<Edge> = Vec::new();
    for (target, label) in successors {
        let Some(edge) = edges.iter_mut().find(|it| it.block as usize == *target) else {
            edges.push(Edge {
                block: *target as u32,
                label: label.clone(),
                back: flow.is_back_edge(block, *target),
            });
            continue;
        };
        if let Some((known, label)) = edge.label.as_mut().zip(label.as_ref()) {
            *known += &format!(", {label}");
        }
    }
    edges
}
