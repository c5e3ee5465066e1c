//! Finds the definition and the references of a FileCheck variable, and renames it.
//!
//! Tests usually define the same name again in each function. A use belongs to the nearest
//! definition above it that some RUN line reads together with that use.

use passlens_syntax::Span;

use super::directive::{CheckDirective, prefixes_of};
use crate::{Reference, Snapshot, TextEdit};

pub(super) fn definition(snapshot: &Snapshot, offset: u32) -> Option<Span> {
    let all = Variables::around(snapshot, offset)?;
    let definition = all.definitions_of(all.at(offset)?).next()?;
    Some(all.occurrences[definition].span)
}

pub(super) fn references(snapshot: &Snapshot, offset: u32) -> Vec<Reference> {
    let Some(all) = Variables::around(snapshot, offset) else {
        return Vec::new();
    };
    let same = all.at(offset).map(|it| all.same_variable(it));
    let reference = |index: usize| Reference {
        span: all.occurrences[index].span,
        is_definition: all.occurrences[index].is_definition,
    };
    same.into_iter().flatten().map(reference).collect()
}

pub(super) fn rename(
    snapshot: &Snapshot,
    offset: u32,
    name: &str,
) -> Option<Result<Vec<TextEdit>, String>> {
    let mut all = Variables::around(snapshot, offset)?;
    let same = all.same_variable(all.at(offset)?);
    if name_length(name) != name.len() || name.is_empty() {
        return Some(Err(format!(
            "`{name}` is not a valid FileCheck variable name: use letters, digits and `_`."
        )));
    }
    let bindings = |all: &Variables| -> Vec<Vec<usize>> {
        let concerned = (0..all.occurrences.len())
            .filter(|it| same.binary_search(it).is_ok() || all.occurrences[*it].name == name);
        concerned
            .map(|it| all.definitions_of(it).collect())
            .collect()
    };
    let before = bindings(&all);
    same.iter().for_each(|&it| all.occurrences[it].name = name);
    Some(match bindings(&all) == before {
        true => Ok(same
            .iter()
            .map(|&it| TextEdit::replace(all.occurrences[it].span, name))
            .collect()),
        false => Err(format!(
            "`{name}` is in use here: some of its uses would match another value."
        )),
    })
}

struct Occurrence<'a> {
    name: &'a str,
    span: Span,
    is_definition: bool,
    /// This has one bit for each FileCheck command that reads the occurrence.
    readers: u128,
}

struct Variables<'a> {
    /// The occurrences are in the order of the text.
    occurrences: Vec<Occurrence<'a>>,
}

impl<'a> Variables<'a> {
    /// Returns None unless the cursor is in a comment that may hold a variable.
    fn around(snapshot: &'a Snapshot, offset: u32) -> Option<Self> {
        let (source, text) = (&snapshot.source, snapshot.text());
        CheckDirective::on_line(source, source.line(offset))?;
        let invocations = snapshot.script.invocations.iter();
        let checks = invocations.flat_map(|it| it.checks());
        let checks: Vec<_> = checks.take(u128::BITS as usize).collect();
        let mut occurrences = Vec::new();
        for (index, check) in checks.iter().enumerate() {
            for define in &check.defines {
                let start = define.text.find('=').map_or(0, |end| {
                    define.text[..end].rfind(['#', ',']).map_or(0, |it| it + 1)
                });
                let range = start..start + name_length(&define.text[start..]);
                let span = define.span_of(range.clone());
                occurrences.push(Occurrence {
                    name: &define.text[range],
                    span,
                    is_definition: true,
                    readers: 1 << index,
                });
            }
        }
        for directive in CheckDirective::all(snapshot)
            .filter(|it| !it.is_literal && !matches!(it.prefix, "RUN" | "COM"))
        {
            let reads =
                |index: &usize| prefixes_of(checks[*index]).any(|it| it == directive.prefix);
            let readers: u128 = (0..checks.len()).filter(reads).map(|it| 1 << it).sum();
            // An unknown prefix may be read together with any other, by a RUN line of another tool.
            let readers = if readers == 0 { u128::MAX } else { readers };
            for (span, is_definition) in names_in(directive.pattern, text) {
                occurrences.push(Occurrence {
                    name: span.text(text),
                    span,
                    is_definition,
                    readers,
                });
            }
        }
        Some(Self { occurrences })
    }

    fn at(&self, offset: u32) -> Option<usize> {
        self.occurrences
            .iter()
            .position(|it| it.span.touches(offset))
    }

    /// Returns the definitions, nearest first. RUN lines with different prefixes can each have one.
    fn definitions_of(&self, index: usize) -> impl Iterator<Item = usize> {
        let own = &self.occurrences[index];
        let mut waiting = own.readers;
        (0..=index)
            .rev()
            .map_while(move |at| {
                let other = &self.occurrences[at];
                let defines =
                    other.is_definition && other.readers & waiting != 0 && other.name == own.name;
                let is_open = waiting != 0;
                waiting &= if defines { !other.readers } else { u128::MAX };
                is_open.then_some(defines.then_some(at))
            })
            .flatten()
    }

    /// Returns the occurrences that share a definition with this one, transitively and in order.
    fn same_variable(&self, index: usize) -> Vec<usize> {
        let name = self.occurrences[index].name;
        let same_name = (0..self.occurrences.len()).filter(|&it| self.occurrences[it].name == name);
        let mut groups: Vec<Vec<usize>> = same_name
            .map(|it| self.definitions_of(it).chain([it]).collect())
            .collect();
        let mut same = vec![index];
        while let Some(at) = groups
            .iter()
            .position(|group| group.iter().any(|it| same.contains(it)))
        {
            same.extend(groups.swap_remove(at));
        }
        same.sort_unstable();
        same.dedup();
        same
    }
}

/// Finds the variables in `[[NAME]]`, `[[NAME:regex]]` and `[[#%x,NAME:OTHER+1]]`, and says whether
/// each is defined there.
fn names_in(pattern: Span, text: &str) -> Vec<(Span, bool)> {
    let (mut at, text) = (pattern.start as usize, &text[..pattern.end as usize]);
    let mut names = Vec::new();
    while let Some(offset) = text[at..].find(['[', '{']) {
        at += offset;
        let rest = &text[at..];
        if rest.starts_with("{{") {
            at += rest.find("}}").unwrap_or(rest.len());
        } else if rest.starts_with("[[#") {
            let end = at + rest.find("]]").unwrap_or(rest.len());
            names.extend(names_in_expression(at + 3, &text[..end]));
            at = end;
        } else if rest.starts_with("[[") && name_length(&rest[2..]) > 0 {
            let end = at + 2 + name_length(&rest[2..]);
            if text[end..].starts_with(':') || text[end..].starts_with("]]") {
                names.push((Span::new(at + 2, end), text[end..].starts_with(':')));
            }
            at = end;
        } else {
            at += 1;
        }
    }
    names
}

fn names_in_expression(mut at: usize, text: &str) -> Vec<(Span, bool)> {
    let mut names = Vec::new();
    while let Some(next) = text[at..].chars().next() {
        let length = name_length(&text[at..]);
        let after = text[at + length..].trim_start();
        // `%x`, `@LINE`, the `x` of `0x1` and function names are not variables.
        let is_part = text[..at].ends_with(|it: char| it.is_ascii_digit() || "%@#.".contains(it))
            && !text[..at].ends_with("[[#");
        if length > 0 && !is_part && !after.starts_with('(') {
            names.push((Span::new(at, at + length), after.starts_with(':')));
        }
        at += length.max(next.len_utf8());
    }
    // In `[[#N:N+1]]` the use comes first.
    names.sort_by_key(|it| it.1);
    names
}

/// Returns the length of the variable name that `text` starts with.
fn name_length(text: &str) -> usize {
    let name = text.strip_prefix('$').unwrap_or(text);
    let rest = name.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
    match name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') {
        true => text.len() - rest.len(),
        false => 0,
    }
}
