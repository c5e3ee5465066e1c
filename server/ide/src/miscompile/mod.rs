//! Presents what the interpreter finds: witnesses of wrong code, the comparison of `@src` with
//! `@tgt`, and the values of one execution.

mod answer;
mod evaluation;
mod pairs;
mod values;
mod witness;

pub use answer::answer;
pub use evaluation::{argument_template, evaluation_hints, evaluation_summary};
pub use pairs::{has_pairs, pair_comparison};
pub use values::witness_marks;
pub use witness::pass_message;

use crate::{Command, Diagnostic, Lens, Provider, Snapshot};

pub(crate) struct MiscompileProvider;

impl Provider for MiscompileProvider {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        pairs::diagnostics(snapshot)
    }

    fn lenses(&self, snapshot: &Snapshot) -> Vec<Lens> {
        let functions = snapshot
            .standalone_ir()
            .into_iter()
            .flat_map(|it| it.tree.functions());
        let run = functions.map(|it| {
            let (function, arguments) = (it.name().to_owned(), None);
            let command = Command::RunFunction {
                function,
                arguments,
            };
            Lens::new(it.name_span(), "Run with arguments…", command)
        });
        run.chain(pairs::lenses(snapshot)).collect()
    }
}
