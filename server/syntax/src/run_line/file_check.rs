//! Parses the arguments of a FileCheck command, and finds those that FileCheck would reject.

use super::command::{NEEDS_SHELL, ShellCommand};
use crate::{BadArgument, FileCheckCommand, Span, Unsupported, Word};

/// `test_path` is the path of the file that holds the RUN line.
pub(super) fn parse(command: &ShellCommand, test_path: &str) -> FileCheckCommand {
    let mut check = FileCheckCommand {
        span: command.span,
        anchor: command.words[0].span,
        expects_failure: command.negated,
        file: command.stdin.clone(),
        ..FileCheckCommand::default()
    };
    let mut has_check_file = false;
    let mut flags_ended = false;
    let mut words = command.words[1..].iter();
    while let Some(word) = words.next() {
        if word.text == "--" && !flags_ended {
            flags_ended = true;
        } else if let Some(name) = word.flag_name().filter(|_| !flags_ended) {
            flag(&mut check, word, name, &mut words);
        } else if word.text.starts_with('@') {
            set_unsupported(&mut check, word.span, "it reads its arguments from a file");
        } else if std::mem::replace(&mut has_check_file, true) {
            let reason = "it takes only one check file. Name its input with `--input-file`";
            reject(&mut check, word.span, reason);
        } else if word.text != test_path {
            set_unsupported(&mut check, word.span, "its CHECK lines are in another file");
        }
    }
    if !has_check_file && check.unsupported.is_none() {
        let (anchor, reason) = (check.anchor, "it needs a check file, such as `%s`");
        reject(&mut check, anchor, reason);
    }
    validate_prefixes(&mut check);
    if let Some(span) = command.variable {
        set_unsupported(&mut check, span, NEEDS_SHELL);
        check.bad_argument = None;
    }
    check
}

fn flag<'a>(
    check: &mut FileCheckCommand,
    word: &Word,
    name: &str,
    rest: &mut impl Iterator<Item = &'a Word>,
) {
    if name.starts_with('D') {
        let start = word.text.find('D').unwrap_or_default() + 1;
        let define = word.slice(start..word.text.len());
        if matches!(define.text.find('='), None | Some(0)) {
            let reason = "a definition is written `-DNAME=VALUE`, with no space";
            reject(check, word.span, reason);
        }
        return check.defines.push(define);
    }
    if PRINTS_HELP.contains(&name) {
        return set_unsupported(check, word.span, "it only prints help");
    }
    // `-v` can be grouped with itself, as in `-vvv`.
    let is_ignored = IGNORED_SWITCHES.contains(&name) || name.bytes().all(|it| it == b'v');
    if is_ignored || SWITCHES.contains(&name) {
        let is_on = match word.flag_value().unwrap_or_default().text.as_str() {
            "" | "true" | "TRUE" | "True" | "1" => true,
            "false" | "FALSE" | "False" | "0" => false,
            _ => {
                return reject(
                    check,
                    word.span,
                    format!("`--{name}` must be true or false"),
                );
            }
        };
        check.switches.retain(|it| it != name);
        check
            .switches
            .extend((is_on && !is_ignored).then(|| name.to_owned()));
        return;
    }
    if !TAKES_VALUE.contains(&name) {
        let span = word.flag_name_span().unwrap_or(word.span);
        reject(check, span, format!("it has no flag `--{name}`"));
        return suggest(check, word, &[&TAKES_VALUE[..], &SWITCHES].concat());
    }
    match word.flag_value().or_else(|| rest.next().cloned()) {
        Some(value) => flag_with_value(check, word, name, value),
        None => reject(check, word.span, format!("`--{name}` needs a value")),
    }
}

fn flag_with_value(check: &mut FileCheckCommand, word: &Word, name: &str, value: Word) {
    let mut one_of = |allowed: &[&str]| {
        if !allowed.contains(&value.text.as_str()) {
            let reason = format!("`--{name}` must be one of `{}`", allowed.join("`, `"));
            reject(check, value.span, reason);
        }
    };
    match name {
        "dump-input" if value.text == "help" => {
            set_unsupported(check, word.span, "it only prints help")
        }
        "dump-input" => one_of(&["always", "fail", "never"]),
        "dump-input-filter" => one_of(&["all", "annotation-full", "annotation", "error"]),
        "dump-input-context" if !value.text.starts_with(|it: char| it.is_ascii_digit()) => {
            reject(check, value.span, format!("`--{name}` must be a number"));
        }
        "implicit-check-not" => check.implicit_check_not.push(value.text),
        "input-file" if value.text != "-" => check.file = Some(value),
        "check-prefix" | "check-prefixes" | "comment-prefixes" => {
            if name == "check-prefix" && value.text.contains(',') {
                let reason = "`--check-prefix` takes one prefix. For several, write \
                              `--check-prefixes`";
                let span = word.flag_name_span().unwrap_or(word.span);
                reject(check, span, reason);
                suggest(check, word, &["check-prefixes"]);
            }
            let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-_,".contains(it);
            if !value.text.chars().all(is_allowed) {
                let reason = "a prefix may contain only letters, digits, `-` and `_`";
                reject(check, value.span, reason);
            } else if value.text.split(',').any(str::is_empty) {
                reject(check, word.span.cover(value.span), "a prefix is empty");
            }
            let prefixes = value.split_at_commas();
            match name {
                "comment-prefixes" => check.comment_prefixes.extend(prefixes.map(|it| it.text)),
                _ => check.prefixes.extend(prefixes),
            }
        }
        _ => {}
    }
}

/// No two prefixes may be the same, whether they mark directives or comments.
fn validate_prefixes(check: &mut FileCheckCommand) {
    let mut seen = match check.comment_prefixes.is_empty() {
        true => vec!["COM", "RUN"],
        false => Vec::new(),
    };
    seen.extend(check.prefixes.is_empty().then_some("CHECK"));
    let comments = check.comment_prefixes.iter().map(|it| (it, check.anchor));
    let mut given = comments.chain(check.prefixes.iter().map(|it| (&it.text, it.span)));
    let repeated = given.find(|(prefix, _)| {
        let is_repeated = seen.contains(&prefix.as_str());
        seen.push(prefix);
        is_repeated
    });
    if let Some((prefix, span)) = repeated {
        let reason = format!("the prefix `{prefix}` is already a check prefix or a comment prefix");
        reject(check, span, reason);
    }
}

fn reject(check: &mut FileCheckCommand, span: Span, reason: impl Into<String>) {
    check.bad_argument.get_or_insert_with(|| BadArgument {
        span,
        reason: reason.into(),
        alternatives: Vec::new(),
    });
}

/// Offers other names for a flag, if that flag is the rejected one and can be edited in place.
fn suggest(check: &mut FileCheckCommand, flag: &Word, names: &[&'static str]) {
    let length = flag.text.find('=').unwrap_or(flag.text.len());
    let span = flag
        .flag_name_span()
        .filter(|_| flag.is_verbatim(0..length));
    if let Some(refused) = check
        .bad_argument
        .as_mut()
        .filter(|it| Some(it.span) == span)
    {
        refused.alternatives = names.to_vec();
    }
}

fn set_unsupported(check: &mut FileCheckCommand, span: Span, reason: &str) {
    check
        .unsupported
        .get_or_insert(Unsupported::new(span, reason));
}

/// These switches affect whether the check passes, and are passed on to the worker.
const SWITCHES: [&str; 7] = [
    "allow-empty",
    "allow-unused-prefixes",
    "allow-deprecated-dag-overlap",
    "enable-var-scope",
    "ignore-case",
    "match-full-lines",
    "strict-whitespace",
];

/// These switches do not affect whether the check passes. Most are in every LLVM tool.
const IGNORED_SWITCHES: [&str; 11] = [
    "color",
    "debug-counter-break-on-last",
    "disable-symbolication",
    "print-all-options",
    "print-debug-counter",
    "print-debug-counter-queries",
    "print-options",
    "sort-timers",
    "stats",
    "stats-json",
    "track-memory",
];

const PRINTS_HELP: [&str; 6] = [
    "h",
    "help",
    "help-hidden",
    "help-list",
    "help-list-hidden",
    "version",
];

const TAKES_VALUE: [&str; 12] = [
    "check-prefix",
    "check-prefixes",
    "comment-prefixes",
    "crash-diagnostics-dir",
    "debug-counter",
    "dump-input",
    "dump-input-context",
    "dump-input-filter",
    "implicit-check-not",
    "info-output-file",
    "input-file",
    "rng-seed",
];
