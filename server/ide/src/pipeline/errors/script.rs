//! What a test's lit script as a whole adds to its diagnostics, and takes from them.

use passlens_syntax::{Origin, Source};

use super::offer;
use crate::{Code, Diagnostic, Severity, Snapshot, TextEdit};

pub(super) fn hints(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut pipelines = snapshot.pipelines.iter();
    if !pipelines.any(|it| it.invocation.origin == Origin::RunLine) {
        return Vec::new();
    }
    let unmet = snapshot.script.unmet.iter().map(|unmet| {
        let verb = if unmet.excludes {
            "holds"
        } else {
            "does not hold"
        };
        let message = format!(
            "`{}` {verb} for the LLVM in use, so lit would skip this test; \
             its RUN lines still run where `opt` accepts them",
            unmet.condition.text
        );
        Diagnostic::new(
            Severity::Hint,
            Code::Unsupported,
            unmet.condition.span,
            message,
        )
    });
    let unquoted = snapshot.script.unquoted.iter().map(|&span| {
        let message = "A shell would take the `<` in this pipeline for a redirection";
        let mut hint = Diagnostic::new(Severity::Hint, Code::Pipeline, span, message);
        let edits = [span.start, span.end].map(|at| TextEdit::insert(at, "'"));
        offer(&mut hint, "Put the pipeline in quotes", Some(edits.into()));
        hint
    });
    let excluded = snapshot.script.suite.exclusion.iter().map(|exclusion| {
        let message = format!(
            "{} marks the tests of this folder as unsupported, so lit would skip this test; \
             its RUN lines still run where `opt` accepts them",
            exclusion.file.display()
        );
        let span = snapshot.pipelines[0].invocation.anchor;
        Diagnostic::new(Severity::Hint, Code::Unsupported, span, message)
    });
    unmet.chain(excluded).chain(unquoted).collect()
}

/// Broken IR is no error in a file that is only raw material for `split-file` or `sed`, or that
/// every `opt` is expected to refuse.
pub(super) fn excuse(snapshot: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    let invocations = snapshot.pipelines.iter().map(|it| &it.invocation);
    let readers: Vec<_> = invocations
        .filter(|it| it.inputs.iter().any(|it| it.source == Source::This))
        .collect();
    let is_about_the_text = |it: &Diagnostic| {
        matches!(
            it.code,
            Code::Syntax | Code::UndefinedName | Code::Dominance | Code::Verifier
        ) && it.pass.is_none()
    };
    if readers.is_empty() && snapshot.script.is_template {
        diagnostics.retain(|it| !is_about_the_text(it));
    } else if !readers.is_empty() && readers.iter().all(|it| it.expects_failure) {
        let errors = diagnostics.iter_mut().filter(|it| is_about_the_text(it));
        errors.for_each(|it| it.severity = Severity::Information);
    }
}
