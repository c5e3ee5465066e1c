//! Pairs the equal elements of two sequences, in order.
//!
//! A pass can change most lines of a function, and a shortest edit script then takes quadratic
//! time. This takes O(n log n): it pairs the k-th occurrence of a key with the k-th, and keeps the
//! longest run of those pairs that is in order on both sides.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Pairs the indices of the keys that occur equally often on both sides. If a key lost or gained an
/// occurrence, there is no telling which one that was.
pub(super) fn certain<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    in_order(old, new, |old, new| old == new)
}

/// Pairs the indices of all keys, even ambiguous ones.
pub(super) fn possible<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    in_order(old, new, |_, _| true)
}

/// `counts` selects keys by how often each side has them.
fn in_order<T: Eq + Hash>(
    old: &[T],
    new: &[T],
    counts: fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    let mut places: FxHashMap<&T, [Vec<usize>; 2]> = FxHashMap::default();
    for (side, keys) in [old, new].into_iter().enumerate() {
        for (at, key) in keys.iter().enumerate() {
            places.entry(key).or_default()[side].push(at);
        }
    }
    let mut pairs: Vec<_> = (places.into_values())
        .filter(|[old, new]| counts(old.len(), new.len()))
        .flat_map(|[old, new]| old.into_iter().zip(new))
        .collect();
    pairs.sort_unstable();

    // `ends[n]` is the pair with the least new index that ends an increasing run of n + 1 pairs.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (at, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
        previous.push(length.checked_sub(1).map(|it| ends[it]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let run = std::iter::successors(ends.last().copied(), |&at| previous[at]);
    let mut run: Vec<_> = run.map(|at| pairs[at]).collect();
    run.reverse();
    run
}
