//! Tests when the worker is rebuilt or restarted, and how a broken or full cache is handled.
//!
//! Compiling takes a minute, so a script stands in for the compiler. It notes what it is asked, and
//! "links" a program that starts the real worker.

mod builds;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::harness::modules::{FOLDABLE, FUSION, codes, with_run_line};
use crate::harness::{Editor, ProgramOutput, Project, Setup, wait_until};

struct FakeToolchain(Project);

impl FakeToolchain {
    fn new() -> Self {
        let project = Project::new();
        let (folder, worker) = (
            project.path("").display().to_string(),
            project.llvm.worker(),
        );
        let compiler = format!(
            r#"for output; do :; done
            case "$PWD" in */full/*) echo 'No space left on device' >&2; exit 1;; esac
            echo "${{0##*/}} $*" >> {folder}commands
            case "$*" in
              *" -E "*) ;;
              *" -c cpp/Unity.cpp"*)
                echo compile >> {folder}steps
                echo "worker.o: {folder}Header.h" > worker.d; cat {folder}Header.h > worker.o
                if [ -e {folder}meanwhile ]; then . {folder}meanwhile; fi;;
              *" -c "*) echo object > "$output"; : > "${{output%.o}}.d";;
              *) echo link >> {folder}steps
                 printf '#!/bin/sh\nexec {worker}\n' > "$output"; chmod +x "$output";;
            esac"#
        );
        project.script("c++", &compiler);
        // The library is the last line of the answers.
        let config = format!(
            "{} \"$@\" | sed '7s|.*|{folder}libLLVM.so|'",
            project.llvm.config()
        );
        project.script("llvm-config", &config);
        for name in ["Header.h", "libLLVM.so", "steps", "temporary/.keep"] {
            project.write(name, "");
        }
        Self(project)
    }

    fn passlens(&self, cache: &str) -> Command {
        let mut command = self.0.command();
        command.env_remove("PASSLENS_WORKER");
        for (variable, name) in [
            ("LLVM_CONFIG", "llvm-config"),
            ("CXX", "c++"),
            ("XDG_CACHE_HOME", cache),
            ("TMPDIR", "temporary"),
        ] {
            command.env(variable, self.0.path(name));
        }
        command
    }

    /// Runs `doctor`, and returns the compile and link steps that it caused.
    fn steps_of_doctor(&self) -> String {
        ProgramOutput::of(self.passlens("cache").arg("doctor")).success();
        self.take_steps()
    }

    fn take_steps(&self) -> String {
        let steps = self.0.read("steps");
        self.0.write("steps", "");
        steps.trim().replace('\n', " ")
    }

    fn entry(&self) -> PathBuf {
        let mut entries = fs::read_dir(self.0.path("cache/passlens")).unwrap();
        entries.next().unwrap().unwrap().path()
    }
}

#[test]
fn a_rebuilt_llvm_costs_only_what_it_changed() {
    let fake = FakeToolchain::new();
    assert_eq!(fake.steps_of_doctor(), "compile link");
    assert_eq!(fake.steps_of_doctor(), "");
    fake.0.write("libLLVM.so", "a pass was edited");
    assert_eq!(fake.steps_of_doctor(), "link");
    fake.0.write("libLLVM.so", "a header was edited");
    fake.0.write("Header.h", "edited");
    assert_eq!(fake.steps_of_doctor(), "compile link");
}

#[test]
fn a_header_that_changes_during_the_compilation_is_compiled_again() {
    let fake = FakeToolchain::new();
    let (header, script) = (fake.0.path("Header.h"), fake.0.path("meanwhile"));
    let edit = format!("echo edited >> {}", header.display());
    // The edit keeps an old time, as one by `rsync` or a package manager does.
    let once = format!(
        "{edit}; touch -d 2001-01-01 {}; rm {}",
        header.display(),
        script.display()
    );
    fake.0.write("meanwhile", once);
    assert_eq!(fake.steps_of_doctor(), "compile compile link");
    let object = fs::read_to_string(fake.entry().join("worker.o")).unwrap();
    assert_eq!(object, "edited\n");

    fake.0.write("meanwhile", edit);
    let ran = ProgramOutput::of(fake.passlens("another").arg("doctor"));
    assert!(ran.stderr.contains("Header.h` kept changing"), "{ran:#?}");
    assert_eq!(fake.take_steps(), "compile compile compile compile");
}

#[test]
fn a_running_server_notices_a_rebuilt_llvm() {
    let fake = FakeToolchain::new();
    let mut setup = Setup::new(&fake.0);
    setup.command = fake.passlens("cache");
    let mut editor = Editor::start_with(&fake.0, setup);
    editor.open("a.ll", FUSION);
    let before = editor.rendered_diagnostics("a.ll");
    assert_eq!(fake.take_steps(), "compile link");
    editor.drain("textDocument/publishDiagnostics");

    fake.0.write("libLLVM.so", "rebuilt");
    wait_until(|| (fake.0.read("steps") == "link\n").then_some(()));
    editor.next("textDocument/publishDiagnostics");
    assert_eq!(editor.rendered_diagnostics("a.ll"), before);
}

#[test]
fn a_worker_that_gives_a_wrong_answer_is_not_used() {
    let fake = FakeToolchain::new();
    // This worker does not say which analysis is stale.
    let mut broken = fs::read(fake.0.llvm.worker()).unwrap();
    let key = b"analyses\0";
    for at in 0..broken.len() {
        if broken[at] == key[0] && broken[at..].starts_with(key) {
            broken[at] = b'X';
        }
    }
    let broken = fake.0.write("broken", broken);
    let compiler = format!(
        r#"{} "$@"; if [ -e draft ]; then cat {} > draft; fi"#,
        fake.0.path("c++").display(),
        broken.display()
    );
    let compiler = fake.0.script("miscompiling-c++", &compiler);
    fake.0.write("a.ll", with_run_line("-passes=dce", FOLDABLE));
    for arguments in [&["doctor"][..], &["check", "a.ll"]] {
        let ran = ProgramOutput::of(fake.passlens("cache").env("CXX", &compiler).args(arguments));
        let is_told = ran.stderr.contains("failed its self-test: it reported");
        assert!(ran.status == Some(2) && is_told, "{ran:#?}");
        assert!(!fake.entry().join("passlens-worker").exists());
    }
    let report = ProgramOutput::of(fake.passlens("cache").arg("doctor")).success();
    assert!(report.contains("self-test       passed"), "{report}");
}

#[test]
fn the_planted_fault_is_not_among_the_users_passes() {
    let project = Project::new();
    project.write("a.ll", with_run_line("-passes=planted-fault", FOLDABLE));
    assert_eq!(codes(&project.check(&["a.ll"])), ["pipeline"]);
}

#[test]
fn a_corrupt_entry_is_built_again() {
    let fake = FakeToolchain::new();
    fake.steps_of_doctor();
    fs::write(fake.entry().join("passlens-worker"), "cut short").unwrap();
    assert_eq!(fake.steps_of_doctor(), "link");
    fs::write(fake.entry().join("record.json"), "{\"hea").unwrap();
    assert_eq!(fake.steps_of_doctor(), "compile link");
}

#[test]
fn a_cache_that_is_full_or_cannot_be_written_falls_back_to_a_temporary_one() {
    for cache in ["full", "file"] {
        let fake = FakeToolchain::new();
        // Unlike permissions, a file in the folder's place stops root too.
        fake.0.write("file", "");
        let report = ProgramOutput::of(fake.passlens(cache).arg("doctor")).success();
        assert!(report.contains("/temporary/passlens-"), "{report}");
    }
}

#[test]
fn with_no_room_anywhere_the_user_is_told_where_to_make_some() {
    let fake = FakeToolchain::new();
    let temporary = fake.0.write("full/temporary/.keep", "").with_file_name("");
    let ran = ProgramOutput::of(fake.passlens("full").env("TMPDIR", temporary).arg("doctor"));
    let is_clear = ran.stderr.contains("No space left") && ran.stderr.contains("XDG_CACHE_HOME");
    assert!(ran.status == Some(2) && is_clear, "{ran:#?}");
}

#[test]
fn servers_that_start_together_compile_once() {
    let fake = FakeToolchain::new();
    let start = |_| {
        fake.passlens("cache")
            .arg("doctor")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    for doctor in [(); 4].map(start) {
        assert!(doctor.unwrap().wait().unwrap().success());
    }
    assert_eq!(fake.take_steps(), "compile link");
}

#[test]
fn a_running_server_picks_up_a_rebuilt_plugin() {
    let project = Project::new();
    let built = fs::read(project.llvm.sample_plugin()).unwrap();
    let plugin = project.write("passes.so", &built[..100]);
    let mut setup = Setup::new(&project);
    setup.command.arg("--plugin").arg(plugin);
    let mut editor = Editor::start_with(&project, setup);
    editor.open("a.ll", &with_run_line("-passes=sample-crash", FOLDABLE));
    assert_eq!(codes(&editor.diagnostics("a.ll")), ["toolchain"]);

    project.write("passes.so", &built);
    editor.diagnostics_when("a.ll", |it| codes(it) == ["pass-crash"]);

    let mut renamed = built.clone();
    for (at, _) in (built.windows(12).enumerate()).filter(|(_, it)| it == b"sample-crash") {
        renamed[at] = b'S';
    }
    project.write("passes.so", renamed);
    editor.diagnostics_when("a.ll", |it| codes(it) == ["pipeline"]);
}
