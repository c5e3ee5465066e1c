//! The lit script in a test's comments: RUN lines, and the directives that bear on them.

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
    /// Every `opt` command, in order, also those that cannot be followed.
    pub invocations: Vec<Invocation>,
    /// The FileCheck commands whose input is not that of any `opt` command.
    pub other_checks: Vec<FileCheck>,
    /// Each RUN line with its continuations, from the first `RUN:` on.
    pub lines: Vec<Span>,
    /// The `REQUIRES:` that do not hold and the `UNSUPPORTED:` that do.
    pub unmet: Vec<Unmet>,
    /// An `XFAIL:` that holds.
    pub expected_failure: Option<Span>,
    /// The prefixes of every FileCheck command, whatever tool it checks. None if they cannot all
    /// be told.
    pub prefixes: Option<Vec<String>>,
    /// Pipelines with `<` or `;` outside quotes, which a shell would take for its own.
    pub unquoted: Vec<Span>,
    /// Whether `split-file`, `sed` or the like makes the IR from the file, which so need not be IR.
    pub is_template: bool,
    /// The configuration that it was read under.
    pub suite: Arc<Suite>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmet {
    pub condition: Word,
    /// Whether it is from `UNSUPPORTED:`.
    pub excludes: bool,
    /// A target that it asks for and that was not built.
    pub missing_target: Option<&'static str>,
}

impl Script {
    /// For a file outside any test suite. `path` is what `%s` stands for.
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

    /// Whether lit would not run this test with the LLVM in use.
    pub fn is_skipped(&self) -> bool {
        !self.unmet.is_empty() || self.suite.exclusion.is_some()
    }
}
