//! Tests which compiler, flags and libraries each kind of LLVM build gets.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use super::FakeToolchain;
use crate::harness::ProgramOutput;

impl FakeToolchain {
    /// Writes an `llvm-config` in `bin` whose answers are the real ones, edited by a `sed` script.
    fn config(&self, name: &str, edit: &str) -> PathBuf {
        let real = self.real("--bindir").join("llvm-config");
        self.0.write("bin/.keep", "");
        let script = format!("{} \"$@\" | sed '{edit}'", real.display());
        self.0.script(&format!("bin/{name}"), &script)
    }

    fn real(&self, question: &str) -> PathBuf {
        let answer = ProgramOutput::of(Command::new(self.0.llvm.config()).arg(question));
        answer.success().trim().into()
    }

    /// Runs `doctor`, with only `bin` on `PATH` and nothing named in the environment.
    fn doctor_on_path(&self) -> ProgramOutput {
        for tool in ["cat", "chmod", "sed"] {
            let own = self.0.path("bin").join(tool);
            if !own.exists() {
                symlink(passlens_worker::on_path(tool).unwrap(), own).unwrap();
            }
        }
        let mut passlens = self.passlens("cache");
        passlens.env_remove("LLVM_CONFIG").env_remove("CXX");
        ProgramOutput::of(passlens.env("PATH", self.0.path("bin")).arg("doctor"))
    }

    fn install_compiler(&self, name: &str) {
        symlink(self.0.path("c++"), self.0.path("bin").join(name)).unwrap();
    }

    /// Returns the last command line of the compiler that has `word` in it.
    fn command_with(&self, word: &str) -> String {
        let commands = self.0.read("commands");
        let found = commands.lines().rfind(|it| it.contains(word));
        found.expect(&commands).to_owned()
    }
}

#[test]
fn an_llvm_newer_than_any_tested_is_found_on_the_path_and_tried() {
    let fake = FakeToolchain::new();
    fake.config("llvm-config", "");
    fake.config("llvm-config-99", "1s/^[0-9.]*$/99.0.0git/");
    fake.0.script(
        "bin/c++",
        "echo 'a.cpp:1:2: warning: old\nb.cpp:3:4: error: no Probs' >&2; exit 1",
    );
    let refused = fake.doctor_on_path();
    for part in [
        "LLVM 99.0.0git",
        "bin/llvm-config-99",
        "b.cpp:3:4: error: no Probs\n",
        "newer",
    ] {
        assert!(refused.stderr.contains(part), "{refused:#?}");
    }

    fs::remove_file(fake.0.path("bin/c++")).unwrap();
    fake.install_compiler("c++");
    let report = fake.doctor_on_path().success();
    assert!(report.contains("/passlens/llvm-99.0.0git-"), "{report}");
}

#[test]
fn an_llvm_built_against_libcxx_gets_a_clang_and_its_own_libcxx() {
    let fake = FakeToolchain::new();
    let runtime = format!("lib/{}-unknown-linux-gnu", std::env::consts::ARCH);
    fake.0.write(&format!("{runtime}/libc++.so"), "");
    // These replace `--bindir`, with a folder that has no clang++, and `--libdir`.
    let folders = format!("2s|.*|{0}bin|; 4s|.*|{0}lib|", fake.0.path("").display());
    let edit = format!("s/-std=c++17/& -stdlib=libc++/; {folders}");
    fake.config("llvm-config", &edit);
    fake.install_compiler("g++");
    let advice = fake.doctor_on_path().stderr;
    assert!(advice.contains("apt install clang libc++-dev"), "{advice}");

    fake.0.script("bin/clang++-31", "exit 1");
    let advice = fake.doctor_on_path().stderr;
    assert!(advice.contains("apt install libc++-31-dev"), "{advice}");

    fake.install_compiler("clang++-30");
    fake.doctor_on_path().success();
    let link = fake.command_with("-rdynamic");
    let rpath = format!("-rpath -Xlinker {}", fake.0.path(runtime).display());
    assert!(
        link.starts_with("clang++-30 ") && link.contains(&rpath),
        "{link}"
    );
}

#[test]
fn a_build_tree_gives_its_compiler_and_its_sanitizers() {
    let fake = FakeToolchain::new();
    fake.config(
        "llvm-config",
        &format!("3s|.*|{}|", fake.0.path("").display()),
    );
    fake.install_compiler("c++");
    fake.install_compiler("special++");
    let cache = "CMAKE_CXX_COMPILER:STRING=special++\nLLVM_USE_SANITIZER:STRING=Address\n";
    fake.0.write("CMakeCache.txt", cache);
    fake.doctor_on_path().success();
    for step in ["cpp/Unity.cpp", "cpp/compat/Unity.cpp", "-rdynamic"] {
        let command = fake.command_with(step);
        let is_right = command.starts_with("special++ ") && command.contains("-fsanitize=address");
        assert!(is_right, "{command}");
    }
}

#[test]
fn a_static_tree_needs_only_the_libraries_of_opt() {
    let fake = FakeToolchain::new();
    for folder in ["bin", "lib/FileCheck", "include"] {
        fs::create_dir_all(fake.0.path(folder)).unwrap();
    }
    // `llvm-config` looks for the libraries beside the folder that it is in.
    let real = fake.real("--bindir").join("llvm-config");
    ProgramOutput::of(Command::new("cp").arg(real).arg(fake.0.path("bin"))).success();
    symlink(
        fake.real("--includedir").join("llvm"),
        fake.0.path("include/llvm"),
    )
    .unwrap();
    let unbuilt = ["FileCheck", "X86Disassembler", "MCA", "Orc", "XRay", "LTO"];
    for library in fs::read_dir(fake.real("--libdir")).unwrap().flatten() {
        let name = library.file_name().into_string().unwrap();
        if name.ends_with(".a") && !unbuilt.iter().any(|it| name.contains(it)) {
            symlink(library.path(), fake.0.path("lib").join(name)).unwrap();
        }
    }
    fake.0.write("lib/FileCheck/FileCheck.cpp", "");
    fake.install_compiler("c++");
    fake.doctor_on_path().success();
    let link = fake.command_with("-rdynamic");
    for part in ["-lLLVMPasses ", "-lLLVMX86CodeGen ", "filecheck.o "] {
        assert!(link.contains(part), "{link}");
    }
    fake.command_with("lib/FileCheck/FileCheck.cpp -o filecheck.o");

    fs::remove_file(fake.0.path("lib/libLLVMPasses.a")).unwrap();
    let advice = fake.doctor_on_path().stderr;
    assert!(
        advice.contains("libLLVMPasses.a") && advice.contains("build `opt`"),
        "{advice}"
    );
}
