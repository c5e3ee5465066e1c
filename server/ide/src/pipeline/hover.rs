//! What a pass, an analysis, a flag or a directive is. What it did in a run is told elsewhere.

use passlens_protocol::Catalogue;
use passlens_syntax::pipeline_file::DirectiveKind;
use passlens_syntax::{Origin, Word};

use super::descriptions::{describe_analysis, describe_pass};
use super::level::{Adaptor, noun};
use super::registry::{self, Registry};
use super::subject::Subject;
use crate::{Hover, Markdown, Pipeline, Snapshot};

pub(super) fn hover(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let mut hovers = written(snapshot).filter_map(|pipeline| {
        let invocation = &pipeline.invocation;
        let Some(id) = invocation.pipeline.element_at(offset) else {
            let flag = invocation
                .flags
                .iter()
                .find(|it| it.span.touches(offset) && it.is_verbatim(0..it.text.len().min(1)))?;
            return of_flag(flag, snapshot.catalogue_of(pipeline)?);
        };
        let element = &invocation.pipeline[id];
        let mut content = Markdown::new();
        match Subject::of(snapshot, pipeline) {
            Some(subject) => of_element(&subject, id, &mut content)?,
            None => {
                _ = content
                    .code(element.pass())
                    .line()
                    .prose(describe_pass(element.pass())?)
            }
        }
        Some(Hover {
            span: element.span,
            content,
        })
    });
    hovers.next().or_else(|| of_directive(snapshot, offset))
}

/// The parameters that the element at `offset` can take.
pub(super) fn parameters(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let (pipeline, element) = written(snapshot).find_map(|it| {
        let elements = &it.invocation.pipeline;
        Some((it, &elements[elements.element_at(offset)?]))
    })?;
    let parameters = paired(&Registry::of(snapshot, pipeline)?.parameters(&element.text));
    let mut content = Markdown::new();
    match parameters.len() {
        0 => return None,
        // Its one parameter is a number, which the sentence on it explains.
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

fn written(snapshot: &Snapshot) -> impl Iterator<Item = &Pipeline> {
    let pipelines = snapshot.pipelines.iter();
    pipelines.filter(|it| it.invocation.origin != Origin::CommandLine)
}

fn of_element(subject: &Subject, id: u32, content: &mut Markdown) -> Option<()> {
    let (element, registry) = (&subject.pipeline[id], &subject.registry);
    let name = element.pass();
    let level = subject.exact_level(id)?;
    let (kind, class, sentence) = if let Some(adaptor) = Adaptor::named(name) {
        let kind = match adaptor.inner == level {
            true => format!("nested {} pipeline", noun(level)),
            false => format!(
                "adaptor from {} to {} passes",
                noun(level),
                noun(adaptor.inner)
            ),
        };
        (kind, None, describe_pass(name).map(str::to_owned))
    } else if let Some(analysis) = registry::analysis_in(name) {
        let class = registry
            .analyses(name)
            .find(|it| it.level == level)
            .and_then(|it| it.class.as_deref());
        let verb = if element.name() == "require" {
            "computes it unless it is cached"
        } else {
            "drops its cached result"
        };
        let sentence = format!(
            "{} This element {verb}.",
            describe_analysis(analysis).unwrap_or_default()
        );
        (format!("{} analysis", noun(level)), class, Some(sentence))
    } else {
        let entry = registry.passes(name).find(|it| it.level == level);
        let mut classes = registry
            .catalogue
            .classes
            .iter()
            .filter(|it| it.1 == name && entry.is_none());
        let class = entry
            .and_then(|it| it.class.as_deref())
            .or(classes.next().map(|it| it.0.as_str()));
        (format!("{} pass", noun(level)), class, sentence_on(name))
    };
    content.bold(name).text(&format!(" · {kind}"));
    if let Some(class) = class.filter(|it| !it.is_empty()) {
        content.text(" · ").code(class);
    }
    if let Some(sentence) = sentence {
        content.line().prose(sentence.trim());
    }
    let plugins = registry.passes(name).map(|it| &it.plugin);
    let mut plugins = plugins.chain(registry.analyses(name).map(|it| &it.plugin));
    if let Some(Some(path)) = plugins.next() {
        let file = path.rsplit('/').next().unwrap_or(path);
        content.line().text("From the plugin ").code(file).text(".");
    }
    Some(())
}

/// For `print<X>` and `verify<X>` it is put together from the sentence on the analysis.
pub(super) fn sentence_on(pass: &str) -> Option<String> {
    describe_pass(pass).map(str::to_owned).or_else(|| {
        let (verb, analysis) = pass.strip_suffix('>')?.split_once('<')?;
        let verb = match verb {
            "print" => "Prints",
            "verify" => "Checks",
            _ => return None,
        };
        Some(format!(
            "{verb} the result of `{analysis}`. {}",
            describe_analysis(analysis)?
        ))
    })
}

/// `pre` and `no-pre` as one `[no-]pre`.
fn paired(parameters: &[&str]) -> Vec<String> {
    let has = |name: &str| parameters.contains(&name);
    let positive = parameters
        .iter()
        .filter(|it| !it.strip_prefix("no-").is_some_and(has));
    positive
        .map(|it| {
            format!(
                "{}{it}",
                if has(&format!("no-{it}")) {
                    "[no-]"
                } else {
                    ""
                }
            )
        })
        .collect()
}

fn of_flag(word: &Word, catalogue: &Catalogue) -> Option<Hover> {
    let name = word.flag_name()?;
    let flag = catalogue.flags.iter().find(|it| it.name == name)?;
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
