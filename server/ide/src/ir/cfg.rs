//! Computes a function's control-flow graph and dominator tree from its text.
//!
//! Completion and fixes use them, since they work on text that LLVM cannot parse. Whether IR is
//! valid is never decided here.

use passlens_syntax::ir::{Block, Function};

use super::flow_graph::FlowGraph;

pub struct Cfg<'m> {
    blocks: Vec<Block<'m>>,
    graph: FlowGraph,
}

impl<'m> Cfg<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let blocks: Vec<_> = function.blocks().collect();
        let successors = |block: &Block<'_>| block.successors().map(index).collect();
        let graph = FlowGraph::new(&Vec::from_iter(blocks.iter().map(successors)));
        Self { blocks, graph }
    }

    /// Yields a predecessor once for each of its edges, in the order of the text.
    pub fn predecessors(&self, block: Block<'_>) -> impl Iterator<Item = Block<'m>> + Clone {
        let indices = self.graph.predecessors(index(block)).iter();
        indices.map(|&from| self.blocks[from])
    }

    pub fn is_reachable(&self, block: Block<'_>) -> bool {
        self.graph.is_reachable(index(block))
    }

    /// Yields the block and then its dominators, the nearest first.
    pub fn dominators(&self, block: Block<'_>) -> impl Iterator<Item = Block<'m>> {
        let indices = self.graph.dominators(index(block));
        indices.map(|at| self.blocks[at])
    }

    /// As in LLVM, every block dominates an unreachable one.
    pub fn dominates(&self, above: Block<'_>, below: Block<'_>) -> bool {
        self.graph.dominates(index(above), index(below))
    }

    /// Returns for each block whether it is in the natural loop of `header`, or `None` if `header`
    /// is not a loop header.
    pub fn natural_loop(&self, header: Block<'_>) -> Option<Vec<bool>> {
        self.graph.natural_loop(index(header))
    }
}

fn index(block: Block<'_>) -> usize {
    block.index() as usize
}
