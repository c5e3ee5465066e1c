//! Reports the errors that can be found without LLVM: brackets, commas, spaces, directives and a
//! second pipeline.

use passlens_syntax::pipeline::{MAX_DEPTH, PipelineError, PipelineErrorKind};
use passlens_syntax::pipeline_file::{Directive, DirectiveKind};
use passlens_syntax::{Invocation, PipelineSpelling};

use super::diagnostic::{delete_word, did_you_mean, error, offer_fix};
use crate::pipeline::context::{self, PipelineContext};
use crate::pipeline::{renest, suggest, tree};
use crate::{Code, Diagnostic, Snapshot, TextEdit};

/// `text` is the file that `invocation` is written in.
pub fn syntax_errors(invocation: &Invocation, text: &str) -> Vec<Diagnostic> {
    let errors = invocation.pipeline.errors.iter();
    errors.map(|it| describe(it, invocation, text)).collect()
}

/// Reports a flag such as `-O2` that is given together with `-passes` or another `-O`.
pub(super) fn conflicts(cx: &PipelineContext, text: &str) -> Vec<Diagnostic> {
    let conflicts = cx.invocation.extra_pipelines.iter().map(|conflict| {
        let (first, second) = (&cx.pipeline.text, &conflict.pipeline);
        let message = format!("`opt` takes one pipeline, and `{second}` is a second one");
        let mut diagnostic = error(conflict.span, message);
        if let PipelineSpelling::Passes { .. } | PipelineSpelling::OptLevel(_) =
            cx.invocation.spelling
        {
            let parts =
                [first, second].map(|it| renest::make_explicit(tree::of_text(it), &cx.registry));
            let edits = cx.replace_all(&parts.concat());
            let edits = edits.map(|it| [it, vec![delete_word(conflict.span, text)]].concat());
            offer_fix(&mut diagnostic, "Join the two pipelines", edits);
        }
        diagnostic
    });
    conflicts.collect()
}

pub(super) fn of_directives(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let file = snapshot.pipeline_file().into_iter();
    let directives = file.flat_map(|it| &it.directives);
    Vec::from_iter(directives.filter_map(|it| of_directive(it, snapshot.text())))
}

fn describe(found: &PipelineError, invocation: &Invocation, text: &str) -> Diagnostic {
    let is_space = !found.span.is_empty() && found.span.text(text).trim().is_empty();
    let (message, title) = match found.kind {
        PipelineErrorKind::Space => (
            "`-passes=` takes no spaces: LLVM reads one as part of a name",
            "Remove the space",
        ),
        PipelineErrorKind::MissingComma if is_space => (
            "`-passes=` separates passes with a comma, not a space",
            "Use a comma",
        ),
        PipelineErrorKind::MissingComma => ("A comma is missing after this", "Add a comma"),
        PipelineErrorKind::StrayComma => ("This comma has no pass on one side", "Remove the comma"),
        PipelineErrorKind::UnclosedBracket => ("This `(` is never closed", "Add `)` at the end"),
        PipelineErrorKind::StrayBracket => (
            "This parenthesis belongs to no adaptor",
            "Remove the parenthesis",
        ),
        PipelineErrorKind::UnclosedAngle => ("This `<` is never closed", "Add `>`"),
        PipelineErrorKind::StrayAngle => ("This `>` closes nothing", "Remove `>`"),
        PipelineErrorKind::CommaInParameters => (
            "Parameters are separated by `;`: LLVM ends the pass at a comma",
            "Use `;`",
        ),
        PipelineErrorKind::TooDeep => {
            let message = format!("Adaptors are nested more than {MAX_DEPTH} deep");
            return Diagnostic::error(Code::Limit, found.span, message);
        }
    };
    let mut diagnostic = error(found.span, message);
    // A space that comes from a continuation line cannot be removed alone.
    let is_local = !found.fix_at.text(text).contains(['\n', '\r']);
    let repair = found.kind.fix().filter(|_| is_local);
    let edits = repair.and_then(|it| context::replace_span(invocation, found.fix_at, it));
    offer_fix(&mut diagnostic, title, edits);
    diagnostic
}

fn of_directive(directive: &Directive, text: &str) -> Option<Diagnostic> {
    let name = directive.name.text(text);
    let Some(kind) = directive.kind else {
        let names = suggest::nearest(name, DirectiveKind::ALL.map(DirectiveKind::name));
        let advice = match names.is_empty() {
            true => "; the directives are `@input`, `@option` and `@plugin`".to_owned(),
            false => did_you_mean(&names),
        };
        let mut diagnostic = error(
            directive.name,
            format!("`{name}` is not a directive{advice}"),
        );
        for name in names {
            let edits = vec![TextEdit::replace(directive.name, name)];
            offer_fix(&mut diagnostic, format!("Change to `{name}`"), Some(edits));
        }
        return Some(diagnostic);
    };
    if directive.unclosed_quote {
        return Some(error(directive.argument, "A quote is never closed"));
    }
    let wanted = match kind {
        DirectiveKind::Input => "the path of an IR file",
        DirectiveKind::Option => "a flag of `opt`",
        DirectiveKind::Plugin => "the path of a plugin",
    };
    let missing = || error(directive.name, format!("`{name}` needs {wanted}"));
    directive.argument.is_empty().then(missing)
}
