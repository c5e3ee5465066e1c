//! Formats function signatures, for signature help in a call and for the details of lists.

use passlens_protocol::LlvmInfo;
use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Module, Token, TokenKind, tokens};

use super::brackets::{depth_change, find_type, group, span_of, split_list, type_at};
use super::call::Call;
use super::glossary::intrinsic::Intrinsic;
use crate::Signature;

pub(super) fn help(module: &Module, offset: u32, llvm: Option<&LlvmInfo>) -> Option<Signature> {
    let call = Call::of(module.function_at(offset)?.statement_before(offset)?)?;
    let mut depth = 0;
    let mut commas = 0;
    for token in call
        .arguments
        .iter()
        .take_while(|token| token.span.end <= offset)
    {
        depth += depth_change(token);
        commas += usize::from(depth == 1 && token.kind == TokenKind::Comma);
    }
    if depth == 0 {
        return None;
    }
    let callee = call.callee.text();
    let mut signature = match call.function() {
        Some(function) => {
            let header: Vec<_> = tokens(module.text(), function.header()).code().collect();
            let (return_type, parameters) = split_header(function, &header)?;
            labelled(return_type, callee, &parameters, module.text())
        }
        None => {
            let Intrinsic {
                return_type,
                parameters: text,
                ..
            } = Intrinsic::find(module, llvm, callee)?;
            let list: Vec<_> = tokens(text, Span::new(0, text.len())).code().collect();
            labelled(return_type, callee, &split_list(&list), text)
        }
    };
    let is_variadic = signature.label.ends_with("...)");
    let last = signature.parameters.len().checked_sub(1);
    signature.active = last
        .filter(|last| is_variadic || commas <= *last)
        .map(|it| it.min(commas));
    Some(signature)
}

/// Formats a function's type, such as `i32 (ptr, i64)`.
pub(super) fn function_type(function: Function<'_>) -> Option<String> {
    let text = function.item().module().text();
    let header: Vec<_> = tokens(text, function.header()).code().collect();
    let (return_type, parameters) = split_header(function, &header)?;
    let types = parameters
        .into_iter()
        .filter_map(|it| span_of(type_at(it, text).unwrap_or(it)));
    let types: Vec<_> = types.map(|span| span.text(text)).collect();
    Some(format!("{return_type} ({})", types.join(", ")))
}

fn labelled(return_type: &str, name: &str, parameters: &[&[Token]], text: &str) -> Signature {
    let mut label = format!("{return_type} {name}(");
    let mut spans = Vec::new();
    for parameter in parameters.iter().copied().filter_map(span_of) {
        label += if spans.is_empty() { "" } else { ", " };
        spans.push(Span::new(
            label.len(),
            label.len() + parameter.len() as usize,
        ));
        label += parameter.text(text);
    }
    Signature {
        label: label + ")",
        parameters: spans,
        active: None,
    }
}

/// Splits a function's header into its return type and its parameters, which include any `...`.
fn split_header<'m, 't>(
    function: Function<'m>,
    header: &'t [Token],
) -> Option<(&'m str, Vec<&'t [Token]>)> {
    let text = function.item().module().text();
    let name = header
        .iter()
        .position(|token| token.span == function.name_span())?;
    let (_, return_type) = find_type(&header[..name], text)?;
    Some((
        span_of(return_type)?.text(text),
        split_list(group(&header[name + 1..])),
    ))
}
