//! Answers the requests that change the text: completion, renaming, formatting and code actions.

use lsp_types::*;
use passlens_ide::{self as ide, Completion, CompletionKind};
use tower_lsp::jsonrpc;

use crate::lsp::messages::request_failed;
use crate::lsp::snapshot::DocumentSnapshot;

pub fn completions(doc: &DocumentSnapshot, position: Position) -> CompletionResponse {
    let offset = doc.offset(position);
    if let Some(paths) = super::paths::completions(doc, offset) {
        return paths.into();
    }
    let completions = ide::completions(&doc.snapshot, offset);
    let ranked = completions.into_iter().enumerate();
    let items = Vec::from_iter(ranked.map(|(rank, it)| completion(doc, rank, it)));
    let is_incomplete = doc.snapshot.mir().is_some() && items.len() == ide::mir::MAX_COMPLETIONS;
    match is_incomplete {
        true => CompletionList {
            is_incomplete,
            items,
        }
        .into(),
        false => items.into(),
    }
}

pub fn signature(doc: &DocumentSnapshot, position: Position) -> Option<SignatureHelp> {
    let signature = ide::signature(&doc.snapshot, doc.offset(position))?;
    let columns = doc.support.columns;
    let column = |offset: u32| columns.width(&signature.label[..offset as usize]);
    let parameters = signature
        .parameters
        .iter()
        .map(|span| ParameterInformation {
            label: ParameterLabel::LabelOffsets([column(span.start), column(span.end)]),
            documentation: None,
        });
    let active_parameter = signature.active.map(|it| it as u32);
    Some(SignatureHelp {
        signatures: vec![SignatureInformation {
            parameters: Some(parameters.collect()),
            label: signature.label,
            documentation: None,
            active_parameter,
        }],
        active_signature: Some(0),
        active_parameter,
    })
}

pub fn prepare_rename(doc: &DocumentSnapshot, position: Position) -> Option<PrepareRenameResponse> {
    let span = ide::rename_span(&doc.snapshot, doc.offset(position))?;
    Some(PrepareRenameResponse::Range(doc.range(span)))
}

pub fn rename(
    doc: &DocumentSnapshot,
    position: Position,
    name: &str,
) -> jsonrpc::Result<WorkspaceEdit> {
    let edits = ide::rename(&doc.snapshot, doc.offset(position), name);
    Ok(doc.workspace_edit(&edits.map_err(request_failed)?, &[]))
}

pub fn format(doc: &DocumentSnapshot) -> Option<Vec<TextEdit>> {
    Some(doc.text_edits(&doc.snapshot.source, &ide::format(&doc.snapshot)?))
}

/// Lists the fixes of the diagnostics in `range`, and then the other actions.
pub fn code_actions(
    doc: &DocumentSnapshot,
    range: Range,
    only: Option<&[CodeActionKind]>,
    rewrites: Vec<ide::CodeAction>,
) -> CodeActionResponse {
    let span = doc.span(range);
    let mut actions: Vec<CodeAction> = Vec::new();
    let mut add = |action: CodeAction| {
        let same = |it: &CodeAction| (&it.edit, &it.command) == (&action.edit, &action.command);
        if !actions.iter().any(same) {
            actions.push(action);
        }
    };
    let diagnostics = ide::diagnostics(&doc.snapshot);
    for diagnostic in diagnostics
        .iter()
        .filter(|it| it.span.overlaps_or_abuts(span))
    {
        for (index, fix) in diagnostic.fixes.iter().enumerate() {
            add(CodeAction {
                diagnostics: Some(vec![doc.diagnostic(diagnostic)]),
                is_preferred: Some(index == 0 && fix.kind == ide::ActionKind::QuickFix),
                kind: Some(CodeActionKind::QUICKFIX),
                ..doc.code_action(fix)
            });
        }
    }
    for action in [rewrites, ide::code_actions(&doc.snapshot, span)].concat() {
        add(doc.code_action(&action));
    }
    super::titles::disambiguate(&mut actions);
    let wanted = |action: &CodeAction| {
        let kind = action.kind.as_ref().map_or("", CodeActionKind::as_str);
        only.is_none_or(|only| only.iter().any(|it| kind.starts_with(it.as_str())))
    };
    actions.into_iter().filter(wanted).map(Into::into).collect()
}

fn completion(doc: &DocumentSnapshot, rank: usize, completion: Completion) -> CompletionItem {
    let mut text = completion.text.unwrap_or_else(|| completion.label.clone());
    let cursor = completion.cursor.filter(|_| doc.support.snippets);
    if let Some(cursor) = cursor {
        let escape = |it: &str| {
            it.replace('\\', "\\\\")
                .replace('$', "\\$")
                .replace('}', "\\}")
        };
        text = format!("{}$0{}", escape(&text[..cursor]), escape(&text[cursor..]));
    }
    let documentation = completion.documentation.map(|it| doc.documentation(&it));
    CompletionItem {
        label: completion.label,
        kind: Some(match completion.kind {
            CompletionKind::Value | CompletionKind::Global => CompletionItemKind::VARIABLE,
            CompletionKind::Label => CompletionItemKind::REFERENCE,
            CompletionKind::Function | CompletionKind::Pass => CompletionItemKind::FUNCTION,
            CompletionKind::Type => CompletionItemKind::STRUCT,
            CompletionKind::Keyword => CompletionItemKind::KEYWORD,
            CompletionKind::Attribute | CompletionKind::Flag => CompletionItemKind::PROPERTY,
            CompletionKind::Metadata => CompletionItemKind::CONSTANT,
            CompletionKind::Adaptor => CompletionItemKind::MODULE,
            CompletionKind::Analysis => CompletionItemKind::INTERFACE,
            CompletionKind::Parameter => CompletionItemKind::ENUM_MEMBER,
        }),
        detail: completion.detail,
        documentation: documentation.map(Documentation::MarkupContent),
        sort_text: Some(format!("{rank:06}")),
        insert_text_format: cursor.map(|_| InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(doc.range(completion.span), text).into()),
        ..Default::default()
    }
}
