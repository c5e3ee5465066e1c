//! Changing the text: completion, renaming, formatting and code actions.

use lsp_types::*;
use passlens_ide::{self as ide, Completion, CompletionKind};
use tower_lsp::jsonrpc;

use crate::lsp::convert::View;

/// LSP's `RequestFailed`, whose message editors show.
const REQUEST_FAILED: i64 = -32803;

pub fn completions(view: &View, position: Position) -> CompletionResponse {
    let offset = view.offset(position);
    if let Some(paths) = super::paths::completions(view, offset) {
        return paths.into();
    }
    let completions = ide::completions(&view.snapshot, offset);
    let ranked = completions.into_iter().enumerate();
    Vec::from_iter(ranked.map(|(rank, it)| completion(view, rank, it))).into()
}

pub fn signature(view: &View, position: Position) -> Option<SignatureHelp> {
    let signature = ide::signature(&view.snapshot, view.offset(position))?;
    let columns = view.server.editor.abilities().columns;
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

pub fn prepare_rename(view: &View, position: Position) -> Option<PrepareRenameResponse> {
    let span = ide::rename_span(&view.snapshot, view.offset(position))?;
    Some(PrepareRenameResponse::Range(view.range(span)))
}

pub fn rename(view: &View, position: Position, name: &str) -> jsonrpc::Result<WorkspaceEdit> {
    match ide::rename(&view.snapshot, view.offset(position), name) {
        Ok(edits) => Ok(view.workspace_edit(&edits, &[])),
        Err(reason) => Err(jsonrpc::Error {
            code: REQUEST_FAILED.into(),
            message: reason.into(),
            data: None,
        }),
    }
}

pub fn format(view: &View) -> Option<Vec<TextEdit>> {
    Some(view.text_edits(&view.snapshot.source, &ide::format(&view.snapshot)?))
}

/// The fixes of the diagnostics in `range`, then the other actions.
pub fn code_actions(
    view: &View,
    range: Range,
    only: Option<&[CodeActionKind]>,
    rewrites: Vec<ide::CodeAction>,
) -> CodeActionResponse {
    let span = view.span(range);
    let mut actions: Vec<CodeAction> = Vec::new();
    let mut add = |action: CodeAction| {
        let same = |it: &CodeAction| (&it.edit, &it.command) == (&action.edit, &action.command);
        if !actions.iter().any(same) {
            actions.push(action);
        }
    };
    for diagnostic in ide::diagnostics(&view.snapshot)
        .iter()
        .filter(|it| it.span.meets(span))
    {
        for (index, fix) in diagnostic.fixes.iter().enumerate() {
            add(CodeAction {
                diagnostics: Some(vec![view.diagnostic(diagnostic)]),
                is_preferred: Some(index == 0 && fix.kind == ide::ActionKind::QuickFix),
                kind: Some(CodeActionKind::QUICKFIX),
                ..view.code_action(fix)
            });
        }
    }
    for action in [rewrites, ide::code_actions(&view.snapshot, span)].concat() {
        add(view.code_action(&action));
    }
    super::titles::tell_apart(&mut actions);
    let wanted = |action: &CodeAction| {
        let kind = action.kind.as_ref().map_or("", CodeActionKind::as_str);
        only.is_none_or(|only| only.iter().any(|it| kind.starts_with(it.as_str())))
    };
    actions.into_iter().filter(wanted).map(Into::into).collect()
}

fn completion(view: &View, rank: usize, completion: Completion) -> CompletionItem {
    let mut text = completion.text.unwrap_or_else(|| completion.label.clone());
    let cursor = completion
        .cursor
        .filter(|_| view.server.editor.abilities().snippets);
    if let Some(cursor) = cursor {
        let escape = |it: &str| {
            it.replace('\\', "\\\\")
                .replace('$', "\\$")
                .replace('}', "\\}")
        };
        text = format!("{}$0{}", escape(&text[..cursor]), escape(&text[cursor..]));
    }
    let edits = view.text_edits(&view.snapshot.source, &completion.edits);
    let documentation = completion.documentation.map(|it| view.documentation(&it));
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
        text_edit: Some(TextEdit::new(view.range(completion.span), text).into()),
        additional_text_edits: (!edits.is_empty()).then_some(edits),
        ..Default::default()
    }
}
