//! Finds the elements that make LLVM refuse a pipeline, by asking about each where it stands.

use passlens_protocol::{Level, ParsedPipeline};

use super::circumstances::Circumstances;
use super::{error, names, offer, parameters, requirements};
use crate::pipeline::level::{self, Adaptor, noun};
use crate::pipeline::subject::{self, Subject};
use crate::pipeline::tree::{self, Node};
use crate::pipeline::{registry, renest};
use crate::{Diagnostic, Severity};

/// Each unknown name costs questions and a search, so no more than this many are explained.
const MAX_ERRORS: usize = 50;

pub(super) fn check(subject: &Subject, circumstances: &Circumstances) -> Vec<Diagnostic> {
    let (pipeline, registry) = (subject.pipeline, &subject.registry);
    let Some(verdict) = (!pipeline.is_empty())
        .then(|| registry.verdict(&pipeline.text))
        .flatten()
    else {
        return Vec::new();
    };
    let mut found = Vec::new();
    if let ParsedPipeline::Error(message) = verdict {
        let mut is_explained = false;
        for id in pipeline.ids() {
            let doubts = registry.doubts();
            let Some(fault) = (found.len() < MAX_ERRORS)
                .then(|| fault(subject, id))
                .flatten()
            else {
                continue;
            };
            is_explained = true;
            if registry.doubts() == doubts {
                found.extend(describe(subject, id, fault, circumstances));
            }
        }
        if !is_explained && registry.doubts() == 0 {
            found.push(error(
                pipeline[0].span,
                format!("LLVM refuses this pipeline: {message}"),
            ));
        }
    }
    let starved = pipeline
        .ids()
        .filter(|&id| subject.nesting.lacks_memoryssa(pipeline, id));
    found.extend(
        starved
            .take(MAX_ERRORS)
            .map(|id| without_memoryssa(subject, id, circumstances)),
    );
    found
}

enum Fault<'a> {
    Unknown,
    /// With its own level.
    Misplaced(Level),
    /// With the level at which it was tried, and LLVM's words.
    Parameters(Level, &'a str),
    EmptyAdaptor,
    NoAdaptor,
}

fn fault<'a>(subject: &Subject<'a>, id: u32) -> Option<Fault<'a>> {
    let (pipeline, registry) = (subject.pipeline, &subject.registry);
    let (element, place) = (&pipeline[id], &subject.nesting[id]);
    let adaptor = Adaptor::named(&element.text);
    let levels = registry.levels(&element.text);
    if adaptor.is_none() && element.brackets.is_some() {
        // A plugin may have adaptors of its own.
        let text = pipeline.text_of(id);
        let is_taken = registry.accepts_at(place.context.unwrap_or(Level::Module), &text);
        let fault = if levels.is_empty() {
            Fault::Unknown
        } else {
            Fault::NoAdaptor
        };
        return (!is_taken).then_some(fault);
    }
    let is_in_plugin =
        |id: u32| Adaptor::named(&pipeline[id].text).is_none() && fault(subject, id).is_none();
    if element.parent.is_some_and(is_in_plugin) {
        return None;
    }
    let Some(&own) = levels.first() else {
        return Some(Fault::Unknown);
    };
    let Some(level) = place.level else {
        return Some(Fault::Misplaced(*levels.last().unwrap_or(&own)));
    };
    if let Some(ParsedPipeline::Error(message)) =
        registry.verdict_at(level, &parameters::probe(&element.text))
    {
        return Some(Fault::Parameters(level, message));
    }
    // LLVM infers adaptors around its own passes, but not around analyses, adaptors or a plugin's.
    let context = place.context.filter(|_| !place.inferred.is_empty());
    if context.is_some_and(|it| !registry.accepts_at(it, &parameters::probe(&element.text))) {
        return Some(Fault::Misplaced(level));
    }
    match element.brackets {
        Some(_) if element.end == id + 1 => Some(Fault::EmptyAdaptor),
        None if adaptor.is_some_and(|it| it.inner != Level::Other) => Some(Fault::EmptyAdaptor),
        _ => None,
    }
}

fn describe(
    subject: &Subject,
    id: u32,
    fault: Fault,
    circumstances: &Circumstances,
) -> Vec<Diagnostic> {
    let element = &subject.pipeline[id];
    let name = element.pass();
    let (message, title, nodes) = match fault {
        Fault::Unknown => {
            return names::unknown(subject, id, circumstances)
                .into_iter()
                .collect();
        }
        Fault::Parameters(_, message) if requirements::is_refusal_without_target(message) => {
            let explain = || requirements::without_target(subject, element.span, Some(name));
            return Vec::from_iter((!circumstances.lacks_module).then(explain));
        }
        Fault::Parameters(level, message) => return parameters::check(subject, id, level, message),
        Fault::Misplaced(level) => {
            let nodes = renest::explicit(subject.tree(), &subject.registry);
            let text = tree::compact(&nodes);
            let title = match text.len() {
                ..60 => format!("Change to `{text}`"),
                _ => format!("Give `{name}` the adaptors that it needs"),
            };
            (misplaced(subject, id, level), title, nodes)
        }
        Fault::EmptyAdaptor => (
            format!("`{name}` is an adaptor, and needs at least one pass in brackets after it"),
            format!("Remove `{name}`"),
            subject.tree_without(id),
        ),
        Fault::NoAdaptor => {
            let flat = |node: Node| [vec![Node::pass(&node.text)], node.children].concat();
            (
                format!("`{name}` is a pass and not an adaptor, so it holds no other passes"),
                format!("Run them after `{name}`"),
                renest::mended(subject.tree_with(id, flat), &subject.registry),
            )
        }
    };
    let mut diagnostic = error(element.span, message).with_pass(name);
    let edits = subject.replace_all(&nodes);
    if edits.is_none() {
        diagnostic.message += &format!("\nWrite `{}`.", tree::compact(&nodes));
    }
    offer(&mut diagnostic, title, edits);
    vec![diagnostic]
}

fn misplaced(subject: &Subject, id: u32, level: Level) -> String {
    let (pipeline, element) = (subject.pipeline, &subject.pipeline[id]);
    let (name, own) = (element.pass(), noun(level));
    let context = noun(subject.nesting[id].context.unwrap_or(Level::Module));
    let what = match registry::analysis_in(name) {
        Some(_) => format!("`{name}` is about a {own} analysis"),
        None if element.brackets.is_some() => {
            format!("`{}(…)` belongs in a {own} pipeline", element.text)
        }
        None => format!("`{name}` is a {own} pass"),
    };
    match element.parent {
        Some(parent) => format!(
            "{what}, but `{}(…)` holds a {context} pipeline",
            pipeline[parent].name()
        ),
        None if id == 0 => format!("{what}, but this is a {context} pipeline"),
        None => format!(
            "{what}, but the first pass, `{}`, made this a {context} pipeline",
            pipeline[0].pass()
        ),
    }
}

fn without_memoryssa(subject: &Subject, id: u32, circumstances: &Circumstances) -> Diagnostic {
    let (pipeline, place) = (subject.pipeline, &subject.nesting[id]);
    let name = pipeline[id].pass();
    let message = format!("`{name}` needs MemorySSA, so it must stand inside `loop-mssa(…)`");
    let mut diagnostic = error(pipeline[id].span, message).with_pass(name);
    if circumstances.ran_to_the_end {
        diagnostic.severity = Severity::Warning;
        diagnostic.message += "; `opt` will stop at the first loop that it meets";
    }
    let plain = pipeline
        .ancestors(id)
        .take_while(|&it| pipeline[it].name() == "loop")
        .last();
    let edits = match plain.filter(|&it| subject.nesting[it].context != Some(Level::Loop)) {
        Some(adaptor) => {
            subject::replace(subject.invocation, pipeline[adaptor].name_span, "loop-mssa")
        }
        None if place.context == Some(Level::Function) && id > 0 => {
            let text = level::wrap(&["loop-mssa"], &pipeline[id].text);
            subject::replace(subject.invocation, pipeline[id].span, &text)
        }
        None => subject.replace_all(&renest::explicit(subject.tree(), &subject.registry)),
    };
    offer(&mut diagnostic, "Use `loop-mssa`", edits);
    diagnostic
}
