//! Inlay hints that show what each pass of a pipeline did, and which adaptors and passes LLVM adds.

use passlens_protocol::{IrLevel, Outcome, PassRun};
use passlens_syntax::{PipelineSpelling, Span};

use super::context::{PipelineContext, pipelines_at};
use crate::trace::{PassElement, is_added};
use crate::wording::counted;
use crate::{Freshness, HintKind, InlayHint, Markdown, PipelineSnapshot, Snapshot};

/// What one element of a pipeline did, summed over all its runs on all inputs.
#[derive(Clone, Default)]
pub(super) struct ElementStats {
    pub runs: u32,
    pub skipped: u32,
    pub changed: u32,
    pub instruction_delta: i64,
    pub printed: bool,
    /// How many runs of `implicit_passes` changed the IR.
    pub implicit_changes: u32,
    /// The passes that LLVM runs for this element although the pipeline does not name them.
    pub implicit_passes: Vec<String>,
}

impl ElementStats {
    /// Returns one entry for each element of the pipeline, or for each pass of a legacy pipeline.
    pub fn of_elements(snapshot: &Snapshot, pipeline: usize) -> Vec<ElementStats> {
        let count = PassElement::all_in(snapshot, pipeline).count();
        let mut all_stats = vec![ElementStats::default(); count];
        for outcome in current_outcomes(&snapshot.pipelines[pipeline]) {
            let element = |run: &PassRun| {
                let element = outcome[run.pass].element? as usize;
                (element < count).then_some(element)
            };
            for run in &outcome.runs {
                if let Some(element) = element(run) {
                    all_stats[element].add(run, outcome);
                }
            }
            let printing_runs = outcome.printed.iter().filter_map(|it| it.run);
            for element in printing_runs.filter_map(|it| element(&outcome[it])) {
                all_stats[element].printed = true;
            }
        }
        all_stats
    }

    fn add(&mut self, run: &PassRun, outcome: &Outcome) {
        let instance = &outcome[run.pass];
        let is_written = !is_added(instance);
        // A run nested in another run of the same element is already counted with the outer one.
        let parent = instance
            .parent
            .map(|it| &outcome[it])
            .filter(|it| it.element == instance.element && !is_added(it));
        if parent.is_some_and(|it| is_written || !it.adaptor) {
            return;
        }
        if is_written {
            self.runs += u32::from(!run.skipped());
            self.skipped += u32::from(run.skipped());
            self.changed += u32::from(run.changed());
            self.instruction_delta += run.end().map_or(0, |it| i64::from(it.instruction_delta));
        } else if !instance.adaptor {
            self.implicit_changes += u32::from(run.changed());
            if !self.implicit_passes.contains(&instance.pass) {
                self.implicit_passes.push(instance.pass.clone());
            }
        }
    }

    fn hint(&self, offset: u32) -> InlayHint {
        let label = match (self.runs, self.changed, self.instruction_delta) {
            (0, ..) if self.skipped > 0 => "skipped".to_owned(),
            (0, ..) => "not run".to_owned(),
            (_, 0, _) => "no change".to_owned(),
            (.., 0) => "changed".to_owned(),
            (.., instruction_delta @ (1 | -1)) => format!("{instruction_delta:+} instruction"),
            (.., instruction_delta) => format!("{instruction_delta:+} instructions"),
        };
        let mut tooltip = Markdown::new();
        tooltip.text(&match (self.runs, self.changed) {
            (0, _) => "This pass did not run on any IR unit.".to_owned(),
            (runs, changed) => format!(
                "This pass reported a change in {changed} of {}. The number of instructions {}.",
                counted(runs as usize, "run"),
                match self.instruction_delta {
                    0 => "stayed the same".to_owned(),
                    instruction_delta => format!("changed by {instruction_delta:+}"),
                }
            ),
        });
        InlayHint {
            tooltip: Some(tooltip),
            space_before: true,
            ..InlayHint::new(HintKind::PassEffects, offset, label)
        }
    }
}

pub(super) fn inlay_hints(snapshot: &Snapshot, visible: Span) -> Vec<InlayHint> {
    let mut hints = Vec::new();
    for index in pipelines_at(snapshot, visible) {
        let pipeline = &snapshot.pipelines[index];
        let Some(cx) = PipelineContext::of(snapshot, pipeline) else {
            continue;
        };
        let has_ended =
            current_outcomes(pipeline).any(|it| it.end.is_some() && !it.runs.is_empty());
        let all_stats = has_ended.then(|| ElementStats::of_elements(snapshot, index));
        let all_stats = all_stats.unwrap_or_default();
        match pipeline.invocation.spelling {
            PipelineSpelling::Absent => {
                let passes = PassElement::all_in(snapshot, index).filter(|it| it.is_legacy());
                for (pass, stats) in passes.zip(&all_stats).filter(|it| it.0.is_meant_to_run()) {
                    hints.extend(of_legacy_pass(pass.span(), stats));
                }
            }
            _ => of_elements(&cx, &all_stats, &mut hints),
        }
    }
    hints
}

fn of_elements(cx: &PipelineContext, all_stats: &[ElementStats], hints: &mut Vec<InlayHint>) {
    let (pipeline, nesting) = (cx.pipeline, &cx.nesting);
    let (Some(first), Some(last)) = (pipeline.elements.first(), pipeline.children(None).last())
    else {
        return;
    };
    open(&nesting.top, first.span.start, hints);
    for id in pipeline.ids() {
        let (element, inferred) = (&pipeline[id], &nesting[id].inferred);
        // LLVM infers no adaptor around a written one, so a missing one is an error, not a hint.
        if let Some(brackets) = element.brackets {
            let is_loop_adaptor =
                element.name().starts_with("loop") && nesting[id].level == Some(IrLevel::Function);
            hints.extend(is_loop_adaptor.then(|| loop_simplify_hint(brackets.open.end)));
            continue;
        }
        open(inferred, element.span.start, hints);
        hints.extend(
            all_stats
                .get(id as usize)
                .map(|it| it.hint(element.span.end)),
        );
        close(inferred, element.span.end, hints);
    }
    close(&nesting.top, pipeline[last].full_span.end, hints);
}

fn of_legacy_pass(flag: Span, stats: &ElementStats) -> impl Iterator<Item = InlayHint> {
    let scheduled = (!stats.implicit_passes.is_empty()).then(|| {
        let label = format!("+{} implicit", stats.implicit_passes.len());
        let names = stats.implicit_passes.join("`, `");
        let explanation = format!("The legacy pass manager also runs `{names}` for this pass.");
        implicit_hint(flag.start, &label, &explanation)
    });
    scheduled.into_iter().chain([stats.hint(flag.end)])
}

fn open(adaptors: &[&str], offset: u32, hints: &mut Vec<InlayHint>) {
    if let Some(innermost) = adaptors.last() {
        let label = adaptors.join("(") + "(";
        hints.push(InlayHint::new(HintKind::Nesting, offset, label));
        if innermost.starts_with("loop") {
            hints.push(loop_simplify_hint(offset));
        }
    }
}

fn close(adaptors: &[&str], offset: u32, hints: &mut Vec<InlayHint>) {
    if !adaptors.is_empty() {
        let label = ")".repeat(adaptors.len());
        hints.push(InlayHint::new(HintKind::Nesting, offset, label));
    }
}

fn loop_simplify_hint(offset: u32) -> InlayHint {
    let explanation = "Every loop adaptor first runs `loop-simplify` and `lcssa` on the function.";
    implicit_hint(offset, "loop-simplify, lcssa,", explanation)
}

fn implicit_hint(offset: u32, label: &str, explanation: &str) -> InlayHint {
    let mut tooltip = Markdown::new();
    tooltip.prose(explanation);
    InlayHint {
        tooltip: Some(tooltip),
        space_after: true,
        ..InlayHint::new(HintKind::ImplicitPasses, offset, label)
    }
}

fn current_outcomes(pipeline: &PipelineSnapshot) -> impl Iterator<Item = &Outcome> {
    let pipeline_runs = pipeline.runs.iter();
    let pipeline_runs = pipeline_runs.filter(|it| it.freshness != Freshness::OutOfDate);
    pipeline_runs.filter_map(|it| it.outcome.as_deref())
}
