//! Decides for each FileCheck command how its `opt` or `llc` exited, and whether its result can be trusted.

use passlens_protocol::{FileCheckResult, JobEnd, RejectionKind, TerminationCause};
use passlens_syntax::{BadArgument, FileCheckCommand, Invocation, OutputStream, Span, Tool};

use crate::{CheckRun, Freshness, Llvm, PipelineRun, PipelineSnapshot, Snapshot};

/// One FileCheck command of the script.
#[derive(Clone, Copy)]
pub(super) struct CheckCommand<'a> {
    pub snapshot: &'a Snapshot,
    pub command: &'a FileCheckCommand,
    /// The pipeline of the `opt` command whose output it reads.
    pub pipeline: Option<&'a PipelineSnapshot>,
    /// Its index among the checks of that `opt` command.
    index: usize,
}

pub(super) enum CheckStatus<'a> {
    /// Nothing is known yet, or another diagnostic says why the command does not run.
    Unreported,
    /// passlens cannot evaluate the command, because of the text at this span and for this reason.
    NotEvaluated(Span, String),
    /// FileCheck fails before it reads anything.
    InvalidArgument(&'a BadArgument),
    /// `opt` fails in a way that the line does not expect, so the line fails whatever FileCheck
    /// says.
    ToolFailed(ToolExit),
    /// `opt` succeeds, or fails as the line expects.
    Evaluated(ToolExit, &'a FileCheckResult),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ToolExit {
    Success,
    Failure,
    Crash,
}

impl<'a> CheckCommand<'a> {
    pub fn all(snapshot: &'a Snapshot) -> impl Iterator<Item = Self> {
        let check = move |pipeline, (index, command)| CheckCommand {
            snapshot,
            command,
            pipeline,
            index,
        };
        let of_opt = snapshot.pipelines.iter().flat_map(move |pipeline| {
            let commands = pipeline.invocation.checks().enumerate();
            commands.map(move |it| check(Some(pipeline), it))
        });
        let others = snapshot.script.other_checks.iter().enumerate();
        of_opt.chain(others.map(move |it| check(None, it)))
    }

    pub fn pipeline_run(self) -> Option<&'a PipelineRun> {
        self.pipeline?.runs.first()
    }

    pub fn tool(self) -> Tool {
        self.pipeline.map_or(Tool::Opt, |it| it.invocation.tool)
    }

    pub fn expected_exit(self) -> ToolExit {
        match self.pipeline.map(|it| &it.invocation) {
            Some(it) if it.expects_failure && it.expects_crash => ToolExit::Crash,
            Some(it) if it.expects_failure => ToolExit::Failure,
            _ => ToolExit::Success,
        }
    }

    pub fn status(self) -> CheckStatus<'a> {
        let (snapshot, command) = (self.snapshot, self.command);
        if let Some(argument) = &command.bad_argument {
            return CheckStatus::InvalidArgument(argument);
        }
        let Some(pipeline) = self.pipeline else {
            // A test that runs neither tool gets no hint.
            return match command.file.as_ref() {
                Some(file) if !snapshot.pipelines.is_empty() => CheckStatus::NotEvaluated(
                    file.span,
                    "it reads a file that no `opt` or `llc` command wrote".to_owned(),
                ),
                _ => CheckStatus::Unreported,
            };
        };
        match (&pipeline.invocation.unsupported, &command.unsupported) {
            (Some(_), _) => CheckStatus::Unreported,
            (None, Some(why)) => CheckStatus::NotEvaluated(why.span, why.reason.clone()),
            (None, None) => self.evaluate(pipeline),
        }
    }

    /// Returns false only if no earlier command can have created a file under `%t`.
    fn may_follow_a_writer(self, invocation: &Invocation) -> bool {
        let (lines, start) = (&self.snapshot.script.lines, invocation.span.start);
        let earlier = lines.iter().filter(|it| it.start < start);
        let mut earlier =
            earlier.map(|it| Span::new(it.start as usize, it.end.min(start) as usize));
        let names_one = |span: Span| {
            let text = span.text(self.snapshot.text());
            ["%t", "%/t", "%T", "%{"].iter().any(|it| text.contains(it))
        };
        // A command in a `DEFINE:` line runs later than its position suggests.
        !lines.iter().any(|it| it.touches(start)) || earlier.any(names_one)
    }

    fn evaluate(self, pipeline: &'a PipelineSnapshot) -> CheckStatus<'a> {
        let tool = self.tool();
        let unknown = |reason| CheckStatus::NotEvaluated(self.command.anchor, reason);
        let (invocation, expected) = (&*pipeline.invocation, self.expected_exit());
        let Some(pipeline_run) = self
            .pipeline_run()
            .filter(|it| it.freshness == Freshness::Current)
        else {
            return CheckStatus::Unreported;
        };
        if let Llvm::Ready { ready, .. } = self.snapshot.llvm_of(invocation)
            && ready.lacks_file_check
        {
            return unknown("this LLVM was built without the FileCheck library".to_owned());
        }
        let checked = pipeline_run
            .check_runs
            .get(self.index)
            .and_then(Option::as_deref);
        let end = match (checked, &pipeline_run.blocked) {
            (Some(checked), _) => ToolExit::of(checked),
            (None, None) if !invocation.extra_pipelines.is_empty() => Some(ToolExit::Failure),
            _ => return CheckStatus::Unreported,
        };
        let Some(end) = end else {
            return match expected != ToolExit::Success && self.snapshot.settled {
                true => unknown(format!("passlens stopped `{tool}` before it finished")),
                false => CheckStatus::Unreported,
            };
        };
        let had_refusals = checked.is_some_and(|it| it.had_refusals);
        let result = match checked.and_then(|it| it.result.as_ref()) {
            Some(Err(why)) => return unknown(format!("FileCheck did not finish, because {why}")),
            result => result.and_then(|it| it.as_ref().ok()),
        };
        let has_passed = result.is_some_and(|it| it.passed);
        let is_expected = end == expected || end == ToolExit::Success;
        let line_passes =
            end == expected && result.is_some_and(|it| it.passed != self.command.expects_failure);
        // A file that another command makes does not exist here, and `opt` may go on without it.
        let written = checked.map_or(&[][..], |it| &it.written);
        let lacking = invocation
            .temporary_files()
            .find(|file| !written.iter().any(|it| it.starts_with(&file.text)))
            .filter(|_| !line_passes && self.may_follow_a_writer(invocation));
        match (result, lacking) {
            _ if had_refusals && !(has_passed && is_expected) => unknown(format!(
                "passlens blocked something that `{tool}` tried to do, so the output may differ"
            )),
            (_, Some(file)) => CheckStatus::NotEvaluated(
                file.span,
                format!("`{tool}` may need this file, which another command makes"),
            ),
            _ if !is_expected => CheckStatus::ToolFailed(end),
            (Some(result), _) if has_passed => CheckStatus::Evaluated(end, result),
            _ if end == ToolExit::Crash => unknown(format!(
                "it may match the stack trace that a crashing `{tool}` prints"
            )),
            // `opt` takes the text after a stray space as another argument, and its message
            // differs.
            (Some(result), _) if !invocation.pipeline.text.contains(' ') => {
                CheckStatus::Evaluated(end, result)
            }
            _ if matches!(
                self.command.stream,
                OutputStream::File | OutputStream::Module
            ) =>
            {
                unknown(format!("`{tool}` did not write the file that it reads"))
            }
            _ => unknown(format!(
                "it reads an error message of `{tool}` that passlens cannot reproduce"
            )),
        }
    }
}

impl ToolExit {
    /// Returns None if a limit of passlens ended the job, since `opt` has no such limit.
    fn of(checked: &CheckRun) -> Option<ToolExit> {
        use TerminationCause::*;
        Some(match checked.end.as_ref()? {
            JobEnd::Done => ToolExit::Success,
            JobEnd::Paused => return None,
            JobEnd::Rejected(it)
                if matches!(it.what, RejectionKind::Plugin | RejectionKind::Request) =>
            {
                return None;
            }
            JobEnd::Rejected(_) => ToolExit::Failure,
            JobEnd::Terminated(termination) => match termination.cause {
                Exit if termination.status == "0" => ToolExit::Success,
                Exit | UsageError | ErrorDiagnostic => ToolExit::Failure,
                Signal | StackOverflow | Assertion | FatalError | InvalidOutput => ToolExit::Crash,
                Timeout | JobTimeout | Memory | OutputFlood | Audit => return None,
            },
        })
    }
}
