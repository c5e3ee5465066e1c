//! Replaces the old checks of a test of `llc` by new ones, placed as LLVM's scripts place them.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::{self, Target};
use super::test_file::{TestFile, TestFunction, directive, is_code};
use super::{FunctionPatterns, functions_of};
use crate::check_lines::update::form::NOTE;
use crate::check_lines::update::layout::{MATCH_ANYTHING, UNUSED_NOTE};
use crate::check_lines::update::options::{ARGUMENTS, NEWEST_VERSION, UpdateOptions};
use crate::check_lines::update::{CheckForm, CheckedRunLine, UpdatePlan};

/// Returns the test with new checks for the outputs of the plan's RUN lines. The lines of `text`
/// must end in `\n`. Fails on an option or a target that only LLVM's script supports.
pub fn write(text: &str, plan: &UpdatePlan) -> Result<String, String> {
    let form = plan.form;
    let mut file = TestFile::parse(text, form, plan.is_mir);
    let first_line = file.lines.first().copied().unwrap_or_default();
    let mut options = UpdateOptions::for_first_line(first_line, form)?;
    let layout = Layout::new(plan, &options)?;
    let comment = if plan.is_mir { '#' } else { ';' };
    let mut new = Vec::new();
    if !first_line.contains(NOTE) {
        let script = form.script();
        new.push(format!(
            "{comment} {NOTE}utils/{script} {ARGUMENTS} --version {NEWEST_VERSION}"
        ));
    }

    let owners = file.owners();
    let trailer = file.lines.iter().position(|it| it.contains(UNUSED_NOTE));
    let trailer = file.lines.split_off(trailer.unwrap_or(file.lines.len()));
    let mut functions = file.functions.iter().peekable();
    let mut index = 0;
    while let Some(&line) = file.lines.get(index) {
        if index > 0 && !is_code(line) {
            options = options.with(line)?;
        }
        let is_updated = |name: &str| {
            let only = options.only_function.as_ref();
            !options.is_disabled && only.is_none_or(|it| it[1..] == *name)
        };
        let is_whole = |it: &&TestFunction| it.lines.end <= file.lines.len();
        let function = functions.next_if(|it| it.lines.start == index);
        match function.filter(|it| is_whole(it) && is_updated(it.name)) {
            Some(function) => {
                new.extend(layout.function(&file, function, &options));
                index = function.lines.end;
            }
            None => {
                let is_replaced = owners[index].is_some_and(is_updated) && layout.is_old(line);
                new.extend((!is_replaced).then(|| line.to_owned()));
                index += 1;
            }
        }
    }
    let kept = trailer.iter().skip(1).filter(|it| !layout.is_old(it));
    new.extend(kept.map(|it| it.to_string()));

    let used = new.iter().filter_map(|it| Some(directive(it)?.prefix));
    let used = FxHashSet::from_iter(used);
    let mut unused = Vec::from_iter(plan.run_lines.iter().flat_map(|it| &it.prefixes));
    unused.retain(|it| !used.contains(it.as_str()) && !options.omit_unused_prefixes);
    unused.sort();
    unused.dedup();
    if !unused.is_empty() {
        new.push(format!("{comment}{comment} {UNUSED_NOTE}"));
        let lines = unused.iter();
        new.extend(lines.map(|it| format!("{comment} {it}: {MATCH_ANYTHING}")));
    }
    Ok(new.iter().flat_map(|it| [it, "\n"]).collect())
}

struct Layout<'a> {
    form: CheckForm,
    outputs: Vec<RunLineOutput<'a>>,
}

struct RunLineOutput<'a> {
    /// The prefixes are in the order in which they are tried.
    prefixes: Vec<&'a str>,
    functions: FxHashMap<&'a str, FunctionPatterns<'a>>,
    is_x86: bool,
}

/// The checks of one function under one prefix.
struct Block<'a> {
    prefix: &'a str,
    label: &'a str,
    lines: Vec<String>,
}

impl<'a> Layout<'a> {
    fn new(plan: &'a UpdatePlan, options: &UpdateOptions) -> Result<Self, String> {
        let form = plan.form;
        let needs_script = |what: &str| {
            let advice = form.advice();
            format!("Only LLVM's own script supports {what}. {advice}")
        };
        if options.include_generated_funcs {
            return Err(needs_script("`--include-generated-funcs` for `llc`"));
        }
        let output_of = |run: &'a CheckedRunLine| {
            let functions = functions_of(run, form, options)
                .ok_or_else(|| needs_script(&format!("the target `{}`", run.triple)))?;
            let mut prefixes = Vec::from_iter(run.prefixes.iter().map(String::as_str));
            if form == CheckForm::Mir {
                let all = || plan.run_lines.iter().flat_map(|it| &it.prefixes);
                prefixes.sort_by_key(|own| Reverse(all().filter(|it| it == own).count()));
            }
            let target = Target::of_triple(&run.triple);
            Ok(RunLineOutput {
                prefixes,
                functions: functions.into_iter().map(|it| (it.name, it)).collect(),
                is_x86: form == CheckForm::Assembly && target == Some(Target::X86),
            })
        };
        let outputs = plan.run_lines.iter().map(output_of);
        let outputs = outputs.collect::<Result<_, String>>()?;
        Ok(Self { form, outputs })
    }

    /// Whether the line is a directive of an updated prefix, or separates two blocks of them.
    fn is_old(&self, line: &str) -> bool {
        let is_updated = |prefix| self.outputs.iter().any(|it| it.prefixes.contains(&prefix));
        line.trim() == ";" || directive(line).is_some_and(|it| is_updated(it.prefix))
    }

    /// Returns the lines of a function with its new checks.
    fn function(
        &self,
        file: &TestFile,
        function: &TestFunction,
        options: &UpdateOptions,
    ) -> Vec<String> {
        let lines = &file.lines[function.lines.clone()];
        let blocks = self.blocks(function.name);
        let first_from = |from: usize, is_place: &dyn Fn(&str) -> bool| {
            (from..lines.len()).find(|&it| is_place(lines[it]))
        };
        let (at, checks) = match self.form {
            CheckForm::Mir if file.is_mir => {
                let body = first_from(0, &|it| it.trim_start().starts_with("body:"));
                let body = body.map(|it| it + 1);
                // The checks of a single block go inside it, and leave out its label.
                let is_single = lines.iter().filter(|it| is_block_label(it)).count() == 1;
                let inside = body.and_then(|it| first_from(it, &is_instruction));
                let at = if is_single { inside } else { body };
                (at, mir_checks(&blocks, is_single))
            }
            CheckForm::Mir => (first_from(1, &is_code), mir_checks(&blocks, false)),
            _ => {
                let is_place = |it: &str| is_code(it) || self.is_old(it) && it.trim() != ";";
                let comment = if file.is_mir { "  ;" } else { ";" };
                let checks = assembly_checks(&blocks, comment, options.skips_lines());
                (first_from(1, &is_place), checks)
            }
        };
        let (above, below) = lines.split_at(at.unwrap_or(lines.len()));
        let checks = checks.into_iter().filter(|_| at.is_some());
        let is_kept_above = |line: &str| match self.form {
            CheckForm::Mir => !self.is_old(line),
            _ => !line.trim().is_empty(),
        };
        let above = above.iter().filter(|it| is_kept_above(it));
        let below = below.iter().filter(|it| !self.is_old(it));
        let (above, below) = (
            above.map(|it| it.to_string()),
            below.map(|it| it.to_string()),
        );
        above.chain(checks).chain(below).collect()
    }

    /// Gives each RUN line the checks of its first prefix on which all of that prefix's RUN lines
    /// agree.
    fn blocks(&self, name: &str) -> Vec<Block<'_>> {
        let mut blocks: Vec<Block> = Vec::new();
        for output in &self.outputs {
            let mut agreed = output
                .prefixes
                .iter()
                .filter_map(|it| self.agreed(it, name));
            let block = agreed.next();
            let block = block.filter(|new| blocks.iter().all(|it| it.prefix != new.prefix));
            blocks.extend(block);
        }
        blocks
    }

    fn agreed<'s>(&'s self, prefix: &'s str, name: &str) -> Option<Block<'s>> {
        let outputs = Vec::from_iter(
            self.outputs
                .iter()
                .filter(|it| it.prefixes.contains(&prefix)),
        );
        let versions = outputs.iter().map(|it| it.functions.get(name));
        let versions = versions.collect::<Option<Vec<_>>>()?;
        let first = *versions.first()?;
        let loosened = |it: &FunctionPatterns| {
            Vec::from_iter(it.lines.iter().map(|it| assembly::with_any_return(it)))
        };
        let lines = match versions.iter().all(|it| it.lines == first.lines) {
            true => first.lines.clone(),
            false if outputs.iter().all(|it| it.is_x86) => {
                let lines = loosened(first);
                let agree = versions.iter().all(|it| loosened(it) == lines);
                agree.then_some(lines)?
            }
            false => return None,
        };
        Some(Block {
            prefix,
            label: &first.label,
            lines,
        })
    }
}

fn assembly_checks(blocks: &[Block], comment: &str, has_gaps: bool) -> Vec<String> {
    let checks = blocks.iter().map(|block| {
        let check = format!("{comment} {}", block.prefix);
        let lines = block.lines.iter().enumerate();
        let lines = lines.map(|(index, line)| match line.trim().is_empty() {
            false if has_gaps => format!("{check}:  {line}"),
            false if index == 0 => format!("{check}:       {line}"),
            false => format!("{check}-NEXT:  {line}"),
            true => format!("{check}-EMPTY:"),
        });
        let label = format!("{check}-LABEL: {}", block.label);
        Vec::from_iter([label].into_iter().chain(lines))
    });
    Vec::from_iter(checks).join(&comment.to_owned())
}

fn mir_checks(blocks: &[Block], omits_label: bool) -> Vec<String> {
    let mut checks = Vec::new();
    for block in blocks {
        let lines = block.lines.get(usize::from(omits_label)..);
        let Some(lines @ [first, ..]) = lines else {
            continue;
        };
        let indentation = &first[..first.len() - first.trim_start().len()];
        let check = format!("{indentation}; {}", block.prefix);
        checks.extend((!checks.is_empty()).then(|| format!("{indentation};")));
        checks.push(format!("{check}-LABEL: {}", block.label));
        checks.extend(lines.iter().enumerate().map(|(index, line)| {
            let code = line.strip_prefix(indentation).unwrap_or(line).trim_end();
            match index {
                // LLVM indents a blank line, which `-EMPTY` would not match.
                _ if code.is_empty() => [&check, "-NEXT: {{", line, "$}}"].concat(),
                0 => format!("{check}: {code}"),
                _ => format!("{check}-NEXT: {code}"),
            }
        }));
    }
    checks
}

fn is_block_label(line: &str) -> bool {
    line.trim_start().starts_with("bb.") && line.trim_end().ends_with(':')
}

/// A line of a body is an instruction unless it is a comment, a label or a list such as `liveins:`.
fn is_instruction(line: &str) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default();
    let key = word.strip_suffix(':');
    let is_list = key.is_some_and(|it| it.chars().all(|it| it.is_ascii_lowercase()));
    is_code(line) && !is_block_label(line) && !is_list
}
