//! Explains why a pass never ran.

use passlens_protocol::{IrLevel, JobEnd, RunId};
use passlens_syntax::pipeline::Element;

use super::hovered::HoveredPass;
use super::summary;
use crate::trace::PassElement;
use crate::{Markdown, pipeline};

pub fn explain(content: &mut Markdown, hovered: &HoveredPass) {
    let view = hovered.view;
    content.bold("Never ran");
    if !hovered.skipped.is_empty() {
        content.text(".");
        summary::skipped(content, hovered);
        return;
    }
    content.text(": ");
    let flag = hovered.pass.named_pass().map(|it| it.flag);
    match (&view.outcome.end, view.outcome.running()) {
        (Some(JobEnd::Rejected(_)), _) => content.text("LLVM rejects this pipeline or its flags."),
        _ if flag == Some("start-after") => content.prose("`llc` starts after this pass."),
        _ if flag == Some("stop-before") => content.prose("`llc` stops before this pass."),
        _ if flag == Some("run-pass") && hovered.pass.text() == "none" => {
            content.prose("`none` stands for no pass, so `llc` only reads and prints the MIR.")
        }
        (Some(JobEnd::Terminated(_)), Some(run)) => content
            .text("the pipeline stopped in ")
            .code(&view.instance(run).pass)
            .text(" first."),
        (Some(JobEnd::Terminated(_)), None) => content.text("the pipeline stopped before it."),
        (None | Some(JobEnd::Paused), _) => content.text("the pipeline has not reached it yet."),
        _ if is_in_idle_adaptor(hovered, |it| it.name() == "coro-cond") => {
            content.prose("the module uses no coroutines, so `coro-cond(…)` ran nothing.")
        }
        _ if is_in_idle_adaptor(hovered, |it| it.text.contains("no-rerun")) => {
            content.prose("`no-rerun` skipped every function, as each was already simplified.")
        }
        _ if view.outcome.runs.is_empty() && hovered.pass.is_command() => {
            content.text("no pass had anything to run on.")
        }
        _ if flag.is_some_and(|it| it != "run-pass") && view.input.tree.functions().len() > 0 => {
            content.text("with these flags, the target's code generator does not have this pass.")
        }
        _ if view.input.tree.functions().len() == 0 && view.input.mir.is_none() => {
            content.text("the module defines no function.")
        }
        _ if level(hovered) == Some(IrLevel::Other) => {
            content.text("Polly finds no SCoP at this point of the pipeline.")
        }
        _ if is_loop_pass(hovered) => without_loops(content, hovered),
        _ => content.text("no function was left for it to run on."),
    };
}

/// Whether the pass is inside an adaptor that `picks` accepts, and that ran none of its passes.
fn is_in_idle_adaptor(hovered: &HoveredPass, picks: impl Fn(&Element) -> bool) -> bool {
    let (pass, outcome) = (hovered.pass, hovered.view.outcome);
    let pipeline = &pass.invocation().pipeline;
    let is_idle = |element| {
        let runs = PassElement { element, ..pass }.runs(outcome);
        let mut inside = runs.iter().flat_map(|&it| outcome.descendants(it));
        !runs.is_empty() && inside.next().is_none()
    };
    !pass.is_legacy()
        && (pipeline.ancestors(pass.element)).any(|it| picks(&pipeline[it]) && is_idle(it))
}

fn level(hovered: &HoveredPass) -> Option<IrLevel> {
    let pass = hovered.pass;
    pipeline::level_of(pass.snapshot, pass.pipeline, pass.element)
}

fn is_loop_pass(hovered: &HoveredPass) -> bool {
    hovered.pass.flag_index().is_some()
        || matches!(level(hovered), Some(IrLevel::Loop | IrLevel::LoopNest))
}

/// Says whether there were no loops at all, or an earlier pass in the same adaptor deleted them.
fn without_loops<'c>(content: &'c mut Markdown, hovered: &HoveredPass) -> &'c mut Markdown {
    let (view, element) = (hovered.view, hovered.pass.element);
    let elements = &view.invocation().pipeline.elements;
    let parent = |element: u32| elements.get(element as usize).map(|it| it.parent);
    let is_sibling_on_loop = |&run: &RunId| {
        let instance = view.instance(run);
        let is_sibling = |it| it < element && parent(it) == parent(element);
        matches!(instance.level, IrLevel::Loop | IrLevel::LoopNest)
            && instance.element.is_some_and(is_sibling)
    };
    let mut siblings = view.outcome.run_ids().filter(is_sibling_on_loop);
    let ended_its_loop = |&run: &RunId| view.outcome[run].end().is_some_and(|it| it.unit_gone);
    match siblings.rfind(ended_its_loop) {
        Some(run) => {
            content.text("no loops were left for it, after ");
            content.code(&view.instance(run).pass).text(" deleted ");
            content.code(&view.unit_name_of(run)).text(".")
        }
        None => content.text("there are no loops at this point of the pipeline."),
    }
}
