//! Completes the names and keywords that may stand at the cursor.

mod body;
mod list;
mod locals;

use passlens_protocol::LlvmInfo;
use passlens_syntax::Span;
use passlens_syntax::ir::{Item, ItemKind, Module, NameKind};

use super::glossary::keyword;
use crate::Completion;
use list::CompletionList;

pub(super) fn completions(
    module: &Module,
    offset: u32,
    llvm: Option<&LlvmInfo>,
    major: Option<u32>,
) -> Vec<Completion> {
    let Some(mut list) = CompletionList::at(module, offset, llvm, major) else {
        return Vec::new();
    };
    let item = module
        .items_in(Span::new(0, list.span.start as usize))
        .next_back();
    let function = item.and_then(Item::definition).filter(|function| {
        let is_open =
            function.item().syntax_error().is_some() && !function.item().text().ends_with('}');
        function
            .body()
            .is_some_and(|body| body.start < offset && (offset < body.end || is_open))
    });
    match function {
        Some(function) => body::complete(&mut list, function),
        None => top_level(&mut list, item),
    }
    list.completions
}

fn top_level(list: &mut CompletionList<'_>, item: Option<Item<'_>>) {
    let depth = list.depth_from(0);
    let Some(item) = item.filter(|_| !list.starts_line() || depth > 0) else {
        return list.keywords(keyword::TOP);
    };
    if list.after_sigil(depth == 0 && !list.previous().starts_with(['!', '='])) {
        return;
    }
    let is_named = item
        .name()
        .is_some_and(|name| name.span().end <= list.span.start);
    match item.kind() {
        ItemKind::Definition | ItemKind::Declaration if !is_named => {
            list.types();
            list.keywords(keyword::HEADER);
            list.keywords(keyword::RETURN);
        }
        ItemKind::Definition | ItemKind::Declaration if depth == 0 => {
            list.keywords(keyword::FUNCTION);
            list.items(NameKind::Attributes);
        }
        ItemKind::Definition | ItemKind::Declaration if matches!(list.previous(), "(" | ",") => {
            list.types();
        }
        ItemKind::Definition | ItemKind::Declaration => list.keywords(keyword::PARAMETER),
        ItemKind::Attributes => list.keywords(keyword::FUNCTION),
        ItemKind::Variable | ItemKind::Alias => {
            list.keywords(keyword::HEADER);
            list.types();
            list.keywords(keyword::CONSTANT);
        }
        ItemKind::Type | ItemKind::Metadata => list.types(),
        _ if list.previous() == "target" => list.keywords(keyword::SETTING),
        _ => {}
    }
}
