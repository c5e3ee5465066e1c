//! Decides which RUN lines an update writes checks for, and which it skips.

use std::sync::LazyLock;

use passlens_syntax::lit::target;
use passlens_syntax::{Invocation, OutputStream, Span, Tool};
use regex_lite::Regex;

use super::form::CheckForm;
use crate::Snapshot;
use crate::check_lines::directive::prefixes_of;
use crate::check_lines::status::CheckCommand;
use crate::model::missing_target;

/// A RUN line that pipes text from `opt` or `llc` into FileCheck.
#[derive(Clone)]
pub struct CheckedRunLine {
    pub pipeline: usize,
    /// The line number counts from one.
    pub line: u32,
    pub prefixes: Vec<String>,
    /// The commands before FileCheck, if passlens cannot run them and a shell must.
    pub shell: Option<Vec<String>>,
    /// The target decides how assembly is cut into functions.
    pub triple: String,
    /// Whether FileCheck also reads what the tool prints to standard error.
    pub has_messages: bool,
    /// What FileCheck reads, once it is known.
    pub output: Option<String>,
}

pub struct UpdatePlan {
    pub form: CheckForm,
    /// The test is a `.mir` file.
    pub is_mir: bool,
    pub run_lines: Vec<CheckedRunLine>,
    /// One sentence for each skipped RUN line, which says why.
    pub skipped: Vec<String>,
}

impl UpdatePlan {
    /// `has_shell` says whether a shell can run the RUN lines that passlens cannot.
    pub fn new(snapshot: &Snapshot, form: CheckForm, has_shell: bool) -> Self {
        let mut plan = UpdatePlan {
            form,
            is_mir: snapshot.mir().is_some(),
            run_lines: Vec::new(),
            skipped: Vec::new(),
        };
        let (mut others, mut other_forms) = (Vec::new(), Vec::new());
        for check in CheckCommand::all(snapshot) {
            let line = snapshot.source.line(check.command.anchor.start) + 1;
            let prefixes = Vec::from_iter(prefixes_of(check.command).map(str::to_owned));
            let is_piped = |it: &crate::PipelineSnapshot| {
                let piped = it.invocation.check.as_ref();
                piped.is_some_and(|it| std::ptr::eq(it, check.command))
            };
            let pipeline = snapshot.pipelines.iter().position(is_piped);
            let own =
                pipeline.and_then(|it| CheckForm::of_output(&snapshot.pipelines[it].invocation));
            let Some(pipeline) = pipeline.filter(|_| own == Some(form)) else {
                other_forms.extend(own.map(|it| (line, it)));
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
                // The script for MIR reads no longer pipe than `llc | FileCheck`.
                shell = commands(snapshot, check.command.anchor)
                    .filter(|it| form != CheckForm::Mir || it.len() == 1);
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
                triple: triple(snapshot, &snapshot.pipelines[pipeline].invocation),
                has_messages: check.command.stream != OutputStream::Stdout,
                output: None,
            });
        }
        others.extend(unparsed_checks(snapshot));
        let explained = plan.skipped.len();
        plan.skip_sharing_prefixes(others);
        // A sentence on a shared prefix has already named the line of the other form.
        if plan.skipped.len() == explained {
            for (line, own) in other_forms {
                let (own, script, language) = (own.language(), form.script(), form.language());
                let reason = format!("it prints {own}, and {script} writes checks of {language}");
                plan.skip(line, &reason);
            }
        }
        plan
    }

    /// Skips each RUN line whose output turned out to contain no function.
    pub fn drop_runs_without_functions(&mut self) {
        let form = self.form;
        let is_function = |line: &str| match form {
            CheckForm::Ir => line.starts_with("define "),
            // Only verbose assembly has the comments by which functions are found.
            CheckForm::Assembly => line.contains("-- End function"),
            CheckForm::Mir => line.starts_with("body:"),
        };
        let has_none = |run: &mut CheckedRunLine| {
            let output = run.output.as_deref();
            output.is_some_and(|it| !it.lines().any(is_function))
        };
        let dropped = Vec::from_iter(self.run_lines.extract_if(.., has_none));
        let reason = match form {
            CheckForm::Ir => "`opt` prints no function",
            CheckForm::Assembly => "`llc` prints no function, or has `-asm-verbose=false`",
            CheckForm::Mir => "`llc` prints no machine function",
        };
        for run in &dropped {
            self.skip(run.line, reason);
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

/// Returns the triple or the architecture that the command is given, with nothing in it that a
/// shell would read.
fn triple(snapshot: &Snapshot, invocation: &Invocation) -> String {
    static IN_IR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*target\s+triple\s*=\s*"([^"]+)""#).expect("it is valid")
    });
    let value = |of: &Invocation, flag| Some(of.flag_values(flag).last()?.1.text);
    let mut commands = invocation.upstream.iter().chain([invocation]).rev();
    let written = commands.find_map(|it| value(it, "mtriple")).or_else(|| {
        let mut lines = snapshot.text().lines().filter(|it| it.contains("triple"));
        lines.find_map(|it| Some(IN_IR.captures(it)?[1].to_owned()))
    });
    let triple = match (written, value(invocation, "march")) {
        (Some(triple), Some(march)) if target::of_triple(&triple) != target::of_triple(&march) => {
            Some(march)
        }
        (written, march) => written.or(march),
    };
    let default = || {
        Some(
            snapshot
                .llvm_of(invocation)
                .llvm_info()?
                .default_triple
                .clone(),
        )
    };
    let mut triple = triple.or_else(default).unwrap_or_default();
    triple.retain(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
    triple
}

/// Returns the commands as written, up to the tool that feeds the FileCheck at `anchor`.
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
    tool_and_arguments(commands.last()?)?;
    Some(commands)
}

/// Splits a command whose program is `opt`, `llc` or, say, `/usr/bin/opt-22`.
pub fn tool_and_arguments(command: &str) -> Option<(Tool, &str)> {
    static TOOL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*(?:[\w./-]*/)?(opt|llc)(?:-[\d.]+)?\s").expect("it is valid")
    });
    let found = TOOL.captures(command)?;
    Some((Tool::named(&found[1])?, &command[found[0].len()..]))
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
