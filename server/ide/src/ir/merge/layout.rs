//! Writes the steps of a merge as text, with every comment of the buffer in its place.
//!
//! The exception is `; preds = …`, which LLVM prints after a label and which is updated with it.

use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, Module, StatementKind, Token, TokenKind, tokens};
use rustc_hash::FxHashMap;

use super::numbering::Numbering;
use super::piece::{Piece, PieceKind};
use super::step::{MergeMode, MergeStep};
use super::{align, render};
use crate::ir::preds_comment;

pub(super) fn write(
    buffer: &Module,
    steps: &[MergeStep<'_>],
    numbering: &Numbering<'_>,
    mode: MergeMode,
) -> String {
    let text = buffer.text();
    let has_text = |step: &&MergeStep<'_>| {
        step.old()
            .or(step.written())
            .is_some_and(|it| !it.span.is_empty())
    };
    let steps: Vec<_> = steps.iter().filter(has_text).collect();
    let (mut trivia, preamble, end) = trivia(text, &steps);
    let moved = take_moved_comments(text, &steps, &mut trivia);
    let mut writer = Writer {
        text,
        numbering,
        trivia,
        moved,
        out: preamble.text(text).to_owned(),
        line_end: crate::line_end(text),
        shows_predecessors: text.contains(preds_comment::START),
        writes_records_as_calls: mode == MergeMode::KeepSpelling
            && (buffer.functions().flat_map(|it| it.statements()))
                .any(|it| it.kind() == StatementKind::Debug && it.opcode() == "call"),
        previous: None,
        needs_break: !preamble.is_empty(),
    };
    for (at, step) in steps.iter().enumerate() {
        if let (MergeStep::Insert(_), Some(previous)) = (step, writer.previous)
            && previous.kind == PieceKind::Header
        {
            writer.opening_comments(steps[at..].iter().find_map(|it| it.old()));
        }
        writer.step(step);
    }
    writer.out + end.text(text)
}

/// LLVM prints `; preds = …` at this column.
const COMMENT_COLUMN: usize = 50;

/// The comments and white space that belong to a piece of the buffer.
#[derive(Clone, Copy)]
struct Trivia {
    /// The text from the end of the previous piece's line to this piece.
    leading: Span,
    /// The rest of the piece's last line.
    trailing: Span,
}

struct Writer<'a> {
    text: &'a str,
    numbering: &'a Numbering<'a>,
    /// The key is the start of the buffer's piece.
    trivia: FxHashMap<u32, Trivia>,
    /// The comments of moved instructions. The key is the start of the printed piece.
    moved: FxHashMap<u32, Span>,
    out: String,
    line_end: &'static str,
    shows_predecessors: bool,
    writes_records_as_calls: bool,
    previous: Option<Piece<'a>>,
    /// Whether what comes next must start a line, even if it did not before.
    needs_break: bool,
}

impl<'a> Writer<'a> {
    fn step(&mut self, step: &MergeStep<'a>) {
        match *step {
            MergeStep::Verbatim(old) => self.write_in_place(old, old, old.span.text(self.text)),
            MergeStep::Keep {
                old,
                new,
                ref metadata,
            } => {
                self.write_in_place(old, new, &render::kept(old, metadata, self.numbering));
            }
            MergeStep::Replace { old, new } => {
                let comments: Vec<_> = self.comments_in(old.span).collect();
                self.write_in_place(old, new, &self.printed(new));
                comments
                    .into_iter()
                    .for_each(|comment| self.comment_line(old, comment));
            }
            MergeStep::Insert(new) => self.insert(new),
            MergeStep::Delete(old) => {
                self.leading_comments(old);
                let rest = old.span.cover(self.trivia[&old.span.start].trailing);
                for comment in self.comments_in(rest) {
                    self.comment_line(old, comment);
                }
            }
        }
    }

    fn write_in_place(&mut self, old: Piece<'a>, new: Piece<'a>, text: &str) {
        let Trivia { leading, trailing } = self.trivia[&old.span.start];
        self.leading(old, leading);
        self.out += text;
        let trailing = trailing.text(self.text);
        match predecessors(trailing.trim()).filter(|_| old.kind == PieceKind::Label) {
            Some(listed) if predecessors(printed_comment(new)).is_none_or(|it| it != listed) => {
                self.label_comment(new);
            }
            _ => self.out += trailing,
        }
        self.needs_break = !trailing.trim().is_empty() || old.kind != new.kind;
        self.previous = Some(new);
    }

    fn insert(&mut self, new: Piece<'a>) {
        let needs_blank_line = match new.kind {
            PieceKind::Header => true,
            PieceKind::Item => self
                .previous
                .is_none_or(|it| it.item.kind() != new.item.kind()),
            PieceKind::Label => self.previous.is_none_or(|it| it.kind != PieceKind::Header),
            PieceKind::Statement | PieceKind::ClosingBrace => false,
        };
        if !self.out.is_empty() {
            self.out += &self.line_end.repeat(1 + usize::from(needs_blank_line));
        }
        self.out += indent(new);
        self.out += &self.printed(new);
        if new.kind == PieceKind::Label && self.shows_predecessors {
            self.label_comment(new);
        }
        if let Some(comment) = self.moved.get(&new.span.start) {
            self.out += comment.text(self.text);
        }
        self.needs_break = true;
        self.previous = Some(new);
    }

    /// The comments at the start of a body, such as CHECK lines, stay there.
    fn opening_comments(&mut self, next: Option<Piece<'a>>) {
        if let Some(next) =
            next.filter(|it| !matches!(it.kind, PieceKind::Item | PieceKind::Header))
        {
            self.leading_comments(next);
        }
    }

    /// Writes a piece's leading trivia up to its last comment, and leaves the rest to the piece.
    fn leading_comments(&mut self, old: Piece<'a>) {
        let leading = self.trivia[&old.span.start].leading;
        let comments = tokens(self.text, leading).filter(|it| it.kind == TokenKind::Comment);
        if let Some(end) = comments.last().map(|last| last.span.end) {
            self.leading(old, Span { end, ..leading });
            self.needs_break = true;
            self.trivia
                .entry(old.span.start)
                .and_modify(|it| it.leading.start = end);
        }
    }

    fn leading(&mut self, old: Piece<'a>, leading: Span) {
        let mut leading = leading.text(self.text);
        let starts_item = matches!(old.kind, PieceKind::Item | PieceKind::Header);
        if self.out.is_empty() && self.previous.is_none() && old.item.index() > 0 {
            leading = leading.trim_start();
        } else if !self.out.is_empty()
            && !leading.starts_with(['\r', '\n'])
            && (self.needs_break || (starts_item && leading.is_empty()))
        {
            self.out += &self.line_end.repeat(1 + usize::from(starts_item));
            self.out += indent(old);
            leading = leading.trim_start_matches([' ', '\t']);
        }
        self.out += leading;
    }

    fn comment_line(&mut self, beside: Piece<'_>, comment: Token) {
        if !self.out.is_empty() {
            self.out += self.line_end;
        }
        self.out += indent(beside);
        self.out += comment.text(self.text);
        self.needs_break = true;
    }

    fn label_comment(&mut self, label: Piece<'_>) {
        let comment = printed_comment(label);
        if !comment.is_empty() {
            let gap = COMMENT_COLUMN
                .saturating_sub(label.span.len() as usize)
                .max(1);
            self.out += &format!("{:gap$}{comment}", "");
        }
    }

    fn comments_in(&self, span: Span) -> impl Iterator<Item = Token> + use<'a> {
        let text = self.text;
        tokens(text, span).filter(move |token| {
            token.kind == TokenKind::Comment && predecessors(token.text(text).trim()).is_none()
        })
    }

    fn printed(&self, new: Piece<'_>) -> String {
        let text = render::printed(new, self.numbering);
        let call = self
            .writes_records_as_calls
            .then(|| render::record_as_call(&text));
        call.flatten().unwrap_or(text).replace('\n', self.line_end)
    }
}

/// Returns each piece's trivia, the comments at the top of the file that belong to no item, and the
/// text after the last item's line.
fn trivia(text: &str, steps: &[&MergeStep<'_>]) -> (FxHashMap<u32, Trivia>, Span, Span) {
    let mut spans: Vec<_> = steps
        .iter()
        .filter_map(|step| Some(step.old()?.span))
        .collect();
    spans.sort_unstable();
    let end = text.len() as u32;
    let above = Span {
        start: 0,
        end: spans.first().map_or(end, |first| first.start),
    };
    let is_blank_line =
        |it: &Token| it.kind == TokenKind::Space && it.text(text).matches('\n').count() > 1;
    let breaks = tokens(text, above).filter(|it| it.kind == TokenKind::Space && it.span.start > 0);
    let last_break = breaks
        .clone()
        .filter(is_blank_line)
        .last()
        .or(breaks.last());
    let preamble = Span {
        start: 0,
        end: last_break.map_or(0, |it| it.span.start),
    };

    let mut found = FxHashMap::default();
    let mut start = preamble.end;
    for (at, span) in spans.iter().enumerate() {
        let next = spans.get(at + 1).map(|next| next.start);
        let gap = Span {
            start: span.end,
            end: next.unwrap_or(end),
        };
        let mut spaces = tokens(text, gap).filter(|it| it.kind == TokenKind::Space);
        let line_end =
            spaces.find_map(|it| Some(it.span.start + it.text(text).find(['\r', '\n'])? as u32));
        let leading = Span {
            start,
            end: span.start,
        };
        start = line_end.unwrap_or(if next.is_some() { span.end } else { end });
        found.insert(
            span.start,
            Trivia {
                leading,
                trailing: Span { end: start, ..gap },
            },
        );
    }
    (found, preamble, Span { start, end })
}

/// An instruction that a pass moves is deleted and inserted under one name. The rest of its line
/// goes with it.
fn take_moved_comments<'m>(
    text: &str,
    steps: &[&MergeStep<'m>],
    trivia: &mut FxHashMap<u32, Trivia>,
) -> FxHashMap<u32, Span> {
    let name = |piece: Piece<'m>| -> Option<(Ident<'m>, Ident<'m>)> {
        let value = align::result(piece).filter(|_| piece.kind == PieceKind::Statement)?;
        Some((piece.item.name()?.ident(), value))
    };
    let inserted = steps.iter().filter_map(|step| match **step {
        MergeStep::Insert(new) => Some((name(new)?, new.span.start)),
        _ => None,
    });
    let inserted: FxHashMap<_, _> = inserted.collect();
    let mut moved = FxHashMap::default();
    for step in steps {
        if let MergeStep::Delete(old) = **step
            && let Some(&start) = name(old).and_then(|it| inserted.get(&it))
            && let Some(around) = trivia.get_mut(&old.span.start)
            && !around.trailing.text(text).trim().is_empty()
        {
            moved.insert(start, around.trailing);
            around.trailing = Span::empty(old.span.end);
        }
    }
    moved
}

fn indent(piece: Piece<'_>) -> &'static str {
    if piece.kind == PieceKind::Statement {
        "  "
    } else {
        ""
    }
}

/// Returns the comment that LLVM printed after a label.
fn printed_comment(label: Piece<'_>) -> &str {
    let rest = label.source()[label.span.end as usize..].lines().next();
    rest.map(str::trim)
        .filter(|it| it.starts_with(';'))
        .unwrap_or("")
}

/// Returns the sorted blocks, if the comment is LLVM's list of predecessors and nothing more.
fn predecessors(comment: &str) -> Option<Vec<&str>> {
    if comment == "; No predecessors!" {
        return Some(Vec::new());
    }
    let list = comment.strip_prefix(preds_comment::START)?;
    let parts = tokens(list, Span::new(0, list.len()));
    let parts = parts.filter(|it| !matches!(it.kind, TokenKind::Space | TokenKind::Comma));
    let blocks = parts.map(|it| (it.kind == TokenKind::Local).then(|| it.text(list)));
    let mut blocks: Vec<_> = blocks.collect::<Option<_>>()?;
    blocks.sort_unstable();
    Some(blocks)
}
