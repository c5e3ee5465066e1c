//! Finds the pass runs that the views mark as at fault.

use passlens_protocol::{DeathCause, Outcome, ProblemKind, RunId};

use crate::ir::problem_sentence;

pub struct Fault {
    pub run: RunId,
    pub sentence: String,
}

/// Returns the findings that are warnings or errors, and a crash that no finding explains.
pub fn faults(outcome: &Outcome) -> Vec<Fault> {
    let findings = outcome.findings.iter();
    let grave = findings.filter(|it| it.problem.kind != ProblemKind::UnreportedDetail);
    let found = grave.map(|it| Fault {
        run: it.run,
        sentence: problem_sentence(&it.problem),
    });
    let death = outcome.death().filter(|it| it.victim_of.is_none());
    let died = death.zip(outcome.running()).map(|(death, run)| Fault {
        run,
        sentence: match (death.cause, death.message.lines().next()) {
            (DeathCause::Timeout | DeathCause::JobTimeout, _) => "ran out of time".into(),
            (DeathCause::Memory, _) => "ran out of memory".into(),
            (_, Some(message)) => message.into(),
            (_, None) => format!("crashed ({})", death.status),
        },
    });
    found.chain(died).collect()
}
