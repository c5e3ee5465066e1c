//! Answers the requests for hovers, code lenses, inlay hints and folding ranges.

use lsp_types::*;
use passlens_ide as ide;

use crate::lsp::settings::InlayHints;
use crate::lsp::snapshot::DocumentSnapshot;

pub fn hover(
    doc: &DocumentSnapshot,
    position: Position,
    analyses: Option<ide::Hover>,
) -> Option<Hover> {
    let hover = ide::hover(&doc.snapshot, doc.offset(position));
    let hover = hover
        .into_iter()
        .chain(analyses)
        .reduce(ide::Hover::joined)?;
    Some(Hover {
        contents: HoverContents::Markup(doc.hover_text(&hover.content)),
        range: Some(doc.range(hover.span)),
    })
}

pub fn lenses(doc: &DocumentSnapshot) -> Vec<CodeLens> {
    let convert = |lens: ide::Lens| CodeLens {
        range: doc.range(lens.span),
        command: Some(match lens.command {
            Some(command) => doc.command(lens.title, &command),
            None => Command::new(lens.title, String::new(), None),
        }),
        data: None,
    };
    let lenses = ide::lenses(&doc.snapshot);
    lenses.into_iter().map(convert).collect()
}

pub fn inlay_hints(
    doc: &DocumentSnapshot,
    range: Range,
    shown: &InlayHints,
    analysed: Vec<ide::InlayHint>,
) -> Vec<InlayHint> {
    let convert = |hint: ide::InlayHint| InlayHint {
        position: doc.range(passlens_syntax::Span::empty(hint.offset)).start,
        label: hint.label.into(),
        kind: None,
        text_edits: None,
        tooltip: hint.tooltip.map(|it| doc.hover_text(&it).into()),
        padding_left: Some(hint.space_before),
        padding_right: Some(hint.space_after),
        data: None,
    };
    let mut hints = ide::inlay_hints(&doc.snapshot, doc.span(range));
    hints.extend(analysed);
    hints.retain(|it| shown.has(it.kind));
    hints.sort_by_key(|it| it.offset);
    hints.into_iter().map(convert).collect()
}

pub fn folds(doc: &DocumentSnapshot) -> Option<Vec<FoldingRange>> {
    let source = &doc.snapshot.source;
    let convert = |fold: ide::Fold| FoldingRange {
        start_line: source.line(fold.span.start),
        end_line: source.line(fold.span.end),
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    };
    let folds = ide::folds(&doc.snapshot).into_iter().map(convert);
    Some(folds.filter(|it| it.start_line < it.end_line).collect())
}
