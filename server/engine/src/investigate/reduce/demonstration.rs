//! Finds `opt` commands that show a fault of which `opt` says nothing by itself.
//!
//! Many of LLVM's verifiers are empty without assertions, so each way is tried before it is offered.

use passlens_protocol::{Ending, Output};

use super::reducer::{Case, Reducer};
use crate::Error;

/// Each fails for as long as the pass has the fault.
pub(super) enum Demonstration {
    /// `opt` stops with an error.
    Verifier(Case),
    /// `opt` prints something else for the result that was kept than for a fresh one.
    Printer { kept: Case, fresh: Case },
}

/// `analysis` is the one that is stale, if one is.
pub(super) async fn find(
    reducer: &Reducer<'_>,
    analysis: Option<&str>,
) -> Result<Option<Demonstration>, Error> {
    let best = &reducer.best;
    if !matches!(run(reducer, best).await?, Ran::Printed(_)) {
        return Ok(None);
    }
    let mut verifying = best.clone();
    (verifying.flags).push("-verify-analysis-invalidation".to_owned());
    let Some(analysis) = analysis else {
        let fails = run(reducer, &verifying).await? == Ran::Failed;
        return Ok(fails.then_some(Demonstration::Verifier(verifying)));
    };

    let probes = [
        format!("verify<{analysis}>"),
        format!("print<{analysis}>"),
        format!("print-{analysis}"),
    ];
    for probe in probes {
        let with_fresh = appended(best, &format!("invalidate<{analysis}>,{probe}"));
        for (kept, fresh) in appended(best, &probe).into_iter().zip(with_fresh) {
            let Ran::Printed(right) = run(reducer, &fresh).await? else {
                continue;
            };
            match run(reducer, &kept).await? {
                Ran::Failed => return Ok(Some(Demonstration::Verifier(kept))),
                Ran::Printed(text) if text != right => {
                    return Ok(Some(Demonstration::Printer { kept, fresh }));
                }
                _ => {}
            }
        }
    }
    let fails = run(reducer, &verifying).await? == Ran::Failed;
    Ok(fails.then_some(Demonstration::Verifier(verifying)))
}

#[derive(PartialEq)]
enum Ran {
    Refused,
    Failed,
    /// Without addresses, which differ from run to run.
    Printed(String),
}

async fn run(reducer: &Reducer<'_>, case: &Case) -> Result<Ran, Error> {
    let mut case = case.clone();
    case.flags.push("-disable-output".to_owned());
    let outcome = reducer
        .run(&case, |job| job.output = Output::Merged)
        .await?;
    Ok(match outcome {
        None => Ran::Refused,
        Some(outcome) if outcome.ending != Some(Ending::Done) => Ran::Failed,
        Some(outcome) => {
            let text = String::from_utf8_lossy(outcome.output.as_deref().unwrap_or_default());
            let mut parts = text.split("0x");
            let start = parts.next();
            let rest = parts.map(|it| it.trim_start_matches(|it: char| it.is_ascii_hexdigit()));
            Ran::Printed(start.into_iter().chain(rest).collect())
        }
    })
}

/// The case with `passes` at its end, at each level at which they might belong.
fn appended(case: &Case, passes: &str) -> Vec<Case> {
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
