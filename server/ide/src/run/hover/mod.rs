//! Builds the hover that says what a pass or an adaptor did when the pipeline ran.

mod added_passes;
mod analysis_effects;
mod analysis_history;
mod analysis_lists;
mod drops;
mod hovered;
mod loops;
mod miscompiles;
mod never_ran;
mod printed;
mod rebuild;
mod statistics;
mod summary;

use crate::trace::{PassElement, RunView};
use crate::{Freshness, Hover, Markdown, Snapshot, pipeline, polly};
use analysis_effects::AnalysisEffects;
use hovered::HoveredPass;

pub fn at(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let pass = PassElement::at(snapshot, offset)?;
    let pipeline_runs = &snapshot.pipelines[pass.pipeline].runs;
    let mut content = Markdown::new();
    for (index, pipeline_run) in pipeline_runs.iter().enumerate() {
        if index > 0 {
            content.rule();
        }
        if let (Ok(input), true) = (&pipeline_run.input, pipeline_runs.len() > 1) {
            let name = input.source.name();
            content.text("On ").code(&name).text(":").paragraph();
        }
        match RunView::all(snapshot, pass.pipeline, index).pop() {
            Some(view) => describe(&mut content, HoveredPass::new(view, pass)),
            None if snapshot.settled => {
                _ = content.text("The pipeline did not run. The diagnostics say why.")
            }
            None => _ = content.italic("Out of date: the pipeline has yet to run on this text."),
        }
    }
    let span = pass.span();
    (!content.is_empty()).then_some(Hover { span, content })
}

fn describe(content: &mut Markdown, hovered: HoveredPass) {
    let view = hovered.view;
    match (view.only_function, view.run.freshness) {
        (Some(function), _) => {
            content.italic("Provisional: the whole module's result is out of date. This is for ");
            content.code(function).italic(" alone:");
        }
        (None, Freshness::OutOfDate) => {
            _ = content.italic("Out of date: this is for an earlier version of the text.")
        }
        (None, Freshness::Provisional) => {
            _ = content.italic("Provisional: the result may be out of date.")
        }
        (None, Freshness::Current) if view.outcome.end.is_none() => {
            content.italic("Out of date: the pipeline is still running. So far:");
        }
        (None, Freshness::Current) => {}
    }
    content.paragraph();
    if hovered.runs.is_empty() {
        never_ran::explain(content, &hovered);
        added_passes::write(content, &hovered);
        return;
    }
    // An editor shows only about ten lines at first, so the element's main purpose comes first.
    summary::write(content, &hovered);
    rebuild::write(content, &hovered);
    let is_observer = pipeline::is_utility_pass(hovered.pass.text());
    if is_observer {
        printed::write(content, &hovered);
        analysis_history::write(content, &hovered);
    }
    let effects = AnalysisEffects::of(&hovered);
    analysis_lists::write_preserved_and_invalidated(content, &hovered, &effects);
    miscompiles::write(content, &hovered);
    drops::write(content, &hovered);
    statistics::write(content, &hovered);
    loops::write(content, &hovered);
    polly::describe_runs(content, view, &hovered.runs);
    added_passes::write(content, &hovered);
    analysis_lists::write_computed(content, view.outcome, &effects);
    if !is_observer {
        printed::write(content, &hovered);
    }
}
