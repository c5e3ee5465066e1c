//! Counts what `check` has done, and words the summary at the end of its human output.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use passlens_ide::wording::counted;
use passlens_ide::{Code, Diagnostic, PipelineSnapshot, Severity, Snapshot};
use passlens_syntax::Span;

use crate::cli::table::{row, table};

#[derive(Default)]
pub struct CheckSummary {
    files: usize,
    commands: CommandCounts,
    errors: usize,
    warnings: usize,
    /// Counts the files and folders that could not be read.
    pub unreadable: usize,
    /// Counts the diagnostics that the baseline has too.
    pub known: usize,
    hidden: BTreeMap<(Severity, Code), usize>,
    /// Counts the errors, the warnings and the other findings that blame a pass.
    by_pass: BTreeMap<(Option<String>, Code), usize>,
}

/// Each `opt` in a RUN line counts as a command, and so does a `.pipeline` file or a RUN line of
/// another program.
#[derive(Clone, Copy, Default)]
pub struct CommandCounts {
    ran: usize,
    did_not_run: usize,
    /// Counts the pairs of `@src` and `@tgt` that were compared.
    pairs: usize,
}

impl CommandCounts {
    pub fn of(snapshot: &Snapshot) -> CommandCounts {
        let has_run = |pipeline: &&PipelineSnapshot| {
            let mut pipeline_runs = pipeline.runs.iter();
            pipeline_runs.any(|it| {
                it.blocked.is_none()
                    && (it.outcome.is_some() || it.check_runs.iter().any(Option::is_some))
            })
        };
        let is_followed = |line: &&Span| {
            snapshot.pipelines.iter().any(|it| {
                let checks = it.invocation.checks().map(|it| it.anchor);
                checks
                    .chain([it.invocation.anchor])
                    .any(|it| line.contains(it))
            })
        };
        let other_lines = snapshot.script.lines.iter().filter(|it| !is_followed(it));
        let ran = snapshot.pipelines.iter().filter(has_run).count();
        CommandCounts {
            ran,
            pairs: (snapshot.pairs.checks().iter())
                .filter(|it| it.obstacle.is_none())
                .count(),
            did_not_run: snapshot.pipelines.len() - ran + other_lines.count(),
        }
    }
}

impl CheckSummary {
    pub fn add_file(&mut self, commands: CommandCounts) {
        self.files += 1;
        self.commands.ran += commands.ran;
        self.commands.pairs += commands.pairs;
        self.commands.did_not_run += commands.did_not_run;
    }

    pub fn add(&mut self, diagnostic: &Diagnostic, is_shown: bool) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        self.warnings += usize::from(diagnostic.severity == Severity::Warning);
        if diagnostic.severity <= Severity::Warning
            || (diagnostic.severity == Severity::Information && diagnostic.pass.is_some())
        {
            *self
                .by_pass
                .entry((diagnostic.pass.clone(), diagnostic.code))
                .or_default() += 1;
        }
        if !is_shown {
            let kind = (diagnostic.severity, diagnostic.code);
            *self.hidden.entry(kind).or_default() += 1;
        }
    }

    /// Returns an empty text if no file could be read.
    pub fn text(&self) -> String {
        let CommandCounts {
            ran,
            did_not_run,
            pairs,
        } = self.commands;
        let lines = [
            (self.known > 0).then(|| {
                format!(
                    "Left out {} that the baseline has",
                    counted(self.known, "diagnostic")
                )
            }),
            self.hidden_line(),
            Some(self.commands_line()).filter(|_| pairs == 0 || ran + did_not_run > 0),
            (pairs > 0).then(|| format!("Compared {} of functions", counted(pairs, "pair"))),
            Some(self.files_line()),
        ];
        let lines = lines.into_iter().flatten().filter(|_| self.files > 0);
        self.table() + &String::from_iter(lines.map(|it| it + ".\n"))
    }

    /// The diagnostics of a single file are all in view, so only several files get a table.
    fn table(&self) -> String {
        if self.files < 2 || self.by_pass.is_empty() {
            return String::new();
        }
        let mut counts = Vec::from_iter(&self.by_pass);
        counts.sort_by_key(|((pass, _), count)| (pass.is_none(), Reverse(**count)));
        let mut rows = vec![row!["Pass", "Code", "Count"]];
        rows.extend(
            counts.iter().map(|((pass, code), count)| {
                row![pass.as_deref().unwrap_or("(none)"), code, count]
            }),
        );
        table(&rows, 2) + "\n"
    }

    fn hidden_line(&self) -> Option<String> {
        let name = |severity: Severity| match severity {
            Severity::Information => "info",
            other => other.as_str(),
        };
        let least = name(self.hidden.last_key_value()?.0.0);
        let kinds = (self.hidden.iter())
            .map(|((severity, code), count)| format!("{count} {}[{code}]", name(*severity)));
        let kinds = Vec::from_iter(kinds).join(", ");
        Some(format!("Not shown without `--severity {least}`: {kinds}"))
    }

    fn commands_line(&self) -> String {
        match (self.commands.ran, self.commands.did_not_run) {
            (0, 0) => "No command ran: there is no RUN line or pipeline".to_owned(),
            (ran, 0) => format!("{} ran", counted(ran, "command")),
            (ran, others) => format!("{} ran, and {others} did not", counted(ran, "command")),
        }
    }

    fn files_line(&self) -> String {
        let number = |count: usize, noun: &str| match count {
            0 => format!("no {noun}s"),
            _ => counted(count, noun),
        };
        let files = counted(self.files, "file");
        let errors = number(self.errors, "error");
        let warnings = number(self.warnings, "warning");
        // "No errors" would mislead if no pass has run.
        let checked = match (
            self.commands.ran + self.commands.pairs,
            self.errors,
            self.warnings,
        ) {
            (0, 0, 0) => format!("Checked only the text of {files}"),
            (0, 0, _) => format!("Checked only the text of {files}: {warnings}"),
            _ => format!("Checked {files}: {errors}, {warnings}"),
        };
        match self.unreadable {
            0 => checked,
            count => format!(
                "{checked}. Could not check {}",
                counted(count, "other path")
            ),
        }
    }
}
