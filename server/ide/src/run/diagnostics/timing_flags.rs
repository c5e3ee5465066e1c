//! Says where to get the report of `-time-passes`, since only `passlens run` prints it.

use crate::trace::RunView;
use crate::{Code, Diagnostic, Severity};

pub fn diagnostic(view: RunView) -> Option<Diagnostic> {
    let invocation = view.invocation();
    // If FileCheck reads the report, the RUN line already shows FileCheck's result.
    if invocation.check.is_some() {
        return None;
    }
    let mut names = ["time-passes", "time-passes-per-run"].into_iter();
    let flag = names.find_map(|it| invocation.flag(it))?;
    let message = "To get LLVM's timing report, use `passlens run`. Here its timers would include \
                   the audits, so see the timeline for the time that each pass took.";
    let (severity, code) = (Severity::Information, Code::Unsupported);
    Some(Diagnostic::new(severity, code, flag.span, message))
}
