//! Pipelines as a language, in `.pipeline` files and in RUN lines.
//!
//! LLVM has the last word on every name. Its catalogue lists most of them; for the rest, and to
//! find every error and not just the first, its parser is asked about small pipelines. So that this
//! stays a pure function, [`questions`] says beforehand which verdicts a snapshot should hold.

mod actions;
mod complete;
mod descriptions;
mod errors;
mod expansion;
mod format;
mod hints;
mod hover;
mod level;
mod nesting;
mod opt_command;
mod outline;
mod polly;
mod registry;
mod renest;
mod spelling;
mod subject;
mod tree;

pub use actions::{Rewrite, rewrites};
pub use descriptions::{describe_analysis, describe_pass};
pub(crate) use errors::{excuse, lacks_target, unmet_requirement};
pub use errors::{explains, syntax_errors};
pub use format::format;
pub use opt_command::{opt_command, quote};
pub(crate) use polly::has_phases;
pub use subject::passes_flag;

use passlens_protocol::{Catalogue, Level, ParsedPipeline, PassEntry};
use passlens_syntax::{Invocation, Span};
use rustc_hash::FxHashMap;

use crate::{
    CodeAction, Completion, Diagnostic, Fold, Hover, InlayHint, Link, Provider, SemanticToken,
    Snapshot, Symbol, TextEdit,
};
use registry::Registry;
use subject::Subject;

/// The pipeline texts that LLVM has yet to judge for the features on `invocation`. The answers can
/// raise further questions, a few rounds at most.
pub fn questions(
    invocation: &Invocation,
    catalogue: &Catalogue,
    verdicts: &FxHashMap<String, ParsedPipeline>,
) -> Vec<String> {
    if invocation.unsupported.is_some() {
        return Vec::new();
    }
    let subject = Subject::new(invocation, Registry::new(catalogue, verdicts));
    errors::ask(&subject);
    actions::ask(&subject);
    subject.registry.into_questions()
}

/// One element as a pipeline of its own, inside the adaptors that it runs in.
pub fn text_alone(snapshot: &Snapshot, pipeline: usize, element: u32) -> String {
    let pipeline = &snapshot.pipelines[pipeline];
    let written = &pipeline.invocation.pipeline;
    let adaptors = Subject::of(snapshot, pipeline).map(|it| it.nesting.around(written, element));
    level::wrap(&adaptors.unwrap_or_default(), &written.text_of(element))
}

/// A function or loop pass as a pipeline of its own. None for a pass of another level.
pub(crate) fn on_each_function(pass: &PassEntry) -> Option<String> {
    let is_within = matches!(pass.level, Level::Function | Level::Loop | Level::LoopNest);
    let adaptors = level::path(Level::Module, pass.level, &pass.name).filter(|_| is_within)?;
    Some(level::wrap(&adaptors, &pass.name))
}

/// Whether an element is there to print, check, compute or drop something, and not to change the IR.
pub(crate) fn is_observer(text: &str) -> bool {
    let starts = ["print", "dot-", "view-", "verify", "require", "invalidate"];
    starts.iter().any(|it| text.starts_with(it))
}

/// The level of the units that an element runs on, with loop nests told from loops.
pub fn level_of(snapshot: &Snapshot, pipeline: usize, element: u32) -> Option<Level> {
    let subject = Subject::of(snapshot, snapshot.pipelines.get(pipeline)?)?;
    subject.pipeline.elements.get(element as usize)?;
    subject.exact_level(element)
}

/// The fix for a loop pass that drops MemorySSA: it splits the `loop-mssa` around it.
pub fn own_loop_adaptor(snapshot: &Snapshot, pipeline: usize, element: u32) -> Option<CodeAction> {
    let subject = Subject::of(snapshot, snapshot.pipelines.get(pipeline)?)?;
    let pass = subject.pipeline.elements.get(element as usize)?.pass();
    let place = &subject.nesting[element];
    let nodes = match subject.nesting.top.contains(&"loop-mssa") {
        true => renest::explicit(subject.tree(), &subject.registry),
        false if place.has_memoryssa => subject.tree(),
        false => return None,
    };
    let edits = subject.replace_all(&renest::without_memoryssa(nodes, element))?;
    Some(CodeAction::fix(
        format!("Move `{pass}` to a `loop(…)` of its own"),
        edits,
    ))
}

pub(crate) struct Language;

/// A provider of its own, so that a hover has them after what the pass did.
pub(crate) struct Parameters;

impl Provider for Parameters {
    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::parameters(snapshot, offset)
    }
}

impl Provider for Language {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        errors::diagnostics(snapshot)
    }

    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::hover(snapshot, offset)
    }

    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        actions::at(snapshot, span)
    }

    fn inlay_hints(&self, snapshot: &Snapshot, visible: Span) -> Vec<InlayHint> {
        hints::within(snapshot, visible)
    }

    fn completions(&self, snapshot: &Snapshot, offset: u32) -> Vec<Completion> {
        complete::at(snapshot, offset).unwrap_or_default()
    }

    fn symbols(&self, snapshot: &Snapshot) -> Vec<Symbol> {
        outline::symbols(snapshot)
    }

    fn folds(&self, snapshot: &Snapshot) -> Vec<Fold> {
        outline::folds(snapshot)
    }

    fn selections(&self, snapshot: &Snapshot, offset: u32) -> Vec<Span> {
        outline::selections(snapshot, offset)
    }

    fn semantic_tokens(&self, snapshot: &Snapshot, _: Span) -> Vec<SemanticToken> {
        outline::tokens(snapshot)
    }

    fn links(&self, snapshot: &Snapshot) -> Vec<Link> {
        outline::links(snapshot)
    }

    fn format(&self, snapshot: &Snapshot) -> Option<Vec<TextEdit>> {
        let text = snapshot.text();
        let formatted = format(snapshot.pipeline_file()?, text)?;
        let is_same = formatted.replace('\n', snapshot.source.line_end()) == text;
        let edit = TextEdit::replace(Span::new(0, text.len()), formatted);
        Some(if is_same { Vec::new() } else { vec![edit] })
    }
}
