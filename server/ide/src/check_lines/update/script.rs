//! Prepares the copy of a test that an update script is given, and converts the result back.
//!
//! The script hands each RUN line to a shell, and parses it less exactly than lit does. So it never
//! sees the test's own RUN lines, only those that passlens writes for it.

use super::options::ARGUMENTS;
use super::plan::UpdatePlan;

const PLACEHOLDER: &str = " passlens keeps line ";

/// Replaces the test's RUN lines by one for each of the plan's. Given the index of a run,
/// `command` returns the commands that come before FileCheck.
pub fn replace_run_lines(
    text: &str,
    plan: &UpdatePlan,
    command: impl Fn(usize) -> String,
) -> String {
    let comment = if plan.is_mir { '#' } else { ';' };
    let mut runs = plan.run_lines.iter().enumerate();
    let mut copy = String::new();
    for (number, line) in text.lines().enumerate() {
        if !is_run_line(line) {
            copy += &format!("{line}\n");
            continue;
        }
        copy += &format!("{comment}{PLACEHOLDER}{number}\n");
        for (index, run) in runs.by_ref() {
            let (command, prefixes) = (command(index), run.prefixes.join(","));
            copy +=
                &format!("{comment} RUN: {command} | FileCheck %s --check-prefixes={prefixes}\n");
        }
    }
    copy
}

/// Puts the RUN lines of `text` back into its updated copy.
pub fn restore_run_lines(text: &str, copy: &str) -> String {
    let originals = Vec::from_iter(text.lines());
    let lines = copy.lines().filter(|it| !is_run_line(it)).map(|line| {
        let comment = line.trim_start().strip_prefix([';', '#']);
        let number = comment.and_then(|it| it.strip_prefix(PLACEHOLDER));
        let original = number.and_then(|it| originals.get(it.parse::<usize>().ok()?));
        original.copied().unwrap_or(line)
    });
    lines.flat_map(|it| [it, "\n"]).collect()
}

/// Finds an option after `UTC_ARGS:` that would make the script run a program that the file
/// chooses. The script also accepts any prefix of an option's name.
pub fn option_for_program(text: &str) -> Option<String> {
    let lines = text.lines().filter_map(|it| it.split_once(ARGUMENTS));
    lines.into_iter().find_map(|(_, arguments)| {
        let unquoted = arguments.replace(['"', '\'', '\\'], "");
        let is_separator = |it: char| it.is_whitespace() || it.is_control() || it == '=';
        let mut words = unquoted.split(is_separator).filter(|it| it.len() > 2);
        let is_start = |word: &&str| {
            ["--tool-binary", "--opt-binary", "--llc-binary"]
                .iter()
                .any(|it| it.starts_with(*word))
        };
        words.find(is_start).map(str::to_owned)
    })
}

/// Whether the script could take this line for a RUN line.
fn is_run_line(line: &str) -> bool {
    let before = line.split_once("RUN:").map(|it| it.0);
    before.is_some_and(|it| !it.contains(|it: char| it.is_ascii_alphanumeric()))
}
