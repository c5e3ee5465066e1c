//! Prepares a worker that a debugger starts, and that stops by itself just before one run.

use std::path::{Path, PathBuf};

use passlens_protocol::{IrLevel, Job, LoadRequest, Outcome, RunId};
use passlens_worker::{SUPPORTED, on_path};
use serde_json::json;
use tempfile::TempDir;

use super::investigation::{Investigation, scratch_folder, unwritable};
use crate::error::Error;

// Both debuggers must pass SIGSYS on, with which the sandbox stops a pass from writing a file.
const GDB_SETUP: [&str; 3] = [
    "handle SIGSYS nostop noprint pass",
    "set breakpoint pending off",
    "run",
];
const LLDB_SETUP: [&str; 3] = [
    "process launch --stop-at-entry",
    "process handle SIGSYS --stop false --notify false --pass true",
    "continue",
];

const LEGACY_MACHINE_ENTRY: &str = "'llvm::MachineFunctionPass::runOnFunction'";

pub struct Debuggee {
    /// The pass and its IR unit, as in "licm on %body in @f".
    pub name: String,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// The C++ function of the pass, if it has one that a breakpoint can name.
    entry: Option<String>,
    /// This folder holds the module and the job, and is deleted on drop.
    _folder: TempDir,
}

impl Investigation {
    /// Prepares to stop before `run`. `outcome` must be an outcome of this pipeline.
    pub async fn debug(&self, outcome: &Outcome, run: RunId) -> Result<Debuggee, Error> {
        let refuse = |reason: &str| Err(Error::Unsupported(format!("run {} {reason}", run.0)));
        match outcome.runs.get(run.index()) {
            None => return refuse("does not exist"),
            Some(it) if it.skipped() => {
                return refuse("was skipped, so there is nothing to stop at");
            }
            Some(_) => {}
        }
        // The user's time in the debugger is no time-out, and the debugger needs room.
        let job = Job {
            break_before: Some(run),
            timeout_ms: 0,
            ..self.traced_job()
        };
        let load = LoadRequest {
            memory_mib: 0,
            lcssa: false,
            ..self.session.load_request().clone()
        };
        let folder = scratch_folder()?;
        let requests = json!({"load": load, "run": job}).to_string().into_bytes();
        let files = [
            ("input.ll", self.session.input().await?),
            ("job.json", requests),
        ];
        let mut paths = Vec::new();
        for (name, content) in files {
            paths.push(folder.path().join(name));
            let written = tokio::fs::write(folder.path().join(name), content).await;
            written.map_err(unwritable)?;
        }
        let paths = paths.iter().chain(self.session.plugins());
        let paths = paths.map(|it| it.to_string_lossy().into_owned());

        let view = self.run_view(outcome)?;
        let instance = view.instance(run);
        // Compilers and debuggers spell an anonymous namespace differently.
        let head = instance.class.split('<').next().unwrap_or_default();
        let class = &instance.class[head.rfind("::").map_or(0, |it| it + 2)..];
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_<>:, ".contains(it);
        let entry = match (self.text(), instance.level) {
            // A legacy pass does not tell its class, so this stops in the caller of its own method.
            ("", IrLevel::MachineFunction) => Some(LEGACY_MACHINE_ENTRY.to_owned()),
            ("", _) => None,
            _ => (class.chars().all(is_plain)).then(|| format!("'{class}::run'")),
        };
        Ok(Debuggee {
            name: format!("{} on {}", instance.pass, view.unit_name(outcome[run].unit)),
            program: self.toolchain.worker.clone(),
            arguments: ["--debug".to_owned()].into_iter().chain(paths).collect(),
            entry,
            _folder: folder,
        })
    }
}

impl Debuggee {
    /// Finds gdb, or else lldb.
    pub fn installed_debugger() -> Option<PathBuf> {
        let versioned = SUPPORTED.rev().map(|it| format!("lldb-{it}"));
        let names = ["gdb", "lldb"].map(str::to_owned);
        names.into_iter().chain(versioned).find_map(on_path)
    }

    /// Returns a command that runs to the stop, sets a breakpoint in the pass so that `continue`
    /// enters it, and then runs the user's `commands`.
    pub fn command_line(&self, debugger: &Path, commands: &[String]) -> Vec<String> {
        let name = debugger.file_name().unwrap_or_default().to_string_lossy();
        let is_lldb = name.contains("lldb");
        let setup = if is_lldb { LLDB_SETUP } else { GDB_SETUP };
        let (options, each, enter, before_program): (&[_], _, _, _) = match is_lldb {
            true => (&[], "-o", "breakpoint set --one-shot true --name", "--"),
            false => (&["-q"], "-ex", "tbreak", "--args"),
        };
        let enter = self.entry.as_ref().map(|it| format!("{enter} {it}"));
        let all = setup.iter().copied().chain(enter.as_deref());
        let all = all.chain(commands.iter().map(String::as_str));
        let (debugger, program) = (debugger.to_string_lossy(), self.program.to_string_lossy());
        let words = [&*debugger].into_iter().chain(options.iter().copied());
        let words = words.chain(all.flat_map(|it| [each, it]));
        let words = words.chain([before_program, &program]).map(str::to_owned);
        words.chain(self.arguments.iter().cloned()).collect()
    }
}
