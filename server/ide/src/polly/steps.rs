//! Describes what each of Polly's SCoP passes (LLVM 19) or phases (LLVM 22) did to each SCoP.

use passlens_protocol::{Outcome, RunId, ScopStep, StepEnd};

use super::detected_scop::DetectedScop;
use super::model;
use crate::Markdown;
use crate::trace::RunView;
use crate::wording::{duration, times};

/// A line names at most this many SCoPs, and a hover as many lost ones.
const MAX_NAMED: usize = 4;

/// Lists the steps of `runs` in a pass's hover. `runs` must be sorted.
pub fn write(content: &mut Markdown, view: RunView, runs: &[RunId]) {
    let polly = &view.outcome.polly;
    let is_own = |run: RunId| runs.binary_search(&run).is_ok();
    let mut by_name: Vec<Vec<&ScopStep>> = Vec::new();
    for step in polly.steps.iter().filter(|it| is_own(it.run)) {
        match by_name.iter_mut().find(|it| it[0].name == step.name) {
            Some(alike) => alike.push(step),
            None => by_name.push(vec![step]),
        }
    }
    if let Some(first) = by_name.first() {
        let are_passes = first[0].name == view.instance(first[0].run).pass;
        let title = if are_passes { "On the SCoPs" } else { "Phases" };
        content.paragraph().bold(title);
    }
    for alike in &by_name {
        write_step(content.item(), view.outcome, alike);
    }
    if polly.untraced.iter().any(|&it| is_own(it)) {
        content
            .paragraph()
            .text("Some phases are not shown, because running them one by one gave different IR.");
    }
    let ends = by_name.iter().flatten().filter_map(|it| it.end.as_ref());
    if let Some(end) = ends.rev().max_by_key(|it| it.stale_analyses.len()) {
        write_stale(content, end);
    }
    let invalidations = polly.invalidated.iter().filter(|it| is_own(it.run));
    for invalidated in invalidations.take(MAX_NAMED) {
        let invalidated = DetectedScop::new(view, invalidated.scop);
        content.paragraph().bold("Lost").text(" the SCoP ");
        content.code(&invalidated.scop.region).text(" in ");
        content.code(&invalidated.scop.function);
        content.prose(&format!(
            ": {}.",
            invalidated.why_invalidated().unwrap_or_default()
        ));
    }
    content.paragraph();
}

fn write_step(content: &mut Markdown, outcome: &Outcome, alike: &[&ScopStep]) {
    let ends = || alike.iter().filter_map(|it| it.end.as_ref());
    content.code(&alike[0].name);
    content.text(&format!(" ran {}", times(alike.len())));
    match ends().map(|it| it.nanos).sum() {
        0 => {}
        nanos => _ = content.text(&format!(" ({})", duration(nanos))),
    }
    type Test = fn(Option<&StepEnd>) -> bool;
    let effects: [(_, Test); 4] = [
        ("computed the dependences of", |it| {
            it.is_some_and(|it| it.dependences)
        }),
        ("changed", |it| it.is_some_and(|it| it.changed)),
        ("generated code for", |it| it.is_some_and(|it| it.generated)),
        ("did not finish on", |it| it.is_none()),
    ];
    for (words, applies) in effects {
        let steps = alike.iter().filter(|it| applies(it.end.as_ref()));
        let names = Vec::from_iter(steps.map(|step| match step.scop {
            Some(id) => &outcome[id].region,
            None => &outcome[outcome[step.run].unit].functions[0],
        }));
        if !names.is_empty() {
            content.text(&format!("; {words} "));
            content.codes_up_to(&names, MAX_NAMED);
        }
    }
}

fn write_stale(content: &mut Markdown, end: &StepEnd) {
    if !end.stale_analyses.is_empty() {
        content
            .paragraph()
            .text("Code generation leaves these analyses stale, ");
        content.text("which is why Polly invalidates all analyses afterwards:");
    }
    for (analysis, difference) in &end.stale_analyses {
        content.item().text("the cached ").code(analysis);
        content.text(" ").text(difference);
    }
}

/// Says in a SCoP's hover what the pipeline did to it after detecting it.
pub fn write_later_steps(content: &mut Markdown, detected: DetectedScop) {
    let changers = detected.steps().filter(|(_, end)| end.changed);
    let changers = Vec::from_iter(changers.map(|(step, _)| &step.name));
    if !changers.is_empty() {
        content.paragraph().text("Then changed by ");
        content.codes(changers).text(".");
    }
    let Some((step, end)) = detected.steps().find(|(_, end)| end.generated) else {
        return;
    };
    let pass = &detected.view.instance(step.run).pass;
    content.paragraph().code(pass).text(" generated its code");
    if end.broke {
        content.text(", and left the function invalid");
    }
    content.text(".");
    let original = detected.scop.model.as_ref().map(|it| &it.ast);
    if original != Some(&end.ast) {
        let ast = model::tidy(&end.ast);
        let is_long = ast.lines().count() > 24;
        model::part(content, "Generated AST", "c", &ast, is_long);
    }
}
