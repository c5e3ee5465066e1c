//! Decides which RUN lines an update writes checks for, and which it skips.

use std::sync::LazyLock;

use passlens_syntax::{FileCheckCommand, Invocation, OutputStream, Span};
use regex_lite::Regex;

use crate::Snapshot;
use crate::check_lines::directive::prefixes_of;
use crate::check_lines::status::CheckCommand;
use crate::model::missing_target;

/// A RUN line that pipes IR from `opt` into FileCheck.
#[derive(Clone)]
pub struct CheckedRunLine {
    pub pipeline: usize,
    /// The line number counts from one.
    pub line: u32,
    pub prefixes: Vec<String>,
    /// The commands before FileCheck, if passlens cannot run them and a shell must.
    pub shell: Option<Vec<String>>,
    /// Whether FileCheck also reads what `opt` prints to standard error.
    pub has_messages: bool,
    /// What FileCheck reads, once it is known.
    pub output: Option<String>,
}

pub struct UpdatePlan {
    pub run_lines: Vec<CheckedRunLine>,
    /// One sentence for each skipped RUN line, which says why.
    pub skipped: Vec<String>,
}

impl UpdatePlan {
    /// `has_shell` says whether a shell can run the RUN lines that passlens cannot.
    pub fn new(snapshot: &Snapshot, has_shell: bool) -> Self {
        let mut plan = UpdatePlan {
            run_lines: Vec::new(),
            skipped: Vec::new(),
        };
        let mut others = Vec::new();
        for check in CheckCommand::all(snapshot) {
            let line = snapshot.source.line(check.command.anchor.start) + 1;
            let prefixes = Vec::from_iter(prefixes_of(check.command).map(str::to_owned));
            let is_piped = |it: &crate::PipelineSnapshot| {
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
            if missing_target(snapshot, &snapshot.pipelines[pipeline]).is_some() {
                plan.skip(line, "the LLVM in use was built without its target");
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
            plan.run_lines.push(CheckedRunLine {
                pipeline,
                line,
                prefixes,
                shell,
                has_messages: check.command.stream != OutputStream::Stdout,
                output: None,
            });
        }
        others.extend(unparsed_checks(snapshot));
        plan.skip_sharing_prefixes(others);
        plan
    }

    /// Skips each RUN line whose output turned out to contain no function.
    pub fn drop_runs_without_ir(&mut self) {
        let lacks_ir = |run: &mut CheckedRunLine| {
            let output = run.output.as_deref();
            output.is_some_and(|it| !it.lines().any(|it| it.starts_with("define ")))
        };
        let dropped = Vec::from_iter(self.run_lines.extract_if(.., lacks_ir));
        for run in &dropped {
            self.skip(run.line, "`opt` prints no function");
        }
        let skipped = dropped.into_iter().map(|it| (it.line, it.prefixes));
        self.skip_sharing_prefixes(skipped.collect());
    }

    /// Skips the RUN lines that share a prefix with one of `others`, which new checks would break.
    fn skip_sharing_prefixes(&mut self, mut others: Vec<(u32, Vec<String>)>) {
        while let Some((line, prefixes)) = others.pop() {
            let shared = |run: &CheckedRunLine| {
                let mut own = run.prefixes.iter();
                own.find(|it| prefixes.contains(it)).cloned()
            };
            while let Some(index) = self.run_lines.iter().position(|it| shared(it).is_some()) {
                let run = self.run_lines.remove(index);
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
        let sentence = format!("The checks for line {line} were not updated: {reason}.");
        self.skipped.push(sentence);
    }
}

/// Whether the command pipes the module, as text, into FileCheck.
pub fn pipes_ir(invocation: &Invocation) -> bool {
    let is_plain = |it: &FileCheckCommand| {
        it.unsupported.is_none() && it.bad_argument.is_none() && !it.expects_failure
    };
    invocation.check.as_ref().is_some_and(is_plain)
        && invocation.flag("S").is_some()
        && invocation.flag("disable-output").is_none()
        && !invocation.output_to_file
        && !invocation.expects_failure
}

/// Returns the commands as written, up to the `opt` that feeds the FileCheck at `anchor`.
fn commands(snapshot: &Snapshot, anchor: Span) -> Option<Vec<String>> {
    let mut lines = snapshot.script.lines.iter();
    let line = lines.find(|it| it.contains(anchor))?;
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

/// Returns the arguments of a command whose program is `opt` or, say, `/usr/bin/opt-22`.
pub fn arguments_of_opt(command: &str) -> Option<&str> {
    static OPT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*([\w./-]*/)?opt(-[\d.]+)?\s").expect("it is valid"));
    Some(&command[OPT.find(command)?.end()..])
}

/// Returns the line and prefixes of each FileCheck that was not parsed, as under a false `%if`.
fn unparsed_checks(snapshot: &Snapshot) -> Vec<(u32, Vec<String>)> {
    static PREFIXES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"-check-prefix(?:es)?[= ]["']?([\w,-]+)"#).expect("it is valid")
    });
    if snapshot.script.prefixes.is_some() {
        return Vec::new();
    }
    let anchors = Vec::from_iter(CheckCommand::all(snapshot).map(|it| it.command.anchor));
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
