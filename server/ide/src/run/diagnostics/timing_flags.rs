//! Says where the report of `-time-passes` is, since only `passlens run` prints it.

use crate::run::tried::Tried;
use crate::{Code, Diagnostic, Severity};

pub fn diagnostic(tried: Tried) -> Option<Diagnostic> {
    let invocation = tried.invocation();
    // Where FileCheck reads the report, the line has a verdict to show for it.
    if invocation.check.is_some() {
        return None;
    }
    let mut names = ["time-passes", "time-passes-per-run"].into_iter();
    let flag = names.find_map(|it| invocation.flag(it))?;
    let message = "LLVM's timing report is printed by `passlens run`. Here its timers would also \
                   count the audits, so see the timeline for the time of each pass.";
    let severity = Severity::Information;
    Some(Diagnostic::new(
        severity,
        Code::Unsupported,
        flag.span,
        message,
    ))
}
