//! Offers the code actions that help to find the cause of a fault or of a wrong result.

use passlens_syntax::Span;

use crate::trace::RunView;
use crate::{ActionKind, CodeAction, Command, Snapshot, TestRef};

/// Offers to show, reduce and debug a finding or, if `finding` is `None`, the pass that crashed.
pub(super) fn fault_actions(view: RunView, finding: Option<usize>) -> Vec<CodeAction> {
    let run = view.outcome.run_at_fault(finding);
    let Some(run) = run.filter(|_| view.only_function.is_none()) else {
        return Vec::new();
    };
    let (pass, fault) = (&view.instance(run).pass, view.finding_ref(finding));
    let is_machine_pass = view.is_machine_pass(run);
    let code = if is_machine_pass { "code" } else { "IR" };
    let show = match finding {
        Some(_) => format!("Show the {code} before and after {pass}"),
        None => format!("Show the {code} that {pass} was given"),
    };
    let debug = Command::DebugRun {
        pipeline: fault.pipeline,
        input: fault.input,
        run: run.0,
    };
    let show = action(&show, Command::ShowFinding(fault));
    let mut actions = Vec::from_iter(view.is_final().then_some(show));
    if is_machine_pass && view.is_final() {
        let command = Command::MakeMirTest {
            pipeline: fault.pipeline,
            input: fault.input,
            run: run.0,
        };
        actions.push(action(&format!("Make a MIR test for {pass}"), command));
    }
    actions.push(action(
        "Reduce to a small test case",
        Command::Reduce(fault),
    ));
    actions.push(action(&format!("Debug this run of {pass}"), debug));
    actions
}

/// Offers to bisect or reduce with a test command, anywhere on a pipeline that has run.
pub(super) fn test_actions(snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
    let has_run = |index: &usize| {
        let view = RunView::of_whole_module(snapshot, *index, 0);
        view.is_some_and(|it| {
            it.invocation().span.overlaps_or_abuts(span) && !it.outcome.runs.is_empty()
        })
    };
    let Some(pipeline) = (0..snapshot.pipelines.len()).find(has_run) else {
        return Vec::new();
    };
    let at = TestRef {
        pipeline,
        input: 0,
        test: None,
    };
    vec![
        action("Bisect with a test command…", Command::Bisect(at.clone())),
        action("Reduce with a test command…", Command::ReduceWithTest(at)),
    ]
}

fn action(title: &str, command: Command) -> CodeAction {
    CodeAction::command(ActionKind::Show, title, command)
}
