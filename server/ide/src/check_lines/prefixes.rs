//! Reports directives that FileCheck never reads, because no RUN line uses their prefix.

use passlens_syntax::ir::is_opcode;
use rustc_hash::FxHashMap;

use super::directive::CheckDirective;
use crate::{Code, CodeAction, Diagnostic, Severity, Snapshot, TextEdit};

/// These words are lit keywords, start a note, or disable a directive on purpose.
const NOT_PREFIXES: [&str; 11] = [
    "COM",
    "DEFINE",
    "FIXME",
    "NOTE",
    "REDEFINE",
    "REQUIRES",
    "RUN",
    "TODO",
    "UNSUPPORTED",
    "XFAIL",
    "XXX",
];

/// Returns one diagnostic for each unused prefix, on its first directive.
pub(super) fn unused(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let used = snapshot.script.prefixes.as_ref();
    let Some(used) = used.filter(|it| !it.is_empty()) else {
        return Vec::new();
    };
    let mut by_prefix: FxHashMap<&str, Vec<CheckDirective>> = FxHashMap::default();
    for directive in CheckDirective::all(snapshot) {
        let whole = format!("{}{}", directive.prefix, directive.suffix);
        if !used.iter().any(|it| it == directive.prefix || *it == whole) {
            let directives = by_prefix.entry(directive.prefix).or_default();
            directives.push(directive);
        }
    }
    let diagnostics = by_prefix.into_iter().filter_map(|(prefix, directives)| {
        // `TODO:` and `NOTE:` look like directives too, so more evidence is needed.
        let near = used
            .iter()
            .find(|it| prefix.len() > 3 && strsim::osa_distance(it, prefix) == 1);
        let is_upper = prefix == prefix.to_uppercase();
        let has_pattern = |it: &CheckDirective| is_pattern(it.pattern.text(snapshot.text()));
        let is_directive = near.is_some()
            || directives.iter().any(|it| !it.suffix.is_empty())
            || is_upper && (prefix.starts_with("CHECK") || directives.iter().any(has_pattern));
        let is_disabled = prefix
            .split(['-', '_'])
            .any(|it| NOT_PREFIXES.contains(&it));
        (is_directive && !is_disabled).then(|| describe(snapshot, &directives, near))
    });
    diagnostics.collect()
}

/// Whether the text looks like IR or FileCheck's syntax rather than a sentence.
fn is_pattern(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    is_opcode(first)
        || first == "define"
        || first.starts_with(['%', '@'])
        || text.contains("[[")
        || text.contains("{{")
}

fn describe(
    snapshot: &Snapshot,
    directives: &[CheckDirective],
    near: Option<&String>,
) -> Diagnostic {
    let prefix = directives[0].prefix;
    let which = match directives.len() {
        1 => "this directive".to_owned(),
        count => format!("its {count} directives"),
    };
    let message =
        format!("No RUN line uses the prefix `{prefix}`, so FileCheck never reads {which}");
    let span = directives[0].prefix_span();
    let mut diagnostic = Diagnostic::new(Severity::Information, Code::CheckLine, span, message);
    for other in directives.iter().skip(1).take(20) {
        diagnostic =
            diagnostic.with_related(snapshot.source.location(other.prefix_span()), "also unused");
    }
    diagnostic.fixes.extend(near.map(|near| {
        let edits = directives
            .iter()
            .map(|it| TextEdit::replace(it.prefix_span(), near));
        CodeAction::fix(format!("Change to `{near}`"), edits.collect())
    }));
    diagnostic
}
