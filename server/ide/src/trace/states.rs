//! Groups the states of a job by their function.

use std::collections::BTreeMap;

use passlens_protocol::{FunctionState, Outcome};

/// Returns the states of each function in the order in which it had them.
pub fn by_function(outcome: &Outcome) -> BTreeMap<&str, Vec<&FunctionState>> {
    let mut all: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for state in &outcome.states {
        all.entry(&state.function).or_default().push(state);
    }
    all
}
