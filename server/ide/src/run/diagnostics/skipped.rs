//! Reports passes that LLVM skipped because of `optnone`, `-opt-bisect-limit` or `-opt-disable`.

use std::collections::BTreeMap;

use passlens_protocol::{PassRunState, RunId, SkipReason};
use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Item, NameKind, NameTarget, TokenKind};

use crate::trace::{RunView, is_added};
use crate::wording::{counted, listed};
use crate::{Code, CodeAction, Diagnostic, FileChange, Severity, TextEdit};

const MAX_NAMED: usize = 3;

/// Makes one diagnostic for each pipeline element and reason.
pub fn all(view: RunView) -> Vec<Diagnostic> {
    let mut skipped: BTreeMap<_, Vec<RunId>> = BTreeMap::new();
    for run in view.outcome.run_ids() {
        if let PassRunState::Skipped(reason) = view.outcome[run].state
            && reason != SkipReason::OtherFunction
            && !is_added(view.instance(run))
            && !view.is_superseded(run)
        {
            let key = (view.instance(run).element, reason == SkipReason::Optnone);
            skipped.entry(key).or_default().push(run);
        }
    }
    let groups = skipped.into_iter();
    groups
        .map(|((_, optnone), runs)| diagnostic(view, &runs, optnone))
        .collect()
}

fn diagnostic(view: RunView, runs: &[RunId], optnone: bool) -> Diagnostic {
    let instance = view.instance(runs[0]);
    let written = view.pass_element(instance.element);
    let written = written.map_or("the pipeline", |it| it.name());
    let is_one_pass = runs
        .iter()
        .all(|&it| view.instance(it).pass == instance.pass);
    let who = match is_one_pass {
        true => view.blamed_pass(runs[0]),
        false => format!("{} of `{written}`", counted(runs.len(), "run")),
    };
    let functions = runs.iter().flat_map(|&it| &view.unit(it).functions);
    let mut functions = Vec::from_iter(functions);
    functions.sort();
    functions.dedup();
    let on = match functions.is_empty() {
        true => String::new(),
        false => format!(" on {}", listed(&functions, MAX_NAMED)),
    };
    let why = match (optnone, functions.len()) {
        (true, 1) => ", which is `optnone`",
        (true, _) => ", which are `optnone`",
        _ if view.invocation().flag("opt-bisect-limit").is_none() => ", because of `-opt-disable`",
        _ => ", because of `-opt-bisect-limit`",
    };
    let message = format!("LLVM skipped {who}{on}{why}");
    let span = view.span_of(instance.element);
    let mut diagnostic = Diagnostic::new(Severity::Information, Code::Skipped, span, message);
    let stem = written.split('<').next().unwrap_or(written);
    diagnostic.pass = Some(if is_one_pass { &instance.pass } else { stem }.to_owned());
    if optnone {
        diagnostic = with_optnone_fix(diagnostic, view, &functions);
    }
    diagnostic
}

/// Points at each `optnone`, and offers to remove them all.
fn with_optnone_fix(
    mut diagnostic: Diagnostic,
    view: RunView,
    functions: &[&String],
) -> Diagnostic {
    let (source, tree) = (&view.input.source, &view.input.tree);
    let functions = functions.iter().filter_map(|it| tree.function_named(it));
    let mut spans: Vec<Span> = functions.flat_map(optnone_spans).collect();
    spans.sort();
    spans.dedup();
    if spans.is_empty() {
        return diagnostic;
    }
    for &span in spans.iter().take(MAX_NAMED) {
        diagnostic = diagnostic.with_related(source.location(span), "`optnone` is here");
    }
    let removal = |span: Span| {
        let before = source.text[..span.start as usize].trim_end_matches([' ', '\t']);
        TextEdit::delete(Span::new(before.len(), span.end as usize))
    };
    let mut fix = CodeAction::fix("Remove optnone", spans.into_iter().map(removal).collect());
    if source.path != view.snapshot.source.path {
        let (path, edits) = (source.path.to_path_buf(), std::mem::take(&mut fix.edits));
        fix.files.push(FileChange::Edit { path, edits });
    }
    diagnostic.with_fix(fix)
}

/// Finds `optnone` in a function's header, and in the attribute groups that the header names.
fn optnone_spans(function: Function<'_>) -> Vec<Span> {
    let within = |item: Item<'_>, span: Span| {
        let tokens = item.tokens().take_while(|it| span.contains(it.span));
        let words = tokens.filter(|it| it.kind == TokenKind::Word);
        let found = words.filter(|it| it.text(item.module().text()) == "optnone");
        found.map(|it| it.span).collect::<Vec<_>>()
    };
    let mut spans = within(function.item(), function.header());
    for name in function.item().names_in(function.header()) {
        if let (NameKind::Attributes, Some(NameTarget::Item(group))) = (name.kind(), name.resolve())
        {
            spans.extend(within(group, group.span()));
        }
    }
    spans
}
