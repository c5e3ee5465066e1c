//! Requests the searches for wrong code, and adds what they find to a snapshot.

use std::sync::Arc;

use passlens_ide::miscompile::has_pairs;
use passlens_ide::{Code, PipelineRun, SearchState};
use passlens_protocol::{JobEnd, Outcome};

use super::buffer::IrText;
use super::builder::{LastAction, SnapshotBuilder};
use crate::jobs::cache::JobStatus;
use crate::session::Session;

impl SnapshotBuilder<'_> {
    /// The search waits for the audited job, whose results must come first. A command has nothing
    /// to show meanwhile, so for a large module it runs both at once.
    pub fn search_pipeline(
        &mut self,
        session: &Session,
        pipeline: &str,
        is_audited: bool,
        run: &mut PipelineRun,
    ) {
        if !self.wants_search() {
            return;
        }
        if !is_audited {
            run.search = SearchState::Pending;
            if session.is_large() && !self.programs.settings.for_editor {
                let status = self.jobs.miscompiles(session, Some(pipeline));
                self.deps.others.push(status.handle);
            }
            return;
        }
        let Some(outcome) = run.outcome.as_mut().filter(|it| has_changes(it)) else {
            return;
        };
        if outcome.end != Some(JobEnd::Done)
            || outcome.findings.iter().any(|it| it.problem.is_fatal())
        {
            let reason = "the pipeline crashed or made the IR invalid";
            run.search = SearchState::Failed(reason.to_owned());
            return;
        }
        let status = self.jobs.miscompiles(session, Some(pipeline));
        run.search = self.depend_on_search(session, status);
        if run.search.checks().iter().any(|it| it.witness.is_some()) {
            Arc::make_mut(outcome).add_miscompiles(run.search.checks());
        }
    }

    pub fn search_pairs(&mut self, text: &IrText) -> SearchState {
        let is_compared = text.mir.is_none() && self.plan.invocations.is_empty();
        if !self.wants_search() || !is_compared || !has_pairs(&text.tree) {
            return SearchState::Off;
        }
        let Some(Ok(session)) = self.programs.session_without_flags(&text.file(), false) else {
            return SearchState::Off;
        };
        let status = self.jobs.miscompiles(&session, None);
        self.depend_on(status).unwrap_or(SearchState::Pending)
    }

    fn wants_search(&self) -> bool {
        let settings = &self.programs.settings;
        !settings.disabled_audits.contains(&Code::Miscompile)
            && !settings.first_pipeline_only
            && !matches!(self.last_action, LastAction::Cancelled)
    }

    /// An editor's requests wait until a snapshot is settled, so they must not wait for the search
    /// in a large module.
    fn depend_on_search(
        &mut self,
        session: &Session,
        status: JobStatus<SearchState>,
    ) -> SearchState {
        self.deps.others.push(status.handle);
        if status.done {
            return status.value;
        }
        self.deps.search_pending |= !(session.is_large() && self.programs.settings.for_editor);
        SearchState::Pending
    }
}

fn has_changes(outcome: &Outcome) -> bool {
    outcome.runs.iter().any(|it| it.changed())
}
