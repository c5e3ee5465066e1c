//! Diagnostics, with their severities and codes.

use std::fmt;

use passlens_protocol::{ProblemKind, Witness};
use passlens_syntax::Span;

use crate::{CodeAction, Location};

/// A message about a span of the snapshot's own text.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    pub code: Code,
    /// The message is plain text. Its first line stands alone, and further lines give detail.
    pub message: String,
    /// The pass at fault, by its pipeline name without parameters.
    pub pass: Option<String>,
    /// A `miscompile` has the input on which it shows.
    pub witness: Option<Box<Witness>>,
    pub related: Vec<Related>,
    pub fixes: Vec<CodeAction>,
    /// The diagnostic comes from part of the module or from passlens's own parser, and LLVM has yet
    /// to confirm it.
    pub provisional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

/// Severities are ordered from the most severe to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

macro_rules! codes {
    ($($variant:ident = $name:literal),* $(,)?) => {
        /// Each code has a page in `docs/diagnostics`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant),*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$variant => $name),*
                }
            }
        }
    };
}

codes! {
    Syntax = "syntax",
    UndefinedName = "undefined-name",
    Dominance = "dominance",
    Verifier = "verifier",
    Lcssa = "lcssa",
    Pipeline = "pipeline",
    StaleAnalysis = "stale-analysis",
    UnreportedChange = "unreported-change",
    MemoryssaNotPreserved = "memoryssa-not-preserved",
    Miscompile = "miscompile",
    DebugLocation = "debug-location",
    Profile = "profile",
    ExpectedFinding = "expected-finding",
    PassCrash = "pass-crash",
    PassTimeout = "pass-timeout",
    CheckLine = "check-line",
    Skipped = "skipped",
    Scop = "scop",
    NoScop = "no-scop",
    ScopInvalidated = "scop-lost",
    Unsupported = "unsupported",
    Untrusted = "untrusted",
    Limit = "limit",
    Toolchain = "toolchain",
}

impl Code {
    /// These are the codes of the audits that the user can switch off.
    pub const AUDITS: &[Code] = &[
        Code::Dominance,
        Code::Verifier,
        Code::Lcssa,
        Code::StaleAnalysis,
        Code::UnreportedChange,
        Code::MemoryssaNotPreserved,
        Code::Miscompile,
        Code::DebugLocation,
        Code::Profile,
    ];

    /// These audits are off by default, since a pass may drop such information on purpose.
    pub const OPTIONAL_AUDITS: [Code; 2] = [Code::DebugLocation, Code::Profile];

    pub fn of_audit(name: &str) -> Result<Code, String> {
        let found = Code::AUDITS.iter().find(|it| it.as_str() == name);
        found.copied().ok_or_else(|| {
            let names = Vec::from_iter(Code::AUDITS.iter().map(|it| it.as_str()));
            format!(
                "`{name}` is not an audit. The audits are {}",
                names.join(", ")
            )
        })
    }
}

/// Returns how a finding of this kind is reported.
pub fn classify(kind: ProblemKind) -> (Severity, Code) {
    match kind {
        ProblemKind::Dominance => (Severity::Error, Code::Dominance),
        ProblemKind::Verifier | ProblemKind::MachineVerifier => (Severity::Error, Code::Verifier),
        ProblemKind::DebugInfo => (Severity::Warning, Code::Verifier),
        ProblemKind::Lcssa | ProblemKind::LoopForm => (Severity::Error, Code::Lcssa),
        ProblemKind::OtherLoopForm => (Severity::Warning, Code::Lcssa),
        ProblemKind::StaleAnalysis => (Severity::Error, Code::StaleAnalysis),
        ProblemKind::CfgWronglyPreserved => (Severity::Warning, Code::StaleAnalysis),
        ProblemKind::UnreportedChange => (Severity::Warning, Code::UnreportedChange),
        ProblemKind::UnreportedDetail => (Severity::Information, Code::UnreportedChange),
        ProblemKind::MemoryssaNotPreserved => (Severity::Error, Code::MemoryssaNotPreserved),
        ProblemKind::Miscompile => (Severity::Error, Code::Miscompile),
        ProblemKind::DroppedLocation | ProblemKind::MissingLocation => {
            (Severity::Information, Code::DebugLocation)
        }
        ProblemKind::DroppedWeights | ProblemKind::MissingWeights | ProblemKind::WrongWeights => {
            (Severity::Information, Code::Profile)
        }
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            severity,
            code,
            message: message.into(),
            pass: None,
            witness: None,
            related: Vec::new(),
            fixes: Vec::new(),
            provisional: false,
        }
    }

    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    pub fn with_pass(mut self, pass: impl Into<String>) -> Self {
        self.pass = Some(pass.into());
        self
    }

    pub fn with_related(mut self, location: Location, message: impl Into<String>) -> Self {
        let message = message.into();
        self.related.push(Related { location, message });
        self
    }

    pub fn with_fix(mut self, fix: CodeAction) -> Self {
        self.fixes.push(fix);
        self
    }
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Information => "information",
            Severity::Hint => "hint",
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
