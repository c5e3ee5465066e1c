//! Tests `passlens debug` under real gdb, and the links from a crash to its source.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::{Editor, ProgramOutput, Project, Setup};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

/// Returns all that gdb and the worker print. gdb quits at the end of its empty input.
fn debug(project: &Project, passes: &str, options: &[&str], commands: &[&str]) -> String {
    project.write("a.ll", with_run_line(passes, TWO_FUNCTIONS));
    let mut passlens = project.command();
    passlens
        .args(["debug", "a.ll", "--debugger", "gdb"])
        .args(options);
    passlens.args(["--plugin", &project.llvm.sample_plugin()]);
    passlens.args(commands.iter().flat_map(|it| ["--ex", it]));
    let ran = ProgramOutput::of(passlens.stdin(Stdio::null()).env_remove("DEBUGINFOD_URLS"));
    assert_eq!(ran.status, Some(0), "{ran:#?}");
    ran.stderr + &ran.stdout
}

#[test]
fn gdb_stops_before_a_plugins_pass_and_reads_the_functions_name() {
    let printed = debug(
        &Project::new(),
        "-passes=sroa,good-report",
        &["--pass", "good-report", "--function", "plain"],
        &[
            r#"printf "<%s on %s>\n", (char *)passlens_pass, (char *)passlens_unit"#,
            "continue",
            "bt 1",
        ],
    );
    assert!(printed.contains("<good-report on plain>"), "{printed}");
    let frame = printed.lines().find(|it| it.starts_with("#0 "));
    let is_in_pass = |it: &str| it.contains("sample::Commute<true>::run(");
    assert!(frame.is_some_and(is_in_pass), "{printed}");
}

#[test]
fn the_run_at_fault_is_the_default_and_has_the_earlier_passes_behind_it() {
    let commands = ["call (void)passlens_print_unit()", "delete", "continue"];
    let printed = debug(&Project::new(), "-passes=sroa,sample-crash", &[], &commands);
    assert!(
        printed.contains("stopped before sample-crash on slot"),
        "{printed}"
    );
    assert!(printed.contains("%sum = add i32 %x, 0"), "{printed}");
    assert!(printed.contains("Program received signal SIG"), "{printed}");
}

#[test]
fn a_run_that_does_not_exist_is_refused() {
    let project = Project::new();
    project.write("a.ll", with_run_line("-passes=sroa", TWO_FUNCTIONS));
    for (options, cause) in [
        (&[][..], "no pass is at fault"),
        (&["--pass", "gvn"], "no run of `gvn`"),
        (&["--run", "99"], "run 99 does not exist"),
    ] {
        let ran = project.run(&[&["debug", "a.ll"], options].concat());
        assert_eq!(ran.status, Some(2));
        assert!(ran.stderr.contains(cause), "{ran:#?}");
    }
}

#[test]
fn the_editor_is_given_a_program_that_stops_at_the_run() {
    let project = Project::new();
    let mut setup = Setup::new(&project);
    setup.capabilities["experimental"]["passlens"]["debug"] = json!(true);
    let mut editor = Editor::start_with(&project, setup);
    editor.open("a.ll", &with_run_line("-passes='function(dce,sroa)'", LOOP));
    let arguments = json!([{"uri": editor.uri("a.ll"), "pipeline": 0, "run": 2}]);
    let command = json!({"command": "passlens.debugRun", "arguments": arguments});
    editor.request("workspace/executeCommand", command);
    let launch = editor.next("passlens/debug");
    assert_eq!(launch["name"], "sroa on @fill");

    let words: Vec<String> = serde_json::from_value(launch["commandLine"].clone()).unwrap();
    let ran = ProgramOutput::of(
        Command::new(&words[0])
            .args(&words[1..])
            .stdin(Stdio::null()),
    );
    assert!(
        ran.stderr.contains("stopped before sroa on fill"),
        "{ran:#?}"
    );
    assert!(ran.stdout.contains("passlens_before_pass"), "{ran:#?}");
}

#[test]
fn a_crash_leads_to_the_line_of_the_plugins_source() {
    let project = Project::new();
    project.write("a.ll", with_run_line("-passes=sample-crash", TWO_FUNCTIONS));
    let diagnostics = project.check(&["a.ll", "--plugin", &project.llvm.sample_plugin()]);
    let mut related = diagnostics[0]["related"].as_array().unwrap().iter();
    let frame = related.find(|it| it["file"].as_str().unwrap().ends_with("/FailingPasses.h"));
    let frame = frame.unwrap_or_else(|| panic!("{diagnostics:#?}"));
    let line = frame["range"]["start"]["line"].as_u64().unwrap() + 1;
    assert!(project.path(frame["file"].as_str().unwrap()).is_file());
    let message = diagnostics[0]["message"].as_str().unwrap();
    assert!(
        message.contains(&format!("FailingPasses.h:{line})")),
        "{message}"
    );
}
