//! Definition, references and rename for FileCheck's variables.
//!
//! A name is defined again and again, once in each function. A use belongs to the latest definition
//! above it that some RUN line reads together with it.

use passlens_syntax::Span;

use super::directive::Directive;
use crate::{Reference, Snapshot, TextEdit};

pub(super) fn definition(snapshot: &Snapshot, offset: u32) -> Option<Span> {
    let all = Variables::around(snapshot, offset)?;
    let definition = all.definitions_of(all.at(offset)?).next()?;
    Some(all.occurrences[definition].span)
}

pub(super) fn references(snapshot: &Snapshot, offset: u32) -> Vec<Reference> {
    let references = Variables::around(snapshot, offset).and_then(|all| {
        let same = all
            .same_variable(all.at(offset)?)
            .into_iter()
            .map(|it| &all.occurrences[it]);
        Some(
            same.map(|it| Reference {
                span: it.span,
                is_definition: it.is_definition,
            })
            .collect(),
        )
    });
    references.unwrap_or_default()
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
            "`{name}` is no name for a FileCheck variable: use letters, digits and `_`."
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
    /// A bit for each FileCheck command that reads it.
    readers: u128,
}

struct Variables<'a> {
    /// In the order of the text.
    occurrences: Vec<Occurrence<'a>>,
}

impl<'a> Variables<'a> {
    /// None unless the cursor is in a comment that may hold a variable.
    fn around(snapshot: &'a Snapshot, offset: u32) -> Option<Self> {
        let (source, text) = (&snapshot.source, snapshot.text());
        Directive::on_line(source, source.line(offset))?;
        let checks = snapshot
            .script
            .invocations
            .iter()
            .flat_map(|it| it.checks());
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
        for directive in Directive::all(snapshot)
            .filter(|it| !it.is_literal && !matches!(it.prefix, "RUN" | "COM"))
        {
            let reads = |check: &passlens_syntax::FileCheck| match check.prefixes.is_empty() {
                true => directive.prefix == "CHECK",
                false => check.prefixes.iter().any(|it| it.text == directive.prefix),
            };
            let readers = checks
                .iter()
                .enumerate()
                .filter(|it| reads(it.1))
                .fold(0, |bits, it| bits | 1 << it.0);
            // The FileCheck of another tool may read it with any other prefix.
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

    /// Nearest first. RUN lines with different prefixes can each have their own.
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

    /// The occurrences that are tied to this one through definitions, in order.
    fn same_variable(&self, index: usize) -> Vec<usize> {
        let name = self.occurrences[index].name;
        let namesakes = (0..self.occurrences.len()).filter(|&it| self.occurrences[it].name == name);
        let mut groups: Vec<Vec<usize>> = namesakes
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

/// The variables in `[[NAME]]`, `[[NAME:regex]]` and `[[#%x,NAME:OTHER+1]]`, and whether each is
/// defined there.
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
        // Not `%x`, `@LINE`, the `x` of `0x1`, or a function.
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

/// The length of the variable's name that `text` starts with.
fn name_length(text: &str) -> usize {
    let name = text.strip_prefix('$').unwrap_or(text);
    match name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') {
        true => {
            text.len()
                - name
                    .trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_')
                    .len()
        }
        false => 0,
    }
}
