//! Sorts the arguments of `opt` or `llc` into the pipeline, plugins, output and flags.

use std::path::Path;

use super::{
    ExtraPipeline, Invocation, NamedPass, PASS_FLAGS_OF_LLC, PipelineSpelling, PluginArgument, Tool,
};
use crate::pipeline::Pipeline;
use crate::{Span, Word};

/// Adds arguments other than the input to `invocation`, and returns the value of `-o`.
pub(crate) fn add(invocation: &mut Invocation, words: Vec<Word>, folder: &Path) -> Option<Word> {
    let mut output = None;
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        let name = word.flag_name().unwrap_or_default();
        if let Some(level @ ("0" | "1" | "2" | "3" | "s" | "z")) = name.strip_prefix('O')
            && invocation.tool == Tool::Opt
        {
            let text = Word::synthetic(&format!("default<O{level}>"), word.span);
            set_pipeline(
                invocation,
                &text,
                PipelineSpelling::OptLevel(word.span),
                word.span,
            );
            continue;
        }
        if !takes_value(name) {
            invocation.flags.push(word);
            continue;
        }
        let Some(mut value) = word.flag_value().or_else(|| words.next()) else {
            invocation.flags.push(word);
            break;
        };
        match name {
            "o" => {
                invocation.output_to_file = value.text != "-";
                invocation.output_name = Some(value.text.clone());
                output = Some(value);
            }
            "passes" | "p" => {
                let quoted = is_quoted(&word, &value);
                // What follows a stray space was meant as part of the pipeline. Parsing it as
                // such puts the error on the space.
                while let Some(rest) = words.next_if(|it| !it.text.starts_with(['-', '@'])) {
                    let start = word.span.end.max(value.span.end).min(rest.span.start);
                    let gap = Span::new(start as usize, rest.span.start as usize);
                    value.append(&Word::synthetic(" ", gap));
                    value.append(&rest);
                    value.span = value.span.cover(rest.span);
                }
                let argument = match value.span.start >= word.span.start {
                    true => word.span.cover(value.span),
                    false => word.span,
                };
                let spelling = PipelineSpelling::Passes {
                    argument,
                    value: value.span,
                    quoted,
                };
                set_pipeline(invocation, &value, spelling, argument);
            }
            _ => invocation.plugins.push(PluginArgument {
                span: value.span,
                legacy_load_flag: (name == "load")
                    .then(|| word.flag_name_span().unwrap_or(word.span)),
                path: value.path_from(folder),
                is_from_suite: false,
            }),
        }
    }
    if invocation.tool == Tool::Llc {
        invocation.named_passes = named_passes(invocation);
        if let Some((_, language)) = invocation.flag_values("x").last() {
            invocation.reads_mir = language.text == "mir";
        }
    }
    output
}

fn named_passes(invocation: &Invocation) -> Vec<NamedPass> {
    let mut passes = Vec::new();
    for flag in PASS_FLAGS_OF_LLC {
        let values = invocation.flag_values(flag).map(|it| it.1);
        let names: Vec<Word> = match flag {
            "run-pass" => values
                .flat_map(|it| Vec::from_iter(it.split_at_commas()))
                .collect(),
            // The last flag counts, and a comma is followed by the number of the pass's instance.
            _ => Vec::from_iter(values.last().and_then(|it| it.split_at_commas().next())),
        };
        let names = names.into_iter().filter(|it| !it.text.is_empty());
        passes.extend(names.map(|name| NamedPass { name, flag }));
    }
    passes
}

/// Returns whether a flag is kept out of `Invocation::flags`. All such flags take a value.
pub(crate) fn takes_value(name: &str) -> bool {
    matches!(name, "passes" | "p" | "o") || loads_plugin(name)
}

pub(crate) fn loads_plugin(name: &str) -> bool {
    matches!(name, "load-pass-plugin" | "load")
}

/// An argument ends in a quote if its span reaches past the last byte of its text.
fn is_quoted(flag: &Word, value: &Word) -> bool {
    let word = if flag.flag_value().is_some() {
        flag
    } else {
        value
    };
    word.span_of(0..word.text.len()).end < word.span.end
}

fn set_pipeline(invocation: &mut Invocation, text: &Word, spelling: PipelineSpelling, span: Span) {
    // `opt` takes the last of several `-passes`, and the same `-O` twice.
    let replaces = match (invocation.spelling, spelling) {
        (PipelineSpelling::Passes { .. }, PipelineSpelling::Passes { .. }) => true,
        (PipelineSpelling::OptLevel(_), PipelineSpelling::OptLevel(_)) => {
            invocation.pipeline.text == text.text
        }
        _ => invocation.pipeline.is_empty(),
    };
    if replaces {
        invocation.pipeline = Pipeline::parse(text);
        invocation.spelling = spelling;
    } else {
        invocation.extra_pipelines.push(ExtraPipeline {
            span,
            pipeline: text.text.clone(),
        });
    }
}
