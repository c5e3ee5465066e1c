//! Tests a new worker on two short pipelines with known traces, one of them with a planted fault.
//!
//! The worker reads private parts of LLVM, and some of those can change without a compile error.
//! A worker that gets these answers wrong would blame passes for its own faults.

use std::path::Path;

use passlens_protocol::{
    AnalysisEvent, Event, Job, JobEnd, LoadRequest, Outcome, OutputKind, PassInstanceId, PassRole,
    RejectionKind, Request, TraceLevel,
};

use crate::{RootProcess, SetupError};

const MODULE: &str = "
define void @f(i1 %again) {
entry:
  br label %loop
loop:
  br i1 %again, label %loop, label %exit
exit:
  %dead = xor i1 %again, true
  ret void
}";

/// The pipeline has one class twice, and a pass of each level. These passes do so little that
/// changes to LLVM are unlikely to change the trace.
const PIPELINE: &str = "no-op-module,cgscc(no-op-cgscc),\
    function(dce,dce,loop-mssa(no-op-loop),require<domtree>,planted-fault)";

/// The numbers are the positions of the elements in [`PIPELINE`].
const FACTS: &[&str] = &[
    "element 0 ran on a Module",
    "element 2 ran on a Cgscc",
    "element 4 ran on a Function and changed it",
    "element 4 preserved domtree",
    "element 5 ran on a Function",
    "element 7 ran on a Loop",
    "element 8 ran on a Function",
    "element 9 ran on a Function and changed it",
    "element 9 preserved domtree",
    "domtree was computed 1 time(s)",
    "element 9 has the finding StaleAnalysis [\"domtree\"]",
];

const LEGACY_MODULE: &str = "define void @f() {\n ret void\nnever:\n ret void\n}";

const LEGACY_FLAGS: [&str; 2] = ["-unreachableblockelim"; 2];

const LEGACY_FACTS: &[&str] = &[
    "element 0 ran on a Function and changed it",
    "element 1 ran on a Function",
];

/// This is long enough for a debug build with sanitizers on a busy machine.
const TIMEOUT_MS: u64 = 60_000;

/// Fails at the first wrong fact in a trace. `llvm` names the worker's LLVM in the error.
pub async fn self_test(worker: &Path, llvm: &str) -> Result<(), SetupError> {
    let root = RootProcess::start(worker, &[]).await?;
    let tested = async {
        let outcome = run(&root, MODULE, &[], PIPELINE).await?;
        compare(&outcome, FACTS)?;
        let outcome = run(&root, LEGACY_MODULE, &LEGACY_FLAGS, "").await?;
        match &outcome.end {
            // LLVM is moving its last passes off the legacy manager.
            Some(JobEnd::Rejected(it)) if it.what != RejectionKind::Request => Ok(()),
            _ => compare(&outcome, LEGACY_FACTS),
        }
    };
    tested.await.map_err(|reason| SetupError::SelfTest {
        llvm: llvm.to_owned(),
        reason,
    })
}

async fn run(
    root: &RootProcess,
    module: &str,
    flags: &[&str],
    pipeline: &str,
) -> Result<Outcome, String> {
    let invalidated = |error: std::io::Error| format!("it stopped answering ({error})");
    let load = LoadRequest {
        flags: flags.iter().map(|it| it.to_string()).collect(),
        name: "self-test".to_owned(),
        ..LoadRequest::default()
    };
    let job = Job {
        pipeline: pipeline.to_owned(),
        watch: TraceLevel::Audit,
        output: OutputKind::Module,
        timeout_ms: TIMEOUT_MS,
        ..Job::default()
    };
    let mut process = root.fork_server.fork().map_err(invalidated)?;
    process.send(&Request::SelfTest {}, None).await;
    let module = Some(module.as_bytes());
    process.send(&Request::Load(load), module).await;
    process.send(&Request::Run(job), None).await;
    let mut outcome = Outcome::default();
    while outcome.end.is_none() {
        let message = process.receive::<Event>().await.map_err(invalidated)?;
        outcome.apply(message.event, message.payload);
    }
    Ok(outcome)
}

fn compare(outcome: &Outcome, expected: &[&str]) -> Result<(), String> {
    match &outcome.end {
        Some(JobEnd::Terminated(termination)) => {
            let pass = termination.pass.as_deref().unwrap_or("no pass");
            let termination = format!(
                "it crashed in {pass} ({}) {}",
                termination.status, termination.message
            );
            return Err(termination.trim_end().to_owned());
        }
        Some(JobEnd::Rejected(rejection)) => return Err(rejection.message.trim().to_owned()),
        _ => {}
    }
    let found = facts(outcome);
    let same = found
        .iter()
        .zip(expected)
        .take_while(|(a, b)| a == b)
        .count();
    match (found.get(same), expected.get(same)) {
        (None, None) => Ok(()),
        (found, expected) => Err(format!(
            "it reported \"{}\" instead of \"{}\"",
            found.map_or("nothing", String::as_str),
            expected.unwrap_or(&"nothing")
        )),
    }
}

fn facts(outcome: &Outcome) -> Vec<String> {
    let element = |instance: PassInstanceId| match outcome[instance].element {
        Some(element) => format!("element {element}"),
        None => "no element".to_owned(),
    };
    let mut facts = Vec::new();
    for run in &outcome.runs {
        let instance = &outcome[run.pass];
        if instance.role != PassRole::Written || instance.adaptor {
            continue;
        }
        let (name, level) = (element(run.pass), outcome[run.unit].level);
        let change = if run.changed() { " and changed it" } else { "" };
        facts.push(format!("{name} ran on a {level:?}{change}"));
        let preserved_set = run.end().and_then(|it| it.preserved).map(|it| &outcome[it]);
        let mut preserved = preserved_set.iter().flat_map(|it| &it.preserved);
        if run.changed() && preserved.any(|&it| &outcome[it] == "domtree") {
            facts.push(format!("{name} preserved domtree"));
        }
    }
    let events = outcome.analysis_events.iter();
    let computed = events.filter(|it| matches!(it, AnalysisEvent::Computed(_)));
    let computed = computed
        .filter(|it| &outcome[it.analysis()] == "domtree")
        .count();
    facts.extend((computed > 0).then(|| format!("domtree was computed {computed} time(s)")));
    for finding in &outcome.findings {
        let (name, problem) = (element(outcome[finding.run].pass), &finding.problem);
        let (kind, analyses) = (problem.kind, &problem.analyses);
        facts.push(format!("{name} has the finding {kind:?} {analyses:?}"));
    }
    facts
}
