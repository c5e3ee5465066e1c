//! The pipeline element under the cursor with its pass runs, from which each section is written.

use passlens_protocol::{IrLevel, RunId};
use passlens_syntax::Tool;
use rustc_hash::FxHashSet;

use crate::Markdown;
use crate::trace::units::MODULE;
use crate::trace::{PassElement, RunView};

/// A list names at most this many units or passes, and counts the rest.
const MAX_NAMED: usize = 6;
/// A list names fewer if the names together are longer than this, as mangled names are.
const MAX_WIDTH: usize = 100;

pub struct HoveredPass<'s> {
    pub view: RunView<'s>,
    pub pass: PassElement<'s>,
    /// The runs that were not skipped, in the order in which they started.
    pub runs: Vec<RunId>,
    pub skipped: Vec<RunId>,
}

impl<'s> HoveredPass<'s> {
    pub fn new(view: RunView<'s>, pass: PassElement<'s>) -> Self {
        let all = pass.runs(view.outcome).into_iter();
        let (skipped, runs) = all.partition(|&it| view.outcome[it].skipped());
        Self {
            view,
            pass,
            runs,
            skipped,
        }
    }

    /// Returns the one of `self.runs` that is `run` or contains it.
    pub fn owner(&self, run: RunId) -> Option<RunId> {
        let own = *self.runs[..self.runs.partition_point(|&it| it <= run)].last()?;
        let last = self.view.outcome.descendants(own).next_back();
        (run <= last.unwrap_or(own)).then_some(own)
    }

    pub fn contains(&self, run: RunId) -> bool {
        self.owner(run).is_some()
    }

    /// Whether the element expands to several passes, as `default<O2>` does.
    pub fn is_expanded(&self) -> bool {
        let instance = |run: RunId| self.view.outcome[run].pass;
        self.pass.is_command()
            || self
                .runs
                .windows(2)
                .any(|it| instance(it[0]) != instance(it[1]))
    }

    /// Whether the element runs other passes, as an adaptor or by expanding to them.
    pub fn is_composite(&self) -> bool {
        self.pass.is_adaptor() || self.is_expanded()
    }

    /// Returns the word for what the element's runs work on.
    pub fn code(&self) -> &'static str {
        let is_machine = |&it: &RunId| self.view.unit(it).level == IrLevel::MachineFunction;
        match self.runs.iter().any(is_machine) {
            true => "machine code",
            false if self.pass.is_command() => "code",
            false => "IR",
        }
    }

    /// Whether only the cached analyses are known to be preserved or invalidated.
    pub fn knows_only_cached(&self) -> bool {
        self.pass.is_legacy() || self.pass.invocation().tool == Tool::Llc
    }

    /// Names the units of some runs, each once.
    pub fn units(&self, runs: impl IntoIterator<Item = RunId>) -> Vec<String> {
        let mut seen = FxHashSet::default();
        let units = runs.into_iter().map(|it| self.view.outcome[it].unit);
        let distinct = units.filter(|&it| seen.insert(it));
        distinct.map(|it| self.view.unit_name(it)).collect()
    }
}

/// Writes as many names as fit in a list, and counts the rest.
pub fn name_some(content: &mut Markdown, names: &[impl AsRef<str>]) {
    match names {
        [name] if name.as_ref() == MODULE => content.text(MODULE),
        _ => content.codes_up_to(names, fitting(names.iter().map(|it| it.as_ref().len()))),
    };
}

/// Returns how many names of these lengths fit in a list. The first one always fits.
pub fn fitting(lengths: impl Iterator<Item = usize>) -> usize {
    let mut width = 0;
    let fits = |length: &usize| {
        let is_first = width == 0;
        width += length;
        is_first || width <= MAX_WIDTH
    };
    lengths.take(MAX_NAMED).take_while(fits).count()
}
