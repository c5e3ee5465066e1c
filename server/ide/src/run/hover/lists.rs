//! The lists of analyses: computed, preserved, invalidated, and computed again.

use passlens_protocol::{Cause, NameId, Outcome};

use super::effects::{Effect, Effects, Loss};
use super::{Subject, name_some};
use crate::Markdown;
use crate::run::wording::{MAIN, counted, duration, times};

/// A list shows no more than this before it folds.
const MAX_SHOWN: usize = 8;
/// A list of no more names than this never folds.
const SHORT: usize = 5;

struct Entry<'e> {
    name: &'e str,
    effect: &'e Effect,
    /// It is a main analysis, or one that this pipeline drops somewhere.
    matters: bool,
}

/// What was preserved and what was invalidated.
pub fn verdicts(content: &mut Markdown, subject: &Subject, effects: &Effects) {
    let outcome = subject.tried.outcome;
    let those = |pick| entries(outcome, effects, pick);
    let ended = subject
        .runs
        .iter()
        .filter_map(|&it| outcome[it].end())
        .count();
    if ended == 0 {
        return;
    }
    differences(content, subject, effects, ended);

    let stale = those(|it| it.wrongly_kept);
    if !stale.is_empty() {
        content.paragraph().bold("Wrongly preserved").text(": ");
        content.codes(stale.iter().map(|it| it.name));
        content.text(" (kept, but stale after this pass)");
    }

    let preserved = those(|it| it.kept && !it.wrongly_kept && !it.lost && it.drops.is_empty());
    let mut losses = effects.analyses.values().flat_map(|it| &it.drops);
    let drops_itself = !subject.is_composite() && losses.any(|it| it.cause == Cause::ByPass);
    let introduction = match (preserved.is_empty(), effects.losing_runs.is_empty()) {
        (false, _) if subject.passage.is_legacy() => " (of those cached): ",
        (true, _) if subject.passage.is_legacy() => ": none that was cached",
        (false, true) if !stale.is_empty() => " (all other analyses): ",
        (true, _) if !stale.is_empty() => ": no other analysis",
        (true, true) => ": all analyses",
        (true, false) => ": none",
        (false, true) => " (all analyses): ",
        (false, false) if drops_itself => " (by its report, but it also drops analyses itself): ",
        (false, false) => ": ",
    };
    content.paragraph().bold("Preserved").text(introduction);
    names(content, &preserved);

    let dropped = those(|it| !it.drops.is_empty());
    let uncached = those(|it| it.lost && !it.wrongly_kept && it.drops.is_empty());
    content.paragraph().bold("Invalidated");
    if dropped.is_empty() && uncached.is_empty() {
        content.text(": none");
    }
    match subject.is_composite() {
        true => drops_by_analysis(content, subject, &dropped),
        false => drops_by_cause(content, subject, effects, &dropped),
    }
    if !uncached.is_empty() {
        content
            .item()
            .text("Not cached, and would have been dropped: ");
        names(content, &uncached);
    }
}

/// What the runs computed, and what was computed again because they dropped it.
pub fn costs(content: &mut Markdown, outcome: &Outcome, effects: &Effects) {
    let computed = entries(outcome, effects, |it| it.computed > 0);
    if !computed.is_empty() {
        content.paragraph().bold("Computed").text(": ");
        names(content, &computed);
    }
    recomputed(content, &entries(outcome, effects, |it| it.again.0 > 0));
}

pub fn write_cause(content: &mut Markdown, outcome: &Outcome, cause: Cause) {
    match cause {
        Cause::NotClaimed => content.text("not claimed"),
        Cause::Dependency(id) => content.text("lost with its dependency ").code(&outcome[id]),
        Cause::ByPass => content.text("dropped by the pass itself"),
        Cause::ClearedWithUnit => content.text("cleared with its unit"),
        Cause::ClearedWithProxy => content.text("cleared with the proxy to its analysis manager"),
        Cause::Unknown => content.text("LLVM does not tell why"),
    };
}

/// Those that matter come first.
fn entries<'e>(
    outcome: &'e Outcome,
    effects: &'e Effects,
    pick: fn(&Effect) -> bool,
) -> Vec<Entry<'e>> {
    let main = |name: &str| MAIN.iter().position(|it| *it == name);
    let entry = |(&id, effect): (&NameId, &'e Effect)| Entry {
        name: &outcome[id],
        effect,
        matters: main(&outcome[id]).is_some() || effects.in_play.contains(&id),
    };
    let mut entries = Vec::from_iter(effects.analyses.iter().filter(|it| pick(it.1)).map(entry));
    entries.sort_by_key(|it| (main(it.name).unwrap_or(MAIN.len()), !it.matters, it.name));
    entries
}

/// A long list folds after the analyses that matter.
fn names(content: &mut Markdown, entries: &[Entry]) {
    let all = Vec::from_iter(entries.iter().map(|it| it.name));
    let mattering = entries
        .iter()
        .take(MAX_SHOWN)
        .filter(|it| it.matters)
        .count();
    let (first, rest) = all.split_at(if all.len() <= SHORT {
        all.len()
    } else {
        mattering
    });
    match first {
        [] if !rest.is_empty() => content.text("only minor analyses"),
        _ => content.codes(first),
    };
    if !rest.is_empty() {
        content.fold(&counted(rest.len(), "other"), Markdown::new().codes(rest));
    }
}

fn differences(content: &mut Markdown, subject: &Subject, effects: &Effects, ended: usize) {
    let losing = effects.losing_runs.len();
    if losing == 0 || losing >= ended || subject.is_composite() {
        return;
    }
    content.paragraph().bold("The runs differ").text(&format!(
        ": {} of {ended} kept every analysis. What follows is of the {}",
        ended - losing,
        counted(losing, "run")
    ));
    let changed = subject
        .runs
        .iter()
        .filter(|&&it| subject.tried.outcome[it].changed());
    if changed.eq(&effects.losing_runs) {
        content.text(" that changed the IR");
    } else {
        content.text(" on ");
        name_some(content, &subject.units(effects.losing_runs.iter().copied()));
    }
    content.text(".");
}

/// Analyses that went for the same reason in the same runs share a line.
fn drops_by_cause(content: &mut Markdown, subject: &Subject, effects: &Effects, dropped: &[Entry]) {
    let outcome = subject.tried.outcome;
    let mut lines: Vec<(_, Vec<&str>)> = Vec::new();
    for &Entry { name, effect, .. } in dropped {
        let reason = |it: &Loss| (it.cause, it.deferred);
        let mut reasons = Vec::new();
        for reason in effect.drops.iter().map(reason) {
            reasons.extend((!reasons.contains(&reason)).then_some(reason));
        }
        for why in reasons {
            let mut runs = Vec::from_iter(
                effect
                    .drops
                    .iter()
                    .filter(|it| reason(it) == why)
                    .map(|it| it.run),
            );
            runs.dedup();
            match lines
                .iter_mut()
                .find(|((other, on), _)| (other, on) == (&why, &runs))
            {
                Some((_, names)) => names.push(name),
                None => lines.push(((why, runs), vec![name])),
            }
        }
    }
    items(
        content,
        &lines,
        |content, (((cause, deferred), runs), names)| {
            content
                .text("Was cached and was dropped: ")
                .codes(names)
                .text(" (");
            write_cause(content, outcome, *cause);
            content.text(if *deferred {
                ", gone when the adaptor ended"
            } else {
                ""
            });
            match runs.len() {
                count if count == effects.losing_runs.len() => {}
                1 | 2 => name_some(
                    content.text("; only on "),
                    &subject.units(runs.iter().copied()),
                ),
                count => _ = content.text(&format!("; in {}", counted(count, "run"))),
            }
            content.text(")");
        },
    );
}

fn drops_by_analysis(content: &mut Markdown, subject: &Subject, dropped: &[Entry]) {
    let tried = subject.tried;
    items(content, dropped, |content, Entry { name, effect, .. }| {
        let mut passes: Vec<&str> = Vec::new();
        for pass in effect
            .drops
            .iter()
            .map(|it| tried.slot(it.by).pass.as_str())
        {
            passes.extend((!passes.contains(&pass)).then_some(pass));
        }
        content.code(name).text(" was cached and was dropped ");
        content.text(&times(effect.drops.len())).text(", by ");
        name_some(content, &passes);
    });
}

/// What the drops cost, and how much of that was for nothing.
fn recomputed(content: &mut Markdown, again: &[Entry]) {
    if again.is_empty() {
        return;
    }
    content
        .paragraph()
        .bold("Recomputed")
        .text(" after being dropped here");
    items(content, again, |content, Entry { name, effect, .. }| {
        content
            .code(name)
            .text(&format!(" {}", times(effect.again.0)));
        if let (count @ 1.., nanos) = effect.wasted {
            let (count, time) = (times(count), duration(nanos));
            content.text(&format!(
                ". Waste: the result was the same {count}, which took {time}"
            ));
        }
    });
}

/// A list whose items fold after the first few.
fn items<T>(content: &mut Markdown, all: &[T], write: impl Fn(&mut Markdown, &T)) {
    let (first, rest) = all.split_at(MAX_SHOWN.min(all.len()));
    let mut folded = Markdown::new();
    first.iter().for_each(|it| write(content.item(), it));
    rest.iter().for_each(|it| write(folded.item(), it));
    if !rest.is_empty() {
        content.fold(&format!("{} more", rest.len()), &folded);
    }
}
