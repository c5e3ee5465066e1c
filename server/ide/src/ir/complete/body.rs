//! Completes inside a function's body, by the cursor's position in its instruction.

use passlens_syntax::ir::{Function, Ident, Instruction, Module, NameKind, TokenKind};

use super::list::CompletionList;
use super::locals;
use crate::CompletionKind;
use crate::ir::brackets::{find_type, span_of};
use crate::ir::glossary::intrinsic::Intrinsic;
use crate::ir::glossary::keyword;

/// This name is put in place of the word at the cursor, so that the parser can tell what kind of
/// name belongs there.
const PLACEHOLDER: &str = "%passlens.placeholder ";

pub(super) fn complete(list: &mut CompletionList<'_>, function: Function<'_>) {
    let statement = (list.span.start.checked_sub(1)).and_then(|at| function.statement_before(at));
    let depth = statement.map_or(0, |it| list.depth_from(it.span().start));
    let continues_statement = depth > 0 || matches!(list.previous(), "," | "to" | "unwind");
    let follows_label = list
        .before
        .last()
        .is_some_and(|it| it.kind == TokenKind::Label);
    if (list.starts_line() || follows_label) && !continues_statement {
        list.keywords(keyword::STATEMENT);
        return list.keywords(keyword::RECORD);
    }
    if matches!(list.previous(), "=" | "tail" | "musttail" | "notail") && depth == 0 {
        return list.keywords(keyword::STATEMENT);
    }
    let Some(statement) = statement else {
        return;
    };
    let is_call = matches!(statement.opcode(), "call" | "invoke" | "callbr");
    let is_past_arguments = is_call && depth == 0 && has_callee(list, statement);
    let is_at_callee = is_call && depth == 0 && !is_past_arguments;
    if list.after_sigil(depth == 0 && list.previous() == ",") {
        if is_at_callee {
            intrinsics(list, statement);
        }
        return;
    }

    let text = list.module.text();
    let start = function.span().start;
    let rest = text
        .get(list.span.end as usize..function.span().end as usize)
        .unwrap_or("");
    let patched = Module::parse(
        [
            &text[start as usize..list.span.start as usize],
            PLACEHOLDER,
            rest,
        ]
        .concat(),
    );
    let Some(placeholder) = patched.name_at(list.span.start - start + 1) else {
        return;
    };
    match placeholder.kind() {
        _ if statement.opcode() == "phi"
            && depth == 0
            && type_before(list, statement).is_some() =>
        {
            locals::phi_entries(list, placeholder);
        }
        NameKind::Label => locals::labels(list, placeholder),
        NameKind::AddressedLabel => {}
        _ if is_past_arguments => {
            list.keywords(keyword::FUNCTION);
            list.items(NameKind::Attributes);
        }
        NameKind::Type => {
            if depth == 0 {
                list.keywords(statement.opcode());
            }
            list.types();
            if is_at_callee {
                list.keywords(keyword::RETURN);
            }
        }
        _ => {
            locals::values(list, placeholder);
            if is_at_callee {
                list.items(NameKind::Global);
                return intrinsics(list, statement);
            }
            list.keywords(keyword::CONSTANT);
            if list.previous() == "ptr" {
                list.items(NameKind::Global);
            }
            if is_call {
                list.keywords(keyword::PARAMETER);
            } else if matches!(
                statement.opcode(),
                "load" | "store" | "cmpxchg" | "atomicrmw"
            ) {
                list.keywords("fence");
            }
        }
    }
}

fn has_callee(list: &CompletionList<'_>, call: Instruction<'_>) -> bool {
    let mut earlier = call
        .operands()
        .filter(|name| name.span().end <= list.span.start);
    earlier.any(|name| matches!(name.kind(), NameKind::Global | NameKind::Value))
}

/// Returns the first type between the statement's opcode and the cursor.
fn type_before<'m>(list: &CompletionList<'m>, statement: Instruction<'_>) -> Option<&'m str> {
    let text = list.module.text();
    let first = list
        .before
        .partition_point(|token| token.span <= statement.opcode_span());
    let (_, tokens) = find_type(&list.before[first..], text)?;
    Some(span_of(tokens)?.text(text))
}

/// Adds the intrinsics that may return the call's type. LLVM declares them as it parses the call.
fn intrinsics(list: &mut CompletionList<'_>, call: Instruction<'_>) {
    let (module, call_type) = (list.module, type_before(list, call));
    let has_arguments = module.text()[list.span.end as usize..].starts_with('(');
    for intrinsic in Intrinsic::all(module, list.llvm) {
        let Intrinsic {
            return_type,
            name,
            parameters,
        } = intrinsic;
        if module
            .lookup(NameKind::Global, &Ident::parse(name))
            .is_none()
            && call_type.is_none_or(|it| intrinsic.may_return(it))
            && let Some(completion) = list.add(CompletionKind::Function, name)
        {
            let callee = match call_type.is_none() && intrinsic.has_fixed_return_type() {
                true => format!("{return_type} {name}"),
                false => name.to_owned(),
            };
            completion.cursor = (!has_arguments).then_some(callee.len() + 1);
            completion.text = Some(callee + if has_arguments { "" } else { "()" });
            completion.detail = Some(format!("{return_type} {parameters}"));
            completion.documentation = Intrinsic::describe(name);
        }
    }
}
