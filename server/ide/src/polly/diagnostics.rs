//! Marks each SCoP, each obstacle to one, and each SCoP that code generation lost or brought back.

use passlens_protocol::{Obstacle, RefusedLoop, RunId};
use passlens_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sighting::{Sighting, counts, is_on_document};
use super::{is_pollys, obstacle};
use crate::run::Tried;
use crate::run::wording::listed;
use crate::{Code, Diagnostic, Llvm, Location, Severity, Snapshot, ir};

pub fn all(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    for tried in Tried::everywhere(snapshot) {
        let first = all.len();
        all.extend(missing_headers(tried));
        all.extend(Sighting::all(tried).filter_map(lost));
        all.extend(Sighting::all(tried).filter_map(mark));
        if is_on_document(&tried) {
            all.extend(obstacles(tried));
        }
        (all[first..].iter_mut()).for_each(|it| it.provisional = tried.only.is_some());
    }
    all
}

fn pass_location(tried: Tried, run: RunId) -> Location {
    let span = tried.span_of(tried.slot(run).element);
    tried.snapshot.source.location(span)
}

fn missing_headers(tried: Tried) -> Option<Diagnostic> {
    let llvm = tried.snapshot.llvm_of(tried.invocation());
    let Llvm::Ready { ready, .. } = llvm else {
        return None;
    };
    let slot = tried.outcome.slots.iter().find(|it| is_pollys(it));
    let slot = slot.filter(|_| !ready.sees_scops)?;
    let message = format!(
        "Polly runs, but its SCoPs cannot be shown without its headers (on Debian or Ubuntu: \
         `apt install libpolly-{}-dev`)",
        llvm.major()?
    );
    let span = tried.span_of(slot.element);
    Some(Diagnostic::new(
        Severity::Information,
        Code::Toolchain,
        span,
        message,
    ))
}

fn mark(sighting: Sighting) -> Option<Diagnostic> {
    let (tried, scop) = (sighting.tried, sighting.scop);
    let name = format!("SCoP `{}` in {}", scop.region, scop.function);
    let detector = pass_location(tried, scop.run);
    let own_span = sighting.span().filter(|_| is_on_document(&tried));
    let Some((habitat, descent)) = sighting.habitat().zip(scop.descent) else {
        let message = format!("{name}: {}", sighting.summary());
        let span = own_span.or(is_on_document(&tried).then_some(detector.span))?;
        let label = format!("{} detected it", tried.pass_name(scop.run));
        let mark = Diagnostic::new(Severity::Hint, Code::Scop, span, message);
        return Some(mark.with_related(detector, label));
    };
    let mut message = format!(
        "{name} was detected again, in {habitat} of `{}`",
        tried.outcome[descent.scop].region
    );
    message.extend(sighting.cause_of_return().map(|it| format!("\n{it}.")));
    let span = own_span.unwrap_or(detector.span);
    let mut mark = Diagnostic::new(Severity::Information, Code::Scop, span, message);
    if let Some(run) = sighting.invalidator() {
        let label = format!("{} invalidated the analyses", tried.pass_name(run));
        mark = mark.with_related(pass_location(tried, run), label);
    }
    let label = format!("{} detected it", tried.pass_name(scop.run));
    Some(mark.with_related(detector, label))
}

fn lost(sighting: Sighting) -> Option<Diagnostic> {
    let (tried, scop, loss) = (sighting.tried, sighting.scop, sighting.loss()?);
    let message = format!(
        "The SCoP `{}` in {} was lost: {}",
        scop.region,
        scop.function,
        sighting.cause_of_loss()?
    );
    let span = pass_location(tried, loss.run).span;
    let mut diagnostic = Diagnostic::new(Severity::Information, Code::ScopLost, span, message)
        .with_pass(&tried.slot(loss.run).pass);
    let fault = loss.obstacle.as_ref().and_then(|it| fault_span(tried, it));
    let places = [
        (sighting.location(), "This SCoP was lost"),
        (
            Sighting::new(tried, loss.by).location(),
            "Code was generated for this one",
        ),
        (
            fault.map(|it| tried.input.source.location(it)),
            "Polly now refuses this",
        ),
    ];
    for (location, label) in places {
        if let Some(location) = location {
            diagnostic = diagnostic.with_related(location, label);
        }
    }
    Some(diagnostic)
}

/// A whole instruction, or a label.
pub fn fault_span(tried: Tried, obstacle: &Obstacle) -> Option<Span> {
    let (tree, place) = (&tried.input.tree, obstacle.at?);
    let head = ir::place_span(tree, place)?;
    let instruction = tree.function(place.function)?.statement_at(head.start);
    let instruction = instruction.filter(|_| place.instruction.is_some());
    Some(instruction.map_or(head, |it| it.span()))
}

/// What keeps an inner loop out keeps the loops around it out too, and is said once for all.
fn obstacles(tried: Tried) -> Vec<Diagnostic> {
    let mut groups: Vec<(Span, &Obstacle, Vec<&RefusedLoop>)> = Vec::new();
    let mut known = FxHashMap::default();
    let loops = tried.outcome.polly.refused_loops.iter();
    // A loop that an earlier detection took is marked as a SCoP, whatever later passes make of it.
    let scops = tried.outcome.polly.scops.iter();
    let taken = FxHashSet::from_iter(scops.flat_map(|it| &it.blocks));
    let loops = loops.filter(|it| !it.origin.is_some_and(|it| taken.contains(&it)));
    for refused in loops.filter(|it| counts(tried, it.run)) {
        for obstacle in &refused.obstacles {
            let header = || ir::place_span(&tried.input.tree, refused.origin?);
            let Some(span) = fault_span(tried, obstacle).or_else(header) else {
                continue;
            };
            let index = *known.entry((span, &obstacle.kind)).or_insert_with(|| {
                groups.push((span, obstacle, Vec::new()));
                groups.len() - 1
            });
            let loops = &mut groups[index].2;
            // Later detections, and copies of the loop, add nothing.
            let is_known = |it: &&RefusedLoop| it.run != refused.run || it.header == refused.header;
            if !loops.iter().any(is_known) {
                loops.push(refused);
            }
        }
    }
    let describe = |(span, obstacle, loops): (_, _, Vec<_>)| refusal(tried, span, obstacle, &loops);
    groups.into_iter().map(describe).collect()
}

fn refusal(tried: Tried, span: Span, obstacle: &Obstacle, loops: &[&RefusedLoop]) -> Diagnostic {
    let headers = listed(&Vec::from_iter(loops.iter().map(|it| &it.header)), 4);
    let (noun, verb) = match loops.len() {
        1 => ("loop", "is no SCoP"),
        _ => ("loops", "are no SCoP"),
    };
    let (function, reason) = (&loops[0].function, obstacle::reason(obstacle));
    let mut message = format!("The {noun} {headers} in {function} {verb}: {reason}");
    message.extend(obstacle::detail(obstacle).map(|it| format!("\n{it}")));
    let mut diagnostic = Diagnostic::new(Severity::Information, Code::NoScop, span, message);
    let headers = loops.iter().filter_map(|it| it.origin);
    for header in headers.filter_map(|it| ir::place_span(&tried.input.tree, it)) {
        if header != span {
            let location = tried.input.source.location(header);
            diagnostic = diagnostic.with_related(location, "The loop starts here");
        }
    }
    diagnostic
}
