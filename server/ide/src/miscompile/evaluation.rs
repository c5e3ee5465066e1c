//! Presents one execution of a function on arguments that the user gives.

use passlens_protocol::{Ending, Evaluation};
use passlens_syntax::Span;
use passlens_syntax::ir::Function;

use super::values::{instructions, value_marks};
use crate::{HintKind, InlayHint, Mark};

/// Returns the text with which the user's list of arguments starts out.
pub fn argument_template(function: Function) -> String {
    vec!["_"; function.parameters().len()].join(", ")
}

/// Returns a sentence on how the function ended.
pub fn evaluation_summary(function: Function, evaluation: &Evaluation) -> String {
    let arguments = Vec::from_iter(evaluation.arguments.iter().map(|it| it.value.as_str()));
    let mut summary = format!(
        "{}({}) {}.",
        function.name(),
        arguments.join(", "),
        ending(evaluation)
    );
    if !evaluation.circumstances.is_empty() {
        let made_up = evaluation.circumstances.join("; ");
        summary += &format!(" This was made up: {made_up}.");
    }
    summary
}

pub fn evaluation_hints(function: Function, evaluation: &Evaluation) -> Vec<InlayHint> {
    let mut marks = value_marks(function, &evaluation.arguments, &evaluation.values);
    let last = instructions(function).nth(evaluation.last as usize);
    marks.extend(last.map(|it| Mark {
        span: Span::empty(it.span().end),
        label: ending(evaluation),
    }));
    let hint = |Mark { span, label }| InlayHint {
        offset: span.end,
        label,
        kind: HintKind::Values,
        tooltip: None,
        space_before: true,
        space_after: false,
    };
    marks.into_iter().map(hint).collect()
}

fn ending(evaluation: &Evaluation) -> String {
    let (result, reason) = (evaluation.result.as_deref(), &evaluation.reason);
    match (evaluation.ending, result.unwrap_or_default()) {
        (Ending::Returned, "void") => "returns".to_owned(),
        (Ending::Returned, value) => format!("returns {value}"),
        (Ending::Unwound | Ending::Exited, how) => format!("ends with {how}"),
        (Ending::UndefinedBehavior, _) => format!("has undefined behavior: it {reason}"),
        (Ending::OutOfSteps, _) => "was stopped, because it ran for too long".to_owned(),
        (Ending::Unsupported, _) => {
            format!("was stopped, because the interpreter does not model {reason}")
        }
        (Ending::Unspecified, _) => {
            "was stopped, because the IR leaves open what happens next".to_owned()
        }
    }
}
