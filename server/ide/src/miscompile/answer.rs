//! Words the result of one comparison. It never says that a function is correct.

use passlens_protocol::{Obstacle, RefinementCheck};

use super::witness::inputs;
use crate::wording::counted;

/// Returns a clause in which backticks mark code.
pub fn answer(check: &RefinementCheck) -> String {
    match (&check.witness, check.obstacle) {
        (Some(witness), _) => format!(
            "wrong{}: {} became {}",
            inputs(witness).map_or(String::new(), |it| format!(" for {it}")),
            witness.before,
            witness.after
        ),
        (None, Some(obstacle)) => {
            let construct = check.unsupported.as_deref().unwrap_or_default();
            format!("not checked, because {}", reason(obstacle, construct))
        }
        (None, None) => format!(
            "no difference found in {}",
            counted(check.inputs as usize, "input")
        ),
    }
}

fn reason(obstacle: Obstacle, construct: &str) -> String {
    let reason = match obstacle {
        Obstacle::Unsupported => return format!("the interpreter does not model {construct}"),
        Obstacle::UndefinedBehavior => "it had undefined behavior on the inputs that were tried",
        Obstacle::OutOfSteps => "it ran for too long on the inputs that were tried",
        Obstacle::Unspecified => {
            "the IR leaves its result open, as it does for `undef`, fast math and addresses"
        }
        Obstacle::NotJudged => "a pass here changes behavior on purpose",
        Obstacle::Internal => "it is internal, and no input of an external function reached it",
        Obstacle::Interposable => "the linker may replace its definition",
        Obstacle::Signature => "the two functions have different types",
        Obstacle::NoPassAtFault => {
            "the pipeline changed what it does, but no single pass run could be blamed"
        }
    };
    reason.to_owned()
}
