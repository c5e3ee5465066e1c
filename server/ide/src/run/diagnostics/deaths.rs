//! A job that ended before its time: a crash, a fatal error, the memory cap or the deadline.

use passlens_protocol::{Death, DeathCause, Frame};

use super::findings;
use crate::run::investigate;
use crate::run::tried::Tried;
use crate::{Code, Diagnostic, Location, Related, Severity, pipeline};

const MAX_FRAMES: usize = 6;
const MAX_PRINTED_LINES: usize = 3;

/// None if the death is another diagnostic's to tell.
pub fn diagnostic(tried: Tried) -> Option<Diagnostic> {
    let death = tried.outcome.death()?;
    let run = tried.outcome.running();
    let findings = &tried.outcome.findings;
    let has_culprit = death
        .victim_of
        .is_some_and(|it| (it as usize) < findings.len())
        || death.cause == DeathCause::InvalidOutput
            && findings.iter().any(|it| it.problem.is_fatal());
    let is_misuse = pipeline::explains(death)
        || pipeline::unmet_requirement(tried.trial, tried.outcome).is_some();
    if has_culprit || is_misuse || run.is_some_and(|it| tried.is_superseded(it)) {
        return None;
    }
    let span = tried.span_of(death.element);
    if let Some(message) = undefined_symbol(death) {
        return Some(Diagnostic::error(Code::Toolchain, span, message));
    }
    let (severity, code) = classify(death);
    let mut diagnostic = Diagnostic::new(severity, code, span, headline(tried, death));
    let printed = death
        .printed
        .trim_end()
        .lines()
        .rev()
        .take(MAX_PRINTED_LINES);
    let printed = printed.filter(|line| death.message.is_empty() || !line.contains(&death.message));
    if matches!(death.cause, DeathCause::Signal | DeathCause::Exit) {
        for line in Vec::from_iter(printed).into_iter().rev() {
            diagnostic.message += &format!("\n  printed: {line}");
        }
    }
    if let Some((file, line)) = &death.assertion_at {
        diagnostic.message += &format!("\n  at {file}:{line}");
        if file.starts_with('/') {
            let location = Location::line_of(file, line.saturating_sub(1));
            diagnostic = diagnostic.with_related(location, "the assertion that failed");
        }
    }
    for frame in telling_frames(death) {
        diagnostic.message += &format!("\n  in {}", describe(frame));
    }
    if matches!(death.cause, DeathCause::Audit | DeathCause::InvalidOutput) {
        return Some(diagnostic);
    }
    diagnostic.pass = death.pass.clone();
    if let Some(run) = run {
        let pass = &tried.slot(run).pass;
        if let Some(location) = tried.unit_location(tried.outcome[run].unit) {
            diagnostic = diagnostic.with_related(location, format!("`{pass}` was running here"));
        }
        let title = format!("Show the IR that {pass} was given");
        diagnostic
            .fixes
            .extend(tried.is_final().then(|| findings::show(tried, title, None)));
        diagnostic
            .fixes
            .extend(investigate::fault_actions(tried, None));
    }
    diagnostic
        .related
        .extend(telling_frames(death).filter_map(source_of));
    Some(diagnostic)
}

/// The pass that died of a finding. It is not to blame, so it has no diagnostic of its own.
pub fn victim(tried: Tried, finding: usize) -> Option<Related> {
    let death = tried.outcome.death().filter(|it| {
        it.victim_of == Some(finding as u32) && it.cause != DeathCause::InvalidOutput
    })?;
    Some(Related {
        location: tried.snapshot.source.location(tried.span_of(death.element)),
        message: format!("As a result, {}", headline(tried, death)),
    })
}

/// The dynamic loader looks for a function only when a plugin first calls it, and ends the process
/// if there is none.
fn undefined_symbol(death: &Death) -> Option<String> {
    let (_, complaint) = death.printed.split_once("symbol lookup error: ")?;
    let (plugin, symbol) = complaint
        .lines()
        .next()?
        .split_once(": undefined symbol: ")?;
    let advice = match symbol.starts_with("_ZN4llvm") || symbol.starts_with("_ZNK4llvm") {
        true => "It was probably built for another LLVM than the one that `passlens doctor` shows.",
        false => "Define the function, link the library that has it, or load that plugin too.",
    };
    (death.cause == DeathCause::Exit).then(|| {
        format!("The plugin {plugin} calls `{symbol}`, which no loaded library defines\n{advice}")
    })
}

fn classify(death: &Death) -> (Severity, Code) {
    let in_pass = death.pass.is_some();
    match death.cause {
        DeathCause::Timeout | DeathCause::JobTimeout => (Severity::Error, Code::PassTimeout),
        DeathCause::InvalidOutput => (Severity::Error, Code::Verifier),
        DeathCause::Audit => (Severity::Information, Code::Limit),
        DeathCause::OutputFlood => (Severity::Error, Code::Limit),
        DeathCause::Memory | DeathCause::StackOverflow if !in_pass => {
            (Severity::Error, Code::Limit)
        }
        DeathCause::Exit if !in_pass && death.status == "0" => (Severity::Hint, Code::Unsupported),
        _ => (Severity::Error, Code::PassCrash),
    }
}

fn headline(tried: Tried, death: &Death) -> String {
    let (who, unit) = match (tried.outcome.running(), &death.pass) {
        (Some(run), _) => (
            tried.culprit(run),
            Some(tried.unit_name(tried.outcome[run].unit)),
        ),
        (None, Some(pass)) => (format!("`{pass}`"), death.unit.clone()),
        (None, None) => ("LLVM".to_owned(), None),
    };
    let on = unit.map(|unit| format!(" on {unit}")).unwrap_or_default();
    let (message, status) = (death.message.trim(), &death.status);
    let longer = "If it is only slow, raise the `timeout` setting or `--timeout`.";
    match death.cause {
        DeathCause::Signal if status == "SIGKILL" => {
            format!("{who} was killed{on} (SIGKILL), by another program or for lack of memory")
        }
        DeathCause::Signal => format!("{who} crashed{on} with {status}"),
        DeathCause::StackOverflow => format!("{who} overflowed the stack{on} ({status})"),
        DeathCause::Assertion => format!("{who} failed an assertion{on}: {message}"),
        DeathCause::FatalError | DeathCause::UsageError => {
            format!("{who} stopped{on} with a fatal error: {message}")
        }
        DeathCause::ErrorDiagnostic => format!("{who} reported an error{on}: {message}"),
        DeathCause::Exit => format!("{who} ended the process{on} with status {status}"),
        DeathCause::InvalidOutput => format!("The pipeline's result is invalid: {message}"),
        DeathCause::Timeout => format!("{who} was still running{on} at the deadline\n{longer}"),
        DeathCause::JobTimeout => {
            format!("The pipeline did not end in time, and {who} was running{on}\n{longer}")
        }
        DeathCause::Memory => format!("{who} ran out of memory{on}: it reached the memory limit"),
        DeathCause::OutputFlood => format!("{who} printed more than the limit of 256 MiB{on}"),
        DeathCause::Audit => format!("The audit after {who}{on} failed, so the run stopped there"),
    }
}

/// The innermost frame, and those of the rest that are not inside a container. From the worker's
/// wrapper of the pass outwards, every stack is the same.
fn telling_frames(death: &Death) -> impl Iterator<Item = &Frame> {
    let is_container = |frame: &Frame| {
        let file = frame.file.as_deref().unwrap_or_default();
        file.contains("/llvm/ADT/") || file.contains("/include/c++/")
    };
    let is_wrapper = |frame: &Frame| {
        let symbol = frame.symbol.as_deref().unwrap_or_default();
        symbol.starts_with("passlens::compat::PassWrapper")
    };
    let rest = death.frames.iter().skip(1);
    let rest = rest.take_while(move |it| !is_wrapper(it));
    let rest = rest.filter(move |it| !is_container(it));
    let innermost = death.frames.first().into_iter();
    innermost.chain(rest).take(MAX_FRAMES)
}

fn describe(frame: &Frame) -> String {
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

/// A relative path is one of the machine that built the library, such as the C library's.
fn source_of(frame: &Frame) -> Option<Related> {
    let path = frame.file.as_ref().filter(|it| it.starts_with('/'))?;
    Some(Related {
        location: Location::line_of(path, frame.line?.saturating_sub(1)),
        message: format!("in {}", without_parameters(frame.symbol.as_ref()?)),
    })
}

/// LLVM's parameter types run to hundreds of characters.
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
