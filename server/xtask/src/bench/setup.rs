//! The programs, pipelines and modules that the benchmark measures.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::modules::Modules;

pub const O2: &str = "default<O2>";
pub const SEVEN_PASSES: &str =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),gvn,adce)";

pub struct Setup {
    pub passlens: PathBuf,
    pub opt: PathBuf,
    pub modules: Modules,
}

impl Setup {
    pub fn passlens(&self) -> Command {
        Command::new(&self.passlens)
    }

    pub fn opt(&self, pipeline: &str, file: &Path) -> Command {
        let mut opt = Command::new(&self.opt);
        opt.args(["-disable-output", "-passes", pipeline]).arg(file);
        opt
    }
}
