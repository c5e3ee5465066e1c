//! Turns a test's RUN lines into shell commands.
//!
//! The oracle must not share a mistake with the product, so this uses none of its parsers.

use std::fs;
use std::path::Path;

use anyhow::Result;

pub struct RunLine {
    /// Holds the lines of the file that it spans, counted from zero.
    pub lines: std::ops::RangeInclusive<u32>,
    /// Holds the text after lit's substitutions.
    pub text: String,
}

pub fn run_lines(file: &Path) -> Result<Vec<RunLine>> {
    let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    let mut definitions = Vec::new();
    let mut found = Vec::new();
    let mut open: Option<(u32, bool, String)> = None;
    for (number, line) in (0..).zip(text.lines()) {
        let run = line.split_once("RUN:").map(|it| (true, it.1));
        let Some((is_run, body)) = run.or(line.split_once("DEFINE:").map(|it| (false, it.1)))
        else {
            continue;
        };
        let (first, is_run, body) = match open.take() {
            Some((first, is_run, before)) => (first, is_run, before + body.trim_end()),
            None => (number, is_run, body.trim().to_owned()),
        };
        if let Some(continued) = body.strip_suffix('\\') {
            open = Some((first, is_run, continued.to_owned()));
        } else if is_run {
            let text = substitute(&body, &definitions, file);
            let lines = first..=number;
            found.push(RunLine { lines, text });
        } else if let Some((name, value)) = body.split_once('=') {
            definitions.retain(|it: &(String, String)| it.0 != name.trim());
            definitions.push((name.trim().to_owned(), value.trim().to_owned()));
        }
    }
    Ok(found)
}

/// Returns the commands of the first pipe of the file's first RUN line.
pub fn first_pipe(file: &Path) -> Result<Vec<String>> {
    let lines = run_lines(file)?;
    let commands = lines.first().map(RunLine::commands).unwrap_or_default();
    Ok(commands.into_iter().map(String::from).collect())
}

impl RunLine {
    /// Returns the commands of the line's first pipe.
    pub fn commands(&self) -> Vec<&str> {
        let mut commands = Vec::new();
        let (mut quote, mut start) = (None, 0);
        for (at, char) in self.text.char_indices().chain([(self.text.len(), ';')]) {
            match (quote, char) {
                (None, '\'' | '"') => quote = Some(char),
                (Some(open), _) if open == char => quote = None,
                (None, '|' | ';' | '&') if char != '&' || self.text[at..].starts_with("&&") => {
                    commands.push(self.text[start..at].trim());
                    start = at + 1;
                    if char != '|' {
                        break;
                    }
                }
                _ => {}
            }
        }
        commands
    }
}

/// Returns the words of a command, if it is `opt` and reads `file`.
pub fn opt_on(command: &str, file: &Path) -> Option<Vec<String>> {
    tool_on(command, file).filter(|it| it[0] == "opt")
}

/// Returns the command's program, if that is `opt` or `llc`.
pub fn tool_of(command: &str) -> Option<&str> {
    let program = command.split_whitespace().next();
    program.filter(|it| matches!(*it, "opt" | "llc"))
}

/// Returns the words of a command, if it is `opt` or `llc` and reads `file`.
pub fn tool_on(command: &str, file: &Path) -> Option<Vec<String>> {
    let words = shlex::split(command).filter(|_| tool_of(command).is_some())?;
    let is_file = |it: &String| Path::new(it.trim_start_matches('<')) == file;
    words.iter().any(is_file).then_some(words)
}

/// Returns the command without `-o` and without the redirections of its output.
pub fn without_redirections(command: &str) -> String {
    let mut kept = Vec::new();
    let mut words = command.split(' ').filter(|it| !it.is_empty());
    while let Some(word) = words.next() {
        match word {
            "-o" | "--o" | ">" | "2>" | "&>" | ">>" => _ = words.next(),
            _ if ["-o=", "--o=", ">", "2>"]
                .iter()
                .any(|it| word.starts_with(it)) => {}
            _ => kept.push(word),
        }
    }
    kept.join(" ")
}

fn substitute(line: &str, definitions: &[(String, String)], file: &Path) -> String {
    const POLLY: &str = "-polly-process-unprofitable -polly-remarks-minimal -polly-use-llvm-names \
                         -polly-import-jscop-dir=%S -polly-codegen-verify";
    let mut line = line.replace("%%", "\0");
    for (name, value) in definitions.iter().rev().chain(definitions) {
        line = line.replace(name, value);
    }
    let path = file.to_string_lossy();
    let folder = file.parent().unwrap_or(file).to_string_lossy();
    let built_in = [
        ("%loadNPMPolly", POLLY),
        ("%loadPolly", POLLY),
        ("%s", &path),
        ("%S", &folder),
        ("%p", &folder),
        ("%t", "temporary"),
        ("\0", "%"),
    ];
    built_in
        .into_iter()
        .fold(line, |line, (name, value)| line.replace(name, value))
}
