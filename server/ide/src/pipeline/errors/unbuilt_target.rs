//! A test for a target that the LLVM in use was built without gets one hint.
//!
//! Without the target, LLVM lacks its passes, flags, costs and data layout. So `opt` may refuse the
//! test or print other IR, and neither is a fault of the test.

use passlens_syntax::ir::ItemKind;
use passlens_syntax::run_line::target;
use passlens_syntax::{Origin, Span};

use crate::{Code, Diagnostic, Pipeline, Severity, Snapshot};

struct Need {
    target: &'static str,
    span: Span,
    /// Whether `REQUIRES:` or the lit configuration states it, so that lit skips the test.
    is_stated: bool,
}

/// Whether the pipeline is a test's, and is for a target that was not built.
pub(crate) fn lacks_target(snapshot: &Snapshot, pipeline: &Pipeline) -> bool {
    need(snapshot, pipeline).is_some()
}

/// Replaces what follows from the lack of a target by the hint.
pub(super) fn excuse(snapshot: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    let pipelines = snapshot.pipelines.iter();
    let affected = Vec::from_iter(pipelines.filter_map(|it| Some((it, need(snapshot, it)?))));
    let Some((_, need)) = affected.first() else {
        return;
    };
    let is_whole_file = affected.len() == snapshot.pipelines.len();
    let has_plugin = affected
        .iter()
        .any(|it| !it.0.invocation.plugins.is_empty());
    let is_in_affected_line = |span: Span| {
        let mut invocations = affected.iter().map(|it| &it.0.invocation);
        invocations.any(|it| {
            it.span.contains(span) || it.check.as_ref().is_some_and(|it| it.span.contains(span))
        })
    };
    let is_affected = |diagnostic: &Diagnostic| {
        let related = diagnostic.related.iter().map(|it| &it.location);
        let related = related.filter(|it| *it.path == *snapshot.source.path);
        let mut spans = related.map(|it| it.span).chain([diagnostic.span]);
        is_whole_file || spans.any(is_in_affected_line)
    };
    let is_true_anyway = |diagnostic: &Diagnostic| match diagnostic.code {
        Code::Syntax | Code::UndefinedName | Code::Toolchain | Code::Limit => true,
        _ if need.is_stated => false,
        Code::Untrusted => diagnostic.severity != Severity::Hint,
        Code::PassCrash | Code::PassTimeout => has_plugin,
        Code::Pipeline | Code::CheckLine | Code::Unsupported => false,
        // The verifier asks the data layout, which may have to come from the target.
        Code::Verifier => diagnostic.pass.is_some(),
        _ => diagnostic.severity == Severity::Error,
    };
    diagnostics.retain(|it| is_true_anyway(it) || !is_affected(it));

    let consequence = match need.is_stated {
        true => "lit skips this test, and passlens does not judge it",
        false => "`opt` may refuse this test or print other IR, which is not reported",
    };
    let message = format!(
        "The LLVM in use was built without the {0} target, so {consequence}\n\
         To check it, choose an LLVM that has {0} with `--llvm-config` or the `llvmConfig` setting.",
        need.target
    );
    diagnostics.push(Diagnostic::new(
        Severity::Hint,
        Code::Unsupported,
        need.span,
        message,
    ));
}

fn need(snapshot: &Snapshot, pipeline: &Pipeline) -> Option<Need> {
    let (invocation, script) = (&pipeline.invocation, &snapshot.script);
    if invocation.origin != Origin::RunLine || invocation.is_requested {
        return None;
    }
    let mut unmet = script.unmet.iter();
    let required = unmet.find_map(|it| Some((it.missing_target?, it.condition.span)));
    let excluded = script.suite.exclusion.as_ref();
    let excluded = excluded.and_then(|it| Some((it.missing_target?, invocation.anchor)));
    let stated = required.or(excluded);
    let (target, span) = stated.or_else(|| {
        let (triple, span) = triple(snapshot, pipeline)?;
        let target = target::of_triple(&triple)?;
        let built = &snapshot.llvm_of(invocation).catalogue()?.targets;
        (!target::is_among(target, built)).then_some((target, span))
    })?;
    Some(Need {
        target,
        span,
        is_stated: stated.is_some(),
    })
}

/// The triple that `opt` works with, and where the test gives it.
fn triple(snapshot: &Snapshot, pipeline: &Pipeline) -> Option<(String, Span)> {
    let invocation = &pipeline.invocation;
    let own = invocation.flags.iter().map(|it| (&it.text, it.span));
    let earlier = invocation.earlier.iter().flat_map(|it| &it.flags);
    let flags = Vec::from_iter(earlier.map(|it| (it, invocation.anchor)).chain(own));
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
    from_flag.or_else(|| {
        let input = pipeline
            .trials
            .first()
            .and_then(|it| it.input.as_ref().ok());
        let input = input.or(snapshot.ir())?;
        let headers = input
            .tree
            .items()
            .filter(|it| it.kind() == ItemKind::Header);
        let header = headers.filter(|it| it.text().split(['=', '"']).next().is_some_and(is_triple));
        let header = header.last()?;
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
