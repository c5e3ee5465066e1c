//! What a pass, an adaptor or an analysis did in the run.

mod absence;
mod added;
mod effects;
mod life;
mod lists;
mod loops;
mod printed;
mod statistics;
mod summary;

use passlens_protocol::RunId;

use super::passage::Passage;
use super::tried::Tried;
use super::wording::MODULE;
use crate::{Freshness, Hover, Markdown, Snapshot, pipeline, polly};

/// A hover names this many units or passes in one list, and counts the rest.
const MAX_NAMED: usize = 6;
/// It names fewer if they are longer than this together, as mangled names are.
const MAX_WIDTH: usize = 100;

pub fn at(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let passage = Passage::all(snapshot).find(|it| it.is_at(offset))?;
    let trials = &snapshot.pipelines[passage.pipeline].trials;
    let mut content = Markdown::new();
    for (index, trial) in trials.iter().enumerate() {
        if index > 0 {
            content.rule();
        }
        if let (Ok(input), true) = (&trial.input, trials.len() > 1) {
            content
                .text("On ")
                .code(&input.source.name())
                .text(":")
                .paragraph();
        }
        match Tried::all(snapshot, passage.pipeline, index).pop() {
            Some(tried) => describe(&mut content, Subject::new(tried, passage)),
            None if snapshot.settled => {
                _ = content.text("The pipeline did not run. The diagnostics say why.")
            }
            None => _ = content.italic("Out of date: the pipeline has yet to run on this text."),
        }
    }
    (!content.is_empty()).then(|| Hover {
        span: passage.span(),
        content,
    })
}

/// The element under the cursor, and its runs in one outcome.
struct Subject<'s> {
    tried: Tried<'s>,
    passage: Passage<'s>,
    /// In the order of starting, without the skipped ones.
    runs: Vec<RunId>,
    skipped: Vec<RunId>,
}

impl<'s> Subject<'s> {
    fn new(tried: Tried<'s>, passage: Passage<'s>) -> Self {
        let all = passage.runs(tried.outcome).into_iter();
        let (skipped, runs) = all.partition(|&it| tried.outcome[it].skipped());
        Self {
            tried,
            passage,
            runs,
            skipped,
        }
    }

    /// Which of `runs` is `run` or holds it.
    fn owner(&self, run: RunId) -> Option<usize> {
        let index = self.runs.partition_point(|&it| it <= run).checked_sub(1)?;
        let last = self.tried.outcome.descendants(self.runs[index]).next_back();
        (run <= last.unwrap_or(self.runs[index])).then_some(index)
    }

    /// Whether it stands for other passes, as adaptors and `default<O2>` do.
    fn is_composite(&self) -> bool {
        let slot = |&run: &RunId| self.tried.outcome[run].slot;
        self.passage.is_adaptor() || self.runs.windows(2).any(|it| slot(&it[0]) != slot(&it[1]))
    }

    /// The units of some runs, each once.
    fn units(&self, runs: impl IntoIterator<Item = RunId>) -> Vec<String> {
        let mut seen = rustc_hash::FxHashSet::default();
        let units = runs.into_iter().map(|it| self.tried.outcome[it].unit);
        units
            .filter(|&it| seen.insert(it))
            .map(|it| self.tried.unit_name(it))
            .collect()
    }
}

fn describe(content: &mut Markdown, subject: Subject) {
    let tried = subject.tried;
    match (tried.only, tried.trial.freshness) {
        (Some(function), _) => {
            content.italic("Provisional, as the whole module's result is out of date. From ");
            content.code(function).italic(" alone:");
        }
        (None, Freshness::OutOfDate) => _ = content.italic("Out of date: from an earlier text."),
        (None, Freshness::Provisional) => {
            _ = content.italic("Provisional: the result may be out of date.")
        }
        (None, Freshness::Current) if tried.outcome.ending.is_none() => {
            content.italic("Out of date: the pipeline is still running. So far:");
        }
        (None, Freshness::Current) => {}
    }
    content.paragraph();
    if subject.runs.is_empty() {
        absence::explain(content, &subject);
        added::write(content, &subject);
        return;
    }
    // An editor shows only the first ten lines or so, which go to what the element is there for.
    summary::write(content, &subject);
    let is_observer = pipeline::is_observer(subject.passage.text());
    if is_observer {
        printed::write(content, &subject);
        life::write(content, &subject);
    }
    let effects = effects::Effects::of(&subject);
    lists::verdicts(content, &subject, &effects);
    statistics::write(content, &subject);
    loops::write(content, &subject);
    polly::describe_runs(content, tried, &subject.runs);
    added::write(content, &subject);
    lists::costs(content, tried.outcome, &effects);
    if !is_observer {
        printed::write(content, &subject);
    }
}

/// As code with commas between, and past what fits as a count.
fn name_some(content: &mut Markdown, names: &[impl AsRef<str>]) {
    let shown = fitting(names.iter().map(|it| it.as_ref().len()));
    match names {
        [name] if name.as_ref() == MODULE => content.text(MODULE),
        _ => content.codes(&names[..shown]),
    };
    if names.len() > shown {
        content.text(&format!(" and {} more", names.len() - shown));
    }
}

/// How many names of these lengths a list shows. It is never none of some.
fn fitting(lengths: impl Iterator<Item = usize>) -> usize {
    let mut width = 0;
    let fits = |length: &usize| {
        let is_first = width == 0;
        width += length;
        is_first || width <= MAX_WIDTH
    };
    lengths.take(MAX_NAMED).take_while(fits).count()
}
