//! One pipeline of a document, with all that is needed to judge and to edit it.

use passlens_protocol::Level;
use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::{Invocation, Span, Spelling};

use super::nesting::Nesting;
use super::opt_command::quote;
use super::registry::Registry;
use super::tree::{self, Node};
use super::{format, level, renest};
use crate::{Snapshot, TextEdit, Trial};

pub(super) struct Subject<'a> {
    pub invocation: &'a Invocation,
    pub pipeline: &'a Pipeline,
    pub registry: Registry<'a>,
    pub nesting: Nesting,
    /// Its runs, one for each input. Empty while only its text is being judged.
    pub trials: &'a [Trial],
    /// The `.pipeline` file that it is, and that file's text.
    file: Option<(&'a PipelineFile, &'a str)>,
}

impl<'a> Subject<'a> {
    pub fn new(invocation: &'a Invocation, registry: Registry<'a>) -> Self {
        let pipeline = &invocation.pipeline;
        let nesting = Nesting::new(pipeline, &registry);
        Self {
            invocation,
            pipeline,
            registry,
            nesting,
            trials: &[],
            file: None,
        }
    }

    /// None until LLVM has listed its passes.
    pub fn of(snapshot: &'a Snapshot, pipeline: &'a crate::Pipeline) -> Option<Self> {
        let subject = Self::new(&pipeline.invocation, Registry::of(snapshot, pipeline)?);
        let file = snapshot.pipeline_file().map(|it| (it, snapshot.text()));
        Some(Self {
            trials: &pipeline.trials,
            file,
            ..subject
        })
    }

    /// Its level where it stands, with loop nests told from loops.
    pub fn exact_level(&self, id: u32) -> Option<Level> {
        let text = &self.pipeline[id].text;
        let level = self.nesting[id]
            .level
            .or(self.registry.levels(text).first().copied())?;
        let mut listed = self.registry.passes(text).map(|it| it.level);
        Some(
            listed
                .find(|&it| level::manager(it) == level)
                .unwrap_or(level),
        )
    }

    pub fn tree(&self) -> Vec<Node> {
        match self
            .file
            .filter(|_| self.invocation.spelling == Spelling::Free)
        {
            Some((file, text)) => tree::of_file(file, text),
            None => tree::of_pipeline(self.pipeline),
        }
    }

    /// The tree with what `change` makes of one element in its place.
    pub fn tree_with(&self, id: u32, change: impl Fn(Node) -> Vec<Node>) -> Vec<Node> {
        let change = |node: Node| {
            if node.id == Some(id) {
                change(node)
            } else {
                vec![node]
            }
        };
        tree::rebuild(self.tree(), &change)
    }

    /// The tree with what an element holds in its place.
    pub fn tree_without(&self, id: u32) -> Vec<Node> {
        renest::mended(self.tree_with(id, |it| it.children), &self.registry)
    }

    /// The edits that put `nodes` in place of the pipeline. None if it is not written in one piece.
    pub fn replace_all(&self, nodes: &[Node]) -> Option<Vec<TextEdit>> {
        let edit = match self.invocation.spelling {
            Spelling::Free => TextEdit::replace(self.invocation.span, format::lay_out(nodes)),
            Spelling::Level(span) => TextEdit::replace(span, passes_flag(&tree::compact(nodes))),
            Spelling::Passes { .. } if self.pipeline.contiguous => {
                return replace(self.invocation, self.pipeline.span, &tree::compact(nodes));
            }
            _ => return None,
        };
        Some(vec![edit])
    }
}

/// The edits that replace a part of the pipeline, and put it in quotes if it now needs them. None
/// if it is not written in the document.
pub(super) fn replace(invocation: &Invocation, span: Span, text: &str) -> Option<Vec<TextEdit>> {
    let edit = TextEdit::replace(span, text);
    match invocation.spelling {
        Spelling::Passes {
            value,
            quoted: false,
            ..
        } if needs_quotes(text) && value == span => {
            Some(vec![TextEdit::replace(span, format!("'{text}'"))])
        }
        Spelling::Passes {
            value,
            quoted: false,
            ..
        } if needs_quotes(text) => {
            let quote = |at| TextEdit::insert(at, "'");
            invocation
                .pipeline
                .contiguous
                .then(|| vec![quote(value.start), edit, quote(value.end)])
        }
        Spelling::Passes { .. } | Spelling::Free => Some(vec![edit]),
        Spelling::Level(_) | Spelling::Absent => None,
    }
}

/// `-passes=TEXT`, as a shell must be given it.
pub fn passes_flag(text: &str) -> String {
    format!("-passes={}", quote(text))
}

fn needs_quotes(text: &str) -> bool {
    !text.is_empty() && quote(text) != text
}
