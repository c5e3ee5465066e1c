//! The rewrites of a pipeline that mend nothing: expanding, nesting, pruning, moving and copying.

use passlens_protocol::{Ending, ParsedPipeline};
use passlens_syntax::{Origin, Source, Span};

use super::hints::Effect;
use super::nesting::Nesting;
use super::opt_command::{opt_command, quote};
use super::subject::Subject;
use super::tree::{self, Node};
use super::{expansion, format, is_observer, renest};
use crate::{ActionKind, CodeAction, Command, FileChange, Freshness, Pipeline, Snapshot, TextEdit};

/// Actions that are meant to leave the IR as it is: expanding an alias, and removing the passes
/// that change nothing. They may be offered only if `text` gives the same IR as the written
/// pipeline, which takes a run to find out.
pub struct Rewrite {
    pub pipeline: usize,
    /// The whole pipeline after the edit.
    pub text: String,
    pub actions: Vec<CodeAction>,
}

pub fn rewrites(snapshot: &Snapshot, span: Span) -> Vec<Rewrite> {
    let list = |it: &Actions| {
        it.expansions(span)
            .into_iter()
            .chain(it.pruning())
            .collect()
    };
    let of_pipeline = |index| Actions::with(snapshot, index, list);
    pipelines_at(snapshot, span).flat_map(of_pipeline).collect()
}

pub(super) fn at(snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
    let mut actions = Vec::new();
    for index in pipelines_at(snapshot, span) {
        actions.extend(Actions::with(snapshot, index, |it| {
            let moved = it.move_to_file(it.subject.tree(), None);
            let all = [it.explicit_nesting(), moved];
            all.into_iter().flatten().collect()
        }));
        let pipeline = &snapshot.pipelines[index];
        let verdict = pipeline.verdicts.get(&pipeline.invocation.pipeline.text);
        if pipeline.invocation.pipeline.is_empty()
            || !matches!(verdict, Some(ParsedPipeline::Error(_)))
        {
            actions.extend(copies(snapshot, index, span));
        }
    }
    actions
}

fn pipelines_at(snapshot: &Snapshot, span: Span) -> impl Iterator<Item = usize> {
    (0..snapshot.pipelines.len()).filter(move |&index| {
        let it = &snapshot.pipelines[index].invocation;
        it.origin != Origin::CommandLine && it.span.meets(span) && it.is_runnable()
    })
}

/// Asks for what each alias such as `default<O2>` stands for.
pub(super) fn ask(subject: &Subject) {
    if is_accepted(subject) {
        subject
            .pipeline
            .ids()
            .for_each(|id| _ = expansion::members(subject, id));
    }
}

struct Actions<'a> {
    snapshot: &'a Snapshot,
    pipeline: &'a Pipeline,
    subject: &'a Subject<'a>,
    index: usize,
}

impl Actions<'_> {
    /// Nothing is offered for a pipeline that LLVM refuses.
    fn with<T>(snapshot: &Snapshot, index: usize, list: impl Fn(&Actions) -> Vec<T>) -> Vec<T> {
        let pipeline = &snapshot.pipelines[index];
        let Some(subject) = &Subject::of(snapshot, pipeline).filter(is_accepted) else {
            return Vec::new();
        };
        list(&Actions {
            snapshot,
            pipeline,
            subject,
            index,
        })
    }

    fn expansions(&self, span: Span) -> Vec<Rewrite> {
        let pipeline = self.subject.pipeline;
        let is_only = pipeline.elements.len() == 1;
        let mut found = Vec::new();
        for id in pipeline
            .ids()
            .filter(|&id| is_only || pipeline[id].span.meets(span))
        {
            let Some(members) = expansion::members(self.subject, id) else {
                continue;
            };
            let nodes = self.same_nesting(self.subject.tree_with(id, |alias| {
                let mut members = members.clone();
                members[0].spaced = alias.spaced;
                members
            }));
            let title = format!("Expand `{}` into its passes", pipeline[id].text);
            let (text, in_place) = (tree::compact(&nodes), self.rewrite(&title, &nodes));
            let moved = self.move_to_file(nodes, Some(&title));
            found.push(Rewrite {
                pipeline: self.index,
                text,
                actions: in_place.into_iter().chain(moved).collect(),
            });
        }
        found
    }

    fn explicit_nesting(&self) -> Option<CodeAction> {
        let subject = self.subject;
        let nodes = subject
            .nesting
            .infers_any()
            .then(|| renest::explicit(subject.tree(), &subject.registry))?;
        self.rewrite("Make the nesting explicit", &nodes)
    }

    fn pruning(&self) -> Option<Rewrite> {
        let is_complete = |trial: &crate::Trial| {
            let ending = trial.outcome.as_ref().and_then(|it| it.ending.as_ref());
            trial.freshness == Freshness::Current && ending == Some(&Ending::Done)
        };
        let (trials, pipeline) = (&self.pipeline.trials, self.subject.pipeline);
        let effects = (!trials.is_empty() && trials.iter().all(is_complete))
            .then(|| Effect::of_elements(self.snapshot, self.index))?;
        let mut idle: Vec<_> = pipeline
            .ids()
            .map(|id| {
                let (element, effect) = (&pipeline[id], &effects[id as usize]);
                element.brackets.is_none()
                    && !is_observer(&element.text)
                    && !effect.printed
                    && effect.changed + effect.changed_unasked == 0
            })
            .collect();
        // What an adaptor adds changed the IR, so it needs one pass to keep it alive.
        for id in pipeline
            .ids()
            .filter(|&id| effects[id as usize].changed_unasked > 0)
        {
            let mut inside = (id..pipeline[id].end).filter(|&it| pipeline[it].brackets.is_none());
            if let Some(first) = inside
                .clone()
                .next()
                .filter(|_| inside.all(|it| idle[it as usize]))
            {
                idle[first as usize] = false;
            }
        }
        let title = match idle.iter().filter(|it| **it).count() {
            0 => return None,
            1 => "Remove the pass that changes nothing on this input".to_owned(),
            count => format!("Remove the {count} passes that change nothing on this input"),
        };
        let keep = |node: Node| {
            if node.id.is_some_and(|id| idle[id as usize]) {
                Vec::new()
            } else {
                vec![node]
            }
        };
        let nodes = self.same_nesting(tree::rebuild(self.subject.tree(), &keep));
        Some(Rewrite {
            pipeline: self.index,
            text: tree::compact(&nodes),
            actions: vec![self.rewrite(&title, &nodes)?],
        })
    }

    /// `verb` starts the title, where moving is not all that it does.
    fn move_to_file(&self, nodes: Vec<Node>, verb: Option<&str>) -> Option<CodeAction> {
        let (source, invocation) = (&self.snapshot.source, self.subject.invocation);
        let is_plain = invocation.origin == Origin::RunLine
            && invocation.earlier.is_empty()
            && source.path.is_absolute();
        let folder = source.path.parent().filter(|_| is_plain)?;
        let relative = |path: &std::path::Path| {
            path.strip_prefix(folder)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let mut directives = vec![match &invocation.inputs.first()?.source {
            Source::File(path) => format!("@input {}", relative(path)),
            _ => format!("@input {}", source.name()),
        }];
        directives.extend(
            invocation
                .plugins
                .iter()
                .map(|it| format!("@plugin {}", relative(&it.path))),
        );
        for flag in &invocation.flags {
            match (flag.flag_name(), directives.last_mut()) {
                (Some("S" | "disable-output"), _) => {}
                (None, Some(last)) if last.starts_with("@option") => {
                    *last += &format!(" {}", quote(&flag.text))
                }
                _ => directives.push(format!("@option {}", quote(&flag.text))),
            }
        }
        let notes = directives.iter().map(|it| Node::note(it));
        let mut nodes: Vec<_> = notes.chain(nodes).collect();
        nodes.get_mut(directives.len())?.spaced = true;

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
        let mut action = CodeAction::edit(
            ActionKind::Extract,
            title,
            line.map(TextEdit::delete).into_iter().collect(),
        );
        action.files.push(FileChange::Create {
            path: folder.join(name),
            text: format::lay_out(&nodes),
        });
        Some(action)
    }

    /// The whole lines of the RUN line, if they hold nothing but this command.
    fn removable_line(&self) -> Option<Span> {
        let (source, command) = (&self.snapshot.source, self.subject.invocation.span);
        let line = self
            .snapshot
            .script
            .lines
            .iter()
            .find(|it| it.contains(command))?;
        let start = source.line_span(source.line(line.start)).start;
        let before = Span {
            start,
            end: command.start,
        }
        .text(&source.text);
        let is_alone = line.end == command.end && before.trim_matches([' ', '\t', ';']) == "RUN:";
        is_alone.then(|| Span {
            start,
            end: source.line_span(source.line(line.end) + 1).start,
        })
    }

    /// Spells the nesting out if a new first name would make LLVM infer another.
    fn same_nesting(&self, nodes: Vec<Node>) -> Vec<Node> {
        let (registry, top) = (&self.subject.registry, &self.subject.nesting.top);
        let pipeline = passlens_syntax::pipeline::Pipeline::parse_str(&tree::compact(&nodes));
        match pipeline.is_empty() || Nesting::new(&pipeline, registry).top == *top {
            true => nodes,
            false => renest::explicit_in_module(Node::wrap(top, nodes), registry),
        }
    }

    fn rewrite(&self, title: &str, nodes: &[Node]) -> Option<CodeAction> {
        Some(CodeAction::edit(
            ActionKind::Rewrite,
            title,
            self.subject.replace_all(nodes)?,
        ))
    }
}

fn is_accepted(subject: &Subject) -> bool {
    !subject.pipeline.is_empty()
        && matches!(
            subject.registry.verdict(&subject.pipeline.text),
            Some(ParsedPipeline::Expanded(_))
        )
}

fn copies(snapshot: &Snapshot, index: usize, span: Span) -> Vec<CodeAction> {
    let pipeline = &snapshot.pipelines[index].invocation.pipeline;
    let mut choices = vec![("Copy as opt command".to_owned(), pipeline.text.clone())];
    if let Some(id) = pipeline
        .element_at(span.start)
        .filter(|&id| pipeline[id].end < pipeline.ids().end)
    {
        choices.push((
            format!("Copy as opt command, up to `{}`", pipeline[id].pass()),
            pipeline.text_up_to(id),
        ));
    }
    let inputs = 0..snapshot.pipelines[index].invocation.inputs.len();
    let copy = |(title, passes): (String, String)| {
        let commands = inputs
            .clone()
            .map(|input| opt_command(snapshot, index, input, &passes));
        let text = commands.collect::<Option<Vec<_>>>()?.join("\n");
        Some(CodeAction::command(
            ActionKind::Show,
            title,
            Command::Copy { text },
        ))
    };
    choices.into_iter().filter_map(copy).collect()
}
