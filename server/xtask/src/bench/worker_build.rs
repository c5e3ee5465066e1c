//! Measures the first use of an LLVM, against building the worker of the first release.

use std::process::Command;

use anyhow::Result;

use super::measure::{median_times, print_row};
use super::setup::Setup;
use crate::programs::root;

/// The first release compiled its worker with this command.
const RELEASED_BUILD: &str = r#"
    git archive ba7739a server/worker/cpp | tar -xC "$1" && cd "$1/server/worker" &&
    c++ $(llvm-config-22 --cxxflags) -I "$(llvm-config-22 --includedir)/polly" -DPASSLENS_POLLY \
        -O1 -pipe -fno-access-control -DNDEBUG -Icpp cpp/Unity.cpp \
        $(llvm-config-22 --ldflags --libs) -o worker"#;

pub fn first_use(setup: &Setup) -> Result<()> {
    let mut released = Command::new("sh");
    released
        .current_dir(root())
        .args(["-c", RELEASED_BUILD, "sh"]);
    released.arg(setup.modules.path(""));
    let mut passlens = setup.passlens();
    passlens.args(["doctor", "--llvm-config", "llvm-config-22"]);
    passlens.env("XDG_CACHE_HOME", setup.modules.path("cache"));
    let [ours, released] = median_times(1, [passlens, released])?;
    let work = "First use of an LLVM: building the worker, against the first release's";
    print_row(work, ours, released, Some(0.6));
    Ok(())
}
