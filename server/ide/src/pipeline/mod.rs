//! Language features for pass pipelines, in `.pipeline` files and in RUN lines.
//!
//! LLVM decides which names are valid. Its registry lists most of them. For the rest, and to find
//! every error rather than only the first, LLVM's parser is given small pipelines. The features do
//! no I/O, so [`texts_to_parse`] tells the engine beforehand which texts to parse for the snapshot.

mod actions;
mod alias;
mod complete;
mod context;
mod descriptions;
mod errors;
mod format;
mod hover;
mod inlay_hints;
mod level;
pub mod llc_flags;
mod nesting;
mod opt_command;
mod outline;
mod polly_syntax;
mod registry;
mod renest;
mod suggest;
mod tree;

pub use actions::{Refactoring, refactorings};
pub use descriptions::{describe_analysis, describe_pass};
pub use errors::{is_usage_error, syntax_errors};
pub(crate) use errors::{suppress_expected_errors, unmet_requirement};
pub use format::format;
pub use opt_command::{opt_command, passes_flag, program_beside, shell_quote};
pub(crate) use polly_syntax::polly_has_phases;
pub(crate) use registry::is_utility_pass;

use passlens_protocol::{IrLevel, LlvmInfo, ParsedPipeline, PassEntry};
use passlens_syntax::{Invocation, Span, Tool};
use rustc_hash::FxHashMap;

use crate::{
    CodeAction, Completion, Diagnostic, Fold, Hover, InlayHint, Link, Provider, SemanticToken,
    Snapshot, Symbol, TextEdit,
};
use context::PipelineContext;
use registry::Registry;

/// Returns the pipeline texts that LLVM must still parse for the features on `invocation`. The
/// results may make more texts necessary, for a few rounds at most.
pub fn texts_to_parse(
    invocation: &Invocation,
    llvm_info: &LlvmInfo,
    parse_results: &FxHashMap<String, ParsedPipeline>,
) -> Vec<String> {
    if invocation.unsupported.is_some() {
        return Vec::new();
    }
    let cx = PipelineContext::new(invocation, Registry::new(llvm_info, parse_results));
    errors::request_parses(&cx);
    actions::request_parses(&cx);
    cx.registry.into_unparsed()
}

/// Returns the command as the user changed it for a comparison. The text is a pipeline, and for
/// `llc` it may be flags.
pub fn varied(command: &Invocation, typed: &str) -> Result<Invocation, String> {
    match command.tool {
        Tool::Opt => {
            let mut varied = command.clone();
            varied.replace_pipeline(typed);
            Ok(varied)
        }
        Tool::Llc => llc_flags::varied(command, typed),
    }
}

/// Returns one element as a pipeline of its own, inside the adaptors that it runs in.
pub fn standalone_pipeline(snapshot: &Snapshot, pipeline: usize, element: u32) -> String {
    let pipeline = &snapshot.pipelines[pipeline];
    let written = &pipeline.invocation.pipeline;
    let adaptors =
        PipelineContext::of(snapshot, pipeline).map(|it| it.nesting.around(written, element));
    level::wrap(&adaptors.unwrap_or_default(), &written.text_of(element))
}

/// Wraps a function or loop pass in its adaptors. Returns None for a pass of another level.
pub(crate) fn as_function_pipeline(pass: &PassEntry) -> Option<String> {
    let is_within = matches!(
        pass.level,
        IrLevel::Function | IrLevel::Loop | IrLevel::LoopNest
    );
    let adaptors = level::path(IrLevel::Module, pass.level, &pass.name).filter(|_| is_within)?;
    Some(level::wrap(&adaptors, &pass.name))
}

/// Returns the level of the IR units that an element runs on, telling loop nests from loops.
pub fn level_of(snapshot: &Snapshot, pipeline: usize, element: u32) -> Option<IrLevel> {
    let cx = PipelineContext::of(snapshot, snapshot.pipelines.get(pipeline)?)?;
    cx.pipeline.elements.get(element as usize)?;
    cx.exact_level(element)
}

/// Returns the fix for a loop pass that invalidates MemorySSA, which splits the enclosing
/// `loop-mssa`.
pub fn split_loop_mssa_fix(
    snapshot: &Snapshot,
    pipeline: usize,
    element: u32,
) -> Option<CodeAction> {
    let cx = PipelineContext::of(snapshot, snapshot.pipelines.get(pipeline)?)?;
    let pass = cx.pipeline.elements.get(element as usize)?.pass();
    let position = &cx.nesting[element];
    let nodes = match cx.nesting.top.contains(&"loop-mssa") {
        true => renest::make_explicit(cx.tree(), &cx.registry),
        false if position.has_memoryssa => cx.tree(),
        false => return None,
    };
    let edits = cx.replace_all(&renest::without_memoryssa(nodes, element))?;
    let title = format!("Move `{pass}` to a `loop(…)` of its own");
    Some(CodeAction::fix(title, edits))
}

pub(crate) struct PipelineProvider;

/// The parameters have their own provider, so that a hover lists them after what the pass did.
pub(crate) struct ParameterHoverProvider;

impl Provider for ParameterHoverProvider {
    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::parameters(snapshot, offset)
    }
}

impl Provider for PipelineProvider {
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
        inlay_hints::inlay_hints(snapshot, visible)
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
