//! Decides whether a command can be run although a substitution in it is not fully known.

use super::command::ShellCommand;
use crate::invocation::arguments;
use crate::lit::UNKNOWN;
use crate::{Tool, Unsupported, Word};

/// Names an unknown program after its substitution, such as `%clang`, and drops an unknown folder.
/// `unknown` lists the line's substitutions that are not fully known.
pub(super) fn name_program(command: &mut ShellCommand, unknown: &[Word]) {
    let program = &mut command.words[0];
    if !program.text.contains(UNKNOWN) {
        return;
    }
    let name = program.slice(program.text.rfind('/').map_or(0, |at| at + 1)..program.text.len());
    *program = match cause(&name, unknown) {
        Some(it) => Word::synthetic(&name.text.replace(UNKNOWN, &it.text), program.span),
        None => name,
    };
}

/// Returns the tool that an unknown program seems to be, by its name or by how it is used.
pub(super) fn likely_tool(command: &ShellCommand) -> Option<Tool> {
    let mut flags = command.words.iter().filter_map(Word::flag_name);
    let program = command.words[0].text.strip_prefix('%')?;
    let names_passes = flags.any(|it| matches!(it, "passes" | "load-pass-plugin"));
    match program.contains("llc") {
        true => Some(Tool::Llc),
        false => (program.ends_with("opt") || names_passes).then_some(Tool::Opt),
    }
}

/// Reports the first unknown substitution that the command needs. A plugin's folder is not needed.
pub(super) fn first_needed(command: &ShellCommand, unknown: &[Word]) -> Option<Unsupported> {
    let (program, words) = command.words.split_first()?;
    let needed = words.iter().enumerate().map(|(at, word)| {
        let before = &command.words[at];
        let flag = word
            .flag_name()
            .or(before.flag_name().filter(|_| before.flag_value().is_none()));
        let path = word.flag_value().unwrap_or(word.clone());
        match flag.is_some_and(arguments::loads_plugin) && names_a_library(&path.text) {
            true => None,
            false => cause(word, unknown),
        }
    });
    let input = command.stdin.iter().map(|it| cause(it, unknown));
    let program = Some(program).filter(|it| it.text.starts_with('%'));
    let substitution = program.or(needed.chain(input).flatten().next())?;
    let name = &substitution.text;
    let reason = format!(
        "passlens cannot tell what `{name}` stands for\n\
         passlens found no value for it in the lit configuration. Set one with \
         `--substitute {}=TEXT`, or in the `substitutions` setting.",
        name.trim_start_matches('%')
    );
    Some(Unsupported::new(substitution.span, reason))
}

/// Returns whether enough of a path is known to tell one library from another.
fn names_a_library(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.strip_prefix("lib").unwrap_or(stem);
    stem.contains(char::is_alphanumeric)
}

/// Finds the substitution that produced the first unknown part of a word.
fn cause<'a>(word: &Word, unknown: &'a [Word]) -> Option<&'a Word> {
    let at = word.text.find(UNKNOWN)?;
    let origin = word.span_of(at..at + UNKNOWN.len_utf8());
    unknown.iter().find(|it| it.span == origin)
}
