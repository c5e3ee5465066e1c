//! Bundles one pipeline of a document with all that is needed to check and to edit it.

use passlens_protocol::IrLevel;
use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::{Invocation, InvocationKind, PipelineSpelling, Span};

use super::nesting::Nesting;
use super::opt_command::{passes_flag, shell_quote};
use super::registry::Registry;
use super::tree::{self, ElementNode};
use super::{format, level, renest};
use crate::{PipelineRun, Snapshot, TextEdit};

pub(super) struct PipelineContext<'a> {
    pub invocation: &'a Invocation,
    pub pipeline: &'a Pipeline,
    pub registry: Registry<'a>,
    pub nesting: Nesting,
    /// The pipeline runs, one for each input. It is empty when only the text is being checked.
    pub pipeline_runs: &'a [PipelineRun],
    /// The document and its text, if it is a `.pipeline` file.
    file: Option<(&'a PipelineFile, &'a str)>,
}

impl<'a> PipelineContext<'a> {
    pub fn new(invocation: &'a Invocation, registry: Registry<'a>) -> Self {
        let pipeline = &invocation.pipeline;
        let nesting = Nesting::new(pipeline, &registry);
        Self {
            invocation,
            pipeline,
            registry,
            nesting,
            pipeline_runs: &[],
            file: None,
        }
    }

    /// Returns None until LLVM has listed its passes.
    pub fn of(snapshot: &'a Snapshot, pipeline: &'a crate::PipelineSnapshot) -> Option<Self> {
        let cx = Self::new(&pipeline.invocation, Registry::of(snapshot, pipeline)?);
        let file = snapshot.pipeline_file().map(|it| (it, snapshot.text()));
        Some(Self {
            pipeline_runs: &pipeline.runs,
            file,
            ..cx
        })
    }

    /// Returns the level of an element in its position, telling loop nests from loops.
    pub fn exact_level(&self, id: u32) -> Option<IrLevel> {
        let text = &self.pipeline[id].text;
        let first = self.registry.levels(text).first().copied();
        let level = self.nesting[id].level.or(first)?;
        let mut listed = self.registry.passes(text).map(|it| it.level);
        let exact = listed.find(|&it| level::manager(it) == level);
        Some(exact.unwrap_or(level))
    }

    pub fn tree(&self) -> Vec<ElementNode> {
        let is_whole_file = self.invocation.spelling == PipelineSpelling::PipelineFile;
        match self.file.filter(|_| is_whole_file) {
            Some((file, text)) => tree::of_file(file, text),
            None => tree::of_pipeline(self.pipeline),
        }
    }

    /// Returns the tree with one element replaced by the result of `change`.
    pub fn tree_with(
        &self,
        id: u32,
        change: impl Fn(ElementNode) -> Vec<ElementNode>,
    ) -> Vec<ElementNode> {
        let change = |node: ElementNode| match node.id == Some(id) {
            true => change(node),
            false => vec![node],
        };
        tree::rebuild(self.tree(), &change)
    }

    /// Returns the tree with one element replaced by its children.
    pub fn tree_without(&self, id: u32) -> Vec<ElementNode> {
        renest::fix_if_needed(self.tree_with(id, |it| it.children), &self.registry)
    }

    /// Returns the edits that replace the pipeline, or None if it is not written in one piece.
    pub fn replace_all(&self, nodes: &[ElementNode]) -> Option<Vec<TextEdit>> {
        let edit = match self.invocation.spelling {
            PipelineSpelling::PipelineFile => {
                TextEdit::replace(self.invocation.span, format::format_nodes(nodes))
            }
            PipelineSpelling::OptLevel(span) => {
                TextEdit::replace(span, passes_flag(&tree::to_text(nodes)))
            }
            PipelineSpelling::Passes { .. } if self.pipeline.contiguous => {
                return replace_span(self.invocation, self.pipeline.span, &tree::to_text(nodes));
            }
            _ => return None,
        };
        Some(vec![edit])
    }
}

/// Returns the edits that replace a part of the pipeline and add quotes if it now needs them, or
/// None if the pipeline is not written in the document.
pub(super) fn replace_span(
    invocation: &Invocation,
    span: Span,
    text: &str,
) -> Option<Vec<TextEdit>> {
    let edit = TextEdit::replace(span, text);
    let needs_quotes = !text.is_empty() && shell_quote(text) != text;
    match invocation.spelling {
        PipelineSpelling::Passes { value, quoted, .. } if needs_quotes && !quoted => {
            if value == span {
                return Some(vec![TextEdit::replace(span, format!("'{text}'"))]);
            }
            let [open, close] = [value.start, value.end].map(|at| TextEdit::insert(at, "'"));
            (invocation.pipeline.contiguous).then(|| vec![open, edit, close])
        }
        PipelineSpelling::Passes { .. } | PipelineSpelling::PipelineFile => Some(vec![edit]),
        PipelineSpelling::OptLevel(_) | PipelineSpelling::Absent => None,
    }
}

/// Returns the indices of the runnable pipelines that are written in `span`.
pub(super) fn pipelines_at(snapshot: &Snapshot, span: Span) -> impl Iterator<Item = usize> {
    (0..snapshot.pipelines.len()).filter(move |&index| {
        let it = &snapshot.pipelines[index].invocation;
        it.kind != InvocationKind::CommandLine
            && it.span.overlaps_or_abuts(span)
            && it.is_runnable()
    })
}
