//! Checks that the tools for packaging are installed, before the slow build starts.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use passlens_worker::{LlvmInstall, check_standalone, on_path};

use crate::programs::{block_on, output, root};

pub const DEBIAN_LLVM: &str = "llvm-config-22";

const DEBIAN_PACKAGES: [&str; 6] = [
    "g++",
    "binutils",
    "llvm-22-dev",
    "libpolly-22-dev",
    "zlib1g-dev",
    "libzstd-dev",
];

const OLDEST_NODE: u32 = 20;

/// Returns the LLVM to link into the worker. If that is Debian's, missing packages are installed.
pub fn ensure_all(llvm_config: &Path) -> Result<LlvmInstall> {
    check_node()?;
    let checked = check_worker_tools(llvm_config);
    if checked.is_ok() || llvm_config != Path::new(DEBIAN_LLVM) || on_path("apt-get").is_none() {
        return checked;
    }
    let mut install = Command::new(root().join("scripts/install"));
    let packages = DEBIAN_PACKAGES.join(" ");
    let failure = format!("packaging needs these packages: `apt install {packages}`");
    let installed = install.args(DEBIAN_PACKAGES).status();
    ensure!(installed.is_ok_and(|it| it.success()), failure);
    check_worker_tools(llvm_config)
}

fn check_node() -> Result<()> {
    let need = format!(
        "packaging needs Node {OLDEST_NODE} or later, with npm. Debian 12's is too old; \
         conda-forge has one, as `nodejs`"
    );
    on_path("npm").context(need.clone())?;
    let version = output(Command::new("node").arg("--version")).context(need.clone())?;
    let major = version.trim_start_matches('v').split('.').next();
    let is_recent = major.and_then(|it| it.parse().ok()) >= Some(OLDEST_NODE);
    ensure!(is_recent, "{need}. This one is {}", version.trim());
    Ok(())
}

fn check_worker_tools(llvm_config: &Path) -> Result<LlvmInstall> {
    for program in ["strip", "tar"] {
        on_path(program).with_context(|| format!("packaging needs `{program}`"))?;
    }
    let llvm = LlvmInstall::query(llvm_config)?;
    block_on(check_standalone(&llvm))??;
    Ok(llvm)
}
