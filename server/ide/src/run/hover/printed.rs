//! Shows what a pass printed.

use super::hovered::HoveredPass;
use crate::Markdown;
use crate::wording::{counted, cut_to};

/// Lines after this many are folded.
const SHORT: usize = 12;
const MAX_LINES: usize = 300;
const MAX_LINE_LENGTH: usize = 400;

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let printed = hovered.view.outcome.printed.iter();
    let own = printed.filter(|it| it.run.is_some_and(|run| hovered.contains(run)));
    let text: String = own.map(|it| it.text.as_str()).collect();
    let count = text.trim_end().lines().count();
    if count == 0 {
        return;
    }
    let cut = |line: &str| cut_to(line, MAX_LINE_LENGTH) + "\n";
    let mut lines = text.trim_end().lines().map(cut);
    let first: String = lines.by_ref().take(SHORT).collect();
    content.paragraph().bold("Printed");
    content.code_block("text", &first);
    if count > SHORT {
        let mut rest: String = lines.take(MAX_LINES - SHORT).collect();
        if count > MAX_LINES {
            rest += &format!("… and {}", counted(count - MAX_LINES, "more line"));
        }
        let summary = counted(count - SHORT, "more line");
        content.fold(&summary, Markdown::new().code_block("text", &rest));
    }
}
