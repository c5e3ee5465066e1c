//! Completes passes, adaptors, parameters, analyses, flags and directives.
//!
//! The text is parsed again with a placeholder letter at the cursor. An empty position then has a
//! name, so the ordinary parsers can tell what the cursor is in.

use passlens_protocol::{FlagValueKind, IrLevel, LlvmInfo, PassEntry};
use passlens_syntax::lit::LlvmFeatures;
use passlens_syntax::pipeline_file::{DirectiveKind, PipelineFile};
use passlens_syntax::run_line::LitScript;
use passlens_syntax::{Invocation, Span, Word};
use rustc_hash::FxHashSet;

use super::context::PipelineContext;
use super::descriptions::{describe_analysis, describe_pass};
use super::hover::{describe_any_pass, describe_directive};
use super::level::{self, ADAPTORS, noun};
use super::registry::Registry;
use super::suggest;
use crate::CompletionKind::{Adaptor, Analysis, Keyword, Pass};
use crate::{Completion, CompletionKind, Markdown, Snapshot};

const PLACEHOLDER: &str = "x";

/// These passes are used most often. When two names match equally well, such as `instcombine` and
/// `instcount`, the editor puts the one that is listed here first.
const COMMON_PASSES: &str = "instcombine simplifycfg sroa gvn mem2reg licm inline default indvars \
    loop-rotate loop-unroll loop-vectorize slp-vectorizer instsimplify early-cse dce adce dse sccp \
    reassociate jump-threading verify";

pub(super) fn at(snapshot: &Snapshot, offset: u32) -> Option<Vec<Completion>> {
    let (text, path) = (snapshot.text(), &snapshot.source.path);
    let cursor = Cursor { offset, text };
    let invocation = if snapshot.pipeline_file().is_some() {
        let file = PipelineFile::parse(&cursor.with_placeholder(text.len(), "")?, path);
        if let Some(directive) = file.directives.iter().find(|it| cursor.is_in(it.name)) {
            return Some(directives(cursor.original_span(directive.name)));
        }
        file.invocation
    } else {
        let line = snapshot.source.line_span(snapshot.source.line(offset));
        let mut lines = snapshot.script.lines.iter();
        let run = lines.find(|it| it.start <= offset && it.overlaps_or_abuts(line))?;
        // The quote around the pipeline may not be closed yet.
        ["", "'", "\""].into_iter().find_map(|quote| {
            let text = cursor.with_placeholder(run.end.max(offset) as usize, quote)?;
            let script = LitScript::parse_in_suite(
                &snapshot.script.suite,
                &text,
                path,
                &LlvmFeatures::default(),
            );
            let is_here = |it: &Invocation| {
                it.pipeline.elements.iter().any(|it| cursor.is_in(it.span))
                    || it.flags.iter().any(|it| cursor.is_in(it.span))
            };
            script.invocations.into_iter().find(is_here)
        })?
    };
    let mut pipelines = snapshot.pipelines.iter();
    let known = pipelines.find(|it| it.invocation.span.touches(offset));
    let own = known.and_then(|it| snapshot.llvm_info_of(it));
    let llvm_info = own.or(snapshot.llvm_of(&invocation).llvm_info())?;
    if let Some(named) = (invocation.named_passes.iter()).find(|it| cursor.is_in(it.name.span)) {
        return Some(codegen_passes(
            cursor.original_span(named.name.span),
            llvm_info,
        ));
    }
    if let Some(word) = invocation.flags.iter().find(|it| cursor.is_in(it.span)) {
        return in_flag(word, &cursor, llvm_info);
    }
    let parse_results = known.map(|it| it.parse_results.clone()).unwrap_or_default();
    let cx = PipelineContext::new(&invocation, Registry::new(llvm_info, &parse_results));
    let mut ids = cx.pipeline.ids();
    let id = ids.find(|&id| cursor.is_in(cx.pipeline[id].span))?;
    let mut found = in_element(&cx, id, &cursor)?;
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert(it.label.clone()));
    Some(found)
}

struct Cursor<'a> {
    offset: u32,
    text: &'a str,
}

impl Cursor<'_> {
    /// Returns the text up to `end`, with the placeholder and `closing` inserted at the cursor.
    fn with_placeholder(&self, end: usize, closing: &str) -> Option<String> {
        let text = self.text.get(..end)?;
        let (before, after) = text.split_at_checked(self.offset as usize)?;
        Some([before, PLACEHOLDER, closing, after].concat())
    }

    fn is_in(&self, marked: Span) -> bool {
        marked.start <= self.offset && self.offset < marked.end
    }

    fn original_span(&self, marked: Span) -> Span {
        Span::new(
            marked.start as usize,
            marked.end as usize - PLACEHOLDER.len(),
        )
    }

    fn is_before(&self, span: Span, next: char) -> bool {
        let rest = self.text.get(span.end as usize..);
        rest.is_some_and(|it| it.starts_with(next))
    }
}

fn in_element(cx: &PipelineContext, id: u32, cursor: &Cursor) -> Option<Vec<Completion>> {
    let (element, registry) = (&cx.pipeline[id], &cx.registry);
    // The first pass decides the level of the pipeline, so it may be of any level.
    let enclosing = cx.nesting[id].enclosing.filter(|_| id > 0);
    let position = Position {
        llvm_info: registry.llvm_info,
        enclosing,
    };
    if cursor.is_in(element.name_span) {
        let span = cursor.original_span(element.name_span);
        let is_followed = cursor.is_before(span, '(') || cursor.is_before(span, '<');
        return Some(position.names(span, is_followed));
    }
    let parameter = element.parameters.iter().find(|it| cursor.is_in(it.span))?;
    let span = cursor.original_span(parameter.span);
    if !element.options().contains(parameter) {
        return Some(position.inside_angles(element.name(), span));
    }
    let key = |text: &str| {
        let key = text.split('=').next().unwrap_or(text);
        key.trim_start_matches("no-").to_owned()
    };
    let given: Vec<_> = element.options().iter().map(|it| key(&it.text)).collect();
    let listed = registry.parameters(&element.text).into_iter();
    let open = listed.filter(|it| !given.contains(&key(it)));
    let completions = open.map(|listed| Completion {
        text: listed.split_once('=').map(|it| format!("{}=", it.0)),
        detail: Some(format!("parameter of {}", element.pass())),
        ..Completion::new(CompletionKind::Parameter, span, listed)
    });
    Some(completions.collect())
}

struct Position<'a> {
    llvm_info: &'a LlvmInfo,
    /// The level of the enclosing pass manager, or None if a pass of any level may be written.
    enclosing: Option<IrLevel>,
}

impl Position<'_> {
    /// Lists adaptors, then common passes, then the passes of this level, and then those that LLVM
    /// would wrap in an adaptor.
    fn names(&self, span: Span, is_followed: bool) -> Vec<Completion> {
        // The cursor goes between the brackets that end `suffix`.
        let with_brackets = |kind, name: &str, detail, suffix: &str| Completion {
            text: (!is_followed).then(|| format!("{name}{suffix}")),
            cursor: (!is_followed).then(|| name.len() + suffix.len() - 1),
            ..item(kind, span, name, detail, describe_pass(name))
        };
        let mut found = Vec::new();
        let has_scops = (self.llvm_info.passes.iter()).any(|it| it.level == IrLevel::Other);
        for adaptor in ADAPTORS {
            if !adaptor.outer.iter().any(|&it| self.is_own(it))
                || adaptor.inner == IrLevel::Other && !has_scops
            {
                continue;
            }
            let suffix = if adaptor.name == "devirt" {
                "<4>()"
            } else {
                "()"
            };
            found.push(with_brackets(Adaptor, adaptor.name, "adaptor", suffix));
        }
        let mut passes = Vec::from_iter(self.passes());
        passes.sort_by_cached_key(|pass| {
            let common = COMMON_PASSES.split(' ').position(|it| it == pass.name);
            (common.unwrap_or(usize::MAX), !self.is_own(pass.level))
        });
        for pass in passes {
            let detail = format!("{} pass", noun(pass.level));
            let lacks_memoryssa = level::needs_memoryssa(&pass.name)
                && self.enclosing.is_some_and(|it| it != IrLevel::Loop);
            let sentence = describe_any_pass(&pass.name);
            let mut completion = item(Pass, span, &pass.name, &detail, sentence.as_deref());
            // LLVM puts no adaptor around a plugin's pass.
            let needs_adaptor = pass.plugin.is_some() && !self.is_own(pass.level);
            if (lacks_memoryssa || needs_adaptor) && !is_followed {
                let adaptors = self
                    .enclosing
                    .and_then(|it| level::path(it, pass.level, &pass.name));
                completion.label = level::wrap(&adaptors.unwrap_or_default(), &pass.name);
            } else if pass.parameters.iter().any(|it| it == "O3") && !is_followed {
                completion.text = Some(format!("{}<O2>", pass.name));
            }
            found.push(completion);
        }
        for verb in ["require", "invalidate"] {
            found.push(with_brackets(Analysis, verb, "an analysis", "<>"));
        }
        found
    }

    /// Lists what may follow `require<`, `invalidate<`, `print<` or `verify<`.
    fn inside_angles(&self, verb: &str, span: Span) -> Vec<Completion> {
        let is_cache = matches!(verb, "require" | "invalidate");
        let analyses = self.llvm_info.analyses.iter();
        let analyses = analyses.filter(|it| is_cache && self.is_own(it.level));
        let mut found = Vec::from_iter(analyses.map(|it| analysis(span, &it.name, it.level)));
        for pass in self.passes() {
            let name = suggest::inside_angles(&pass.name, verb);
            found.extend(name.map(|it| analysis(span, it, pass.level)));
        }
        found
    }

    fn passes(&self) -> impl Iterator<Item = &PassEntry> {
        (self.llvm_info.passes.iter()).filter(|it| self.accepts(it.level))
    }

    fn is_own(&self, level: IrLevel) -> bool {
        match self.enclosing {
            Some(enclosing) => level::manager(level) == enclosing,
            None => level != IrLevel::MachineFunction,
        }
    }

    fn accepts(&self, level: IrLevel) -> bool {
        self.is_own(level) || level <= IrLevel::Loop && self.enclosing.is_some_and(|it| it < level)
    }
}

fn in_flag(word: &Word, cursor: &Cursor, llvm_info: &LlvmInfo) -> Option<Vec<Completion>> {
    let name = word.flag_name_span()?;
    if cursor.is_in(name) {
        let span = cursor.original_span(name);
        // From LLVM 23 on, `opt` lists `-Os` and `-Oz` only to refuse them.
        let default = llvm_info.passes.iter().find(|it| it.name == "default");
        let is_removed = |name: &String| {
            matches!(name.as_str(), "Os" | "Oz")
                && default.is_some_and(|it| !it.parameters.contains(name))
        };
        let flags = llvm_info.flags.iter().filter(|it| !is_removed(&it.name));
        let flags = flags.map(|flag| Completion {
            text: (flag.value == FlagValueKind::Required && !cursor.is_before(span, '='))
                .then(|| format!("{}=", flag.name)),
            detail: flag.help.lines().next().map(str::to_owned),
            ..Completion::new(CompletionKind::Flag, span, &flag.name)
        });
        return Some(flags.collect());
    }
    let value = word
        .flag_value()
        .filter(|_| word.flag_name() == Some("aa-pipeline"))?;
    let span = cursor.original_span(
        value
            .split_at_commas()
            .find(|it| cursor.is_in(it.span))?
            .span,
    );
    let analyses = llvm_info.analyses.iter().filter(|it| it.alias_analysis);
    Some(Vec::from_iter(
        analyses.map(|it| analysis(span, &it.name, it.level)),
    ))
}

fn codegen_passes(span: Span, llvm_info: &LlvmInfo) -> Vec<Completion> {
    let passes = llvm_info.codegen_passes.iter();
    Vec::from_iter(passes.map(|it| item(Pass, span, &it.name, &it.description, None)))
}

fn directives(span: Span) -> Vec<Completion> {
    let directive = |kind: DirectiveKind| {
        let sentence = describe_directive(kind);
        item(Keyword, span, kind.name(), "directive", Some(sentence))
    };
    DirectiveKind::ALL.map(directive).into()
}

fn analysis(span: Span, name: &str, level: IrLevel) -> Completion {
    let detail = format!("{} analysis", noun(level));
    item(Analysis, span, name, &detail, describe_analysis(name))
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
