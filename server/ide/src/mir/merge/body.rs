//! Merges the blocks and instructions of a machine function, line by line.

use std::ops::Range;
use std::time::{Duration, Instant};

use passlens_syntax::Span;
use similar::{Algorithm, DiffTag};

use super::MirMergeMode;
use super::parsed::{Function, lines, whole_lines};
use crate::TextEdit;

/// A diff that takes longer is still correct, but may replace more lines than it has to.
const DIFF_TIME: Duration = Duration::from_secs(2);
/// LLVM indents a label by this much, and an instruction by twice as much.
const PRINTED_INDENTATION: usize = 2;

pub(super) fn edits(
    written: Function,
    before: Function,
    after: Function,
    mode: MirMergeMode,
) -> Vec<TextEdit> {
    let [mut own, old, new] = [written, before, after].map(body_lines);
    let keeps_spelling = mode != MirMergeMode::KeepComments;
    if keeps_spelling
        && old
            .iter()
            .map(|it| it.code)
            .eq(new.iter().map(|it| it.code))
    {
        return Vec::new();
    }
    let unprinted = take_printed_spelling(&mut own, &old);
    let mut partners = vec![None; new.len()];
    let whole = [0..own.len(), 0..new.len()];
    align(
        &own,
        &new,
        whole,
        0,
        Instant::now() + DIFF_TIME,
        &mut partners,
    );

    let mut edits = Vec::new();
    let mut is_kept = vec![false; own.len()];
    // For each of the user's blocks, this holds the position of the block that has its label now.
    let mut blocks = vec![None; written.tree.blocks.len()];
    for (line, &partner) in new.iter().zip(&partners) {
        let Some(partner) = partner else { continue };
        is_kept[partner] = true;
        let kept = &own[partner];
        if line.kind == Kind::Label {
            blocks[kept.block] = Some(line.block);
        }
        if !keeps_spelling || kept.printed != Some(line.code) {
            edits.push(TextEdit::replace(kept.code_span, line.code));
        }
    }
    let still_holds = |line: &&Line| {
        blocks[line.block].is_some_and(|block| {
            let is_printed = of_block(&new, block).iter().any(|it| it.kind == line.kind);
            let has_same_exits = exits(before, line.block) == exits(after, block);
            !is_printed && keeps_spelling && (line.kind == Kind::Liveins || has_same_exits)
        })
    };
    let unmatched = own.iter().zip(is_kept).filter(|it| !it.1).map(|it| it.0);
    let deleted = unmatched.chain(unprinted.iter().filter(|it| !still_holds(it)));
    edits.extend(deleted.map(|it| deletion(written.text, it)));
    edits.extend(insertions(&own, &unprinted, &new, &partners));
    edits
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Kind {
    Label,
    Successors,
    Liveins,
    /// The line has an instruction, or the brace that ends a bundle.
    Instruction,
}

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    kind: Kind,
    /// The position of the line's block.
    block: usize,
    /// The span includes the line break.
    span: Span,
    /// The line without its indentation and its comment.
    code: &'a str,
    code_span: Span,
    opcode: &'a str,
    /// How LLVM prints the line, if that is known.
    printed: Option<&'a str>,
}

impl Line<'_> {
    fn indentation(&self) -> usize {
        (self.code_span.start - self.span.start) as usize
    }

    /// A `/* … */` at the end of the line is the user's comment, unless LLVM prints one there too.
    fn leave_out_own_comment(&mut self) {
        if self.code.ends_with("*/")
            && self.printed.is_some_and(|it| !it.ends_with("*/"))
            && let Some((code, _)) = self.code.rsplit_once("/*")
        {
            self.code = code.trim_end();
            self.code_span.end = self.code_span.start + self.code.len() as u32;
        }
    }
}

fn body_lines(function: Function<'_>) -> Vec<Line<'_>> {
    let Function { text, tree } = function;
    let body = whole_lines(text, tree.body.unwrap_or_default());
    let line = |span: Span| {
        let line = span.text(text);
        let code = without_comment(line).trim();
        if code.is_empty() || code.starts_with(['#', '/']) {
            return None;
        }
        let start = span.start as usize + line.len() - line.trim_start().len();
        let code_span = Span::new(start, start + code.len());
        let started = (tree.blocks).partition_point(|it| it.label.start <= code_span.start);
        let block = started.checked_sub(1)?;
        let kind = match code.split([':', ' ']).next() {
            _ if tree.blocks[block].label.start == code_span.start => Kind::Label,
            Some("successors") => Kind::Successors,
            Some("liveins") => Kind::Liveins,
            _ => Kind::Instruction,
        };
        let instruction = tree.instruction_at(code_span.start);
        Some(Line {
            kind,
            block,
            span,
            code,
            code_span,
            opcode: instruction.map_or("", |it| it.opcode.text(text)),
            printed: Some(code),
        })
    };
    lines(text, body).filter_map(line).collect()
}

fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let starts_comment = |it: char| {
        is_quoted ^= it == '"';
        it == ';' && !is_quoted
    };
    line.split(starts_comment).next().unwrap_or(line)
}

fn of_block<'l, 'a>(lines: &'l [Line<'a>], block: usize) -> &'l [Line<'a>] {
    let start = lines.partition_point(|it| it.block < block);
    &lines[start..lines.partition_point(|it| it.block <= block)]
}

/// Tells each of the user's lines how LLVM prints it. Removes and returns those that LLVM leaves
/// out, which are an empty `liveins:` and a `successors:` that it could guess.
fn take_printed_spelling<'a>(own: &mut Vec<Line<'a>>, printed: &[Line<'a>]) -> Vec<Line<'a>> {
    let mut unprinted = Vec::new();
    for lines in own.chunk_by_mut(|a, b| a.block == b.block) {
        let theirs = of_block(printed, lines[0].block);
        for kind in [
            Kind::Label,
            Kind::Successors,
            Kind::Liveins,
            Kind::Instruction,
        ] {
            let theirs = Vec::from_iter(theirs.iter().filter(|it| it.kind == kind));
            let ours = Vec::from_iter(lines.iter_mut().filter(|it| it.kind == kind));
            let corresponds = ours.len() == theirs.len();
            for (index, line) in ours.into_iter().enumerate() {
                line.printed = corresponds.then(|| theirs[index].code);
                line.leave_out_own_comment();
                if theirs.is_empty() && matches!(kind, Kind::Successors | Kind::Liveins) {
                    unprinted.push(*line);
                }
            }
        }
    }
    unprinted.sort_by_key(|it| it.span);
    own.retain(|line| {
        unprinted
            .binary_search_by_key(&line.span, |it| it.span)
            .is_err()
    });
    unprinted
}

/// Finds for each new line the user's line that it replaces. It pairs equal lines first, then
/// those with the same opcode, and then any of the same kind.
fn align(
    own: &[Line],
    new: &[Line],
    [left, right]: [Range<usize>; 2],
    round: usize,
    deadline: Instant,
    partners: &mut [Option<usize>],
) {
    fn keys<'a>(lines: &[Line<'a>], round: usize) -> Vec<(Kind, Option<&'a str>)> {
        let key = |it: &Line<'a>| (it.kind, [it.printed, Some(it.opcode), None][round]);
        lines.iter().map(key).collect()
    }
    let sides = [&own[left.clone()], &new[right.clone()]].map(|it| keys(it, round));
    let operations = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &sides[0],
        &sides[1],
        Some(deadline),
    );
    for operation in operations {
        let (tag, from, to) = operation.as_tag_tuple();
        let from = left.start + from.start..left.start + from.end;
        let to = right.start + to.start..right.start + to.end;
        match tag {
            DiffTag::Equal => from
                .zip(to)
                .for_each(|(from, to)| partners[to] = Some(from)),
            DiffTag::Replace if round < 2 => {
                align(own, new, [from, to], round + 1, deadline, partners)
            }
            _ => {}
        }
    }
}

/// Returns what LLVM guesses a block's successors from.
fn exits(function: Function<'_>, block: usize) -> Option<(&[u32], Option<u32>, Option<&str>)> {
    let blocks = &function.tree.blocks;
    let last = blocks.get(block)?.instructions.last();
    Some((
        &blocks[block].successors,
        blocks.get(block + 1).map(|it| it.number),
        last.map(|it| it.opcode.text(function.text)),
    ))
}

/// A comment outlives its line, and a label takes the blank line above it along.
fn deletion(text: &str, line: &Line) -> TextEdit {
    let rest = &text[line.code_span.end as usize..line.span.end as usize];
    let mut span = line.span;
    if !rest.trim().is_empty() {
        span.start = line.code_span.start;
        span.end -= rest.trim_start().len() as u32;
    } else if line.kind == Kind::Label && span.start > 0 {
        let above = whole_lines(text, Span::empty(span.start - 1));
        if above.text(text).trim().is_empty() {
            span.start = above.start;
        }
    }
    TextEdit::delete(span)
}

/// Puts each new line after the one before it. The first instruction of a block goes below the
/// comments there, which are usually its CHECK lines.
fn insertions(
    own: &[Line],
    unprinted: &[Line],
    new: &[Line],
    partners: &[Option<usize>],
) -> Vec<TextEdit> {
    let width_of = |kind| own.iter().find(|it| it.kind == kind).map(Line::indentation);
    let label_width = width_of(Kind::Label).unwrap_or(PRINTED_INDENTATION);
    let width = width_of(Kind::Instruction).unwrap_or(label_width + PRINTED_INDENTATION);
    let mut edits = Vec::new();
    let mut place = own.first().map_or(0, |it| it.span.start);
    // While no instruction has followed a label that stays, this is the label's block.
    let mut opened = None;
    for (index, line) in new.iter().enumerate() {
        let partner = partners[index].map(|it| &own[it]);
        if let Some(block) = opened.take_if(|_| line.kind == Kind::Instruction) {
            let first = of_block(own, block).iter().find(|it| it.kind == line.kind);
            let below = of_block(unprinted, block).last().map(|it| it.span.end);
            let next = partners[index..].iter().flatten().next();
            let limit = next.map_or(u32::MAX, |&it| own[it].span.start);
            let wanted = first
                .map(|it| it.span.start)
                .or(below)
                .filter(|&it| it <= limit);
            place = place.max(wanted.unwrap_or(place));
        }
        if line.kind == Kind::Label {
            opened = partner.map(|it| it.block);
        }
        if let Some(partner) = partner {
            place = partner.span.end;
            continue;
        }
        let bundled = line.indentation().saturating_sub(2 * PRINTED_INDENTATION);
        let (gap, width) = match line.kind {
            Kind::Label if index > 0 => ("\n", label_width),
            Kind::Label => ("", label_width),
            _ => ("", width + bundled),
        };
        let text = format!("{gap}{:width$}{}\n", "", line.code);
        edits.push(TextEdit::insert(place, text));
    }
    edits
}
