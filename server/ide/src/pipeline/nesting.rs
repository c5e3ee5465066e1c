//! Computes the level of each element of a pipeline, and the adaptors that LLVM infers around it.

use passlens_protocol::IrLevel;
use passlens_syntax::pipeline::Pipeline;

use super::level::{self, Adaptor};
use super::registry::Registry;

pub(super) struct Nesting {
    /// The adaptors that LLVM infers from the first pass for the whole pipeline, outermost first.
    pub top: Vec<&'static str>,
    elements: Vec<ElementNesting>,
}

#[derive(Default)]
pub(super) struct ElementNesting {
    /// The level of the enclosing pass manager, or None if that depends on an unknown name.
    pub enclosing: Option<IrLevel>,
    /// The level of the element, or None if it is unknown or belongs in an outer pass manager.
    pub level: Option<IrLevel>,
    /// The adaptors that this element alone needs, outermost first.
    pub inferred: Vec<&'static str>,
    /// Whether the loop adaptor around it is `loop-mssa`.
    pub has_memoryssa: bool,
}

impl Nesting {
    pub fn new(pipeline: &Pipeline, registry: &Registry) -> Self {
        let first = pipeline.elements.first();
        let top_level = first.and_then(|first| match first.name() {
            "function" => Some(IrLevel::Module),
            _ => registry.levels(&first.text).first().copied(),
        });
        let top = first.zip(top_level);
        let top = top.and_then(|(first, level)| level::path(IrLevel::Module, level, &first.text));
        let mut nesting = Self {
            top: top.unwrap_or_default(),
            elements: Vec::new(),
        };
        for element in &pipeline.elements {
            let (enclosing, has_memoryssa) = match element.parent {
                None => (top_level, nesting.top.contains(&"loop-mssa")),
                Some(id) => {
                    let (parent, position) = (&pipeline[id], &nesting[id]);
                    let inner = Adaptor::named(&parent.text).map(|it| it.inner);
                    (
                        inner,
                        parent.name() == "loop-mssa" || position.has_memoryssa,
                    )
                }
            };
            let levels = registry.levels(&element.text);
            let found = match enclosing {
                Some(enclosing) => find_path(enclosing, &levels, ""),
                None => levels.first().map(|&level| (level, Vec::new())),
            };
            let (level, inferred) = found.unzip();
            let inferred = inferred.unwrap_or_default();
            nesting.elements.push(ElementNesting {
                enclosing,
                level,
                inferred,
                has_memoryssa,
            });
        }
        nesting
    }

    /// Returns the written and inferred adaptors around an element, outermost first.
    pub fn around<'a>(&self, pipeline: &'a Pipeline, id: u32) -> Vec<&'a str> {
        let mut adaptors: Vec<&str> = self[id].inferred.iter().rev().copied().collect();
        for ancestor in pipeline.ancestors(id) {
            adaptors.push(&pipeline[ancestor].text);
            adaptors.extend(self[ancestor].inferred.iter().rev());
        }
        adaptors.extend(self.top.iter().rev());
        adaptors.reverse();
        adaptors
    }

    /// Whether the element needs MemorySSA but is not inside `loop-mssa`.
    pub fn lacks_memoryssa(&self, pipeline: &Pipeline, id: u32) -> bool {
        let position = &self[id];
        level::needs_memoryssa(&pipeline[id].text)
            && position.enclosing.is_some()
            && position.level.is_some()
            && !position.has_memoryssa
    }

    pub fn infers_any(&self) -> bool {
        !self.top.is_empty() || self.elements.iter().any(|it| !it.inferred.is_empty())
    }
}

impl std::ops::Index<u32> for Nesting {
    type Output = ElementNesting;

    fn index(&self, id: u32) -> &ElementNesting {
        &self.elements[id as usize]
    }
}

/// Returns the first of `levels` that adaptors can reach from `enclosing`, and those adaptors.
pub(super) fn find_path(
    enclosing: IrLevel,
    levels: &[IrLevel],
    text: &str,
) -> Option<(IrLevel, Vec<&'static str>)> {
    let way = |&level: &IrLevel| Some((level, level::path(enclosing, level, text)?));
    levels.iter().find_map(way)
}
