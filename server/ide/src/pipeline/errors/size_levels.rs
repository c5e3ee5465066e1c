//! Explains that the optimisation levels `Os` and `Oz` are gone from LLVM 23 on.

use super::diagnostic::error;
use crate::Diagnostic;
use crate::pipeline::context::PipelineContext;

pub(super) fn check(cx: &PipelineContext) -> Vec<Diagnostic> {
    let removed = cx.pipeline.elements.iter().filter_map(|element| {
        let listed = cx.registry.parameters(&element.text);
        let mut options = element.options().iter();
        let (level, attribute) = options.find_map(|it| match it.text.as_str() {
            "Os" => Some(("Os", "optsize")),
            "Oz" => Some(("Oz", "minsize")),
            _ => None,
        })?;
        let pass = element.pass();
        let message = format!(
            "This LLVM has no `{level}` pipeline: use `{pass}<O2>`, and give the functions the \
             attribute `{attribute}`"
        );
        let is_removed = listed.contains(&"O2") && !listed.contains(&level);
        is_removed.then(|| error(element.span, message).with_pass(pass))
    });
    removed.collect()
}
