//! Decides which analyses are worth showing, and explains why one was invalidated.

use passlens_protocol::{AnalysisId, InvalidatedAnalysis, InvalidationCause, IrLevel, Outcome};

/// The analyses that most passes use. Every list starts with them, in this order.
const MAIN: [&str; 6] = [
    "domtree",
    "loops",
    "scalar-evolution",
    "memoryssa",
    "aa",
    "postdomtree",
];

/// Returns the position of an analysis among the main ones, or `usize::MAX` for any other.
pub fn rank(name: &str) -> usize {
    MAIN.iter().position(|it| *it == name).unwrap_or(usize::MAX)
}

/// Whether hovers and the timeline show an analysis.
pub fn is_shown(outcome: &Outcome, analysis: AnalysisId) -> bool {
    let name = &outcome[analysis];
    // These compute nothing: they test the pass manager, or are markers between passes.
    let is_dummy = name.starts_with("no-op-") || name.starts_with("should-");
    // `fam-proxy` only links two managers. It shows as the cause on each analysis cleared with it.
    outcome.is_analysis(analysis)
        && name != "fam-proxy"
        && (!is_dummy || was_computed(outcome, analysis))
}

pub fn was_computed(outcome: &Outcome, analysis: AnalysisId) -> bool {
    let mut events = outcome.analysis_events.iter();
    events.any(|it| it.analysis() == analysis)
}

/// Returns the name of the pass or adaptor that invalidated a result.
pub fn invalidator<'o>(outcome: &'o Outcome, event: &InvalidatedAnalysis) -> &'o str {
    match is_eager(outcome, event) {
        true => "function<eager-inv>",
        false => &outcome[outcome[event.run].pass].pass,
    }
}

/// Explains why a result was invalidated, in a clause that has code between backticks.
pub fn explain_invalidation(outcome: &Outcome, event: &InvalidatedAnalysis) -> String {
    let clause = match event.cause {
        InvalidationCause::NotPreserved => "not in the pass's `PreservedAnalyses`",
        InvalidationCause::Dependency(id) => {
            return format!("depends on `{}`, which was not preserved", &outcome[id]);
        }
        InvalidationCause::ByPass if is_eager(outcome, event) => {
            "`eager-inv` frees all analyses of a function once its passes have run"
        }
        InvalidationCause::ByPass if outcome[outcome[event.run].pass].adaptor => {
            "the adaptor invalidated it"
        }
        InvalidationCause::ByPass => "the pass invalidated it while running",
        InvalidationCause::ClearedWithUnit => {
            "its IR unit was deleted, or that unit's cache was cleared"
        }
        InvalidationCause::ClearedWithProxy => {
            "the proxy to its analysis manager was not preserved, which clears that whole cache"
        }
        InvalidationCause::Unknown => "LLVM does not say why",
    };
    clause.to_owned()
}

/// A function adaptor invalidates function analyses on its own account only under `eager-inv`.
fn is_eager(outcome: &Outcome, event: &InvalidatedAnalysis) -> bool {
    let instance = &outcome[outcome[event.run].pass];
    let is_function_adaptor = instance.adaptor && instance.pass == "function";
    is_function_adaptor
        && event.cause == InvalidationCause::ByPass
        && matches!(outcome[event.unit].level, IrLevel::Function | IrLevel::Loop)
}
