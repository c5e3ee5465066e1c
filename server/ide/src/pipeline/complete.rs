//! Completion of passes, adaptors, parameters, analyses, flags and directives.
//!
//! The text is parsed again with a letter at the cursor. That gives an empty place a name, so the
//! parsers themselves say what the cursor is in.

use passlens_protocol::{Catalogue, FlagValue, Level};
use passlens_syntax::pipeline_file::{DirectiveKind, PipelineFile};
use passlens_syntax::run_line::{Features, Script};
use passlens_syntax::{Invocation, Span, Word};
use rustc_hash::FxHashSet;

use super::descriptions::{describe_analysis, describe_pass};
use super::hover::{describe_directive, sentence_on};
use super::level::{self, ADAPTORS, noun};
use super::registry::Registry;
use super::spelling;
use super::subject::Subject;
use crate::{Completion, CompletionKind, Markdown, Snapshot};

const LETTER: &str = "x";

/// The passes that are written most often. Of two names that fit what was typed equally well, such
/// as `instcombine` and `instcount`, the editor puts first the one that is listed first.
const COMMON_PASSES: &str = "instcombine simplifycfg sroa gvn mem2reg licm inline default indvars \
    loop-rotate loop-unroll loop-vectorize slp-vectorizer instsimplify early-cse dce adce dse sccp \
    reassociate jump-threading verify";

pub(super) fn at(snapshot: &Snapshot, offset: u32) -> Option<Vec<Completion>> {
    let (text, path) = (snapshot.text(), &snapshot.source.path);
    let cursor = Cursor { offset, text };
    let invocation = if snapshot.pipeline_file().is_some() {
        let file = PipelineFile::parse(&cursor.marked(text.len(), "")?, path);
        if let Some(directive) = file.directives.iter().find(|it| cursor.is_in(it.name)) {
            return Some(directives(cursor.unmarked(directive.name)));
        }
        file.invocation
    } else {
        let line = snapshot.source.line_span(snapshot.source.line(offset));
        let run = snapshot
            .script
            .lines
            .iter()
            .find(|it| it.start <= offset && it.meets(line))?;
        // The quote around the pipeline may not be closed yet.
        ["", "'", "\""].into_iter().find_map(|quote| {
            let script = Script::parse_in(
                &snapshot.script.suite,
                &cursor.marked(run.end.max(offset) as usize, quote)?,
                path,
                &Features::default(),
            );
            let is_here = |it: &Invocation| {
                it.pipeline.elements.iter().any(|it| cursor.is_in(it.span))
                    || it.flags.iter().any(|it| cursor.is_in(it.span))
            };
            script.invocations.into_iter().find(is_here)
        })?
    };
    let known = snapshot
        .pipelines
        .iter()
        .find(|it| it.invocation.span.touches(offset));
    let own = known.and_then(|it| snapshot.catalogue_of(it));
    let catalogue = own.or(snapshot.llvm_of(&invocation).catalogue())?;
    if let Some(word) = invocation.flags.iter().find(|it| cursor.is_in(it.span)) {
        return in_flag(word, &cursor, catalogue);
    }
    let verdicts = known.map(|it| it.verdicts.clone()).unwrap_or_default();
    let subject = Subject::new(&invocation, Registry::new(catalogue, &verdicts));
    let id = subject
        .pipeline
        .ids()
        .find(|&id| cursor.is_in(subject.pipeline[id].span))?;
    let mut found = in_element(&subject, id, &cursor)?;
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert(it.label.clone()));
    Some(found)
}

struct Cursor<'a> {
    offset: u32,
    text: &'a str,
}

impl Cursor<'_> {
    /// The text up to `end`, with the letter and `closing` at the cursor.
    fn marked(&self, end: usize, closing: &str) -> Option<String> {
        let (before, after) = self
            .text
            .get(..end)?
            .split_at_checked(self.offset as usize)?;
        Some([before, LETTER, closing, after].concat())
    }

    fn is_in(&self, marked: Span) -> bool {
        marked.start <= self.offset && self.offset < marked.end
    }

    fn unmarked(&self, marked: Span) -> Span {
        Span {
            end: marked.end - LETTER.len() as u32,
            ..marked
        }
    }

    fn is_before(&self, span: Span, next: char) -> bool {
        self.text
            .get(span.end as usize..)
            .is_some_and(|it| it.starts_with(next))
    }
}

fn in_element(subject: &Subject, id: u32, cursor: &Cursor) -> Option<Vec<Completion>> {
    let (element, registry) = (&subject.pipeline[id], &subject.registry);
    // The first name decides the level, so any will do there.
    let context = subject.nesting[id].context.filter(|_| id > 0);
    let place = Place {
        catalogue: registry.catalogue,
        context,
    };
    if cursor.is_in(element.name_span) {
        let span = cursor.unmarked(element.name_span);
        let is_followed = cursor.is_before(span, '(') || cursor.is_before(span, '<');
        return Some(place.names(span, is_followed));
    }
    let parameter = element.parameters.iter().find(|it| cursor.is_in(it.span))?;
    let span = cursor.unmarked(parameter.span);
    if !element.options().contains(parameter) {
        return Some(place.inside_angles(element.name(), span));
    }
    let key = |text: &str| {
        text.split('=')
            .next()
            .unwrap_or(text)
            .trim_start_matches("no-")
            .to_owned()
    };
    let given: Vec<_> = element.options().iter().map(|it| key(&it.text)).collect();
    let open = registry
        .parameters(&element.text)
        .into_iter()
        .filter(|it| !given.contains(&key(it)));
    let completions = open.map(|listed| Completion {
        text: listed.split_once('=').map(|it| format!("{}=", it.0)),
        detail: Some(format!("parameter of {}", element.pass())),
        ..Completion::new(CompletionKind::Parameter, span, listed)
    });
    Some(completions.collect())
}

struct Place<'a> {
    catalogue: &'a Catalogue,
    /// None where any level fits.
    context: Option<Level>,
}

impl Place<'_> {
    /// After the common passes come those of the level itself, then those that LLVM wraps in an
    /// adaptor.
    fn names(&self, span: Span, is_followed: bool) -> Vec<Completion> {
        let mut found = Vec::new();
        let has_scops = self
            .catalogue
            .passes
            .iter()
            .any(|it| it.level == Level::Other);
        for adaptor in ADAPTORS
            .iter()
            .filter(|it| it.outer.iter().any(|&it| self.is_own(it)))
        {
            if adaptor.inner == Level::Other && !has_scops {
                continue;
            }
            let text = format!(
                "{}{}()",
                adaptor.name,
                if adaptor.name == "devirt" { "<4>" } else { "" }
            );
            let mut completion = item(
                CompletionKind::Adaptor,
                span,
                adaptor.name,
                "adaptor",
                describe_pass(adaptor.name),
            );
            if !is_followed {
                (completion.cursor, completion.text) = (Some(text.len() - 1), Some(text));
            }
            found.push(completion);
        }
        let mut passes: Vec<_> = self
            .catalogue
            .passes
            .iter()
            .filter(|it| self.takes(it.level))
            .collect();
        passes.sort_by_cached_key(|pass| {
            let common = COMMON_PASSES.split(' ').position(|it| it == pass.name);
            (common.unwrap_or(usize::MAX), !self.is_own(pass.level))
        });
        for pass in passes {
            let detail = format!("{} pass", noun(pass.level));
            let is_starved = level::needs_memoryssa(&pass.name)
                && self.context.is_some_and(|it| it != Level::Loop);
            let mut completion = item(
                CompletionKind::Pass,
                span,
                &pass.name,
                &detail,
                sentence_on(&pass.name).as_deref(),
            );
            // LLVM puts no adaptor around a plugin's pass.
            let needs_adaptor = pass.plugin.is_some() && !self.is_own(pass.level);
            if (is_starved || needs_adaptor) && !is_followed {
                let adaptors = self
                    .context
                    .and_then(|it| level::path(it, pass.level, &pass.name));
                completion.label = level::wrap(&adaptors.unwrap_or_default(), &pass.name);
            } else if pass.parameters.iter().any(|it| it == "O3") && !is_followed {
                completion.text = Some(format!("{}<O2>", pass.name));
            }
            found.push(completion);
        }
        for verb in ["require", "invalidate"] {
            let mut completion = item(
                CompletionKind::Analysis,
                span,
                verb,
                "an analysis",
                describe_pass(verb),
            );
            if !is_followed {
                (completion.cursor, completion.text) =
                    (Some(verb.len() + 1), Some(format!("{verb}<>")));
            }
            found.push(completion);
        }
        found
    }

    /// After `require<`, `print<` and their kin.
    fn inside_angles(&self, verb: &str, span: Span) -> Vec<Completion> {
        let is_cache = matches!(verb, "require" | "invalidate");
        let analyses = self
            .catalogue
            .analyses
            .iter()
            .filter(|it| is_cache && self.is_own(it.level));
        let analyses = analyses.map(|it| (it.name.as_str(), it.level));
        let passes = self
            .catalogue
            .passes
            .iter()
            .filter(|it| self.takes(it.level));
        let printers = passes.filter_map(|it| Some((spelling::inside(&it.name, verb)?, it.level)));
        let completions = analyses
            .chain(printers)
            .map(|(name, level)| analysis(span, name, level));
        completions.collect()
    }

    fn is_own(&self, level: Level) -> bool {
        match self.context {
            Some(context) => level::manager(level) == context,
            None => level != Level::MachineFunction,
        }
    }

    fn takes(&self, level: Level) -> bool {
        self.is_own(level) || level <= Level::Loop && self.context.is_some_and(|it| it < level)
    }
}

fn in_flag(word: &Word, cursor: &Cursor, catalogue: &Catalogue) -> Option<Vec<Completion>> {
    let name = word.flag_name_span()?;
    if cursor.is_in(name) {
        let span = cursor.unmarked(name);
        // From LLVM 23 on, `opt` lists `-Os` and `-Oz` only to refuse them.
        let default = catalogue.passes.iter().find(|it| it.name == "default");
        let is_retired = |name: &String| {
            matches!(name.as_str(), "Os" | "Oz")
                && default.is_some_and(|it| !it.parameters.contains(name))
        };
        let flags = catalogue.flags.iter().filter(|it| !is_retired(&it.name));
        let flags = flags.map(|flag| Completion {
            text: (flag.value == FlagValue::Required && !cursor.is_before(span, '='))
                .then(|| format!("{}=", flag.name)),
            detail: flag.help.lines().next().map(str::to_owned),
            ..Completion::new(CompletionKind::Flag, span, &flag.name)
        });
        return Some(flags.collect());
    }
    let value = word.flag_value()?;
    let span = cursor.unmarked(
        value
            .split_at_commas()
            .find(|it| cursor.is_in(it.span))?
            .span,
    );
    match word.flag_name()? {
        "aa-pipeline" => {
            let analyses = catalogue.analyses.iter().filter(|it| it.alias_analysis);
            Some(
                analyses
                    .map(|it| analysis(span, &it.name, it.level))
                    .collect(),
            )
        }
        _ => None,
    }
}

fn directives(span: Span) -> Vec<Completion> {
    let directive = |kind: DirectiveKind| {
        item(
            CompletionKind::Keyword,
            span,
            kind.name(),
            "directive",
            Some(describe_directive(kind)),
        )
    };
    DirectiveKind::ALL.map(directive).into()
}

fn analysis(span: Span, name: &str, level: Level) -> Completion {
    item(
        CompletionKind::Analysis,
        span,
        name,
        &format!("{} analysis", noun(level)),
        describe_analysis(name),
    )
}

fn item(
    kind: CompletionKind,
    span: Span,
    label: &str,
    detail: &str,
    sentence: Option<&str>,
) -> Completion {
    Completion {
        detail: Some(detail.to_owned()),
        documentation: sentence.map(|it| Markdown::new().prose(it).clone()),
        ..Completion::new(kind, span, label)
    }
}
