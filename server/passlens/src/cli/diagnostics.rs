//! Renders diagnostics with source snippets for people, or as JSON for programs.

use std::fmt::Display;
use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use clap::ValueEnum;
use passlens_ide::ir::SourceLine;
use passlens_ide::{Code, ColumnUnit, Diagnostic, Location, Severity, Snapshot, Source};
use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::{PipelineSpelling, Span};
use serde_json::{Value, json};

use super::exit::Status;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

/// Marks that are at most this many lines apart share a snippet.
const NEAR: u32 = 200;

/// Human output has colours, which `anstream` removes unless it writes to a terminal.
pub fn render(snapshot: &Snapshot, diagnostics: &[Diagnostic], format: Format) -> String {
    let each = diagnostics.iter().map(|it| match format {
        Format::Human => human(snapshot, it) + "\n\n",
        Format::Json => json(snapshot, it).to_string() + "\n",
    });
    each.collect()
}

pub fn status(diagnostics: &[Diagnostic]) -> Status {
    let each = diagnostics.iter().map(|it| match (it.severity, it.code) {
        (Severity::Error, Code::Toolchain) => Status::UsageError,
        (Severity::Error, _) => Status::Failed,
        _ => Status::Success,
    });
    each.max().unwrap_or(Status::Success)
}

/// Prints an error that has no place in a file.
pub fn print_error(message: impl Display) {
    let group = Group::with_title(Level::ERROR.primary_title(message.to_string()));
    let text = Renderer::styled().render(&[group]);
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn json(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Value {
    let related = diagnostic.related.iter().map(|it| {
        let Location { path, span, line } = &it.location;
        let line = json!({"line": line, "character": 0});
        let range = snapshot.source_of(path).map(|source| range(source, *span));
        let range = range.unwrap_or_else(|| json!({"start": line, "end": line}));
        json!({"file": path.to_string_lossy(), "range": range, "message": it.message})
    });
    let mut object = json!({
        "file": snapshot.source.path.to_string_lossy(),
        "range": range(&snapshot.source, diagnostic.span),
        "severity": diagnostic.severity.as_str(),
        "code": diagnostic.code.as_str(),
        "message": diagnostic.message,
        "pass": diagnostic.pass,
        "related": related.collect::<Vec<_>>(),
    });
    if let Some(witness) = &diagnostic.witness {
        object["witness"] = json!({
            "function": witness.function,
            "arguments": Vec::from_iter(witness.arguments.iter().map(|it| &it.constant)),
            "circumstances": witness.circumstances,
            "before": witness.before,
            "after": witness.after,
        });
    }
    object
}

/// Lists a position in the source, and then the calls that it was inlined at.
pub fn source_json(lines: &[SourceLine]) -> Value {
    let position = |it: &SourceLine| json!({"file": it.path.to_string_lossy(), "line": it.line + 1, "column": it.column});
    lines.iter().map(position).collect()
}

fn range(source: &Source, span: Span) -> Value {
    let position = |offset| {
        let (line, character) = source.position(offset, ColumnUnit::Utf16);
        json!({"line": line, "character": character})
    };
    json!({"start": position(span.start), "end": position(span.end)})
}

/// Holds marks that are near each other in one text. The primary mark has no label.
struct Excerpt<'a> {
    source: &'a Source,
    marks: Vec<(Span, Option<&'a str>)>,
}

fn human(snapshot: &Snapshot, diagnostic: &Diagnostic) -> String {
    let given = given_pipeline(snapshot, diagnostic.span);
    let passes = given.map(|it| Source::new("--passes", None, it.text.clone()));
    let primary = match &passes {
        Some(passes) => span_of_pass(&passes.text, diagnostic).map(|it| (passes, it)),
        None => Some((&snapshot.source, diagnostic.span)).filter(|it| !it.0.text.is_empty()),
    };
    let mut excerpts = Vec::from_iter(primary.map(|(source, span)| Excerpt {
        source,
        marks: vec![(span, None)],
    }));
    let mut elsewhere = Vec::new();
    let mut about_given = Vec::new();
    for related in &diagnostic.related {
        let Location { path, span, .. } = &related.location;
        if given.is_some() && *span == diagnostic.span && **path == *snapshot.source.path {
            about_given.push(related.message.replace(char::is_control, " "));
            continue;
        }
        let Some(source) = snapshot.source_of(&related.location.path) else {
            elsewhere.push(related);
            continue;
        };
        let mark = (related.location.span, Some(related.message.as_str()));
        match excerpts.iter_mut().find(|it| it.is_near(source, mark.0)) {
            Some(excerpt) => excerpt.marks.push(mark),
            None => excerpts.push(Excerpt {
                source,
                marks: vec![mark],
            }),
        }
    }

    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let message = diagnostic.message.trim_end();
    let (title, detail) = message.split_once('\n').unwrap_or((message, ""));
    let title = level.primary_title(title).id(diagnostic.code.as_str());
    let mut group = Group::with_title(title);
    if primary.is_none_or(|(source, _)| source.path != snapshot.source.path) {
        group = group.element(Origin::path(snapshot.source.path.to_string_lossy()));
    }
    group = group.elements(excerpts.iter().map(Excerpt::snippet));
    for related in elsewhere {
        let Location { path, line, .. } = &related.location;
        group = group.element(Origin::path(path.to_string_lossy()).line(*line as usize + 1));
        group = group.element(Level::NOTE.message(&related.message));
    }
    group = group.elements(about_given.iter().map(|it| Level::NOTE.message(it)));
    // The renderer removes control characters only from titles, and a pass may print some.
    let detail = detail.replace(|it: char| it.is_control() && it != '\n', " ");
    if !detail.is_empty() {
        group = group.element(Level::NOTE.message(detail.trim_start_matches('\n')));
    }
    let fixes = diagnostic.fixes.iter().filter(|it| !it.edits.is_empty());
    let fixes = fixes.map(|it| Level::HELP.message(it.title.replace(char::is_control, " ")));
    Renderer::styled().render(&[group.elements(fixes)])
}

/// Returns the pipeline of `--passes` if `span` stands for it, since that pipeline is not in the
/// file.
fn given_pipeline(snapshot: &Snapshot, span: Span) -> Option<&Pipeline> {
    let invocations = snapshot.pipelines.iter().map(|it| &*it.invocation);
    let mut given = invocations.filter(|it| {
        let is_replaced = it.spelling == PipelineSpelling::Absent && !it.pipeline.is_empty();
        is_replaced || it.kind == passlens_syntax::InvocationKind::CommandLine
    });
    given.find(|it| it.anchor == span).map(|it| &it.pipeline)
}

/// Finds the diagnostic's pass in the text of a pipeline, if it occurs exactly once.
fn span_of_pass(text: &str, diagnostic: &Diagnostic) -> Option<Span> {
    let first_quoted = || diagnostic.message.split('`').nth(1);
    let pass = diagnostic.pass.as_deref().or_else(first_quoted)?;
    let mut named = Pipeline::parse_str(text).elements;
    named.retain(|it| it.name() == pass || it.text == pass);
    (named.len() == 1).then(|| named[0].span)
}

impl<'a> Excerpt<'a> {
    fn is_near(&self, source: &Source, span: Span) -> bool {
        let line = |span: Span| source.line(span.start);
        self.source.path == source.path && line(self.marks[0].0).abs_diff(line(span)) <= NEAR
    }

    /// Passes only the marked lines to the renderer, which reads all the text that it is given.
    fn snippet(&self) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        let source = self.source;
        let all = (self.marks.iter().map(|it| it.0)).fold(self.marks[0].0, Span::cover);
        let first = source.line(all.start);
        let lines = (source.line_span(first)).cover(source.line_span(source.line(all.end)));
        let text = lines.text(&source.text);
        let within = |offset: u32| {
            let mut at = (offset.clamp(lines.start, lines.end) - lines.start) as usize;
            while !text.is_char_boundary(at) {
                at -= 1;
            }
            at
        };
        let marks = self.marks.iter().map(|&(span, label)| {
            let kind = label.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
            kind.span(within(span.start)..within(span.end)).label(label)
        });
        Snippet::source(with_line_feeds(text))
            .line_start(first as usize + 1)
            .path(source.path.to_string_lossy())
            .annotations(marks)
    }
}

/// Turns each lone carriage return into a line feed for the renderer, and keeps all offsets.
fn with_line_feeds(text: &str) -> String {
    let parts = text.split("\r\n").map(|it| it.replace('\r', "\n"));
    parts.collect::<Vec<_>>().join("\r\n")
}
