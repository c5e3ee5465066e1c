//! What is wrong with a pipeline or its flags. LLVM decides whether anything is; this finds every
//! token at fault, the cause and a fix.

mod circumstances;
mod elements;
mod flags;
mod names;
mod parameters;
mod plugins;
mod requirements;
mod retired_flags;
mod script;
mod size_levels;
mod syntax;
mod unbuilt_target;
mod usage;

pub(crate) use requirements::unmet_requirement;
pub use syntax::syntax_errors;
pub(crate) use unbuilt_target::lacks_target;
pub use usage::explains;

use passlens_protocol::{Ending, ParsedPipeline, Rejected};
use passlens_syntax::{Span, Spelling};

use super::subject::Subject;
use crate::{Code, CodeAction, Diagnostic, Pipeline, Severity, Snapshot, TextEdit};
use circumstances::{Circumstances, ending};

pub(super) fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = script::hints(snapshot);
    all.extend(syntax::of_directives(snapshot));
    for pipeline in &snapshot.pipelines {
        if let Some(why) = &pipeline.invocation.unsupported {
            let mut diagnostic = not_followed(why.span, &why.reason);
            if pipeline.invocation.lacks_setting && !snapshot.script.is_skipped() {
                diagnostic.severity = Severity::Warning;
            }
            all.push(diagnostic);
            continue;
        }
        let mut found = of_pipeline(snapshot, pipeline);
        // Nothing else counts about a line that this LLVM cannot run.
        if let Some(hint) = found.iter().position(|it| it.code == Code::Unsupported) {
            found = vec![found.swap_remove(hint)];
        }
        if pipeline.invocation.expects_failure {
            found.iter_mut().for_each(|it| it.severity = Severity::Hint);
        }
        let invocation = &pipeline.invocation;
        if invocation.spelling == Spelling::Absent && !invocation.pipeline.errors.is_empty() {
            // Such errors have no token in the file to sit on.
            let note = format!(
                "\nThis is about `--passes`, which may mean `{}`.",
                invocation.pipeline.text
            );
            found
                .iter_mut()
                .filter(|it| it.code == Code::Pipeline)
                .for_each(|it| it.message += &note);
        }
        all.extend(found);
    }
    all
}

/// Takes out the diagnostics that are no fault of the test.
pub(crate) fn excuse(snapshot: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
    script::excuse(snapshot, diagnostics);
    unbuilt_target::excuse(snapshot, diagnostics);
}

/// Asks the registry for every verdict that [`diagnostics`] will need.
pub(super) fn ask(subject: &Subject) {
    elements::check(subject, &Circumstances::default());
    flags::ask(subject);
}

fn of_pipeline(snapshot: &Snapshot, pipeline: &Pipeline) -> Vec<Diagnostic> {
    let mut found = syntax_errors(&pipeline.invocation, snapshot.text());
    let Some(subject) = Subject::of(snapshot, pipeline) else {
        return found;
    };
    found.extend(syntax::conflicts(&subject, snapshot.text()));
    let circumstances = Circumstances::of(snapshot, pipeline);
    found.extend(elements::check(&subject, &circumstances));
    let size_levels = size_levels::check(&subject);
    if !size_levels.is_empty() {
        // LLVM ends the process at these, so there is no run to explain.
        found.retain(|other| size_levels.iter().all(|it| !it.span.contains(other.span)));
        return [found, size_levels].concat();
    }
    found.extend(plugins::loaded_without_passes(&subject, snapshot.text()));
    found.extend(plugins::loaded_too_early(&subject));
    let is_refused = matches!(
        pipeline.verdicts.get(&subject.pipeline.text),
        Some(ParsedPipeline::Error(_))
    );
    let mut refused = flags::without_input(snapshot, pipeline, &subject);
    for trial in &pipeline.trials {
        match ending(trial) {
            Some(Ending::Rejected(it)) if it.what == Rejected::Pipeline && is_refused => {}
            Some(Ending::Rejected(it)) => {
                refused.extend(flags::explain(snapshot, &subject, trial, it))
            }
            Some(Ending::Died(death)) => {
                let outcome = trial.outcome.as_deref();
                found.extend(match outcome.and_then(|it| unmet_requirement(trial, it)) {
                    Some(it) => Some(requirements::explain(&subject, death, &it)),
                    None => usage::explain(&subject, death, &circumstances),
                })
            }
            _ => {}
        }
    }
    found.extend(refused);
    found
}

fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Pipeline, span, message)
}

fn not_followed(span: Span, reason: &str) -> Diagnostic {
    let message = format!("This `opt` command is not followed: {reason}");
    Diagnostic::new(Severity::Hint, Code::Unsupported, span, message)
}

/// Adds a fix, if the pipeline is written so that it can be edited.
fn offer(diagnostic: &mut Diagnostic, title: impl Into<String>, edits: Option<Vec<TextEdit>>) {
    diagnostic
        .fixes
        .extend(edits.map(|edits| CodeAction::fix(title, edits)));
}

/// "; did you mean `a` or `b`?", or nothing.
fn did_you_mean(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> = names
        .iter()
        .map(|it| format!("`{}`", it.as_ref()))
        .collect();
    match names.is_empty() {
        true => String::new(),
        false => format!("; did you mean {}?", names.join(" or ")),
    }
}

/// Deletes a word with the blanks before it.
fn delete_word(span: Span, text: &str) -> TextEdit {
    let before = text.get(..span.start as usize).unwrap_or_default();
    let start = before.trim_end_matches([' ', '\t']).len();
    TextEdit::delete(Span::new(start, span.end as usize))
}
