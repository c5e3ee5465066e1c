//! Builds the shell command that does what passlens does with a pipeline.

use std::borrow::Cow;

use passlens_syntax::{InputSource, Invocation, Tool};

use crate::{Llvm, Snapshot};

/// Returns a command that runs `passes` on one input of a pipeline, with its flags and plugins.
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
        InputSource::ThisFile => &*snapshot.source.path,
        InputSource::File(path) => path,
        InputSource::Sibling(_) => &*pipeline.runs.get(input)?.input.as_ref().ok()?.source.path,
    };
    let command = |opt: &Invocation, passes: &str, flags: &[String]| {
        let (tool, program, named) = (opt.tool, &opt.program, &opt.plugins);
        let llvm = snapshot.programs.get(program).map(|it| &it.llvm);
        let (opt, allowed) = match llvm.unwrap_or(&snapshot.llvm) {
            Llvm::Ready { opt, plugins, .. } => (program_beside(opt, tool), &plugins[..]),
            _ => (
                program.as_deref().unwrap_or(tool.name()).to_owned(),
                &[][..],
            ),
        };
        let allowed = Vec::from_iter(
            allowed
                .iter()
                .filter(|_| !invocation.uses_only_own_plugins()),
        );
        let named = named.iter().map(|it| &it.path);
        let mut words = vec![shell_quote(&opt).into_owned()];
        for plugin in (allowed.iter().copied()).chain(named.filter(|it| !allowed.contains(it))) {
            let path = plugin.to_string_lossy();
            words.push(format!("-load-pass-plugin={}", shell_quote(&path)));
        }
        words.extend((!passes.is_empty()).then(|| passes_flag(passes)));
        words.extend(flags.iter().map(|it| shell_quote(it).into_owned()));
        words.join(" ")
    };

    let mut flags = invocation.flag_texts();
    match invocation.tool {
        Tool::Llc => flags.extend(["-o", "-"].map(str::to_owned)),
        _ if invocation
            .flag("S")
            .or(invocation.flag("disable-output"))
            .is_some() => {}
        _ => flags.push("-S".to_owned()),
    }
    let upstream = invocation.upstream.iter();
    let upstream = upstream.map(|it| {
        let to_pipe = ["-o", "-"]
            .map(str::to_owned)
            .into_iter()
            .filter(|_| it.tool == Tool::Llc);
        command(
            it,
            &it.pipeline.text,
            &Vec::from_iter(it.flag_texts().into_iter().chain(to_pipe)),
        )
    });
    let last = command(invocation, passes, &flags);
    let mut commands = Vec::from_iter(upstream.chain([last]));
    let redirection = if written.name == "<stdin>" { "< " } else { "" };
    commands[0] += &format!(" {redirection}{}", shell_quote(&path.to_string_lossy()));
    Some(commands.join(" | "))
}

/// Returns the command for `tool` of the LLVM whose `opt` has this command.
pub fn program_beside(opt: &str, tool: Tool) -> String {
    let (folder, name) = opt.split_at(opt.rfind('/').map_or(0, |at| at + 1));
    format!("{folder}{}", name.replacen("opt", tool.name(), 1))
}

/// Quotes a word for a shell. `shlex` alone would also quote `=` and `,`, and so nearly every flag.
pub fn shell_quote(word: &str) -> Cow<'_, str> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_=,./:+@%".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => shlex::try_quote(word).unwrap_or(word.into()),
    }
}

/// Returns `-passes=TEXT`, quoted for a shell.
pub fn passes_flag(text: &str) -> String {
    format!("-passes={}", shell_quote(text))
}
