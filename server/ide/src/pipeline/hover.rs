//! Hovers that say what a pass, an analysis, a flag or a directive is. The `run` module adds what a
//! pass did.

use passlens_syntax::pipeline_file::DirectiveKind;
use passlens_syntax::{InvocationKind, Word};

use super::context::PipelineContext;
use super::descriptions::{describe_analysis, describe_pass};
use super::level::{Adaptor, noun};
use super::registry::{self, Registry};
use crate::{Hover, Markdown, PipelineSnapshot, Snapshot};

pub(super) fn hover(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let mut hovers = written(snapshot).filter_map(|pipeline| {
        let invocation = &pipeline.invocation;
        if let Some(named) =
            (invocation.named_passes.iter()).find(|it| it.name.span.touches(offset))
        {
            return of_codegen_pass(&named.name, &Registry::of(snapshot, pipeline)?);
        }
        let Some(id) = invocation.pipeline.element_at(offset) else {
            let flag = invocation
                .flags
                .iter()
                .find(|it| it.span.touches(offset) && it.is_verbatim(0..it.text.len().min(1)))?;
            return of_flag(flag, &Registry::of(snapshot, pipeline)?);
        };
        let element = &invocation.pipeline[id];
        let mut content = Markdown::new();
        match PipelineContext::of(snapshot, pipeline) {
            Some(cx) => of_element(&cx, id, &mut content)?,
            None => {
                let name = element.pass();
                content.code(name).line().prose(describe_pass(name)?);
            }
        }
        Some(Hover {
            span: element.span,
            content,
        })
    });
    hovers.next().or_else(|| of_directive(snapshot, offset))
}

/// Lists the parameters that the element at `offset` can take.
pub(super) fn parameters(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let (pipeline, element) = written(snapshot).find_map(|it| {
        let elements = &it.invocation.pipeline;
        Some((it, &elements[elements.element_at(offset)?]))
    })?;
    let parameters = paired(&Registry::of(snapshot, pipeline)?.parameters(&element.text));
    let mut content = Markdown::new();
    match parameters.len() {
        0 => return None,
        // The only parameter of `devirt` is a number, which its description explains.
        _ if element.name() == "devirt" => return None,
        1..=3 => content.text("Parameters: ").codes(parameters),
        count => content.fold(
            &format!("{count} parameters"),
            Markdown::new().codes(parameters),
        ),
    };
    Some(Hover {
        span: element.span,
        content,
    })
}

pub(super) fn describe_directive(kind: DirectiveKind) -> &'static str {
    match kind {
        DirectiveKind::Input => "An IR file to run the pipeline on, relative to this file.",
        DirectiveKind::Option => "Flags for the run, as `opt` takes them.",
        DirectiveKind::Plugin => {
            "A pass plugin, relative to this file. It is loaded only once you allow it."
        }
    }
}

fn written(snapshot: &Snapshot) -> impl Iterator<Item = &PipelineSnapshot> {
    let pipelines = snapshot.pipelines.iter();
    pipelines.filter(|it| it.invocation.kind != InvocationKind::CommandLine)
}

fn of_element(cx: &PipelineContext, id: u32, content: &mut Markdown) -> Option<()> {
    let (element, registry) = (&cx.pipeline[id], &cx.registry);
    let name = element.pass();
    let level = cx.exact_level(id)?;
    let (kind, class, sentence) = if let Some(adaptor) = Adaptor::named(name) {
        let (outer, inner) = (noun(level), noun(adaptor.inner));
        let kind = match adaptor.inner == level {
            true => format!("nested {outer} pipeline"),
            false => format!("adaptor from {outer} to {inner} passes"),
        };
        (kind, None, describe_pass(name).map(str::to_owned))
    } else if let Some(analysis) = registry::analysis_in(name) {
        let entry = registry.analyses(name).find(|it| it.level == level);
        let class = entry.and_then(|it| it.class.as_deref());
        let action = match element.name() {
            "require" => "`require` computes this analysis unless it is cached.",
            _ => "`invalidate` removes this analysis from the cache.",
        };
        let description = describe_analysis(analysis).unwrap_or_default();
        let sentence = format!("{description} {action}");
        (format!("{} analysis", noun(level)), class, Some(sentence))
    } else {
        let entry = registry.passes(name).find(|it| it.level == level);
        let mut classes = registry.llvm_info.classes.iter();
        let class = match entry {
            Some(entry) => entry.class.as_deref(),
            None => classes.find(|it| it.1 == name).map(|it| it.0.as_str()),
        };
        (
            format!("{} pass", noun(level)),
            class,
            describe_any_pass(name),
        )
    };
    content.bold(name).text(&format!(" · {kind}"));
    if let Some(class) = class.filter(|it| !it.is_empty()) {
        content.text(" · ").code(class);
    }
    if let Some(sentence) = sentence {
        content.line().prose(sentence.trim());
    }
    if let Some(path) = registry.plugins(name).next() {
        let file = path.rsplit('/').next().unwrap_or(path);
        content.line().text("From the plugin ").code(file).text(".");
    }
    Some(())
}

/// Describes a pass. The description of `print<X>` and `verify<X>` is built from that of `X`.
pub(super) fn describe_any_pass(pass: &str) -> Option<String> {
    describe_pass(pass).map(str::to_owned).or_else(|| {
        let (verb, analysis) = pass.strip_suffix('>')?.split_once('<')?;
        let verb = match verb {
            "print" => "Prints",
            "verify" => "Checks",
            _ => return None,
        };
        let description = describe_analysis(analysis)?;
        Some(format!("{verb} the result of `{analysis}`. {description}"))
    })
}

/// Merges `pre` and `no-pre` into `[no-]pre`.
fn paired(parameters: &[&str]) -> Vec<String> {
    let has = |name: &str| parameters.contains(&name);
    let paired = parameters.iter().filter_map(|&name| match name {
        _ if name.strip_prefix("no-").is_some_and(has) => None,
        _ if has(&format!("no-{name}")) => Some(format!("[no-]{name}")),
        _ => Some(name.to_owned()),
    });
    paired.collect()
}

fn of_codegen_pass(name: &Word, registry: &Registry) -> Option<Hover> {
    let mut passes = registry.llvm_info.codegen_passes.iter();
    let pass = passes.find(|it| it.name == name.text)?;
    let mut content = Markdown::new();
    content.bold(&pass.name).text(" · code generator pass");
    content.line().text(&pass.description);
    let span = name.span;
    Some(Hover { span, content })
}

fn of_flag(word: &Word, registry: &Registry) -> Option<Hover> {
    let name = word.flag_name()?;
    let flag = registry.flag(name)?;
    let mut content = Markdown::new();
    content.bold(&format!("-{name}"));
    match describe_pass(name).filter(|_| flag.legacy_pass) {
        Some(sentence) => content.text(" · legacy pass").line().prose(sentence),
        None if flag.legacy_pass => content.text(" · legacy pass").line().text(&flag.help),
        None => content.text(" · flag").line().text(&flag.help),
    };
    Some(Hover {
        span: word.span,
        content,
    })
}

fn of_directive(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let directives = &snapshot.pipeline_file()?.directives;
    let directive = directives.iter().find(|it| it.name.touches(offset))?;
    let mut content = Markdown::new();
    content.prose(describe_directive(directive.kind?));
    Some(Hover {
        span: directive.name,
        content,
    })
}
