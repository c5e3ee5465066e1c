//! Looks up pass, analysis and flag names in the LLVM in use, in its registry or with its parser.

use std::cell::RefCell;

use passlens_protocol::{AnalysisEntry, FlagEntry, IrLevel, LlvmInfo, ParsedPipeline, PassEntry};
use passlens_syntax::pipeline::pass_name;
use rustc_hash::FxHashMap;

use super::level::{self, Adaptor, MANAGERS};
use crate::Snapshot;

/// When it is asked about a text that LLVM has not parsed yet, it records the text and answers as
/// if LLVM had refused it.
pub(super) struct Registry<'a> {
    pub llvm_info: &'a LlvmInfo,
    parsed_texts: &'a FxHashMap<String, ParsedPipeline>,
    unparsed: RefCell<Vec<String>>,
}

impl<'a> Registry<'a> {
    pub fn new(
        llvm_info: &'a LlvmInfo,
        parsed_texts: &'a FxHashMap<String, ParsedPipeline>,
    ) -> Self {
        let unparsed = RefCell::default();
        Self {
            llvm_info,
            parsed_texts,
            unparsed,
        }
    }

    pub fn of(snapshot: &'a Snapshot, pipeline: &'a crate::PipelineSnapshot) -> Option<Self> {
        let llvm_info = snapshot.llvm_info_of(pipeline)?;
        Some(Self::new(llvm_info, &pipeline.parse_results))
    }

    pub fn into_unparsed(self) -> Vec<String> {
        let mut texts = self.unparsed.into_inner();
        texts.sort_unstable();
        texts.dedup();
        texts
    }

    /// Counts the lookups so far of texts that LLVM has not parsed yet.
    pub fn unparsed_count(&self) -> usize {
        self.unparsed.borrow().len()
    }

    pub fn parsed(&self, text: &str) -> Option<&'a ParsedPipeline> {
        let parsed = self.parsed_texts.get(text);
        if parsed.is_none() {
            self.unparsed.borrow_mut().push(text.to_owned());
        }
        parsed
    }

    pub fn accepts(&self, text: &str) -> bool {
        matches!(self.parsed(text), Some(ParsedPipeline::Expanded(_)))
    }

    /// Returns what LLVM's parser says of an element that is alone in a pipeline of this level.
    pub fn parsed_at(&self, level: IrLevel, text: &str) -> Option<&'a ParsedPipeline> {
        let adaptors = level::path(IrLevel::Module, level, "").filter(|it| !it.is_empty());
        self.parsed(&level::wrap(&adaptors.unwrap_or(vec!["module"]), text))
    }

    pub fn accepts_at(&self, level: IrLevel, text: &str) -> bool {
        let parsed = self.parsed_at(level, text);
        matches!(parsed, Some(ParsedPipeline::Expanded(_)))
    }

    /// Returns the levels of the pass managers that take the element without an adaptor, outermost
    /// first. For an adaptor, `text` is what comes before its bracket.
    pub fn levels(&self, text: &str) -> Vec<IrLevel> {
        let mut levels: Vec<_> = match Adaptor::named(text) {
            Some(_) if text.contains("no-rerun") => vec![IrLevel::Cgscc],
            Some(_) if text.starts_with("function<") => vec![IrLevel::Module, IrLevel::Cgscc],
            // Only some versions of Polly have the `scop` adaptor.
            Some(adaptor) if adaptor.inner == IrLevel::Other => {
                let known = |it: &&IrLevel| self.accepts_at(**it, adaptor.name);
                adaptor.outer.iter().filter(known).copied().collect()
            }
            Some(adaptor) => adaptor.outer.to_vec(),
            None => self.listed_levels(text).map(level::manager).collect(),
        };
        // The registry lists no target's passes, and may miss a plugin's. If only the bare name is
        // accepted, the pass exists and its parameters are wrong.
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
        let all = self.llvm_info.passes.iter();
        all.filter(move |it| it.name == name)
    }

    /// Returns the analyses that `require<…>` or `invalidate<…>` names.
    pub fn analyses(&self, text: &str) -> impl Iterator<Item = &'a AnalysisEntry> {
        let name = analysis_in(text);
        let all = self.llvm_info.analyses.iter();
        all.filter(move |it| Some(it.name.as_str()) == name)
    }

    /// Returns the paths of the plugins that register the pass or analysis in `text`.
    pub fn plugins(&self, text: &str) -> impl Iterator<Item = &'a str> {
        let of_passes = self.passes(text).map(|it| it.plugin.as_deref());
        let of_analyses = self.analyses(text).map(|it| it.plugin.as_deref());
        of_passes.chain(of_analyses).flatten()
    }

    pub fn flag(&self, name: &str) -> Option<&'a FlagEntry> {
        self.llvm_info.flags.iter().find(|it| it.name == name)
    }

    /// Returns the parameters as LLVM lists them, such as `no-pre` and `max-iterations=N`.
    pub fn parameters(&self, text: &str) -> Vec<&'a str> {
        if let Some(adaptor) = Adaptor::named(text) {
            return adaptor.parameters.to_vec();
        }
        let lists = self.passes(text).flat_map(|it| &it.parameters);
        // A pass that exists at several levels has a list for each.
        let mut seen = rustc_hash::FxHashSet::default();
        let all = lists.map(String::as_str);
        all.filter(|it| seen.insert(*it)).collect()
    }

    /// Whether `text` stands for the whole pipeline of an optimisation level, as `default` does.
    pub fn is_alias(&self, text: &str) -> bool {
        self.parameters(text).contains(&"O3")
    }

    fn listed_levels(&self, text: &str) -> impl Iterator<Item = IrLevel> {
        let passes = self.passes(text).map(|it| it.level);
        passes.chain(self.analyses(text).map(|it| it.level))
    }
}

/// Returns the name inside `require<…>` or `invalidate<…>`.
pub(super) fn analysis_in(text: &str) -> Option<&str> {
    let (verb, name) = pass_name(text).strip_suffix('>')?.split_once('<')?;
    (matches!(verb, "require" | "invalidate") && name != "all").then_some(name)
}

/// Whether an element only prints, verifies, computes or invalidates, and so never changes the IR.
pub(crate) fn is_utility_pass(text: &str) -> bool {
    let starts = ["print", "dot-", "view-", "verify", "require", "invalidate"];
    starts.iter().any(|it| text.starts_with(it))
}
