//! Diagnoses errors in a pipeline and its flags. LLVM decides whether there is an error, and this
//! module finds each token at fault, the cause and a fix.

mod codegen_passes;
mod diagnostic;
mod elements;
mod flags;
mod lit;
mod missing_target;
mod parameters;
mod plugins;
mod removed_flags;
mod requirements;
mod run_conditions;
mod size_levels;
mod syntax;
mod unknown_name;
mod usage_errors;

pub(crate) use requirements::unmet_requirement;
pub use syntax::syntax_errors;
pub use usage_errors::is_usage_error;

use passlens_protocol::{JobEnd, ParsedPipeline, RejectionKind};
use passlens_syntax::PipelineSpelling;

use super::context::PipelineContext;
use crate::{Code, Diagnostic, PipelineSnapshot, Severity, Snapshot};
use diagnostic::unsupported_hint;
use run_conditions::{RunConditions, end};

pub(super) fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = lit::hints(snapshot);
    all.extend(syntax::of_directives(snapshot));
    for pipeline in &snapshot.pipelines {
        if let Some(why) = &pipeline.invocation.unsupported {
            let mut diagnostic = unsupported_hint(why.span, &why.reason);
            if pipeline.invocation.needs_setting && !snapshot.script.is_skipped() {
                diagnostic.severity = Severity::Warning;
            }
            all.push(diagnostic);
            continue;
        }
        let mut found = of_pipeline(snapshot, pipeline);
        // If this LLVM cannot run the line, its other diagnostics mean nothing.
        if let Some(hint) = found.iter().position(|it| it.code == Code::Unsupported) {
            found = vec![found.swap_remove(hint)];
        }
        if pipeline.invocation.expects_failure {
            found.iter_mut().for_each(|it| it.severity = Severity::Hint);
        }
        let invocation = &pipeline.invocation;
        if invocation.spelling == PipelineSpelling::Absent && !invocation.pipeline.errors.is_empty()
        {
            // The pipeline came from the command line, so the file has no token to mark.
            let note = format!(
                "\nThe error is in the `--passes` argument, which may have been meant as `{}`.",
                invocation.pipeline.text
            );
            let errors = found.iter_mut().filter(|it| it.code == Code::Pipeline);
            errors.for_each(|it| it.message += &note);
        }
        all.extend(found);
    }
    all
}

/// Removes or downgrades the diagnostics that are not the test's fault.
pub(crate) fn suppress_expected_errors(snapshot: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    lit::suppress_expected(snapshot, diagnostics);
    missing_target::suppress_expected(snapshot, diagnostics);
}

/// Makes the registry record every text that LLVM must parse for [`diagnostics`].
pub(super) fn request_parses(cx: &PipelineContext) {
    elements::check(cx, &RunConditions::default());
    flags::request_parses(cx);
}

fn of_pipeline(snapshot: &Snapshot, pipeline: &PipelineSnapshot) -> Vec<Diagnostic> {
    let mut found = syntax_errors(&pipeline.invocation, snapshot.text());
    let Some(cx) = PipelineContext::of(snapshot, pipeline) else {
        return found;
    };
    found.extend(syntax::conflicts(&cx, snapshot.text()));
    let conditions = RunConditions::of(snapshot, pipeline);
    found.extend(elements::check(&cx, &conditions));
    let size_levels = size_levels::check(&cx);
    if !size_levels.is_empty() {
        // LLVM exits when it parses one of these levels, so there is no run to explain.
        found.retain(|other| size_levels.iter().all(|it| !it.span.contains(other.span)));
        return [found, size_levels].concat();
    }
    found.extend(plugins::loaded_without_passes(&cx, snapshot.text()));
    found.extend(plugins::loaded_too_early(&cx));
    let is_refused = matches!(
        pipeline.parse_results.get(&cx.pipeline.text),
        Some(ParsedPipeline::Error(_))
    );
    let mut refused = flags::without_input(snapshot, &cx);
    for pipeline_run in &pipeline.runs {
        if let Some(unknown) =
            end(pipeline_run).and_then(|it| codegen_passes::unknown(&cx, &conditions, it))
        {
            found.push(unknown);
            continue;
        }
        match end(pipeline_run) {
            Some(JobEnd::Rejected(it)) if it.what == RejectionKind::Pipeline && is_refused => {}
            Some(JobEnd::Rejected(it)) => {
                refused.extend(flags::explain(snapshot, &cx, pipeline_run, it))
            }
            Some(JobEnd::Terminated(termination)) => {
                let outcome = pipeline_run.outcome.as_deref();
                found.extend(
                    match outcome.and_then(|it| unmet_requirement(cx.invocation, pipeline_run, it))
                    {
                        Some(it) => Some(requirements::explain(&cx, termination, &it)),
                        None => usage_errors::explain(&cx, termination, &conditions),
                    },
                )
            }
            _ => {}
        }
    }
    found.extend(refused);
    found
}
