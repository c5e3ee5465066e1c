//! Adds lines to the text of a MIR file, and removes lines from it.

use passlens_syntax::Span;
use passlens_syntax::mir::MirFile;

/// Returns the MIR with `declarations` added to its IR. MIR without IR gets them as a comment.
pub(super) fn with_declarations(text: &str, declarations: &str) -> String {
    let (at, start) = match MirFile::parse(text).ir {
        Some(ir) => {
            let first = ir.text(text).lines().find(|it| !it.trim().is_empty());
            let first = first.unwrap_or(" ");
            let indentation = &first[..first.len() - first.trim_start().len()];
            (line_start(text, ir.start as usize), indentation)
        }
        None => (0, "# "),
    };
    // The target's lines must stay first, so the declarations go before the first function.
    let at = (text[at..].find("define "))
        .filter(|_| at != 0)
        .map_or(at, |it| line_start(text, at + it));
    let added = String::from_iter(declarations.lines().map(|it| format!("{start}{it}\n")));
    [&text[..at], &added, &text[at..]].concat()
}

/// Removes the lines that the spans touch.
pub(super) fn without(text: &str, spans: &[Span]) -> String {
    let mut spans = spans.to_vec();
    spans.sort_by_key(|it| it.start);
    let (mut rest, mut at) = (String::new(), 0);
    for span in spans.iter().filter(|it| !it.is_empty()) {
        rest += &text[at..line_start(text, span.start as usize).max(at)];
        let last = span.end as usize - 1;
        let length = text.as_bytes()[last..].iter().position(|it| *it == b'\n');
        at = at.max(length.map_or(text.len(), |it| last + it + 1));
    }
    rest + &text[at..]
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |it| it + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_go_into_the_embedded_ir() {
        let function = "---\nname: f\n...\n";
        let ir = "--- |\n   target triple = \"x\"\n   define void @f() { ret void }\n...\n";
        let padded = with_declarations(&format!("{ir}{function}"), "declare void @g()\n");
        assert!(padded.contains("\"x\"\n   declare void @g()\n   define"));
        let padded = with_declarations(function, "declare void @g()\n");
        assert_eq!(padded, format!("# declare void @g()\n{function}"));
    }
}
