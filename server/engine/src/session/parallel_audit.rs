//! Audits the code generator on a large module with two jobs, which share the machine verifier's
//! work.

use passlens_protocol::{AuditShare, Job, JobEnd, Outcome, OutputKind, ProblemKind};
use passlens_syntax::{Tool, flag_name};
use passlens_worker::Process;

use super::Session;
use super::stream::{self, Observer};
use crate::error::Error;

impl Session {
    /// A line that has `-verify-machineinstrs` runs the verifier itself, or wants none.
    pub(super) fn audits_in_parallel(&self) -> bool {
        let mut flags = self.load_request().flags.iter();
        self.tool() == Tool::Llc
            && self.is_large()
            && !flags.any(|it| flag_name(it) == Some("verify-machineinstrs"))
            && std::thread::available_parallelism().is_ok_and(|it| it.get() > 1)
    }

    /// Gives the same outcome as running `job` on `process`.
    pub(super) async fn audit_in_parallel(
        &self,
        mut process: Process,
        job: &Job,
        observer: Observer<'_>,
    ) -> Result<Outcome, Error> {
        let main = Job {
            share: AuditShare::Main,
            ..job.clone()
        };
        let rest = Job {
            share: AuditShare::MachineCode,
            output: OutputKind::Nothing,
            omits_runs: true,
            ..job.clone()
        };
        // A finding of one share may blame a later pass than the first, so it is not shown.
        let until_invalid = |outcome: &Outcome| {
            if !has_invalid_machine_code(outcome) {
                observer(outcome);
            }
        };
        let (main, rest) = tokio::try_join!(
            stream::run(&mut process, &main, Outcome::default(), &until_invalid),
            self.run_unsymbolized(&rest, &|_| {})
        )?;
        // Unless both jobs crashed in one place, a crash of the second leaves code unverified.
        let is_complete = rest.end == Some(JobEnd::Done) || stopped_in(&rest) == stopped_in(&main);
        let is_settled =
            |it: &Outcome| !has_invalid_machine_code(it) && it.failed_audits.is_empty();
        match is_complete && is_settled(&main) && is_settled(&rest) {
            true => Ok(main),
            false => self.run_unsymbolized(job, observer).await,
        }
    }
}

fn has_invalid_machine_code(outcome: &Outcome) -> bool {
    let mut findings = outcome.findings.iter();
    findings.any(|it| it.problem.kind == ProblemKind::MachineVerifier)
}

/// Returns the pass and the function in which a job crashed or hung.
fn stopped_in(outcome: &Outcome) -> Option<(&Option<String>, &Option<String>)> {
    outcome.termination().map(|it| (&it.pass, &it.unit))
}
