//! Tests that the server outlives its workers, and that no worker outlives the server.

use std::process::Command;

use serde_json::json;

use crate::harness::modules::{FOLDABLE, FUSION, HANG, codes, padded_to_large, with_run_line};
use crate::harness::processes::process_tree;
use crate::harness::{Editor, ProgramOutput, Project, Setup, wait_until};

/// Starts a job that never ends, and returns the root worker, the module's and the job's.
fn busy(project: &Project) -> (Editor, Vec<u32>) {
    let mut editor = Editor::with_options(project, json!({"timeout": 0}));
    editor.open("a.ll", &padded_to_large(HANG));
    let workers = wait_until(|| job_with_ancestors(&editor));
    (editor, workers)
}

/// Returns the busy job and its two ancestors. A direct fork of the root worker can be busy too,
/// as it warms up or lists the passes.
fn job_with_ancestors(editor: &Editor) -> Option<Vec<u32>> {
    let workers = &process_tree(editor.connection.process.id())[1..];
    let line_to = |job: &u32| {
        let line = workers.iter().filter(|&&it| process_tree(it).contains(job));
        Vec::from_iter(line.copied())
    };
    let spinning = workers.iter().filter(|&&it| is_spinning(it));
    spinning.map(line_to).find(|it| it.len() == 3)
}

/// Returns whether the process has used more CPU time than starting and loading take.
fn is_spinning(process: u32) -> bool {
    let times = std::fs::read_to_string(format!("/proc/{process}/schedstat")).unwrap_or_default();
    let nanos = times
        .split(' ')
        .next()
        .and_then(|it| it.parse::<u64>().ok());
    nanos > Some(300_000_000) && process_tree(process).len() == 1
}

fn kill(process: u32) {
    ProgramOutput::of(Command::new("sh").args(["-c", &format!("kill -KILL {process}")])).success();
}

/// Returns whether the process has exited, even if its parent has not reaped it yet.
fn has_ended(process: u32) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"));
    status.map_or(true, |it| it.contains("State:\tZ"))
}

fn wait_for_the_end_of(processes: &[u32]) {
    wait_until(|| processes.iter().all(|&it| has_ended(it)).then_some(()));
}

#[test]
fn a_killed_job_starts_again_even_if_its_ancestors_went_too() {
    for victim in 0..3 {
        let project = Project::new();
        let (mut editor, workers) = busy(&project);
        // A job needs its ancestors only to report its termination.
        for &process in &workers[victim..] {
            kill(process);
            wait_for_the_end_of(&[process]);
            // Until its parent has noticed, the server would take it for alive.
            wait_until(|| (!process_tree(workers[0])[1..].contains(&process)).then_some(()));
        }
        wait_until(|| job_with_ancestors(&editor).filter(|it| it[2] != workers[2]));
        editor.replace("a.ll", "instcombine", "dce");
        assert_eq!(editor.rendered_diagnostics("a.ll"), "");
    }
}

#[test]
fn a_job_that_is_killed_twice_blames_no_pass() {
    let project = Project::new();
    let (mut editor, workers) = busy(&project);
    kill(workers[2]);
    kill(wait_until(|| job_with_ancestors(&editor).filter(|it| it[2] != workers[2]))[2]);
    assert_eq!(codes(&editor.diagnostics("a.ll")), ["toolchain"]);
    editor.open("b.ll", FUSION);
    assert_eq!(codes(&editor.diagnostics("b.ll")), ["dominance"]);
}

#[test]
fn an_edit_kills_the_job_and_closing_frees_the_module() {
    let project = Project::new();
    let (mut editor, workers) = busy(&project);
    editor.replace("a.ll", "instcombine", "dce");
    wait_for_the_end_of(&workers[2..]);
    assert_eq!(editor.rendered_diagnostics("a.ll"), "");
    assert!(!has_ended(workers[1]));
    editor.close("a.ll");
    wait_for_the_end_of(&workers[1..]);
}

#[test]
fn a_killed_server_leaves_no_process() {
    let project = Project::new();
    let (mut editor, _) = busy(&project);
    let all = process_tree(editor.connection.process.id());
    editor.connection.process.kill().unwrap();
    wait_for_the_end_of(&all);
}

#[test]
fn a_worker_that_never_starts_is_reported_and_a_repaired_one_is_picked_up() {
    let project = Project::new();
    let worker = project.script("worker", "echo 'libLLVM.so: no such file' >&2; exit 127");
    let mut setup = Setup::new(&project);
    setup.command.env("PASSLENS_WORKER", worker);
    let mut editor = Editor::start_with(&project, setup);
    editor.open("a.ll", &with_run_line("-passes=dce", FOLDABLE));
    assert!(
        editor
            .rendered_diagnostics("a.ll")
            .contains("libLLVM.so: no such file")
    );
    assert!(
        !editor
            .request("textDocument/definition", editor.at("a.ll", "ret i32 |%y"))
            .is_null()
    );

    project.script("worker", &format!("exec '{}'", project.llvm.worker()));
    editor.diagnostics_when("a.ll", <[_]>::is_empty);
}
