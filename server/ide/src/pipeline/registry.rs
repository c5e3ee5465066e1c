//! What the LLVM in use knows of a name: from its catalogue, or by asking its parser.

use std::cell::RefCell;

use passlens_protocol::{AnalysisEntry, Catalogue, Level, ParsedPipeline, PassEntry};
use passlens_syntax::pipeline::pass_name;
use rustc_hash::FxHashMap;

use super::level::{self, Adaptor, MANAGERS};
use crate::Snapshot;

/// It notes each pipeline text that it lacks LLVM's verdict on, and answers as if it were refused.
pub(super) struct Registry<'a> {
    pub catalogue: &'a Catalogue,
    verdicts: &'a FxHashMap<String, ParsedPipeline>,
    unanswered: RefCell<Vec<String>>,
}

impl<'a> Registry<'a> {
    pub fn new(catalogue: &'a Catalogue, verdicts: &'a FxHashMap<String, ParsedPipeline>) -> Self {
        let unanswered = RefCell::default();
        Self {
            catalogue,
            verdicts,
            unanswered,
        }
    }

    pub fn of(snapshot: &'a Snapshot, pipeline: &'a crate::Pipeline) -> Option<Self> {
        let catalogue = snapshot.catalogue_of(pipeline)?;
        Some(Self::new(catalogue, &pipeline.verdicts))
    }

    pub fn into_questions(self) -> Vec<String> {
        let mut questions = self.unanswered.into_inner();
        questions.sort_unstable();
        questions.dedup();
        questions
    }

    /// Grows with every verdict that is asked for and missing.
    pub fn doubts(&self) -> usize {
        self.unanswered.borrow().len()
    }

    pub fn verdict(&self, text: &str) -> Option<&'a ParsedPipeline> {
        let verdict = self.verdicts.get(text);
        if verdict.is_none() {
            self.unanswered.borrow_mut().push(text.to_owned());
        }
        verdict
    }

    /// The verdict on an element that stands alone in a pipeline of this level.
    pub fn verdict_at(&self, level: Level, text: &str) -> Option<&'a ParsedPipeline> {
        let adaptors = level::path(Level::Module, level, "").filter(|it| !it.is_empty());
        self.verdict(&level::wrap(&adaptors.unwrap_or(vec!["module"]), text))
    }

    pub fn accepts_at(&self, level: Level, text: &str) -> bool {
        matches!(
            self.verdict_at(level, text),
            Some(ParsedPipeline::Expanded(_))
        )
    }

    /// The managers that take the element as their own, outermost first. For an adaptor, `text` is
    /// what comes before its bracket.
    pub fn levels(&self, text: &str) -> Vec<Level> {
        let mut levels: Vec<_> = match Adaptor::named(text) {
            Some(_) if text.contains("no-rerun") => vec![Level::Cgscc],
            Some(_) if text.starts_with("function<") => vec![Level::Module, Level::Cgscc],
            // Only some versions of Polly have it.
            Some(adaptor) if adaptor.inner == Level::Other => {
                let known = |it: &&Level| self.accepts_at(**it, adaptor.name);
                adaptor.outer.iter().filter(known).copied().collect()
            }
            Some(adaptor) => adaptor.outer.to_vec(),
            None => self.listed_levels(text).map(level::manager).collect(),
        };
        // The catalogue has no passes of targets, and may lack one of a plugin. If only the bare
        // name is accepted, the pass exists and its parameters are wrong.
        for text in [text, pass_name(text)] {
            if levels.is_empty() && Adaptor::named(text).is_none() {
                levels.extend(MANAGERS.into_iter().filter(|&it| self.accepts_at(it, text)));
            }
        }
        levels.sort_unstable();
        levels.dedup();
        levels
    }

    pub fn passes(&self, text: &str) -> impl Iterator<Item = &'a PassEntry> {
        let name = pass_name(text);
        self.catalogue
            .passes
            .iter()
            .filter(move |it| it.name == name)
    }

    /// For `require<…>` and `invalidate<…>`.
    pub fn analyses(&self, text: &str) -> impl Iterator<Item = &'a AnalysisEntry> {
        let name = analysis_in(text);
        let all = self.catalogue.analyses.iter();
        all.filter(move |it| Some(it.name.as_str()) == name)
    }

    /// As LLVM lists them: `no-pre`, `max-iterations=N`.
    pub fn parameters(&self, text: &str) -> Vec<&'a str> {
        if let Some(adaptor) = Adaptor::named(text) {
            return adaptor.parameters.to_vec();
        }
        let lists = self.passes(text).flat_map(|it| &it.parameters);
        // A pass that stands at several levels has a list at each.
        let mut seen = rustc_hash::FxHashSet::default();
        let all = lists.map(String::as_str);
        all.filter(|it| seen.insert(*it)).collect()
    }

    /// Whether it stands for a whole pipeline of some optimisation level, as `default` does.
    pub fn is_alias(&self, text: &str) -> bool {
        self.parameters(text).contains(&"O3")
    }

    fn listed_levels(&self, text: &str) -> impl Iterator<Item = Level> {
        let passes = self.passes(text).map(|it| it.level);
        passes.chain(self.analyses(text).map(|it| it.level))
    }
}

/// The analysis that `require<…>` or `invalidate<…>` names.
pub(super) fn analysis_in(text: &str) -> Option<&str> {
    let (verb, name) = pass_name(text).strip_suffix('>')?.split_once('<')?;
    (matches!(verb, "require" | "invalidate") && name != "all").then_some(name)
}
