//! Parses a long text on several threads, each from a line that probably starts an item.

use std::num::NonZero;
use std::thread;

use memchr::memmem;

use super::data::ItemEntry;
use super::parser::Parser;

/// A shorter chunk is not worth a thread.
const MIN_CHUNK_SIZE: usize = 1 << 20;

/// The items of one chunk, and the offset of the item after them.
type Chunk = (Vec<ItemEntry>, Option<u32>);

pub(super) fn parse(text: &str) -> Vec<ItemEntry> {
    let cores = || thread::available_parallelism().map_or(1, NonZero::get);
    match text.len() / MIN_CHUNK_SIZE {
        0 | 1 => parse_chunk(text, 0, u32::MAX).0,
        most => parse_chunks(text, most.min(cores())),
    }
}

/// Each chunk starts at a guess, and is parsed again unless the previous chunk ends exactly there.
fn parse_chunks(text: &str, parts: usize) -> Vec<ItemEntry> {
    let guess = |part: usize| {
        let from = text.len() / parts * part;
        let found = memmem::find(&text.as_bytes()[from..], b"\ndefine ");
        found.map_or(u32::MAX, |at| (from + at + 1) as u32)
    };
    let bounds: Vec<u32> = (1..parts).map(guess).chain([u32::MAX]).collect();
    thread::scope(|scope| {
        let later = bounds.windows(2).filter(|it| it[0] < it[1]).map(|it| {
            let (start, end) = (it[0], it[1]);
            (
                start,
                end,
                scope.spawn(move || parse_chunk(text, start, end)),
            )
        });
        let later: Vec<_> = later.collect();
        let (mut entries, mut next) = parse_chunk(text, 0, bounds[0]);
        for (start, end, thread) in later {
            let (more, after) = match (next, thread.join()) {
                (None, _) => break,
                (Some(next), Ok(guessed)) if next == start => guessed,
                (Some(next), _) => parse_chunk(text, next, end),
            };
            entries.extend(more);
            next = after;
        }
        entries
    })
}

fn parse_chunk(text: &str, from: u32, end: u32) -> Chunk {
    let mut entries = Vec::new();
    let mut parser = Parser::new(text, from);
    loop {
        match parser.next_start() {
            Some(start) if start < end => entries.push(ItemEntry::new(start, parser.item())),
            next => return (entries, next),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_threads_gives_the_same_items() {
        let hidden = "/*\ndefine void @comment() {\n*/\n@s = constant [9 x i8] c\"\ndefine \"\n";
        let functions = "define void @f() {\n  ret void\n}\ndefine void @unclosed() {\n";
        let text = [functions, hidden, functions, hidden, functions].concat();
        for parts in 1..40 {
            assert!(parse_chunks(&text, parts) == parse_chunk(&text, 0, u32::MAX).0);
        }
    }
}
