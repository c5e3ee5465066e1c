//! Tests `passlens bisect` and its editor command.

use std::process::Command;

use serde_json::json;

use crate::harness::{Editor, Llvm, ProgramOutput, Project, repository};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

fn bisect(project: &Project, arguments: &str, options: &[&str]) -> ProgramOutput {
    let ir = format!("{LOOP}{TWO_FUNCTIONS}");
    project.write("a.ll", with_run_line(arguments, &ir));
    project.run(&[&["bisect", "a.ll"], options].concat())
}

#[track_caller]
fn headline(ran: &ProgramOutput) -> &str {
    assert_eq!(ran.status, Some(1), "{ran:#?}");
    ran.stdout.lines().next().unwrap()
}

#[test]
fn the_sample_names_its_pass_and_the_opt_command_stops_right_there() {
    for llvm in Llvm::ALL {
        let (project, plugin) = (Project::with(llvm), llvm.sample_plugin());
        let sample = std::fs::read_to_string(repository("samples/plugin/miscompile.ll")).unwrap();
        project.write("a.ll", sample.replace("%S/build/sample-passes.so", &plugin));
        let lli = llvm.tool("lli").get_program().to_str().unwrap().to_owned();
        let ran = project.run(&["bisect", "a.ll", "--test", &lli, "--plugin", &plugin]);
        let blame = "after `bad-divide` (in `default<O2>`) on @halve: exit status 1";
        assert!(headline(&ran).ends_with(blame), "{ran:#?}");
        assert!(
            ran.stdout.contains("\n-  %half = sdiv i32 %n, 2\n+"),
            "{ran:#?}"
        );

        let command = ran
            .stdout
            .lines()
            .find(|it| it.contains("-opt-bisect-limit="));
        let (command, limit) = command.unwrap().trim().rsplit_once('=').unwrap();
        let arguments = command.split_once(' ').unwrap().1;
        let opt = llvm.tool("opt").get_program().to_str().unwrap().to_owned();
        let status = |limit: u32| {
            let script = format!("{opt} {arguments}={limit} | {lli}");
            let mut shell = Command::new("sh");
            ProgramOutput::of(shell.args(["-c", &script]).current_dir(project.path(""))).status
        };
        let limit: u32 = limit.parse().unwrap();
        assert_eq!([status(limit - 1), status(limit)], [Some(0), Some(1)]);
    }
}

#[test]
fn a_pass_that_an_adaptor_adds_can_be_the_culprit() {
    let test = ["--test", "! grep -q preheader"];
    assert_eq!(
        headline(&bisect(
            &Project::new(),
            "-passes='sroa,loop(indvars)'",
            &test
        )),
        "`! grep -q preheader` first fails after `loop-simplify` (which `loop(…)` adds) on @fill: \
         exit status 1"
    );
}

#[test]
fn a_pass_that_the_legacy_manager_adds_can_be_the_culprit() {
    let ran = bisect(
        &Project::new(),
        "-loop-reduce",
        &["--test", "! grep -q preheader"],
    );
    assert!(
        headline(&ran).contains("after `loop-simplify` on @fill"),
        "{ran:#?}"
    );
}

#[test]
fn a_linear_search_finds_what_a_later_pass_hides() {
    let (project, passes) = (Project::new(), "-passes=mem2reg,reg2mem");
    let test = ["--test", "grep -q alloca", "--linear"];
    let ran = bisect(&project, passes, &test[..2]);
    assert_eq!(
        ran.success(),
        "`grep -q alloca` passes on the pipeline's output.\n"
    );

    project.write("a.ll", with_run_line(passes, TWO_FUNCTIONS));
    let ran = project.run(&[&["bisect", "a.ll"], &test[..]].concat());
    assert!(
        headline(&ran).contains("after `mem2reg` on @slot"),
        "{ran:#?}"
    );
}

#[test]
fn the_path_goes_where_the_command_asks_for_it() {
    let project = Project::new();
    for placeholder in ["$1", "{}", "%s"] {
        let test = format!("cat {placeholder} | grep -q alloca");
        let ran = bisect(&project, "-passes=dce,sroa", &["--test", &test]);
        assert!(headline(&ran).contains("after `sroa` on @slot"), "{ran:#?}");
        let shown = ran
            .stderr
            .lines()
            .find(|it| it.starts_with("Each test runs: cat /"));
        assert!(shown.unwrap().ends_with("/step.ll | grep -q alloca"));
    }
    let ran = bisect(
        &project,
        "-passes=sroa",
        &["--test", "cat | grep -q define"],
    );
    assert!(
        ran.status == Some(2) && ran.stderr.contains("Write $1"),
        "{ran:#?}"
    );
}

#[test]
fn a_test_that_never_ends_has_failed() {
    let test = r#"f() { grep -q alloca "$1" || sleep 600; }; f"#;
    let ran = bisect(
        &Project::new(),
        "-passes=sroa",
        &["--test", test, "--timeout", "5"],
    );
    let blame = "after `sroa` on @slot: it did not end in time";
    assert!(headline(&ran).ends_with(blame), "{ran:#?}");
}

#[test]
fn a_test_that_fails_on_the_input_blames_no_pass() {
    for (test, cause) in [("false", "exit status 1"), ("no-such-program", "not found")] {
        let ran = bisect(&Project::new(), "-passes=sroa", &["--test", test]);
        assert_eq!((ran.status, &*ran.stdout), (Some(2), ""));
        assert!(
            ran.stderr.contains("already fails on the input"),
            "{ran:#?}"
        );
        assert!(ran.stderr.contains(cause), "{ran:#?}");
    }
}

#[test]
fn the_editor_shows_the_diff_and_offers_the_command() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &with_run_line("-passes=dce,sroa", TWO_FUNCTIONS));
    let actions = editor.actions("a.ll", "sr|oa");
    let mut commands = actions.iter().map(|it| it["command"].clone());
    let mut command = commands
        .find(|it| it["command"] == "passlens.bisect")
        .unwrap();
    assert_eq!(command["arguments"][0]["test"], json!(null));

    command["arguments"][0]["test"] = json!("grep -q alloca");
    editor.choice = Some("Copy opt command");
    editor.request("workspace/executeCommand", command);
    assert_eq!(editor.next("passlens/showDiff")["title"], "sroa on @slot");
    let copied = editor.next("passlens/copy")["text"].to_string();
    assert!(copied.ends_with("a.ll -opt-bisect-limit=2\""), "{copied}");
}

#[test]
fn an_untrusted_workspace_runs_no_command() {
    let project = Project::new();
    let mut editor = Editor::with_options(&project, json!({"trusted": false}));
    editor.open("a.ll", &with_run_line("-passes=sroa", TWO_FUNCTIONS));
    let arguments = json!([{"uri": editor.uri("a.ll"), "test": "touch ran"}]);
    let command = json!({"command": "passlens.bisect", "arguments": arguments});
    editor.request("workspace/executeCommand", command);
    assert!(
        editor.next("window/showMessage")["message"]
            .to_string()
            .contains("trusted")
    );
    assert!(!project.path("ran").exists());
}
