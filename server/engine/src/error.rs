//! Defines the errors of the engine and their messages.

use std::path::PathBuf;

use passlens_ide::Blocked;
use passlens_protocol::{Death, DeathCause, Forbidden, Loaded, Rejection};
use passlens_worker::SetupError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("the plugin `{}` is not allowed: name it with --plugin or in the settings", .0.display())]
    Untrusted(PathBuf),
    #[error("{}", passlens_ide::run::explain_forbidden(.0))]
    Forbidden(Forbidden),
    /// The request cannot be carried out, for the reason in the message.
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Limit(String),
    /// The IR does not parse or verify. The text is LLVM's first error.
    #[error("the IR is not valid: {0}")]
    Invalid(String),
    /// `opt` would refuse to start.
    #[error("{}", .0.message.trim())]
    Rejected(Rejection),
    #[error("{}", describe(.0))]
    Died(Box<Death>),
    /// The worker was killed from outside, or sent a message that breaks the protocol.
    #[error("the connection to the LLVM worker process was lost: {0}")]
    Lost(String),
}

impl Error {
    pub(crate) fn unsupported(message: &str) -> Error {
        Error::Unsupported(message.to_owned())
    }

    pub(crate) fn invalid(loaded: &Loaded) -> Error {
        let unparsed = loaded.parse_error.iter().map(|it| &it.message);
        let fatal = loaded.problems.iter().filter(|it| it.is_fatal());
        let first = unparsed.chain(fatal.map(|it| &it.detail)).next();
        Error::Invalid(first.cloned().unwrap_or_default())
    }

    pub(crate) fn to_blocked(&self) -> Blocked {
        match self {
            Error::Untrusted(path) => Blocked::Untrusted(path.clone()),
            Error::Forbidden(it) => Blocked::Forbidden(it.clone()),
            Error::Limit(_) => Blocked::Limit(self.to_string()),
            Error::Setup(_) | Error::Lost(_) => Blocked::Toolchain(self.to_string()),
            _ => Blocked::Unsupported(self.to_string()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::Lost(error.to_string())
    }
}

fn describe(death: &Death) -> String {
    let who = death.pass.as_ref();
    let who = who.map_or_else(|| "LLVM".to_owned(), |pass| format!("`{pass}`"));
    let mut text = match death.cause {
        DeathCause::InvalidOutput => "the pipeline produced invalid IR".to_owned(),
        DeathCause::JobTimeout => "the pipeline ran out of time".to_owned(),
        DeathCause::Timeout => format!("{who} ran out of time"),
        DeathCause::Memory => format!("{who} ran out of memory"),
        DeathCause::OutputFlood => format!("{who} printed more than the output limit"),
        DeathCause::StackOverflow => format!("{who} overflowed the stack"),
        DeathCause::Signal | DeathCause::Audit => format!("{who} crashed ({})", death.status),
        _ => format!("{who} failed"),
    };
    if let Some(unit) = &death.unit {
        text += &format!(" on {unit}");
    }
    if let Some(line) = death.message.lines().next() {
        text += &format!(": {line}");
    }
    text
}
