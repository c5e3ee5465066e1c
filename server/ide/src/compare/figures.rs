//! Sums up what each side of a comparison made of each function, and what went wrong on one only.

use std::collections::{BTreeMap, BTreeSet};

use passlens_protocol::{Outcome, RunId, TerminationCause};
use serde::Serialize;

use crate::trace::states::by_function;
use crate::{Code, classify};

/// The figures are zero for a function that was deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    pub instructions: [i64; 2],
    pub vectorized_loops: [i64; 2],
    /// This is the time of the passes and their analyses.
    pub nanos: [u64; 2],
}

impl std::ops::AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        for side in 0..2 {
            self.instructions[side] += other.instructions[side];
            self.vectorized_loops[side] += other.vectorized_loops[side];
            self.nanos[side] += other.nanos[side];
        }
    }
}

/// Returns the figures of each function. The empty name has the time of the module's passes.
pub fn figures(outcomes: [&Outcome; 2]) -> BTreeMap<String, Figures> {
    let mut all: BTreeMap<&str, Figures> = BTreeMap::new();
    for (side, outcome) in outcomes.into_iter().enumerate() {
        for (function, states) in by_function(outcome) {
            let (figures, last) = (all.entry(function).or_default(), states[states.len() - 1]);
            figures.instructions[side] = last.instructions.into();
            figures.vectorized_loops[side] = last.vectorized_loops.into();
        }
        let nanos = |run: RunId| outcome[run].end().map_or(0, |it| it.nanos);
        for run in outcome
            .run_ids()
            .filter(|&it| !outcome[outcome[it].pass].adaptor)
        {
            let function = outcome[outcome[run].unit].functions.first();
            let nested: u64 = outcome.children(Some(run)).map(nanos).sum();
            let figures = all.entry(function.map_or("", String::as_str)).or_default();
            figures.nanos[side] += nanos(run).saturating_sub(nested);
        }
    }
    all.into_iter()
        .map(|(name, it)| (name.to_owned(), it))
        .collect()
}

/// Lists, for each side, the findings and crashes that the other side lacks.
pub fn faults_of_one_side(outcomes: [&Outcome; 2]) -> [Vec<String>; 2] {
    let all = outcomes.map(faults);
    [0, 1].map(|side| all[side].difference(&all[1 - side]).cloned().collect())
}

fn faults(outcome: &Outcome) -> BTreeSet<String> {
    let findings = outcome.findings.iter().map(|it| {
        let (code, pass) = (
            classify(it.problem.kind).1,
            &outcome[outcome[it.run].pass].pass,
        );
        match &it.problem.function {
            Some(function) => format!("{code} by {pass} in {function}"),
            None => format!("{code} by {pass}"),
        }
    });
    let crash = outcome.termination().and_then(|it| {
        let code = match it.cause {
            TerminationCause::Timeout | TerminationCause::JobTimeout => Code::PassTimeout,
            _ => Code::PassCrash,
        };
        Some(format!("{code} by {}", it.pass.as_ref()?))
    });
    findings.chain(crash).collect()
}
