//! Computes the dominator tree and the natural loops of a graph whose entry is block zero.

pub struct FlowGraph {
    predecessors: Vec<Vec<usize>>,
    /// Indexed by block. An unreachable block has none, and the entry block has itself.
    immediate_dominators: Vec<Option<usize>>,
}

impl FlowGraph {
    pub fn new(successors: &[Vec<usize>]) -> Self {
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        Self {
            immediate_dominators: immediate_dominators(&post_order(successors), &predecessors),
            predecessors,
        }
    }

    /// Lists a predecessor once for each of its edges.
    pub fn predecessors(&self, block: usize) -> &[usize] {
        &self.predecessors[block]
    }

    pub fn is_reachable(&self, block: usize) -> bool {
        self.immediate_dominators[block].is_some()
    }

    /// Yields the block and then its dominators, the nearest first.
    pub fn dominators(&self, block: usize) -> impl Iterator<Item = usize> {
        let above = |&at: &usize| self.immediate_dominators[at].filter(|_| at != 0);
        std::iter::successors(Some(block), above)
    }

    /// As in LLVM, every block dominates an unreachable one.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        !self.is_reachable(below) || self.dominators(below).any(|it| it == above)
    }

    pub fn is_back_edge(&self, from: usize, to: usize) -> bool {
        self.is_reachable(from) && self.dominates(to, from)
    }

    /// Returns for each block whether it is in the natural loop of `header`, or `None` if `header`
    /// is not a loop header.
    pub fn natural_loop(&self, header: usize) -> Option<Vec<bool>> {
        let latches = self.predecessors[header].iter().copied();
        let mut pending = Vec::from_iter(latches.filter(|&it| self.is_back_edge(it, header)));
        pending.first()?;
        let mut inside = vec![false; self.predecessors.len()];
        inside[header] = true;
        while let Some(block) = pending.pop() {
            if self.is_reachable(block) && !std::mem::replace(&mut inside[block], true) {
                pending.extend(&self.predecessors[block]);
            }
        }
        Some(inside)
    }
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
