//! Audits that crashed. That says nothing about the pass, so none is named as at fault.

use crate::run::tried::Tried;
use crate::{Code, Diagnostic, Severity};

pub fn all(tried: Tried) -> impl Iterator<Item = Diagnostic> {
    let failed = tried.outcome.failed_audits.iter();
    failed.map(move |audit| {
        let message = format!(
            "passlens could not audit `{}` after {} ran on {}, because its own check crashed: {}\n\
             The pipeline and the other audits went on.",
            audit.analysis,
            tried.pass_name(audit.run),
            tried.unit_name(tried.outcome[audit.run].unit),
            audit.reason,
        );
        let span = tried.span_of(tried.slot(audit.run).element);
        Diagnostic::new(Severity::Information, Code::Limit, span, message)
    })
}
