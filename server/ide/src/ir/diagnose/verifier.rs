//! Reports the verifier's problems and LLVM's warnings for a module that parsed.

use passlens_protocol::{IrEntityKind, LoadResult, Problem, ProblemKind};
use passlens_syntax::Span;
use passlens_syntax::ir::Function;
use rustc_hash::FxHashMap;

use super::{machine_functions, metadata};
use crate::ir::fix;
use crate::ir::place::{Entity, IrVersion};
use crate::ir::problem::{problem_marks, problem_message, quoted_token, with_written_numbers};
use crate::{Code, Diagnostic, IrFile, Severity};

pub(super) fn problems(file: &IrFile, loaded: &LoadResult) -> Vec<Diagnostic> {
    let mut repeats: FxHashMap<_, usize> = FxHashMap::default();
    let mut found = Vec::new();
    for problem in &loaded.problems {
        let listed = Vec::from_iter(problem.values.iter().map(|it| &it.text));
        let times = repeats
            .entry((&problem.detail, &problem.function, listed))
            .or_default();
        found.push(diagnostic(file, problem, *times));
        *times += 1;
    }
    let explains_warning = |it: &Problem| it.kind == ProblemKind::DebugInfo || it.is_fatal();
    let warning = loaded
        .printed
        .lines()
        .find_map(|it| it.strip_prefix("warning: "));
    if let Some(warning) = warning.filter(|_| !loaded.problems.iter().any(explains_warning)) {
        let message = format!("LLVM is {}", warning.trim_end());
        let message = if warning.starts_with("ignoring") {
            message
        } else {
            warning.into()
        };
        found.push(Diagnostic::new(
            Severity::Information,
            Code::Verifier,
            first_token(file),
            message,
        ));
    }
    if loaded.omitted > 0 {
        let message = format!("{} more problems in the IR are not shown", loaded.omitted);
        let span = found.last().map_or(first_token(file), |last| last.span);
        found.push(Diagnostic::new(
            Severity::Information,
            Code::Limit,
            span,
            message,
        ));
    }
    found
}

/// `earlier` is the number of identical problems before this one.
fn diagnostic(file: &IrFile, problem: &Problem, earlier: usize) -> Diagnostic {
    if let (Some(mir), ProblemKind::MachineVerifier) = (&file.mir, problem.kind) {
        return machine_functions::verifier_error(file, mir, problem);
    }
    let module = &*file.tree;
    let problem = &with_written_numbers(module, problem, IrVersion::Input);
    let function = (problem.function.as_ref()).and_then(|name| module.function_named(name));
    let mut marks = problem_marks(module, problem, IrVersion::Input).into_iter();
    let span = marks.next().map(|mark| mark.span);
    let anywhere = || quoted_token(module, Span::new(0, file.text().len()), &problem.detail);
    let in_metadata = || {
        let spans = metadata::spans(module, problem);
        spans.get(earlier).or(spans.first()).copied()
    };
    let span = span
        .or_else(in_metadata)
        .or(function.map(Function::name_span))
        .or_else(anywhere)
        .unwrap_or_else(|| first_token(file));

    let (severity, code) = match problem.kind {
        ProblemKind::Dominance => (Severity::Error, Code::Dominance),
        ProblemKind::Lcssa => (Severity::Information, Code::Lcssa),
        ProblemKind::DebugInfo => (Severity::Warning, Code::Verifier),
        _ => (Severity::Error, Code::Verifier),
    };
    let mut diagnostic = Diagnostic::new(severity, code, span, message(file, problem));
    for mark in marks {
        diagnostic = diagnostic.with_related(file.source.location(mark.span), mark.label);
    }
    let function = module.function_at(span.start);
    if problem.kind == ProblemKind::Lcssa {
        diagnostic.fixes.extend(function.map(fix::form_lcssa));
    } else if problem.detail.starts_with("PHI") {
        let phi = function.and_then(|it| it.statement_at(span.start));
        diagnostic
            .fixes
            .extend(phi.into_iter().flat_map(fix::phi_entries));
    }
    diagnostic
}

/// Builds the message, followed by the values that the verifier listed and that the text lacks.
fn message(file: &IrFile, problem: &Problem) -> String {
    let mut message = problem_message(problem);
    if problem.kind == ProblemKind::DebugInfo {
        message += ", so LLVM drops all debug info";
    }
    for value in &problem.values {
        let is_placed = value.kind != IrEntityKind::Other
            && Entity::of(&file.tree, value, IrVersion::Input).is_some();
        if !is_placed && !value.text.trim().is_empty() {
            message = format!("{message}\n{}", value.text.trim());
        }
    }
    message
}

/// Diagnostics about the whole module are shown on its first token.
fn first_token(file: &IrFile) -> Span {
    let first = file
        .tree
        .items()
        .next()
        .and_then(|item| item.tokens().next());
    first.map_or(Span::empty(0), |token| token.span)
}
