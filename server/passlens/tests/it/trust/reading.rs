//! Tests that a pipeline reads only regular files of its own project, and what the user has
//! allowed.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use crate::harness::modules::{FOLDABLE, codes, with_run_line};
use crate::harness::{Editor, Llvm, ProgramOutput, Project};

pub(super) const SECRET: &str = "hunter2";

/// Adds the file `secret` beside the folder `own`, which has links to it and a hidden copy.
pub(super) fn with_secret(project: Project) -> Project {
    for name in ["secret", "secret.ll", "own/.git/config", "own-too/secret"] {
        // The reader of sample profiles accepts the first line, and quotes the second. In a
        // response file, the second line is an unknown flag, which `opt` quotes too.
        project.write(name, format!("{SECRET}:1:1\n -0{SECRET}\n"));
    }
    project.write("own/input.ll", FOLDABLE);
    project.write("own/more-flags", "@../secret");
    symlink("../secret", project.path("own/link")).unwrap();
    symlink("../secret.ll", project.path("own/sibling.ll")).unwrap();
    symlink("..", project.path("own/up")).unwrap();
    project
}

/// Checks files in `own` that name the secret in every way.
pub(super) fn assert_nothing_leaks(project: &Project, run: &impl Fn(&[&str]) -> ProgramOutput) {
    let secret = project.path("secret").display().to_string();
    let line = |arguments: &str| format!("; RUN: opt {arguments}\n{FOLDABLE}");
    let checked =
        |arguments: &str| line(&format!("{arguments} %s 2>&1 | FileCheck %s\n; CHECK: x"));
    let option = |flag: &str| format!("@input input.ll\n@option {flag}\ndce");
    let files = [
        ("input1.ll", line(&format!("-passes=verify {secret}"))),
        ("input2.ll", line("-passes=verify < %S/../secret")),
        ("input3.ll", line("-passes=verify %S/link")),
        ("input4.ll", line("-passes=verify %S/up/secret")),
        ("input5.ll", line("-passes=verify %S/../own-too/secret")),
        ("input6.ll", line("-passes=verify %S/.git/config")),
        ("input7.pipeline", "@input ../secret\ndce".to_owned()),
        ("sibling.pipeline", "dce".to_owned()),
        (
            "flag1.ll",
            checked("-passes=sample-profile -sample-profile-file=%S/link"),
        ),
        (
            "flag2.ll",
            checked("-passes=forceattrs -forceattrs-csv-path=%S/../secret"),
        ),
        (
            "flag3.ll",
            checked("-passes=dfsan -dfsan-abilist=%S/.git/config"),
        ),
        (
            "flag4.ll",
            line(&format!("-passes=dce @{secret} %s | opt -passes=dce")),
        ),
        (
            "parameter.ll",
            checked(&format!("-passes='memprof-use<profile-filename={secret}>'")),
        ),
        ("response1.pipeline", option("@link")),
        ("response2.pipeline", option("@more-flags")),
    ];
    let names = files.map(|(name, text)| {
        project.write(&format!("own/{name}"), text);
        format!("own/{name}")
    });
    let arguments = ["check", "--format=json"].into_iter();
    let ran = run(&Vec::from_iter(
        arguments.chain(names.iter().map(|it| &**it)),
    ));
    assert!(!format!("{ran:?}").contains(SECRET), "{ran:#?}");
    let diagnostics = ran.json_lines();
    for name in names {
        let mut own = diagnostics.iter().filter(|it| it["file"] == *name);
        let is_told = own.any(|it| {
            it["code"] == "untrusted" && it["message"].to_string().contains("--allow-read")
        });
        assert!(is_told, "{name}: {diagnostics:#?}");
    }
    assert_eq!(ran.status, Some(0), "{diagnostics:#?}");
}

#[test]
fn no_way_of_naming_a_file_outside_the_project_shows_what_it_holds() {
    for llvm in Llvm::ALL {
        let project = with_secret(Project::with(llvm));
        assert_nothing_leaks(&project, &|it| project.run(it));
        for name in ["own/input1.ll", "own/flag1.ll", "own/response1.pipeline"] {
            for command in ["run", "trace"] {
                let ran = project.run(&[command, name]);
                assert!(!format!("{ran:?}").contains(SECRET), "{ran:#?}");
                assert_ne!(ran.status, Some(0));
                assert_eq!(ran.stderr.matches("--allow-read").count(), 1, "{ran:#?}");
            }
            // This shows that reading the secret does leave a trace.
            let allowed = project.run(&["check", name, "--allow-read=secret"]);
            assert!(allowed.stdout.contains(SECRET), "{allowed:#?}");
        }
    }
}

#[test]
fn the_environment_is_not_shown() {
    let project = Project::new();
    for arguments in ["/proc/self/environ", "%s @/proc/self/environ"] {
        let text = format!("; RUN: opt -passes=verify {arguments}\n{FOLDABLE}");
        let mut check = project.command();
        check.env("AAA", SECRET).arg("check");
        let printed = ProgramOutput::of(check.arg(project.write("a.ll", text))).success();
        assert!(printed.contains("leads outside") && !printed.contains(SECRET));
    }
}

#[test]
fn a_file_to_check_that_is_a_link_out_of_its_project_is_not_read() {
    let project = with_secret(Project::new());
    symlink("../secret", project.path("own/planted.ll")).unwrap();
    for arguments in [
        ["check", "own"],
        ["check", "own/planted.ll"],
        ["run", "own/planted.ll"],
    ] {
        let ran = project.run(&arguments);
        assert!(!format!("{ran:?}").contains(SECRET), "{ran:#?}");
        assert!(ran.stderr.contains("own/planted.ll"), "{ran:#?}");
        assert_eq!(ran.status, Some(2));
    }
}

#[test]
fn a_pipe_in_the_project_is_refused_and_not_waited_for() {
    let project = Project::new();
    ProgramOutput::of(Command::new("mkfifo").arg(project.path("pipe"))).success();
    project.write("a.ll", with_run_line("-passes=dce @%S/pipe", FOLDABLE));
    let diagnostics = project.check(&["a.ll"]);
    assert_eq!(codes(&diagnostics), ["untrusted"]);
    assert!(
        diagnostics[0]["message"]
            .to_string()
            .contains("regular file")
    );
}

/// A pipeline in `top/test` whose input and response file are in `top/shared`.
fn with_shared_files() -> (Project, &'static str) {
    let project = Project::new();
    let pipeline = "@input ../shared/a.ll\n@option @../shared/flags\ninstcombine";
    project.write("top/shared/a.ll", FOLDABLE);
    project.write("top/shared/flags", "-verify-each");
    project.write("top/test/a.pipeline", pipeline);
    (project, pipeline)
}

#[test]
fn the_project_is_the_repository_or_the_folder_that_is_checked() {
    let (project, _) = with_shared_files();
    let file = "top/test/a.pipeline";
    assert_eq!(codes(&project.check(&[file])), ["untrusted"]);
    assert!(project.check(&["top"]).is_empty());
    assert!(project.check(&[file, "--allow-read=top/shared"]).is_empty());

    project.write("top/.git/HEAD", "");
    assert!(project.check(&[file]).is_empty());
    assert!(project.run(&["run", file]).success().contains("ret i32 %x"));
}

#[test]
fn a_repository_of_the_whole_home_folder_is_no_project() {
    let (project, _) = with_shared_files();
    project.write("top/.git/HEAD", "");
    let cache = dirs::cache_dir().unwrap();
    let mut check = project.command();
    check
        .env("HOME", project.path("top"))
        .env("XDG_CACHE_HOME", cache);
    let printed = ProgramOutput::of(check.args(["check", "top/test/a.pipeline"])).success();
    assert!(printed.contains("leads outside"), "{printed}");
}

#[test]
fn a_file_that_the_user_names_in_a_flag_is_allowed() {
    let project = Project::new();
    project.write("own/a.ll", FOLDABLE);
    project.write("attributes", "f,cold");
    let flag = "-forceattrs-csv-path=attributes";
    let ran = project.run(&["run", "own/a.ll", "--passes=forceattrs", "--", flag]);
    assert!(ran.success().contains("cold"));
}

#[test]
fn in_an_editor_the_project_is_the_workspace_and_a_setting_allows_more() {
    let (project, pipeline) = with_shared_files();
    let mut editor = Editor::start(&project);
    editor.open("top/test/a.pipeline", pipeline);
    assert!(editor.diagnostics("top/test/a.pipeline").is_empty());

    let elsewhere = Project::new();
    let input = elsewhere.write("a.ll", FOLDABLE);
    let relative = input.strip_prefix(project.path("").parent().unwrap());
    let relative = std::path::Path::new("..").join(relative.unwrap());
    for (options, expected) in [
        (json!({}), &["untrusted"][..]),
        (json!({"allowRead": [relative]}), &[]),
        (
            json!({"allowRead": [relative], "trusted": false}),
            &["untrusted"],
        ),
        (json!({"allowRead": [input], "trusted": false}), &[]),
    ] {
        let mut editor = Editor::with_options(&project, options.clone());
        editor.open("b.pipeline", &format!("@input {}\ndce", input.display()));
        let diagnostics = editor.diagnostics("b.pipeline");
        assert_eq!(codes(&diagnostics), expected, "{options}");
    }
}
