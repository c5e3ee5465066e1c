//! Reports what a pipeline was not allowed to do: read or write a file, or start a program.

use passlens_protocol::{RefusedAccess, RefusedAccessKind, SandboxViolation, ViolationKind};
use passlens_syntax::{Invocation, Span};
use rustc_hash::FxHashSet;

use crate::wording::listed;
use crate::{Code, Diagnostic, Severity};

const HOW_TO_ALLOW: &str =
    "To allow it, name it with `--allow-read` or in the `allowRead` setting.";

/// Says on the first line what happened, and on the second why and what to do.
pub fn explain_forbidden(SandboxViolation { why, subject }: &SandboxViolation) -> String {
    let (cause, advice) = match why {
        ViolationKind::OutsideProject => (
            format!("The path {subject} leads outside this file's project"),
            format!(
                "A pipeline may read only its own workspace, repository or folder. {HOW_TO_ALLOW}"
            ),
        ),
        ViolationKind::Hidden => (
            format!("The path {subject} leads to a hidden file or into a hidden folder"),
            format!("A pipeline may not read those, since they can hold passwords. {HOW_TO_ALLOW}"),
        ),
        ViolationKind::Irregular => (
            format!("The path {subject} does not lead to a regular file"),
            "A pipeline may not read a pipe, a socket or a device.".to_owned(),
        ),
        ViolationKind::Unconfined => (
            format!("`{subject}` is not known to be harmless"),
            "This kernel grants neither seccomp nor Landlock, so nothing would stop a flag or a \
             pass from changing your files. With either of them, every pipeline runs."
                .to_owned(),
        ),
    };
    format!("{cause}, so this pipeline did not run\n{advice}")
}

/// Makes one diagnostic for each kind of refusal, since `dot-cfg` writes a file per function.
pub fn refusals(invocation: &Invocation, all: &[&RefusedAccess]) -> Vec<Diagnostic> {
    use RefusedAccessKind::{Execute, LoadLibrary, Write};
    let kinds = [Execute, LoadLibrary, Write].into_iter();
    kinds
        .filter_map(|it| refusal(invocation, it, all))
        .collect()
}

pub(super) fn forbidden(forbidden: &SandboxViolation, span: Span) -> Diagnostic {
    warning(span, explain_forbidden(forbidden))
}

/// Finds the pass or the flag that mentions this path or name.
pub(super) fn span_of(invocation: &Invocation, subject: &str) -> Span {
    let is_in_parameters = |text: &str| text.split(['<', '=', ';', '>']).any(|it| it == subject);
    let (mut passes, mut flags) = (invocation.pipeline.elements.iter(), invocation.flags.iter());
    let pass = passes.find(|it| is_in_parameters(&it.text));
    let flag = flags.find(|it| it.text.ends_with(subject));
    let span = pass.map(|it| it.span).or(flag.map(|it| it.span));
    span.unwrap_or(invocation.anchor)
}

fn refusal(
    invocation: &Invocation,
    action: RefusedAccessKind,
    all: &[&RefusedAccess],
) -> Option<Diagnostic> {
    let refused = Vec::from_iter(all.iter().filter(|it| it.action == action));
    let first = refused.first()?;
    let mut paths = Vec::from_iter(refused.iter().map(|it| stable_name(&it.path)));
    let mut seen = FxHashSet::default();
    paths.retain(|&it| seen.insert(it));
    let was = if paths.len() == 1 { "was" } else { "were" };
    let paths = listed(&paths, 3);
    let pass = (first.pass.as_ref()).filter(|_| refused.iter().all(|it| it.pass == first.pass));
    let message = match action {
        RefusedAccessKind::Write => {
            let tool = invocation.tool;
            let writer = pass.map(|it| format!(" of `{it}`")).unwrap_or_default();
            format!(
                "The output{writer} to {paths} was dropped: a pipeline may not write files\n\
                 Nothing on disk has changed. To get the output, run the command with `{tool}`."
            )
        }
        RefusedAccessKind::Execute => {
            format!("{paths} {was} not started: a pipeline may not run programs")
        }
        RefusedAccessKind::LoadLibrary => {
            format!("{paths} {was} not loaded: only allowed plugins are")
        }
    };
    let span = match (span_of(invocation, &first.path), pass) {
        (span, Some(pass)) if span == invocation.anchor => span_of(invocation, pass),
        (span, _) => span,
    };
    Some(warning(span, message))
}

fn warning(span: Span, message: String) -> Diagnostic {
    Diagnostic::new(Severity::Warning, Code::Untrusted, span, message)
}

/// Hides the name of a temporary file, since LLVM ends it in six digits that differ on each run.
fn stable_name(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |it| it.0);
    let is_random = |name: &str| {
        let end = name.rsplit_once('-').map_or("", |it| it.1);
        end.len() == 6 && end.bytes().all(|it| it.is_ascii_hexdigit())
    };
    match is_random(stem) || is_random(path) {
        true => "a temporary file",
        false => path,
    }
}
