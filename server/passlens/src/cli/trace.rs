//! `passlens trace` prints what each pass of a file's first pipeline did.

mod chrome;
mod summary;

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use anyhow::ensure;
use clap::builder::styling::{AnsiColor, Style};
use clap::{Args, ValueEnum};
use passlens_engine::{Error, Settings};
use passlens_ide::Blocked;
use passlens_ide::demangle::{self, is_named};
use passlens_ide::trace::{RunView, is_added};
use passlens_ide::views::{self, Filter, Tree};
use passlens_ide::wording::duration;
use passlens_protocol::{
    AnalysisEvent, AnalysisId, Outcome, PassRunState, RunId, SkipReason, Statistic,
};
use serde::Serialize;

use super::exit::Status;
use super::html;
use super::target::FileArguments;

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    target: FileArguments,
    /// The output format. `json` prints one object for each pass run, `html` a page with the
    /// timeline and the diffs, and `chrome` a file that Perfetto opens
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Rank passes, analyses and functions by their own time, and show how the module's size changes
    #[arg(long)]
    summary: bool,
    /// Show this many rows of each ranking
    #[arg(long, value_name = "N", default_value_t = 10, requires = "summary")]
    top: usize,
    /// Show the time of each pass run
    #[arg(long, conflicts_with = "summary")]
    time: bool,
    /// Show only the runs on this function, named as in the IR or as in the source
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show only the passes whose name contains this
    #[arg(long, value_name = "TEXT")]
    pass: Option<String>,
    /// Show only the runs that changed the IR or are at fault
    #[arg(long)]
    changed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Html,
    Chrome,
}

/// Describes one run of a pass or adaptor. An analysis is listed once for each IR unit.
#[derive(Serialize)]
struct TraceRow<'a> {
    pass: &'a str,
    class: &'a str,
    unit: &'a str,
    /// Counts the runs that enclose this one.
    depth: usize,
    adaptor: bool,
    implicit: bool,
    skipped: bool,
    changed: bool,
    computed: Vec<&'a str>,
    invalidated: Vec<&'a str>,
    cleared: Vec<&'a str>,
    /// Names the analyses that the legacy pass manager freed after this run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    freed: Vec<&'a str>,
    preserved: Vec<&'a str>,
    /// Names the regions of the SCoPs that Polly detected in this run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scops: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    phases: Vec<Phase<'a>>,
    /// Holds what the pass wrote to standard output or standard error.
    #[serde(skip_serializing_if = "String::is_empty")]
    printed: String,
    /// Holds how much the pass raised each statistic, named as in `-stats-json`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    statistics: BTreeMap<String, i64>,
    /// Only `--time` asks for these. The second leaves out nested runs and analyses.
    #[serde(skip_serializing_if = "Option::is_none")]
    nanos: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    own_nanos: Option<u64>,
}

/// Groups the output and the statistics of an outcome by pass run.
#[derive(Default)]
struct RunOutput<'a> {
    printed: BTreeMap<RunId, String>,
    increment: BTreeMap<RunId, Vec<(&'a Statistic, i64)>>,
}

impl<'a> RunOutput<'a> {
    fn of(outcome: &'a Outcome) -> Self {
        let mut output = RunOutput::default();
        for printed in &outcome.printed {
            if let Some(run) = printed.run {
                *output.printed.entry(run).or_default() += &printed.text;
            }
        }
        for increment in &outcome.statistic_increments {
            let of_run = output.increment.entry(increment.run).or_default();
            of_run.push((&outcome[increment.statistic], increment.amount));
        }
        output
    }
}

/// One phase inside Polly's pass, on one SCoP or on the function.
#[derive(Serialize)]
struct Phase<'a> {
    phase: &'a str,
    scop: Option<&'a str>,
    /// The phase changed the IR or the SCoP's model.
    changed: bool,
}

const PASS: Style = Style::new().bold();
const CHANGE: Style = AnsiColor::Green.on_default();
const FAULT: Style = AnsiColor::Red.on_default().bold();
const DIM: Style = Style::new().dimmed();

impl Trace {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let filter = Filter {
            function: self.function.clone(),
            name: self.pass.clone(),
            changed_only: self.changed,
        };
        ensure!(
            !self.summary || matches!(self.format, Format::Human | Format::Json),
            "--summary needs the format `human` or `json`"
        );
        ensure!(
            self.format != Format::Html || filter == Filter::default(),
            "--function, --pass and --changed do not apply to the format `html`"
        );
        let opened = self.target.open_without_llvm_info(settings).await?;
        let session = match opened.session().await {
            Ok(session) => session,
            Err(error) => return opened.explain(error).await,
        };
        let snapshot = opened.settled().await?;
        let pipeline_run = snapshot.pipeline_run(0, 0);
        if let Some(view) = RunView::of_whole_module(&snapshot, 0, 0) {
            if let Some(typed) = self
                .function
                .as_ref()
                .filter(|_| !view.outcome.runs.is_empty())
            {
                let mut functions = views::functions(view.outcome).into_iter();
                ensure!(
                    functions.any(|it| is_named(it, typed)),
                    "no pass ran on a function named `{typed}`"
                );
            }
            let runs = || shown_runs(view, &filter);
            let printed = match self.format {
                format if self.summary => {
                    let costs = views::costs(view, &filter, self.top);
                    let text = match format {
                        Format::Json => serde_json::to_string(&costs)? + "\n",
                        _ => summary::text(&costs),
                    };
                    io::stdout().write_all(text.as_bytes())
                }
                Format::Human => {
                    self.print(anstream::stdout().lock(), view.outcome, runs(), write_human)
                }
                Format::Json => self.print(io::stdout().lock(), view.outcome, runs(), write_json),
                Format::Chrome => chrome::write(BufWriter::new(io::stdout().lock()), view, &runs()),
                Format::Html => {
                    let page = html::page(&snapshot, &session).await?;
                    io::stdout().write_all(page.as_bytes())
                }
            };
            printed.or_else(super::exit::ignore_broken_pipe)?;
        }
        if let Some(Blocked::Forbidden(it)) = pipeline_run.and_then(|it| it.blocked.clone()) {
            return opened.explain(Error::Forbidden(it)).await;
        }
        opened.report_omissions(&snapshot)?;
        let status = opened.report_errors(&snapshot)?;
        let has_run =
            pipeline_run.is_some_and(|it| it.outcome.as_ref().is_some_and(|it| it.end.is_some()));
        if status == Status::Success && !has_run {
            anyhow::bail!("the pipeline did not run, and `passlens check` says why");
        }
        Ok(status)
    }

    fn print(
        &self,
        stream: impl Write,
        outcome: &Outcome,
        runs: Vec<RunId>,
        write: fn(&mut dyn Write, &Outcome, RunId, TraceRow) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut out = BufWriter::new(stream);
        let mut output = RunOutput::of(outcome);
        let own = self.time.then(|| views::own_costs(outcome));
        for id in runs {
            let mut row = TraceRow::of(outcome, id, &mut output);
            if let Some((own, end)) = own.as_ref().zip(outcome[id].end()) {
                (row.nanos, row.own_nanos) = (Some(end.nanos), Some(own[id.index()].nanos));
            }
            write(&mut out, outcome, id, row)?;
        }
        out.flush()
    }
}

/// A module pass counts as a run on each function, but here it would bury that function's own.
fn shown_runs(view: RunView, filter: &Filter) -> Vec<RunId> {
    let tree = Tree::new(view, filter);
    let is_shown = |&run: &RunId| {
        let is_idle = filter.function.is_some()
            && view.unit(run).functions.is_empty()
            && !view.outcome[run].changed();
        *filter == Filter::default() || (tree.matches(run) && !is_idle)
    };
    view.outcome.run_ids().filter(is_shown).collect()
}

fn write_json(out: &mut dyn Write, _: &Outcome, _: RunId, row: TraceRow) -> io::Result<()> {
    let mut line = serde_json::to_vec(&row)?;
    line.push(b'\n');
    out.write_all(&line)
}

fn write_human(out: &mut dyn Write, outcome: &Outcome, id: RunId, row: TraceRow) -> io::Result<()> {
    let indent = "  ".repeat(row.depth);
    let functions = outcome[outcome[id].unit].functions.iter();
    let demangled = |unit: String, name: &String| match demangle::signature(name) {
        Some(_) => unit.replace(
            name.trim_start_matches('@').trim_matches('"'),
            &demangle::short(name),
        ),
        None => unit,
    };
    let unit = functions
        .fold(row.unit.to_owned(), demangled)
        .replace(char::is_control, " ");
    write!(out, "{indent}{PASS}{}{PASS:#} on {unit}", row.pass)?;
    if row.implicit {
        write!(out, " {DIM}(added by LLVM){DIM:#}")?;
    }
    match outcome[id].state {
        PassRunState::Running => write!(out, ": {FAULT}did not end{FAULT:#}")?,
        PassRunState::Skipped(SkipReason::Optnone) => write!(out, ": skipped for optnone")?,
        PassRunState::Skipped(_) => write!(out, ": skipped")?,
        PassRunState::Ended(end) if end.changed => {
            write!(out, ": {CHANGE}changed{CHANGE:#}")?;
            match end.instruction_delta {
                0 => {}
                growth @ (-1 | 1) => write!(out, ", {growth:+} instruction")?,
                growth => write!(out, ", {growth:+} instructions")?,
            }
        }
        PassRunState::Ended(_) => {}
    }
    if let Some(nanos) = row.nanos {
        write!(out, " {DIM}[{}]{DIM:#}", duration(nanos))?;
    }
    if outcome.findings.iter().any(|it| it.run == id) {
        write!(out, " {FAULT}(at fault){FAULT:#}")?;
    }
    writeln!(out)?;
    for phase in &row.phases {
        write!(out, "{indent}  {}", phase.phase)?;
        if let Some(region) = phase.scop {
            write!(out, " on {}", region.replace(char::is_control, " "))?;
        }
        match phase.changed {
            true => writeln!(out, ": {CHANGE}changed{CHANGE:#}")?,
            false => writeln!(out)?,
        }
    }
    let lists = [
        ("computed", row.computed),
        ("invalidated", row.invalidated),
        ("cleared", row.cleared),
        ("freed", row.freed),
    ];
    for (label, mut names) in lists.into_iter().filter(|(_, it)| !it.is_empty()) {
        names.sort_unstable();
        names.dedup();
        let names = names.join(", ");
        writeln!(out, "{indent}  {DIM}· {label}: {names}{DIM:#}")?;
    }
    for (name, amount) in &row.statistics {
        writeln!(out, "{indent}  {DIM}· {name}: {amount:+}{DIM:#}")?;
    }
    for line in row.printed.trim_end().lines() {
        let line = line.replace(|it: char| it.is_control() && it != '\t', " ");
        writeln!(out, "{indent}  {DIM}│{DIM:#} {line}")?;
    }
    Ok(())
}

impl<'a> TraceRow<'a> {
    fn of(outcome: &'a Outcome, id: RunId, output: &mut RunOutput) -> TraceRow<'a> {
        let run = &outcome[id];
        let instance = &outcome[run.pass];
        let (mut computed, mut invalidated, mut cleared) = (Vec::new(), Vec::new(), Vec::new());
        let mut freed = Vec::new();
        for event in outcome.events_of(id) {
            let list = match event {
                AnalysisEvent::Computed(_) => &mut computed,
                AnalysisEvent::Invalidated(it) if it.cause.is_silent() => &mut cleared,
                AnalysisEvent::Invalidated(_) => &mut invalidated,
                AnalysisEvent::Freed(_) => &mut freed,
            };
            list.push(event.analysis());
        }
        let invalidation = run.end().and_then(|it| it.preserved);
        let mut preserved = invalidation.map_or_else(Vec::new, |it| outcome[it].preserved.clone());
        preserved.retain(|it| !invalidated.contains(it) && !cleared.contains(it));
        let names = |ids: Vec<AnalysisId>| {
            let analyses = ids.into_iter().filter(|&it| outcome.is_analysis(it));
            analyses.map(|it| &outcome[it]).collect()
        };
        let scops = outcome.polly.scops.iter().filter(|it| it.run == id);
        let steps = outcome.polly.steps.iter();
        let phases = steps.filter(|it| it.run == id && it.name != instance.pass);
        let phases = phases.map(|step| Phase {
            phase: &step.name,
            scop: step.scop.map(|it| outcome[it].region.as_str()),
            changed: (step.end.as_ref()).is_some_and(|it| it.changed || it.generated),
        });
        let mut statistics = BTreeMap::new();
        for (statistic, amount) in output.increment.remove(&id).into_iter().flatten() {
            let name = format!("{}.{}", statistic.group, statistic.name);
            *statistics.entry(name).or_insert(0) += amount;
        }
        TraceRow {
            printed: output.printed.remove(&id).unwrap_or_default(),
            statistics,
            nanos: None,
            own_nanos: None,
            scops: scops.map(|it| it.region.as_str()).collect(),
            phases: phases.collect(),
            pass: &instance.pass,
            class: &instance.class,
            unit: &outcome[run.unit].name,
            depth: std::iter::successors(run.parent, |&it| outcome[it].parent).count(),
            adaptor: instance.adaptor,
            implicit: is_added(instance),
            skipped: run.skipped(),
            changed: run.changed(),
            computed: names(computed),
            invalidated: names(invalidated),
            cleared: names(cleared),
            freed: names(freed),
            preserved: names(preserved),
        }
    }
}
