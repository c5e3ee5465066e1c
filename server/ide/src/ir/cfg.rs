//! Computes a function's control-flow graph and dominator tree from its text.
//!
//! Completion, fixes and the graph view use them, since they work on text that LLVM cannot parse.
//! Whether IR is valid is never decided here.

use passlens_syntax::ir::{Block, Function};

pub struct Cfg<'m> {
    blocks: Vec<Block<'m>>,
    predecessors: Vec<Vec<usize>>,
    /// Indexed by block. An unreachable block has none, and the entry block has itself.
    immediate_dominators: Vec<Option<usize>>,
}

impl<'m> Cfg<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let blocks: Vec<_> = function.blocks().collect();
        let successors = |block: &Block<'_>| block.successors().map(index).collect();
        let successors: Vec<Vec<_>> = blocks.iter().map(successors).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        Self {
            immediate_dominators: immediate_dominators(&post_order(&successors), &predecessors),
            blocks,
            predecessors,
        }
    }

    /// Yields a predecessor once for each of its edges, in the order of the text.
    pub fn predecessors(&self, block: Block<'_>) -> impl Iterator<Item = Block<'m>> + Clone {
        let indices = self.predecessors[index(block)].iter();
        indices.map(|&from| self.blocks[from])
    }

    pub fn is_reachable(&self, block: Block<'_>) -> bool {
        self.immediate_dominators[index(block)].is_some()
    }

    /// Yields the block and then its dominators, the nearest first.
    pub fn dominators(&self, block: Block<'_>) -> impl Iterator<Item = Block<'m>> {
        let above = |&at: &usize| self.immediate_dominators[at].filter(|_| at != 0);
        std::iter::successors(Some(index(block)), above).map(|at| self.blocks[at])
    }

    /// As in LLVM, every block dominates an unreachable one.
    pub fn dominates(&self, above: Block<'_>, below: Block<'_>) -> bool {
        !self.is_reachable(below) || self.dominators(below).any(|it| it == above)
    }

    /// Returns for each block whether it is in the natural loop of `header`, or `None` if `header`
    /// is not a loop header.
    pub fn natural_loop(&self, header: Block<'_>) -> Option<Vec<bool>> {
        let is_latch = |it: &Block<'_>| self.is_reachable(*it) && self.dominates(header, *it);
        let mut pending: Vec<_> = self.predecessors(header).filter(is_latch).collect();
        pending.first()?;
        let mut inside = vec![false; self.blocks.len()];
        inside[index(header)] = true;
        while let Some(block) = pending.pop() {
            if self.is_reachable(block) && !std::mem::replace(&mut inside[index(block)], true) {
                pending.extend(self.predecessors(block));
            }
        }
        Some(inside)
    }
}

fn index(block: Block<'_>) -> usize {
    block.index() as usize
}

fn post_order(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut seen = vec![false; successors.len()];
    let mut path: Vec<_> = successors
        .first()
        .map(|it| (0, it.iter()))
        .into_iter()
        .collect();
    while let Some((block, rest)) = path.last_mut() {
        seen[*block] = true;
        match rest.find(|&&next| !seen[next]) {
            Some(&next) => path.push((next, successors[next].iter())),
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order
}

/// This is the iterative algorithm of Cooper, Harvey and Kennedy.
fn immediate_dominators(post_order: &[usize], predecessors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut rank = vec![0; predecessors.len()];
    (post_order.iter().enumerate()).for_each(|(at, &block)| rank[block] = at);
    let mut dominators = vec![None; predecessors.len()];
    let Some((&entry, rest)) = post_order.split_last() else {
        return dominators;
    };
    dominators[entry] = Some(entry);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in rest.iter().rev() {
            let known = predecessors[block]
                .iter()
                .filter(|&&it| dominators[it].is_some());
            let common = known.copied().reduce(|mut left, mut right| {
                while left != right {
                    let lower = if rank[left] < rank[right] {
                        &mut left
                    } else {
                        &mut right
                    };
                    *lower = dominators[*lower].unwrap_or(entry);
                }
                left
            });
            changed |= std::mem::replace(&mut dominators[block], common) != common;
        }
    }
    dominators
}
