//! Compares the commands of one file, up to the first whose results differ.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use passlens_engine::{Against, Engine, Error, Language, RunComparison};
use passlens_ide::compare::{self, Figures};
use passlens_ide::{Snapshot, views};

/// The sides have these names in the output.
pub const SIDES: [&str; 2] = ["base", "against"];

pub struct FileComparison {
    pub path: PathBuf,
    pub verdict: Verdict,
    /// The figures are those of the command that differs, or else the sum of all commands.
    pub functions: BTreeMap<String, Figures>,
    /// Each side has the findings and crashes that the other lacks.
    pub own_findings: [Vec<String>; 2],
}

pub enum Verdict {
    Same,
    Differs(Difference),
    /// The text is a clause that says why nothing was compared.
    NotCompared(String),
}

pub struct Difference {
    /// This is the line of the command, counted from one.
    pub line: u32,
    /// These name the first run whose result differs, if a pass is to blame.
    pub pass: Option<String>,
    pub unit: Option<String>,
    pub function: Option<String>,
    /// This is a clause that says which side gave no result, and why.
    pub failure: Option<String>,
    pub diff: Option<String>,
}

impl FileComparison {
    pub async fn of(
        engine: Engine,
        path: PathBuf,
        against: Against,
        wants_diff: bool,
    ) -> anyhow::Result<Self> {
        let source = engine.read_source(&path).await;
        let source = source.with_context(|| format!("cannot read {}", path.display()))?;
        let snapshot = engine
            .snapshot_without_jobs(source, Language::of(&path))
            .await;
        let mut file = FileComparison {
            path,
            verdict: Verdict::NotCompared(
                "it has no RUN line of `opt` or `llc`, and there is no --passes".to_owned(),
            ),
            functions: BTreeMap::new(),
            own_findings: Default::default(),
        };
        for (index, pipeline) in snapshot.pipelines.iter().enumerate() {
            for input in 0..pipeline.runs.len().max(1) {
                let comparison = Box::pin(engine.compare(&snapshot, index, input, &against)).await;
                match comparison {
                    Err(error @ (Error::Setup(_) | Error::WorkerLost(_))) => {
                        return Err(error)
                            .with_context(|| format!("cannot compare {}", file.path.display()));
                    }
                    Err(error) => file.skip(error.to_string()),
                    Ok(RunComparison {
                        failures: [Some(error), Some(_)],
                        ..
                    }) => file.skip(format!("both sides fail: {error}")),
                    Ok(comparison) if comparison.is_same => file.add(&comparison, Verdict::Same),
                    Ok(comparison) => {
                        let difference =
                            Difference::of(&snapshot, index, &comparison, wants_diff).await?;
                        file.functions.clear();
                        file.add(&comparison, Verdict::Differs(difference));
                        return Ok(file);
                    }
                }
            }
        }
        Ok(file)
    }

    pub fn total(&self) -> Figures {
        let mut total = Figures::default();
        self.functions.values().for_each(|it| total += *it);
        total
    }

    fn skip(&mut self, why: String) {
        if let Verdict::NotCompared(reason) = &mut self.verdict {
            *reason = why.lines().next().unwrap_or_default().to_owned();
        }
    }

    fn add(&mut self, comparison: &RunComparison, verdict: Verdict) {
        self.verdict = verdict;
        // A side that failed has no final figures, and has not had the chance of a finding.
        let has_results = comparison.failures == [None, None];
        for (function, figures) in compare::figures(comparison.outcomes())
            .into_iter()
            .filter(|_| has_results)
        {
            *self.functions.entry(function).or_default() += figures;
        }
        for (side, found) in compare::faults_of_one_side(comparison.outcomes())
            .into_iter()
            .enumerate()
        {
            if has_results || comparison.failures[side].is_some() {
                self.own_findings[side].extend(found);
            }
        }
    }
}

impl Difference {
    async fn of(
        snapshot: &Snapshot,
        pipeline: usize,
        comparison: &RunComparison,
        wants_diff: bool,
    ) -> anyhow::Result<Self> {
        let blamed = comparison.blamed_run().map(|(side, run)| {
            let outcome = comparison.outcomes()[side];
            (
                outcome[outcome[run].pass].pass.clone(),
                outcome[outcome[run].unit].name.clone(),
            )
        });
        let mut failures = SIDES.iter().zip(&comparison.failures);
        let failure = failures.find_map(|(side, error)| {
            Some(format!("only the side `{side}` fails: {}", error.as_ref()?))
        });
        let mut diff = None;
        if wants_diff && failure.is_none() {
            let mut sides = comparison.diff(comparison.first(), SIDES).await?;
            views::abridge(&mut sides);
            diff = sides.unified().split_once('\n').map(|it| it.1.to_owned());
        }
        let (pass, unit) = blamed.unzip();
        Ok(Difference {
            line: snapshot
                .source
                .line(snapshot.pipelines[pipeline].invocation.anchor.start)
                + 1,
            pass,
            unit,
            function: comparison
                .first()
                .map(|it| it.function.clone())
                .filter(|it| !it.is_empty()),
            failure,
            diff,
        })
    }
}
