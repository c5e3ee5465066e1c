//! Defines the tree of a pass pipeline, as `-passes=` takes it.

mod parse;

pub(crate) use parse::{Dialect, parse};

use crate::{Span, Word};

/// Adaptors nested deeper than this are refused, since LLVM parses and runs them by recursion.
pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pipeline {
    /// The elements are in pre-order, so an index is also the worker's number for the element.
    pub elements: Vec<Element>,
    /// LLVM is given this text, which has no white space, comments or trailing commas. If there are
    /// errors, it is what was probably meant.
    pub text: String,
    pub span: Span,
    /// `span` holds the pipeline and nothing else, so the pipeline can be replaced as a whole.
    pub contiguous: bool,
    pub errors: Vec<PipelineError>,
}

/// A pass or an adaptor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// The text is the name with its parameters: `loop-unroll<O2;partial>`.
    pub text: String,
    pub span: Span,
    /// The name is the text before `<`.
    pub name_span: Span,
    /// The parameters are the text between `<` and `>`, split at `;`.
    pub parameters: Vec<Parameter>,
    pub brackets: Option<Brackets>,
    /// This span also covers the brackets and the elements inside them.
    pub full_span: Span,
    /// This comma follows the element.
    pub comma: Option<Span>,
    pub parent: Option<u32>,
    /// This indexes the first later element that is not nested in this one.
    pub end: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Brackets {
    pub open: Span,
    pub close: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PipelineError {
    pub kind: PipelineErrorKind,
    pub span: Span,
    /// The text of `PipelineErrorKind::repair` replaces this span.
    pub fix_at: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PipelineErrorKind {
    /// `-passes=` has white space in it.
    Space,
    MissingComma,
    /// A comma has no element before or after it.
    StrayComma,
    UnclosedBracket,
    /// A `)` closes nothing, or a `(` has no name before it.
    StrayBracket,
    UnclosedAngle,
    StrayAngle,
    /// LLVM splits at every comma, also between `<` and `>`.
    CommaInParameters,
    TooDeep,
}

impl Pipeline {
    /// Parses text as strictly as `opt` does.
    pub fn parse(word: &Word) -> Self {
        let text = &word.text;
        let mut pipeline = parse(text, &|range| word.span_of(range), Dialect::Opt);
        pipeline.span = word.span_of(0..text.len());
        pipeline.contiguous = word.is_verbatim(0..text.len());
        pipeline
    }

    /// Parses text that is not part of a larger file, such as a pipeline that LLVM printed.
    pub fn parse_str(text: &str) -> Self {
        Self::parse(&Word::verbatim(text, 0..text.len()))
    }

    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    pub fn ids(&self) -> std::ops::Range<u32> {
        0..self.elements.len() as u32
    }

    /// Returns the elements directly inside `parent`, or the top-level ones for `None`.
    pub fn children(&self, parent: Option<u32>) -> impl Iterator<Item = u32> + '_ {
        let (first, end) = parent.map_or((0, self.ids().end), |id| (id + 1, self[id].end));
        let within = move |id: u32| (id < end).then_some(id);
        std::iter::successors(within(first), move |&id| within(self[id].end))
    }

    /// Returns the adaptors around an element, innermost first.
    pub fn ancestors(&self, id: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(self[id].parent, |&id| self[id].parent)
    }

    /// Finds the element whose name or parameters are at `offset`.
    pub fn element_at(&self, offset: u32) -> Option<u32> {
        self.ids()
            .find(|&id| !self[id].span.is_empty() && self[id].span.touches(offset))
    }

    /// Prints an element and everything inside it.
    pub fn text_of(&self, id: u32) -> String {
        self.text_with(|other| id <= other && other < self[id].end)
    }

    /// Prints the pipeline up to and including this element.
    pub fn text_up_to(&self, id: u32) -> String {
        self.text_with(|other| other < self[id].end)
    }

    /// Prints the elements that `keep` accepts. The children of an omitted adaptor take its place.
    pub fn text_with(&self, keep: impl Fn(u32) -> bool) -> String {
        let mut text = String::new();
        let mut open: Vec<u32> = Vec::new();
        for id in self.ids().filter(|&id| keep(id)) {
            while open.pop_if(|end| *end <= id).is_some() {
                text.push(')');
            }
            if !text.is_empty() && !text.ends_with('(') {
                text.push(',');
            }
            text.push_str(&self[id].text);
            if self[id].brackets.is_some() {
                text.push('(');
                open.push(self[id].end);
            }
        }
        text + &")".repeat(open.len())
    }
}

impl std::ops::Index<u32> for Pipeline {
    type Output = Element;

    fn index(&self, id: u32) -> &Element {
        &self.elements[id as usize]
    }
}

impl Element {
    /// Returns the text before `<`.
    pub fn name(&self) -> &str {
        self.text.split('<').next().unwrap_or_default()
    }

    /// Returns the [`pass_name`] of the element.
    pub fn pass(&self) -> &str {
        pass_name(&self.text)
    }

    /// Returns the parameters that are not part of [`Self::pass`].
    pub fn options(&self) -> &[Parameter] {
        let in_name = usize::from(self.pass().ends_with('>'));
        self.parameters.get(in_name..).unwrap_or_default()
    }
}

/// Strips the parameters from an element's text. `licm<allowspeculation>` is `licm`, but
/// `print<ddg>` and `require<aa>` are names of their own.
pub fn pass_name(text: &str) -> &str {
    match text.split_once('<') {
        Some(("print" | "verify" | "require" | "invalidate", _)) => {
            text.split_inclusive('>').next().unwrap_or(text)
        }
        Some((name, _)) => name,
        None => text,
    }
}

impl PipelineErrorKind {
    /// Returns the text that fixes the error.
    pub fn fix(self) -> Option<&'static str> {
        Some(match self {
            Self::Space | Self::StrayComma | Self::StrayBracket | Self::StrayAngle => "",
            Self::MissingComma => ",",
            Self::UnclosedBracket => ")",
            Self::UnclosedAngle => ">",
            Self::CommaInParameters => ";",
            Self::TooDeep => return None,
        })
    }
}
