//! Words a witness as the message of a diagnostic.

use passlens_protocol::{Difference, Witness};

use crate::wording::{cut_to, listed};

/// A message names at most this many arguments, and cuts each value after so many characters.
const MAX_ARGUMENTS: usize = 8;
const MAX_VALUE: usize = 120;

/// Returns the arguments as "%x = 1 and %y = 2", or `None` if there are none.
pub(super) fn inputs(witness: &Witness) -> Option<String> {
    let each = witness.arguments.iter();
    let each = each.map(|it| format!("{} = {}", it.name, cut_to(&it.value, MAX_VALUE)));
    Some(listed(&Vec::from_iter(each), MAX_ARGUMENTS)).filter(|it| !it.is_empty())
}

/// `pass` is the subject of the sentence.
pub fn pass_message(pass: &str, witness: &Witness) -> String {
    let function = &witness.function;
    let (before, after) = sides(witness);
    let changed = |what: String, subject: &str, [was, is]: [&str; 2]| {
        let change = format!("{subject} {was} {before} and {is} {after}");
        (format!("{pass} changed {what}"), change)
    };
    let singular = ["was", "is now"];
    let (headline, change) = match &witness.difference {
        Difference::Result => changed(format!("what {function} returns"), "it", singular),
        Difference::Argument { callee, argument } => changed(
            format!("what {function} passes to {callee}"),
            &format!("argument {}", argument + 1),
            singular,
        ),
        Difference::Memory {
            object,
            offset,
            callee,
        } => changed(
            memory_of(function, callee.as_deref()),
            &format!("the bytes at offset {offset} of {object}"),
            ["were", "are now"],
        ),
        Difference::Call { number } => changed(
            format!("what {function} calls"),
            &format!("call {}", number + 1),
            ["went to", "now goes to"],
        ),
        Difference::UndefinedBehavior {
            function: place,
            reason,
        } => (
            format!("{pass} added undefined behavior to {function}"),
            format!("{}, and now {place} {reason}", ending("it", &before)),
        ),
    };
    with_input(&headline, witness, &change)
}

pub(super) fn pair_message(target: &str, witness: &Witness) -> String {
    let source = &witness.function;
    let (before, after) = sides(witness);
    let both = |what: String| format!("{what} {before} in {source} and {after} in {target}");
    let change = match &witness.difference {
        Difference::Result => both("the result is".to_owned()),
        Difference::Argument { callee, argument } => {
            both(format!("argument {} of {callee} is", argument + 1))
        }
        Difference::Memory {
            object,
            offset,
            callee,
        } => {
            let when = callee.as_ref().map(|it| format!(" at the call of {it}"));
            let when = when.unwrap_or_default();
            both(format!(
                "the bytes at offset {offset} of {object}{when} are"
            ))
        }
        Difference::Call { number } => both(format!("call {} goes to", number + 1)),
        Difference::UndefinedBehavior { function, reason } => {
            format!("{}, but {function} {reason}", ending(source, &before))
        }
    };
    let headline = format!("{target} is not a refinement of {source}");
    with_input(&headline, witness, &change)
}

fn sides(witness: &Witness) -> (String, String) {
    let cut = |value| cut_to(value, MAX_VALUE);
    (cut(&witness.before), cut(&witness.after))
}

fn memory_of(function: &str, callee: Option<&str>) -> String {
    match callee {
        Some(callee) => format!("what is in memory when {function} calls {callee}"),
        None => format!("what {function} leaves in memory"),
    }
}

/// Says how the source ended, given its result.
fn ending(subject: &str, result: &str) -> String {
    match result {
        "void" | "unknown" => format!("{subject} returned"),
        _ if result.starts_with("a call") || result == "an exception" => {
            format!("{subject} ended with {result}")
        }
        _ => format!("{subject} returned {result}"),
    }
}

fn with_input(headline: &str, witness: &Witness, change: &str) -> String {
    let inputs = inputs(witness).map(|it| format!("for {it} "));
    let mut message = format!("{headline}: {}{change}", inputs.unwrap_or_default());
    if !witness.circumstances.is_empty() {
        message += "\nThe rest of the input:";
        message.extend(
            witness
                .circumstances
                .iter()
                .take(MAX_ARGUMENTS)
                .flat_map(|it| ["\n  ", it]),
        );
    }
    message
}
