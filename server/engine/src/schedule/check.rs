//! The job that gives FileCheck what `opt` would have piped into it or written to its file.

use std::sync::Arc;

use passlens_ide::Checked;
use passlens_protocol::{
    CheckNoteKind, FileCheckRequest, FileCheckResult, Job, Outcome, Output, Request,
};
use passlens_syntax::ir::Module;
use passlens_syntax::{FileCheck, Invocation, Stream};

use super::memo::Value;
use crate::{Error, Session};

pub(super) enum Subject {
    Ran(Arc<Outcome>),
    /// The audited job has another stream, or did not get as far as a pass and so has none of
    /// `opt`'s words.
    ToRun {
        tree: Arc<Module>,
        job: Job,
        /// FileCheck reads this file, which a flag has `opt` write, and not the job's output.
        file: Option<String>,
    },
}

pub(super) async fn check(
    session: Session,
    subject: Subject,
    request: FileCheckRequest,
) -> Result<Checked, Error> {
    let (outcome, file) = match subject {
        Subject::Ran(outcome) => (outcome, None),
        Subject::ToRun { tree, job, file } => (session.run_as_opt(tree, &job).await?.into(), file),
    };
    let input = match file {
        Some(path) => outcome
            .written
            .iter()
            .rfind(|it| it.0 == path)
            .map(|it| &it.1),
        None => outcome.output.as_ref(),
    };
    let mut result = None;
    if let Some(input) = input {
        result = Some(session.file_check(request, input).await?);
    }
    Ok(Checked {
        ending: outcome.ending.clone(),
        was_hindered: !outcome.refused.is_empty(),
        written: outcome.written.iter().map(|it| it.0.clone()).collect(),
        result,
    })
}

impl Session {
    /// The invocation's pipeline, with the output that `check` reads.
    pub(crate) fn job_for_check(&self, invocation: &Invocation, check: &FileCheck) -> Job {
        Job {
            output: match check.stream {
                Stream::Stdout | Stream::File => Output::Stdout,
                Stream::Stderr | Stream::Merged => Output::Merged,
                Stream::Module => Output::Module,
            },
            module_to_file: invocation.output_to_file || check.stream == Stream::Stderr,
            ..self.job(&invocation.pipeline.text)
        }
    }

    /// What this LLVM's FileCheck makes of `input`.
    pub(crate) async fn file_check(
        &self,
        request: FileCheckRequest,
        input: &[u8],
    ) -> Result<FileCheckResult, Error> {
        let plain = self.with_flags(Vec::new()).with_text("");
        let request = Request::FileCheck(request);
        let mut result: FileCheckResult = plain.ask(&request, Some(input)).await?;
        // FileCheck's guess can start at any character, even within a word.
        let guesses = result.notes.iter_mut();
        let mut guesses = guesses
            .filter(|it| it.kind == CheckNoteKind::Nearest)
            .peekable();
        if guesses.peek().is_some() {
            let lines = Vec::from_iter(input.split(|&it| it == b'\n'));
            for guess in guesses {
                let line = lines.get(guess.input_line as usize).copied();
                guess.matched = String::from_utf8_lossy(line.unwrap_or_default()).into_owned();
            }
        }
        Ok(result)
    }
}

impl Value for Option<Arc<Checked>> {
    fn weight(&self) -> Option<usize> {
        let notes = self.as_ref()?.result.as_ref()?.notes.iter();
        Some(notes.map(|it| size_of_val(it) + it.matched.len()).sum())
    }
}
