//! Explains `Os` and `Oz` on an LLVM that has them no more, as from LLVM 23 on.

use super::error;
use crate::Diagnostic;
use crate::pipeline::subject::Subject;

/// Each is on the whole element.
pub(super) fn check(subject: &Subject) -> Vec<Diagnostic> {
    let retired = subject.pipeline.elements.iter().filter_map(|element| {
        let listed = subject.registry.parameters(&element.text);
        let (level, attribute) =
            element
                .options()
                .iter()
                .find_map(|it| match it.text.as_str() {
                    "Os" => Some(("Os", "optsize")),
                    "Oz" => Some(("Oz", "minsize")),
                    _ => None,
                })?;
        let pass = element.pass();
        let message = format!(
            "This LLVM has no `{level}` pipeline: use `{pass}<O2>`, and give the functions the \
             attribute `{attribute}`"
        );
        let is_retired = listed.contains(&"O2") && !listed.contains(&level);
        is_retired.then(|| error(element.span, message).with_pass(pass))
    });
    retired.collect()
}
