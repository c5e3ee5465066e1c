//! Parses the lit script in a test's comments: its RUN lines and the directives that affect them.

mod command;
mod directive;
mod features;
mod file_check;
mod lower;
mod reach;
mod substitute;
pub mod target;
mod unknown;
mod written;

use std::path::Path;
use std::sync::Arc;

pub use features::Features;
pub use reach::Reach;

use crate::lit::Suite;
use crate::{FileCheck, Invocation, Span, Word};
use directive::Keyword;
use features::Available;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// Every `opt` command is listed in order, including the unsupported ones.
    pub invocations: Vec<Invocation>,
    /// These FileCheck commands do not read the output of any `opt` command.
    pub other_checks: Vec<FileCheck>,
    /// Each span covers a RUN line and its continuations, from the first `RUN:` on.
    pub lines: Vec<Span>,
    /// These `REQUIRES:` conditions are false, or these `UNSUPPORTED:` conditions are true.
    pub unmet: Vec<Unmet>,
    /// This `XFAIL:` condition is true.
    pub expected_failure: Option<Span>,
    /// All FileCheck commands together use these prefixes. It is `None` if some cannot be
    /// determined.
    pub prefixes: Option<Vec<String>>,
    /// These pipelines have a `<` or `;` outside quotes, which a shell would take for an operator.
    pub unquoted: Vec<Span>,
    /// A tool such as `split-file` or `sed` makes the IR from this file, so the file need not be
    /// IR.
    pub is_template: bool,
    /// The script was parsed under this configuration.
    pub suite: Arc<Suite>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmet {
    pub condition: Word,
    /// The condition is from `UNSUPPORTED:`, not from `REQUIRES:`.
    pub excludes: bool,
    /// The condition asks for this target, which was not built.
    pub missing_target: Option<&'static str>,
}

impl Script {
    /// Parses a file that is outside any test suite. `%s` expands to `path`.
    pub fn parse(text: &str, path: &Path, features: &Features) -> Self {
        Self::parse_in(&Arc::default(), text, path, features)
    }

    pub fn parse_in(suite: &Arc<Suite>, text: &str, path: &Path, llvm: &Features) -> Self {
        let declared = &suite.features;
        let features = Available { llvm, declared };
        let mut lowering = lower::Lowering::new(path);
        let mut substitutions =
            substitute::Substitutions::new(path, features, &suite.substitutions);
        lowering.script.suite = suite.clone();
        let temporary = substitutions.apply(&Word::standing_for("%t", Span::default()));
        lowering.temporary = temporary.ok().map(|mut it| {
            substitute::restore(&mut it.line);
            it.line.text
        });
        for directive in directive::scan(text) {
            let script = &mut lowering.script;
            let holding = |wanted: bool| {
                let conditions = directive.body.split_at_commas();
                conditions.filter(move |it| features.satisfy(&it.text) == Some(wanted))
            };
            match directive.keyword {
                Keyword::Run => {
                    script.lines.push(directive.span);
                    lowering.line(&directive.body, substitutions.apply(&directive.body));
                }
                Keyword::Define => substitutions.define(&directive.body),
                Keyword::Requires | Keyword::Unsupported => {
                    let excludes = directive.keyword == Keyword::Unsupported;
                    let unmet = holding(excludes).map(|condition| Unmet {
                        missing_target: llvm.missing_target(&condition.text).filter(|_| !excludes),
                        condition,
                        excludes,
                    });
                    script.unmet.extend(unmet);
                }
                Keyword::Xfail => {
                    let span = holding(true).next().map(|it| it.span);
                    script.expected_failure = script.expected_failure.or(span);
                }
            }
        }
        lowering.script
    }

    /// Returns whether lit would skip this test with the LLVM in use.
    pub fn is_skipped(&self) -> bool {
        !self.unmet.is_empty() || self.suite.exclusion.is_some()
    }
}
