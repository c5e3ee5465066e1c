//! Reads and rewrites the flags of an `llc` command.

use passlens_syntax::{PASS_FLAGS_OF_LLC, flag_name};

/// These flags require a value, as do those that name passes.
const WITH_VALUE: [&str; 7] = [
    "mtriple",
    "march",
    "mcpu",
    "mattr",
    "filetype",
    "x",
    "opt-bisect-limit",
];

/// Rewrites `-mtriple T` and its kin as `-mtriple=T`, which the other functions here expect.
pub(super) fn joined(flags: &[String]) -> Vec<String> {
    let mut words = flags.iter();
    let mut joined = Vec::new();
    while let Some(word) = words.next() {
        let name = name(word);
        let takes_next = !word.contains('=')
            && (WITH_VALUE.contains(&name) || PASS_FLAGS_OF_LLC.contains(&name));
        joined.push(match takes_next.then(|| words.next()).flatten() {
            Some(value) => format!("{word}={value}"),
            None => word.clone(),
        });
    }
    joined
}

/// Returns the name without dashes and value. It is empty for a word that is no flag.
pub(super) fn name(flag: &str) -> &str {
    flag_name(flag).unwrap_or_default()
}

/// Returns the value of the last flag with this name.
pub(super) fn value<'a>(flags: &'a [String], wanted: &str) -> Option<&'a str> {
    let flag = flags.iter().rfind(|it| name(it) == wanted)?;
    Some(flag.split_once('=').map_or("", |it| it.1))
}

/// Returns the items of a flag that takes a list and may be repeated, such as `-run-pass`.
pub(super) fn list(flags: &[String], wanted: &str) -> Vec<String> {
    let named = flags.iter().filter(|it| name(it) == wanted);
    let values = named.filter_map(|it| it.split_once('='));
    let items = values.flat_map(|it| it.1.split(','));
    items.map(str::to_owned).collect()
}

pub(super) fn without(flags: &[String], names: &[&str]) -> Vec<String> {
    let others = flags.iter().filter(|it| !names.contains(&name(it)));
    others.cloned().collect()
}

/// Replaces the flags with this name by one, in the place of the first.
pub(super) fn with(flags: &[String], wanted: &str, value: &str) -> Vec<String> {
    let at = flags.iter().position(|it| name(it) == wanted);
    let mut flags = without(flags, &[wanted]);
    flags.insert(at.unwrap_or(flags.len()), format!("-{wanted}={value}"));
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_can_be_spread_over_flags_of_any_spelling() {
        let written = "-mattr -sse --run-pass a,b -O2 -run-pass=c".split(' ');
        let flags = joined(&Vec::from_iter(written.map(str::to_owned)));
        assert_eq!(value(&flags, "mattr"), Some("-sse"));
        assert_eq!(list(&flags, "run-pass"), ["a", "b", "c"]);
        let replaced = with(&flags, "run-pass", "b");
        assert_eq!(replaced, ["-mattr=-sse", "-run-pass=b", "-O2"]);
    }
}
