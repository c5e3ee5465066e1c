//! Answers the requests for navigation: definitions, references, outlines, links and calls.

use lsp_types::*;
use passlens_ide::{self as ide, Calls, Symbol};

use crate::lsp::snapshot::DocumentSnapshot;

pub fn definition(doc: &DocumentSnapshot, position: Position) -> Option<GotoDefinitionResponse> {
    let location = ide::definition(&doc.snapshot, doc.offset(position))?;
    doc.location(&location).map(Into::into)
}

pub fn references(
    doc: &DocumentSnapshot,
    position: Position,
    with_definition: bool,
) -> Vec<Location> {
    let references = ide::references(&doc.snapshot, doc.offset(position)).into_iter();
    let wanted = references.filter(|it| with_definition || !it.is_definition);
    wanted.map(|it| doc.own_location(it.span)).collect()
}

pub fn highlights(doc: &DocumentSnapshot, position: Position) -> Option<Vec<DocumentHighlight>> {
    let highlight = |reference: ide::Reference| DocumentHighlight {
        range: doc.range(reference.span),
        kind: Some(match reference.is_definition {
            true => DocumentHighlightKind::WRITE,
            false => DocumentHighlightKind::READ,
        }),
    };
    let references = ide::references(&doc.snapshot, doc.offset(position));
    Some(references.into_iter().map(highlight).collect())
}

pub fn outline(doc: &DocumentSnapshot) -> Option<DocumentSymbolResponse> {
    let symbols = ide::symbols(&doc.snapshot);
    if doc.support.flat_symbols {
        let mut flat = Vec::new();
        flatten(doc, &symbols, None, &mut flat);
        return Some(flat.into());
    }
    Some(Vec::from_iter(symbols.into_iter().map(|it| nested(doc, it))).into())
}

pub fn top_level_symbols(doc: &DocumentSnapshot) -> Vec<SymbolInformation> {
    let symbols = ide::symbols(&doc.snapshot);
    symbols
        .iter()
        .map(|it| information(doc, it, None))
        .collect()
}

pub fn callable(doc: &DocumentSnapshot, position: Position) -> Option<Vec<CallHierarchyItem>> {
    let function = ide::callable(&doc.snapshot, doc.offset(position))?;
    Some(vec![call_item(doc, function)])
}

pub fn callers(doc: &DocumentSnapshot, name: Position) -> Vec<CallHierarchyIncomingCall> {
    let convert = |calls: Calls| CallHierarchyIncomingCall {
        from: call_item(doc, calls.function),
        from_ranges: calls.sites.into_iter().map(|it| doc.range(it)).collect(),
    };
    let callers = ide::callers(&doc.snapshot, doc.offset(name));
    callers.into_iter().map(convert).collect()
}

pub fn callees(doc: &DocumentSnapshot, name: Position) -> Vec<CallHierarchyOutgoingCall> {
    let convert = |calls: Calls| CallHierarchyOutgoingCall {
        to: call_item(doc, calls.function),
        from_ranges: calls.sites.into_iter().map(|it| doc.range(it)).collect(),
    };
    let callees = ide::callees(&doc.snapshot, doc.offset(name));
    callees.into_iter().map(convert).collect()
}

pub fn selection(doc: &DocumentSnapshot, position: Position) -> Option<SelectionRange> {
    let spans = ide::selections(&doc.snapshot, doc.offset(position));
    spans.into_iter().rev().fold(None, |parent, span| {
        Some(SelectionRange {
            range: doc.range(span),
            parent: parent.map(Box::new),
        })
    })
}

pub fn links(doc: &DocumentSnapshot) -> Option<Vec<DocumentLink>> {
    let convert = |link: ide::Link| {
        let mut target = doc.uri_of(&link.path)?;
        target.set_fragment(link.line.map(|line| format!("L{}", line + 1)).as_deref());
        Some(DocumentLink {
            range: doc.range(link.span),
            target: Some(target),
            tooltip: None,
            data: None,
        })
    };
    let links = ide::links(&doc.snapshot);
    Some(links.into_iter().filter_map(convert).collect())
}

#[expect(deprecated, reason = "the field has to be given")]
fn nested(doc: &DocumentSnapshot, symbol: Symbol) -> DocumentSymbol {
    let children = symbol.children.into_iter().map(|it| nested(doc, it));
    DocumentSymbol {
        name: symbol.name,
        detail: symbol.detail,
        kind: kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: doc.range(symbol.span.cover(symbol.name_span)),
        selection_range: doc.range(symbol.name_span),
        children: Some(children.collect()),
    }
}

fn flatten(
    doc: &DocumentSnapshot,
    symbols: &[Symbol],
    parent: Option<&str>,
    flat: &mut Vec<SymbolInformation>,
) {
    for symbol in symbols {
        flat.push(information(doc, symbol, parent));
        flatten(doc, &symbol.children, Some(&symbol.name), flat);
    }
}

#[expect(deprecated, reason = "the field has to be given")]
fn information(doc: &DocumentSnapshot, symbol: &Symbol, parent: Option<&str>) -> SymbolInformation {
    SymbolInformation {
        name: symbol.name.clone(),
        kind: kind(symbol.kind),
        tags: None,
        deprecated: None,
        location: doc.own_location(symbol.name_span),
        container_name: parent.map(Into::into),
    }
}

fn call_item(doc: &DocumentSnapshot, function: Symbol) -> CallHierarchyItem {
    CallHierarchyItem {
        name: function.name,
        kind: kind(function.kind),
        tags: None,
        detail: function.detail,
        uri: doc.uri.clone(),
        range: doc.range(function.span),
        selection_range: doc.range(function.name_span),
        data: None,
    }
}

fn kind(kind: ide::SymbolKind) -> SymbolKind {
    use ide::SymbolKind::*;
    match kind {
        Function | Declaration | Pass => SymbolKind::FUNCTION,
        Block => SymbolKind::KEY,
        Global => SymbolKind::VARIABLE,
        Type => SymbolKind::STRUCT,
        Attributes | Directive => SymbolKind::PROPERTY,
        Metadata => SymbolKind::OBJECT,
        Comdat | Adaptor => SymbolKind::NAMESPACE,
    }
}
