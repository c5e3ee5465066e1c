//! Writes and verifies checks of what `llc` prints, in the forms of `update_llc_test_checks.py` and
//! `update_mir_test_checks.py`.

mod assembly;
mod layout;
mod mir;
mod test_file;
mod verify;

pub use layout::write;
pub use verify::verify_update;

use super::options::UpdateOptions;
use super::{CheckForm, CheckedRunLine};
use assembly::Target;

/// The lines of one function in `llc`'s output, as the patterns that match them.
struct FunctionPatterns<'a> {
    name: &'a str,
    /// This pattern marks the start of the function.
    label: String,
    lines: Vec<String>,
}

/// Returns the functions that a RUN line prints, or None for assembly of an unknown target.
fn functions_of<'a>(
    run: &'a CheckedRunLine,
    form: CheckForm,
    options: &UpdateOptions,
) -> Option<Vec<FunctionPatterns<'a>>> {
    let output = run.output.as_deref()?;
    Some(match form {
        CheckForm::Mir => mir::functions(output),
        _ => assembly::functions(output, Target::of_triple(&run.triple)?, options),
    })
}
