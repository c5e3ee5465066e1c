//! Writes and verifies checks of what `llc` prints, in the forms of `update_llc_test_checks.py` and
//! `update_mir_test_checks.py`.

mod assembly;
mod layout;
mod mir;
mod test_file;
mod verify;

pub use layout::write;
pub use verify::verify_update;

/// The lines of one function in `llc`'s output, as the patterns that match them.
struct FunctionPatterns<'a> {
    name: &'a str,
    /// This pattern marks the start of the function.
    label: String,
    lines: Vec<String>,
}
