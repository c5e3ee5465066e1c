//! Replaces the errors of a test by one hint if the LLVM in use was built without its target.
//!
//! Without the target, LLVM lacks its passes, flags, costs and data layout. `opt` may then refuse
//! the test or print different IR, and neither is the test's fault.

use passlens_syntax::{Span, Tool};

use crate::model::missing_target;
use crate::{Code, Diagnostic, Severity, Snapshot};

pub(super) fn suppress_expected(snapshot: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    let pipelines = snapshot.pipelines.iter();
    let affected =
        Vec::from_iter(pipelines.filter_map(|it| Some((it, missing_target(snapshot, it)?))));
    let Some((first, missing)) = affected.first() else {
        return;
    };
    let is_whole_file = affected.len() == snapshot.pipelines.len();
    let has_plugin = affected
        .iter()
        .any(|it| !it.0.invocation.plugins.is_empty());
    let is_in_affected_line = |span: Span| {
        let mut invocations = affected.iter().map(|it| &it.0.invocation);
        invocations.any(|it| {
            it.span.contains(span) || it.check.as_ref().is_some_and(|it| it.span.contains(span))
        })
    };
    let is_affected = |diagnostic: &Diagnostic| {
        let related = diagnostic.related.iter().map(|it| &it.location);
        let related = related.filter(|it| *it.path == *snapshot.source.path);
        let mut spans = related.map(|it| it.span).chain([diagnostic.span]);
        is_whole_file || spans.any(is_in_affected_line)
    };
    let is_true_anyway = |diagnostic: &Diagnostic| match diagnostic.code {
        Code::Syntax | Code::UndefinedName | Code::Toolchain | Code::Limit => true,
        _ if missing.is_required => false,
        Code::Untrusted => diagnostic.severity != Severity::Hint,
        Code::PassCrash | Code::PassTimeout => has_plugin,
        Code::Pipeline | Code::CheckLine | Code::Unsupported => false,
        // The verifier asks the data layout, which may have to come from the target.
        Code::Verifier => diagnostic.pass.is_some(),
        _ => diagnostic.severity == Severity::Error,
    };
    diagnostics.retain(|it| is_true_anyway(it) || !is_affected(it));

    let consequence = match missing.is_required {
        true => "lit skips this test, and passlens does not check it",
        false if first.invocation.tool == Tool::Llc => "passlens cannot check this test",
        false => "passlens does not report it if `opt` refuses this test or prints different IR",
    };
    let message = format!(
        "The LLVM in use was built without the {0} target, so {consequence}\n\
         To check it, choose an LLVM that has {0} with `--llvm-config` or the `llvmConfig` setting.",
        missing.target
    );
    let hint = Diagnostic::new(Severity::Hint, Code::Unsupported, missing.span, message);
    diagnostics.push(hint);
}
