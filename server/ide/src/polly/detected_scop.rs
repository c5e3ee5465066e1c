//! A SCoP as one pass run detected it: where it is in the input, and what became of it.

use passlens_protocol::{
    AnalysisEvent, InvalidatedScop, IrPosition, Outcome, RunId, Scop, ScopId, ScopStep,
    ScopStructure, StepEnd,
};
use passlens_syntax::Span;

use super::passes::function_level_run;
use super::reject_reasons;
use crate::trace::RunView;
use crate::wording::counted;
use crate::{BlockGroup, Location, Snapshot, ir};

#[derive(Clone, Copy)]
pub struct DetectedScop<'s> {
    pub view: RunView<'s>,
    pub id: ScopId,
    pub scop: &'s Scop,
}

/// Whether to show Polly's events for a run. While a job is running, they can arrive before it.
pub fn is_run_shown(view: RunView, run: RunId) -> bool {
    run.index() < view.outcome.runs.len() && !view.is_superseded(run)
}

/// Whether the pipeline ran on the document itself, so that its places are in the document.
pub fn is_on_document(view: &RunView) -> bool {
    view.input.source.path == view.snapshot.source.path && view.invocation().upstream.is_empty()
}

/// Returns the SCoPs for a graph, from a job that only detected those of one function.
pub fn block_groups(outcome: &Outcome) -> Vec<BlockGroup> {
    let region = |scop: &Scop| BlockGroup {
        label: format!("SCoP {}", scop.region),
        blocks: Vec::from_iter(scop.blocks.iter().filter_map(|it| Some(it.block? as usize))),
    };
    outcome.polly.scops.iter().map(region).collect()
}

impl<'s> DetectedScop<'s> {
    pub fn all(view: RunView<'s>) -> impl Iterator<Item = Self> {
        let all = (0..view.outcome.polly.scops.len() as u32).map(ScopId);
        all.map(move |id| Self::new(view, id))
            .filter(move |it| is_run_shown(view, it.scop.run))
    }

    pub fn in_document(snapshot: &'s Snapshot) -> impl Iterator<Item = Self> {
        RunView::everywhere(snapshot)
            .filter(is_on_document)
            .flat_map(Self::all)
    }

    pub fn new(view: RunView<'s>, id: ScopId) -> Self {
        let scop = &view.outcome[id];
        Self { view, id, scop }
    }

    /// Returns the SCoP's entry block in the input. A SCoP in generated code has none, and takes
    /// that of the SCoP that it was generated from, or else its function.
    pub fn entry(self) -> Option<IrPosition> {
        let ancestor = || Self::new(self.view, self.scop.provenance?.scop).entry();
        let entry = self.scop.blocks.first().copied();
        ancestor().or(entry).or(self.scop.origin)
    }

    pub fn span(self) -> Option<Span> {
        ir::place_span(&self.view.input.tree, self.entry()?)
    }

    pub fn location(self) -> Option<Location> {
        Some(self.view.input.source.location(self.span()?))
    }

    pub fn shape(self) -> Option<&'s ScopStructure> {
        self.scop.model.as_ref()?.shape.as_ref()
    }

    /// Returns a phrase such as "2 statements, 3 loops deep".
    pub fn summary(self) -> String {
        match (&self.scop.model, self.shape()) {
            (_, Some(shape)) if shape.depth == 0 => {
                format!("{}, no loop", counted(shape.size, "statement"))
            }
            (_, Some(shape)) => format!(
                "{}, {} deep",
                counted(shape.size, "statement"),
                counted(shape.depth as usize, "loop")
            ),
            (Some(_), None) => "dismissed, as its assumptions can never hold".to_owned(),
            (None, None) => "Polly built no model of it".to_owned(),
        }
    }

    pub fn steps(self) -> impl Iterator<Item = (&'s ScopStep, &'s StepEnd)> {
        let steps = self.view.outcome.polly.steps.iter();
        let own = steps.filter(move |it| it.scop == Some(self.id));
        own.filter_map(|it| Some((it, it.end.as_ref()?)))
    }

    pub fn invalidation(self) -> Option<&'s InvalidatedScop> {
        let invalidations = &self.view.outcome.polly.invalidated;
        invalidations.iter().find(|it| it.scop == self.id)
    }

    /// Explains how code generation for another SCoP made this one invalid, if it did.
    pub fn why_invalidated(self) -> Option<String> {
        let invalidation = self.invalidation()?;
        let consequence = match &invalidation.reject_reason {
            Some(reject_reason) => reject_reasons::reason(reject_reason),
            None => "its assumptions can never hold".to_owned(),
        };
        Some(format!(
            "{} generated code for the SCoP `{}` first, after which {consequence}",
            self.view.pass_name(invalidation.run),
            self.view.outcome[invalidation.by].region,
        ))
    }

    /// Says whether the SCoP lies in the generated or the fallback version of an earlier SCoP.
    pub fn code_version(self) -> Option<&'static str> {
        let provenance = self.scop.provenance?;
        Some(match (provenance.generated, provenance.fallback) {
            (true, true) => "the generated and the fallback code",
            (true, false) => "the generated code",
            (false, _) => "the fallback code",
        })
    }

    /// Returns the function-level run that generated the code in which this SCoP lies.
    pub fn invalidator(self) -> Option<RunId> {
        let ancestor = Self::new(self.view, self.scop.provenance?.scop);
        let (step, _) = ancestor.steps().find(|(_, end)| end.generated)?;
        Some(function_level_run(self.view, step.run))
    }

    /// Explains why Polly looked for SCoPs again after code generation.
    pub fn why_detected_again(self) -> Option<String> {
        let (view, run) = (self.view, self.invalidator()?);
        let is_detection = |event: &AnalysisEvent| {
            let is_drop = matches!(event, AnalysisEvent::Invalidated(_));
            is_drop && &view.outcome[event.analysis()] == "polly-detect"
        };
        let (earlier, later) = (view.pass_name(run), view.pass_name(self.scop.run));
        Some(match view.outcome.events_of(run).any(is_detection) {
            true => format!(
                "{earlier} invalidated every function analysis, `polly-detect` among them, so \
                 {later} recomputed it"
            ),
            false => format!(
                "{earlier} invalidated every function analysis and kept no record of its SCoPs, \
                 so the next pass of Polly's, {later}, detected them afresh"
            ),
        })
    }
}
