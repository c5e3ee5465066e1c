//! Finds the source lines of a crash: those of its frames, and that of a failed assertion.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use passlens_protocol::{StackFrame, Termination};
use serde::Deserialize;
use tokio::process::Command;

use crate::WorkerSource;

/// Reading all of LLVM's debug info takes seconds. After this, the crash is reported without it.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Fills in the names and source lines that can be found for the LLVM of `origin`.
pub async fn symbolize(origin: &WorkerSource, termination: &mut Termination) {
    if let Some(symbolizer) = origin.tool("llvm-symbolizer") {
        symbolize_frames(&symbolizer, &mut termination.frames).await;
    }
    if let Some((file, _)) = &mut termination.assertion_at {
        let flags = origin.llvm().into_iter().flat_map(|it| &it.cxxflags);
        let includes = Vec::from_iter(flags.filter_map(|it| it.strip_prefix("-I")).map(Path::new));
        if let Some(found) = find_source(Path::new(file), &termination.frames, &includes) {
            *file = found.display().to_string();
        }
    }
}

/// Finds the file of an assertion on this machine. Its path may be relative to the build folder, or
/// be a path of the machine that built LLVM.
fn find_source(named: &Path, frames: &[StackFrame], includes: &[&Path]) -> Option<PathBuf> {
    let tails = std::iter::successors(Some(named), |it| {
        let mut rest = it.components();
        rest.next().map(|_| rest.as_path())
    });
    let tails = Vec::from_iter(tails.filter(|it| it.file_name().is_some()));
    let in_frames = frames
        .iter()
        .filter_map(|it| it.file.as_deref().map(PathBuf::from));
    let in_frames = in_frames.filter(|it| it.file_name() == named.file_name());
    // The parent of an include folder is `llvm/` in a checkout.
    let roots = Vec::from_iter(includes.iter().flat_map(|it| it.ancestors().take(2)));
    let qualified = tails.iter().filter(|it| it.components().count() > 1);
    let in_llvm = qualified.flat_map(|tail| roots.iter().map(move |root| root.join(tail)));
    let mut candidates = [named.to_owned()]
        .into_iter()
        .chain(in_frames)
        .chain(in_llvm);
    let found = candidates.find(|it| it.is_absolute() && it.is_file())?;
    found.canonicalize().ok()
}

/// Fills in what `symbolizer` knows, and adds a frame for each inlined call. Leaves the frames as
/// they are if it fails.
async fn symbolize_frames(symbolizer: &Path, frames: &mut Vec<StackFrame>) {
    if frames.is_empty() {
        return;
    }
    let addresses = frames
        .iter()
        .map(|frame| format!("\"{}\" {:#x}", frame.object, frame.offset));
    let mut command = Command::new(symbolizer);
    command.args(["--output-style=JSON", "--no-debuginfod"]);
    command.args(addresses).env_remove("LLVM_SYMBOLIZER_OPTS");
    command.stdin(Stdio::null()).kill_on_drop(true);
    let Ok(Ok(output)) = tokio::time::timeout(TIMEOUT, command.output()).await else {
        return;
    };
    match serde_json::from_slice::<Vec<SymbolizedAddress>>(&output.stdout) {
        Ok(answers) if answers.len() == frames.len() => {
            let pairs = frames.iter().zip(answers);
            *frames = pairs.flat_map(|(frame, it)| expand(frame, it)).collect();
        }
        _ => tracing::debug!("{} gave no usable answer", symbolizer.display()),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct SymbolizedAddress {
    #[serde(default)]
    symbol: Vec<SourceSymbol>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct SourceSymbol {
    function_name: String,
    file_name: String,
    line: u32,
}

fn expand(frame: &StackFrame, answer: SymbolizedAddress) -> Vec<StackFrame> {
    let known = answer.symbol.into_iter();
    let frames: Vec<StackFrame> = known
        .filter(|symbol| !symbol.function_name.is_empty())
        .map(|symbol| StackFrame {
            symbol: Some(symbol.function_name),
            file: (symbol.line > 0).then_some(symbol.file_name),
            line: (symbol.line > 0).then_some(symbol.line),
            ..frame.clone()
        })
        .collect();
    match frames.is_empty() {
        true => vec![frame.clone()],
        false => frames,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_file_of_an_assertion_is_found_in_the_llvm_in_use() {
        let root = tempfile::tempdir().unwrap();
        let include = root.path().join("llvm/include");
        let [header, source] =
            ["llvm/include/llvm/IR/Value.h", "llvm/lib/IR/Value.cpp"].map(|it| {
                let path = root.path().join(it);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(&path, "").unwrap();
                Some(path)
            });
        let find = |named| find_source(Path::new(named), &[], &[&include]);
        assert_eq!(find("../llvm/lib/IR/Value.cpp"), source);
        assert_eq!(find("/builder/src/llvm/lib/IR/Value.cpp"), source);
        assert_eq!(find("/builder/src/llvm/include/llvm/IR/Value.h"), header);
        assert_eq!(find("/builder/src/llvm/lib/IR/Type.cpp"), None);
    }
}
