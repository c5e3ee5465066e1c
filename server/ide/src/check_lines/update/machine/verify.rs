//! Verifies that an update of the checks of `llc`'s output lost nothing and changed no code.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::assembly::with_any_return;
use super::functions_of;
use super::test_file::{TestFile, directive, is_code};
use crate::check_lines::update::layout::MATCH_ANYTHING;
use crate::check_lines::update::options::UpdateOptions;
use crate::check_lines::update::verify::{CODE_CHANGED, disagreement};
use crate::check_lines::update::{CheckedRunLine, UpdatePlan};

/// Fails if the code has changed, or if a function's checks are gone. Otherwise it returns a
/// warning for each RUN line that gets no checks for some function because of another RUN line.
pub fn verify_update(old: &str, new: &str, plan: &UpdatePlan) -> Result<Vec<String>, String> {
    let [old, new] = [old, new].map(|it| TestFile::parse(it, plan.form, plan.is_mir));
    if !code(&old).eq(code(&new)) {
        return Err(CODE_CHANGED.to_owned());
    }
    let first_line = old.lines.first().copied().unwrap_or_default();
    let options = UpdateOptions::for_first_line(first_line, plan.form).unwrap_or_default();
    let outputs = LazyCell::new(|| {
        let runs = plan.run_lines.iter();
        Vec::from_iter(runs.map(|it| functions_of(it, plan.form, &options)))
    });
    // What a shell prints is not known, and neither are the functions of an unknown target.
    let may_differ = |runs: [usize; 2], name: &str| {
        let [one, other] = runs.map(|run| {
            let function = outputs[run].as_ref()?.iter().find(|it| it.name == name);
            Some(function.map(|it| with_any_return(&it.lines.join("\n"))))
        });
        one.is_none() || one != other
    };
    let mut warnings = Vec::new();
    for (index, run) in plan.run_lines.iter().enumerate() {
        let [before, after] = [&old, &new].map(|it| checked_functions(it, run));
        // The last prefix is usually the one that the fewest RUN lines share.
        let conflict = |name: &str| {
            run.prefixes.iter().rev().find_map(|prefix| {
                let (_, other) = plan.run_lines.iter().enumerate().find(|(at, other)| {
                    *at != index
                        && other.prefixes.contains(prefix)
                        && may_differ([index, *at], name)
                })?;
                Some(disagreement(
                    run,
                    other,
                    prefix,
                    &format!("@{name}"),
                    plan.form,
                ))
            })
        };
        let names = old.functions.iter().map(|it| it.name);
        let unchecked = Vec::from_iter(names.filter(|it| !after.contains(it)));
        if let Some(name) = unchecked.iter().find(|it| before.contains(*it)) {
            let lost = || format!("The checks of @{name} would be removed, and none written.");
            return Err(conflict(name).unwrap_or_else(lost));
        }
        let conflict = unchecked.iter().find_map(|it| conflict(it));
        if after.is_empty() {
            let line = run.line;
            let none = format!("No checks can be written for the RUN line on line {line}.");
            return Err(conflict.unwrap_or(none));
        }
        warnings.extend(conflict.filter(|it| !warnings.contains(it)));
    }
    Ok(warnings)
}

fn code<'a>(file: &TestFile<'a>) -> impl Iterator<Item = &'a str> {
    let lines = file.lines.iter().copied();
    lines.filter(|it| is_code(it)).map(str::trim_end)
}

fn checked_functions<'a>(file: &TestFile<'a>, run: &CheckedRunLine) -> FxHashSet<&'a str> {
    let is_read = |line: &str| {
        directive(line).is_some_and(|directive| {
            directive.pattern != MATCH_ANYTHING
                && run.prefixes.iter().any(|it| it == directive.prefix)
        })
    };
    let lines = file.lines.iter().zip(file.owners());
    lines
        .filter_map(|(line, owner)| owner.filter(|_| is_read(line)))
        .collect()
}
