//! A pass broke a rule: which pass, which rule, and where in the IR.

use passlens_protocol::{Finding, Problem, ProblemKind, Role, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::deaths;
use crate::run::investigate;
use crate::run::tried::Tried;
use crate::run::wording::{counted, listed};
use crate::{
    ActionKind, Code, CodeAction, Command, Diagnostic, FindingRef, Severity, ir, pipeline,
};

/// One pass that breaks one rule in function after function is reported this often.
const MAX_ALIKE: usize = 5;

pub fn all(tried: Tried) -> Vec<Diagnostic> {
    let mut alike: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, finding) in tried.outcome.findings.iter().enumerate() {
        if !tried.is_superseded(finding.run) {
            let slot = tried.slot(finding.run);
            alike
                .entry((slot.element, &slot.pass, finding.problem.kind))
                .or_default()
                .push(index);
        }
    }
    let mut groups = Vec::from_iter(alike.into_values());
    groups.sort();
    let mut diagnostics = Vec::new();
    for group in groups {
        diagnostics.extend(
            group
                .iter()
                .take(MAX_ALIKE)
                .map(|&index| diagnostic(tried, index)),
        );
        if let Some(last) = diagnostics.last_mut().filter(|_| group.len() > MAX_ALIKE) {
            let rest = counted(group.len() - MAX_ALIKE, "more place");
            last.message += &format!("\nIt did the same in {rest}.");
        }
    }
    diagnostics
}

fn diagnostic(tried: Tried, index: usize) -> Diagnostic {
    let finding = &tried.outcome.findings[index];
    let slot = tried.slot(finding.run);
    let (severity, code) = classify(finding.problem.kind);
    let span = tried.span_of(slot.element);
    let mut diagnostic =
        Diagnostic::new(severity, code, span, message(tried, finding)).with_pass(&slot.pass);

    for mark in ir::problem_marks(&tried.input.tree, &finding.problem, ir::Moment::Input) {
        let label = format!("in the source: {}", mark.label);
        diagnostic = diagnostic.with_related(tried.input.source.location(mark.span), label);
    }
    if diagnostic.related.is_empty() {
        let function = finding.problem.function.as_ref();
        let function = function.and_then(|it| tried.input.tree.function_named(it));
        let function = function.map(|it| tried.input.source.location(it.name_span()));
        if let Some(location) = tried
            .unit_location(tried.outcome[finding.run].unit)
            .or(function)
        {
            diagnostic = diagnostic.with_related(location, format!("`{}` ran here", slot.pass));
        }
    }
    diagnostic.related.extend(deaths::victim(tried, index));

    if finding.problem.kind == ProblemKind::MemoryssaNotPreserved && slot.role == Role::Written {
        let fix = |element| pipeline::own_loop_adaptor(tried.snapshot, tried.pipeline, element);
        diagnostic.fixes.extend(slot.element.and_then(fix));
    }
    if tried.is_final() {
        let title = format!("Show the IR before and after {}", slot.pass);
        diagnostic.fixes.push(show(tried, title, Some(index)));
    }
    diagnostic
        .fixes
        .extend(investigate::fault_actions(tried, Some(index)));
    diagnostic
}

pub(super) fn show(tried: Tried, title: String, finding: Option<usize>) -> CodeAction {
    let finding = FindingRef {
        pipeline: tried.pipeline,
        input: tried.input_index,
        finding,
    };
    CodeAction::command(ActionKind::Show, title, Command::ShowFinding(finding))
}

fn classify(kind: ProblemKind) -> (Severity, Code) {
    match kind {
        ProblemKind::Dominance => (Severity::Error, Code::Dominance),
        ProblemKind::Verifier => (Severity::Error, Code::Verifier),
        ProblemKind::DebugInfo => (Severity::Warning, Code::Verifier),
        ProblemKind::Lcssa | ProblemKind::LoopForm => (Severity::Error, Code::Lcssa),
        ProblemKind::OtherLoopForm => (Severity::Warning, Code::Lcssa),
        ProblemKind::StaleAnalysis => (Severity::Error, Code::StaleAnalysis),
        ProblemKind::FalseClaim => (Severity::Warning, Code::StaleAnalysis),
        ProblemKind::UnreportedChange => (Severity::Warning, Code::UnreportedChange),
        ProblemKind::UnreportedDetail => (Severity::Information, Code::UnreportedChange),
        ProblemKind::MemoryssaNotPreserved => (Severity::Error, Code::MemoryssaNotPreserved),
    }
}

fn message(tried: Tried, finding: &Finding) -> String {
    let problem = &finding.problem;
    let pass = tried.culprit(finding.run);
    let unit = tried.unit_name(tried.outcome[finding.run].unit);
    let place = problem.function.clone().unwrap_or(unit);
    let detail = problem.detail.trim_end();
    let value = |index: usize| name(problem.values.get(index));
    let use_block = problem.values.get(1).and_then(|it| it.block.as_ref());
    let in_block = use_block.map(|it| format!(" in {it}")).unwrap_or_default();
    match problem.kind {
        ProblemKind::Dominance => format!(
            "{pass} broke dominance in {place}: {} no longer dominates its use{in_block}{}",
            value(0),
            quoted(problem)
        ),
        ProblemKind::Verifier => {
            format!(
                "{pass} made the IR of {place} invalid: {detail}{}",
                quoted(problem)
            )
        }
        ProblemKind::DebugInfo => {
            format!(
                "{pass} broke the debug info of {place}: {detail}{}",
                quoted(problem)
            )
        }
        ProblemKind::Lcssa => format!(
            "{pass} broke LCSSA form in {place}: {} is used{in_block}, outside the loop {}, \
             without a phi{}",
            value(0),
            value(2),
            quoted(problem)
        ),
        ProblemKind::LoopForm | ProblemKind::OtherLoopForm => format!(
            "{pass} broke loop-simplify form in {place}: the loop {} {detail}\n\
             The loop passes after it rely on that form.",
            value(0)
        ),
        ProblemKind::StaleAnalysis if is_unknown_to_the_pass(tried, finding) => format!(
            "{pass} kept a stale analysis of {place}: {} {detail}\n\
             LLVM's passes do not know a plugin's analysis, so check the `invalidate()` of its result.",
            analyses(problem)
        ),
        ProblemKind::StaleAnalysis => format!(
            "{pass} kept a stale analysis of {place}: {} {detail}\n\
             A pass must update an analysis that it preserves, or let it be invalidated.",
            analyses(problem)
        ),
        ProblemKind::FalseClaim => format!(
            "{pass} claimed to preserve the CFG analyses of {place}, but {detail}\n\
             None was cached here. In a pipeline that has computed one, it goes stale."
        ),
        ProblemKind::UnreportedChange | ProblemKind::UnreportedDetail => {
            format!("{pass} changed {place} and reported no change: it {detail}")
        }
        ProblemKind::MemoryssaNotPreserved => format!(
            "{pass} did not preserve MemorySSA in {place}, as every pass in `loop-mssa(…)` must\n\
             Run it in a `loop(…)` of its own."
        ),
    }
}

/// Whether one of LLVM's own passes kept an analysis that is not LLVM's.
fn is_unknown_to_the_pass(tried: Tried, finding: &Finding) -> bool {
    let pipeline = &tried.snapshot.pipelines[tried.pipeline];
    tried
        .snapshot
        .catalogue_of(pipeline)
        .is_some_and(|catalogue| {
            let mut passes = catalogue.passes.iter().filter(|it| it.plugin.is_none());
            let mut analyses = catalogue.analyses.iter().filter(|it| it.plugin.is_none());
            // A loop nest is handed to passes, and `require<…>` does not know it.
            let named = |name: &str| finding.problem.analyses.iter().any(|it| it == name);
            catalogue.passes.iter().any(|it| it.plugin.is_some())
                && passes.any(|it| it.name == tried.slot(finding.run).pass)
                && !analyses.any(|it| named(&it.name))
                && !named("loop-nest")
        })
}

fn analyses(problem: &Problem) -> String {
    listed(&problem.analyses, usize::MAX)
}

fn name(value: Option<&Value>) -> &str {
    let names = value
        .into_iter()
        .flat_map(|it| [it.name.as_str(), it.text.trim()]);
    names
        .into_iter()
        .find(|it| !it.is_empty())
        .unwrap_or("a value")
}

/// The instructions concerned as the pass left them, since the source may not have them.
fn quoted(problem: &Problem) -> String {
    let instructions = problem
        .values
        .iter()
        .filter(|it| it.kind == ValueKind::Instruction);
    let lines = instructions.filter_map(|it| it.text.trim().lines().next());
    lines.take(3).flat_map(|line| ["\n  ", line]).collect()
}
