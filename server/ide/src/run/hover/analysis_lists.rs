//! Writes the hover's lists of preserved, invalidated, computed and recomputed analyses.

use passlens_protocol::{AnalysisId, InvalidationCause, Outcome, RunId};
use rustc_hash::FxHashSet;

use super::analysis_effects::{AnalysisEffect, AnalysisEffects, Invalidation};
use super::hovered::{HoveredPass, name_some};
use crate::Markdown;
use crate::trace::analyses::{explain_invalidation, invalidator, rank};
use crate::wording::{counted, duration, times};

/// A list shows at most this many entries, and folds the rest.
const MAX_SHOWN: usize = 8;
/// A list with at most this many names never folds.
const SHORT: usize = 5;

struct ListedAnalysis<'e> {
    name: &'e str,
    effect: &'e AnalysisEffect,
    /// The analysis is a main one, or this pipeline invalidates it somewhere.
    is_important: bool,
}

pub fn write_preserved_and_invalidated(
    content: &mut Markdown,
    hovered: &HoveredPass,
    effects: &AnalysisEffects,
) {
    let outcome = hovered.view.outcome;
    let those = |pick| entries(outcome, effects, pick);
    let ended = hovered.runs.iter().filter_map(|&it| outcome[it].end());
    let ended @ 1.. = ended.count() else {
        return;
    };
    write_differences(content, hovered, effects, ended);

    let stale = those(|it| it.stale);
    if !stale.is_empty() {
        content.paragraph().bold("Wrongly preserved").text(": ");
        content.codes(stale.iter().map(|it| it.name));
        content.text(" (no longer matches the IR after this pass)");
    }

    let preserved =
        those(|it| it.preserved && !it.stale && !it.not_preserved && it.invalidations.is_empty());
    let mut all = effects.analyses.values().flat_map(|it| &it.invalidations);
    let by_hand =
        !hovered.is_composite() && all.any(|it| it.event.cause == InvalidationCause::ByPass);
    let introduction = match (preserved.is_empty(), effects.invalidating_runs.is_empty()) {
        (false, _) if hovered.knows_only_cached() => " (of those cached): ",
        (true, _) if hovered.knows_only_cached() => ": none that was cached",
        (false, true) if !stale.is_empty() => " (all other analyses): ",
        (true, _) if !stale.is_empty() => ": no other analysis",
        (true, true) => ": all analyses",
        (true, false) => ": none",
        (false, true) => " (all analyses): ",
        (false, false) if by_hand => " (as returned; the pass also invalidates some itself): ",
        (false, false) => ": ",
    };
    content.paragraph().bold("Preserved").text(introduction);
    write_names(content, &preserved);

    let cached = those(|it| !it.invalidations.is_empty());
    let uncached = those(|it| it.not_preserved && !it.stale && it.invalidations.is_empty());
    content.paragraph().bold("Invalidated");
    if cached.is_empty() && uncached.is_empty() {
        content.text(": none");
    }
    match hovered.is_composite() {
        true => write_by_analysis(content, outcome, &cached),
        false => write_by_cause(content, hovered, effects, &cached),
    }
    if !uncached.is_empty() {
        content.item().text("Not preserved, but was not cached: ");
        write_names(content, &uncached);
    }
}

/// Lists what the runs computed, and what was recomputed because they invalidated it.
pub fn write_computed(content: &mut Markdown, outcome: &Outcome, effects: &AnalysisEffects) {
    let computed = entries(outcome, effects, |it| it.computed > 0);
    if !computed.is_empty() {
        content.paragraph().bold("Computed").text(": ");
        write_names(content, &computed);
    }
    let recomputed = entries(outcome, effects, |it| it.recomputed > 0);
    if !recomputed.is_empty() {
        content.paragraph().bold("Recomputed");
        content.text(" after being invalidated here");
    }
    content.items(
        &recomputed,
        MAX_SHOWN,
        |content, ListedAnalysis { name, effect, .. }| {
            content.code(name).text(" ").text(&times(effect.recomputed));
            let how_often = match effect.wasted {
                0 => return,
                all if all == effect.recomputed => String::new(),
                some => format!(" {}", times(some)),
            };
            content.text(&format!(",{how_often} with the same result as before"));
            content.text(&format!(", which wasted {}", duration(effect.wasted_nanos)));
        },
    );
}

/// Returns the analyses that `pick` accepts, with the important ones first.
fn entries<'e>(
    outcome: &'e Outcome,
    effects: &'e AnalysisEffects,
    pick: fn(&AnalysisEffect) -> bool,
) -> Vec<ListedAnalysis<'e>> {
    let entry = |(&id, effect): (&AnalysisId, &'e AnalysisEffect)| ListedAnalysis {
        name: &outcome[id],
        effect,
        is_important: rank(&outcome[id]) < usize::MAX || effects.ever_invalidated.contains(&id),
    };
    let mut entries = Vec::from_iter(effects.analyses.iter().filter(|it| pick(it.1)).map(entry));
    entries.sort_by_key(|it| (rank(it.name), !it.is_important, it.name));
    entries
}

/// A long list folds after its important analyses, or after the first few if it has none.
fn write_names(content: &mut Markdown, entries: &[ListedAnalysis]) {
    let shown = match entries.iter().filter(|it| it.is_important).count() {
        important @ 1.. if entries.len() > SHORT => important.min(MAX_SHOWN),
        _ => entries.len().min(SHORT),
    };
    let mut names = entries.iter().map(|it| it.name);
    content.codes(names.by_ref().take(shown));
    if names.len() > 0 {
        content.fold(
            &format!("{} more", names.len()),
            Markdown::new().codes(names),
        );
    }
}

/// Says which runs the lists describe, if the other runs preserved everything.
fn write_differences(
    content: &mut Markdown,
    hovered: &HoveredPass,
    effects: &AnalysisEffects,
    ended: usize,
) {
    let runs = &effects.invalidating_runs;
    if runs.is_empty() || runs.len() >= ended || hovered.is_composite() {
        return;
    }
    content.paragraph().bold("The runs differ").text(&format!(
        ": {} of {ended} preserved every analysis. The lists below are for the {}",
        ended - runs.len(),
        counted(runs.len(), "run")
    ));
    let changed = |run: &&RunId| hovered.view.outcome[**run].changed();
    match hovered.runs.iter().filter(changed).eq(runs) {
        true => _ = content.text(&format!(" that changed the {}", hovered.code())),
        false => name_some(content.text(" on "), &hovered.units(runs.iter().copied())),
    }
    content.text(".");
}

/// Analyses that were invalidated for the same reason in the same runs share a line.
fn write_by_cause(
    content: &mut Markdown,
    hovered: &HoveredPass,
    effects: &AnalysisEffects,
    cached: &[ListedAnalysis],
) {
    let reason = |it: &Invalidation| (it.event.cause, it.deferred);
    let mut lines: Vec<(&Invalidation, Vec<_>, Vec<&str>)> = Vec::new();
    for &ListedAnalysis { name, effect, .. } in cached {
        for first in distinct_by(&effect.invalidations, reason) {
            let alike = |it: &&Invalidation| reason(it) == reason(first);
            let mut runs =
                Vec::from_iter(effect.invalidations.iter().filter(alike).map(|it| it.run));
            runs.dedup();
            match lines.iter_mut().find(|it| alike(&it.0) && it.1 == runs) {
                Some((.., names)) => names.push(name),
                None => lines.push((first, runs, vec![name])),
            }
        }
    }
    content.items(&lines, MAX_SHOWN, |content, (first, runs, names)| {
        content.text("Was cached: ").codes(names).text(" (");
        content.prose(&explain_invalidation(hovered.view.outcome, &first.event));
        if first.deferred {
            content.text("; invalidated when the adaptor ended");
        }
        let units = || hovered.units(runs.iter().copied());
        match runs.len() {
            count if count == effects.invalidating_runs.len() => {}
            1 | 2 => name_some(content.text("; only on "), &units()),
            count => _ = content.text(&format!("; in {count} runs")),
        }
        content.text(")");
    });
}

fn write_by_analysis(content: &mut Markdown, outcome: &Outcome, cached: &[ListedAnalysis]) {
    let pass = |it: &Invalidation| invalidator(outcome, &it.event);
    content.items(
        cached,
        MAX_SHOWN,
        |content, ListedAnalysis { name, effect, .. }| {
            let all = &effect.invalidations;
            content.code(name).text(" was cached, and invalidated ");
            content.text(&times(all.len())).text(" by ");
            name_some(content, &Vec::from_iter(distinct_by(all, pass).map(pass)));
        },
    );
}

/// Returns the first invalidation with each key.
fn distinct_by<K: Eq + std::hash::Hash>(
    all: &[Invalidation],
    key: impl Fn(&Invalidation) -> K,
) -> impl Iterator<Item = &Invalidation> {
    let mut seen = FxHashSet::default();
    all.iter().filter(move |it| seen.insert(key(it)))
}
