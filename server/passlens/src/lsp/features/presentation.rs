//! What is shown over and between the lines: hovers, lenses, inlay hints and folds.

use lsp_types::*;
use passlens_ide as ide;

use crate::lsp::convert::View;

pub fn hover(view: &View, position: Position, insight: Option<ide::Hover>) -> Option<Hover> {
    let hover = ide::hover(&view.snapshot, view.offset(position));
    let hover = hover
        .into_iter()
        .chain(insight)
        .reduce(ide::Hover::joined)?;
    Some(Hover {
        contents: HoverContents::Markup(view.hover_text(&hover.content)),
        range: Some(view.range(hover.span)),
    })
}

pub fn lenses(view: &View) -> Vec<CodeLens> {
    let convert = |lens: ide::Lens| CodeLens {
        range: view.range(lens.span),
        command: Some(match lens.command {
            Some(command) => view.command(lens.title, &command),
            None => Command::new(lens.title, String::new(), None),
        }),
        data: None,
    };
    let lenses = ide::lenses(&view.snapshot);
    lenses.into_iter().map(convert).collect()
}

pub fn inlay_hints(view: &View, range: Range, insights: Vec<ide::InlayHint>) -> Vec<InlayHint> {
    let shown = view.server.settings.lock().current().inlay_hints;
    let convert = |hint: ide::InlayHint| InlayHint {
        position: view.range(passlens_syntax::Span::empty(hint.offset)).start,
        label: hint.label.into(),
        kind: None,
        text_edits: None,
        tooltip: hint.tooltip.map(|it| view.hover_text(&it).into()),
        padding_left: Some(hint.space_before),
        padding_right: Some(hint.space_after),
        data: None,
    };
    let mut hints = ide::inlay_hints(&view.snapshot, view.span(range));
    hints.extend(insights);
    hints.retain(|it| shown.has(it.kind));
    hints.sort_by_key(|it| it.offset);
    hints.into_iter().map(convert).collect()
}

pub fn folds(view: &View) -> Vec<FoldingRange> {
    let source = &view.snapshot.source;
    let convert = |fold: ide::Fold| FoldingRange {
        start_line: source.line(fold.span.start),
        end_line: source.line(fold.span.end),
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    };
    let folds = ide::folds(&view.snapshot).into_iter().map(convert);
    folds.filter(|it| it.start_line < it.end_line).collect()
}
