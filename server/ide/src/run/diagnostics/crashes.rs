//! Reports a pipeline that ended early, by a crash, a fatal error, or the memory or time limit.

use passlens_protocol::{CANNOT_SELECT, RunId, StackFrame, Termination, TerminationCause};

use super::cannot_select;
use crate::run::investigate;
use crate::trace::RunView;
use crate::{Code, Diagnostic, Location, Related, Severity, pipeline};

const MAX_FRAMES: usize = 6;
const MAX_PRINTED_LINES: usize = 3;

/// Returns `None` if the pipeline finished, or if another diagnostic explains why it did not.
pub fn diagnostic(view: RunView) -> Option<Diagnostic> {
    let termination = view.outcome.termination()?;
    let run = crashed_run(view, termination);
    let findings = &view.outcome.findings;
    let is_finding = |index: u32| (index as usize) < findings.len();
    let has_culprit = termination.caused_by_finding.is_some_and(is_finding)
        || termination.cause == TerminationCause::InvalidOutput
            && findings.iter().any(|it| it.problem.is_fatal());
    let is_misuse = pipeline::is_usage_error(termination)
        || pipeline::unmet_requirement(view.invocation(), view.run, view.outcome).is_some();
    if has_culprit || is_misuse || run.is_some_and(|it| view.is_superseded(it)) {
        return None;
    }
    let span = view.span_of(termination.element);
    if let Some(message) = undefined_symbol(termination) {
        return Some(Diagnostic::error(Code::Toolchain, span, message));
    }
    let (severity, code) = classify(termination);
    let mut diagnostic = Diagnostic::new(severity, code, span, headline(view, termination));
    let lines = termination.printed.trim_end().lines();
    let printed = lines.rev().take(MAX_PRINTED_LINES);
    let printed = printed
        .filter(|line| termination.message.is_empty() || !line.contains(&termination.message));
    if matches!(
        termination.cause,
        TerminationCause::Signal | TerminationCause::Exit
    ) {
        for line in Vec::from_iter(printed).into_iter().rev() {
            diagnostic.message += &format!("\n  printed: {line}");
        }
    }
    if let Some((file, line)) = &termination.assertion_at {
        diagnostic.message += &format!("\n  at {file}:{line}");
        if file.starts_with('/') {
            let location = Location::in_other_file(file, line.saturating_sub(1));
            diagnostic = diagnostic.with_related(location, "the assertion that failed");
        }
    }
    // The frames of this error are the same whatever its cause.
    let cannot_select = termination.message.starts_with(CANNOT_SELECT);
    for frame in relevant_frames(termination).filter(|_| !cannot_select) {
        diagnostic.message += &format!("\n  in {}", describe(frame));
    }
    if matches!(
        termination.cause,
        TerminationCause::Audit | TerminationCause::InvalidOutput
    ) {
        return Some(diagnostic);
    }
    diagnostic.pass = termination.pass.clone();
    if let Some(run) = run {
        let pass = &view.instance(run).pass;
        if let Some(location) = view.unit_location(run) {
            diagnostic = diagnostic.with_related(location, format!("`{pass}` was running here"));
        }
        diagnostic.fixes = investigate::fault_actions(view, None);
    }
    if let Some(location) = cannot_select::instruction(view, termination) {
        let source = &view.snapshot.source;
        diagnostic.related.clear();
        if *location.path == *source.path {
            diagnostic.span = location.span;
            diagnostic = diagnostic.with_related(source.location(span), "this command compiles it");
        } else {
            diagnostic = diagnostic.with_related(location, "the target cannot select this");
        }
    }
    let sources = relevant_frames(termination).filter_map(source_of);
    diagnostic.related.extend(sources);
    Some(diagnostic)
}

/// Points at the pass that crashed as a result of a finding. That pass is not to blame, so it gets
/// no diagnostic of its own.
pub fn caused_by(view: RunView, finding: usize) -> Option<Related> {
    let termination = view.outcome.termination().filter(|it| {
        it.caused_by_finding == Some(finding as u32) && it.cause != TerminationCause::InvalidOutput
    })?;
    Some(Related {
        location: view
            .snapshot
            .source
            .location(view.span_of(termination.element)),
        message: format!("As a result, {}", headline(view, termination)),
    })
}

/// The dynamic loader looks for a function only when a plugin first calls it, and ends the process
/// if there is none.
fn undefined_symbol(termination: &Termination) -> Option<String> {
    let (_, complaint) = termination.printed.split_once("symbol lookup error: ")?;
    let complaint = complaint.lines().next()?;
    let (plugin, symbol) = complaint.split_once(": undefined symbol: ")?;
    let advice = match symbol.starts_with("_ZN4llvm") || symbol.starts_with("_ZNK4llvm") {
        true => "It was probably built for another LLVM than the one that `passlens doctor` shows.",
        false => "Define the function, link the library that has it, or load that plugin too.",
    };
    (termination.cause == TerminationCause::Exit).then(|| {
        format!("The plugin {plugin} calls `{symbol}`, which no loaded library defines\n{advice}")
    })
}

fn classify(termination: &Termination) -> (Severity, Code) {
    let in_pass = termination.pass.is_some();
    match termination.cause {
        TerminationCause::Timeout | TerminationCause::JobTimeout => {
            (Severity::Error, Code::PassTimeout)
        }
        TerminationCause::InvalidOutput => (Severity::Error, Code::Verifier),
        TerminationCause::Audit => (Severity::Information, Code::Limit),
        TerminationCause::OutputFlood => (Severity::Error, Code::Limit),
        TerminationCause::Memory | TerminationCause::StackOverflow if !in_pass => {
            (Severity::Error, Code::Limit)
        }
        TerminationCause::Exit if !in_pass && termination.status == "0" => {
            (Severity::Hint, Code::Unsupported)
        }
        _ => (Severity::Error, Code::PassCrash),
    }
}

/// A pass that the trace leaves out, such as the MIR printer, crashes inside a run of its manager.
fn crashed_run(view: RunView, termination: &Termination) -> Option<RunId> {
    view.outcome.running().filter(|&run| {
        let instance = view.instance(run);
        !instance.adaptor
            || termination
                .pass
                .as_ref()
                .is_none_or(|it| *it == instance.pass)
    })
}

fn headline(view: RunView, termination: &Termination) -> String {
    let (who, unit) = match (crashed_run(view, termination), &termination.pass) {
        (Some(run), _) => (view.blamed_pass(run), Some(view.unit_name_of(run))),
        (None, Some(pass)) => (format!("`{pass}`"), termination.unit.clone()),
        (None, None) => ("LLVM".to_owned(), None),
    };
    let on = unit.map(|unit| format!(" on {unit}")).unwrap_or_default();
    let message = cannot_select::without_addresses(termination.message.trim());
    let status = &termination.status;
    let longer = "If it is only slow, raise the `timeout` setting or `--timeout`.";
    match termination.cause {
        TerminationCause::Signal if status == "SIGKILL" => {
            format!("{who} was killed{on} (SIGKILL), by another program or for lack of memory")
        }
        TerminationCause::Signal => format!("{who} crashed{on} with {status}"),
        TerminationCause::StackOverflow => format!("{who} overflowed the stack{on} ({status})"),
        TerminationCause::Assertion => format!("{who} failed an assertion{on}: {message}"),
        TerminationCause::FatalError | TerminationCause::UsageError => {
            format!("{who} stopped{on} with a fatal error: {message}")
        }
        TerminationCause::ErrorDiagnostic => format!("{who} reported an error{on}: {message}"),
        TerminationCause::Exit => format!("{who} ended the process{on} with status {status}"),
        TerminationCause::InvalidOutput => format!("The pipeline's result is invalid: {message}"),
        TerminationCause::Timeout => format!("{who} exceeded the time limit{on}\n{longer}"),
        TerminationCause::JobTimeout => {
            format!("The pipeline exceeded its time limit while {who} was running{on}\n{longer}")
        }
        TerminationCause::Memory => format!("{who} reached the memory limit{on}"),
        TerminationCause::OutputFlood => {
            format!("{who} printed more than the limit of 256 MiB{on}")
        }
        TerminationCause::Audit => {
            format!("passlens's own audit after {who}{on} failed, which stopped the pipeline")
        }
    }
}

/// Returns the innermost frame and the frames outside container classes. It stops at the worker's
/// wrapper of the pass, beyond which every stack is the same.
fn relevant_frames(termination: &Termination) -> impl Iterator<Item = &StackFrame> {
    let is_container = |frame: &StackFrame| {
        let file = frame.file.as_deref().unwrap_or_default();
        file.contains("/llvm/ADT/") || file.contains("/include/c++/")
    };
    let is_wrapper = |frame: &StackFrame| {
        let symbol = frame.symbol.as_deref().unwrap_or_default();
        symbol.starts_with("passlens::compat::PassWrapper")
    };
    let rest = termination.frames.iter().skip(1);
    let rest = rest.take_while(move |it| !is_wrapper(it));
    let rest = rest.filter(move |it| !is_container(it));
    let innermost = termination.frames.first().into_iter();
    innermost.chain(rest).take(MAX_FRAMES)
}

fn describe(frame: &StackFrame) -> String {
    let object = frame.object.rsplit('/').next().unwrap_or_default();
    let name = match &frame.symbol {
        Some(symbol) => without_parameters(symbol).to_owned(),
        None => format!("{object}+{:#x}", frame.offset),
    };
    match (&frame.file, frame.line) {
        (Some(file), Some(line)) => format!("{name} ({file}:{line})"),
        _ => name,
    }
}

/// Links to a frame's source. A relative path, as the C library has, is from another machine.
fn source_of(frame: &StackFrame) -> Option<Related> {
    let path = frame.file.as_ref().filter(|it| it.starts_with('/'))?;
    Some(Related {
        location: Location::in_other_file(path, frame.line?.saturating_sub(1)),
        message: format!("in {}", without_parameters(frame.symbol.as_ref()?)),
    })
}

/// Removes a symbol's parameter list, which in LLVM runs to hundreds of characters.
fn without_parameters(symbol: &str) -> &str {
    let mut depth = 0;
    for (at, it) in symbol.trim_end_matches(" const").char_indices().rev() {
        depth += i32::from(it == ')') - i32::from(it == '(');
        if depth == 0 {
            return if it == '(' { &symbol[..at] } else { symbol };
        }
    }
    symbol
}
