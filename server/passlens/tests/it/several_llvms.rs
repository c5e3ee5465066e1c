//! Tests which LLVM a command gets: the one that its RUN line names, or the build of its checkout.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::modules::codes;
use crate::harness::{Editor, Llvm, ProgramOutput, Project, Setup, first_line};

/// `function-attrs` marks the pointer `nocapture` in LLVM 19, and `captures(none)` in LLVM 22.
const IR: &str = "define i32 @f(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n";
const PASSES: &str = "-passes=function-attrs -S";
const OLD: &str = "nocapture";
const NEW: &str = "captures(none)";

/// A test of `program` that passes only on the LLVM that prints `expected`.
fn test_of(program: &str, expected: &str) -> String {
    format!("; RUN: {program} {PASSES} < %s | FileCheck %s\n; CHECK: {expected}\n{IR}")
}

/// A project whose default is LLVM 22, and in which no test waits for the worker of LLVM 19.
fn project() -> Project {
    Llvm::V19.worker();
    Project::new()
}

/// Makes `folder` a build of LLVM 19 whose programs create `folder/ran`. Returns its `llvm-config`.
fn build(project: &Project, folder: &str) -> PathBuf {
    fs::create_dir_all(project.path(folder).join("bin")).unwrap();
    let mark = format!(": > '{}/ran'", project.path(folder).display());
    project.script(&format!("{folder}/bin/opt"), &mark);
    let body = format!("{mark}; exec llvm-config-19 \"$@\"");
    let config = project.script(&format!("{folder}/bin/llvm-config"), &body);
    config.canonicalize().unwrap()
}

#[track_caller]
fn warning(diagnostics: &[Value]) -> &str {
    let found = Vec::from_iter(diagnostics.iter().filter(|it| it["code"] == "toolchain"));
    assert_eq!(found.len(), 1, "{diagnostics:#?}");
    found[0]["message"].as_str().unwrap()
}

fn llvm_of(editor: &mut Editor, name: &str, pipeline: Option<usize>) -> Value {
    let params = json!({"uri": editor.uri(name), "pipeline": pipeline});
    editor.request("passlens/llvm", params)
}

fn major(status: &Value) -> &str {
    &status["llvm"]["version"].as_str().unwrap()[..2]
}

#[test]
fn each_line_runs_on_the_llvm_that_it_names() {
    let project = project();
    let bindir = ProgramOutput::of(Command::new("llvm-config-19").arg("--bindir")).success();
    let lines = [
        ("opt-19", "OLD"),
        ("opt", "NEW"),
        ("opt-22", "NEW"),
        (&format!("{}/opt", bindir.trim()), "OLD"),
    ];
    let lines = lines.map(|(opt, prefix)| {
        format!("; RUN: {opt} {PASSES} < %s | FileCheck %s --check-prefix={prefix}\n")
    });
    let text = format!("{}; OLD: {OLD}\n; NEW: {NEW}\n{IR}", lines.concat());
    project.write("a.ll", &text);
    assert_eq!(project.check(&["a.ll"]), [""; 0]);
    project.write("swapped.ll", test_of("opt-19", NEW));
    assert_eq!(codes(&project.check(&["swapped.ll"])), ["check-line"]);

    let ran = project.run(&["run", "a.ll"]);
    assert_eq!(ran.stderr, "");
    assert_eq!(
        ran.success(),
        Llvm::V19.opt(&["-passes=function-attrs"], IR)
    );
}

#[test]
fn each_command_of_a_pipe_has_its_own_llvm() {
    let project = project();
    // Only LLVM 19 has this pass, and only LLVM 22 prints `captures`.
    let line = "; RUN: opt-19 -passes=polly-prepare < %s | opt-22 -passes=function-attrs -S\n";
    project.write("a.ll", format!("{line}{IR}"));
    let output = project.run(&["run", "a.ll"]).success();
    assert!(
        output.contains(NEW) && output.contains(".split"),
        "{output}"
    );
}

#[test]
fn a_line_whose_llvm_cannot_read_the_file_says_so() {
    let project = project();
    let lines = "; RUN: opt -passes=verify %s\n; RUN: opt-19 -passes=verify %s\n";
    project.write("a.ll", format!("{lines}declare void @f(ptr {NEW})\n"));
    let diagnostics = project.check(&["a.ll"]);
    assert_eq!(codes(&diagnostics), ["syntax"]);
    assert_eq!(diagnostics[0]["range"]["start"]["line"], 1);
    assert!(first_line(&diagnostics[0], "message").contains("LLVM 19"));
}

#[test]
fn another_llvm_stands_in_only_with_a_warning_that_gives_the_cause() {
    let project = project();
    build(&project, "partial");
    fs::remove_file(project.path("partial/bin/llvm-config")).unwrap();
    fs::create_dir(project.path("on-path")).unwrap();
    project.script("on-path/opt-7", "exit 1");
    project.script("on-path/llvm-config-7", "echo 7.0.1");
    let path = format!(
        "{}:{}",
        project.path("on-path").display(),
        std::env::var("PATH").unwrap()
    );
    for (program, cause) in [
        ("opt-99", "no `opt-99` on PATH"),
        ("/no/such/bin/opt", "no such file"),
        ("partial/bin/opt", "ninja llvm-config"),
        ("opt-7", "7.0.1"),
    ] {
        project.write("a.ll", test_of(program, NEW));
        let mut check = project.command();
        let ran = ProgramOutput::of(
            check
                .args(["check", "--format", "json", "a.ll"])
                .env("PATH", &path),
        );
        let diagnostics = ran.json_lines();
        assert_eq!(
            (ran.status, codes(&diagnostics)),
            (Some(0), vec!["toolchain"])
        );
        let message = warning(&diagnostics);
        assert!(
            message.contains("from LLVM 22") && message.contains(cause),
            "{message}"
        );
    }
    assert!(!project.path("partial/ran").exists());
}

#[test]
fn the_command_line_names_the_flag_that_selects_a_build() {
    let project = project();
    let config = build(&project, "my build");
    let opt = format!("'{}'", config.with_file_name("opt").display());
    project.write("a.ll", test_of(&opt, OLD));
    let flag = format!("--llvm-config '{}'", config.display());
    let diagnostics = project.check(&["a.ll"]);
    assert_eq!(codes(&diagnostics), ["toolchain", "check-line"]);
    assert!(warning(&diagnostics).contains(&flag));
    for command in ["run", "trace"] {
        let ran = project.run(&[command, "a.ll"]);
        assert!(
            ran.stderr.contains("from LLVM 22") && ran.stderr.contains(&flag),
            "{ran:#?}"
        );
    }
    assert!(!project.path("my build/ran").exists());

    let chosen = ["a.ll", "--llvm-config", "my build/bin/llvm-config"];
    assert_eq!(project.check(&chosen), [""; 0]);
}

#[test]
fn a_link_to_a_known_opt_does_not_get_its_neighbour_run() {
    let project = project();
    let config = build(&project, "build");
    fs::rename(&config, config.with_file_name("llvm-config-19")).unwrap();
    let real = Llvm::V19.tool("opt");
    std::os::unix::fs::symlink(real.get_program(), config.with_file_name("opt-19")).unwrap();
    project.write("a.ll", test_of("%S/build/bin/opt-19", OLD));
    assert_eq!(project.check(&["a.ll"]), [""; 0]);
    assert!(!project.path("build/ran").exists());
}

#[test]
fn each_build_of_a_checkout_is_offered_once() {
    let project = project();
    let sources = project.write("src/llvm/CMakeLists.txt", "");
    let builds = ["src/build", "src/llvm/out", "src/builds/debug", "beside"];
    let configs = builds.map(|it| build(&project, it));
    let home = sources.parent().unwrap().display();
    project.write(
        "beside/CMakeCache.txt",
        format!("CMAKE_HOME_DIRECTORY:INTERNAL={home}\n"),
    );
    let unrelated = build(&project, "unrelated");
    let text = format!("; RUN: opt -passes=verify %s\n{}", test_of("opt", OLD));
    project.write("src/clang/test/a.ll", &text);
    project.write("src/llvm/test/plain.ll", IR);
    for file in ["src/clang/test/a.ll", "src/llvm/test/plain.ll"] {
        let diagnostics = project.check(&[file]);
        let has = |config: &PathBuf| warning(&diagnostics).contains(config.to_str().unwrap());
        assert!(
            configs.iter().all(has) && !has(&unrelated),
            "{diagnostics:#?}"
        );
    }
    assert!(
        builds
            .iter()
            .all(|it| !project.path(it).join("ran").exists())
    );

    let chosen = ["src", "--llvm-config", "beside/bin/llvm-config"];
    assert_eq!(project.check(&chosen), [""; 0]);
    project.write("outside.ll", test_of("opt", NEW));
    assert_eq!(project.check(&["outside.ll"]), [""; 0]);
}

#[test]
fn one_click_allows_the_build_of_a_checkout_for_good() {
    let project = project();
    project.write("src/llvm/CMakeLists.txt", "");
    build(&project, "src/build");
    let (name, text) = ("src/llvm/test/a.ll", test_of("opt", OLD));
    let mut editor = Editor::start(&project);
    editor.open(name, &text);
    assert_eq!(
        codes(&editor.diagnostics(name)),
        ["toolchain", "check-line"]
    );
    let question = editor.next("window/showMessageRequest");
    assert!(
        question["message"].to_string().contains("src/build"),
        "{question}"
    );
    let status = llvm_of(&mut editor, name, None);
    assert!(
        major(&status) == "22" && status["fallback"].is_string(),
        "{status}"
    );
    assert!(!project.path("src/build/ran").exists());

    let actions = editor.actions(name, "opt");
    assert!(
        actions.iter().all(|it| it["isPreferred"] != true),
        "{actions:#?}"
    );
    editor.run_action(name, "opt", "Use the LLVM in");
    editor.diagnostics_when(name, <[Value]>::is_empty);
    editor.open("outside.ll", &test_of("opt", NEW));
    assert_eq!(editor.diagnostics("outside.ll"), [""; 0]);

    let mut restarted = Editor::start(&project);
    restarted.open(name, &text);
    assert_eq!(restarted.diagnostics(name), [""; 0]);
    assert_eq!(major(&llvm_of(&mut restarted, name, None)), "19");
    restarted.run_action(name, "opt", "Stop using the LLVM in");
    let diagnostics = restarted.diagnostics_when(name, |it| !it.is_empty());
    assert_eq!(codes(&diagnostics), ["toolchain", "check-line"]);
    assert_eq!(diagnostics[0]["severity"], 3);
    assert_eq!(restarted.drain("window/showMessageRequest"), [""; 0]);
}

#[test]
fn a_build_that_appears_later_is_offered_and_taken_by_the_answer() {
    let project = project();
    let mut editor = Editor::start(&project);
    editor.choice = Some("Use This LLVM");
    editor.open("a.ll", &test_of("build/bin/opt", OLD));
    assert!(warning(&editor.diagnostics("a.ll")).contains("no such file"));
    build(&project, "build");
    editor.diagnostics_when("a.ll", <[Value]>::is_empty);
}

#[test]
fn restricted_mode_allows_no_llvm() {
    let project = project();
    build(&project, "build");
    let mut editor = Editor::with_options(&project, json!({"trusted": false}));
    editor.choice = Some("Use This LLVM");
    editor.open("a.ll", &test_of("build/bin/opt", OLD));
    editor.run_action("a.ll", "build/bin/opt", "Use the LLVM in");
    let message = editor.next("window/showMessage")["message"].to_string();
    assert!(message.contains("trusted"), "{message}");
    assert_eq!(editor.drain("window/showMessageRequest"), [""; 0]);
    assert!(!project.path("build/ran").exists());
}

#[test]
fn a_damaged_file_of_answers_is_not_overwritten() {
    let project = project();
    build(&project, "build");
    let damaged = "{\"/a/bin/llvm-config\": true,}";
    project.write("configuration/passlens/llvms.json", damaged);
    let mut setup = Setup::new(&project);
    (setup.command).env("XDG_CONFIG_HOME", project.path("configuration"));
    let mut editor = Editor::start_with(&project, setup);
    editor.open("a.ll", &test_of("build/bin/opt", OLD));
    editor.run_action("a.ll", "build/bin/opt", "Use the LLVM in");
    let message = editor.next("window/showMessage")["message"].to_string();
    assert!(message.contains("is not valid"), "{message}");
    editor.diagnostics_when("a.ll", <[Value]>::is_empty);
    assert_eq!(project.read("configuration/passlens/llvms.json"), damaged);
}

#[test]
fn the_editor_features_of_a_line_come_from_its_llvm() {
    let project = project();
    let mut editor = Editor::start(&project);
    let lines = "; RUN: opt -passes=polly-custom %s\n; RUN: opt-19 -passes=function-attrs,polly-prepare %s\n";
    editor.open("a.ll", &format!("{lines}{IR}"));
    editor.diagnostics("a.ll");
    assert_eq!(major(&llvm_of(&mut editor, "a.ll", Some(0))), "22");
    assert_eq!(major(&llvm_of(&mut editor, "a.ll", Some(1))), "19");
    let mut completions = |pattern| {
        let at = editor.at("a.ll", pattern);
        editor.request("textDocument/completion", at).to_string()
    };
    let (new, old) = (completions("polly-|custom"), completions("polly-|prepare"));
    assert!(new.contains("polly-custom") && !new.contains("polly-prepare"));
    assert!(old.contains("polly-prepare") && !old.contains("polly-custom"));

    editor.replace("a.ll", ",polly-prepare", "");
    editor.click_lens("a.ll", "Apply function-attrs");
    assert!(editor.text("a.ll").contains(OLD), "{}", editor.text("a.ll"));
}

#[test]
fn a_plugin_is_loaded_only_into_the_llvm_that_it_fits() {
    let project = project();
    let plugin = Llvm::V22.sample_plugin();
    project.write("plain.ll", test_of("opt-19", OLD));
    assert_eq!(project.check(&["plain.ll", "--plugin", &plugin]), [""; 0]);

    project.write("a.ll", format!("; RUN: opt-19 -passes=bad-report %s\n{IR}"));
    let diagnostics = project.check(&["a.ll", "--plugin", &plugin]);
    assert!(warning(&diagnostics).contains("without the plugin"));

    let lines = "; RUN: opt-19 -passes=bad-report %s\n; RUN: opt -passes=bad-report %s\n";
    project.write("both.ll", format!("{lines}{IR}"));
    let old = Llvm::V19.sample_plugin();
    let mut diagnostics = project.check(&["both.ll", "--plugin", &old, "--plugin", &plugin]);
    // The default LLVM is not asked to load the plugin of a file that never uses it.
    diagnostics.extend(project.check(&["a.ll", "--plugin", &old]));
    let is_about_set_up = |it: &&str| matches!(*it, "toolchain" | "pipeline" | "unsupported");
    assert!(
        !codes(&diagnostics).iter().any(is_about_set_up),
        "{diagnostics:#?}"
    );
}

/// The plugin is no library, so an attempt to load it would show as a `toolchain` error.
#[test]
fn the_plugin_of_a_line_is_not_loaded_into_the_llvm_that_stands_in() {
    let project = project();
    build(&project, "build");
    project.write("plugin.so", "not a library");
    let mut editor = Editor::start(&project);
    editor.choice = Some("Allow");
    editor.open(
        "a.ll",
        &test_of("build/bin/opt -load-pass-plugin=%S/plugin.so", OLD),
    );
    let diagnostics = editor.diagnostics_when("a.ll", |it| !codes(it).contains(&"untrusted"));
    assert!(
        codes(&diagnostics).contains(&"unsupported"),
        "{diagnostics:#?}"
    );
    assert!(
        diagnostics.iter().all(|it| it["severity"] != 1),
        "{diagnostics:#?}"
    );
}

#[test]
fn a_reduced_case_names_the_llvm_that_it_fails_on() {
    let project = project();
    project.write("a.ll", test_of("opt-19", OLD));
    let test = format!("! grep -q {OLD} $1");
    let reduced = project
        .run(&["reduce", "a.ll", "--test", &test, "-o", "-"])
        .success();
    assert!(
        reduced.starts_with("; RUN: opt-19 ") && reduced.contains("LLVM 19"),
        "{reduced}"
    );
}
