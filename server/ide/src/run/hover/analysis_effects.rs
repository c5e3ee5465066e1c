//! Tallies what the runs of one pipeline element did to each analysis.

use std::collections::{BTreeMap, BTreeSet};

use passlens_protocol::{
    AnalysisEvent, AnalysisId, InvalidatedAnalysis, InvalidationCause, IrLevel, PreservedSet,
    ProblemKind, RunId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hovered::HoveredPass;
use crate::trace::analyses::is_shown;
use crate::trace::units::is_inside_function;
use crate::trace::{RunView, is_added};

#[derive(Default)]
pub struct AnalysisEffects {
    pub analyses: BTreeMap<AnalysisId, AnalysisEffect>,
    /// The element's runs that did not preserve every analysis.
    pub invalidating_runs: BTreeSet<RunId>,
    /// The analyses that any pass of the pipeline invalidated.
    pub ever_invalidated: FxHashSet<AnalysisId>,
}

#[derive(Default)]
pub struct AnalysisEffect {
    pub computed: usize,
    /// Some run preserved the analysis.
    pub preserved: bool,
    /// Some run did not preserve the analysis, whether or not it was cached.
    pub not_preserved: bool,
    /// A pass that LLVM added for the element did not preserve the analysis.
    not_preserved_by_added: bool,
    /// An audit found that the analysis was preserved although it no longer matches the IR.
    pub stale: bool,
    pub invalidations: Vec<Invalidation>,
    /// How often the analysis was recomputed after those invalidations.
    pub recomputed: usize,
    /// How many of those recomputations gave the same result as before.
    pub wasted: usize,
    pub wasted_nanos: u64,
}

/// One cached result that was invalidated.
pub struct Invalidation {
    /// The element's run that is responsible. The event may name a run inside or around it.
    pub run: RunId,
    pub event: InvalidatedAnalysis,
    /// A loop pass did not preserve this function analysis, which LLVM invalidated only when the
    /// loop adaptor ended.
    pub deferred: bool,
}

/// Maps a loop adaptor's run and an analysis to the first loop pass run that did not preserve it.
type Deferred = FxHashMap<(RunId, AnalysisId), (RunId, InvalidationCause)>;

impl AnalysisEffects {
    pub fn of(hovered: &HoveredPass) -> Self {
        let mut effects = Self::default();
        let deferred = effects.read_preserved_sets(hovered);
        effects.read_events(hovered, &deferred);
        let outcome = hovered.view.outcome;
        effects.read_findings(hovered);
        effects.analyses.retain(|&id, _| is_shown(outcome, id));
        // An adaptor runs its added passes first, so they cannot affect what it computes later.
        for effect in effects.analyses.values_mut() {
            effect.not_preserved |= effect.not_preserved_by_added && effect.computed == 0;
        }
        effects
    }

    fn on(&mut self, analysis: AnalysisId) -> &mut AnalysisEffect {
        self.analyses.entry(analysis).or_default()
    }

    fn read_preserved_sets(&mut self, hovered: &HoveredPass) -> Deferred {
        let (view, outcome) = (hovered.view, hovered.view.outcome);
        let set_id = |run: RunId| outcome[run].end()?.preserved;
        let mut deferred = Deferred::default();
        let mut seen = FxHashSet::default();
        for &own in &hovered.runs {
            for run in view.subtree(own) {
                let Some(id) = set_id(run) else {
                    continue;
                };
                let set = &outcome[id];
                if !set.invalidated.is_empty() && !set.all {
                    self.invalidating_runs.insert(own);
                }
                let adaptor = loop_adaptor(view, run);
                if let Some(adaptor) = adaptor.filter(|_| run == own) {
                    for &(analysis, cause) in &set.invalidated {
                        deferred.entry((adaptor, analysis)).or_insert((run, cause));
                    }
                }
                let (of_adaptor, added) = (adaptor.and_then(set_id), is_added(view.instance(run)));
                if seen.insert((id, of_adaptor, added)) {
                    self.add_preserved_set(view, set, of_adaptor.map(|it| &outcome[it]), added);
                }
            }
        }
        deferred
    }

    /// A loop adaptor preserves some function analyses whatever its passes return.
    fn add_preserved_set(
        &mut self,
        view: RunView,
        own: &PreservedSet,
        of_adaptor: Option<&PreservedSet>,
        added: bool,
    ) {
        let is_function_analysis = |id: AnalysisId| {
            let mut known = view
                .llvm()
                .llvm_info()
                .into_iter()
                .flat_map(|it| &it.analyses);
            known.any(|it| it.level == IrLevel::Function && it.name == view.outcome[id])
        };
        for &id in &own.preserved {
            self.on(id).preserved = true;
        }
        for &(id, _) in &own.invalidated {
            match of_adaptor.is_some_and(|it| it.preserved.contains(&id))
                && is_function_analysis(id)
            {
                true => self.on(id).preserved = true,
                false if added => self.on(id).not_preserved_by_added = true,
                false => self.on(id).not_preserved = true,
            }
        }
    }

    fn read_events(&mut self, hovered: &HoveredPass, deferred: &Deferred) {
        let outcome = hovered.view.outcome;
        let mut missing = FxHashSet::default();
        for event in &outcome.analysis_events {
            let (id, owner) = (event.analysis(), hovered.owner(event.run()));
            match *event {
                AnalysisEvent::Computed(computed) => {
                    if owner.is_some() {
                        self.on(id).computed += 1;
                    }
                    if missing.remove(&(id, computed.unit)) {
                        let effect = self.on(id);
                        effect.recomputed += 1;
                        if computed.needlessly_invalidated_by.is_some() {
                            effect.wasted += 1;
                            effect.wasted_nanos += computed.nanos;
                        }
                    }
                }
                AnalysisEvent::Invalidated(event) => {
                    self.ever_invalidated.insert(id);
                    let own = owner.map(|run| (run, event.cause));
                    let Some((run, cause)) = own.or(deferred.get(&(event.run, id)).copied()) else {
                        continue;
                    };
                    missing.insert((id, event.unit));
                    let (event, deferred) = (InvalidatedAnalysis { cause, ..event }, own.is_none());
                    self.on(id).invalidations.push(Invalidation {
                        run,
                        event,
                        deferred,
                    });
                    if is_shown(outcome, id) {
                        self.invalidating_runs.insert(run);
                    }
                }
                AnalysisEvent::Freed(_) => {}
            }
        }
    }

    fn read_findings(&mut self, hovered: &HoveredPass) {
        let outcome = hovered.view.outcome;
        let own = outcome.findings.iter().filter(|it| {
            let kinds = [ProblemKind::StaleAnalysis, ProblemKind::CfgWronglyPreserved];
            kinds.contains(&it.problem.kind) && hovered.contains(it.run)
        });
        for name in own.flat_map(|it| &it.problem.analyses) {
            if let Some(index) = outcome.analysis_names.iter().position(|it| it == name) {
                self.on(AnalysisId(index as u32)).stale = true;
            }
        }
    }
}

/// Returns the function-level run around a run on a loop or a SCoP.
fn loop_adaptor(view: RunView, run: RunId) -> Option<RunId> {
    let is_on_loop = |run: RunId| is_inside_function(view.unit(run));
    let mut around = std::iter::successors(Some(run), |&it| view.outcome[it].parent);
    is_on_loop(run).then(|| around.find(|&it| !is_on_loop(it)))?
}
