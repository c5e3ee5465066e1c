//! Proposes smaller MIR in the ways that `llvm-reduce` does not: without other functions, without
//! the embedded IR, and without properties that make no difference.

use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Module};
use passlens_syntax::mir::{MirFile, Property};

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

/// Returns the MIR with `declarations` added to its IR. MIR without IR gets them as a comment.
pub(super) fn with_declarations(text: &str, declarations: &str) -> String {
    let (at, start) = match MirFile::parse(text).ir {
        Some(ir) => {
            let first = ir.text(text).lines().find(|it| !it.trim().is_empty());
            let first = first.unwrap_or(" ");
            let indentation = &first[..first.len() - first.trim_start().len()];
            (line_start(text, ir.start as usize), indentation)
        }
        None => (0, "# "),
    };
    // The target's lines must stay first, so the declarations go before the first function.
    let at = (text[at..].find("define "))
        .filter(|_| at != 0)
        .map_or(at, |it| line_start(text, at + it));
    let added = String::from_iter(declarations.lines().map(|it| format!("{start}{it}\n")));
    [&text[..at], &added, &text[at..]].concat()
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

/// Removes the lines that the spans touch.
fn without(text: &str, spans: &[Span]) -> String {
    let mut spans = spans.to_vec();
    spans.sort_by_key(|it| it.start);
    let (mut rest, mut at) = (String::new(), 0);
    for span in spans.iter().filter(|it| !it.is_empty()) {
        rest += &text[at..line_start(text, span.start as usize).max(at)];
        let last = span.end as usize - 1;
        let length = text.as_bytes()[last..].iter().position(|it| *it == b'\n');
        at = at.max(length.map_or(text.len(), |it| last + it + 1));
    }
    rest + &text[at..]
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |it| it + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_go_into_the_embedded_ir() {
        let function = "---\nname: f\n...\n";
        let ir = "--- |\n   target triple = \"x\"\n   define void @f() { ret void }\n...\n";
        let padded = with_declarations(&format!("{ir}{function}"), "declare void @g()\n");
        assert!(padded.contains("\"x\"\n   declare void @g()\n   define"));
        let padded = with_declarations(function, "declare void @g()\n");
        assert_eq!(padded, format!("# declare void @g()\n{function}"));
    }
}
