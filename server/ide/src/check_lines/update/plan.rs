//! Which RUN lines an update writes checks for, and which it leaves alone.

use std::sync::LazyLock;

use passlens_syntax::{FileCheck, Invocation, Span, Stream};
use regex_lite::Regex;

use crate::Snapshot;
use crate::check_lines::status::Check;

/// A RUN line that pipes IR from `opt` into FileCheck.
#[derive(Clone)]
pub struct Run {
    pub pipeline: usize,
    /// From one.
    pub line: u32,
    pub prefixes: Vec<String>,
    /// The commands before FileCheck, if passlens cannot follow them and only a shell can.
    pub shell: Option<Vec<String>>,
    /// Whether FileCheck also reads what `opt` prints to standard error.
    pub has_messages: bool,
    /// What FileCheck reads, once it is known.
    pub output: Option<String>,
}

pub struct Plan {
    pub runs: Vec<Run>,
    /// For each RUN line that is left alone, a sentence that says why.
    pub skipped: Vec<String>,
}

impl Plan {
    /// `has_shell` is whether the RUN lines that passlens cannot follow can be run.
    pub fn new(snapshot: &Snapshot, has_shell: bool) -> Self {
        let mut plan = Plan {
            runs: Vec::new(),
            skipped: Vec::new(),
        };
        let mut others = Vec::new();
        for check in Check::all(snapshot) {
            let line = snapshot.source.line(check.command.anchor.start) + 1;
            let prefixes = prefixes(check.command);
            let is_piped = |it: &crate::Pipeline| {
                let piped = it.invocation.check.as_ref();
                piped.is_some_and(|it| std::ptr::eq(it, check.command))
            };
            let pipeline = snapshot.pipelines.iter().position(is_piped);
            let Some(pipeline) =
                pipeline.filter(|&it| pipes_ir(&snapshot.pipelines[it].invocation))
            else {
                others.push((line, prefixes));
                continue;
            };
            if crate::pipeline::lacks_target(snapshot, &snapshot.pipelines[pipeline]) {
                plan.skip(
                    line,
                    "the LLVM in use lacks its target, and so gives other IR",
                );
                others.push((line, prefixes));
                continue;
            }
            let mut shell = None;
            if let Some(why) = &snapshot.pipelines[pipeline].invocation.unsupported {
                shell = commands(snapshot, check.command.anchor);
                if shell.is_none() || !has_shell {
                    let advice = shell.map_or(
                        "",
                        |_| ". To have LLVM's script run it, set passlens.updateTestChecks",
                    );
                    let reason = why.reason.lines().next().unwrap_or_default();
                    plan.skip(line, &format!("{reason}{advice}"));
                    others.push((line, prefixes));
                    continue;
                }
            }
            plan.runs.push(Run {
                pipeline,
                line,
                prefixes,
                shell,
                has_messages: check.command.stream != Stream::Stdout,
                output: None,
            });
        }
        others.extend(unread_lines(snapshot));
        plan.protect(others);
        plan
    }

    /// Leaves a RUN line alone whose output has turned out to hold no function.
    pub fn drop_runs_without_ir(&mut self) {
        let lacks_ir = |run: &mut Run| {
            let output = run.output.as_deref();
            output.is_some_and(|it| !it.lines().any(|it| it.starts_with("define ")))
        };
        let dropped = Vec::from_iter(self.runs.extract_if(.., lacks_ir));
        for run in &dropped {
            self.skip(run.line, "`opt` prints no function");
        }
        self.protect(
            dropped
                .into_iter()
                .map(|it| (it.line, it.prefixes))
                .collect(),
        );
    }

    /// New checks under a prefix would break each other RUN line that reads that prefix.
    fn protect(&mut self, mut others: Vec<(u32, Vec<String>)>) {
        while let Some((line, prefixes)) = others.pop() {
            let shared = |run: &Run| {
                run.prefixes
                    .iter()
                    .find(|it| prefixes.contains(it))
                    .cloned()
            };
            while let Some(index) = self.runs.iter().position(|it| shared(it).is_some()) {
                let run = self.runs.remove(index);
                let prefix = shared(&run).unwrap_or_default();
                let reason = format!(
                    "it shares the prefix `{prefix}` with line {line}, whose checks cannot be written"
                );
                self.skip(run.line, &reason);
                others.push((run.line, run.prefixes));
            }
        }
    }

    fn skip(&mut self, line: u32, reason: &str) {
        let sentence = format!("The checks of the RUN line on line {line} stay: {reason}.");
        self.skipped.push(sentence);
    }
}

/// Whether FileCheck is to find the module, as text, in what the command pipes into it.
pub fn pipes_ir(invocation: &Invocation) -> bool {
    let is_plain =
        |it: &FileCheck| it.unsupported.is_none() && it.refused.is_none() && !it.expects_failure;
    invocation.check.as_ref().is_some_and(is_plain)
        && invocation.flag("S").is_some()
        && invocation.flag("disable-output").is_none()
        && !invocation.output_to_file
        && !invocation.expects_failure
}

fn prefixes(check: &FileCheck) -> Vec<String> {
    match check.prefixes.is_empty() {
        true => vec!["CHECK".to_owned()],
        false => check.prefixes.iter().map(|it| it.text.clone()).collect(),
    }
}

/// The commands of the pipe up to the `opt` that feeds the FileCheck at `anchor`, as written.
fn commands(snapshot: &Snapshot, anchor: Span) -> Option<Vec<String>> {
    let line = snapshot
        .script
        .lines
        .iter()
        .find(|it| it.contains(anchor))?;
    let written = Span::new(line.start as usize, anchor.start as usize).text(snapshot.text());
    let parts = written
        .split(['\n', '\r'])
        .filter_map(|it| it.split_once("RUN:"));
    let joined = String::from_iter(parts.map(|it| it.1.trim_end().trim_end_matches('\\')));
    let commands = joined.strip_suffix('|')?.split('|').map(str::to_owned);
    let commands = Vec::from_iter(commands);
    arguments_of_opt(commands.last()?)?;
    Some(commands)
}

/// What follows the program, if that is `opt` or, say, `/usr/bin/opt-22`.
pub fn arguments_of_opt(command: &str) -> Option<&str> {
    static OPT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*([\w./-]*/)?opt(-[\d.]+)?\s").expect("it is valid"));
    Some(&command[OPT.find(command)?.end()..])
}

/// The RUN lines with a FileCheck that could not be made out, as under a `%if` that does not hold.
fn unread_lines(snapshot: &Snapshot) -> Vec<(u32, Vec<String>)> {
    static PREFIXES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"-check-prefix(?:es)?[= ]["']?([\w,-]+)"#).expect("it is valid")
    });
    if snapshot.script.prefixes.is_some() {
        return Vec::new();
    }
    let anchors = Vec::from_iter(Check::all(snapshot).map(|it| it.command.anchor));
    let lines = snapshot.script.lines.iter();
    let unread = lines.filter(|line| !anchors.iter().any(|it| line.contains(*it)));
    let with_prefixes = unread.map(|line| {
        let text = line.text(snapshot.text());
        let lists = PREFIXES.captures_iter(text).filter_map(|it| it.get(1));
        let mut prefixes = Vec::from_iter(lists.flat_map(|it| it.as_str().split(',')));
        prefixes.extend((prefixes.is_empty() && text.contains("FileCheck")).then_some("CHECK"));
        let prefixes = prefixes.into_iter().map(str::to_owned).collect();
        (snapshot.source.line(line.start) + 1, prefixes)
    });
    with_prefixes.collect()
}
