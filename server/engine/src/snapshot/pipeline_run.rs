//! Builds the part of a snapshot for one pipeline on one input. Until the job has ended, that part
//! holds the results of the edited functions and what still applies of the earlier result.

use std::sync::Arc;
use std::time::Duration;

use passlens_ide::check_lines::file_check_request;
use passlens_ide::{
    Blocked, CheckRun, Code, Freshness, FunctionResult, IrFile, PipelineRun, PipelineSnapshot,
};
use passlens_protocol::{DropAudit, Job, Outcome, TraceLevel};
use passlens_syntax::{FileCheckCommand, Invocation, OutputStream, Tool};

use super::buffer::IrText;
use super::builder::{LastAction, SnapshotBuilder};
use super::remap;
use crate::jobs::audit::{JobResult, relocate_outcome};
use crate::jobs::file_check::CheckInput;
use crate::jobs::scheduler::Start;
use crate::key::Key;
use crate::session::Session;
use crate::session::module_spec::ModuleInput;

/// A pipeline run that is faster than this starts with each keystroke.
const DEBOUNCE_THRESHOLD: Duration = Duration::from_millis(100);
const LONGEST_DEBOUNCE: Duration = Duration::from_millis(600);

/// The state of the job on a whole module, with the provisional results of its edited functions.
pub(crate) struct ModuleRun {
    pub session: Session,
    /// Without a job, the module is only loaded.
    pub job: Option<Job>,
    pub result: JobResult,
    pub done: bool,
    pub file: IrFile,
    pub function_results: Vec<FunctionResult>,
}

impl SnapshotBuilder<'_> {
    pub fn pipeline_run(
        &mut self,
        invocation: &Invocation,
        session: &Session,
        input: usize,
        text: &Arc<IrText>,
        previous: Option<&PipelineSnapshot>,
    ) -> PipelineRun {
        let name = invocation.module_name(input, &text.source.path);
        let session = session.with_module(name, ModuleInput::of(&text.file()));
        let is_own = self.buffer.ir().is_some_and(|it| Arc::ptr_eq(it, text));
        let before = previous.and_then(|it| it.runs.get(input));
        let before = before
            .filter(|it| (it.input.as_ref()).is_ok_and(|it| it.source.path == text.source.path));
        let file = before.and_then(|it| it.input.as_ref().ok());
        let runnable = Some(invocation).filter(|it| it.is_runnable());
        let whole = self.run_module(text, session, runnable, file);

        let JobResult { outcome, error, .. } = whole.result;
        let will_be_parsed = whole.result.parsed.is_some() || !whole.done;
        // Only `opt` reports where the text is not in LCSSA form, so its parse is preferred.
        let is_better =
            |(tool, _): &(Tool, IrFile)| (*tool, invocation.tool) == (Tool::Llc, Tool::Opt);
        let is_preferred = self.deps.own_file.as_ref().is_none_or(is_better);
        if is_own && is_preferred && !whole.session.is_piped() && will_be_parsed {
            self.deps.own_file = Some((invocation.tool, whole.file.clone()));
        }
        let mut run = PipelineRun::new(Ok(whole.file));
        run.function_results = whole.function_results;
        run.blocked = error.map(|it| it.to_blocked());
        if matches!(self.last_action, LastAction::Cancelled) && !whole.done {
            run.blocked = Some(Blocked::Cancelled);
            return run;
        }

        // The previous outcome refers to passes by position, so it fits only the same pipeline.
        let same =
            previous.is_some_and(|it| it.invocation.pipeline.text == invocation.pipeline.text);
        let before = before.filter(|_| same);
        let stale = before.and_then(|it| it.outcome.as_ref());
        match stale.filter(|stale| !whole.done && !replaces(outcome.as_deref(), stale)) {
            Some(stale) => run.outcome = Some(stale.clone()),
            None if whole.done || outcome.is_some() => {
                run.outcome = outcome;
                // An unfinished outcome must not hide the findings of the edited functions.
                if run.function_results.is_empty() {
                    run.freshness = Freshness::Current;
                }
            }
            None => {}
        }
        if whole.done && run.blocked.is_none() {
            let (session, job, outcome) =
                (&whole.session, whole.job.as_ref(), run.outcome.as_ref());
            let checks = invocation
                .checks()
                .map(|it| self.check(invocation, it, session, job, text, outcome));
            run.check_runs = checks.collect();
        }
        // The interpreter runs IR, and the code generator lowers that on purpose.
        if whole.job.is_some() && run.blocked.is_none() && invocation.tool == Tool::Opt {
            self.search_pipeline(
                &whole.session,
                &invocation.pipeline.text,
                whole.done,
                &mut run,
            );
            if whole.done {
                run.drop_audits = self.audit_drops(&whole.session, &invocation.pipeline.text);
            }
        }
        if let Some(outcome) = run
            .outcome
            .as_ref()
            .filter(|it| whole.done && !it.states.is_empty())
        {
            let pipeline = &invocation.pipeline.text;
            run.before_rebuild = self.jobs.rebuilds.record(&whole.session, pipeline, outcome);
        }
        run
    }

    /// Requests a job for each optional audit that is on, and returns the results so far.
    fn audit_drops(&mut self, session: &Session, pipeline: &str) -> Vec<Arc<Outcome>> {
        let settings = self.programs.settings.clone();
        let audits = [
            (Code::DebugLocation, DropAudit::Locations),
            (Code::Profile, DropAudit::Weights),
        ];
        let is_on =
            |code: &Code| !settings.disabled_audits.contains(code) && !settings.first_pipeline_only;
        let result = |(_, audit)| {
            let status = self.jobs.drops(session, pipeline, audit);
            self.depend_on(status).flatten()
        };
        audits
            .into_iter()
            .filter(|it| is_on(&it.0))
            .filter_map(result)
            .collect()
    }

    /// Requests one FileCheck of the pipeline, given the `outcome` of `job`.
    fn check(
        &mut self,
        invocation: &Invocation,
        command: &FileCheckCommand,
        session: &Session,
        job: Option<&Job>,
        text: &IrText,
        outcome: Option<&Arc<Outcome>>,
    ) -> Option<Arc<CheckRun>> {
        let request =
            file_check_request(command).filter(|_| invocation.extra_pipelines.is_empty())?;
        let file = command.file.as_ref().map(|it| &it.text);
        let has_ended = |it: &&Arc<Outcome>| it.output.is_some() || it.termination().is_some();
        let source = match outcome.filter(has_ended) {
            Some(it) if file.is_none() => CheckInput::Ran(it.clone()),
            _ => CheckInput::ToRun {
                input: ModuleInput::of(&text.file()),
                job: session.job_for_check(invocation, command),
                file: file
                    .filter(|_| command.stream == OutputStream::File)
                    .cloned(),
            },
        };
        // The key of the text also covers the comments that `opt` may quote.
        let key = Key::of((job, self.plan.text_key, command.stream, file));
        let checks = &self.buffer.source().text;
        let status = self.jobs.file_check(session, source, request, checks, key);
        self.depend_on(status).flatten()
    }

    /// Requests the job for the whole text and, until that has ended, for each edited function.
    pub fn run_module(
        &mut self,
        text: &IrText,
        session: Session,
        invocation: Option<&Invocation>,
        previous: Option<&IrFile>,
    ) -> ModuleRun {
        let mut whole = ModuleRun {
            job: invocation.map(|it| audited_job(it, &session, true)),
            session,
            result: JobResult::default(),
            done: false,
            file: text.file(),
            function_results: Vec::new(),
        };
        self.deps.sessions.push(whole.session.clone());
        let cost = self.expected_cost(text);
        let status = self
            .jobs
            .audit(&whole.session, &whole.job, self.start(cost));
        let is_running = status.as_ref().is_some_and(|it| !it.done);
        if let Some(status) = status {
            (whole.result, whole.done) = (status.value, status.done);
            self.deps.runs.push(status.handle);
        }
        if is_running {
            self.deps.runs_pending = true;
            self.deps.expected_cost = self.deps.expected_cost.max(cost);
        }
        self.deps.cost = self.deps.cost.max(whole.result.cost);
        match (&whole.result.parsed, previous) {
            (Some(parsed), _) => remap::apply_current(&mut whole.file, parsed),
            (None, Some(previous)) if !whole.done => remap::carry_over(&mut whole.file, previous),
            (None, _) => {}
        }
        if whole.done {
            text.mark_run();
        } else if is_running && !whole.session.is_piped() {
            self.run_edited_functions(text, invocation, &mut whole);
        }
        whole
    }

    fn run_edited_functions(
        &mut self,
        text: &IrText,
        invocation: Option<&Invocation>,
        whole: &mut ModuleRun,
    ) {
        for edited in &text.edited_functions {
            let name = whole.session.load_request().name.clone();
            let session = whole
                .session
                .with_module(name, ModuleInput::Tree(edited.tree.clone()));
            let job = invocation.map(|it| audited_job(it, &session, false));
            let status = self.jobs.audit(&session, &job, Start::AtOnce);
            let result = status.and_then(|it| self.depend_on(it)).unwrap_or_default();
            let Some(parsed) = result.parsed else {
                continue;
            };
            self.deps.has_provisional = true;
            if whole.result.parsed.is_none() {
                remap::apply_edited_function(&mut whole.file, edited, &parsed);
            }
            if let Some(mut outcome) = result.outcome {
                let position = |it| edited.position_in(&text.tree, it);
                relocate_outcome(Arc::make_mut(&mut outcome), position);
                let function = edited.function.clone();
                whole
                    .function_results
                    .push(FunctionResult { function, outcome });
            }
        }
    }

    /// The debounce is a fifth of what a run costs, so that typing wastes little.
    fn start(&self, cost: Duration) -> Start {
        match self.last_action {
            LastAction::Cancelled => Start::Never,
            LastAction::Edited(_) if cost >= DEBOUNCE_THRESHOLD => {
                Start::After(LONGEST_DEBOUNCE.min(cost / 5))
            }
            _ => Start::After(Duration::ZERO),
        }
    }

    fn expected_cost(&self, text: &IrText) -> Duration {
        match self.last_action {
            LastAction::Edited(Some(measured)) => measured,
            // This rate lies between those of parsing and of an audited `default<O2>`.
            _ => Duration::from_nanos(500 * text.tree.text().len() as u64),
        }
    }
}

/// Whether an outcome that is still streaming in has as much to show as the earlier one.
fn replaces(streaming: Option<&Outcome>, stale: &Outcome) -> bool {
    let faults = stale.findings.len() + usize::from(stale.termination().is_some());
    streaming.is_some_and(|it| stale.end.is_none() || it.findings.len() >= faults.max(1))
}

/// Returns the pipeline's job, which for a whole module also captures what is piped into FileCheck.
fn audited_job(invocation: &Invocation, session: &Session, is_whole: bool) -> Job {
    let mut job = match &invocation.check {
        Some(check) if is_whole && file_check_request(check).is_some() => {
            session.job_for_check(invocation, check)
        }
        _ => session.job(&invocation.pipeline.text),
    };
    job.watch = TraceLevel::Audit;
    job.hash_states = is_whole && session.may_be_rebuilt();
    job
}
