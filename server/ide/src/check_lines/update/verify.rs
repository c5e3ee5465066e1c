//! Verifies that an update of the checks, by passlens or by LLVM's script, lost and broke nothing.

use passlens_protocol::FileCheckResult;
use passlens_syntax::ir::Module;
use rustc_hash::FxHashMap;

use super::comments;
use super::form::CheckForm;
use super::layout::MATCH_ANYTHING;
use super::plan::CheckedRunLine;
use super::printed_ir::PrintedModule;
use crate::check_lines::failure;

pub const CODE_CHANGED: &str = "The update would change the IR itself. Move any test that stands \
                                below `These prefixes are unused` above that line.";

/// Fails if the IR has changed, or if a function's checks are gone. Otherwise it returns a warning
/// for each RUN line that gets no checks for some function.
pub fn verify_update(old: &str, new: &str, runs: &[CheckedRunLine]) -> Result<Vec<String>, String> {
    let [old, new] = [old, new].map(|it| Module::parse(it.to_owned()));
    if old.token_hash() != new.token_hash() {
        return Err(CODE_CHANGED.to_owned());
    }
    let modules = runs
        .iter()
        .map(|it| it.output.as_deref().map(PrintedModule::parse));
    let modules = Vec::from_iter(modules);
    let mut warnings = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let [before, after] = [&old, &new].map(|it| Coverage::of(it, &run.prefixes));
        let printed = |of: usize, name: &str| {
            let functions = &modules[of].as_ref()?.functions;
            functions.iter().find(|it| it.name == name)
        };
        let definitions = old.functions().filter(|it| it.body().is_some());
        let mut generated = Vec::from_iter(before.keys().copied());
        generated.retain(|it| old.function_named(it).is_none());
        generated.sort_unstable();
        let names = definitions.map(|it| it.name()).chain(generated);
        let unchecked = names.filter(|name| {
            !after.get(name).is_some_and(|it| it.is_checked)
                && (modules[index].is_none() || printed(index, name).is_some())
        });
        let mut conflict = None;
        for name in unchecked {
            let conflicting = runs.iter().enumerate().find_map(|(other, it)| {
                let prefix = run.prefixes.iter().find(|own| it.prefixes.contains(own))?;
                let version = printed(other, name);
                let differs = version.is_none() || version != printed(index, name);
                (other != index && differs)
                    .then(|| disagreement(run, it, prefix, name, CheckForm::Ir))
            });
            let [had, has] = [&before, &after].map(|it| it.get(name).map(|it| &it.directives));
            if had.is_some() && had != has {
                let lost = || format!("The checks of {name} would be removed, and none written.");
                return Err(conflicting.unwrap_or_else(lost));
            }
            conflict = conflict.or(conflicting);
        }
        match conflict {
            _ if !after.values().any(|it| it.is_checked) => {
                let line = run.line;
                let none = format!("No checks can be written for the RUN line on line {line}.");
                return Err(conflict.unwrap_or(none));
            }
            Some(conflict) if !warnings.contains(&conflict) => warnings.push(conflict),
            _ => {}
        }
    }
    Ok(warnings)
}

/// Describes a failure of the new checks that the old ones did not have. Each argument is the text
/// of a test and FileCheck's result for it.
pub fn new_failure(old: (&str, &FileCheckResult), new: (&str, &FileCheckResult)) -> Option<String> {
    let [old, new] = [old, new].map(|(text, result)| {
        let failures = failure::messages(result).into_iter();
        let lines = Vec::from_iter(text.lines());
        let directive = |line: Option<u32>| Some(lines.get(line? as usize)?.trim());
        Vec::from_iter(failures.map(|it| (directive(it.0), it.1)))
    });
    // The old checks may have failed before `--implicit-check-not` could.
    let is_known = |directive: Option<&str>| {
        old.iter()
            .any(|it| it.0 == directive || directive.is_none())
    };
    let (directive, message) = new.into_iter().find(|it| !is_known(it.0))?;
    let reason = message.lines().next().unwrap_or_default();
    Some(match directive {
        Some(directive) => format!("`{directive}` fails. {reason}"),
        None => reason.to_owned(),
    })
}

pub fn disagreement(
    one: &CheckedRunLine,
    other: &CheckedRunLine,
    prefix: &str,
    function: &str,
    form: CheckForm,
) -> String {
    let language = form.language();
    let (first, second) = (one.line.min(other.line), one.line.max(other.line));
    format!(
        "The RUN lines on lines {first} and {second} share the prefix `{prefix}` but give different \
         {language} for {function}, so no checks can be written for it. Give each a prefix of its own too, \
         as in `--check-prefixes={prefix},A` and `--check-prefixes={prefix},B`."
    )
}

/// What one RUN line's directives say about a function.
#[derive(Default)]
struct Coverage<'a> {
    /// The directives in the function, those just above it, and the labels that name it.
    directives: Vec<&'a str>,
    /// Whether one of them is certain to be about this function.
    is_checked: bool,
}

impl<'a> Coverage<'a> {
    fn of(module: &'a Module, prefixes: &[String]) -> FxHashMap<&'a str, Self> {
        let text = module.text();
        let definitions = Vec::from_iter(module.functions().filter(|it| it.body().is_some()));
        let mut all: FxHashMap<&str, Self> = FxHashMap::default();
        for comment in comments::all(module) {
            let Some(directive) = comment.directive else {
                continue;
            };
            if !prefixes.iter().any(|it| it == directive.prefix)
                || directive.pattern.text(text) == MATCH_ANYTHING
            {
                continue;
            }
            let certain = comment.heading(text).or(comment.inside.map(|it| it.name()));
            let next = definitions.partition_point(|it| it.span().start < comment.span.start);
            if let Some(name) = certain.or(definitions.get(next).map(|it| it.name())) {
                let coverage = all.entry(name).or_default();
                coverage.directives.push(comment.text);
                coverage.is_checked |= certain.is_some();
            }
        }
        all
    }
}
