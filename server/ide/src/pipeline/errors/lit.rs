//! Adds hints about a test's lit script, and suppresses the errors that the script expects.

use passlens_syntax::{InputSource, InvocationKind};

use super::diagnostic::offer_fix;
use crate::{Code, Diagnostic, Severity, Snapshot, TextEdit};

pub(super) fn hints(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut pipelines = snapshot.pipelines.iter();
    if !pipelines.any(|it| it.invocation.kind == InvocationKind::RunLine) {
        return Vec::new();
    }
    let skipped = |span, cause: String| {
        let message = format!(
            "{cause}, so lit would skip this test; passlens still runs the RUN lines that `opt` \
             accepts"
        );
        Diagnostic::new(Severity::Hint, Code::Unsupported, span, message)
    };
    let unmet = snapshot.script.unmet_conditions.iter().map(|unmet| {
        let (value, condition) = (unmet.is_from_unsupported, &unmet.condition);
        let cause = format!("`{}` is {value} for the LLVM in use", condition.text);
        skipped(condition.span, cause)
    });
    let unquoted = snapshot.script.unquoted_pipelines.iter().map(|&span| {
        let message = "A shell would take the `<` in this pipeline for a redirection";
        let mut hint = Diagnostic::new(Severity::Hint, Code::Pipeline, span, message);
        let edits = [span.start, span.end].map(|at| TextEdit::insert(at, "'"));
        offer_fix(&mut hint, "Put the pipeline in quotes", Some(edits.into()));
        hint
    });
    let excluded = snapshot.script.suite.exclusion.iter().map(|exclusion| {
        let file = exclusion.file.display();
        let cause = format!("{file} marks the tests of this folder as unsupported");
        skipped(snapshot.pipelines[0].invocation.anchor, cause)
    });
    unmet.chain(excluded).chain(unquoted).collect()
}

/// Broken IR is not an error in a file that is only a template for `split-file` or `sed`, or that
/// every `opt` command is expected to refuse.
pub(super) fn suppress_expected(snapshot: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    let invocations = snapshot.pipelines.iter().map(|it| &it.invocation);
    let readers: Vec<_> = invocations
        .filter(|it| {
            it.inputs
                .iter()
                .any(|it| it.source == InputSource::ThisFile)
        })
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
