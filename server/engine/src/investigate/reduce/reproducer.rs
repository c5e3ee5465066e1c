//! Finds `opt` commands that expose a fault which `opt` does not report by default.
//!
//! Many of LLVM's verifiers are empty without assertions, so each command is tried before it is
//! offered.

use passlens_protocol::{JobEnd, OutputKind};

use super::reducer::Reducer;
use crate::error::Error;
use crate::investigate::case::TestCase;

/// RUN lines that fail for as long as the pass has the fault.
pub(super) enum OptReproducer {
    /// `opt` stops with an error.
    Verifier(TestCase),
    /// `opt` prints the cached analysis differently from a recomputed one.
    Printer {
        cached: TestCase,
        recomputed: TestCase,
    },
}

/// Looks for a reproducer. `analysis` names the stale analysis, if the fault is one.
pub(super) async fn find(
    reducer: &Reducer<'_>,
    analysis: Option<&str>,
) -> Result<Option<OptReproducer>, Error> {
    let best = &reducer.best;
    if !matches!(run(reducer, best).await?, OptResult::Printed(_)) {
        return Ok(None);
    }

    let probes = |it| {
        [
            format!("verify<{it}>"),
            format!("print<{it}>"),
            format!("print-{it}"),
        ]
        .map(|probe| (it, probe))
    };
    for (analysis, probe) in analysis.into_iter().flat_map(probes) {
        let with_recomputed = appended(best, &format!("invalidate<{analysis}>,{probe}"));
        for (cached, recomputed) in appended(best, &probe).into_iter().zip(with_recomputed) {
            let OptResult::Printed(expected) = run(reducer, &recomputed).await? else {
                continue;
            };
            match run(reducer, &cached).await? {
                OptResult::Failed => return Ok(Some(OptReproducer::Verifier(cached))),
                OptResult::Printed(text) if text != expected => {
                    return Ok(Some(OptReproducer::Printer { cached, recomputed }));
                }
                _ => {}
            }
        }
    }
    let mut verifying = best.clone();
    (verifying.flags).push("-verify-analysis-invalidation".to_owned());
    let fails = run(reducer, &verifying).await? == OptResult::Failed;
    Ok(fails.then_some(OptReproducer::Verifier(verifying)))
}

#[derive(PartialEq)]
enum OptResult {
    Rejected,
    Failed,
    /// The text has its addresses removed, since they differ from run to run.
    Printed(String),
}

async fn run(reducer: &Reducer<'_>, case: &TestCase) -> Result<OptResult, Error> {
    let mut case = case.clone();
    case.flags.push("-disable-output".to_owned());
    let outcome = reducer
        .run(&case, |job| job.output = OutputKind::Merged)
        .await?;
    Ok(match outcome {
        None => OptResult::Rejected,
        Some(outcome) if outcome.end != Some(JobEnd::Done) => OptResult::Failed,
        Some(outcome) => {
            let text = String::from_utf8_lossy(outcome.output.as_deref().unwrap_or_default());
            let mut parts = text.split("0x");
            let start = parts.next();
            let rest = parts.map(|it| it.trim_start_matches(|it: char| it.is_ascii_hexdigit()));
            OptResult::Printed(start.into_iter().chain(rest).collect())
        }
    })
}

/// Returns the case with `passes` appended, once for each possible level of nesting.
fn appended(case: &TestCase, passes: &str) -> Vec<TestCase> {
    let inner = case.pipeline.trim_end_matches(')');
    let ends = (inner.len()..=case.pipeline.len()).rev();
    let splits = Vec::from_iter(ends.map(|at| case.pipeline.split_at(at)));
    let wrapped = [
        passes.to_owned(),
        format!("function({passes})"),
        format!("loop({passes})"),
    ];
    let pipelines = wrapped.iter().flat_map(|passes| {
        (splits.iter()).map(move |(start, end)| format!("{start},{passes}{end}"))
    });
    pipelines.map(|it| case.with_pipeline(it)).collect()
}
