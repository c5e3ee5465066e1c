//! Ways of naming plugins that work in passlens and fail in `opt`.

use std::path::Path;

use passlens_syntax::{Origin, Plugin};

use super::{error, offer};
use crate::pipeline::subject::Subject;
use crate::{Diagnostic, TextEdit};

/// passlens loads a plugin again once the others are in, and `opt` keeps to the command's order.
pub(super) fn loaded_too_early(subject: &Subject) -> Vec<Diagnostic> {
    let (invocation, late) = (subject.invocation, &subject.registry.catalogue.late_plugins);
    let is_late = |plugin: &&Plugin| {
        invocation.origin == Origin::RunLine
            && late
                .iter()
                .any(|it| is_same_library(Path::new(it), &plugin.path))
    };
    let message = "`opt` cannot load this plugin here, because it needs a plugin that comes later\n\
                   Name it after that one.";
    let early = invocation.plugins.iter().filter(is_late);
    early.map(|it| error(it.span, message)).collect()
}

/// `-load` gives `opt` the flags of a plugin, and not its passes.
pub(super) fn loaded_without_passes(subject: &Subject, text: &str) -> Vec<Diagnostic> {
    let plugins = &subject.invocation.plugins;
    let explain = |plugin: &Plugin| {
        let flag = plugin.plain_load?;
        let mut others = plugins.iter().filter(|it| it.plain_load.is_none());
        if others.any(|it| it.path.file_name() == plugin.path.file_name()) {
            return None;
        }
        let pass = first_pass_of(subject, &plugin.path)?;
        let message = format!(
            "`opt` does not find `{pass}`, because `-load` does not register a plugin's passes\n\
             Load the plugin with `-load-pass-plugin`."
        );
        let mut diagnostic = error(flag, message);
        let edit = TextEdit::replace(flag, "load-pass-plugin");
        let edits = (flag.text(text) == "load").then(|| vec![edit]);
        offer(&mut diagnostic, "Change to `-load-pass-plugin`", edits);
        Some(diagnostic)
    };
    plugins.iter().filter_map(explain).collect()
}

/// A pass of the plugin that the pipeline names, or that an alias such as `default<O2>` ran.
fn first_pass_of<'a>(subject: &Subject<'a>, plugin: &Path) -> Option<&'a str> {
    let (registry, elements) = (&subject.registry, &subject.pipeline.elements);
    let outcomes = subject.trials.iter().flat_map(|it| &it.outcome);
    let ran = outcomes.flat_map(|it| &it.slots).map(|it| it.pass.as_str());
    let mut names = elements.iter().map(|it| it.pass()).chain(ran);
    names.find(|name| {
        let passes = registry.passes(name).map(|it| &it.plugin);
        let owners = passes.chain(registry.analyses(name).map(|it| &it.plugin));
        owners
            .flatten()
            .any(|it| is_same_library(Path::new(it), plugin))
    })
}

/// The loaded path may be the target of a link, as `libA.so.1` is of `libA.so`.
fn is_same_library(one: &Path, other: &Path) -> bool {
    let stem = |it: &Path| Some(it.file_name()?.to_str()?.split('.').next()?.to_owned());
    stem(one) == stem(other)
}
