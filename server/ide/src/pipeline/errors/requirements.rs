//! Explains passes that stop or crash because the command lacks a target, or a module analysis that
//! a function pass can read but not compute.

use passlens_protocol::{AnalysisEvent, LoadResult, Outcome, Termination, TerminationCause};
use passlens_syntax::{Invocation, InvocationKind, Span, Tool};

use super::diagnostic::{error, offer_fix, unsupported_hint};
use crate::pipeline::context::PipelineContext;
use crate::pipeline::renest;
use crate::pipeline::tree::{self, ElementNode};
use crate::{Diagnostic, PipelineRun, TextEdit};

pub enum Requirement {
    Target,
    /// The name is the one that `require<…>` takes.
    Analysis(&'static str),
}

/// Up to LLVM 21, these passes use the target without checking that there is one.
const NEED_A_TARGET: &[&str] = &[
    "atomic-expand",
    "codegenprepare",
    "complex-deinterleaving",
    "dwarf-eh-prepare",
    "expand-fp",
    "expand-large-div-rem",
    "expand-large-fp-convert",
    "expand-memcmp",
    "global-merge",
    "indirectbr-expand",
    "interleaved-access",
    "interleaved-load-combine",
    "safe-stack",
    "select-optimize",
    "sjlj-eh-prepare",
    "stack-protector",
    "typepromotion",
];

/// Up to LLVM 22, these passes use the profile summary without checking that it is cached.
const NEED_A_PROFILE_SUMMARY: &[&str] = &["codegenprepare", "select-optimize"];

/// Returns what the pass that ended this pipeline run needed and did not have.
pub fn unmet_requirement(
    invocation: &Invocation,
    pipeline_run: &PipelineRun,
    outcome: &Outcome,
) -> Option<Requirement> {
    // `llc` always has a target, and its code generator asks for what its passes need.
    if invocation.tool == Tool::Llc && invocation.pipeline.is_empty() {
        return None;
    }
    let termination = outcome
        .termination()
        .filter(|it| it.caused_by_finding.is_none())?;
    let loaded = pipeline_run.input.as_ref().ok()?.loaded.as_ref()?;
    let crashed_in = |passes: &[&str]| {
        matches!(
            termination.cause,
            TerminationCause::Signal | TerminationCause::Assertion
        ) && termination
            .pass
            .as_deref()
            .is_some_and(|it| passes.contains(&it))
    };
    let says = |words: &str| termination.message.contains(words);
    let is_summary = |it: &AnalysisEvent| &outcome[it.analysis()] == "profile-summary";
    if !has_target(loaded) && (crashed_in(NEED_A_TARGET) || asks_for_a_target(termination)) {
        Some(Requirement::Target)
    } else if says("requires the profile-summary module analysis")
        || says("ProfileSummaryAnalysis is required")
        || crashed_in(NEED_A_PROFILE_SUMMARY)
            && loaded.legacy_passes.is_empty()
            && !outcome.analysis_events.iter().any(is_summary)
    {
        Some(Requirement::Analysis("profile-summary"))
    } else if says("'LibcallLoweringModuleAnalysis' analysis required") {
        Some(Requirement::Analysis("libcall-lowering-info"))
    } else {
        None
    }
}

pub(super) fn explain(
    cx: &PipelineContext,
    termination: &Termination,
    requirement: &Requirement,
) -> Diagnostic {
    let span = cx.invocation.span_of(termination.element);
    let pass = termination.pass.as_deref();
    match requirement {
        Requirement::Target => without_target(cx, span, pass),
        Requirement::Analysis(analysis) => without_analysis(cx, span, pass, analysis),
    }
}

/// Whether this is the message with which LLVM's parser refuses a pass that needs a target.
pub(super) fn is_refusal_without_target(message: &str) -> bool {
    message.contains("requires TargetMachine")
}

pub(super) fn without_target(cx: &PipelineContext, span: Span, pass: Option<&str>) -> Diagnostic {
    let who = pass.map_or("A pass".to_owned(), |it| format!("`{it}`"));
    let inputs = cx.pipeline_runs.iter().flat_map(|it| &it.input);
    let mut modules = inputs.flat_map(|it| &it.loaded);
    if let Some(module) = modules.find(|it| names_unbuilt_target(it)) {
        let triple = &module.triple;
        let reason = format!("{who} needs a target, and this LLVM was built without `{triple}`");
        return unsupported_hint(span, &reason);
    }
    let flag = format!("-mtriple={}", cx.registry.llvm_info.default_triple);
    let message = format!(
        "{who} needs a target, and the module names none\n\
         Add `{flag}` to the command, or a `target triple` to the module."
    );
    let mut diagnostic = error(span, message);
    diagnostic.pass = pass.map(str::to_owned);
    let invocation = cx.invocation;
    let edit = match (invocation.kind, invocation.flag("mtriple")) {
        (InvocationKind::CommandLine, _) | (_, Some(_)) => None,
        (InvocationKind::RunLine, None) => Some((invocation.anchor.end, format!(" {flag}"))),
        (InvocationKind::PipelineFile, None) => {
            Some((invocation.span.start, format!("@option {flag}\n")))
        }
    };
    let edits = edit.map(|(at, text)| vec![TextEdit::insert(at, text)]);
    offer_fix(&mut diagnostic, format!("Add `{flag}`"), edits);
    diagnostic
}

fn without_analysis(
    cx: &PipelineContext,
    span: Span,
    pass: Option<&str>,
    analysis: &str,
) -> Diagnostic {
    let who = pass.map_or("A pass".to_owned(), |it| format!("`{it}`"));
    let require = format!("require<{analysis}>");
    let mut nodes = renest::make_explicit(cx.tree(), &cx.registry);
    let first = nodes.iter().position(ElementNode::is_element).unwrap_or(0);
    let mut added = ElementNode::pass(&require);
    added.follows_blank =
        (nodes.get_mut(first)).is_some_and(|it| std::mem::take(&mut it.follows_blank));
    nodes.insert(first, added);
    let message = format!(
        "{who} needs the module analysis `{analysis}`, and no earlier pass has computed it\n\
         A function pass cannot compute a module analysis itself. Write `{}`.",
        match tree::to_text(&nodes) {
            text if text.len() < 80 => text,
            _ => format!("{require},…"),
        }
    );
    let mut diagnostic = error(span, message);
    diagnostic.pass = pass.map(str::to_owned);
    let edits = cx.replace_all(&nodes);
    offer_fix(&mut diagnostic, format!("Run `{require}` first"), edits);
    diagnostic
}

fn has_target(loaded: &LoadResult) -> bool {
    let architecture = loaded.triple.split('-').next().unwrap_or_default();
    !matches!(architecture, "" | "unknown") && !names_unbuilt_target(loaded)
}

fn names_unbuilt_target(loaded: &LoadResult) -> bool {
    loaded.printed.contains("failed to create target machine")
}

/// The first message comes from legacy code generation passes, and the others from the sanitizers.
fn asks_for_a_target(termination: &Termination) -> bool {
    let complaints = [
        "without a target machine",
        "unsupported operating system",
        "unsupported architecture",
    ];
    complaints.iter().any(|it| termination.message.contains(it))
}
