//! Derives the outline, the folds and the selection ranges from a MIR file's structure.

use passlens_syntax::Span;
use passlens_syntax::mir::{MachineBlock, MachineFunction, MirFile};

use crate::{Fold, Source, Symbol, SymbolKind};

/// Above this many blocks the outline leaves blocks out, as that of the IR does.
const MAX_OUTLINED_BLOCKS: usize = 10_000;

pub(super) fn symbols(mir: &MirFile, text: &str) -> Vec<Symbol> {
    let blocks: usize = mir.functions.iter().map(|it| it.blocks.len()).sum();
    let block = |block: &MachineBlock| Symbol {
        name: block.label.text(text).into(),
        detail: None,
        kind: SymbolKind::Block,
        span: block.span,
        name_span: block.label,
        children: Vec::new(),
    };
    let function = |function: &MachineFunction| Symbol {
        name: function.name.clone(),
        detail: Some("machine function".into()),
        kind: SymbolKind::Function,
        span: function.span,
        name_span: function.name_span,
        children: match blocks <= MAX_OUTLINED_BLOCKS {
            true => function.blocks.iter().map(block).collect(),
            false => Vec::new(),
        },
    };
    let named = mir.functions.iter().filter(|it| !it.name.trim().is_empty());
    named.map(function).collect()
}

pub(super) fn folds(mir: &MirFile, source: &Source) -> Vec<Fold> {
    let mut spans = Vec::new();
    if let Some(ir) = mir.ir.filter(|it| !it.is_empty()) {
        spans.push(source.line_span(source.line(ir.start) - 1).cover(ir));
    }
    for function in &mir.functions {
        // The fold starts below `---`, so that the function's name stays visible.
        let properties = function.properties.iter().map(|it| it.span);
        spans.extend(properties.clone().reduce(Span::cover));
        spans.extend(properties.skip(1));
        for block in &function.blocks {
            spans.push(block.span);
            let bundles = block.instructions.chunk_by(|_, next| next.is_bundled);
            spans.extend(bundles.map(|it| it[0].span.cover(it[it.len() - 1].span)));
        }
    }
    let fold = |is_comment| move |span| Fold { span, is_comment };
    let comments = comment_runs(mir, source).into_iter().map(fold(true));
    let mut folds = Vec::from_iter(spans.into_iter().map(fold(false)).chain(comments));
    folds.retain(|it| source.line(it.span.start) < source.line(it.span.end));
    folds.sort_by_key(|it| it.span);
    folds
}

/// Finds the runs of consecutive lines outside the embedded IR that hold only a comment.
fn comment_runs(mir: &MirFile, source: &Source) -> Vec<Span> {
    let lines = (0..=source.line(source.text.len() as u32)).map(|it| source.line_span(it));
    let is_comment = |line: &Span| {
        line.text(&source.text).trim_start().starts_with(['#', ';']) && !mir.is_in_ir(line.start)
    };
    let lines = Vec::from_iter(lines);
    let runs = lines.split(|it| !is_comment(it));
    runs.filter_map(|it| Some(it.first()?.cover(*it.last()?)))
        .collect()
}

pub(super) fn enclosing_spans(mir: &MirFile, offset: u32) -> Vec<Span> {
    let Some(function) = mir.function_at(offset) else {
        return Vec::from_iter(mir.ir);
    };
    let mut spans = vec![function.span];
    spans.extend(function.properties.iter().map(|it| it.span));
    spans.extend(function.declarations.iter().map(|it| it.span));
    spans.extend(
        function
            .block_at(offset)
            .into_iter()
            .flat_map(|it| [it.span, it.label]),
    );
    let instruction = function.instruction_at(offset);
    spans.extend(instruction.into_iter().flat_map(|it| [it.span, it.opcode]));
    spans.extend(function.name_at(offset).map(|it| it.span));
    spans
}
