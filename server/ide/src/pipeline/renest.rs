//! Rewrites a pipeline so that each pass is inside the adaptors that it needs, in the same order.

use passlens_protocol::IrLevel;
use passlens_syntax::pipeline::Pipeline;

use super::level::{self, Adaptor};
use super::nesting::{self, Nesting};
use super::registry::Registry;
use super::tree::{self, ElementNode};

/// Returns a module pipeline in which LLVM has no adaptor left to infer. An element of an outer
/// level splits the adaptors around it, and `loop` becomes `loop-mssa` where a pass needs that.
pub(super) fn make_explicit(nodes: Vec<ElementNode>, registry: &Registry) -> Vec<ElementNode> {
    let pipeline = Pipeline::parse_str(&tree::to_text(&nodes));
    let nodes = ElementNode::wrap(&Nesting::new(&pipeline, registry).top, nodes);
    make_explicit_in_module(nodes, registry)
}

/// Works like [`make_explicit`], but always treats the nodes as a module pipeline.
pub(super) fn make_explicit_in_module(
    nodes: Vec<ElementNode>,
    registry: &Registry,
) -> Vec<ElementNode> {
    let fixed = nodes
        .into_iter()
        .flat_map(|it| fix_children(it, IrLevel::Module, registry));
    let placed = fixed
        .flat_map(|it| wrap_for_level(it, IrLevel::Module, registry).unwrap_or_else(|it| vec![it]));
    placed.collect()
}

/// Returns the nodes unchanged if they are nested correctly, and otherwise calls [`make_explicit`].
pub(super) fn fix_if_needed(nodes: Vec<ElementNode>, registry: &Registry) -> Vec<ElementNode> {
    match is_well_nested(&tree::to_text(&nodes), registry) {
        true => nodes,
        false => make_explicit(nodes, registry),
    }
}

/// Splits the `loop-mssa` around an element, and puts that element into a plain `loop`.
pub(super) fn without_memoryssa(nodes: Vec<ElementNode>, id: u32) -> Vec<ElementNode> {
    fn holds(node: &ElementNode, id: u32) -> bool {
        node.id == Some(id) || node.children.iter().any(|it| holds(it, id))
    }
    tree::rebuild(nodes, &|mut node| {
        let position = node.children.iter().position(|it| holds(it, id));
        let Some(at) = position.filter(|_| node.text == "loop-mssa") else {
            return vec![node];
        };
        let after = node.children.split_off(at + 1);
        let own = node.children.split_off(at);
        let pieces = [
            ("loop-mssa", node.children),
            ("loop", own),
            ("loop-mssa", after),
        ];
        let wrap = |(name, nodes): (&str, Vec<ElementNode>)| match nodes
            .iter()
            .any(ElementNode::is_element)
        {
            true => ElementNode::wrap(&[name], nodes),
            false => nodes,
        };
        pieces.into_iter().flat_map(wrap).collect()
    })
}

/// Whether every known pass of the pipeline is in a pass manager that accepts it.
pub(super) fn is_well_nested(text: &str, registry: &Registry) -> bool {
    let pipeline = Pipeline::parse_str(text);
    let nesting = Nesting::new(&pipeline, registry);
    pipeline.ids().all(|id| {
        let (element, position) = (&pipeline[id], &nesting[id]);
        let is_taken = |enclosing| {
            position.inferred.is_empty()
                || element.brackets.is_none() && registry.accepts_at(enclosing, &element.text)
        };
        match (position.enclosing, position.level) {
            (Some(enclosing), Some(_)) => {
                is_taken(enclosing) && !nesting.lacks_memoryssa(&pipeline, id)
            }
            (Some(_), None) => registry.levels(&element.text).is_empty(),
            (None, _) => true,
        }
    })
}

/// Fixes the nesting inside `node`, and splits it around each child that belongs to an outer level.
fn fix_children(
    mut node: ElementNode,
    enclosing: IrLevel,
    registry: &Registry,
) -> Vec<ElementNode> {
    let Some(adaptor) = Adaptor::named(&node.text).filter(|_| node.is_adaptor()) else {
        return vec![node];
    };
    let children = std::mem::take(&mut node.children).into_iter();
    let mut pieces = Vec::new();
    let mut run = Vec::new();
    let mut close = |run: &mut Vec<ElementNode>, pieces: &mut Vec<ElementNode>| {
        if !run.iter().any(ElementNode::is_element) {
            return pieces.append(run);
        }
        let mut piece = ElementNode {
            children: std::mem::take(run),
            ..node.clone()
        };
        if piece.text == "loop" && enclosing != IrLevel::Loop && wants_memoryssa(&piece) {
            piece.text = "loop-mssa".to_owned();
        }
        node.follows_blank = false;
        pieces.push(piece);
    };
    for child in children.flat_map(|it| fix_children(it, adaptor.inner, registry)) {
        match wrap_for_level(child, adaptor.inner, registry) {
            Ok(nodes) => run.extend(nodes),
            Err(outsider) => {
                close(&mut run, &mut pieces);
                pieces.push(outsider);
            }
        }
    }
    close(&mut run, &mut pieces);
    pieces
}

/// Wraps the node in the adaptors that it needs in `enclosing`. Fails if it belongs to an outer
/// level.
fn wrap_for_level(
    node: ElementNode,
    enclosing: IrLevel,
    registry: &Registry,
) -> Result<Vec<ElementNode>, ElementNode> {
    let levels = if node.is_element() {
        registry.levels(&node.text)
    } else {
        Vec::new()
    };
    match nesting::find_path(enclosing, &levels, &node.text) {
        Some((_, adaptors)) => Ok(ElementNode::wrap(&adaptors, vec![node])),
        None if levels.is_empty() => Ok(vec![node]),
        None => Err(node),
    }
}

fn wants_memoryssa(node: &ElementNode) -> bool {
    level::needs_memoryssa(&node.text) || node.children.iter().any(wants_memoryssa)
}
