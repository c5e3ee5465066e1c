//! Finds out whether a test is for a target that the LLVM in use was built without.

use passlens_syntax::ir::ItemKind;
use passlens_syntax::lit::target;
use passlens_syntax::{InvocationKind, Span, Tool};

use crate::{PipelineSnapshot, Snapshot};

pub(crate) struct MissingTarget {
    pub target: &'static str,
    pub span: Span,
    /// Whether `REQUIRES:` or the lit configuration asks for the target, so lit skips the test.
    pub is_required: bool,
}

pub(crate) fn missing_target(
    snapshot: &Snapshot,
    pipeline: &PipelineSnapshot,
) -> Option<MissingTarget> {
    let (invocation, script) = (&pipeline.invocation, &snapshot.script);
    if invocation.kind != InvocationKind::RunLine || invocation.is_requested {
        return None;
    }
    let mut unmet = script.unmet_conditions.iter();
    let required = unmet.find_map(|it| Some((it.missing_target?, it.condition.span)));
    let excluded = script.suite.exclusion.as_ref();
    let excluded = excluded.and_then(|it| Some((it.missing_target?, invocation.anchor)));
    let stated = required.or(excluded);
    let (target, span) = stated.or_else(|| {
        let (triple, span) = triple(snapshot, pipeline)?;
        let target = target::of_triple(&triple)?;
        let built = &snapshot.llvm_of(invocation).llvm_info()?.targets;
        (!target::is_among(target, built)).then_some((target, span))
    })?;
    Some(MissingTarget {
        target,
        span,
        is_required: stated.is_some(),
    })
}

/// Returns the triple that the command uses, and where the test gives it.
fn triple(snapshot: &Snapshot, pipeline: &PipelineSnapshot) -> Option<(String, Span)> {
    let invocation = &pipeline.invocation;
    let own = invocation.flags.iter().map(|it| (&it.text, it.span));
    let upstream = invocation.upstream.iter().flat_map(|it| &it.flags);
    let flags = Vec::from_iter(upstream.map(|it| (&it.text, invocation.anchor)).chain(own));
    let from_flag = flags
        .iter()
        .enumerate()
        .rev()
        .find_map(|(at, (flag, span))| {
            match flag
                .strip_prefix('-')?
                .trim_start_matches('-')
                .strip_prefix("mtriple")?
            {
                "" => flags
                    .get(at + 1)
                    .map(|(value, end)| (value.to_string(), span.cover(*end))),
                rest => Some((rest.strip_prefix('=')?.to_owned(), *span)),
            }
        });
    // `llc` picks its target by `-march`, whatever the triple.
    let march = invocation
        .flag_values("march")
        .last()
        .filter(|_| invocation.tool == Tool::Llc);
    let march = march.map(|(at, value)| (value.text, invocation.flags[at].span.cover(value.span)));
    march.or(from_flag).or_else(|| {
        let input = pipeline.runs.first().and_then(|it| it.input.as_ref().ok());
        let input = input.or(snapshot.ir())?;
        let mut headers = input
            .tree
            .items()
            .filter(|it| it.kind() == ItemKind::Header);
        let header =
            headers.rfind(|it| it.text().split(['=', '"']).next().is_some_and(is_triple))?;
        let span = match input.source.path == snapshot.source.path {
            true => header.span(),
            false => invocation.anchor,
        };
        Some((header.text().split('"').nth(1)?.to_owned(), span))
    })
}

fn is_triple(keywords: &str) -> bool {
    keywords.split_whitespace().eq(["target", "triple"])
}
