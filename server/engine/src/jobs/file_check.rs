//! Runs FileCheck on what `opt` would have piped into it or written to a file.

use std::sync::Arc;

use passlens_ide::CheckRun;
use passlens_protocol::{FileCheckRequest, Job, Outcome};

use super::cache::JobValue;
use crate::error::Error;
use crate::session::Session;
use crate::session::module_spec::ModuleInput;

pub(crate) enum CheckInput {
    /// The audited job captured the input.
    Ran(Arc<Outcome>),
    /// A job of its own must produce the input, because the audited job captured another stream or
    /// ended before any pass and so lacks `opt`'s error message.
    ToRun {
        input: ModuleInput,
        job: Job,
        /// FileCheck reads this file, which a flag has `opt` write, and not the job's output.
        file: Option<String>,
    },
}

pub(crate) async fn run(
    session: Session,
    source: CheckInput,
    request: FileCheckRequest,
) -> Result<CheckRun, Error> {
    let (outcome, file) = match source {
        CheckInput::Ran(outcome) => (outcome, None),
        CheckInput::ToRun { input, job, file } => {
            (session.run_as_tool(input, &job).await?.into(), file)
        }
    };
    let mut written = outcome.written.iter();
    let input = match file {
        Some(path) => written.rfind(|it| it.0 == path).map(|it| &it.1),
        None => outcome.output.as_ref(),
    };
    let mut result = None;
    if let Some(input) = input {
        let checked = session.file_check(request, input).await;
        result = Some(checked.map_err(|it| it.to_string()));
    }
    Ok(CheckRun {
        end: outcome.end.clone(),
        had_refusals: !outcome.refused.is_empty(),
        written: outcome.written.iter().map(|it| it.0.clone()).collect(),
        result,
    })
}

impl JobValue for Option<Arc<CheckRun>> {
    fn cache_size(&self) -> Option<usize> {
        let notes = self.as_ref()?.result.as_ref()?.as_ref().ok()?.notes.iter();
        Some(notes.map(|it| size_of_val(it) + it.matched.len()).sum())
    }
}
