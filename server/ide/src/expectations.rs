//! Applies the comments by which a test says that it expects a finding.

use memchr::memmem;
use passlens_syntax::{InvocationKind, Span};

use crate::{Code, Diagnostic, SearchState, Severity, Snapshot};

const MARKER: &str = "passlens-expect:";

/// A comment such as `; passlens-expect: dominance loop-fusion`.
struct Expectation<'s> {
    span: Span,
    code: &'s str,
    pass: Option<&'s str>,
}

/// Turns each expected diagnostic into a hint, and adds an error for each one that is missing.
pub fn apply(snapshot: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    for Expectation { span, code, pass } in expectations(snapshot) {
        let error = |message| Diagnostic::error(Code::ExpectedFinding, span, message);
        let Some(&code) = Code::ALL.iter().find(|it| it.as_str() == code) else {
            diagnostics.push(error(format!(
                "`{code}` is not a diagnostic code\nWrite the code and, if you like, the pass, as in \
                 `{MARKER} dominance loop-fusion`."
            )));
            continue;
        };
        let mut is_found = false;
        for found in diagnostics.iter_mut().filter(|it| it.code == code) {
            if pass.is_none() || found.pass.as_deref() == pass {
                is_found = true;
                found.severity = Severity::Hint;
                found.message += "\nA comment in this file says that this is expected.";
            }
        }
        if !is_found && is_complete(snapshot) && !snapshot.disabled_audits.contains(&code) {
            let by = pass.map(|it| format!(" by `{it}`")).unwrap_or_default();
            diagnostics.push(error(format!(
                "the expected `{code}` finding{by} is gone\nIf the fault was fixed, delete this comment."
            )));
        }
    }
}

fn expectations(snapshot: &Snapshot) -> Vec<Expectation<'_>> {
    let (source, text) = (&snapshot.source, snapshot.text());
    let parse = |start: usize| {
        let line = source.line_span(source.line(start as u32));
        let before = text[line.start as usize..start].trim();
        let is_comment = !before.is_empty() && before.chars().all(|it| it == ';' || it == '#');
        let span = Span::new(start, line.end as usize);
        let mut words = span.text(text)[MARKER.len()..].split_whitespace();
        is_comment.then(|| Expectation {
            span,
            code: words.next().unwrap_or_default(),
            pass: words.next(),
        })
    };
    memmem::find_iter(text.as_bytes(), MARKER)
        .filter_map(parse)
        .collect()
}

/// Whether all of the file's own pipelines have run with every audit.
fn is_complete(snapshot: &Snapshot) -> bool {
    let mut commands = snapshot.pipelines.iter().map(|it| &it.invocation);
    let mut runs = snapshot.pipelines.iter().flat_map(|it| &it.runs);
    snapshot.settled
        && commands.all(|it| !it.is_requested && it.kind != InvocationKind::CommandLine)
        && runs.all(|it| it.blocked.is_none() && !matches!(it.search, SearchState::Pending))
}
