//! Audits that could not be made. That says nothing about the pass, so none is named as at fault.

use passlens_protocol::AuditObstacle;

use crate::run::tried::Tried;
use crate::{Code, Diagnostic, Severity};

pub fn all(tried: Tried) -> impl Iterator<Item = Diagnostic> {
    let failed = tried.outcome.failed_audits.iter();
    failed.map(move |audit| {
        let (analysis, pass) = (&audit.analysis, tried.pass_name(audit.run));
        let unit = tried.unit_name(tried.outcome[audit.run].unit);
        let message = match audit.obstacle {
            AuditObstacle::Crash => format!(
                "passlens could not audit `{analysis}` after {pass} ran on {unit}, because its own \
                 check crashed: {}\nThe pipeline and the other audits went on.",
                audit.reason
            ),
            AuditObstacle::NoPrinter => format!(
                "{pass} kept `{analysis}`, which is not checked because it has no printer\n\
                 Register a pass such as `print<NAME>` that prints it. passlens then compares \
                 each kept result with a fresh one."
            ),
            AuditObstacle::PrinterFails => format!(
                "{pass} kept `{analysis}`, which is not checked because its printer crashes or \
                 hangs on {unit}, even with a fresh result"
            ),
            AuditObstacle::PrinterVaries => format!(
                "{pass} kept `{analysis}`, which is not checked in full because its printer prints \
                 something else each time\nThe lines that stay the same fit a fresh result."
            ),
        };
        let span = tried.span_of(tried.slot(audit.run).element);
        Diagnostic::new(Severity::Information, Code::Limit, span, message)
    })
}
