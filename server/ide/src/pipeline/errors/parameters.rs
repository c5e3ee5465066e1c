//! Finds the parameters that make LLVM refuse a pass, by having it parse each one alone.

use passlens_protocol::{IrLevel, ParsedPipeline};
use passlens_syntax::pipeline::Parameter;

use super::diagnostic::{did_you_mean, error, offer_fix};
use crate::Diagnostic;
use crate::pipeline::context::{self, PipelineContext};
use crate::pipeline::level::{self, Adaptor};
use crate::pipeline::suggest;

/// `message` is what LLVM says of the element as a whole, at `level`.
pub(super) fn check(
    cx: &PipelineContext,
    id: u32,
    level: IrLevel,
    message: &str,
) -> Vec<Diagnostic> {
    let element = &cx.pipeline[id];
    let pass = PassParameters {
        cx,
        level,
        name: element.pass(),
        listed: cx.registry.parameters(&element.text),
    };
    // Some listed parameters are invalid alone, as `thinlto` is without `O2`.
    let is_good = |it: &&Parameter| {
        pass.listed.contains(&it.text.as_str()) && !it.text.contains('=')
            || pass.accepts(&[&it.text])
    };
    let (good, bad): (Vec<_>, Vec<_>) = element.options().iter().partition(is_good);
    let good: Vec<_> = good.iter().map(|it| it.text.as_str()).collect();
    let respell = |parameters: &[&str]| {
        let text = pass.with(parameters);
        pass.accepts(parameters)
            .then(|| context::replace_span(cx.invocation, element.span, &text))?
    };
    let count = element.options().len();
    let mut found = Vec::from_iter(bad.iter().map(|it| pass.explain(it, count)));
    for (diagnostic, parameter) in found.iter_mut().zip(&bad) {
        let title = match bad.len() {
            1 => format!("Remove `{}`", parameter.text),
            _ => "Remove the wrong parameters".to_owned(),
        };
        offer_fix(diagnostic, title, respell(&good));
    }
    if found.is_empty() {
        let name = pass.name;
        let message = match &pass.listed[..] {
            [_, ..] if good.is_empty() && !element.text.contains(';') => {
                let example = pass.with(&[pass.example_parameter()]);
                format!("`{name}` needs a parameter, such as `{example}`")
            }
            _ if !pass.is_external() => {
                format!("LLVM refuses `{}`: {}", element.text, message.trim())
            }
            _ if good.is_empty() => format!("`{name}` needs a parameter"),
            _ => format!("`{name}` does not take these parameters together"),
        };
        found.push(error(element.span, message));
    }
    for diagnostic in found.iter_mut().filter(|it| it.fixes.is_empty()) {
        let added = [&good[..], &[pass.example_parameter()]].concat();
        let choices = [&good[..], &added, &[pass.example_parameter()], &[]];
        let fix = choices
            .into_iter()
            .find_map(|it| Some((pass.with(it), respell(it)?)));
        if let Some((text, edits)) = fix {
            offer_fix(diagnostic, format!("Change to `{text}`"), Some(edits));
        }
    }
    Vec::from_iter(found.into_iter().map(|it| it.with_pass(pass.name)))
}

/// Returns a text that LLVM can parse alone. An adaptor gets a placeholder pass.
pub(super) fn standalone(text: &str) -> String {
    let filling = match Adaptor::named(text).map(|it| it.inner) {
        None | Some(IrLevel::Other) => return text.to_owned(),
        Some(IrLevel::MachineFunction) => "no-op-machine-function",
        Some(_) => "invalidate<all>",
    };
    level::wrap(&[text], filling)
}

struct PassParameters<'a> {
    cx: &'a PipelineContext<'a>,
    level: IrLevel,
    name: &'a str,
    listed: Vec<&'a str>,
}

impl PassParameters<'_> {
    fn with(&self, parameters: &[&str]) -> String {
        match parameters {
            [] => self.name.to_owned(),
            _ => format!("{}<{}>", self.name, parameters.join(";")),
        }
    }

    fn accepts(&self, parameters: &[&str]) -> bool {
        let text = standalone(&self.with(parameters));
        self.cx.registry.accepts_at(self.level, &text)
    }

    /// Whether a plugin or a target registers the pass. Its parameter list may then be incomplete,
    /// and LLVM reports a wrong parameter as an unknown pass.
    fn is_external(&self) -> bool {
        let mut entries = self.cx.registry.passes(self.name);
        Adaptor::named(self.name).is_none() && entries.all(|it| it.plugin.is_some())
    }

    fn example_parameter(&self) -> &str {
        let level = self.listed.iter().find(|it| **it == "O2");
        level.or(self.listed.first()).copied().unwrap_or_default()
    }

    /// `count` is how many parameters the element has.
    fn explain(&self, parameter: &Parameter, count: usize) -> Diagnostic {
        let (name, text) = (self.name, parameter.text.as_str());
        if self.listed.is_empty() && self.is_external() {
            let message = format!("`{name}` does not take the parameter `{text}`");
            return error(parameter.span, message);
        }
        if self.listed.is_empty() {
            return error(parameter.span, format!("`{name}` takes no parameters"));
        }
        let key = key_of(text);
        if let Some(form) = self.listed.iter().find(|it| key_of(it) == key) {
            let alone = standalone(&self.with(&[text]));
            let words = match self.cx.registry.parsed_at(self.level, &alone) {
                _ if self.is_external() => "the pass refuses this value",
                Some(ParsedPipeline::Error(message)) => message.trim(),
                _ => "",
            };
            let message = format!("`{name}` expects the form `{form}`: {words}");
            return error(parameter.span, message);
        }
        let renamed = suggest::renamed_parameter(name, key).filter(|it| self.listed.contains(it));
        let near = match renamed {
            Some(renamed) => vec![renamed],
            None => suggest::nearest(key, self.listed.iter().map(|it| key_of(it))),
        };
        let value = &text[key.len()..];
        let mut suggestions = Vec::from_iter(near.iter().map(|it| format!("{it}{value}")));
        suggestions
            .retain(|it| self.accepts(&[it]) || count > 1 && self.listed.contains(&it.as_str()));
        let advice = match suggestions.is_empty() {
            true => format!("\nIts parameters are `{}`.", self.listed.join("`, `")),
            false => did_you_mean(&suggestions),
        };
        let message = format!("`{name}` has no parameter `{key}`{advice}");
        let mut diagnostic = error(parameter.span, message);
        for suggestion in suggestions {
            let edits = context::replace_span(self.cx.invocation, parameter.span, &suggestion);
            offer_fix(&mut diagnostic, format!("Change to `{suggestion}`"), edits);
        }
        diagnostic
    }
}

fn key_of(parameter: &str) -> &str {
    parameter.split('=').next().unwrap_or(parameter)
}
