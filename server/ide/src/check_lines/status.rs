//! How the `opt` of a RUN line ends, and whether its output is known well enough to be judged.

use passlens_protocol::{DeathCause, Ending, FileCheckResult, Rejected};
use passlens_syntax::{BadArgument, FileCheck, Invocation, Span, Stream};

use crate::{Checked, Freshness, Llvm, Pipeline, Snapshot, Trial};

/// One FileCheck command of the script.
#[derive(Clone, Copy)]
pub(super) struct Check<'a> {
    pub snapshot: &'a Snapshot,
    pub command: &'a FileCheck,
    /// That of the `opt` command whose output it reads.
    pub pipeline: Option<&'a Pipeline>,
    /// Its place among the checks of that command.
    index: usize,
}

pub(super) enum Status<'a> {
    /// Nothing is known yet, or another diagnostic says why the command does not run.
    Silent,
    /// With the place and the reason.
    Unknown(Span, &'a str),
    /// FileCheck fails before it reads anything.
    Refused(&'a BadArgument),
    /// `opt` fails otherwise than the line expects, so the line fails whatever FileCheck says.
    Failed(End),
    /// `opt` succeeds, or fails as the line expects.
    Judged(End, &'a FileCheckResult),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Success,
    Failure,
    Crash,
}

impl<'a> Check<'a> {
    pub fn all(snapshot: &'a Snapshot) -> impl Iterator<Item = Self> {
        let check = move |pipeline, (index, command)| Check {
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

    pub fn trial(self) -> Option<&'a Trial> {
        self.pipeline?.trials.first()
    }

    pub fn expected_end(self) -> End {
        match self.pipeline.map(|it| &it.invocation) {
            Some(it) if it.expects_failure && it.expects_crash => End::Crash,
            Some(it) if it.expects_failure => End::Failure,
            _ => End::Success,
        }
    }

    pub fn status(self) -> Status<'a> {
        let (snapshot, command) = (self.snapshot, self.command);
        if let Some(argument) = &command.refused {
            return Status::Refused(argument);
        }
        let Some(pipeline) = self.pipeline else {
            // A test of another program is none of our business.
            return match command.file.as_ref() {
                Some(file) if !snapshot.pipelines.is_empty() => {
                    Status::Unknown(file.span, "it reads a file that no `opt` command wrote")
                }
                _ => Status::Silent,
            };
        };
        match (&pipeline.invocation.unsupported, &command.unsupported) {
            (Some(_), _) => Status::Silent,
            (None, Some(why)) => Status::Unknown(why.span, &why.reason),
            (None, None) => self.judge(pipeline),
        }
    }

    /// False only if no earlier command can have made a file under `%t`.
    fn may_follow_a_writer(self, invocation: &Invocation) -> bool {
        let (lines, start) = (&self.snapshot.script.lines, invocation.span.start);
        let earlier = lines.iter().filter(|it| it.start < start);
        let mut earlier =
            earlier.map(|it| Span::new(it.start as usize, it.end.min(start) as usize));
        let names_one = |span: Span| {
            let text = span.text(self.snapshot.text());
            ["%t", "%/t", "%T", "%{"].iter().any(|it| text.contains(it))
        };
        // A command from a `DEFINE:` line runs later than it stands.
        !lines.iter().any(|it| it.touches(start)) || earlier.any(names_one)
    }

    fn judge(self, pipeline: &'a Pipeline) -> Status<'a> {
        let unknown = |reason| Status::Unknown(self.command.anchor, reason);
        let (invocation, expected) = (&*pipeline.invocation, self.expected_end());
        let Some(trial) = self.trial().filter(|it| it.freshness == Freshness::Current) else {
            return Status::Silent;
        };
        if let Llvm::Ready { ready, .. } = self.snapshot.llvm_of(invocation)
            && ready.lacks_file_check
        {
            return unknown("FileCheck has not been built in this LLVM");
        }
        let checked = trial.checked.get(self.index).and_then(Option::as_deref);
        let end = match (checked, &trial.blocked) {
            (Some(checked), _) => End::of(checked),
            (None, None) if !invocation.conflicts.is_empty() => Some(End::Failure),
            _ => return Status::Silent,
        };
        let Some(end) = end else {
            return match expected != End::Success && self.snapshot.settled {
                true => unknown("`opt` did not get to its end"),
                false => Status::Silent,
            };
        };
        let was_hindered = checked.is_some_and(|it| it.was_hindered);
        let result = checked.and_then(|it| it.result.as_ref());
        let has_passed = result.is_some_and(|it| it.passed);
        let is_expected = end == expected || end == End::Success;
        let is_as_hoped =
            end == expected && result.is_some_and(|it| it.passed != self.command.expects_failure);
        // A file that another command makes does not exist here, and `opt` may go on without it.
        let written = checked.map_or(&[][..], |it| &it.written);
        let lacking = invocation
            .temporary_files()
            .find(|file| !written.iter().any(|it| it.starts_with(&file.text)))
            .filter(|_| !is_as_hoped && self.may_follow_a_writer(invocation));
        match (result, lacking) {
            _ if was_hindered && !(has_passed && is_expected) => {
                unknown("the output may lack what `opt` was not allowed to do")
            }
            (_, Some(file)) => Status::Unknown(
                file.span,
                "`opt` may need this file, which another command makes",
            ),
            _ if !is_expected => Status::Failed(end),
            (Some(result), _) if has_passed => Status::Judged(end, result),
            _ if end == End::Crash => unknown("it may read the stack that a crashing `opt` prints"),
            // What follows a stray space is an argument to `opt`, which says so in other words.
            (Some(result), _) if !invocation.pipeline.text.contains(' ') => {
                Status::Judged(end, result)
            }
            _ if matches!(self.command.stream, Stream::File | Stream::Module) => {
                unknown("`opt` did not write the file that it reads")
            }
            _ => unknown("it reads a message that only the program `opt` has"),
        }
    }
}

impl End {
    /// None if a limit of passlens ended the job, which `opt` would not have met.
    fn of(checked: &Checked) -> Option<End> {
        use DeathCause::*;
        Some(match checked.ending.as_ref()? {
            Ending::Done => End::Success,
            Ending::Paused => return None,
            Ending::Rejected(it) if matches!(it.what, Rejected::Plugin | Rejected::Request) => {
                return None;
            }
            Ending::Rejected(_) => End::Failure,
            Ending::Died(death) => match death.cause {
                Exit if death.status == "0" => End::Success,
                Exit | UsageError | ErrorDiagnostic => End::Failure,
                Signal | StackOverflow | Assertion | FatalError | InvalidOutput => End::Crash,
                Timeout | JobTimeout | Memory | OutputFlood | Audit => return None,
            },
        })
    }
}
