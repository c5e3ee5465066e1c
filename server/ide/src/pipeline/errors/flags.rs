//! Finds the flags that make `opt` or `llc` refuse to start, and offers fixes.

use passlens_protocol::{FlagValueKind, Rejection, RejectionKind};
use passlens_syntax::{InvocationKind, OutputStream, PipelineSpelling, Span, Tool, Word};

use super::diagnostic::{delete_word, did_you_mean, error, offer_fix, unsupported_hint};
use super::removed_flags::{RemovedFlag, printer_for, removed};
use crate::pipeline::context::PipelineContext;
use crate::pipeline::opt_command::passes_flag;
use crate::pipeline::tree::{self, ElementNode};
use crate::pipeline::{polly_syntax, renest, suggest};
use crate::{Diagnostic, Freshness, Llvm, PipelineRun, Snapshot, TextEdit};

pub(super) fn explain(
    snapshot: &Snapshot,
    cx: &PipelineContext,
    pipeline_run: &PipelineRun,
    rejection: &Rejection,
) -> Vec<Diagnostic> {
    let flags = FlagErrors { snapshot, cx };
    let message = rejection.message.trim();
    let mut found = match rejection.what {
        RejectionKind::Module | RejectionKind::Plugin | RejectionKind::Request => {
            return Vec::new();
        }
        RejectionKind::LegacySpelling => flags.legacy_pass_errors(),
        RejectionKind::Flags => flags.refused(message),
        RejectionKind::Target | RejectionKind::Pipeline => {
            flags.wrong_value(message).into_iter().collect()
        }
    };
    // An out-of-date refusal may be about a flag that has since been deleted.
    if found.is_empty() && pipeline_run.freshness != Freshness::OutOfDate {
        let (anchor, words) = (cx.invocation.anchor, without_program(message));
        let is_unsupported = rejection.what == RejectionKind::Target
            || super::usage_errors::is_about_a_missing_file(message);
        found.push(match is_unsupported {
            true => unsupported_hint(anchor, words),
            false => error(
                anchor,
                format!("`{}` refuses to start: {words}", cx.invocation.tool),
            ),
        });
    }
    found
}

/// Without an input `opt` is never started, so this checks the flags against LLVM's registry.
pub(super) fn without_input(snapshot: &Snapshot, cx: &PipelineContext) -> Vec<Diagnostic> {
    if cx.pipeline_runs.iter().any(|it| it.input.is_ok()) || !cx.invocation.plugins.is_empty() {
        return Vec::new();
    }
    let flags = FlagErrors { snapshot, cx };
    let words = cx.invocation.flags.iter();
    let names = words.filter_map(|it| Some((it, it.flag_name()?)));
    // `llc` takes its level in the name of the flag `-O`.
    let is_level =
        |name: &str| cx.invocation.tool == Tool::Llc && name.len() == 2 && name.starts_with('O');
    let unknown = names.filter(|it| cx.registry.flag(it.1).is_none() && !is_level(it.1));
    let mut found = Vec::from_iter(unknown.map(|(word, name)| flags.unknown(word, name)));
    if !cx.pipeline.is_empty() {
        found.retain(|it| it.pass.is_none());
        found.extend(flags.legacy_pass_errors());
    }
    found
}

/// Makes the registry record the texts that LLVM must parse for the fix of legacy pass flags.
pub(super) fn request_parses(cx: &PipelineContext) {
    if !legacy_pass_flags(cx).is_empty() {
        as_pipeline(cx);
    }
}

struct FlagErrors<'a> {
    snapshot: &'a Snapshot,
    cx: &'a PipelineContext<'a>,
}

impl FlagErrors<'_> {
    fn refused(&self, message: &str) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for word in &self.cx.invocation.flags {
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
                let line = rest.lines().next().unwrap_or_default();
                found.extend(self.refused_value(word, name, line.trim_end_matches('!')));
            }
        }
        // `opt` stops at `-inline`, which it does not know, before it objects to `-instcombine`.
        if found.iter().any(|it| it.pass.is_some()) {
            found.retain(|it| it.pass.is_none());
            found.extend(self.legacy_pass_errors());
        }
        found.extend(self.wrong_value(message).filter(|_| found.is_empty()));
        found
    }

    /// Returns None if LLVM's message, `words`, is about another occurrence of the flag.
    fn refused_value(&self, word: &Word, name: &str, words: &str) -> Option<Diagnostic> {
        let is_quoted = |word: &Word| {
            let value = self.value_of(word);
            value.is_some_and(|it| words.contains(&format!("'{}'", it.text)))
        };
        let mut flags = self.cx.invocation.flags.iter();
        if !is_quoted(word) && flags.any(|it| it.flag_name() == Some(name) && is_quoted(it)) {
            return None;
        }
        let value = self.value_of(word).filter(|it| !it.text.is_empty());
        let span = value.map_or(word.span, |it| it.span);
        Some(error(span, format!("`-{name}`: {words}")))
    }

    /// Returns what follows the flag's `=`, or else the next word if that is not a flag.
    fn value_of(&self, word: &Word) -> Option<Word> {
        let is_next = |next: &&Word| {
            let (start, end) = (word.span.end, next.span.start);
            let gap = Span { start, end }.text(self.snapshot.text());
            !gap.is_empty() && gap.trim().is_empty() && !next.text.starts_with(['-', '@'])
        };
        let mut flags = self.cx.invocation.flags.iter();
        word.flag_value().or_else(|| flags.find(is_next).cloned())
    }

    fn unknown(&self, word: &Word, name: &str) -> Diagnostic {
        let span = word.flag_name_span().unwrap_or(word.span);
        if matches!(name, "debug" | "debug-only" | "debug-buffer-size") {
            let reason = format!("`-{name}` needs an LLVM built with assertions");
            return unsupported_hint(span, &reason);
        }
        let llvm = self.snapshot.llvm_of(self.cx.invocation);
        let lacks_polly = matches!(llvm, Llvm::Ready { ready, .. } if !ready.polly);
        if lacks_polly && name.starts_with("polly") {
            // One lit substitution may stand for several flags. Equal messages are shown only once.
            let message = "This needs Polly, and this LLVM was built without Polly";
            return error(span, message);
        }
        if let Some(flag) = removed(name).filter(|_| self.cx.invocation.tool == Tool::Opt) {
            return self.removed_flag(word, name, &flag);
        }
        if self.snapshot.script.is_skipped() {
            return unsupported_hint(span, &format!("this LLVM has no flag `-{name}`"));
        }
        if let Some(pass) = pass_of(self.cx, word) {
            return self.legacy_pass_error(word, Some(&pass));
        }
        let flags = self.cx.registry.llvm_info.flags.iter();
        let fitting =
            flags.filter(|it| it.value != FlagValueKind::None || word.flag_value().is_none());
        // Every flag of one letter is one typo away from every other.
        let fitting = fitting.filter(|it| it.name.len() > 1 || name.len() > 1);
        let names = suggest::similar_flags(name, fitting.map(|it| it.name.as_str()));
        let spelt: Vec<_> = names.iter().map(|it| format!("-{it}")).collect();
        let message = format!("This LLVM has no flag `-{name}`{}", did_you_mean(&spelt));
        let mut diagnostic = error(span, message);
        for other in names {
            let edits = self.edit(word, TextEdit::replace(span, other));
            offer_fix(&mut diagnostic, format!("Change to `-{other}`"), edits);
        }
        let edits = self.edit(word, self.delete(word));
        offer_fix(&mut diagnostic, format!("Remove `-{name}`"), edits);
        diagnostic
    }

    /// Reports the flag value that LLVM quotes, as in "unknown alias analysis name 'x'".
    fn wrong_value(&self, message: &str) -> Option<Diagnostic> {
        let quoted = message.split('\'').nth(1).filter(|it| !it.is_empty())?;
        let is_about_aliases = message.contains("alias analysis");
        let flags = self.cx.invocation.flags.iter();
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
        let analyses = self.cx.registry.llvm_info.analyses.iter();
        let known = analyses.filter(|it| it.alias_analysis && is_about_aliases);
        let names = suggest::nearest(quoted, known.map(|it| it.name.as_str()));
        let words = without_program(message).trim_end_matches('.');
        let message = format!(
            "`{}` refuses this value: {words}{}",
            self.cx.invocation.tool,
            did_you_mean(&names)
        );
        let mut diagnostic = error(span, message);
        for name in names {
            let edits = self.edit(word, TextEdit::replace(span, name));
            offer_fix(&mut diagnostic, format!("Change to `{name}`"), edits);
        }
        Some(diagnostic)
    }

    fn legacy_pass_errors(&self) -> Vec<Diagnostic> {
        let passes = legacy_pass_flags(self.cx).into_iter();
        Vec::from_iter(passes.map(|(word, pass)| self.legacy_pass_error(word, pass.as_deref())))
    }

    fn legacy_pass_error(&self, word: &Word, pass: Option<&str>) -> Diagnostic {
        let name = word.flag_name().unwrap_or_default();
        let advice = match pass {
            Some(pass) => format!("write `{}`", passes_flag(pass)),
            None => "remove it, since the new pass manager has no such pass".to_owned(),
        };
        let message = format!(
            "`-{name}` names a pass in the legacy syntax, which `opt` no longer accepts; {advice}"
        );
        let mut diagnostic = error(word.span, message).with_pass(name);
        self.offer_pipeline(&mut diagnostic);
        diagnostic
    }

    fn removed_flag(&self, word: &Word, name: &str, flag: &RemovedFlag) -> Diagnostic {
        let message = format!(
            "`-{name}` is a flag of older LLVM versions, and has been removed\n{}",
            flag.advice
        );
        let mut diagnostic = error(word.span, message);
        if !flag.can_be_removed {
            return diagnostic;
        }
        // A code generation pass may exist only under the legacy manager, and stays a flag.
        let passes = legacy_pass_flags(self.cx);
        if !passes.is_empty() && passes.iter().all(|it| it.1.is_some()) {
            self.offer_pipeline(&mut diagnostic);
        } else {
            let edits = self.edit(word, self.delete(word));
            offer_fix(&mut diagnostic, format!("Remove `-{name}`"), edits);
        }
        diagnostic
    }

    /// Offers one fix that moves all legacy pass flags into `-passes=` and deletes the obsolete
    /// flags.
    fn offer_pipeline(&self, diagnostic: &mut Diagnostic) {
        let nodes = as_pipeline(self.cx);
        let title = match self.cx.invocation.spelling {
            PipelineSpelling::Absent => {
                format!("Change to `{}`", passes_flag(&tree::to_text(&nodes)))
            }
            _ => "Move the passes into the pipeline".to_owned(),
        };
        offer_fix(diagnostic, title, self.move_passes(&nodes));
    }

    fn move_passes(&self, nodes: &[ElementNode]) -> Option<Vec<TextEdit>> {
        let invocation = self.cx.invocation;
        let is_removable = |word: &&Word| {
            let is_unknown = |name: &&str| self.cx.registry.flag(name).is_none();
            let name = word.flag_name().filter(is_unknown);
            name.and_then(removed).is_some_and(|it| it.can_be_removed)
        };
        let passes = legacy_pass_flags(self.cx).into_iter().map(|it| it.0);
        let words = Vec::from_iter(passes.chain(invocation.flags.iter().filter(is_removable)));
        let deletions = words.iter().map(|it| self.edit(it, self.delete(it)));
        let mut edits = deletions.collect::<Option<Vec<_>>>()?.concat();
        match invocation.spelling {
            PipelineSpelling::Absent => {
                let flag = passes_flag(&tree::to_text(nodes));
                *edits.first_mut()? = TextEdit::replace(words[0].span, flag);
            }
            PipelineSpelling::PipelineFile => {
                let texts = Vec::from_iter(words.iter().map(|it| it.text.as_str()));
                let kept = tree::rebuild(nodes.to_vec(), &|it| without_flags(it, &texts));
                let is_bare = |word: &&Word| word.span.text(self.snapshot.text()) == word.text;
                let are_bare = words.iter().all(is_bare);
                return are_bare.then(|| self.cx.replace_all(&kept))?;
            }
            _ => edits.extend(self.cx.replace_all(nodes)?),
        }
        edits.extend(self.output_of_analyze());
        Some(edits)
    }

    /// `-analyze` wrote no module and printed to standard output, so this edit keeps that
    /// behaviour.
    fn output_of_analyze(&self) -> Option<TextEdit> {
        let invocation = self.cx.invocation;
        invocation.flag("analyze")?;
        let mut words = String::new();
        let chosen = invocation.flag("S").or(invocation.flag("disable-output"));
        if chosen.is_none() && !invocation.output_to_file {
            words += " -disable-output";
        }
        if (invocation.check.as_ref()).is_some_and(|it| it.stream == OutputStream::Stdout) {
            words += " 2>&1";
        }
        (!words.is_empty()).then(|| TextEdit::insert(invocation.span.end, words))
    }

    /// Deletes a flag with its value, and also its `@option` if nothing else is left there.
    fn delete(&self, word: &Word) -> TextEdit {
        let value = self.value_of(word);
        let span = value.map_or(word.span, |it| word.span.cover(it.span));
        let source = &self.snapshot.source;
        let file = self.snapshot.pipeline_file().into_iter();
        let mut directives = file.flat_map(|it| &it.directives);
        match directives.find(|it| it.argument == span) {
            Some(it) => {
                let end = source.line_span(source.line(it.name.start) + 1).start;
                TextEdit::delete(Span { end, ..it.name })
            }
            None => delete_word(span, &source.text),
        }
    }

    /// Returns None for a flag that came from a substitution or from the command line.
    fn edit(&self, word: &Word, edit: TextEdit) -> Option<Vec<TextEdit>> {
        let is_written =
            self.cx.invocation.kind != InvocationKind::CommandLine && word.is_verbatim(0..1);
        is_written.then(|| vec![edit])
    }
}

/// Returns the flags that name a pass, each with its pipeline element if it has one.
fn legacy_pass_flags<'a>(cx: &PipelineContext<'a>) -> Vec<(&'a Word, Option<String>)> {
    let passes =
        cx.invocation
            .flags
            .iter()
            .filter_map(|word| match cx.registry.flag(word.flag_name()?) {
                Some(flag) => flag.legacy_pass.then(|| (word, pass_of(cx, word))),
                None => Some((word, Some(pass_of(cx, word)?))),
            });
    passes.collect()
}

fn pass_of(cx: &PipelineContext, word: &Word) -> Option<String> {
    let may_be_pass = word.flag_value().is_none() && cx.invocation.tool == Tool::Opt;
    let name = word.flag_name().filter(|_| may_be_pass)?;
    let printer = printer_for(name, &cx.registry);
    if printer.is_some() && cx.invocation.flag("analyze").is_some() {
        return printer;
    }
    let same = cx.registry.passes(name).next().map(|it| it.name.clone());
    let same = same.or_else(|| polly_syntax::pass_of_flag(name, &cx.registry));
    let others = suggest::current_names(name, &cx.registry);
    same.or(others.into_iter().next()).or(printer)
}

/// Returns the pipeline with the passes of the legacy flags appended.
fn as_pipeline(cx: &PipelineContext) -> Vec<ElementNode> {
    let passes = legacy_pass_flags(cx).into_iter();
    let added = polly_syntax::merge_adjacent(
        passes
            .filter_map(|it| Some(ElementNode::pass(&it.1?)))
            .collect(),
    );
    renest::fix_if_needed([cx.tree(), added].concat(), &cx.registry)
}

/// Removes these flags from an `@option`, and drops it if it is then empty. Other nodes are kept.
fn without_flags(node: ElementNode, flags: &[&str]) -> Vec<ElementNode> {
    let Some(words) = node.text.strip_prefix("@option ") else {
        return vec![node];
    };
    let words = words.split_inclusive([' ', '\t']);
    let kept = String::from_iter(words.filter(|it| !flags.contains(&it.trim_end())));
    let text = format!("@option {}", kept.trim());
    Vec::from_iter((!kept.trim().is_empty()).then_some(ElementNode { text, ..node }))
}

fn without_program(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    (line.strip_prefix("opt: ").or(line.strip_prefix("llc: "))).unwrap_or(line)
}
