//! An editable tree of a pipeline, which keeps the comments and directives of a `.pipeline` file.

use std::iter::Peekable;

use passlens_syntax::Span;
use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::pipeline_file::PipelineFile;

#[derive(Clone, Debug, Default)]
pub(super) struct ElementNode {
    pub kind: NodeKind,
    /// The element without its children, or the comment or directive.
    pub text: String,
    /// The index of the parsed element that this node was made from.
    pub id: Option<u32>,
    pub children: Vec<ElementNode>,
    pub follows_blank: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum NodeKind {
    #[default]
    Pass,
    /// A comma after the last child asks the formatter to keep one element on each line.
    Adaptor { trailing_comma: bool },
    /// A comment or a directive on a line of its own.
    OwnLine,
    /// A comment after something else on its line.
    TrailingComment,
}

impl ElementNode {
    pub fn pass(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }

    pub fn own_line(text: &str) -> Self {
        Self {
            kind: NodeKind::OwnLine,
            ..Self::pass(text)
        }
    }

    /// Wraps `nodes` in `adaptors`, which are given outermost first.
    pub fn wrap(adaptors: &[&str], nodes: Vec<ElementNode>) -> Vec<ElementNode> {
        adaptors.iter().rev().fold(nodes, |mut children, name| {
            // Comments and directives at the start or end are about the file, and stay outside.
            let comments = children.iter().take_while(|it| !it.is_element()).count();
            let mut nodes: Vec<_> = children.drain(..comments).collect();
            let last = children.iter().rposition(|it| it.kind != NodeKind::OwnLine);
            let ending = children.split_off(last.map_or(0, |it| it + 1));
            let follows_blank = children
                .first_mut()
                .is_some_and(|it| std::mem::take(&mut it.follows_blank));
            let kind = NodeKind::Adaptor {
                trailing_comma: false,
            };
            nodes.push(ElementNode {
                kind,
                children,
                follows_blank,
                ..ElementNode::pass(name)
            });
            nodes.extend(ending);
            nodes
        })
    }

    pub fn is_element(&self) -> bool {
        matches!(self.kind, NodeKind::Pass | NodeKind::Adaptor { .. })
    }

    pub fn is_adaptor(&self) -> bool {
        matches!(self.kind, NodeKind::Adaptor { .. })
    }

    /// Moves a trailing comment to a line of its own.
    fn move_to_own_line(&mut self) {
        if self.kind == NodeKind::TrailingComment {
            self.kind = NodeKind::OwnLine;
        }
    }
}

pub(super) fn of_pipeline(pipeline: &Pipeline) -> Vec<ElementNode> {
    build(pipeline, "", Vec::new())
}

pub(super) fn of_text(text: &str) -> Vec<ElementNode> {
    fn forget_ids(nodes: &mut [ElementNode]) {
        for node in nodes {
            node.id = None;
            forget_ids(&mut node.children);
        }
    }
    let mut nodes = of_pipeline(&Pipeline::parse_str(text));
    forget_ids(&mut nodes);
    nodes
}

pub(super) fn of_file(file: &PipelineFile, text: &str) -> Vec<ElementNode> {
    let comments = file
        .comments
        .iter()
        .map(|it| (*it, it.text(text).to_owned()));
    let directives = file.directives.iter().map(|it| {
        let line = format!("{} {}", it.name.text(text), it.argument.text(text));
        (it.name, line.trim_end().to_owned())
    });
    let mut comments: Vec<_> = comments.chain(directives).collect();
    comments.sort_unstable();
    build(&file.invocation.pipeline, text, comments)
}

/// Replaces each node by the result of `change`, children first. An adaptor that loses all its
/// elements is removed. The trailing comment of a removed node moves to a line of its own.
pub(super) fn rebuild(
    nodes: Vec<ElementNode>,
    change: &impl Fn(ElementNode) -> Vec<ElementNode>,
) -> Vec<ElementNode> {
    let mut rebuilt = Vec::new();
    let mut follows_removed = false;
    for mut node in nodes {
        if follows_removed {
            node.move_to_own_line();
        }
        let had_elements = node.children.iter().any(ElementNode::is_element);
        node.children = rebuild(node.children, change);
        let is_emptied = had_elements && !node.children.iter().any(ElementNode::is_element);
        let pieces = if is_emptied {
            node.children
                .iter_mut()
                .for_each(ElementNode::move_to_own_line);
            node.children
        } else {
            change(node)
        };
        follows_removed = is_emptied || pieces.is_empty();
        rebuilt.extend(pieces);
    }
    rebuilt
}

/// Prints the nodes as `-passes=` takes them.
pub(super) fn to_text(nodes: &[ElementNode]) -> String {
    let elements = nodes.iter().filter(|it| it.is_element());
    let texts = elements.map(|node| match node.is_adaptor() {
        true => format!("{}({})", node.text, to_text(&node.children)),
        false => node.text.clone(),
    });
    texts.collect::<Vec<_>>().join(",")
}

fn build(pipeline: &Pipeline, text: &str, comments: Vec<(Span, String)>) -> Vec<ElementNode> {
    let comments = comments.into_iter().peekable();
    Builder {
        pipeline,
        text,
        comments,
    }
    .list(None, u32::MAX)
}

struct Builder<'a> {
    pipeline: &'a Pipeline,
    text: &'a str,
    comments: Peekable<std::vec::IntoIter<(Span, String)>>,
}

impl Builder<'_> {
    /// Builds the children of `parent`, which closes at `end`.
    fn list(&mut self, parent: Option<u32>, end: u32) -> Vec<ElementNode> {
        let pipeline = self.pipeline;
        let mut nodes = Vec::new();
        for id in pipeline.children(parent) {
            let element = &pipeline[id];
            self.comments_before(element.span.start, &mut nodes);
            let trailing_comma = pipeline
                .children(Some(id))
                .all(|it| pipeline[it].comma.is_some());
            let (kind, children) = match element.brackets {
                Some(_) => (
                    NodeKind::Adaptor { trailing_comma },
                    self.list(Some(id), element.full_span.end),
                ),
                None => (NodeKind::Pass, Vec::new()),
            };
            let follows_blank = self.breaks_before(element.span) > 1;
            nodes.push(ElementNode {
                kind,
                text: element.text.clone(),
                id: Some(id),
                children,
                follows_blank,
            });
        }
        self.comments_before(end, &mut nodes);
        nodes
    }

    fn comments_before(&mut self, end: u32, nodes: &mut Vec<ElementNode>) {
        while let Some((span, text)) = self.comments.next_if(|it| it.0.start < end) {
            let breaks = self.breaks_before(span);
            let kind = if breaks == 0 && text.starts_with('#') {
                NodeKind::TrailingComment
            } else {
                NodeKind::OwnLine
            };
            nodes.push(ElementNode {
                kind,
                text,
                follows_blank: breaks > 1,
                ..ElementNode::default()
            });
        }
    }

    /// Counts the line breaks in the white space before `span`.
    fn breaks_before(&self, span: Span) -> usize {
        let before = self.text.get(..span.start as usize).unwrap_or_default();
        let space = &before[before.trim_ascii_end().len()..];
        space.matches('\n').count().max(space.matches('\r').count())
    }
}
