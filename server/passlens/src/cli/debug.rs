//! `passlens debug` starts gdb or lldb on the worker, stopped just before one pass run.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use passlens_engine::{Debuggee, Investigation, Settings};
use passlens_ide::first_fault;
use passlens_ide::trace::RunView;
use passlens_protocol::{Outcome, RunId};
use passlens_syntax::ir::Ident;
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};

use super::exit::Status;
use super::target::{FileArguments, OpenFile};

#[derive(Args)]
pub struct Debug {
    #[command(flatten)]
    target: FileArguments,
    /// Stop before the first run of this pass [default: the pass that caused the first error]
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Stop before the first pass run on this function, or on a loop in it
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Stop before this pass run. The number is its line in `trace --format json`, counted from
    /// zero
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["pass", "function"])]
    run: Option<u32>,
    /// The gdb or lldb to start [default: the first of the two on PATH]
    #[arg(long, value_name = "PROGRAM")]
    debugger: Option<PathBuf>,
    /// Run this debugger command after stopping. May be repeated
    #[arg(long = "ex", value_name = "COMMAND")]
    commands: Vec<String>,
}

impl Debug {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let debugger = self.debugger.clone().or_else(Debuggee::installed_debugger);
        let debugger =
            debugger.context("neither gdb nor lldb is on PATH: install one, or give --debugger")?;
        let is_chosen = self.run.is_some() || self.pass.is_some() || self.function.is_some();
        let opened = match is_chosen {
            true => self.target.open(settings).await?,
            false => self.target.open_all(settings).await?,
        };
        let debuggee = match is_chosen {
            true => self.at_chosen_run(&opened).await,
            false => at_fault(&opened).await,
        };
        let debuggee = match debuggee {
            Ok(debuggee) => debuggee,
            Err(error) => return opened.explain(error.downcast()?).await,
        };
        drop(opened);

        // Ctrl-C is for the debugger.
        let _ignored = signal(SignalKind::interrupt())?;
        let words = debuggee.command_line(&debugger, &self.commands);
        let status = Command::new(&debugger).args(&words[1..]).status().await;
        let status = status.with_context(|| format!("cannot start {}", debugger.display()))?;
        Ok(if status.success() {
            Status::Success
        } else {
            Status::Failed
        })
    }

    async fn at_chosen_run(&self, opened: &OpenFile) -> anyhow::Result<Debuggee> {
        let investigation = Investigation::open(&opened.engine, &opened.snapshot, 0, 0).await?;
        let outcome = investigation.trace().await?;
        let run = self.run.map(RunId);
        let run = run.or_else(|| outcome.run_ids().find(|&it| self.picks(&outcome, it)));
        let run = run.with_context(|| {
            let pass = self.pass.as_ref().map(|it| format!(" of `{it}`"));
            let function = self.function.as_ref().map(|it| format!(" on {it}"));
            let [pass, function] = [pass, function].map(Option::unwrap_or_default);
            format!("the pipeline has no run{pass}{function}: `passlens trace` lists those it has")
        })?;
        Ok(investigation.debug(&outcome, run).await?)
    }

    fn picks(&self, outcome: &Outcome, id: RunId) -> bool {
        let (run, instance) = (&outcome[id], &outcome[outcome[id].pass]);
        let is_on = |wanted: &String| {
            let is_wanted = |it: &String| it == wanted || Ident::parse(it).plain() == **wanted;
            outcome[run.unit].functions.iter().any(is_wanted)
        };
        // A plugin's pass that no pipeline can name is known by its class alone.
        let is_named =
            |it: &String| *it == instance.pass || instance.class.rsplit("::").next() == Some(it);
        !run.skipped()
            && self.pass.as_ref().map_or(!instance.adaptor, is_named)
            && self.function.as_ref().is_none_or(is_on)
    }
}

async fn at_fault(opened: &OpenFile) -> anyhow::Result<Debuggee> {
    let snapshot = opened.settled().await?;
    let found = first_fault(&snapshot).and_then(|fault| {
        let outcome = RunView::of_whole_module(&snapshot, fault.pipeline, fault.input)?.outcome;
        Some((fault, outcome, outcome.run_at_fault(fault.finding)?))
    });
    opened.report_errors(&snapshot)?;
    let (fault, outcome, run) =
        found.context("no pass is at fault here: choose a run with --pass, --function or --run")?;
    let investigation =
        Investigation::open(&opened.engine, &snapshot, fault.pipeline, fault.input).await?;
    Ok(investigation.debug(outcome, run).await?)
}
