//! Marks each SCoP, each reason why a loop is in none, and each SCoP that code generation destroyed
//! or created.

use passlens_protocol::{RejectReason, RejectedLoop, RunId};
use passlens_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::detected_scop::{DetectedScop, is_on_document, is_run_shown};
use super::passes::is_polly_pass;
use super::reject_reasons;
use crate::trace::RunView;
use crate::wording::listed;
use crate::{Code, Diagnostic, Llvm, Location, Severity, Snapshot, ir};

pub fn all(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    for view in RunView::everywhere(snapshot) {
        let first = all.len();
        all.extend(missing_headers(view));
        all.extend(DetectedScop::all(view).filter_map(invalidated));
        all.extend(DetectedScop::all(view).filter_map(mark));
        if is_on_document(&view) {
            all.extend(rejections(view));
        }
        (all[first..].iter_mut()).for_each(|it| it.provisional = view.only_function.is_some());
    }
    all
}

fn pass_location(view: RunView, run: RunId) -> Location {
    let span = view.span_of(view.instance(run).element);
    view.snapshot.source.location(span)
}

fn missing_headers(view: RunView) -> Option<Diagnostic> {
    let llvm = view.llvm();
    let Llvm::Ready { ready, .. } = llvm else {
        return None;
    };
    let instance = view
        .outcome
        .pass_instances
        .iter()
        .find(|it| is_polly_pass(it));
    let instance = instance.filter(|_| !ready.sees_scops)?;
    let message = format!(
        "Polly runs, but its SCoPs cannot be shown without its headers (on Debian or Ubuntu: \
         `apt install libpolly-{}-dev`)",
        llvm.major()?
    );
    let span = view.span_of(instance.element);
    let (severity, code) = (Severity::Information, Code::Toolchain);
    Some(Diagnostic::new(severity, code, span, message))
}

fn mark(detected: DetectedScop) -> Option<Diagnostic> {
    let (view, scop) = (detected.view, detected.scop);
    let name = format!("SCoP `{}` in {}", scop.region, scop.function);
    let detector = pass_location(view, scop.run);
    let own_span = detected.span().filter(|_| is_on_document(&view));
    let Some((code_version, provenance)) = detected.code_version().zip(scop.provenance) else {
        let message = format!("{name}: {}", detected.summary());
        let span = own_span.or(is_on_document(&view).then_some(detector.span))?;
        let label = format!("{} detected it", view.pass_name(scop.run));
        let mark = Diagnostic::new(Severity::Hint, Code::Scop, span, message);
        return Some(mark.with_related(detector, label));
    };
    let mut message = format!(
        "{name} was detected again, in {code_version} of `{}`",
        view.outcome[provenance.scop].region
    );
    message.extend(detected.why_detected_again().map(|it| format!("\n{it}.")));
    let span = own_span.unwrap_or(detector.span);
    let mut mark = Diagnostic::new(Severity::Information, Code::Scop, span, message);
    if let Some(run) = detected.invalidator() {
        let label = format!("{} invalidated the analyses", view.pass_name(run));
        mark = mark.with_related(pass_location(view, run), label);
    }
    let label = format!("{} detected it", view.pass_name(scop.run));
    Some(mark.with_related(detector, label))
}

fn invalidated(detected: DetectedScop) -> Option<Diagnostic> {
    let (view, scop, invalidation) = (detected.view, detected.scop, detected.invalidation()?);
    let message = format!(
        "The SCoP `{}` in {} was lost: {}",
        scop.region,
        scop.function,
        detected.why_invalidated()?
    );
    let span = pass_location(view, invalidation.run).span;
    let mut diagnostic =
        Diagnostic::new(Severity::Information, Code::ScopInvalidated, span, message)
            .with_pass(&view.instance(invalidation.run).pass);
    let fault = invalidation
        .reject_reason
        .as_ref()
        .and_then(|it| rejected_span(view, it));
    let places = [
        (detected.location(), "This SCoP was lost"),
        (
            DetectedScop::new(view, invalidation.by).location(),
            "Code was generated for this one",
        ),
        (
            fault.map(|it| view.input.source.location(it)),
            "Polly now rejects this",
        ),
    ];
    for (location, label) in places {
        if let Some(location) = location {
            diagnostic = diagnostic.with_related(location, label);
        }
    }
    Some(diagnostic)
}

/// Returns the instruction or the block label that Polly rejected.
pub fn rejected_span(view: RunView, reject_reason: &RejectReason) -> Option<Span> {
    let (tree, place) = (&view.input.tree, reject_reason.at?);
    let head = ir::place_span(tree, place)?;
    let instruction = tree.function(place.function)?.statement_at(head.start);
    let instruction = instruction.filter(|_| place.instruction.is_some());
    Some(instruction.map_or(head, |it| it.span()))
}

/// A reason that rejects an inner loop rejects the loops around it too, and is reported once.
fn rejections(view: RunView) -> Vec<Diagnostic> {
    let mut groups: Vec<(Span, &RejectReason, Vec<&RejectedLoop>)> = Vec::new();
    let mut known = FxHashMap::default();
    let loops = view.outcome.polly.rejected_loops.iter();
    // A loop that any detection accepted is marked as a SCoP, even if a later one rejects it.
    let scops = view.outcome.polly.scops.iter();
    let taken = FxHashSet::from_iter(scops.flat_map(|it| &it.blocks));
    let loops = loops.filter(|it| !it.origin.is_some_and(|it| taken.contains(&it)));
    for refused in loops.filter(|it| is_run_shown(view, it.run)) {
        for reject_reason in &refused.reject_reasons {
            let header = || ir::place_span(&view.input.tree, refused.origin?);
            let Some(span) = rejected_span(view, reject_reason).or_else(header) else {
                continue;
            };
            let index = *known.entry((span, &reject_reason.kind)).or_insert_with(|| {
                groups.push((span, reject_reason, Vec::new()));
                groups.len() - 1
            });
            let loops = &mut groups[index].2;
            // Later detections and copies of the loop are not listed again.
            let is_known =
                |it: &&RejectedLoop| it.run != refused.run || it.header == refused.header;
            if !loops.iter().any(is_known) {
                loops.push(refused);
            }
        }
    }
    let describe =
        |(span, reject_reason, loops): (_, _, Vec<_>)| rejection(view, span, reject_reason, &loops);
    groups.into_iter().map(describe).collect()
}

fn rejection(
    view: RunView,
    span: Span,
    reject_reason: &RejectReason,
    loops: &[&RejectedLoop],
) -> Diagnostic {
    let headers = listed(&Vec::from_iter(loops.iter().map(|it| &it.header)), 4);
    let (noun, verb) = match loops.len() {
        1 => ("loop", "is not in a SCoP"),
        _ => ("loops", "are not in a SCoP"),
    };
    let (function, reason) = (&loops[0].function, reject_reasons::reason(reject_reason));
    let mut message = format!("The {noun} {headers} in {function} {verb}: {reason}");
    message.extend(reject_reasons::detail(reject_reason).map(|it| format!("\n{it}")));
    let mut diagnostic = Diagnostic::new(Severity::Information, Code::NoScop, span, message);
    let headers = loops.iter().filter_map(|it| it.origin);
    for header in headers.filter_map(|it| ir::place_span(&view.input.tree, it)) {
        if header != span {
            let location = view.input.source.location(header);
            diagnostic = diagnostic.with_related(location, "The loop starts here");
        }
    }
    diagnostic
}
