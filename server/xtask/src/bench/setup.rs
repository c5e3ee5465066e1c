//! The programs, pipelines and modules that the benchmark measures.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use passlens_ide::pipeline::program_beside;
use passlens_syntax::Tool;

use super::modules::{Input, Modules};
use crate::programs::output;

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

    /// Returns `passlens COMMAND FILE`, with this pipeline.
    pub fn passlens_on(&self, command: &str, pipeline: &str, file: &Path) -> Command {
        let mut passlens = self.passlens();
        passlens.args([command, "--passes", pipeline]).arg(file);
        passlens
    }

    pub fn llc(&self, file: &Path) -> Command {
        let mut llc = Command::new(program_beside(&self.opt.to_string_lossy(), Tool::Llc));
        llc.arg(file).args(["-o", "-"]);
        llc
    }

    /// Stores what `default<O2>` makes of a module, under a RUN line of `llc`.
    pub fn for_llc(&self, input: &Input) -> Result<PathBuf> {
        let mut opt = Command::new(&self.opt);
        let optimised = output(opt.args(["-S", "-passes", O2]).arg(&input.path))?;
        let file = input.path.with_extension("llc.ll");
        fs::write(&file, format!("; RUN: llc %s -o -\n{optimised}"))?;
        Ok(file)
    }

    pub fn opt_with(&self, plugin: Option<&Path>, pipeline: &str, file: &Path) -> Command {
        let mut opt = self.opt(pipeline, file);
        opt.args(plugin.map(|it| format!("-load-pass-plugin={}", it.display())));
        opt
    }

    pub fn opt(&self, pipeline: &str, file: &Path) -> Command {
        let mut opt = Command::new(&self.opt);
        opt.args(["-disable-output", "-passes", pipeline]).arg(file);
        opt
    }
}
