//! Writes Markdown about one function, in which blocks and values link to their lines.

use std::cell::LazyCell;
use std::ops::{Deref, DerefMut};

use passlens_protocol::IrPosition;
use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Ident, Instruction, TokenKind, tokens};

use crate::wording::cut_to;
use crate::{IrFile, Markdown, TextEdit, ir};

const MAX_LINKS: usize = 8;
const MAX_CODE_LENGTH: usize = 300;

pub(super) struct LinkedMarkdown<'a> {
    file: &'a IrFile,
    function: Function<'a>,
    /// The number of instructions that LLVM has in each block.
    sizes: &'a [u32],
    markdown: Markdown,
}

impl<'a> LinkedMarkdown<'a> {
    pub fn new(file: &'a IrFile, function: u32, sizes: &'a [u32]) -> Option<Self> {
        Some(Self {
            function: file.tree.function(function)?,
            markdown: Markdown::new(),
            file,
            sizes,
        })
    }

    pub fn finish(self) -> Markdown {
        self.markdown
    }

    /// Whether a place can be found in the text. It cannot if LLVM's parser added or removed
    /// instructions in its block.
    pub fn is_in_text(&self, place: IrPosition) -> bool {
        let differs = |index: u32| {
            let written = self.function.nth_block(index)?.instructions().count();
            Some(*self.sizes.get(index as usize)? as usize != written)
        };
        place.instruction.is_none()
            || place.function != self.function.position()
            || place.block.and_then(differs) != Some(true)
    }

    /// Starts a list item with a label.
    pub fn fact(&mut self, label: &str) -> &mut Self {
        self.markdown.item().text(label).text(": ");
        self
    }

    pub fn prose(&mut self, prose: &str) -> &mut Self {
        self.markdown.prose(prose);
        self
    }

    /// Links to a function, block or value by its name, or to an instruction by its opcode.
    pub fn name(&mut self, place: IrPosition) -> &mut Self {
        let name = || {
            let function = self.file.tree.function(place.function)?;
            Some(match (place.block, place.instruction) {
                (_, Some(_)) => {
                    let instruction = self.instruction(place)?;
                    let result = instruction.result().map(|it| it.operand());
                    result.unwrap_or_else(|| instruction.opcode().to_owned())
                }
                (Some(block), None) => function.nth_block(block)?.local().operand(),
                (None, None) => function.name().to_owned(),
            })
        };
        self.link(name().as_deref(), place)
    }

    pub fn names(&mut self, places: &[IrPosition]) -> &mut Self {
        self.list(places, |out, place| _ = out.name(*place))
    }

    /// Links to an instruction by its text, without its metadata.
    pub fn quote(&mut self, place: IrPosition) -> &mut Self {
        let text = self.instruction(place).map(|it| it.text());
        let line = text.and_then(|it| it.lines().next()?.split(", !").next());
        self.link(line.map(shortened).as_deref(), place)
    }

    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) -> &mut Self {
        for (index, item) in items.iter().take(MAX_LINKS).enumerate() {
            self.prose(if index == 0 { "" } else { ", " });
            write(self, item);
        }
        match items.len() {
            0 => self.prose("none"),
            1..=MAX_LINKS => self,
            count => self.prose(&format!(" and {} more", count - MAX_LINKS)),
        }
    }

    /// Writes text that LLVM printed, such as a SCEV, with the value numbers of the source.
    pub fn printed(&mut self, printed: &str) -> &mut Self {
        let code = shortened(&as_written(self.function, printed));
        self.markdown.code(&code);
        self
    }

    fn instruction(&self, place: IrPosition) -> Option<Instruction<'a>> {
        let function = self.file.tree.function(place.function)?;
        let mut instructions = function.nth_block(place.block?)?.instructions();
        let found = instructions.nth(place.instruction? as usize);
        found.filter(|_| self.is_in_text(place))
    }

    fn link(&mut self, code: Option<&str>, place: IrPosition) -> &mut Self {
        let source = &self.file.source;
        match code.zip(ir::place_span(&self.file.tree, place)) {
            Some((code, span)) => {
                (self.markdown).code_link(code, &source.path, source.line(span.start))
            }
            None => self
                .markdown
                .text("an instruction that LLVM upgraded while parsing"),
        };
        self
    }
}

impl Deref for LinkedMarkdown<'_> {
    type Target = Markdown;

    fn deref(&self) -> &Markdown {
        &self.markdown
    }
}

impl DerefMut for LinkedMarkdown<'_> {
    fn deref_mut(&mut self) -> &mut Markdown {
        &mut self.markdown
    }
}

/// Replaces LLVM's numbers of unnamed values with those of the source, which may have gaps.
pub(super) fn as_written(function: Function<'_>, printed: &str) -> String {
    let numbered = function.locals().filter(|it| it.ident().number().is_some());
    let numbered = LazyCell::new(|| Vec::from_iter(numbered));
    let all = tokens(printed, Span::new(0, printed.len()));
    let edits = all
        .filter(|it| it.kind == TokenKind::Local)
        .filter_map(|token| {
            let number = Ident::parse(token.text(printed)).number()?;
            let local = numbered.get(number as usize)?;
            Some(TextEdit::replace(token.span, local.operand()))
        });
    TextEdit::apply(&Vec::from_iter(edits), printed)
}

fn shortened(code: &str) -> String {
    cut_to(code, MAX_CODE_LENGTH)
}
