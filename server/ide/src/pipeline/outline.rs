//! The features that need only a pipeline's shape: symbols, folds, selections, colours and links.

use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::pipeline_file::DirectiveKind;
use passlens_syntax::{InputSource, Invocation, InvocationKind, Span};

use crate::{Fold, Link, SemanticToken, Snapshot, Symbol, SymbolKind, TokenKind};

pub(super) fn symbols(snapshot: &Snapshot) -> Vec<Symbol> {
    let Some(file) = snapshot.pipeline_file() else {
        return Vec::new();
    };
    let directives = file.directives.iter().map(|it| Symbol {
        name: it.name.text(snapshot.text()).to_owned(),
        detail: Some(it.argument.text(snapshot.text()).to_owned()),
        kind: SymbolKind::Directive,
        span: it.name.cover(it.argument),
        name_span: it.name,
        children: Vec::new(),
    });
    directives
        .chain(symbols_in(&file.invocation.pipeline, None))
        .collect()
}

pub(super) fn folds(snapshot: &Snapshot) -> Vec<Fold> {
    let Some(file) = snapshot.pipeline_file() else {
        return Vec::new();
    };
    let source = &snapshot.source;
    let elements = file.invocation.pipeline.elements.iter();
    let mut folds: Vec<_> = elements
        .map(|it| Fold {
            span: it.full_span,
            is_comment: false,
        })
        .collect();
    let is_alone = |it: &&Span| {
        let line = source.line_span(source.line(it.start));
        line.text(&source.text).trim_start().starts_with('#')
    };
    let comments: Vec<_> = file.comments.iter().filter(is_alone).collect();
    let blocks =
        comments.chunk_by(|above, below| source.line(above.start) + 1 == source.line(below.start));
    folds.extend(blocks.map(|it| Fold {
        span: it[0].cover(*it[it.len() - 1]),
        is_comment: true,
    }));
    folds.retain(|it| source.line(it.span.start) < source.line(it.span.end));
    folds
}

pub(super) fn selections(snapshot: &Snapshot, offset: u32) -> Vec<Span> {
    let mut spans = Vec::new();
    for invocation in written(snapshot).filter(|it| it.span.touches(offset)) {
        spans.extend([invocation.span, invocation.pipeline.span]);
        let elements = invocation.pipeline.elements.iter();
        for element in elements.filter(|it| it.full_span.touches(offset)) {
            spans.extend([element.name_span, element.span, element.full_span]);
            spans.extend(element.parameters.iter().map(|it| it.span));
        }
    }
    spans
}

pub(super) fn tokens(snapshot: &Snapshot) -> Vec<SemanticToken> {
    let mut spans = Vec::new();
    if let Some(file) = snapshot.pipeline_file() {
        spans.extend(file.comments.iter().map(|&it| (it, TokenKind::Comment)));
        for directive in &file.directives {
            spans.push((directive.name, TokenKind::Keyword));
            spans.push(match directive.kind {
                Some(DirectiveKind::Option) => (directive.argument, TokenKind::Flag),
                _ => (directive.argument, TokenKind::String),
            });
        }
    }
    for element in written(snapshot).flat_map(|it| &it.pipeline.elements) {
        spans.push(match element.brackets {
            Some(_) => (element.name_span, TokenKind::Adaptor),
            None => (element.name_span, TokenKind::Pass),
        });
        let options = element.options();
        let analyses = &element.parameters[..element.parameters.len() - options.len()];
        spans.extend(analyses.iter().map(|it| (it.span, TokenKind::Analysis)));
        spans.extend(options.iter().map(|it| (it.span, TokenKind::Parameter)));
    }
    spans.retain(|it| !it.0.text(snapshot.text()).contains(['\n', '\r']));
    let token = |(span, kind)| SemanticToken {
        span,
        kind,
        is_definition: false,
    };
    spans.into_iter().map(token).collect()
}

pub(super) fn links(snapshot: &Snapshot) -> Vec<Link> {
    let inputs = written(snapshot).flat_map(|it| &it.inputs);
    let links = inputs.filter_map(|input| match &input.source {
        InputSource::File(path) => Some(Link {
            span: input.span,
            path: path.clone(),
            line: None,
        }),
        InputSource::ThisFile | InputSource::Sibling(_) => None,
    });
    links.collect()
}

fn written(snapshot: &Snapshot) -> impl Iterator<Item = &Invocation> {
    let invocations = snapshot.pipelines.iter().map(|it| &*it.invocation);
    invocations.filter(|it| it.kind != InvocationKind::CommandLine)
}

fn symbols_in(pipeline: &Pipeline, parent: Option<u32>) -> Vec<Symbol> {
    let symbols = pipeline.children(parent).map(|id| {
        let element = &pipeline[id];
        let (name, parameters) = match element.text.split_at(element.pass().len()) {
            ("", text) => (text, ""),
            parts => parts,
        };
        Symbol {
            name: name.to_owned(),
            detail: (!parameters.is_empty()).then(|| parameters.to_owned()),
            kind: (element.brackets).map_or(SymbolKind::Pass, |_| SymbolKind::Adaptor),
            span: element.full_span,
            name_span: element.name_span,
            children: symbols_in(pipeline, Some(id)),
        }
    });
    symbols.collect()
}
