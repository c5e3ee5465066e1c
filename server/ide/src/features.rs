//! Answers each editor request by asking every provider and combining their answers.

use passlens_syntax::Span;
use rustc_hash::FxHashSet;

use crate::trace::RunView;
use crate::{
    Calls, Code, CodeAction, Command, Completion, Diagnostic, FindingRef, Fold, Hover, InlayHint,
    Lens, Link, Location, Provider, Reference, SemanticToken, Severity, Signature, Snapshot,
    Symbol, TextEdit, check_lines, expectations, ir, mir, miscompile, pipeline, polly, run,
    toolchain,
};

/// The providers, in the order in which their answers are shown.
const PROVIDERS: &[&dyn Provider] = &[
    &mir::MirProvider,
    &ir::IrProvider,
    &pipeline::PipelineProvider,
    &run::RunProvider,
    &miscompile::MiscompileProvider,
    &pipeline::ParameterHoverProvider,
    &polly::PollyProvider,
    &check_lines::CheckLineProvider,
    &toolchain::ToolchainProvider,
];

/// A file shows at most this many diagnostics, and one more that counts the rest.
pub const MAX_DIAGNOSTICS: usize = 500;

/// Returns the diagnostics in the order of the text.
pub fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    if let Some((code, message)) = &snapshot.not_analysed {
        return vec![Diagnostic::error(*code, Span::empty(0), message)];
    }
    let mut all = all(snapshot, |it| it.diagnostics(snapshot));
    pipeline::suppress_expected_errors(snapshot, &mut all);
    let mut seen = FxHashSet::default();
    all.retain(|it| seen.insert((it.span, it.code, it.message.clone())));
    expectations::apply(snapshot, &mut all);
    all.sort_by_key(|it| (it.severity, it.span.start));
    let rest = all.split_off(all.len().min(MAX_DIAGNOSTICS));
    if let Some(next) = rest.first() {
        let message = format!(
            "{} more diagnostics are not shown, past the limit of {MAX_DIAGNOSTICS} for a file",
            rest.len()
        );
        let not_analysed = Diagnostic::new(Severity::Information, Code::Limit, next.span, message);
        all.push(not_analysed);
    }
    all.sort_by_key(|it| it.span.start);
    all
}

/// Returns the fault to reduce or debug: that of the most severe diagnostic that blames a pass.
pub fn first_fault(snapshot: &Snapshot) -> Option<FindingRef> {
    let blamed = diagnostics(snapshot).into_iter().filter_map(|it| {
        it.fixes.iter().find_map(|fix| match fix.command {
            Some(Command::Reduce(fault)) => Some((it.severity, fault)),
            _ => None,
        })
    });
    let crashed = |it: &RunView| it.outcome.termination().is_some_and(|it| it.pass.is_some());
    match blamed.min_by_key(|it| it.0) {
        Some((Severity::Error, fault)) => Some(fault),
        // Some fatal errors are reported as a mistake in the pipeline, and so blame no pass.
        milder => RunView::everywhere(snapshot)
            .find(|it| it.only_function.is_none() && crashed(it))
            .map(|it| it.finding_ref(None))
            .or(milder.map(|it| it.1)),
    }
}

pub fn hover(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let hovers = all(snapshot, |it| it.hover(snapshot, offset));
    hovers.into_iter().reduce(Hover::joined)
}

/// Returns the code actions, other than the fixes that diagnostics carry.
pub fn code_actions(snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
    all(snapshot, |it| it.code_actions(snapshot, span))
}

pub fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    all(snapshot, |it| it.lenses(snapshot))
}

pub fn inlay_hints(snapshot: &Snapshot, visible: Span) -> Vec<InlayHint> {
    let mut hints = all(snapshot, |it| it.inlay_hints(snapshot, visible));
    hints.retain(|hint| visible.touches(hint.offset));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

pub fn completions(snapshot: &Snapshot, offset: u32) -> Vec<Completion> {
    all(snapshot, |it| it.completions(snapshot, offset))
}

pub fn signature(snapshot: &Snapshot, offset: u32) -> Option<Signature> {
    first(snapshot, |it| it.signature(snapshot, offset))
}

pub fn definition(snapshot: &Snapshot, offset: u32) -> Option<Location> {
    first(snapshot, |it| it.definition(snapshot, offset))
}

pub fn references(snapshot: &Snapshot, offset: u32) -> Vec<Reference> {
    all(snapshot, |it| it.references(snapshot, offset))
}

pub fn rename_span(snapshot: &Snapshot, offset: u32) -> Option<Span> {
    first(snapshot, |it| it.rename_span(snapshot, offset))
}

pub fn rename(snapshot: &Snapshot, offset: u32, name: &str) -> Result<Vec<TextEdit>, String> {
    first(snapshot, |it| it.rename(snapshot, offset, name))
        .unwrap_or_else(|| Err("There is no name here that can be renamed.".into()))
}

pub fn symbols(snapshot: &Snapshot) -> Vec<Symbol> {
    let mut symbols = all(snapshot, |it| it.symbols(snapshot));
    symbols.sort_by_key(|it| it.span.start);
    symbols
}

pub fn callable(snapshot: &Snapshot, offset: u32) -> Option<Symbol> {
    first(snapshot, |it| it.callable(snapshot, offset))
}

pub fn callers(snapshot: &Snapshot, offset: u32) -> Vec<Calls> {
    all(snapshot, |it| it.callers(snapshot, offset))
}

pub fn callees(snapshot: &Snapshot, offset: u32) -> Vec<Calls> {
    all(snapshot, |it| it.callees(snapshot, offset))
}

pub fn folds(snapshot: &Snapshot) -> Vec<Fold> {
    all(snapshot, |it| it.folds(snapshot))
}

/// Returns nested spans from the inside out, or the cursor alone if nothing is around it.
pub fn selections(snapshot: &Snapshot, offset: u32) -> Vec<Span> {
    let mut spans = all(snapshot, |it| it.selections(snapshot, offset));
    spans.retain(|span| span.touches(offset));
    spans.sort_by_key(|span| span.len());
    spans.dedup_by(|outer, inner| outer == inner || !outer.contains(*inner));
    if spans.is_empty() {
        spans.push(Span::empty(offset));
    }
    spans
}

/// Returns the tokens in the order of the text, without overlaps.
pub fn semantic_tokens(snapshot: &Snapshot, visible: Span) -> Vec<SemanticToken> {
    let mut tokens = all(snapshot, |it| it.semantic_tokens(snapshot, visible));
    tokens.retain(|token| !token.span.is_empty() && token.span.overlaps_or_abuts(visible));
    tokens.sort_by_key(|token| token.span);
    tokens.dedup_by(|next, previous| next.span.start < previous.span.end);
    tokens
}

pub fn links(snapshot: &Snapshot) -> Vec<Link> {
    all(snapshot, |it| it.links(snapshot))
}

pub fn format(snapshot: &Snapshot) -> Option<Vec<TextEdit>> {
    first(snapshot, |it| it.format(snapshot))
}

fn all<I: IntoIterator>(snapshot: &Snapshot, ask: impl Fn(&dyn Provider) -> I) -> Vec<I::Item> {
    providers(snapshot).flat_map(ask).collect()
}

fn first<T>(snapshot: &Snapshot, ask: impl Fn(&dyn Provider) -> Option<T>) -> Option<T> {
    providers(snapshot).find_map(ask)
}

/// No provider is asked about a document that is not analysed, since it has no syntax tree.
fn providers(snapshot: &Snapshot) -> impl Iterator<Item = &'static dyn Provider> {
    let providers = PROVIDERS.iter().copied();
    providers.filter(|_| snapshot.not_analysed.is_none())
}
