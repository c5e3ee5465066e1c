//! The `opt` command that does what passlens does with a pipeline.

use std::borrow::Cow;

use passlens_syntax::{Plugin, Source};

use super::subject::passes_flag;
use crate::{Llvm, Snapshot};

/// For a shell. It runs `passes` on one input of a pipeline, with that pipeline's flags and plugins.
pub fn opt_command(
    snapshot: &Snapshot,
    pipeline: usize,
    input: usize,
    passes: &str,
) -> Option<String> {
    let pipeline = snapshot.pipelines.get(pipeline)?;
    let invocation = &pipeline.invocation;
    let written = invocation.inputs.get(input)?;
    let path = match &written.source {
        Source::This => &*snapshot.source.path,
        Source::File(path) => path,
        Source::Sibling(_) => &*pipeline.trials.get(input)?.input.as_ref().ok()?.source.path,
    };
    let command = |program: &Option<String>, named: &[Plugin], passes: &str, flags: &[String]| {
        let llvm = snapshot.programs.get(program).map(|it| &it.llvm);
        let (opt, allowed) = match llvm.unwrap_or(&snapshot.llvm) {
            Llvm::Ready { opt, plugins, .. } => (opt.as_str(), &plugins[..]),
            _ => (program.as_deref().unwrap_or("opt"), &[][..]),
        };
        let allowed = if invocation.chooses_plugins() {
            &[]
        } else {
            allowed
        };
        let named = named
            .iter()
            .map(|it| &it.path)
            .filter(|it| !allowed.contains(it));
        let loads = (allowed.iter().chain(named))
            .map(|it| format!("-load-pass-plugin={}", quote(&it.to_string_lossy())));
        let passes = (!passes.is_empty()).then(|| passes_flag(passes));
        let flags = flags.iter().map(|it| quote(it).into_owned());
        let words = [quote(opt).into_owned()]
            .into_iter()
            .chain(loads)
            .chain(passes)
            .chain(flags);
        words.collect::<Vec<_>>().join(" ")
    };

    let mut flags: Vec<_> = invocation.flags.iter().map(|it| it.text.clone()).collect();
    if invocation
        .flag("S")
        .or(invocation.flag("disable-output"))
        .is_none()
    {
        flags.push("-S".to_owned());
    }
    let mut commands: Vec<_> = invocation
        .earlier
        .iter()
        .map(|it| command(&it.program, &it.plugins, &it.pipeline, &it.flags))
        .collect();
    commands.push(command(
        &invocation.program,
        &invocation.plugins,
        passes,
        &flags,
    ));
    let redirection = if written.name == "<stdin>" { "< " } else { "" };
    commands[0] += &format!(" {redirection}{}", quote(&path.to_string_lossy()));
    Some(commands.join(" | "))
}

/// `shlex` also quotes `=` and `,`, which would put nearly every flag in quotes.
pub fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_=,./:+@%".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => shlex::try_quote(word).unwrap_or(word.into()),
    }
}
