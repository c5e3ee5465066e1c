//! Cuts the two sides of a diff down to the part that is worth reading.

use passlens_protocol::SnapshotLanguage;
use passlens_syntax::Span;
use passlens_syntax::ir::Module;
use passlens_syntax::mir::MirFile;
use rustc_hash::FxHashSet;

use crate::trace::machine_function;
use crate::{Comparison, Mark, MarkedText};

/// Above this many bytes, an editor is slow to compare two texts.
const LARGE: usize = 256 << 10;

/// A top-level item of IR, or a document of MIR.
#[derive(Clone, Copy)]
struct Part {
    span: Span,
    follows_blank_line: bool,
}

/// Keeps only one function, and says so in the title if that hides a change. Returns false, and
/// keeps everything, if neither side has the function or if one is assembly.
pub fn keep_function(comparison: &mut Comparison, name: &str) -> bool {
    if has_assembly(comparison) {
        return false;
    }
    let Comparison {
        title,
        before,
        after,
    } = comparison;
    let functions = [&*before, &*after].map(|it| function_span(it, name));
    if functions.iter().all(Option::is_none) {
        return false;
    }
    let rest = |side: &MarkedText, function: Option<Span>| {
        let mut rest = side.text.clone();
        rest.replace_range(function.unwrap_or_default().range(), "");
        rest
    };
    if rest(before, functions[0]) != rest(after, functions[1]) {
        *title += &format!(" ({name} only)");
    }
    for (side, function) in [before, after].into_iter().zip(functions) {
        let follows_blank_line = false;
        let part = function.map(|span| Part {
            span,
            follows_blank_line,
        });
        *side = kept(side, part);
    }
    true
}

/// Removes from two large texts the parts that are the same in both, and says so in the title.
pub fn abridge(comparison: &mut Comparison) {
    let (before, after) = (&comparison.before, &comparison.after);
    let is_comparable = before.language == after.language && !has_assembly(comparison);
    if before.text.len().min(after.text.len()) <= LARGE || !is_comparable {
        return;
    }
    let [old, new] = [before, after].map(|it| (it, parts(it)));
    let texts = [&old, &new]
        .map(|(side, parts)| FxHashSet::from_iter(parts.iter().map(|it| it.span.text(&side.text))));
    let [before, after] = [(&old, &texts[1]), (&new, &texts[0])].map(|((side, parts), common)| {
        let differs = |it: &&Part| !common.contains(it.span.text(&side.text));
        kept(side, parts.iter().filter(differs).copied())
    });
    (comparison.before, comparison.after) = (before, after);
    comparison.title += " (what differs)";
}

fn has_assembly(comparison: &Comparison) -> bool {
    [comparison.before.language, comparison.after.language].contains(&SnapshotLanguage::Assembly)
}

fn function_span(side: &MarkedText, name: &str) -> Option<Span> {
    Some(match side.language {
        SnapshotLanguage::Mir => machine_function(&MirFile::parse(&side.text), name)?.span,
        _ => (Module::parse(side.text.clone())
            .function_named(name)?
            .item())
        .span(),
    })
}

fn parts(side: &MarkedText) -> Vec<Part> {
    let part = |span, follows_blank_line| Part {
        span,
        follows_blank_line,
    };
    if side.language != SnapshotLanguage::Mir {
        let module = Module::parse(side.text.clone());
        let items = module.items();
        return Vec::from_iter(items.map(|it| part(it.span(), it.definition().is_some())));
    }
    let mir = MirFile::parse(&side.text);
    let first = mir.functions.first().map(|it| it.span.start as usize);
    let ir = side.text[..first.unwrap_or(side.text.len())].trim_end();
    let ir = Some(Span::new(0, ir.len())).filter(|it| !it.is_empty());
    let documents = ir.into_iter().chain(mir.functions.iter().map(|it| it.span));
    documents.map(|it| part(it, false)).collect()
}

/// Returns a side with only these parts, and the marks that lie in them.
fn kept(side: &MarkedText, parts: impl IntoIterator<Item = Part>) -> MarkedText {
    let mut kept = MarkedText::new(&side.name, "").in_language(side.language);
    for part in parts {
        if part.follows_blank_line && !kept.text.is_empty() {
            kept.text.push('\n');
        }
        let start = kept.text.len() as u32;
        let moved = |offset: u32| offset - part.span.start + start;
        let inside = side.marks.iter().filter(|it| part.span.contains(it.span));
        kept.marks.extend(inside.map(|it| Mark {
            span: Span {
                start: moved(it.span.start),
                end: moved(it.span.end),
            },
            label: it.label.clone(),
        }));
        kept.text += part.span.text(&side.text);
        kept.text.push('\n');
    }
    kept
}
