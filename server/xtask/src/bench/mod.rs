//! The benchmark, which measures passlens and `opt` side by side on the same inputs.

mod batch;
mod editing;
mod editor;
mod measure;
mod modules;
mod plugin;
mod scale;
mod setup;
mod suite;
mod worker_build;

#[path = "../../../passlens/tests/it/harness/connection.rs"]
mod connection;
#[path = "../../../passlens/tests/it/harness/processes.rs"]
mod processes;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::programs::{build_server, output};
use modules::Modules;
use setup::Setup;

/// Measure passlens against `opt`, and print the table of docs/performance.md
#[derive(clap::Args)]
pub struct Bench {
    /// The folder of llvm-tests.tar.xz, sqlite3.ll, lua-g.ll and meshopt-simplifier.ll. The modules
    /// may be packed with xz
    corpus: PathBuf,
    /// Measure only these parts
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Part>,
    /// Measure this program instead of a release build
    #[arg(long, value_name = "PATH")]
    passlens: Option<PathBuf>,
    #[arg(long, value_name = "PATH", default_value = "opt-22")]
    opt: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Edits in a small file
    Small,
    /// Edits with a plugin loaded, and until its error is published
    Plugin,
    /// Opening, editing and asking about sqlite3
    Large,
    /// `check` and `run`
    Batch,
    /// `check` and `run` on a RUN line of `llc`
    Llc,
    /// `check` over 1,000 of LLVM's tests
    Suite,
    /// The time and memory of a whole run on sqlite3, and stepping through it
    Settling,
    /// `opt -verify-each` and `-print-changed`, which tell less than `check`
    Alternatives,
    /// Building the worker
    Worker,
    /// `check` at ten times the size
    Scale,
    /// The editor at ten times the size
    EditorScale,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let setup = Setup {
            passlens: self.passlens.map_or_else(|| build_server(true), Ok)?,
            opt: self.opt,
            modules: Modules::new(self.corpus)?,
        };
        // This also builds the worker, so that no measurement includes that.
        eprintln!("{}", output(setup.passlens().arg("doctor"))?);
        measure::print_heading();
        for part in Part::value_variants() {
            match part {
                _ if !self.only.is_empty() && !self.only.contains(part) => {}
                Part::Small => editing::small(&setup)?,
                Part::Large => editing::large(&setup)?,
                Part::Batch => batch::commands(&setup)?,
                Part::Llc => batch::back_end(&setup)?,
                Part::Alternatives => batch::alternatives(&setup)?,
                Part::Plugin => plugin::edits(&setup)?,
                Part::Suite => suite::check(&setup)?,
                Part::Settling => editing::settling(&setup)?,
                Part::Worker => worker_build::first_use(&setup)?,
                Part::Scale => scale::commands(&setup)?,
                Part::EditorScale => scale::editor(&setup)?,
            }
        }
        Ok(())
    }
}
