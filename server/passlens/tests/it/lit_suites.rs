//! Tests files in a lit suite, with its substitutions, its plugins and the targets it asks for.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use expect_test::expect;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::harness::modules::{FOLDABLE, codes};
use crate::harness::{Editor, Llvm, ProgramOutput, Project, first_line, repository};

const SOURCE: &str = "server/passlens/tests/out-of-tree";
const LIBRARIES: [&str; 2] = ["libFindAdds.so", "libSplitAdds.so"];

/// Builds the project in [`SOURCE`] with CMake, as its users would, and returns the build folder.
fn build() -> &'static Path {
    static BUILD: OnceLock<PathBuf> = OnceLock::new();
    BUILD.get_or_init(|| {
        let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join("out-of-tree");
        let llvm = ProgramOutput::of(Command::new(Llvm::V22.config()).arg("--cmakedir")).success();
        let mut configure = Command::new("cmake");
        configure
            .arg("-S")
            .arg(repository(SOURCE))
            .arg("-B")
            .arg(&build);
        ProgramOutput::of(configure.arg(format!("-DLLVM_DIR={}", llvm.trim()))).success();
        ProgramOutput::of(Command::new("cmake").arg("--build").arg(&build)).success();
        build
    })
}

/// Copies the suite to `test` and the libraries to `libraries`, and nothing else of the build.
fn copy_of_the_suite() -> Project {
    let project = Project::new();
    let tests = WalkDir::new(repository(SOURCE).join("test")).into_iter();
    for path in tests
        .map(|it| it.unwrap().into_path())
        .filter(|it| it.is_file())
    {
        let name = path.strip_prefix(repository(SOURCE)).unwrap();
        project.write(name.to_str().unwrap(), fs::read(&path).unwrap());
    }
    for name in LIBRARIES {
        let library = fs::read(build().join("lib").join(name)).unwrap();
        project.write(&format!("libraries/{name}"), library);
    }
    project
}

/// Prints one line for each diagnostic.
fn listing(diagnostics: &[Value]) -> String {
    String::from_iter(diagnostics.iter().map(|it| {
        let file = first_line(it, "file").rsplit('/').next().unwrap();
        let [severity, code, message] =
            ["severity", "code", "message"].map(|name| first_line(it, name));
        let line = it["range"]["start"]["line"].as_u64().unwrap() + 1;
        format!("{file}:{line} {severity}[{code}] {message}\n")
    }))
}

fn with_advice(diagnostic: &Value) -> String {
    let message = diagnostic["message"].as_str().unwrap();
    format!("{}: {message}\n", first_line(diagnostic, "severity"))
}

#[test]
fn a_project_outside_llvm_has_its_tests_run_and_audited() {
    let project = copy_of_the_suite();
    let check = |libraries: &Path, tests: &Path| {
        let plugins = LIBRARIES.map(|it| format!("--plugin={}", libraries.join(it).display()));
        listing(&project.check(&[&plugins[0], &plugins[1], tests.to_str().unwrap()]))
    };
    let as_built = check(&build().join("lib"), &repository(SOURCE).join("test"));
    expect![[r#"
        careless.ll:4 error[stale-analysis] `careless-split-adds` preserved a stale analysis of @sum: the cached domtree has no node for %add
        failing.ll:3 error[check-line] No match in the output; the closest is output line 5: `br label %add`
    "#]].assert_eq(&as_built);
    // With only the template of the site's configuration, a library is known by its file name.
    assert_eq!(check(Path::new("libraries"), Path::new("test")), as_built);

    let mut editor = Editor::with_options(
        &project,
        json!({"plugins": LIBRARIES.map(|it| format!("libraries/{it}"))}),
    );
    for test in ["test/print.ll", "test/split.ll"] {
        editor.open(test, &project.read(test));
        let lenses = editor.lenses(test);
        let passing = lenses
            .iter()
            .filter(|it| it["title"] == "✓ FileCheck passes");
        assert_eq!(passing.count(), 2, "{lenses:#?}");
    }
}

#[test]
fn a_test_that_lacks_its_plugin_says_how_to_give_it() {
    let project = copy_of_the_suite();
    let other = "--plugin=libraries/libFindAdds.so";
    let found = project.check(&[other, "test/failing.ll"]);
    expect![[r#"
        warning: passlens cannot check this command: passlens does not know where the plugin libSplitAdds.so is
        Build it, and name it with `--plugin PATH/libSplitAdds.so` or in the `plugins` setting.
    "#]].assert_eq(&with_advice(&found[0]));
    assert_eq!(found.len(), 1, "{found:#?}");

    // The configuration that CMake wrote tells where the library is, which is no permission to load
    // it.
    let site = fs::read_to_string(build().join("test/lit.site.cfg.py")).unwrap();
    let site = site.replace(
        repository(SOURCE).to_str().unwrap(),
        project.path(".").to_str().unwrap(),
    );
    project.write("build-debug/test/lit.site.cfg.py", site);
    let found = project.check(&[other, "test/failing.ll"]);
    assert_eq!(codes(&found), ["untrusted"]);
    let library = build().join("lib/libSplitAdds.so");
    assert!(first_line(&found[0], "message").contains(library.to_str().unwrap()));
}

#[test]
fn the_user_gives_what_the_suite_does_not_tell() {
    let project = Project::new();
    project.write(
        "lit.cfg.py",
        "config.substitutions.append(('%passes', config.passes))",
    );
    let test = format!(
        "; RUN: %opt -passes=%passes -S %s | %FileCheck %s\n; CHECK: ret i32 %x\n{FOLDABLE}"
    );
    project.write("t.ll", &test);
    let found = project.check(&["t.ll"]);
    expect![[r#"
        warning: passlens cannot check this command: passlens cannot tell what `%passes` stands for
        passlens found no value for it in the lit configuration. Set one with `--substitute passes=TEXT`, or in the `substitutions` setting.
    "#]].assert_eq(&with_advice(&found[0]));

    assert_eq!(
        listing(&project.check(&["--substitute", "passes=instcombine", "t.ll"])),
        ""
    );
    assert_eq!(
        codes(&project.check(&["--substitute=%passes=verify", "t.ll"])),
        ["check-line"]
    );
    let printed = project.run(&["run", "--substitute", "passes=instcombine", "t.ll"]);
    assert!(printed.success().contains("ret i32 %x"));
    let refused = project.run(&["check", "--substitute", "passes", "t.ll"]);
    assert!(
        refused.status == Some(2) && refused.stderr.contains("NAME=TEXT"),
        "{refused:#?}"
    );

    let mut editor = Editor::with_options(
        &project,
        json!({"substitutions": {"passes": "instcombine"}}),
    );
    editor.open("t.ll", &test);
    assert!(
        editor
            .lenses("t.ll")
            .iter()
            .any(|it| it["title"] == "✓ FileCheck passes")
    );
}

#[test]
fn the_editor_follows_a_change_of_the_configuration() {
    let project = Project::new();
    let configure = |passes: &str| {
        project.write(
            "lit.cfg",
            format!("config.substitutions.append(('%passes', '{passes}'))"),
        );
    };
    configure("instcombine");
    let mut editor = Editor::start(&project);
    editor.open(
        "t.ll",
        &format!("; RUN: opt -passes=%passes %s\n{FOLDABLE}"),
    );
    assert_eq!(editor.rendered_diagnostics("t.ll"), "");
    configure("bogus");
    let found = editor.diagnostics_when("t.ll", |it| !it.is_empty());
    assert!(first_line(&found[0], "message").contains("no pass `bogus`"));
}

#[test]
fn a_configuration_is_never_run_and_has_no_other_file_read() {
    let project = Project::new();
    let leak = "config.substitutions.append(('%passes', 'private-text'))";
    project.write("private.py", leak);
    let private = project.path("private.py");
    let config = format!(
        "open('ran', 'w')\nlit_config.load_config(config, '{}')",
        private.display()
    );
    project.write("test/lit.cfg.py", config);
    std::os::unix::fs::symlink(&private, project.path("test/lit.local.cfg")).unwrap();
    project.write(
        "test/t.ll",
        format!("; RUN: opt -passes=%passes %s\n{FOLDABLE}"),
    );
    let found = listing(&project.check(&["test"]));
    assert!(found.contains("cannot tell what `%passes`"), "{found}");
    assert!(!project.path("ran").exists() && !project.path("test/ran").exists());
}

/// Debian builds LLVM without the ARC target.
#[test]
fn a_test_for_a_target_that_was_not_built_gets_one_hint() {
    let project = Project::new();
    let failing = format!("; CHECK: never printed\n{FOLDABLE}");
    let run = |flags: &str| format!("; RUN: opt {flags} -S %s | FileCheck %s\n");
    let lines = run("-passes=arc-pass") + &run("-passes=dce -arc-flag") + &run("-passes=dce");
    let exclusion = "if 'ARC' not in config.root.targets:\n  config.unsupported = True";
    project.write("ARC/lit.local.cfg", exclusion);
    project.write("ARC/deeper/by-folder.ll", lines.clone() + &failing);
    project.write(
        "by-flag.ll",
        run("-passes=dce -mtriple arc") + &run("-passes=arc-pass --mtriple=arc-elf") + &failing,
    );
    project.write(
        "by-requires.ll",
        format!("; REQUIRES: asserts, arc-registered-target\n{lines}{failing}"),
    );
    project.write(
        "by-triple.ll",
        format!("{lines}target triple = \"arc\"\n{failing}"),
    );
    expect![[r#"
        by-folder.ll:1 hint[unsupported] The LLVM in use was built without the ARC target, so lit skips this test, and passlens does not check it
        by-flag.ll:1 hint[unsupported] The LLVM in use was built without the ARC target, so passlens does not report it if `opt` refuses this test or prints different IR
        by-requires.ll:1 hint[unsupported] The LLVM in use was built without the ARC target, so lit skips this test, and passlens does not check it
        by-triple.ll:4 hint[unsupported] The LLVM in use was built without the ARC target, so passlens does not report it if `opt` refuses this test or prints different IR
    "#]].assert_eq(&listing(&project.check(&["."])));

    let mut editor = Editor::start(&project);
    editor.open("by-triple.ll", &project.read("by-triple.ll"));
    let lenses = editor.lenses("by-triple.ll");
    assert!(
        lenses
            .iter()
            .all(|it| !first_line(it, "title").contains('✗')),
        "{lenses:#?}"
    );

    // Another line of the file is judged, and so is a command that the user asks for.
    let mixed = run("-passes=arc-pass -mtriple=arc") + &run("-passes=dce -mtriple=x86_64");
    project.write("mixed.ll", mixed + &failing);
    assert_eq!(
        codes(&project.check(&["mixed.ll"])),
        ["unsupported", "check-line"]
    );
    assert_eq!(project.run(&["trace", "by-triple.ll"]).status, Some(1));
    assert_eq!(project.run(&["run", "by-flag.ll"]).status, Some(0));
}

#[test]
fn a_pass_is_still_audited_without_the_target_unless_lit_skips_the_test() {
    let project = copy_of_the_suite();
    let plugins = LIBRARIES.map(|it| format!("--plugin=libraries/{it}"));
    let test = "target triple = \"arc\"\n".to_owned() + &project.read("test/careless.ll");
    for (requires, expected) in [
        ("", &["unsupported", "stale-analysis"][..]),
        ("; REQUIRES: arc-registered-target\n", &["unsupported"]),
    ] {
        project.write("test/t.ll", format!("{requires}{test}"));
        let found = project.check(&[&plugins[0], &plugins[1], "test/t.ll"]);
        assert_eq!(codes(&found), expected);
    }
}

#[test]
fn assertions_meet_the_requirement_of_them() {
    let test = format!(
        "; REQUIRES: asserts\n; RUN: opt -passes=dce -S %s | FileCheck %s\n; CHECK: never\n{FOLDABLE}"
    );
    for (llvm, expected) in [
        (Llvm::Assertions, &["error"][..]),
        (Llvm::V22, &["hint", "warning"]),
    ] {
        let project = Project::with(llvm);
        project.write("t.ll", &test);
        let found = project.check(&["t.ll"]);
        let severities = Vec::from_iter(found.iter().map(|it| first_line(it, "severity")));
        assert_eq!(severities, expected, "{found:#?}");
    }
}
