//! Proposes smaller MIR in the ways that `llvm-reduce` does not: without other functions, without
//! the embedded IR, and without properties that make no difference.

use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Module};
use passlens_syntax::mir::{MirFile, Property};

use super::mir_text::without;
use super::reducer::Reducer;
use crate::error::Error;

/// Without these properties, the verifier would check less, or a pass would get MIR that it is not
/// meant for.
const PRECONDITIONS: [&str; 4] = [
    "tracksRegLiveness",
    "legalized",
    "regBankSelected",
    "selected",
];

/// Removes machine functions, each together with its definition in the IR.
pub(super) async fn drop_functions(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    drop_parts(reducer, |text, mir| {
        let module = Module::parse(mir.only_ir(text));
        let functions = mir.functions.iter().map(|it| {
            let in_ir = module.function_named(&format!("@{}", it.name));
            let spans = in_ir.map(Function::span).into_iter().chain([it.span]);
            spans.collect()
        });
        functions.collect()
    })
    .await
}

/// Shrinks what `llvm-reduce` has left, and leaves MIR as short as a hand-written test.
pub(super) async fn tidy(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    drop_functions(reducer).await?;
    drop_parts(reducer, |_, mir| {
        let blocks = mir.functions.iter().flat_map(|it| &it.blocks);
        let instructions = blocks.flat_map(|it| &it.instructions);
        instructions.map(|it| vec![it.span]).collect()
    })
    .await?;
    if let Some(printed) = reducer.output(&reducer.best.without_passes()).await? {
        reducer.try_case(reducer.best.with_ir(printed)).await?;
    }
    drop_parts(reducer, |_, mir| {
        let document = mir.ir.zip(mir.functions.first());
        let before_functions = document.map(|(_, it)| Span::new(0, it.span.start as usize));
        before_functions.into_iter().map(|it| vec![it]).collect()
    })
    .await?;
    drop_parts(reducer, |text, mir| {
        let module = Module::parse(mir.only_ir(text));
        module.items().map(|it| vec![it.span()]).collect()
    })
    .await?;
    drop_parts(reducer, |text, mir| {
        let is_needed = |it: &&Property| match it.key.text(text) {
            "name" | "body" => true,
            key => PRECONDITIONS.contains(&key) && it.span.text(text).contains("true"),
        };
        let properties = mir.functions.iter().flat_map(|it| &it.properties);
        let optional = properties.filter(|it| !is_needed(it));
        optional.map(|it| vec![it.span]).collect()
    })
    .await
}

/// Tries the MIR without all of the parts, then without halves, and so on down to single parts.
async fn drop_parts(
    reducer: &mut Reducer<'_>,
    parts_of: impl Fn(&str, &MirFile) -> Vec<Vec<Span>>,
) -> Result<(), Error> {
    let text = String::from_utf8_lossy(&reducer.best.ir).into_owned();
    let mut kept = parts_of(&text, &MirFile::parse(&text));
    let mut dropped = Vec::new();
    let mut size = kept.len();
    while size > 0 {
        let mut end = kept.len();
        while end > 0 {
            let start = end.saturating_sub(size);
            let spans = [dropped.as_slice(), &kept[start..end].concat()].concat();
            let case = reducer.best.with_ir(without(&text, &spans).into_bytes());
            if reducer.try_case(case).await? {
                kept.drain(start..end);
                dropped = spans;
            }
            end = start;
        }
        size = if size == 1 { 0 } else { size.div_ceil(2) };
    }
    Ok(())
}
