//! Puts `opt`'s refusal to start on the flags at fault.

use passlens_protocol::{FlagEntry, FlagValue, Rejected, Rejection};
use passlens_syntax::{Origin, Span, Spelling, Stream, Word};

use super::retired_flags::{RetiredFlag, printer_for, retired};
use super::{delete_word, did_you_mean, error, not_followed, offer};
use crate::pipeline::subject::{self, Subject};
use crate::pipeline::tree::{self, Node};
use crate::pipeline::{polly, renest, spelling};
use crate::{Diagnostic, Freshness, Llvm, Pipeline, Snapshot, TextEdit, Trial};

pub(super) fn explain(
    snapshot: &Snapshot,
    subject: &Subject,
    trial: &Trial,
    rejection: &Rejection,
) -> Vec<Diagnostic> {
    let flags = Flags { snapshot, subject };
    let message = rejection.message.trim();
    let mut found = match rejection.what {
        Rejected::Module | Rejected::Plugin | Rejected::Request => return Vec::new(),
        Rejected::LegacySpelling => flags.legacy_spellings(),
        Rejected::Flags => flags.refused(message),
        Rejected::Target | Rejected::Pipeline => flags.wrong_value(message).into_iter().collect(),
    };
    // An older refusal may be about a flag that is gone.
    if found.is_empty() && trial.freshness != Freshness::OutOfDate {
        let (anchor, words) = (subject.invocation.anchor, without_program(message));
        found.push(
            match rejection.what == Rejected::Target
                || super::usage::is_about_a_missing_file(message)
            {
                true => not_followed(anchor, words),
                false => error(anchor, format!("`opt` refuses to start: {words}")),
            },
        );
    }
    found
}

/// With no input, no job tells which flags `opt` refuses, so LLVM's catalogue does.
pub(super) fn without_input(
    snapshot: &Snapshot,
    pipeline: &Pipeline,
    subject: &Subject,
) -> Vec<Diagnostic> {
    if pipeline.trials.iter().any(|it| it.input.is_ok()) || !subject.invocation.plugins.is_empty() {
        return Vec::new();
    }
    let flags = Flags { snapshot, subject };
    let names = subject
        .invocation
        .flags
        .iter()
        .filter_map(|it| Some((it, it.flag_name()?)));
    let unknown = names.filter(|it| entry(subject, it.1).is_none());
    let mut found = Vec::from_iter(unknown.map(|(word, name)| flags.unknown(word, name)));
    if !subject.pipeline.is_empty() {
        found.retain(|it| it.pass.is_none());
        found.extend(flags.legacy_spellings());
    }
    found
}

/// Asks for the verdicts that the fix of a legacy spelling rests on.
pub(super) fn ask(subject: &Subject) {
    if !passes_among_flags(subject).is_empty() {
        as_pipeline(subject);
    }
}

struct Flags<'a> {
    snapshot: &'a Snapshot,
    subject: &'a Subject<'a>,
}

impl Flags<'_> {
    fn refused(&self, message: &str) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for word in &self.subject.invocation.flags {
            let Some(name) = word.flag_name() else {
                continue;
            };
            let complaint = format!("-{name} option: ");
            if message.contains(&format!("Unknown command line argument '{}'", word.text)) {
                found.push(self.unknown(word, name));
            } else if let Some((_, rest)) = message
                .split_once(&format!(" -{complaint}"))
                .or(message.split_once(&format!(" {complaint}")))
            {
                let words = rest
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches('!');
                found.extend(self.refused_value(word, name, words));
            }
        }
        // `opt` stops at `-inline`, which it does not know, before it objects to `-instcombine`.
        if found.iter().any(|it| it.pass.is_some()) {
            found.retain(|it| it.pass.is_none());
            found.extend(self.legacy_spellings());
        }
        found.extend(self.wrong_value(message).filter(|_| found.is_empty()));
        found
    }

    /// None if LLVM's `words` are about another occurrence of the flag.
    fn refused_value(&self, word: &Word, name: &str, words: &str) -> Option<Diagnostic> {
        let is_quoted = |word: &Word| {
            let value = self.value_of(word);
            value.is_some_and(|it| words.contains(&format!("'{}'", it.text)))
        };
        let mut flags = self.subject.invocation.flags.iter();
        if !is_quoted(word) && flags.any(|it| it.flag_name() == Some(name) && is_quoted(it)) {
            return None;
        }
        let value = self.value_of(word).filter(|it| !it.text.is_empty());
        let span = value.map_or(word.span, |it| it.span);
        Some(error(span, format!("`-{name}`: {words}")))
    }

    /// What follows the flag's `=`, or else the word right after it if that is no flag.
    fn value_of(&self, word: &Word) -> Option<Word> {
        let is_next = |next: &&Word| {
            let gap = Span {
                start: word.span.end,
                end: next.span.start,
            };
            let gap = gap.text(self.snapshot.text());
            !gap.is_empty() && gap.trim().is_empty() && !next.text.starts_with(['-', '@'])
        };
        let mut flags = self.subject.invocation.flags.iter();
        word.flag_value().or_else(|| flags.find(is_next).cloned())
    }

    fn unknown(&self, word: &Word, name: &str) -> Diagnostic {
        let span = word.flag_name_span().unwrap_or(word.span);
        if matches!(name, "debug" | "debug-only" | "debug-buffer-size") {
            return not_followed(
                span,
                &format!("`-{name}` needs an LLVM built with assertions"),
            );
        }
        let llvm = self.snapshot.llvm_of(self.subject.invocation);
        let lacks_polly = matches!(llvm, Llvm::Ready { ready, .. } if !ready.polly);
        if lacks_polly && name.starts_with("polly") {
            // One substitution stands for several flags, and gets one message.
            return error(
                span,
                "This needs Polly, and this LLVM was built without Polly",
            );
        }
        if let Some(flag) = retired(name) {
            return self.retired_flag(word, name, &flag);
        }
        if self.snapshot.script.is_skipped() {
            return not_followed(span, &format!("this LLVM has no flag `-{name}`"));
        }
        if let Some(pass) = pass_of(self.subject, word) {
            return self.legacy_spelling(word, Some(&pass));
        }
        let flags = self.subject.registry.catalogue.flags.iter();
        let fitting = flags.filter(|it| it.value != FlagValue::None || word.flag_value().is_none());
        let names = spelling::flags_like(name, fitting.map(|it| it.name.as_str()));
        let spelt: Vec<_> = names.iter().map(|it| format!("-{it}")).collect();
        let mut diagnostic = error(
            span,
            format!("This LLVM has no flag `-{name}`{}", did_you_mean(&spelt)),
        );
        for other in names {
            offer(
                &mut diagnostic,
                format!("Change to `-{other}`"),
                self.edit(word, TextEdit::replace(span, other)),
            );
        }
        offer(
            &mut diagnostic,
            format!("Remove `-{name}`"),
            self.edit(word, self.delete(word)),
        );
        diagnostic
    }

    /// The value of a flag that LLVM quotes in its complaint, as in "unknown alias analysis name
    /// 'x'".
    fn wrong_value(&self, message: &str) -> Option<Diagnostic> {
        let quoted = message.split('\'').nth(1).filter(|it| !it.is_empty())?;
        let is_about_aliases = message.contains("alias analysis");
        let flags = self.subject.invocation.flags.iter();
        let flags = flags.filter(|it| !is_about_aliases || it.flag_name() == Some("aa-pipeline"));
        let mut values = flags.filter_map(|word| Some((word, self.value_of(word)?)));
        let item = values.clone().find_map(|(word, value)| {
            let item = value.split_at_commas().find(|it| it.text == quoted)?;
            Some((word, item.span))
        });
        let (word, span) = item.or_else(|| {
            values.find_map(|(word, value)| {
                let start = value.text.find(quoted)?;
                Some((word, value.span_of(start..start + quoted.len())))
            })
        })?;
        let analyses = self.subject.registry.catalogue.analyses.iter();
        let known = analyses.filter(|it| it.alias_analysis && is_about_aliases);
        let names = spelling::nearest(quoted, known.map(|it| it.name.as_str()));
        let words = without_program(message).trim_end_matches('.');
        let mut diagnostic = error(
            span,
            format!("`opt` refuses this: {words}{}", did_you_mean(&names)),
        );
        for name in names {
            offer(
                &mut diagnostic,
                format!("Change to `{name}`"),
                self.edit(word, TextEdit::replace(span, name)),
            );
        }
        Some(diagnostic)
    }

    fn legacy_spellings(&self) -> Vec<Diagnostic> {
        let passes = passes_among_flags(self.subject);
        passes
            .iter()
            .map(|(word, pass)| self.legacy_spelling(word, pass.as_deref()))
            .collect()
    }

    fn legacy_spelling(&self, word: &Word, pass: Option<&str>) -> Diagnostic {
        let name = word.flag_name().unwrap_or_default();
        let advice = match pass {
            Some(pass) => format!("write `{}`", subject::passes_flag(pass)),
            None => "the new pass manager needs nothing like it".to_owned(),
        };
        let message =
            format!("`-{name}` is the legacy spelling of a pass, which `opt` refuses; {advice}");
        let mut diagnostic = error(word.span, message).with_pass(name);
        self.offer_pipeline(&mut diagnostic);
        diagnostic
    }

    fn retired_flag(&self, word: &Word, name: &str, flag: &RetiredFlag) -> Diagnostic {
        let message = format!(
            "`-{name}` is a flag of older LLVMs, which this `opt` refuses\n{}",
            flag.advice
        );
        let mut diagnostic = error(word.span, message);
        if !flag.can_be_removed {
            return diagnostic;
        }
        // A code generation pass may exist only under the legacy manager, and stays a flag.
        let passes = passes_among_flags(self.subject);
        if !passes.is_empty() && passes.iter().all(|it| it.1.is_some()) {
            self.offer_pipeline(&mut diagnostic);
        } else {
            let edits = self.edit(word, self.delete(word));
            offer(&mut diagnostic, format!("Remove `-{name}`"), edits);
        }
        diagnostic
    }

    /// One fix for all the passes among the flags, and the retired flags beside them.
    fn offer_pipeline(&self, diagnostic: &mut Diagnostic) {
        let nodes = as_pipeline(self.subject);
        let title = match self.subject.invocation.spelling {
            Spelling::Absent => format!(
                "Change to `{}`",
                subject::passes_flag(&tree::compact(&nodes))
            ),
            _ => "Move the passes into the pipeline".to_owned(),
        };
        offer(diagnostic, title, self.move_passes(&nodes));
    }

    fn move_passes(&self, nodes: &[Node]) -> Option<Vec<TextEdit>> {
        let invocation = self.subject.invocation;
        let is_removable = |word: &&Word| {
            let name = word
                .flag_name()
                .filter(|it| entry(self.subject, it).is_none());
            name.and_then(retired).is_some_and(|it| it.can_be_removed)
        };
        let passes = passes_among_flags(self.subject).into_iter().map(|it| it.0);
        let words = Vec::from_iter(passes.chain(invocation.flags.iter().filter(is_removable)));
        let deletions = words.iter().map(|it| self.edit(it, self.delete(it)));
        let mut edits = deletions.collect::<Option<Vec<_>>>()?.concat();
        match invocation.spelling {
            Spelling::Absent => {
                let flag = subject::passes_flag(&tree::compact(nodes));
                *edits.first_mut()? = TextEdit::replace(words[0].span, flag);
            }
            Spelling::Free => {
                let texts = Vec::from_iter(words.iter().map(|it| it.text.as_str()));
                let kept = tree::rebuild(nodes.to_vec(), &|it| without_flags(it, &texts));
                let is_bare = |word: &&Word| word.span.text(self.snapshot.text()) == word.text;
                let are_bare = words.iter().all(is_bare);
                return are_bare.then(|| self.subject.replace_all(&kept))?;
            }
            _ => edits.extend(self.subject.replace_all(nodes)?),
        }
        edits.extend(self.output_of_analyze());
        Some(edits)
    }

    /// `-analyze` wrote no module, and printed to standard output.
    fn output_of_analyze(&self) -> Option<TextEdit> {
        let invocation = self.subject.invocation;
        invocation.flag("analyze")?;
        let mut words = String::new();
        let chosen = invocation.flag("S").or(invocation.flag("disable-output"));
        if chosen.is_none() && !invocation.output_to_file {
            words += " -disable-output";
        }
        if (invocation.check.as_ref()).is_some_and(|it| it.stream == Stream::Stdout) {
            words += " 2>&1";
        }
        (!words.is_empty()).then(|| TextEdit::insert(invocation.span.end, words))
    }

    /// Takes the flag's value with it, and an `@option` that would be left empty.
    fn delete(&self, word: &Word) -> TextEdit {
        let value = self.value_of(word);
        let span = value.map_or(word.span, |it| word.span.cover(it.span));
        let source = &self.snapshot.source;
        let mut directives = self
            .snapshot
            .pipeline_file()
            .into_iter()
            .flat_map(|it| &it.directives);
        match directives.find(|it| it.argument == span) {
            Some(it) => {
                let end = source.line_span(source.line(it.name.start) + 1).start;
                TextEdit::delete(Span {
                    start: it.name.start,
                    end,
                })
            }
            None => delete_word(span, &source.text),
        }
    }

    /// None for a flag that a substitution or the command line gave.
    fn edit(&self, word: &Word, edit: TextEdit) -> Option<Vec<TextEdit>> {
        let is_written =
            self.subject.invocation.origin != Origin::CommandLine && word.is_verbatim(0..1);
        is_written.then(|| vec![edit])
    }
}

fn entry<'a>(subject: &Subject<'a>, name: &str) -> Option<&'a FlagEntry> {
    subject
        .registry
        .catalogue
        .flags
        .iter()
        .find(|it| it.name == name)
}

/// The flags that name a pass, each with what it is in a pipeline.
fn passes_among_flags<'a>(subject: &Subject<'a>) -> Vec<(&'a Word, Option<String>)> {
    let passes = subject.invocation.flags.iter().filter_map(|word| {
        match entry(subject, word.flag_name()?) {
            Some(flag) => flag.legacy_pass.then(|| (word, pass_of(subject, word))),
            None => Some((word, Some(pass_of(subject, word)?))),
        }
    });
    passes.collect()
}

fn pass_of(subject: &Subject, word: &Word) -> Option<String> {
    let name = word.flag_name().filter(|_| word.flag_value().is_none())?;
    let printer = printer_for(name, &subject.registry);
    if printer.is_some() && subject.invocation.flag("analyze").is_some() {
        return printer;
    }
    let same = subject
        .registry
        .passes(name)
        .next()
        .map(|it| it.name.clone());
    let same = same.or_else(|| polly::pass_of_flag(name, &subject.registry));
    let others = spelling::other_spellings(name, &subject.registry);
    same.or(others.into_iter().next()).or(printer)
}

/// The pipeline with the passes among the flags added at its end.
fn as_pipeline(subject: &Subject) -> Vec<Node> {
    let registry = &subject.registry;
    let passes = passes_among_flags(subject)
        .into_iter()
        .filter_map(|it| it.1);
    let added = polly::joined(passes.map(|it| Node::pass(&it)).collect());
    renest::mended(subject.tree().into_iter().chain(added).collect(), registry)
}

/// An `@option` without these words, or nothing if it has no others. Other nodes stay as they are.
fn without_flags(node: Node, flags: &[&str]) -> Vec<Node> {
    let Some(words) = node.text.strip_prefix("@option ") else {
        return vec![node];
    };
    let words = words.split_inclusive([' ', '\t']);
    let kept = String::from_iter(words.filter(|it| !flags.contains(&it.trim_end())));
    let text = format!("@option {}", kept.trim());
    Vec::from_iter((!kept.trim().is_empty()).then_some(Node { text, ..node }))
}

fn without_program(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    line.strip_prefix("opt: ").unwrap_or(line)
}
