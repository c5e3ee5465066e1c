//! Parses the lit script in a test's comments: its RUN lines and the directives that affect them.

mod builder;
mod command;
mod condition;
mod directive;
mod extent;
mod file_check;
mod file_writers;
mod substitute;
mod unknown_substitution;

use std::path::Path;
use std::sync::Arc;

use crate::lit::{LlvmFeatures, SuiteConfig};
pub use extent::ScriptExtent;

use crate::{FileCheckCommand, Invocation, Span, Word};
use condition::AvailableFeatures;
use directive::Keyword;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LitScript {
    /// Every `opt` and `llc` command is listed in order, including the unsupported ones.
    pub invocations: Vec<Invocation>,
    /// These FileCheck commands do not read the output of any invocation.
    pub other_checks: Vec<FileCheckCommand>,
    /// Each span covers a RUN line and its continuations, from the first `RUN:` on.
    pub lines: Vec<Span>,
    /// These `REQUIRES:` conditions are false, or these `UNSUPPORTED:` conditions are true.
    pub unmet_conditions: Vec<UnmetCondition>,
    /// This `XFAIL:` condition is true.
    pub expected_failure: Option<Span>,
    /// The FileCheck commands use these prefixes. It is `None` if some cannot be determined.
    pub prefixes: Option<Vec<String>>,
    /// These pipelines have a `<` or `;` outside quotes, which a shell would take for an operator.
    pub unquoted_pipelines: Vec<Span>,
    /// A tool such as `split-file` or `sed` makes the IR from this file, which need not be IR.
    pub is_template: bool,
    /// The script was parsed under this configuration.
    pub suite: Arc<SuiteConfig>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnmetCondition {
    pub condition: Word,
    /// The condition is from `UNSUPPORTED:`, not from `REQUIRES:`.
    pub is_from_unsupported: bool,
    /// The condition asks for this target, which was not built.
    pub missing_target: Option<&'static str>,
}

impl LitScript {
    /// Parses a file that is outside any test suite. `%s` expands to `path`.
    pub fn parse(text: &str, path: &Path, features: &LlvmFeatures) -> Self {
        Self::parse_in_suite(&Arc::default(), text, path, features)
    }

    pub fn parse_in_suite(
        suite: &Arc<SuiteConfig>,
        text: &str,
        path: &Path,
        llvm: &LlvmFeatures,
    ) -> Self {
        let declared = &suite.features;
        let features = AvailableFeatures { llvm, declared };
        let mut builder = builder::ScriptBuilder::new(path);
        let mut substitutions =
            substitute::Substitutions::new(path, features, &suite.substitutions);
        builder.script.suite = suite.clone();
        let temporary = substitutions.apply(&Word::synthetic("%t", Span::default()));
        builder.temporary = temporary.ok().map(|mut it| {
            substitute::restore(&mut it.line);
            it.line.text
        });
        for directive in directive::scan(text) {
            let script = &mut builder.script;
            let holding = |wanted: bool| {
                let conditions = directive.body.split_at_commas();
                conditions.filter(move |it| features.evaluate(&it.text) == Some(wanted))
            };
            match directive.keyword {
                Keyword::Run => {
                    script.lines.push(directive.span);
                    builder.line(&directive.body, substitutions.apply(&directive.body));
                }
                Keyword::Define => substitutions.define(&directive.body),
                Keyword::Requires | Keyword::Unsupported => {
                    let is_from_unsupported = directive.keyword == Keyword::Unsupported;
                    let unmet = holding(is_from_unsupported).map(|condition| UnmetCondition {
                        missing_target: llvm
                            .missing_target(&condition.text)
                            .filter(|_| !is_from_unsupported),
                        condition,
                        is_from_unsupported,
                    });
                    script.unmet_conditions.extend(unmet);
                }
                Keyword::Xfail => {
                    let span = holding(true).next().map(|it| it.span);
                    script.expected_failure = script.expected_failure.or(span);
                }
            }
        }
        builder.script
    }

    /// Returns whether lit would skip this test with the LLVM in use.
    pub fn is_skipped(&self) -> bool {
        !self.unmet_conditions.is_empty() || self.suite.exclusion.is_some()
    }
}
