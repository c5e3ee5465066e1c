//! Finds the elements that make LLVM refuse a pipeline, by having it parse each one at its level.

use passlens_protocol::{IrLevel, ParsedPipeline};

use super::diagnostic::{error, offer_fix};
use super::run_conditions::RunConditions;
use super::{parameters, requirements, unknown_name};
use crate::pipeline::context::{self, PipelineContext};
use crate::pipeline::level::{self, Adaptor, noun};
use crate::pipeline::tree::{self, ElementNode};
use crate::pipeline::{registry, renest};
use crate::{Diagnostic, Severity};

/// Each unknown name costs several parses and a search, so at most this many errors are explained.
const MAX_ERRORS: usize = 50;

pub(super) fn check(cx: &PipelineContext, conditions: &RunConditions) -> Vec<Diagnostic> {
    let (pipeline, registry) = (cx.pipeline, &cx.registry);
    let parsed = (!pipeline.is_empty()).then(|| registry.parsed(&pipeline.text));
    let Some(parsed) = parsed.flatten() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    if let ParsedPipeline::Error(message) = parsed {
        let mut is_explained = false;
        for id in pipeline.ids() {
            let unparsed_count = registry.unparsed_count();
            let problem = (found.len() < MAX_ERRORS).then(|| problem(cx, id));
            let Some(problem) = problem.flatten() else {
                continue;
            };
            is_explained = true;
            if registry.unparsed_count() == unparsed_count {
                found.extend(describe(cx, id, problem, conditions));
            }
        }
        if !is_explained && registry.unparsed_count() == 0 {
            let message = format!("LLVM refuses this pipeline: {message}");
            found.push(error(pipeline[0].span, message));
        }
    }
    let lacks_memoryssa = |&id: &u32| cx.nesting.lacks_memoryssa(pipeline, id);
    let ids = pipeline.ids().filter(lacks_memoryssa).take(MAX_ERRORS);
    found.extend(ids.map(|id| without_memoryssa(cx, id, conditions)));
    found
}

enum ElementProblem<'a> {
    Unknown,
    /// The element belongs at this level.
    Misplaced(IrLevel),
    /// LLVM refuses the parameters at this level, with this message.
    Parameters(IrLevel, &'a str),
    EmptyAdaptor,
    NotAnAdaptor,
}

fn problem<'a>(cx: &PipelineContext<'a>, id: u32) -> Option<ElementProblem<'a>> {
    let (pipeline, registry) = (cx.pipeline, &cx.registry);
    let (element, position) = (&pipeline[id], &cx.nesting[id]);
    let adaptor = Adaptor::named(&element.text);
    let levels = registry.levels(&element.text);
    if adaptor.is_none() && element.brackets.is_some() {
        // A plugin may have adaptors of its own.
        let text = pipeline.text_of(id);
        let is_taken = registry.accepts_at(position.enclosing.unwrap_or(IrLevel::Module), &text);
        let problem = levels
            .first()
            .map_or(ElementProblem::Unknown, |_| ElementProblem::NotAnAdaptor);
        return (!is_taken).then_some(problem);
    }
    let is_in_plugin =
        |id: u32| Adaptor::named(&pipeline[id].text).is_none() && problem(cx, id).is_none();
    if element.parent.is_some_and(is_in_plugin) {
        return None;
    }
    let Some(&own) = levels.first() else {
        return Some(ElementProblem::Unknown);
    };
    let Some(level) = position.level else {
        return Some(ElementProblem::Misplaced(*levels.last().unwrap_or(&own)));
    };
    if let Some(ParsedPipeline::Error(message)) =
        registry.parsed_at(level, &parameters::standalone(&element.text))
    {
        return Some(ElementProblem::Parameters(level, message));
    }
    // LLVM infers adaptors around its own passes, but not around analyses, adaptors or a plugin's.
    let enclosing = position.enclosing.filter(|_| !position.inferred.is_empty());
    if enclosing.is_some_and(|it| !registry.accepts_at(it, &parameters::standalone(&element.text)))
    {
        return Some(ElementProblem::Misplaced(level));
    }
    match element.brackets {
        Some(_) if element.end == id + 1 => Some(ElementProblem::EmptyAdaptor),
        None if adaptor.is_some_and(|it| it.inner != IrLevel::Other) => {
            Some(ElementProblem::EmptyAdaptor)
        }
        _ => None,
    }
}

fn describe(
    cx: &PipelineContext,
    id: u32,
    problem: ElementProblem,
    conditions: &RunConditions,
) -> Vec<Diagnostic> {
    let element = &cx.pipeline[id];
    let name = element.pass();
    let (message, title, nodes) = match problem {
        ElementProblem::Unknown => {
            return Vec::from_iter(unknown_name::unknown(cx, id, conditions));
        }
        ElementProblem::Parameters(_, message)
            if requirements::is_refusal_without_target(message) =>
        {
            let explain = || requirements::without_target(cx, element.span, Some(name));
            return Vec::from_iter((!conditions.lacks_module).then(explain));
        }
        ElementProblem::Parameters(level, message) => {
            return parameters::check(cx, id, level, message);
        }
        ElementProblem::Misplaced(level) => {
            let nodes = renest::make_explicit(cx.tree(), &cx.registry);
            let text = tree::to_text(&nodes);
            let title = match text.len() {
                ..60 => format!("Change to `{text}`"),
                _ => format!("Give `{name}` the adaptors that it needs"),
            };
            (misplaced(cx, id, level), title, nodes)
        }
        ElementProblem::EmptyAdaptor => (
            format!("`{name}` is an adaptor, and needs at least one pass in parentheses after it"),
            format!("Remove `{name}`"),
            cx.tree_without(id),
        ),
        ElementProblem::NotAnAdaptor => {
            let flat =
                |node: ElementNode| [vec![ElementNode::pass(&node.text)], node.children].concat();
            (
                format!("`{name}` is a pass and not an adaptor, so it cannot contain other passes"),
                format!("Move the nested passes after `{name}`"),
                renest::fix_if_needed(cx.tree_with(id, flat), &cx.registry),
            )
        }
    };
    let mut diagnostic = error(element.span, message).with_pass(name);
    let edits = cx.replace_all(&nodes);
    if edits.is_none() {
        diagnostic.message += &format!("\nWrite `{}`.", tree::to_text(&nodes));
    }
    offer_fix(&mut diagnostic, title, edits);
    vec![diagnostic]
}

fn misplaced(cx: &PipelineContext, id: u32, level: IrLevel) -> String {
    let (pipeline, element) = (cx.pipeline, &cx.pipeline[id]);
    let (name, own) = (element.pass(), noun(level));
    let enclosing = noun(cx.nesting[id].enclosing.unwrap_or(IrLevel::Module));
    let what = match registry::analysis_in(name) {
        Some(_) => format!("`{name}` names a {own} analysis"),
        None if element.brackets.is_some() => {
            format!("`{}(…)` belongs in a {own} pipeline", element.text)
        }
        None => format!("`{name}` is a {own} pass"),
    };
    match element.parent {
        Some(parent) => format!(
            "{what}, but `{}(…)` holds a {enclosing} pipeline",
            pipeline[parent].name()
        ),
        None if id == 0 => format!("{what}, but this is a {enclosing} pipeline"),
        None => format!(
            "{what}, but the first pass, `{}`, made this a {enclosing} pipeline",
            pipeline[0].pass()
        ),
    }
}

fn without_memoryssa(cx: &PipelineContext, id: u32, conditions: &RunConditions) -> Diagnostic {
    let (pipeline, position) = (cx.pipeline, &cx.nesting[id]);
    let name = pipeline[id].pass();
    let message = format!("`{name}` needs MemorySSA, so it must be inside `loop-mssa(…)`");
    let mut diagnostic = error(pipeline[id].span, message).with_pass(name);
    if conditions.completed {
        diagnostic.severity = Severity::Warning;
        diagnostic.message += "; `opt` will abort on any input that has a loop";
    }
    let plain = pipeline
        .ancestors(id)
        .take_while(|&it| pipeline[it].name() == "loop")
        .last();
    let edits = match plain.filter(|&it| cx.nesting[it].enclosing != Some(IrLevel::Loop)) {
        Some(adaptor) => {
            context::replace_span(cx.invocation, pipeline[adaptor].name_span, "loop-mssa")
        }
        None if position.enclosing == Some(IrLevel::Function) && id > 0 => {
            let text = level::wrap(&["loop-mssa"], &pipeline[id].text);
            context::replace_span(cx.invocation, pipeline[id].span, &text)
        }
        None => cx.replace_all(&renest::make_explicit(cx.tree(), &cx.registry)),
    };
    offer_fix(&mut diagnostic, "Use `loop-mssa`", edits);
    diagnostic
}
