//! The copy of a test that `update_test_checks.py` is given, and the way back from it.
//!
//! The script hands each RUN line to a shell, and reads it less exactly than lit does. So it sees
//! none of the test's own RUN lines, only those that passlens writes for it.

use super::options::ARGUMENTS;
use super::plan::Run;

const PLACEHOLDER: &str = "; passlens keeps line ";

/// `command` gives the commands before FileCheck for the run with an index.
pub fn disguise(text: &str, runs: &[Run], command: impl Fn(usize) -> String) -> String {
    let mut runs = runs.iter().enumerate();
    let mut copy = String::new();
    for (number, line) in text.lines().enumerate() {
        if !is_run_line(line) {
            copy += &format!("{line}\n");
            continue;
        }
        copy += &format!("{PLACEHOLDER}{number}\n");
        for (index, run) in runs.by_ref() {
            let (command, prefixes) = (command(index), run.prefixes.join(","));
            copy += &format!("; RUN: {command} | FileCheck %s --check-prefixes={prefixes}\n");
        }
    }
    copy
}

/// Puts the RUN lines of `text` back into its updated copy.
pub fn restore(text: &str, copy: &str) -> String {
    let originals = Vec::from_iter(text.lines());
    let lines = copy.lines().filter(|it| !is_run_line(it)).map(|line| {
        let number = line.trim_start().strip_prefix(PLACEHOLDER);
        let original = number.and_then(|it| originals.get(it.parse::<usize>().ok()?));
        original.copied().unwrap_or(line)
    });
    lines.flat_map(|it| [it, "\n"]).collect()
}

/// An option after `UTC_ARGS:` that would have the script run a program of the file's choosing.
/// The script also takes the start of an option's name for that option.
pub fn option_for_program(text: &str) -> Option<String> {
    let lines = text.lines().filter_map(|it| it.split_once(ARGUMENTS));
    lines.into_iter().find_map(|(_, arguments)| {
        let unquoted = arguments.replace(['"', '\'', '\\'], "");
        let is_separator = |it: char| it.is_whitespace() || it.is_control() || it == '=';
        let mut words = unquoted.split(is_separator).filter(|it| it.len() > 2);
        let is_start = |word: &&str| {
            ["--tool-binary", "--opt-binary"]
                .iter()
                .any(|it| it.starts_with(*word))
        };
        words.find(is_start).map(str::to_owned)
    })
}

/// True of every line that the script could take for one.
fn is_run_line(line: &str) -> bool {
    let before = line.split_once("RUN:").map(|it| it.0);
    before.is_some_and(|it| !it.contains(|it: char| it.is_ascii_alphanumeric()))
}
