//! Reports audits that could not be carried out. These blame no pass.

use passlens_protocol::{AuditFailureKind, JobEnd};

use crate::trace::RunView;
use crate::{Code, Diagnostic, SearchState, Severity};

pub fn all(view: RunView) -> impl Iterator<Item = Diagnostic> {
    let failed = view.outcome.failed_audits.iter();
    failed.map(move |audit| {
        let (analysis, pass) = (&audit.analysis, view.pass_name(audit.run));
        let unit = view.unit_name_of(audit.run);
        let message = match audit.failure {
            AuditFailureKind::Crash => format!(
                "passlens could not audit `{analysis}` after {pass} ran on {unit}, because its own \
                 check crashed: {}\nThe pipeline and the other audits went on.",
                audit.reason
            ),
            AuditFailureKind::NoPrinter => format!(
                "{pass} preserved `{analysis}`, which is not checked because it has no printer\n\
                 Register a pass such as `print<NAME>` that prints it. passlens then compares \
                 each preserved result with a fresh one."
            ),
            AuditFailureKind::PrinterFails => format!(
                "{pass} preserved `{analysis}`, which is not checked because its printer crashes \
                 or hangs on {unit}, even with a recomputed result"
            ),
            AuditFailureKind::PrinterVaries => format!(
                "{pass} preserved `{analysis}`, which is not checked in full because its printer's \
                 output varies between calls\nThe lines that do not vary match a recomputed result."
            ),
        };
        let span = view.span_of(view.instance(audit.run).element);
        Diagnostic::new(Severity::Information, Code::Limit, span, message)
    })
}

/// Reports a search for wrong code that failed, unless the pipeline's own errors explain that.
pub fn search(view: RunView) -> Option<Diagnostic> {
    let SearchState::Failed(reason) = &view.run.search else {
        return None;
    };
    let is_sound = view.outcome.end == Some(JobEnd::Done)
        && !view.outcome.findings.iter().any(|it| it.problem.is_fatal());
    let message = format!("passlens could not look for wrong code here, because {reason}");
    (is_sound && view.is_final()).then(|| {
        Diagnostic::new(
            Severity::Information,
            Code::Limit,
            view.span_of(None),
            message,
        )
    })
}
