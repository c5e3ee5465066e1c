//! Reports ways to load a plugin that work in passlens but fail in `opt`.

use std::path::Path;

use passlens_syntax::{InvocationKind, PluginArgument};

use super::diagnostic::{error, offer_fix};
use crate::pipeline::context::PipelineContext;
use crate::{Diagnostic, TextEdit};

/// passlens retries a plugin after loading the others, but `opt` loads them strictly in order.
pub(super) fn loaded_too_early(cx: &PipelineContext) -> Vec<Diagnostic> {
    let (invocation, late) = (cx.invocation, &cx.registry.llvm_info.late_plugins);
    let is_late = |plugin: &&PluginArgument| {
        let is_same = |it: &String| is_same_library(Path::new(it), &plugin.path);
        invocation.kind == InvocationKind::RunLine && late.iter().any(is_same)
    };
    let message = "`opt` cannot load this plugin here, because it needs a plugin that comes later\n\
                   Move this flag after the one that loads that plugin.";
    let early = invocation.plugins.iter().filter(is_late);
    early.map(|it| error(it.span, message)).collect()
}

/// `-load` gives `opt` the flags of a plugin, and not its passes.
pub(super) fn loaded_without_passes(cx: &PipelineContext, text: &str) -> Vec<Diagnostic> {
    let plugins = &cx.invocation.plugins;
    let explain = |plugin: &PluginArgument| {
        let flag = plugin.legacy_load_flag?;
        let mut others = plugins.iter().filter(|it| it.legacy_load_flag.is_none());
        if others.any(|it| it.path.file_name() == plugin.path.file_name()) {
            return None;
        }
        let pass = first_pass_of(cx, &plugin.path)?;
        let message = format!(
            "`opt` does not find `{pass}`, because `-load` does not register a plugin's passes\n\
             Load the plugin with `-load-pass-plugin`."
        );
        let mut diagnostic = error(flag, message);
        let edit = TextEdit::replace(flag, "load-pass-plugin");
        let edits = (flag.text(text) == "load").then(|| vec![edit]);
        offer_fix(&mut diagnostic, "Change to `-load-pass-plugin`", edits);
        Some(diagnostic)
    };
    plugins.iter().filter_map(explain).collect()
}

/// Returns a pass of the plugin that the pipeline names, or that an alias such as `default<O2>`
/// ran.
fn first_pass_of<'a>(cx: &PipelineContext<'a>, plugin: &Path) -> Option<&'a str> {
    let (registry, elements) = (&cx.registry, &cx.pipeline.elements);
    let outcomes = cx.pipeline_runs.iter().flat_map(|it| &it.outcome);
    let ran = outcomes
        .flat_map(|it| &it.pass_instances)
        .map(|it| it.pass.as_str());
    let mut names = elements.iter().map(|it| it.pass()).chain(ran);
    let is_same = |it: &str| is_same_library(Path::new(it), plugin);
    names.find(|name| registry.plugins(name).any(is_same))
}

/// The loaded path may be the target of a link, as `libA.so.1` is of `libA.so`.
fn is_same_library(one: &Path, other: &Path) -> bool {
    let stem = |it: &Path| Some(it.file_name()?.to_str()?.split('.').next()?.to_owned());
    stem(one) == stem(other)
}
