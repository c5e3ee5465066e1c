//! Defines the errors of the engine and their messages.

use std::path::PathBuf;

use passlens_ide::Blocked;
use passlens_protocol::{LoadResult, Rejection, SandboxViolation, Termination, TerminationCause};
use passlens_worker::SetupError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("the plugin `{}` is not allowed: name it with --plugin or in the settings", .0.display())]
    UntrustedPlugin(PathBuf),
    #[error("{}", passlens_ide::run::explain_forbidden(.0))]
    Forbidden(SandboxViolation),
    /// The request cannot be carried out, for the reason in the message.
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Limit(String),
    /// The IR does not parse or verify. The text is LLVM's first error.
    #[error("the IR is not valid: {0}")]
    InvalidIr(String),
    /// `opt` would refuse to start.
    #[error("{}", .0.message.trim())]
    Rejected(Rejection),
    #[error("{}", describe(.0))]
    Terminated(Box<Termination>),
    /// The worker was killed from outside, or sent a message that breaks the protocol.
    #[error("the connection to the LLVM worker process was lost: {0}")]
    WorkerLost(String),
}

impl Error {
    pub(crate) fn unsupported(message: &str) -> Error {
        Error::Unsupported(message.to_owned())
    }

    pub(crate) fn invalid(loaded: &LoadResult) -> Error {
        let unparsed = loaded.parse_error.iter().map(|it| &it.message);
        let fatal = loaded.problems.iter().filter(|it| it.is_fatal());
        let first = unparsed.chain(fatal.map(|it| &it.detail)).next();
        Error::InvalidIr(first.cloned().unwrap_or_default())
    }

    pub(crate) fn to_blocked(&self) -> Blocked {
        match self {
            Error::UntrustedPlugin(path) => Blocked::Untrusted(path.clone()),
            Error::Forbidden(it) => Blocked::Forbidden(it.clone()),
            Error::Limit(_) => Blocked::Limit(self.to_string()),
            Error::Setup(_) | Error::WorkerLost(_) => Blocked::Toolchain(self.to_string()),
            _ => Blocked::Unsupported(self.to_string()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::WorkerLost(error.to_string())
    }
}

fn describe(termination: &Termination) -> String {
    let who = termination.pass.as_ref();
    let who = who.map_or_else(|| "LLVM".to_owned(), |pass| format!("`{pass}`"));
    let mut text = match termination.cause {
        TerminationCause::InvalidOutput => "the pipeline produced invalid IR".to_owned(),
        TerminationCause::JobTimeout => "the pipeline ran out of time".to_owned(),
        TerminationCause::Timeout => format!("{who} ran out of time"),
        TerminationCause::Memory => format!("{who} ran out of memory"),
        TerminationCause::OutputFlood => format!("{who} printed more than the output limit"),
        TerminationCause::StackOverflow => format!("{who} overflowed the stack"),
        TerminationCause::Signal | TerminationCause::Audit => {
            format!("{who} crashed ({})", termination.status)
        }
        _ => format!("{who} failed"),
    };
    if let Some(unit) = &termination.unit {
        text += &format!(" on {unit}");
    }
    if let Some(line) = termination.message.lines().next() {
        text += &format!(": {line}");
    }
    text
}
