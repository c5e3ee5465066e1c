//! What the runs of one element did to each analysis, tallied from the events and the verdicts.

use std::collections::{BTreeMap, BTreeSet};

use passlens_protocol::{
    AnalysisEvent, Cause, Dropped, Level, NameId, Outcome, ProblemKind, RunId, UnitId, Verdict,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use crate::run::passage::is_added;
use crate::run::wording::is_shown;

#[derive(Default)]
pub struct Effects {
    pub analyses: BTreeMap<NameId, Effect>,
    /// The subject's runs that lost or dropped something.
    pub losing_runs: BTreeSet<RunId>,
    /// The analyses that were dropped anywhere in the pipeline, which are those that matter to it.
    pub in_play: FxHashSet<NameId>,
}

#[derive(Default)]
pub struct Effect {
    pub computed: usize,
    /// A verdict kept it, or it was cached before a run of the legacy manager and after it.
    pub kept: bool,
    /// A verdict lost it, whether or not it was cached.
    pub lost: bool,
    /// The same by a pass that the user did not ask for.
    lost_to_added: bool,
    /// An audit found that it was kept although it no longer fits the IR.
    pub wrongly_kept: bool,
    pub drops: Vec<Loss>,
    /// How often, and for how long, it was computed again after those drops.
    pub again: (usize, u64),
    /// The part of `again` that gave the result that had been dropped.
    pub wasted: (usize, u64),
}

#[derive(Clone, Copy)]
pub struct Loss {
    /// The subject's run.
    pub run: RunId,
    /// The run inside it, or itself.
    pub by: RunId,
    pub cause: Cause,
    /// A loop pass did not claim this function analysis, which went when the adaptor ended.
    pub deferred: bool,
}

impl Effects {
    pub fn of(subject: &Subject) -> Self {
        let mut effects = Self::default();
        let unclaimed = effects.read_verdicts(subject);
        effects.read_events(subject, &unclaimed);
        let outcome = subject.tried.outcome;
        if outcome.verdicts.is_empty() {
            effects.read_survivors(subject);
        }
        effects.read_findings(subject);
        effects.analyses.retain(|&id, _| is_shown(outcome, id));
        // What an adaptor adds runs before it computes anything, so has no bearing on that.
        for effect in effects.analyses.values_mut() {
            effect.lost |= effect.lost_to_added && effect.computed == 0;
        }
        effects
    }

    /// Returns, for the adaptor around a loop pass and a function analysis, who lost it first.
    fn read_verdicts(&mut self, subject: &Subject) -> FxHashMap<(RunId, NameId), Loss> {
        let outcome = subject.tried.outcome;
        let mut unclaimed = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for &own in &subject.runs {
            for run in [own].into_iter().chain(outcome.descendants(own)) {
                let Some(verdict) = verdict(outcome, run) else {
                    continue;
                };
                if !verdict.lost.is_empty() && !verdict.all {
                    self.losing_runs.insert(own);
                }
                let adaptor = loop_adaptor(outcome, run);
                if let Some(adaptor) = adaptor.filter(|_| run == own) {
                    for &(id, cause) in &verdict.lost {
                        let loss = Loss {
                            run,
                            by: run,
                            cause,
                            deferred: true,
                        };
                        unclaimed.entry((adaptor, id)).or_insert(loss);
                    }
                }
                let id_of = |run: RunId| outcome[run].end().map(|it| it.verdict);
                let added = is_added(subject.tried.slot(run));
                if seen.insert((id_of(run), adaptor.map(id_of), added)) {
                    self.add_verdict(subject, verdict, adaptor, added);
                }
            }
        }
        unclaimed
    }

    /// A loop adaptor keeps some function analyses whatever its passes claim.
    fn add_verdict(
        &mut self,
        subject: &Subject,
        own: &Verdict,
        loop_adaptor: Option<RunId>,
        added: bool,
    ) {
        let outcome = subject.tried.outcome;
        let around = loop_adaptor.and_then(|it| verdict(outcome, it));
        let is_of_functions = |id: NameId| {
            let mut known = subject
                .tried
                .snapshot
                .llvm_of(subject.tried.invocation())
                .catalogue()
                .into_iter()
                .flat_map(|it| &it.analyses);
            known.any(|it| it.level == Level::Function && it.name == outcome[id])
        };
        for &id in &own.kept {
            self.analyses.entry(id).or_default().kept = true;
        }
        for &(id, _) in &own.lost {
            let effect = self.analyses.entry(id).or_default();
            match around.is_some_and(|it| it.kept.contains(&id)) && is_of_functions(id) {
                true => effect.kept = true,
                false if added => effect.lost_to_added = true,
                false => effect.lost = true,
            }
        }
    }

    fn read_events(&mut self, subject: &Subject, unclaimed: &FxHashMap<(RunId, NameId), Loss>) {
        let outcome = subject.tried.outcome;
        let mut missing: FxHashSet<(NameId, UnitId)> = FxHashSet::default();
        for event in &outcome.analysis_events {
            let (id, owner) = (event.analysis(), subject.owner(event.run()));
            match event {
                AnalysisEvent::Computed(computed) => {
                    if owner.is_some() {
                        self.analyses.entry(id).or_default().computed += 1;
                    }
                    if missing.remove(&(id, computed.unit)) {
                        let effect = self.analyses.entry(id).or_default();
                        let add =
                            |(count, nanos): (usize, u64)| (count + 1, nanos + computed.nanos);
                        effect.again = add(effect.again);
                        if computed.same_as_dropped_by.is_some() {
                            effect.wasted = add(effect.wasted);
                        }
                    }
                }
                &AnalysisEvent::Dropped(Dropped {
                    run: by,
                    unit,
                    cause,
                    ..
                }) => {
                    self.in_play.insert(id);
                    let own = owner.map(|it| Loss {
                        run: subject.runs[it],
                        by,
                        cause,
                        deferred: false,
                    });
                    if let Some(loss) = own.or_else(|| unclaimed.get(&(by, id)).copied()) {
                        self.analyses.entry(id).or_default().drops.push(loss);
                        self.losing_runs
                            .extend(is_shown(outcome, id).then_some(loss.run));
                        missing.insert((id, unit));
                    }
                }
            }
        }
    }

    fn read_findings(&mut self, subject: &Subject) {
        let outcome = subject.tried.outcome;
        let own = outcome.findings.iter().filter(|it| {
            let kinds = [ProblemKind::StaleAnalysis, ProblemKind::FalseClaim];
            kinds.contains(&it.problem.kind) && subject.owner(it.run).is_some()
        });
        for name in own.flat_map(|it| &it.problem.analyses) {
            if let Some(index) = outcome.names.iter().position(|it| it == name) {
                let effect = self.analyses.entry(NameId(index as u32)).or_default();
                effect.wrongly_kept = true;
            }
        }
    }

    /// The legacy manager gives no verdicts, but what it held before a run and did not drop is kept.
    fn read_survivors(&mut self, subject: &Subject) {
        let outcome = subject.tried.outcome;
        let mut events = outcome.analysis_events.iter().peekable();
        let mut cached = FxHashSet::default();
        for &run in &subject.runs {
            while let Some(event) = events.next_if(|it| it.run() < run) {
                match event {
                    AnalysisEvent::Computed(it) => cached.insert((it.analysis, it.unit)),
                    AnalysisEvent::Dropped(it) => cached.remove(&(it.analysis, it.unit)),
                };
            }
            for &(id, _) in &cached {
                self.analyses.entry(id).or_default().kept = true;
            }
        }
    }
}

fn verdict(outcome: &Outcome, run: RunId) -> Option<&Verdict> {
    Some(&outcome[outcome[run].end()?.verdict?])
}

/// The function-level run around a run on a loop or a SCoP.
fn loop_adaptor(outcome: &Outcome, run: RunId) -> Option<RunId> {
    let is_on_loop = |run: RunId| {
        matches!(
            outcome[outcome[run].unit].level,
            Level::Loop | Level::LoopNest | Level::Other
        )
    };
    let mut around = std::iter::successors(outcome[run].parent, |&it| outcome[it].parent);
    is_on_loop(run).then(|| around.find(|&it| !is_on_loop(it)))?
}
