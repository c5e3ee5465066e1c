//! The LLVMs under test. A missing one fails the test.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use super::{ProgramOutput, repository};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Llvm {
    V19 = 19,
    V22 = 22,
    /// This one is built against libc++, with X86 as its only target.
    V23 = 23,
    /// LLVM 22 with assertions, and without RTTI or Polly.
    Assertions,
    /// LLVM 23 as static libraries. It has no programs.
    Static23,
}

impl Llvm {
    /// Debian's builds, which have Polly and every target.
    pub const ALL: [Llvm; 2] = [Llvm::V22, Llvm::V19];
    /// Builds of the kinds that authors of passes work with.
    pub const OTHERS: [Llvm; 3] = [Llvm::Assertions, Llvm::V23, Llvm::Static23];

    pub fn config(self) -> String {
        let name = match self {
            Llvm::V19 | Llvm::V22 => return format!("llvm-config-{}", self as u32),
            Llvm::V23 => "23",
            Llvm::Assertions => "assertions",
            Llvm::Static23 => "23-static",
        };
        let printed =
            ProgramOutput::of(Command::new(repository("scripts/test-llvm")).arg(name)).success();
        printed.trim().to_owned()
    }

    /// Makes passlens use this LLVM, through the prebuilt worker in `PASSLENS_TEST_WORKER_22` or
    /// `_19` if there is one.
    pub fn select(self, passlens: &mut Command) {
        passlens
            .env("LLVM_CONFIG", self.config())
            .env_remove("PASSLENS_WORKER");
        if let Some(worker) = env::var_os(format!("PASSLENS_TEST_WORKER_{}", self as u32)) {
            passlens.env("PASSLENS_WORKER", worker);
        }
    }

    /// Returns the path of this LLVM's worker. The first call builds it if needed.
    pub fn worker(self) -> &'static str {
        static PATHS: [OnceLock<String>; 7] = [const { OnceLock::new() }; 7];
        PATHS[self as usize - Llvm::V19 as usize].get_or_init(|| {
            let mut passlens = Command::new(env!("CARGO_BIN_EXE_passlens"));
            self.select(&mut passlens);
            let report = ProgramOutput::of(passlens.arg("doctor")).success();
            let line = report.lines().find_map(|it| it.strip_prefix("worker "));
            line.unwrap().trim().to_owned()
        })
    }

    /// Returns a command for a program of this LLVM, such as `opt` or `FileCheck`.
    pub fn tool(self, name: &str) -> Command {
        let folder = ProgramOutput::of(Command::new(self.config()).arg("--bindir")).success();
        Command::new(PathBuf::from(folder.trim()).join(name))
    }

    /// Builds the plugin of `samples/plugin` for this LLVM, with the command that its users run.
    pub fn sample_plugin(self) -> String {
        self.build_sample_plugin("plugin", "")
    }

    /// Builds the same plugin with its pass `bad-divide` mended.
    pub fn patched_sample_plugin(self) -> String {
        self.build_sample_plugin("patched", "-DSAMPLE_PATCHED")
    }

    fn build_sample_plugin(self, folder: &str, flag: &str) -> String {
        static BUILDING: Mutex<()> = Mutex::new(());
        let _alone = BUILDING.lock();
        let path = format!(
            "{}/{folder}-{}/sample-passes.so",
            env!("CARGO_TARGET_TMPDIR"),
            self as u32
        );
        // Without optimisation, each worker takes a second longer to list the plugin's passes.
        ProgramOutput::of(
            Command::new("make")
                .current_dir(repository("samples/plugin"))
                .arg(format!("LLVM_CONFIG={}", self.config()))
                .arg(format!("OUT={path}"))
                .arg(format!("CXXFLAGS=-g1 -Og -Wall -Wextra -Werror {flag}")),
        )
        .success();
        path
    }

    /// Returns what `opt -S ARGUMENTS` prints for `ir` on its standard input.
    pub fn opt(self, arguments: &[&str], ir: &str) -> String {
        let mut input = tempfile::NamedTempFile::new().unwrap();
        input.write_all(ir.as_bytes()).unwrap();
        ProgramOutput::of(
            self.tool("opt")
                .arg("-S")
                .args(arguments)
                .stdin(input.reopen().unwrap()),
        )
        .success()
    }
}

/// Builds the plugin in `tests/NAME-plugin` for LLVM 22, and returns its path.
pub fn test_plugin(name: &str, flags: &str) -> String {
    let path = format!("{}/plugin-22/{name}.so", env!("CARGO_TARGET_TMPDIR"));
    let mut make = Command::new("make");
    make.current_dir(repository(&format!("server/passlens/tests/{name}-plugin")))
        .arg("-f")
        .arg(repository("samples/plugin/Makefile"))
        .arg(format!("LLVM_CONFIG={}", Llvm::V22.config()))
        .args([format!("OUT={path}"), format!("CXXFLAGS={flags}")]);
    ProgramOutput::of(&mut make).success();
    path
}
