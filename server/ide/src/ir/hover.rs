//! Builds the hovers that need no LLVM: the definition of a name, and the meaning of a keyword.

use passlens_syntax::Span;
use passlens_syntax::ir::{
    Item, ItemKind, Local, Module, Name, NameKind, NameTarget, Token, TokenKind, tokens,
};

use super::brackets::depth_change;
use super::debug_info::SourceLine;
use super::glossary::intrinsic::Intrinsic;
use super::glossary::keyword::{self, Keyword};
use crate::wording::cut_to;
use crate::{Hover, IrFile, Markdown, demangle};

/// A hover shows at most this many of the items that a definition refers to.
const MAX_OPERANDS: usize = 6;
const MAX_CHARACTERS: usize = 600;

pub(super) fn hover(file: &IrFile, offset: u32) -> Option<Hover> {
    let module = &*file.tree;
    let (span, content) = match module.name_at(offset).filter(|it| !it.is_implicit_comdat()) {
        Some(name) => (name.span(), describe_name(file, name)),
        None => describe_keyword(file, offset)?,
    };
    (!content.is_empty()).then_some(Hover { span, content })
}

/// Returns an item's definition, shortened to fit a hover or a completion list.
pub(crate) fn excerpt(item: Item<'_>) -> String {
    let span = item.function().map_or(item.span(), |it| it.header());
    shorten(span.text(item.module().text()))
}

/// Returns the parameter or the instruction that defines a value.
pub(crate) fn definition_text(local: Local<'_>) -> Option<String> {
    let text = local.function().item().module().text();
    let number = if local.is_implicit() {
        local.operand()
    } else {
        String::new()
    };
    Some(match local.instruction() {
        Some(instruction) if number.is_empty() => shorten(instruction.text()),
        Some(instruction) => format!("{number} = {}", shorten(instruction.text())),
        None if local.block().is_some() => return None,
        None => {
            let parameter = local.function().parameters().nth(local.index() as usize)?;
            format!("{} {number}", parameter.text(text))
                .trim_end()
                .to_owned()
        }
    })
}

fn shorten(text: &str) -> String {
    cut_to(text, MAX_CHARACTERS)
}

fn describe_name(file: &IrFile, name: Name<'_>) -> Markdown {
    let mut content = Markdown::new();
    if let Some(demangled) = demangle::signature(name.text()) {
        content.code(&shorten(&demangled)).paragraph();
    }
    match name.resolve() {
        Some(NameTarget::Local(local)) if !name.is_definition() => {
            let first = || Some(local.block()?.statements().next()?.text());
            let block = || Some(format!("{}:\n  {}", local.ident(), shorten(first()?)));
            if let Some(text) = definition_text(local).or_else(block) {
                content.code_block("llvm", &text);
            }
        }
        Some(NameTarget::Item(item)) => {
            let mut lines: Vec<_> = related_items(item)
                .take(MAX_OPERANDS)
                .map(excerpt)
                .collect();
            if !name.is_definition() || !lines.is_empty() {
                lines.insert(0, excerpt(item));
                content.code_block("llvm", &lines.join("\n"));
            }
            source_lines(file, item, &mut content);
        }
        None if name.kind() == NameKind::Attributes => {
            content
                .code(name.text())
                .text(" is not defined, so LLVM treats it as an empty attribute group.");
        }
        _ => {}
    }
    if let Some(description) = Intrinsic::describe(name.text()) {
        content.paragraph().append(&description);
    }
    content
}

/// Yields the items that help to read a definition: a function's attribute groups, or a metadata
/// node's operands.
fn related_items(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    let (span, kind) = match item.kind() {
        ItemKind::Metadata | ItemKind::NamedMetadata => (item.span(), NameKind::Metadata),
        _ => (
            item.function().map_or(item.span(), |it| it.header()),
            NameKind::Attributes,
        ),
    };
    let names = item.names_in(span).filter(move |name| name.kind() == kind);
    let mut seen = vec![item];
    let items = names.filter_map(move |name| item.module().lookup(kind, &name.ident()));
    items.filter(move |item| {
        let is_new = !seen.contains(item);
        seen.push(*item);
        is_new
    })
}

fn source_lines(file: &IrFile, node: Item<'_>, content: &mut Markdown) {
    for (depth, line) in SourceLine::with_inlining(node, &file.source.path).enumerate() {
        match depth {
            0 => content.paragraph(),
            _ => content.line().text("inlined at "),
        };
        content.code_link(&line.label, &line.path, line.line);
    }
}

fn describe_keyword(file: &IrFile, offset: u32) -> Option<(Span, Markdown)> {
    let (module, text) = (&*file.tree, file.text());
    let item = module.item_at(offset)?;
    let statement = item.function().and_then(|it| it.statement_at(offset));
    let around = statement.map_or(item.span(), |it| it.span());
    let mut tokens = tokens(text, around).code();
    let mut depth = 0;
    let mut nearby = tokens
        .by_ref()
        .take_while(|token| token.span.start <= offset);
    let token = nearby.find(|token| {
        depth += depth_change(token);
        token.span.touches(offset) && is_word(*token)
    })?;

    let opcode = statement.map_or("", |it| it.opcode());
    let is_opcode = statement.is_some_and(|it| token.span <= it.opcode_span());
    let (likely, unlikely) = match depth {
        0 => (keyword::FUNCTION, keyword::PARAMETER),
        _ => (keyword::PARAMETER, keyword::FUNCTION),
    };
    // In a constant expression, a flag belongs to an opcode other than the statement's.
    let contexts = [
        if is_opcode {
            keyword::STATEMENT
        } else {
            opcode
        },
        likely,
        unlikely,
        keyword::HEADER,
        keyword::STATEMENT,
        keyword::RECORD,
        keyword::ATTACHMENT,
        keyword::TYPE,
        keyword::CONSTANT,
        keyword::TOP,
        keyword::SETTING,
        keyword::DENORMALS,
        "getelementptr",
        "add",
    ];
    let mut content = Keyword::find(token.text(text), &contexts)?.describe(opcode);
    if let Some(node) = attached_node(module, token, tokens.next()) {
        let mut lines = Markdown::new();
        source_lines(file, node, &mut lines);
        content = lines.paragraph().append(&content).clone();
    }
    Some((token.span, content))
}

fn is_word(token: Token) -> bool {
    use TokenKind::{DebugRecord, MetadataName, Type, Word};
    matches!(token.kind, Word | Type | DebugRecord | MetadataName)
}

fn attached_node(module: &Module, kind: Token, next: Option<Token>) -> Option<Item<'_>> {
    let next = next.filter(|_| kind.kind == TokenKind::MetadataName)?;
    let name = module.name_at(next.span.end)?;
    module.lookup(NameKind::Metadata, &name.ident())
}
