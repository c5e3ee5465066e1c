//! Code actions that refactor a valid pipeline: expand an alias, make the nesting explicit, remove
//! passes that change nothing, move it to a file, or copy it as an `opt` command.

use std::path::Path;

use passlens_protocol::{JobEnd, ParsedPipeline};
use passlens_syntax::{InputSource, InvocationKind, Span, Tool};

use super::context::{PipelineContext, pipelines_at};
use super::inlay_hints::ElementStats;
use super::nesting::Nesting;
use super::opt_command::{opt_command, shell_quote};
use super::registry::is_utility_pass;
use super::tree::{self, ElementNode};
use super::{alias, format, renest};
use crate::{ActionKind, CodeAction, Command, FileChange, Freshness, Snapshot, TextEdit};

/// A refactoring that is meant to give the same IR, such as expanding an alias. The caller must run
/// `text` and compare the IR before it offers the actions.
pub struct Refactoring {
    pub pipeline: usize,
    /// The whole pipeline after the edit.
    pub text: String,
    pub actions: Vec<CodeAction>,
}

pub fn refactorings(snapshot: &Snapshot, span: Span) -> Vec<Refactoring> {
    let list = |it: &Actions| {
        it.expansions(span)
            .into_iter()
            .chain(it.remove_unchanging())
            .collect()
    };
    let of_pipeline = |index| Actions::with(snapshot, index, list);
    pipelines_at(snapshot, span).flat_map(of_pipeline).collect()
}

pub(super) fn at(snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
    let mut actions = Vec::new();
    for index in pipelines_at(snapshot, span) {
        actions.extend(Actions::with(snapshot, index, |it| {
            let moved = it.move_to_file(it.cx.tree(), None);
            let all = [it.explicit_nesting(), moved];
            all.into_iter().flatten().collect()
        }));
        let pipeline = &snapshot.pipelines[index];
        let parsed = pipeline
            .parse_results
            .get(&pipeline.invocation.pipeline.text);
        if pipeline.invocation.pipeline.is_empty()
            || !matches!(parsed, Some(ParsedPipeline::Error(_)))
        {
            actions.extend(copy_commands(snapshot, index, span));
        }
    }
    actions
}

/// Makes the registry record the texts that LLVM must parse to expand each alias.
pub(super) fn request_parses(cx: &PipelineContext) {
    if is_accepted(cx) {
        for id in cx.pipeline.ids() {
            alias::expand(cx, id);
        }
    }
}

struct Actions<'a> {
    snapshot: &'a Snapshot,
    cx: &'a PipelineContext<'a>,
    index: usize,
}

impl Actions<'_> {
    /// Nothing is offered for a pipeline that LLVM refuses.
    fn with<T>(snapshot: &Snapshot, index: usize, list: impl Fn(&Actions) -> Vec<T>) -> Vec<T> {
        let pipeline = &snapshot.pipelines[index];
        let Some(cx) = &PipelineContext::of(snapshot, pipeline).filter(is_accepted) else {
            return Vec::new();
        };
        list(&Actions {
            snapshot,
            cx,
            index,
        })
    }

    fn expansions(&self, span: Span) -> Vec<Refactoring> {
        let pipeline = self.cx.pipeline;
        let is_only = pipeline.elements.len() == 1;
        let mut found = Vec::new();
        let is_selected = |&id: &u32| is_only || pipeline[id].span.overlaps_or_abuts(span);
        for id in pipeline.ids().filter(is_selected) {
            let Some(members) = alias::expand(self.cx, id) else {
                continue;
            };
            let nodes = self.keep_nesting(self.cx.tree_with(id, |alias| {
                let mut members = members.clone();
                members[0].follows_blank = alias.follows_blank;
                members
            }));
            let title = format!("Expand `{}` into its passes", pipeline[id].text);
            let (text, in_place) = (tree::to_text(&nodes), self.rewrite(&title, &nodes));
            let moved = self.move_to_file(nodes, Some(&title));
            found.push(Refactoring {
                pipeline: self.index,
                text,
                actions: in_place.into_iter().chain(moved).collect(),
            });
        }
        found
    }

    fn explicit_nesting(&self) -> Option<CodeAction> {
        let cx = Some(self.cx).filter(|it| it.nesting.infers_any())?;
        let nodes = renest::make_explicit(cx.tree(), &cx.registry);
        self.rewrite("Make the nesting explicit", &nodes)
    }

    fn remove_unchanging(&self) -> Option<Refactoring> {
        let is_complete = |pipeline_run: &crate::PipelineRun| {
            let end = pipeline_run.outcome.as_ref().and_then(|it| it.end.as_ref());
            pipeline_run.freshness == Freshness::Current && end == Some(&JobEnd::Done)
        };
        let (pipeline_runs, pipeline) = (self.cx.pipeline_runs, self.cx.pipeline);
        let all_stats = (!pipeline_runs.is_empty() && pipeline_runs.iter().all(is_complete))
            .then(|| ElementStats::of_elements(self.snapshot, self.index))?;
        let elements = pipeline.elements.iter().zip(&all_stats);
        let mut removable = Vec::from_iter(elements.map(|(element, stats)| {
            element.brackets.is_none()
                && !is_utility_pass(&element.text)
                && !stats.printed
                && stats.changed + stats.implicit_changes == 0
        }));
        // If the passes that an adaptor adds changed the IR, one pass must stay so that it still
        // runs.
        for id in pipeline.ids() {
            let mut inside = (id..pipeline[id].end).filter(|&it| pipeline[it].brackets.is_none());
            if all_stats[id as usize].implicit_changes > 0
                && inside.clone().all(|it| removable[it as usize])
                && let Some(first) = inside.next()
            {
                removable[first as usize] = false;
            }
        }
        let title = match removable.iter().filter(|it| **it).count() {
            0 => return None,
            1 => "Remove the pass that changes nothing on this input".to_owned(),
            count => format!("Remove the {count} passes that change nothing on this input"),
        };
        let keep = |node: ElementNode| match node.id {
            Some(id) if removable[id as usize] => Vec::new(),
            _ => vec![node],
        };
        let nodes = self.keep_nesting(tree::rebuild(self.cx.tree(), &keep));
        Some(Refactoring {
            pipeline: self.index,
            text: tree::to_text(&nodes),
            actions: vec![self.rewrite(&title, &nodes)?],
        })
    }

    /// If the action does more than move the pipeline, `verb` says what and starts the title.
    fn move_to_file(&self, nodes: Vec<ElementNode>, verb: Option<&str>) -> Option<CodeAction> {
        let (source, invocation) = (&self.snapshot.source, self.cx.invocation);
        let is_plain = invocation.kind == InvocationKind::RunLine
            && invocation.tool == Tool::Opt
            && invocation.upstream.is_empty()
            && source.path.is_absolute();
        let folder = source.path.parent().filter(|_| is_plain)?;
        let relative = |it: &Path| it.strip_prefix(folder).unwrap_or(it).display().to_string();
        let mut directives = vec![match &invocation.inputs.first()?.source {
            InputSource::File(path) => format!("@input {}", relative(path)),
            _ => format!("@input {}", source.name()),
        }];
        for plugin in &invocation.plugins {
            directives.push(format!("@plugin {}", relative(&plugin.path)));
        }
        for flag in &invocation.flags {
            match (flag.flag_name(), directives.last_mut()) {
                (Some("S" | "disable-output"), _) => {}
                (None, Some(last)) if last.starts_with("@option") => {
                    *last += &format!(" {}", shell_quote(&flag.text))
                }
                _ => directives.push(format!("@option {}", shell_quote(&flag.text))),
            }
        }
        let notes = directives.iter().map(|it| ElementNode::own_line(it));
        let mut nodes: Vec<_> = notes.chain(nodes).collect();
        nodes.get_mut(directives.len())?.follows_blank = true;

        let stem = source.path.file_stem()?.to_string_lossy();
        let name = match self.index {
            0 => format!("{stem}.pipeline"),
            index => format!("{stem}-{}.pipeline", index + 1),
        };
        let line = self.removable_line();
        let title = match (verb, line) {
            (Some(verb), _) => format!("{verb}, in {name}"),
            (None, Some(_)) => format!("Move the pipeline to {name}"),
            (None, None) => {
                format!("Move the pipeline to {name}, keeping the RUN line for its other commands")
            }
        };
        let edits = Vec::from_iter(line.map(TextEdit::delete));
        let mut action = CodeAction::edit(ActionKind::Extract, title, edits);
        action.files.push(FileChange::Create {
            path: folder.join(name),
            text: format::format_nodes(&nodes),
        });
        Some(action)
    }

    /// Returns the span of the whole RUN line, if it holds nothing but this command.
    fn removable_line(&self) -> Option<Span> {
        let (source, command) = (&self.snapshot.source, self.cx.invocation.span);
        let mut lines = self.snapshot.script.lines.iter();
        let line = lines.find(|it| it.contains(command))?;
        let start = source.line_span(source.line(line.start)).start;
        let before = Span::new(start as usize, command.start as usize).text(&source.text);
        let is_alone = line.end == command.end && before.trim_matches([' ', '\t', ';']) == "RUN:";
        let end = source.line_span(source.line(line.end) + 1).start;
        is_alone.then_some(Span { start, end })
    }

    /// Makes the nesting explicit if the new first pass would make LLVM infer a different one.
    fn keep_nesting(&self, nodes: Vec<ElementNode>) -> Vec<ElementNode> {
        let (registry, top) = (&self.cx.registry, &self.cx.nesting.top);
        let pipeline = passlens_syntax::pipeline::Pipeline::parse_str(&tree::to_text(&nodes));
        match pipeline.is_empty() || Nesting::new(&pipeline, registry).top == *top {
            true => nodes,
            false => renest::make_explicit_in_module(ElementNode::wrap(top, nodes), registry),
        }
    }

    fn rewrite(&self, title: &str, nodes: &[ElementNode]) -> Option<CodeAction> {
        let edits = self.cx.replace_all(nodes)?;
        Some(CodeAction::edit(ActionKind::Rewrite, title, edits))
    }
}

fn is_accepted(cx: &PipelineContext) -> bool {
    !cx.pipeline.is_empty() && cx.registry.accepts(&cx.pipeline.text)
}

fn copy_commands(snapshot: &Snapshot, index: usize, span: Span) -> Vec<CodeAction> {
    let pipeline = &snapshot.pipelines[index].invocation.pipeline;
    let tool = snapshot.pipelines[index].invocation.tool;
    let mut choices = vec![(format!("Copy as {tool} command"), pipeline.text.clone())];
    let selected = pipeline.element_at(span.start);
    if let Some(id) = selected.filter(|&id| pipeline[id].end < pipeline.ids().end) {
        let title = format!("Copy as {tool} command, up to `{}`", pipeline[id].pass());
        choices.push((title, pipeline.text_up_to(id)));
    }
    let copy = |(title, passes): (String, String)| {
        let inputs = 0..snapshot.pipelines[index].invocation.inputs.len();
        let commands = inputs.map(|input| opt_command(snapshot, index, input, &passes));
        let text = commands.collect::<Option<Vec<_>>>()?.join("\n");
        let command = Command::Copy { text };
        Some(CodeAction::command(ActionKind::Show, title, command))
    };
    choices.into_iter().filter_map(copy).collect()
}
