//! Puts the path of the IR into the user's test command, where they wrote `$1`, `{}` or `%s`.
//!
//! A path in the wrong place makes a test pass without looking at the IR, so a command that can be
//! read in two ways is refused.

use std::ops::Range;

use passlens_ide::pipeline::shell_quote;

/// Returns the script for `sh`, which also gets `path` as `$1`. An error says what to write.
pub(super) fn with_path(command: &str, path: &str) -> Result<String, String> {
    let scan = Scan::of(command);
    let placeholders = scan.placeholders().map_err(|reason| {
        format!("it is not clear where the path of the IR goes in `{command}`: {reason}")
    })?;
    let path = shell_quote(path);
    if placeholders.is_empty() {
        return Ok(format!("{command} {path}"));
    }
    let mut script = command.to_owned();
    for placeholder in placeholders.iter().rev() {
        let text = match placeholder.quote {
            Some(quote) if path.contains(['\'', '"']) => format!("{quote}{path}{quote}"),
            _ => path.to_string(),
        };
        // A function has a `$1` of its own.
        if !(placeholder.kind == Kind::Parameter && scan.function.is_some()) {
            script.replace_range(placeholder.range.clone(), &text);
        }
    }
    Ok(script)
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// `$1`, `$@` or `$*`.
    Parameter,
    Braces,
    Percent,
}

#[derive(Clone)]
struct Placeholder {
    kind: Kind,
    range: Range<usize>,
    /// The quotes that it stands in.
    quote: Option<char>,
    /// Whether it is all that stands in them.
    fills_quotes: bool,
}

#[derive(Default)]
struct Scan<'a> {
    found: Vec<Placeholder>,
    /// Whether a word at the end would not go to the first program.
    is_compound: bool,
    /// The name of the last shell function that it defines.
    function: Option<&'a str>,
    /// What follows the last operator.
    last_command: &'a str,
}

const SPELLINGS: [(&str, Kind); 7] = [
    ("$1", Kind::Parameter),
    ("${1}", Kind::Parameter),
    ("$@", Kind::Parameter),
    ("${@}", Kind::Parameter),
    ("$*", Kind::Parameter),
    ("{}", Kind::Braces),
    ("%s", Kind::Percent),
];

impl<'a> Scan<'a> {
    fn of(command: &'a str) -> Self {
        let mut scan = Scan::default();
        // The characters that will close the quotes and substitutions that are open.
        let mut open: Vec<char> = Vec::new();
        let mut chars = command.char_indices();
        while let Some((at, char)) = chars.next() {
            let (before, rest) = command.split_at(at);
            let quote = open.last().copied().filter(|it| "'\"".contains(*it));
            scan.found.extend(Placeholder::at(before, rest, quote));
            match (quote, char) {
                _ if open.last() == Some(&char) => drop(open.pop()),
                (Some('\''), _) => {}
                (_, '\\') => drop(chars.next()),
                (_, '`') | (None, '\'' | '"') => open.push(char),
                (_, '(') if before.ends_with('$') => open.push(')'),
                (Some(_), _) => {}
                (_, '(') if rest.starts_with("()") => {
                    scan.function = before.trim_end().rsplit([' ', ';', '\n']).next();
                }
                (_, '#') if before.is_empty() || before.ends_with(char::is_whitespace) => {
                    chars.find(|it| it.1 == '\n');
                    scan.is_compound = true;
                }
                (_, '&') if before.ends_with(['>', '<']) => {}
                (_, '|' | ';' | '&' | '\n') if open.is_empty() => {
                    (scan.is_compound, scan.last_command) = (true, rest[1..].trim());
                }
                _ => {}
            }
        }
        scan
    }

    /// Returns the placeholders to replace. If there are none, the path is the last argument.
    fn placeholders(&self) -> Result<Vec<Placeholder>, &'static str> {
        if self.function == Some(self.last_command) {
            return Ok(Vec::new());
        }
        let mut chosen = self.found.clone();
        chosen.retain(|it| it.kind == Kind::Parameter || it.quote.is_none());
        // Nothing else in such a command could be the path, as in `lli "{}" | grep -q 212`.
        if chosen.is_empty() && self.is_compound {
            chosen.extend(self.found.iter().filter(|it| it.fills_quotes).cloned());
        }
        match chosen.first() {
            Some(first) if chosen.iter().any(|it| it.kind != first.kind) => Err(
                "it mixes $1, {} and %s. Write \"$1\" for the path, and put quotes around a {} or \
                 %s that is only text",
            ),
            None if !self.found.is_empty() => Err(
                "its {} or %s is in quotes, and may be only text. Write \"$1\" where the path goes",
            ),
            None if self.is_compound => Err(
                "it has several commands. Write $1, {} or %s where the path goes, as in \
                 `lli $1 | grep -q 42`. In double quotes your own shell takes the $1 away, so put \
                 the command in single quotes",
            ),
            _ => Ok(chosen),
        }
    }
}

impl Placeholder {
    fn at(before: &str, rest: &str, quote: Option<char>) -> Option<Placeholder> {
        let &(spelling, kind) = SPELLINGS.iter().find(|it| rest.starts_with(it.0))?;
        let after = &rest[spelling.len()..];
        let is_text = match kind {
            Kind::Parameter => quote == Some('\''),
            Kind::Braces => false,
            // `%sum` and `%s.1` are names of values.
            Kind::Percent => {
                after.starts_with(|it: char| it.is_alphanumeric() || "_.".contains(it))
            }
        };
        (!is_text).then(|| Placeholder {
            kind,
            range: before.len()..before.len() + spelling.len(),
            quote,
            fills_quotes: quote.is_some_and(|it| before.ends_with(it) && after.starts_with(it)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::with_path;

    #[test]
    fn the_path_goes_where_it_is_asked_for_and_else_last() {
        for (command, script) in [
            ("lli $1 | grep -q 212", "lli /a.ll | grep -q 212"),
            (
                "lli \"${1}\" && lli \"$@\"",
                "lli \"/a.ll\" && lli \"/a.ll\"",
            ),
            ("lli <{}|grep -q é", "lli </a.ll|grep -q é"),
            ("lli '{}' | grep -q 212", "lli '/a.ll' | grep -q 212"),
            ("judge --in=%s", "judge --in=/a.ll"),
            ("[ \"$(lli %s)\" = 2 ]", "[ \"$(lli /a.ll)\" = 2 ]"),
            ("[ \"`lli {}`\" = 2 ]", "[ \"`lli /a.ll`\" = 2 ]"),
            ("grep -q '%s = {}' $1", "grep -q '%s = {}' /a.ll"),
            ("lli {} | awk '{exit $1}'", "lli /a.ll | awk '{exit $1}'"),
            ("! grep -q %sum", "! grep -q %sum /a.ll"),
            ("grep -q 'a|b;' 2>&1", "grep -q 'a|b;' 2>&1 /a.ll"),
            ("sh -c 'lli $1 | wc' sh", "sh -c 'lli $1 | wc' sh /a.ll"),
            ("f() { lli $1 | wc; }; f", "f() { lli $1 | wc; }; f /a.ll"),
            ("f() { lli $1; }; f x", "f() { lli $1; }; f x"),
        ] {
            assert_eq!(with_path(command, "/a.ll").as_deref(), Ok(script));
        }
        assert_eq!(
            with_path("diff $1 \"$1\"", "/a b").as_deref(),
            Ok("diff '/a b' \"\"'/a b'\"\"")
        );
    }

    #[test]
    fn a_command_with_two_readings_is_refused() {
        for (command, reason) in [
            ("lli | grep -q 212", "several commands"),
            ("lli && true", "several commands"),
            ("lli # runs $1", "several commands"),
            ("lli \\$1 | grep -q 212", "several commands"),
            ("lli '$1' | grep -q 212", "several commands"),
            ("! grep -q '%s'", "in quotes"),
            ("sh -c 'lli {} | grep -q 212'", "in quotes"),
            ("grep -q %s $1", "mixes"),
        ] {
            let error = with_path(command, "/a.ll").unwrap_err();
            assert!(error.contains(reason), "{error}");
        }
    }
}
