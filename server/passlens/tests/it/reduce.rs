//! Tests `passlens reduce` and its code action, by running `check` and `opt` on what they write.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Editor, Llvm, ProgramOutput, Project, repository};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

/// Returns a case without its RUN line, among unrelated functions.
fn padded(case: &str) -> String {
    let path = repository(&format!("server/passlens/tests/cases/{case}.ll"));
    let text = std::fs::read_to_string(path).unwrap();
    format!("{}{TWO_FUNCTIONS}{LOOP}", text.split_once('\n').unwrap().1)
}

fn first_error(project: &Project, arguments: &[&str]) -> (Value, Value) {
    let diagnostics = project.check(arguments);
    let error = diagnostics.iter().find(|it| it["severity"] == "error");
    let error = error.expect("there is no error");
    (error["code"].clone(), error["pass"].clone())
}

/// Reduces `text`, sees that the first error is the same, and returns the result.
#[track_caller]
fn reduce(project: &Project, text: &str, options: &[&str]) -> String {
    project.write("big.ll", text);
    let run = [&["reduce", "big.ll", "-o", "out/small.ll"], options].concat();
    project.write("out/small.ll", "");
    assert_eq!(project.run(&run).success(), "");
    assert_eq!(
        first_error(project, &[&["out/small.ll"], options].concat()),
        first_error(project, &[&["big.ll"], options].concat())
    );
    let small = project.read("out/small.ll");
    // Lines that show the fault in `opt` follow the heading.
    let (own, _) = small.split_once("; With LLVM").unwrap();
    assert_eq!(own.matches("RUN:").count(), 1, "{small}");
    assert_eq!(small.matches("define ").count(), 1, "{small}");
    small
}

fn run_line(text: &str) -> &str {
    text.lines().next().unwrap()
}

/// Whether each RUN line succeeds under the real `opt`.
fn run_in_shell(project: &Project, text: &str) -> Vec<bool> {
    let opt = project.llvm.tool("opt").get_program().display().to_string();
    project.write("shown.ll", text);
    let commands = text.lines().filter_map(|it| it.strip_prefix("; RUN: "));
    let succeeds = |command: &str| {
        let command = command.replace("%s", "shown.ll").replace("%t", "printed");
        let script = format!("opt() {{ {opt} \"$@\"; }}; {command}");
        let mut shell = project.program("bash");
        shell.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        ProgramOutput::of(shell.args(["-o", "pipefail", "-c", &script])).status == Some(0)
    };
    commands.map(succeeds).collect()
}

#[test]
fn a_wrongly_preserved_analysis_gets_run_lines_that_fail_in_opt_until_the_pass_is_fixed() {
    let project = Project::new();
    let plugin = project.llvm.sample_plugin();
    for passes in [
        "require<domtree>,bad-domtree",
        "require<postdomtree>,bad-postdomtree",
    ] {
        let text = with_run_line(&format!("-passes='{passes}'"), LOOP);
        let small = reduce(&project, &text, &["--plugin", &plugin]);
        assert_eq!(
            run_in_shell(&project, &small).last(),
            Some(&false),
            "{small}"
        );
        let mended = small.replace("bad-", "good-");
        assert!(!run_in_shell(&project, &mended).contains(&false), "{small}");
    }
}

#[test]
fn a_crash_keeps_its_pass_and_still_crashes_opt() {
    let project = Project::new();
    let arguments = "-passes='globaldce,function(mem2reg,fix-irreducible,gvn)' -verify-each";
    let ir = padded("crash-fix-irreducible-switch");
    let small = reduce(&project, &with_run_line(arguments, &ir), &[]);
    assert_eq!(run_line(&small), "; RUN: opt -passes=fix-irreducible -S %s");
    let mut opt = project.llvm.tool("opt");
    opt.args(["-passes=fix-irreducible", "-S"]);
    opt.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    assert_eq!(
        ProgramOutput::of(opt.arg(project.path("out/small.ll"))).status,
        None
    );
}

#[test]
fn a_stale_analysis_keeps_the_pass_that_computes_it_and_loses_its_victim() {
    let passes = "-passes='function(require<domtree>,verify),extract-blocks,function(instcombine)'";
    let sound = with_run_line("-passes=verify", "");
    let text = sound + &with_run_line(passes, &padded("stale-domtree-extract-blocks"));
    for llvm in Llvm::ALL {
        let project = Project::with(llvm);
        let small = reduce(&project, &text, &[]);
        assert_eq!(
            run_line(&small),
            "; RUN: opt -passes='function(require<domtree>),extract-blocks' -S %s"
        );
        assert_eq!(
            run_in_shell(&project, &small).last(),
            Some(&false),
            "{small}"
        );
    }
}

#[test]
fn a_default_pipeline_is_taken_apart() {
    // The flag puts both passes inside `default<O1>`, and neither is at fault alone.
    let inside = "function(loop(require<ddg>),loop(loop-unroll-full))";
    let arguments = format!("-passes='default<O1>' -passes-ep-pipeline-start='{inside}'");
    let text = with_run_line(&arguments, &padded("stale-ddg-unroll"));
    assert_eq!(
        run_line(&reduce(&Project::new(), &text, &[])),
        "; RUN: opt -passes='loop(require<ddg>),loop-unroll-full' -S %s"
    );
}

#[test]
fn a_plugins_hang_is_reduced_and_the_run_line_loads_the_plugin() {
    let project = Project::new();
    let plugin = project.llvm.sample_plugin();
    let text = with_run_line(
        "-passes=sroa,sample-hang,dce",
        "define void @f() { ret void }",
    );
    let small = reduce(&project, &text, &["--timeout", "2", "--plugin", &plugin]);
    let expected = format!("; RUN: opt -load-pass-plugin={plugin} -passes=sample-hang -S %s");
    assert_eq!(run_line(&small), expected);
}

#[test]
fn with_a_test_the_input_stays_good_and_the_output_bad() {
    let project = Project::new();
    let ir = format!(
        "{LOOP}{}",
        TWO_FUNCTIONS.replace("add i32 %v, 0", "mul i32 %v, 8")
    );
    project.write("big.ll", with_run_line("-passes='default<O2>'", &ir));
    let small = project.run(&["reduce", "big.ll", "--test", "! grep -q shl"]);
    let small = small.success();
    assert_eq!(run_line(&small), "; RUN: opt -passes=instcombine -S %s");
    assert!(!project.llvm.opt(&[], &small).contains("shl"), "{small}");
    assert!(
        project
            .llvm
            .opt(&["-passes=instcombine"], &small)
            .contains("shl")
    );
    assert!(small.lines().count() < 10, "{small}");
}

#[test]
fn without_a_pass_at_fault_nothing_is_written() {
    let project = Project::new();
    project.write("out.ll", "precious");
    for (ir, cause) in [
        (TWO_FUNCTIONS, "there is no error"),
        (
            "define i32 @f() {\n  ret i32 %nothing\n}",
            "no pass is at fault",
        ),
    ] {
        project.write("a.ll", with_run_line("-passes=sroa", ir));
        let ran = project.run(&["reduce", "a.ll", "-o", "out.ll"]);
        assert_eq!(ran.status, Some(2));
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
        assert_eq!(project.read("out.ll"), "precious");
    }
}

#[test]
fn an_interruption_keeps_the_best_case_so_far_and_no_other_file() {
    let project = Project::new();
    let ir = padded("hang-instcombine-freeze-invoke");
    project.write("a.ll", with_run_line("-passes=instcombine", &ir));
    let temporary = project.write("tmp/keep", "").with_file_name("");
    let mut reduce = project.command();
    reduce.args(["reduce", "a.ll", "-o", "out.ll", "--timeout", "2"]);
    reduce.env("TMPDIR", &temporary).stderr(Stdio::piped());
    let mut child = reduce.spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|it| it.unwrap().starts_with("shrinking the IR")));
    ProgramOutput::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]))
        .success();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let best = project.read("out.ll");
    assert_eq!(run_line(&best), "; RUN: opt -passes=instcombine -S %s");
    assert_eq!(best.matches("define ").count(), 1, "{best}");
    assert_eq!(temporary.read_dir().unwrap().count(), 1);
}

#[test]
fn the_code_action_writes_a_new_file_from_the_unsaved_buffer() {
    let project = Project::new();
    project.write("a.reduced.ll", "precious");
    let mut editor = Editor::start(&project);
    let text = with_run_line("-passes=verify,loop-fusion", &padded("dom-fusion-exit-phi"));
    editor.open("a.ll", &text);
    editor.run_action("a.ll", "loop-f|usion", "Reduce to");
    let told = editor.drain("window/showMessage");
    assert!(format!("{told:?}").contains("a.reduced-2.ll"), "{told:?}");
    assert_eq!(project.read("a.reduced.ll"), "precious");
    let error = first_error(&project, &["a.reduced-2.ll"]);
    assert_eq!(error, ("dominance".into(), "loop-fusion".into()));
    assert_eq!(project.read("a.reduced-2.ll").matches("define ").count(), 1);
}

#[test]
fn the_code_action_shows_progress_and_keeps_its_best_case_when_cancelled() {
    let project = Project::new();
    let mut editor = Editor::with_options(&project, json!({"timeout": 2}));
    let ir = padded("hang-instcombine-freeze-invoke");
    editor.open("a.ll", &with_run_line("-passes=instcombine", &ir));
    let actions = editor.actions("a.ll", "inst|combine");
    let mut commands = actions.iter().map(|it| &it["command"]);
    let reduce = commands.find(|it| it["command"] == "passlens.reduce");
    let id = editor.send("workspace/executeCommand", reduce.unwrap().clone());

    let begin = editor.wait_for(|it| it["params"]["value"]["title"] == "Reducing");
    let token = &begin["params"]["token"];
    editor.wait_for(|it| {
        let message = it["params"]["value"]["message"].to_string();
        it["params"]["token"] == *token && message.contains("shrinking the IR")
    });
    editor.notify("window/workDoneProgress/cancel", json!({"token": token}));
    editor.response(id);
    let told = editor.drain("window/showMessage");
    assert!(format!("{told:?}").contains("so far"), "{told:?}");
    assert_eq!(project.read("a.reduced.ll").matches("define ").count(), 1);
}
