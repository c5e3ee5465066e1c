//! Builds the VSIX, and an archive of the same two programs for other editors.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use passlens_worker::build_standalone;

use crate::notice;
use crate::prerequisites::{self, DEBIAN_LLVM};
use crate::programs::{block_on, build_server, output, root};

/// Write `dist/passlens-<platform>.vsix` and `.tar.gz`, which need no LLVM and no compiler
#[derive(clap::Args)]
pub struct Package {
    /// The LLVM to link into the worker. It needs its static libraries, and Polly's
    #[arg(long, value_name = "PATH", default_value = DEBIAN_LLVM)]
    llvm_config: PathBuf,
    /// Pack the server's debug build
    #[arg(long)]
    debug: bool,
    /// Pack this build of the server, and compile none
    #[arg(long, value_name = "PATH", conflicts_with = "debug")]
    passlens: Option<PathBuf>,
    /// Reuse the worker of the last packaging, to save a minute of compiling
    #[arg(long)]
    keep_worker: bool,
}

impl Package {
    pub fn run(self) -> Result<()> {
        let llvm = prerequisites::ensure_all(&self.llvm_config)?;
        let root = root();
        let extension = root.join("vscode-extension");
        let staged = extension.join("server");
        let dist = root.join("dist");
        fs::create_dir_all(&staged)?;
        fs::create_dir_all(&dist)?;

        let server = (self.passlens).map_or_else(|| build_server(!self.debug), Ok)?;
        let stripped = staged.join("passlens");
        output(Command::new("strip").arg(server).arg("-o").arg(stripped))?;
        let worker = staged.join("passlens-worker");
        if !(self.keep_worker && worker.exists()) {
            eprintln!("Building the worker, with LLVM {} linked in", llvm.version);
            block_on(build_standalone(&llvm, &worker))??;
        }
        fs::copy(root.join("LICENSE"), staged.join("LICENSE"))?;
        fs::copy(root.join("LICENSE"), extension.join("LICENSE"))?;
        fs::write(staged.join("NOTICE"), notice::text(&llvm)?)?;

        let name = format!("passlens-{}", platform());
        let vsix = dist.join(format!("{name}.vsix"));
        let archive = dist.join(format!("{name}.tar.gz"));
        let mut tar = Command::new("tar");
        tar.args(["--owner=0", "--group=0", "-czf"])
            .arg(&archive)
            .current_dir(&staged);
        tar.args(["passlens", "passlens-worker", "LICENSE", "NOTICE"]);
        output(&mut tar)?;
        pack_extension(&extension, &vsix)?;
        println!("{}\n{}", vsix.display(), archive.display());
        Ok(())
    }
}

fn pack_extension(extension: &Path, vsix: &Path) -> Result<()> {
    let npm = |arguments: &[&str]| {
        let mut npm = Command::new("npm");
        npm.args(arguments).current_dir(extension);
        npm
    };
    if !extension.join("node_modules").exists() {
        output(&mut npm(&["ci"]))?;
    }
    output(&mut npm(&["run", "build"]))?;
    output(npm(&["run", "pack", "--", "--target", &platform(), "--out"]).arg(vsix))?;
    Ok(())
}

/// Returns this platform's name, as VS Code spells it.
fn platform() -> String {
    match ARCH {
        "x86_64" => format!("{OS}-x64"),
        "aarch64" => format!("{OS}-arm64"),
        other => format!("{OS}-{other}"),
    }
}
