//! Finds the parameters that make LLVM refuse a pass, by asking about each alone.

use passlens_protocol::{Level, ParsedPipeline};
use passlens_syntax::pipeline::Parameter;

use super::{did_you_mean, error, offer};
use crate::Diagnostic;
use crate::pipeline::level::{self, Adaptor};
use crate::pipeline::spelling;
use crate::pipeline::subject::{self, Subject};

/// `message` is what LLVM says of the element as a whole, at `level`.
pub(super) fn check(subject: &Subject, id: u32, level: Level, message: &str) -> Vec<Diagnostic> {
    let element = &subject.pipeline[id];
    let pass = Pass {
        subject,
        level,
        name: element.pass(),
        listed: subject.registry.parameters(&element.text),
    };
    // Some that are listed are wrong alone, as `thinlto` is without an `O2`.
    let is_good = |it: &&Parameter| {
        pass.listed.contains(&it.text.as_str()) && !it.text.contains('=') || pass.takes(&[&it.text])
    };
    let (good, bad): (Vec<_>, Vec<_>) = element.options().iter().partition(is_good);
    let good: Vec<_> = good.iter().map(|it| it.text.as_str()).collect();
    let respell = |parameters: &[&str]| {
        let text = pass.with(parameters);
        pass.takes(parameters)
            .then(|| subject::replace(subject.invocation, element.span, &text))?
    };
    let mut found: Vec<_> = bad
        .iter()
        .map(|it| pass.explain(it, good.len() + bad.len()))
        .collect();
    for (diagnostic, parameter) in found.iter_mut().zip(&bad) {
        let title = match bad.len() {
            1 => format!("Remove `{}`", parameter.text),
            _ => "Remove the wrong parameters".to_owned(),
        };
        offer(diagnostic, title, respell(&good));
    }
    if found.is_empty() {
        found.push(error(
            element.span,
            match &pass.listed[..] {
                [_, ..] if good.is_empty() && !element.text.contains(';') => {
                    format!(
                        "`{}` needs a parameter, such as `{}`",
                        pass.name,
                        pass.with(&[pass.usual()])
                    )
                }
                _ if pass.is_from_outside() && good.is_empty() => {
                    format!("`{}` needs a parameter", pass.name)
                }
                _ if pass.is_from_outside() => {
                    format!("`{}` does not take these parameters together", pass.name)
                }
                _ => format!("LLVM refuses `{}`: {}", element.text, message.trim()),
            },
        ));
    }
    for diagnostic in found.iter_mut().filter(|it| it.fixes.is_empty()) {
        let added = [&good[..], &[pass.usual()]].concat();
        let choices = [&good[..], &added, &[pass.usual()], &[]];
        let fix = choices
            .into_iter()
            .find_map(|it| Some((pass.with(it), respell(it)?)));
        if let Some((text, edits)) = fix {
            offer(diagnostic, format!("Change to `{text}`"), Some(edits));
        }
    }
    found
        .into_iter()
        .map(|it| it.with_pass(pass.name))
        .collect()
}

/// An element as LLVM can be asked about it alone: an adaptor gets something to hold.
pub(super) fn probe(text: &str) -> String {
    let filling = match Adaptor::named(text).map(|it| it.inner) {
        None | Some(Level::Other) => return text.to_owned(),
        Some(Level::MachineFunction) => "no-op-machine-function",
        Some(_) => "invalidate<all>",
    };
    level::wrap(&[text], filling)
}

struct Pass<'a> {
    subject: &'a Subject<'a>,
    level: Level,
    name: &'a str,
    listed: Vec<&'a str>,
}

impl Pass<'_> {
    fn with(&self, parameters: &[&str]) -> String {
        match parameters {
            [] => self.name.to_owned(),
            _ => format!("{}<{}>", self.name, parameters.join(";")),
        }
    }

    fn takes(&self, parameters: &[&str]) -> bool {
        self.subject
            .registry
            .accepts_at(self.level, &probe(&self.with(parameters)))
    }

    /// Whether a plugin or a target offers it. Its list of parameters may be incomplete then, and
    /// LLVM calls it an unknown pass if a parameter is wrong.
    fn is_from_outside(&self) -> bool {
        let mut entries = self.subject.registry.passes(self.name);
        Adaptor::named(self.name).is_none() && entries.all(|it| it.plugin.is_some())
    }

    fn usual(&self) -> &str {
        let level = self.listed.iter().find(|it| **it == "O2");
        level.or(self.listed.first()).copied().unwrap_or_default()
    }

    /// `count` is how many parameters the element has.
    fn explain(&self, parameter: &Parameter, count: usize) -> Diagnostic {
        let (name, text) = (self.name, parameter.text.as_str());
        if self.listed.is_empty() && self.is_from_outside() {
            return error(
                parameter.span,
                format!("`{name}` does not take the parameter `{text}`"),
            );
        }
        if self.listed.is_empty() {
            return error(parameter.span, format!("`{name}` takes no parameters"));
        }
        let key = key_of(text);
        if let Some(form) = self.listed.iter().find(|it| key_of(it) == key) {
            let alone = probe(&self.with(&[text]));
            let words = match self.subject.registry.verdict_at(self.level, &alone) {
                _ if self.is_from_outside() => "the pass refuses this value",
                Some(ParsedPipeline::Error(message)) => message.trim(),
                _ => "",
            };
            return error(
                parameter.span,
                format!("`{name}` takes this as `{form}`: {words}"),
            );
        }
        let renamed = spelling::renamed_parameter(name, key).filter(|it| self.listed.contains(it));
        let near = match renamed {
            Some(renamed) => vec![renamed],
            None => spelling::nearest(key, self.listed.iter().map(|it| key_of(it))),
        };
        let mut suggestions: Vec<_> = near
            .iter()
            .map(|it| format!("{it}{}", &text[key.len()..]))
            .collect();
        suggestions
            .retain(|it| self.takes(&[it]) || count > 1 && self.listed.contains(&it.as_str()));
        let advice = match suggestions.is_empty() {
            true => format!("\nIt has `{}`.", self.listed.join("`, `")),
            false => did_you_mean(&suggestions),
        };
        let mut diagnostic = error(
            parameter.span,
            format!("`{name}` has no parameter `{key}`{advice}"),
        );
        for suggestion in suggestions {
            let edits = subject::replace(self.subject.invocation, parameter.span, &suggestion);
            offer(&mut diagnostic, format!("Change to `{suggestion}`"), edits);
        }
        diagnostic
    }
}

fn key_of(parameter: &str) -> &str {
    parameter.split('=').next().unwrap_or(parameter)
}
