//! Generates the directives for one function or one kind of global, and chooses their prefixes.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::options::{Globals, UpdateOptions};
use super::pattern::{BlockMentions, DefinedVariables, PatternPiece, pieces};
use super::plan::CheckedRunLine;
use super::printed_ir::{PrintedFunction, PrintedModule, tokens_of};
use super::stable_names::keep_names;

/// One RUN line and what its `opt` printed.
pub struct RunLineOutput<'a> {
    pub prefixes: &'a [String],
    pub module: PrintedModule<'a>,
    /// Whether FileCheck also reads what `opt` prints to standard error.
    pub has_messages: bool,
}

impl<'a> RunLineOutput<'a> {
    pub fn of(run: &'a CheckedRunLine) -> Self {
        Self {
            prefixes: &run.prefixes,
            has_messages: run.has_messages,
            module: PrintedModule::parse(run.output.as_deref().unwrap_or_default()),
        }
    }
}

/// The patterns of the old checks, by function name and prefix.
pub type OldPatterns<'a> = FxHashMap<(&'a str, &'a str), Vec<&'a str>>;

pub struct CheckGenerator<'a> {
    outputs: &'a [RunLineOutput<'a>],
    /// The functions of each output, by name.
    functions: Vec<FxHashMap<&'a str, &'a PrintedFunction<'a>>>,
    /// The functions for which a label of just `@name(` would match a call and not the definition.
    called_just_before: FxHashSet<&'a str>,
    old: OldPatterns<'a>,
    variables: FxHashMap<&'a str, DefinedVariables<'a>>,
}

/// The parts of a function that the options ask to check.
#[derive(PartialEq)]
struct CheckedFunction<'a> {
    attributes: Option<&'a str>,
    head: &'a str,
    signature: &'a str,
    body: Vec<&'a str>,
}

impl<'a> CheckGenerator<'a> {
    pub fn new(outputs: &'a [RunLineOutput<'a>], old: OldPatterns<'a>) -> Self {
        let by_name = |output: &'a RunLineOutput| {
            let functions = output.module.functions.iter().rev();
            functions.map(|it| (it.name, it)).collect()
        };
        let pairs = outputs.iter().flat_map(|it| it.module.functions.windows(2));
        let calls = pairs.filter(|pair| {
            let call = format!("{}(", pair[1].name);
            pair[0].body.iter().any(|it| it.contains(&call))
        });
        Self {
            outputs,
            called_just_before: calls.map(|pair| pair[1].name).collect(),
            functions: outputs.iter().map(by_name).collect(),
            old,
            variables: FxHashMap::default(),
        }
    }

    /// Whether any RUN line prints the function.
    pub fn prints(&self, function: &str) -> bool {
        self.functions.iter().any(|it| it.contains_key(function))
    }

    /// Returns the lines of directives for each prefix that checks the function.
    pub fn function(
        &mut self,
        name: &'a str,
        options: &UpdateOptions,
    ) -> Vec<(&'a str, Vec<String>)> {
        let printed = self.functions.iter().map(|it| it.get(name));
        let versions = Vec::from_iter(printed.map(|it| Some(CheckedFunction::of(it?, options))));
        let chosen = self.choose_prefixes(&versions).into_iter();
        let blocks = chosen.map(|(prefix, it)| (prefix, self.block(name, prefix, it, options)));
        blocks.collect()
    }

    /// Checks the global variables, which `opt` prints before the functions.
    pub fn globals_before(&mut self, options: &UpdateOptions) -> Vec<String> {
        let mut lines = Vec::new();
        if options.globals() == Globals::All {
            self.globals(|it| &it.variables, options, &mut lines);
        }
        lines
    }

    /// Checks the attributes and the metadata, which `opt` prints after the functions.
    pub fn globals_after(&mut self, options: &UpdateOptions) -> Vec<String> {
        let mut lines = Vec::new();
        if options.globals() == Globals::All {
            self.globals(|it| &it.attributes, options, &mut lines);
        }
        if options.globals() != Globals::None {
            self.globals(|it| &it.metadata, options, &mut lines);
        }
        lines
    }

    /// Gives each RUN line the first of its prefixes whose RUN lines all print the same. `versions`
    /// holds what each RUN line prints.
    fn choose_prefixes<'v, T: PartialEq>(
        &self,
        versions: &'v [Option<T>],
    ) -> Vec<(&'a str, &'v T)> {
        let mut is_checked = vec![false; versions.len()];
        let mut chosen = Vec::new();
        for (index, output) in self.outputs.iter().enumerate() {
            let Some(version) = &versions[index] else {
                continue;
            };
            for prefix in output.prefixes {
                let users = self.users(prefix);
                let agrees = |&it: &usize| !is_checked[it] && versions[it] == versions[index];
                if users.iter().all(agrees) {
                    users.iter().for_each(|&it| is_checked[it] = true);
                    chosen.push((prefix.as_str(), version));
                }
            }
        }
        chosen
    }

    fn users(&self, prefix: &str) -> Vec<usize> {
        let uses = |&it: &usize| self.outputs[it].prefixes.iter().any(|it| it == prefix);
        (0..self.outputs.len()).filter(uses).collect()
    }

    /// Takes the variables of `prefix`, and adds those for globals from each prefix that is always
    /// read together with it.
    fn take_variables(&mut self, prefix: &str) -> DefinedVariables<'a> {
        let mut variables = self.variables.remove(prefix).unwrap_or_default();
        variables.enter_function();
        let users = self.users(prefix);
        let first_user = users.iter().take(1);
        for other in first_user.flat_map(|&it| self.outputs[it].prefixes) {
            let is_wider = (users.iter()).all(|&it| self.outputs[it].prefixes.contains(other));
            if let Some(other) = self.variables.get(other.as_str()).filter(|_| is_wider) {
                variables.inherit(other);
            }
        }
        variables
    }

    fn block(
        &mut self,
        name: &'a str,
        prefix: &'a str,
        function: &CheckedFunction<'a>,
        options: &UpdateOptions,
    ) -> Vec<String> {
        let blocks = match options.version {
            ..5 => BlockMentions::default(),
            _ => BlockMentions::of(&function.body),
        };
        let (signature, rest) = split_signature(function.signature, options);
        let lines = function.body.iter().copied().filter(|it| !it.is_empty());
        let lines = std::iter::once(signature).chain(lines);
        let lines = Vec::from_iter(lines.map(|it| pieces(it, &blocks, options)));

        let mut variables = self.take_variables(prefix);
        let old = self.old.get(&(name, prefix));
        keep_names(old.map_or(&[], |it| it), &lines, &mut variables, options);
        let mut patterns = lines.iter().map(|it| variables.pattern(it, options));

        let mut block = Vec::from_iter(function.attributes.map(|it| format!("; {prefix}: {it}")));
        let head = match options.version {
            _ if !options.checks_signature() && !self.called_just_before.contains(name) => "",
            ..2 => "define {{[^@]+}}",
            _ => function.head,
        };
        let label = format!("; {prefix}-LABEL: {head}{name}");
        let signature = patterns.next().unwrap_or_default() + rest;
        // A label may hold no variable.
        match (signature.contains("[["), options.version) {
            _ if !options.checks_signature() => block.push(label + "("),
            (false, ..3) => block.push(label + &signature),
            (false, _) => block.push(format!("{label}({signature}")),
            (true, ..3) => block.extend([label, format!("; {prefix}-SAME: {signature}")]),
            (true, _) => block.extend([label + "(", format!("; {prefix}-SAME: {signature}")]),
        }
        let mut follows_gap = false;
        for line in &function.body {
            if !line.is_empty() {
                let pattern = patterns.next().unwrap_or_default();
                block.push(match follows_gap {
                    _ if options.skips_lines() => format!("; {prefix}:  {pattern}"),
                    true => format!("; {prefix}:       {pattern}"),
                    false => format!("; {prefix}-NEXT:  {pattern}"),
                });
            }
            follows_gap = line.is_empty();
        }
        self.variables.insert(prefix, variables);
        block
    }

    /// Checks one kind of global. A line `;.` goes before, between and after the groups of lines.
    fn globals(
        &mut self,
        kind: impl Fn(&'a PrintedModule<'a>) -> &'a Vec<&'a str>,
        options: &UpdateOptions,
        lines: &mut Vec<String>,
    ) {
        let outputs = self.outputs;
        let versions = Vec::from_iter(outputs.iter().map(|it| Some(kind(&it.module))));
        for (prefix, printed) in self.choose_prefixes(&versions) {
            let mut variables = self.take_variables(prefix);
            let checked = match options.globals() {
                Globals::Smart => reachable(printed, variables.globals()),
                _ => printed.to_vec(),
            };
            if !checked.is_empty() && lines.is_empty() {
                lines.push(";.".to_owned());
            }
            for line in &checked {
                let pattern =
                    variables.pattern(&pieces(line, &BlockMentions::default(), options), options);
                lines.push(format!("; {prefix}: {}", without_build_details(&pattern)));
            }
            lines.extend((!checked.is_empty()).then(|| ";.".to_owned()));
            self.variables.insert(prefix, variables);
        }
    }
}

impl<'a> CheckedFunction<'a> {
    fn of(function: &PrintedFunction<'a>, options: &UpdateOptions) -> Self {
        let lines = function
            .body
            .iter()
            .map(|&line| match line.rsplit_once(" #") {
                Some((rest, group)) if options.scrub_attributes && group.parse::<u32>().is_ok() => {
                    rest
                }
                _ => line,
            });
        let body = options.filtered(lines);
        Self {
            attributes: function.attributes.filter(|_| options.check_attributes),
            head: if options.version >= 2 {
                function.head
            } else {
                ""
            },
            signature: match options.checks_signature() {
                true => function.signature,
                false => "",
            },
            body,
        }
    }
}

/// Splits a signature into the part that is checked literally, and a pattern for the rest.
fn split_signature<'a>(signature: &'a str, options: &UpdateOptions) -> (&'a str, &'static str) {
    let signature = match options.version {
        ..3 => signature,
        _ => signature.strip_prefix('(').unwrap_or(signature),
    };
    let attachment = tokens_of(signature).find(|it| it.text(signature).starts_with('!'));
    match attachment.filter(|_| options.globals() == Globals::None) {
        Some(first) => (&signature[..first.span.start as usize], "{{.*}}{"),
        None => (signature, ""),
    }
}

/// Returns the lines of metadata that are reachable from `roots`.
fn reachable<'a>(lines: &[&'a str], roots: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let name = |line: &'a str| line.split(' ').next().unwrap_or_default();
    let by_name = FxHashMap::from_iter(lines.iter().map(|&it| (name(it), it)));
    let mut waiting = Vec::from_iter(roots);
    let mut seen = FxHashSet::default();
    while let Some(next) = waiting.pop() {
        if let Some(line) = by_name.get(next).filter(|_| seen.insert(next)) {
            for piece in pieces(line, &BlockMentions::default(), &UpdateOptions::default()) {
                if let PatternPiece::Variable { key, .. } = piece {
                    waiting.push(key);
                }
            }
        }
    }
    let reached = lines.iter().filter(|it| seen.contains(name(it)));
    reached.copied().collect()
}

/// Replaces the compiler version and the source directory by wildcards.
fn without_build_details(pattern: &str) -> String {
    static RULES: LazyLock<[(Regex, &str); 2]> = LazyLock::new(|| {
        [
            (
                r#""[^"]*?(\w+ version )[\d.]+(?:git)?(?: \([^)"]+\))?"#,
                r#""{{.*}}$1{{.*}}"#,
            ),
            (
                r#"filename: "(?:[^"]*/)?([^"/]*)", directory: "[^"]+""#,
                r#"filename: "{{.*}}$1", directory: {{.*}}"#,
            ),
        ]
        .map(|(from, to)| (Regex::new(from).expect("it is valid"), to))
    });
    let replace = |text: String, (from, to): &(Regex, &str)| from.replace(&text, *to).into_owned();
    RULES.iter().fold(pattern.to_owned(), replace)
}
