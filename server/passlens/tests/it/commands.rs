//! Tests the output and the exit status of `check`, `run`, `trace` and `doctor`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use expect_test::expect;
use serde_json::json;

use crate::harness::modules::{FOLDABLE, FUSION, codes, with_run_line};
use crate::harness::{Llvm, ProgramOutput, Project};

#[test]
fn run_prints_what_opt_prints() {
    for llvm in Llvm::ALL {
        let project = Project::with(llvm);
        project.write("a.ll", FUSION);
        let flags = ["-mtriple=x86_64-linux-gnu", "-unroll-threshold=1"];
        let ours =
            project.run(&[&["run", "a.ll", "--passes=default<O2>", "--"], &flags[..]].concat());
        let mut opt = llvm.tool("opt");
        opt.current_dir(project.path(""))
            .args(["-S", "-O2", "a.ll"]);
        assert_eq!(ours.success(), ProgramOutput::of(opt.args(flags)).success());
    }
}

#[test]
fn run_follows_the_first_pipe_to_its_end() {
    let project = Project::new();
    let lines = "; RUN: opt -passes=instcombine < %s | opt -passes=function-attrs -S\n\
                 ; RUN: opt -passes=no-such-pass %s\n";
    project.write("a.ll", format!("{lines}{FOLDABLE}"));
    let expected = (project.llvm).opt(&["-passes=function(instcombine),function-attrs"], FOLDABLE);
    assert_eq!(project.run(&["run", "a.ll"]).success(), expected);
}

#[test]
fn a_failure_leaves_the_output_file_as_it_was() {
    let project = Project::new();
    project.write("a.ll", FUSION);
    project.write("out.ll", "precious");
    let ran = project.run(&["run", "a.ll", "-o", "out.ll"]);
    assert_eq!((ran.status, &*ran.stdout), (Some(1), ""));
    assert!(
        ran.stderr.contains("`loop-fusion` broke dominance"),
        "{ran:#?}"
    );
    assert_eq!(project.read("out.ll"), "precious");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 2);
}

#[test]
fn the_output_file_is_replaced_behind_its_link_and_keeps_its_mode() {
    let project = Project::new();
    let file = project.write("a.ll", with_run_line("-passes=instcombine", FOLDABLE));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a.ll", project.path("link.ll")).unwrap();
    let expected = project.run(&["run", "a.ll"]).success();
    project.run(&["run", "a.ll", "-o", "link.ll"]).success();
    assert_eq!(project.read("a.ll"), expected);
    assert!(project.path("link.ll").is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn check_shows_the_source_of_each_place() {
    let project = Project::new();
    project.write("a.ll", FUSION);
    let ran = project.run(&["check", "a.ll"]);
    assert_eq!(ran.status, Some(1));
    for part in [
        "error[dominance]",
        "a.ll:1:21",
        "^^^^^^^^^^^",
        "%result = phi i32",
    ] {
        assert!(ran.stdout.contains(part), "no {part} in {}", ran.stdout);
    }
    assert_eq!(
        ran.stderr.lines().last(),
        Some("Checked 1 file: 1 error, no warnings.")
    );
}

#[test]
fn a_reader_that_leaves_does_not_change_the_status() {
    let project = Project::new();
    project.write("tests/a.ll", "; RUN: sed s/a/b/ %s | opt -passes=dce\n");
    project.write("tests/b.ll", FUSION);
    project.write("a.pipeline", "function( dce )");
    for (arguments, status) in [
        (&["check", "tests"][..], 1),
        (&["check", "tests", "--format=json"], 1),
        (&["check", "tests/a.ll"], 0),
        (&["trace", "tests/b.ll"], 1),
        (&["fmt", "--check", "a.pipeline"], 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut passlens = project.command();
        passlens.stdout(writer.try_clone().unwrap()).stderr(writer);
        let ended = passlens.args(arguments).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments:?}");
    }
}

/// Returns the last two lines of the human output of `check`.
fn summary(ran: &ProgramOutput) -> Vec<&str> {
    let lines = Vec::from_iter(ran.stderr.lines());
    lines[lines.len() - 2..].to_vec()
}

#[test]
fn the_summary_counts_the_commands_that_ran_and_those_that_did_not() {
    let project = Project::new();
    let lines = "; RUN: sed s/a/b/ %s | opt -passes=dce\n; RUN: lli %s\n";
    project.write("tests/a.ll", format!("{lines}{FOLDABLE}"));
    assert_eq!(
        summary(&project.run(&["check", "tests"])),
        [
            "0 commands ran, and 2 did not.",
            "Checked only the text of 1 file."
        ]
    );
    let piped = "; RUN: opt -passes=dce %s | opt -passes=sroa -S\n";
    project.write("tests/b.ll", format!("{piped}{FOLDABLE}"));
    assert_eq!(
        summary(&project.run(&["check", "tests"])),
        [
            "2 commands ran, and 2 did not.",
            "Checked 2 files: no errors, no warnings."
        ]
    );
}

#[test]
fn what_cannot_be_read_is_reported_and_the_rest_is_checked() {
    let project = Project::new();
    project.write("tests/z.ll", FUSION);
    symlink("nowhere", project.path("tests/lost.ll")).unwrap();
    // Unlike permissions, a path that is too long stops root too.
    let deep = format!("{}/", "d".repeat(200)).repeat(25);
    ProgramOutput::of(
        project
            .program("mkdir")
            .arg("-p")
            .arg(format!("tests/{deep}")),
    )
    .success();
    let ran = project.run(&["check", "tests"]);
    assert!(ran.stdout.contains("error[dominance]"), "{ran:#?}");
    for path in ["cannot read tests/ddd", "cannot read tests/lost.ll"] {
        assert!(ran.stderr.contains(path), "{ran:#?}");
    }
    let last = "Checked 1 file: 1 error, no warnings. Could not check 2 other paths.";
    assert_eq!((ran.status, summary(&ran)[1]), (Some(2), last));
}

#[test]
fn notes_on_lcssa_are_counted_until_they_are_asked_for() {
    let project = Project::new();
    let ir = "define i1 @f() {\n  br label %loop\nloop:\n  %again = call i1 @f()\n  \
              br i1 %again, label %loop, label %exit\nexit:\n  ret i1 %again\n}\n";
    project.write("a.ll", with_run_line("-passes=dce", ir));
    for options in [&[][..], &["--severity", "warning"]] {
        let ran = project.run(&[&["check", "a.ll"], options].concat());
        let count = "Not shown without `--severity info`: 1 info[lcssa].\n";
        assert!(
            ran.stdout.is_empty() && ran.stderr.contains(count),
            "{ran:#?}"
        );
    }
    let shown = project.run(&["check", "a.ll", "--severity", "info"]);
    assert!(!shown.stderr.contains("Not shown"), "{shown:#?}");
    assert!(shown.success().starts_with("info[lcssa]"));
    assert_eq!(
        codes(&project.check(&["a.ll", "--severity=error"])),
        ["lcssa"]
    );
}

#[test]
fn a_crash_that_follows_a_finding_is_told_for_a_pipeline_of_the_command_line_too() {
    let project = Project::new();
    project.write("a.ll", FUSION);
    let plugin = project.llvm.sample_plugin();
    let passes = "--passes=loop-fusion,sample-crash";
    let shown = project
        .run(&["check", "a.ll", passes, "--plugin", &plugin])
        .stdout;
    assert!(shown.contains("`sample-crash` crashed"), "{shown}");
}

#[test]
fn a_pass_of_the_command_line_is_marked_there() {
    let project = Project::new();
    project.write("a.ll", FOLDABLE);
    let shown = project.run(&["check", "a.ll", "--passes=dce,gvm"]).stdout;
    assert!(shown.contains("1 | dce,gvm\n  |     ^^^\n"), "{shown}");
}

#[test]
fn flags_alone_can_be_the_pipeline() {
    let project = Project::new();
    project.write("a.ll", FOLDABLE);
    for flag in ["-O2", "-passes=instsimplify"] {
        let ir = project.run(&["run", "a.ll", "--", flag]).success();
        assert!(ir.contains("ret i32 %x"), "{flag}: {ir}");
    }
}

#[test]
fn check_prints_the_documented_fields() {
    let project = Project::new();
    project.write("a.ll", FUSION);
    let [found] = &project.check(&["a.ll"])[..] else {
        panic!("one diagnostic")
    };
    let range = json!({"start": {"line": 0, "character": 20}, "end": {"line": 0, "character": 31}});
    assert_eq!(found["range"], range);
    let fields = ["file", "severity", "code", "pass"].map(|it| &found[it]);
    assert_eq!(fields, ["a.ll", "error", "dominance", "loop-fusion"]);
    assert_eq!(found["related"][0]["file"], "a.ll");
}

#[test]
fn check_searches_folders_and_prints_in_their_order() {
    let project = Project::new();
    project.write("tests/a/broken.LL", "define");
    project.write("tests/b.pipeline", "no-such-pass");
    project.write("tests/c.ir", FUSION);
    project.write("tests/clean.ll", FOLDABLE);
    project.write("tests/notes.txt", "define");
    project.write("tests/.hidden/d.ll", "define");
    let mut files = Vec::from_iter(
        project
            .check(&["tests"])
            .iter()
            .map(|it| it["file"].clone()),
    );
    files.dedup();
    assert_eq!(
        files,
        ["tests/a/broken.LL", "tests/b.pipeline", "tests/c.ir"]
    );
}

#[test]
fn passes_replaces_every_pipeline_and_flags_add_to_each() {
    let project = Project::new();
    project.write("a.ll", FUSION);
    project.write("a.pipeline", "loop-fusion");
    assert_eq!(codes(&project.check(&["a.pipeline"])), ["dominance"]);
    assert!(
        project
            .check(&["a.ll", "a.pipeline", "--passes", "dce"])
            .is_empty()
    );
    let skipping = project.check(&["a.pipeline", "--", "-opt-bisect-limit=0"]);
    assert_eq!(codes(&skipping), ["skipped"]);
}

#[test]
fn trace_lists_each_run_with_its_analyses() {
    let project = Project::new();
    project.write("a.ll", FOLDABLE);
    let passes = "--passes=require<scalar-evolution>,instsimplify";
    let rows = project
        .run(&["trace", "a.ll", passes, "--format=json"])
        .json_lines();
    let last = rows.last().unwrap();
    let fields = ["pass", "class", "unit"].map(|it| &last[it]);
    assert_eq!(fields, ["instsimplify", "InstSimplifyPass", "f"]);
    let flags = |row: &serde_json::Value| {
        ["adaptor", "implicit", "skipped", "changed"].map(|it| row[it] == true)
    };
    assert_eq!(flags(&rows[0]), [true, true, false, true]);
    assert_eq!(flags(last), [false, false, false, true]);
    assert_eq!(last["invalidated"], json!(["scalar-evolution"]));
    assert!(
        last["preserved"]
            .as_array()
            .unwrap()
            .contains(&json!("domtree"))
    );

    expect![[r#"
        function on [module] (added by LLVM): changed, -1 instruction
          require<scalar-evolution> on f
            · computed: assumptions, domtree, loops, scalar-evolution, target-ir, target-lib-info
          instsimplify on f: changed, -1 instruction
            · invalidated: scalar-evolution
    "#]]
    .assert_eq(&project.run(&["trace", "a.ll", passes]).success());
}

#[test]
fn doctor_names_the_llvm() {
    for llvm in Llvm::ALL {
        let report = Project::with(llvm).run(&["doctor"]).success();
        let version = ProgramOutput::of(std::process::Command::new(llvm.config()).arg("--version"));
        assert!(report.contains(version.success().trim()), "{report}");
    }
}

#[test]
fn wrong_usage_or_set_up_is_status_2_with_its_cause() {
    let project = Project::new();
    project.write("plain.ll", FOLDABLE);
    project.write("a.ll", FUSION);
    project.write("alone.pipeline", "dce");
    project.write("empty/readme.txt", "");
    let cases: [(&[&str], &str); 10] = [
        (&["check"], "FILE"),
        (
            &["check", "missing.ll"],
            "missing.ll: there is no such file",
        ),
        (
            &["check", "empty"],
            "has no .ir, .ll, .mir or .pipeline file",
        ),
        (&["check", "a.ll", "--timeout=-1"], "a number of seconds"),
        (
            &["check", "a.ll", "--llvm-config=./nothing"],
            "not a working llvm-config",
        ),
        (
            &["check", "plain.ll", "--plugin=nothing.so"],
            "nothing.so` does not exist",
        ),
        (&["doctor", "--plugin=a.ll"], "cannot load"),
        (&["run", "plain.ll"], "has no pipeline"),
        (&["trace", "alone.pipeline"], "has no input"),
        (
            &["run", "a.ll", "--passes=dce", "-o", "no/out.ll"],
            "cannot write no/out.ll",
        ),
    ];
    for (arguments, cause) in cases {
        let ran = project.run(arguments);
        assert!(
            ran.status == Some(2) && ran.stderr.contains(cause),
            "{arguments:?}: {ran:#?}"
        );
    }
}
