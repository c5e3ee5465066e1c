//! Runs LLVM's FileCheck in the worker, and makes the job whose output it checks.

use std::cell::LazyCell;

use passlens_protocol::{
    CheckNoteKind, FileCheckRequest, FileCheckResult, Job, OutputKind, Request,
};

use passlens_syntax::{FileCheckCommand, Invocation, OutputStream};

use super::Session;
use crate::error::Error;

impl Session {
    /// Returns a job that runs the pipeline and captures the stream that `check` reads.
    pub(crate) fn job_for_check(&self, invocation: &Invocation, check: &FileCheckCommand) -> Job {
        Job {
            output: match check.stream {
                OutputStream::Stdout | OutputStream::File => OutputKind::Stdout,
                OutputStream::Stderr | OutputStream::Merged => OutputKind::Merged,
                OutputStream::Module => OutputKind::Module,
            },
            module_to_file: invocation.output_to_file || check.stream == OutputStream::Stderr,
            ..self.job(&invocation.pipeline.text)
        }
    }

    /// Runs this LLVM's FileCheck on `input`.
    pub(crate) async fn file_check(
        &self,
        request: FileCheckRequest,
        input: &[u8],
    ) -> Result<FileCheckResult, Error> {
        let plain = self.on_empty_ir().as_plain_opt();
        let request = Request::FileCheck(request);
        let mut result: FileCheckResult = plain.request(&request, Some(input)).await?;
        // A "possible intended match" can start within a word, so its whole line is shown.
        let lines = LazyCell::new(|| Vec::from_iter(input.split(|&it| it == b'\n')));
        for note in &mut result.notes {
            if note.kind == CheckNoteKind::Nearest {
                let line = lines.get(note.input_line as usize).copied();
                note.matched = String::from_utf8_lossy(line.unwrap_or_default()).into_owned();
            }
        }
        Ok(result)
    }
}
