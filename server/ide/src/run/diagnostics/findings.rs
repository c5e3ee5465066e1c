//! Reports each finding of an audit: which pass broke which rule, and where in the IR.

use passlens_protocol::{Finding, IrEntity, IrEntityKind, PassRole, Problem, ProblemKind};
use rustc_hash::FxHashMap;

use super::crashes;
use crate::run::investigate;
use crate::trace::{RunView, machine_details, machine_mark, machine_value};
use crate::wording::{counted, listed};
use crate::{Diagnostic, classify, ir, miscompile, pipeline};

/// A pass that breaks the same rule in many places is reported at most this often.
const MAX_ALIKE: usize = 5;
/// A message quotes at most this many lines of the machine verifier.
const MAX_QUOTED_LINES: usize = 4;

pub fn all(view: RunView) -> Vec<Diagnostic> {
    let mut alike: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, finding) in view.outcome.findings.iter().enumerate() {
        if is_shown(view, finding) && likely_cause(view, finding).is_none() {
            let instance = view.instance(finding.run);
            let key = (instance.element, &instance.pass, finding.problem.kind);
            alike.entry(key).or_default().push(index);
        }
    }
    let mut groups = Vec::from_iter(alike.into_values());
    groups.sort();
    let mut diagnostics = Vec::new();
    for group in groups {
        let shown = group.iter().take(MAX_ALIKE);
        diagnostics.extend(shown.map(|&index| diagnostic(view, index)));
        if let Some(last) = diagnostics.last_mut().filter(|_| group.len() > MAX_ALIKE) {
            let rest = counted(group.len() - MAX_ALIKE, "more place");
            last.message += &format!("\nIt did the same in {rest}.");
        }
    }
    diagnostics
}

/// Reports the findings of the optional audits. Their pass runs cannot be shown or reduced, since
/// they ran on a module with added locations or weights.
pub fn drops(view: RunView) -> Vec<Diagnostic> {
    let outcomes = view
        .run
        .drop_audits
        .iter()
        .filter(|_| view.only_function.is_none());
    let mut found = Vec::from_iter(outcomes.flat_map(|outcome| all(RunView { outcome, ..view })));
    found.iter_mut().for_each(|it| it.fixes.clear());
    found
}

fn is_shown(view: RunView, finding: &Finding) -> bool {
    let (_, code) = classify(finding.problem.kind);
    !view.is_superseded(finding.run) && !view.snapshot.disabled_audits.contains(&code)
}

/// A pass may miscompile a function only because it relied on what an earlier pass had broken.
/// Returns the index of that earlier finding, under which the miscompile is then listed.
fn likely_cause(view: RunView, finding: &Finding) -> Option<usize> {
    use ProblemKind::{Lcssa, LoopForm, Miscompile, StaleAnalysis};
    if finding.problem.kind != Miscompile {
        return None;
    }
    view.outcome.findings.iter().position(|earlier| {
        let function = &earlier.problem.function;
        matches!(earlier.problem.kind, StaleAnalysis | Lcssa | LoopForm)
            && earlier.run < finding.run
            && (function.is_none() || *function == finding.problem.function)
            && is_shown(view, earlier)
    })
}

fn diagnostic(view: RunView, index: usize) -> Diagnostic {
    let finding = &view.outcome.findings[index];
    let instance = view.instance(finding.run);
    let (severity, code) = classify(finding.problem.kind);
    let span = view.span_of(instance.element);
    let mut diagnostic =
        Diagnostic::new(severity, code, span, message(view, finding)).with_pass(&instance.pass);

    diagnostic.witness = finding.problem.witness.clone();
    let in_mir = view
        .input
        .mir
        .as_ref()
        .and_then(|mir| machine_mark(mir, view.input.text(), &finding.problem, |it| it.origin));
    let in_ir = || ir::problem_marks(&view.input.tree, &finding.problem, ir::IrVersion::Input);
    for mark in in_mir.map_or_else(in_ir, |it| vec![it]) {
        let label = format!("in the source: {}", mark.label);
        diagnostic = diagnostic.with_related(view.input.source.location(mark.span), label);
    }
    if diagnostic.related.is_empty() {
        let function = finding.problem.function.as_ref();
        let function = function.and_then(|it| view.input.tree.function_named(it));
        let function = function.map(|it| view.input.source.location(it.name_span()));
        if let Some(location) = view.unit_location(finding.run).or(function) {
            diagnostic = diagnostic.with_related(location, format!("`{}` ran here", instance.pass));
        }
    }
    diagnostic.related.extend(crashes::caused_by(view, index));
    let findings = view.outcome.findings.iter();
    for later in findings.filter(|it| likely_cause(view, it) == Some(index)) {
        let span = view.span_of(view.instance(later.run).element);
        let message = message(view, later);
        let headline = message.lines().next().unwrap_or_default();
        let label = format!("Perhaps as a result, {headline}");
        diagnostic = diagnostic.with_related(view.snapshot.source.location(span), label);
    }

    if finding.problem.kind == ProblemKind::MemoryssaNotPreserved
        && instance.role == PassRole::Written
    {
        let fix = |element| pipeline::split_loop_mssa_fix(view.snapshot, view.pipeline, element);
        diagnostic.fixes.extend(instance.element.and_then(fix));
    }
    let actions = investigate::fault_actions(view, Some(index));
    diagnostic.fixes.extend(actions);
    diagnostic
}

fn message(view: RunView, finding: &Finding) -> String {
    let problem = &finding.problem;
    let pass = view.blamed_pass(finding.run);
    let unit = view.unit_name_of(finding.run);
    let place = problem.function.clone().unwrap_or(unit);
    let detail = problem.detail.trim_end();
    let value = |index: usize| name(problem.values.get(index));
    let use_block = problem.values.get(1).and_then(|it| it.block.as_ref());
    let in_block = use_block.map(|it| format!(" in {it}")).unwrap_or_default();
    let quoted = quoted(problem);
    match problem.kind {
        ProblemKind::Dominance => format!(
            "{pass} broke dominance in {place}: {} no longer dominates its use{in_block}{quoted}",
            value(0)
        ),
        ProblemKind::Verifier => format!("{pass} made the IR of {place} invalid: {detail}{quoted}"),
        ProblemKind::MachineVerifier => {
            let value = machine_value(problem);
            let block = value.and_then(|it| it.block.as_ref());
            let in_block = block.map(|it| format!(" in {it}")).unwrap_or_default();
            let instruction = value.map(|it| it.text.clone()).filter(|it| !it.is_empty());
            let lines = instruction.into_iter().chain(machine_details(problem));
            let lines =
                String::from_iter(lines.take(MAX_QUOTED_LINES).map(|it| format!("\n  {it}")));
            let detail = detail.trim_end_matches(['!', '.']);
            format!("{pass} made the machine code of {place} invalid{in_block}: {detail}{lines}")
        }
        ProblemKind::DebugInfo => {
            format!("{pass} broke the debug info of {place}: {detail}{quoted}")
        }
        ProblemKind::Lcssa => format!(
            "{pass} broke LCSSA form in {place}: {} is used{in_block}, outside the loop {}, \
             without a phi{quoted}",
            value(0),
            value(2)
        ),
        ProblemKind::LoopForm | ProblemKind::OtherLoopForm => format!(
            "{pass} broke loop-simplify form in {place}: the loop {} {detail}\n\
             The loop passes after it rely on that form.",
            value(0)
        ),
        ProblemKind::StaleAnalysis => format!(
            "{pass} preserved a stale analysis of {place}: the cached {} {detail}\n{}",
            listed(&problem.analyses, usize::MAX),
            match is_unknown_to_the_pass(view, finding) {
                true =>
                    "LLVM's passes do not know a plugin's analysis, so check the \
                         `invalidate()` of its result.",
                false =>
                    "Update the analysis in the pass, or leave it out of the \
                          `PreservedAnalyses` that the pass returns.",
            }
        ),
        ProblemKind::CfgWronglyPreserved => format!(
            "{pass} preserved the CFG analyses of {place}, but {detail}\n\
             None was cached here, but a cached one would now be stale. Do not preserve \
             `CFGAnalyses` after changing the CFG."
        ),
        ProblemKind::UnreportedChange | ProblemKind::UnreportedDetail => {
            format!(
                "{pass} changed {place} and reported no change: it {detail}\n\
                 A pass that changes the IR must not return `PreservedAnalyses::all()`, or `false` \
                 under the legacy pass manager."
            )
        }
        ProblemKind::Miscompile => match &problem.witness {
            Some(witness) => miscompile::pass_message(&pass, witness),
            None => format!("{pass} miscompiled {place}"),
        },
        ProblemKind::DroppedLocation => format!(
            "{pass} dropped the debug location of {} in {place}{quoted}",
            instruction(problem)
        ),
        ProblemKind::MissingLocation => format!(
            "{pass} made {} in {place} without a debug location{quoted}",
            instruction(problem)
        ),
        ProblemKind::DroppedWeights => format!(
            "{pass} dropped the branch weights of {} in {place}{quoted}",
            instruction(problem)
        ),
        ProblemKind::MissingWeights => format!(
            "{pass} dropped branch weights in {place}: it removed an instruction that had some, and made {} without any{quoted}",
            instruction(problem)
        ),
        ProblemKind::WrongWeights => format!(
            "{pass} gave {} in {place} wrong branch weights: {detail}{quoted}",
            instruction(problem)
        ),
        ProblemKind::MemoryssaNotPreserved => format!(
            "{pass} did not preserve MemorySSA in {place}, as every pass in `loop-mssa(…)` must\n\
             Run it in a `loop(…)` of its own."
        ),
    }
}

/// Whether one of LLVM's own passes preserved an analysis that comes from a plugin.
fn is_unknown_to_the_pass(view: RunView, finding: &Finding) -> bool {
    let pipeline = &view.snapshot.pipelines[view.pipeline];
    let llvm_info = view.snapshot.llvm_info_of(pipeline);
    llvm_info.is_some_and(|llvm_info| {
        let mut passes = llvm_info.passes.iter().filter(|it| it.plugin.is_none());
        let mut analyses = llvm_info.analyses.iter().filter(|it| it.plugin.is_none());
        // `loop-nest` is LLVM's own, although it is not a registered analysis.
        let named = |name: &str| finding.problem.analyses.iter().any(|it| it == name);
        llvm_info.passes.iter().any(|it| it.plugin.is_some())
            && passes.any(|it| it.name == view.instance(finding.run).pass)
            && !analyses.any(|it| named(&it.name))
            && !named("loop-nest")
    })
}

fn name(value: Option<&IrEntity>) -> &str {
    let names = value.map_or(["", ""], |it| [it.name.as_str(), it.text.trim()]);
    let name = names.into_iter().find(|it| !it.is_empty());
    name.unwrap_or("a value")
}

/// Names the problem's instruction by its result, or else by its opcode and block.
fn instruction(problem: &Problem) -> String {
    match problem.values.first() {
        Some(IrEntity {
            name,
            text,
            block: Some(block),
            ..
        }) if name.is_empty() => {
            let mut words = text.split_whitespace().filter(|it| !it.ends_with("tail"));
            format!("the `{}` in {block}", words.next().unwrap_or_default())
        }
        value => name(value).to_owned(),
    }
}

/// Quotes the instructions concerned as the pass left them, since the source may not have them.
fn quoted(problem: &Problem) -> String {
    let values = problem.values.iter();
    let instructions = values.filter(|it| it.kind == IrEntityKind::Instruction);
    let lines = instructions.filter_map(|it| it.text.trim().lines().next());
    lines.take(3).flat_map(|line| ["\n  ", line]).collect()
}
