//! Links a worker that has LLVM inside it, for the packages.

use std::path::Path;
use std::{env, fs};

use crate::compile::{Linkage, link, link_flags};
use crate::compiler::Compiler;
use crate::{LlvmInstall, SetupError, cache, self_test};

/// Writes a worker to `output` that runs where no LLVM is installed. It is linked from the objects
/// of the cached worker.
pub async fn build_standalone(llvm: &LlvmInstall, output: &Path) -> Result<(), SetupError> {
    let output = std::path::absolute(output).map_err(|it| SetupError::unwritable(output, it))?;
    let mut objects = cache::provide(llvm, || {}).await?;
    objects.pop();
    link(
        &Compiler::choose(llvm)?,
        &objects,
        &output,
        Linkage::Standalone,
    )
    .await?;
    let tested = self_test(&output, &llvm.to_string()).await;
    tested.inspect_err(|_| drop(fs::remove_file(&output)))
}

/// Checks, in about a second, that [`build_standalone`] would find its compiler and libraries.
pub async fn check_standalone(llvm: &LlvmInstall) -> Result<(), SetupError> {
    let unwritable = |error| SetupError::unwritable(&env::temp_dir(), error);
    let scratch = tempfile::tempdir().map_err(unwritable)?;
    fs::write(scratch.path().join("empty.cpp"), "int main() {}\n").map_err(unwritable)?;
    let flags = link_flags(llvm, Linkage::Standalone)?;
    let arguments = ["empty.cpp".into()].into_iter().chain(flags);
    Compiler::choose(llvm)?.run(scratch.path(), arguments).await
}
