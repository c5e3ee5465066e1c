//! Finds the pass runs that the views mark as at fault.

use passlens_protocol::{Outcome, ProblemKind, RunId, TerminationCause};

use crate::ir::problem_message;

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
        sentence: problem_message(&it.problem),
    });
    let termination = outcome
        .termination()
        .filter(|it| it.caused_by_finding.is_none());
    let terminated = termination
        .zip(outcome.running())
        .map(|(termination, run)| Fault {
            run,
            sentence: match (termination.cause, termination.message.lines().next()) {
                (TerminationCause::Timeout | TerminationCause::JobTimeout, _) => {
                    "ran out of time".into()
                }
                (TerminationCause::Memory, _) => "ran out of memory".into(),
                (_, Some(message)) => message.into(),
                (_, None) => format!("crashed ({})", termination.status),
            },
        });
    found.chain(terminated).collect()
}
