//! Checks that `passlens trace` and `opt -debug-pass-manager` list the same passes on the same IR
//! units in the same order, and the same invalidated analyses.

use std::path::Path;

use anyhow::{Result, bail};
use passlens_ide::Llvm;
use serde::Deserialize;

use super::agreement::Agreement;
use super::tools::Tools;
use crate::lit;

/// A line of `passlens trace --format json`.
#[derive(Deserialize)]
struct Run {
    class: String,
    unit: String,
    depth: usize,
    adaptor: bool,
    skipped: bool,
    invalidated: Vec<String>,
}

/// A "Running pass" line, and the analyses that were invalidated before the next one.
struct Logged<'a> {
    line: &'a str,
    invalidated: Vec<&'a str>,
}

pub fn compare(tools: &Tools, file: &Path) -> Result<Agreement> {
    let Some(passes) = only_passes(file)? else {
        return Ok(Agreement::OutOfScope(
            "the first RUN line has more than `-passes`",
        ));
    };
    let passes = shlex::try_quote(&passes)?;
    let script = format!(
        "opt {passes} -disable-output -debug-pass-manager {} >/dev/null",
        file.display()
    );
    let expected = tools.shell(&script, file)?;
    if !expected.succeeded {
        return Ok(Agreement::OutOfScope("`opt` fails"));
    }
    let actual = tools.passlens(&["trace", "--format", "json"], file, &[])?;
    let runs = actual.stdout.lines().map(serde_json::from_str);
    let runs: Vec<Run> = runs.collect::<Result<_, _>>()?;
    tools.runtime.block_on(tools.engine.toolchain())?;
    let Llvm::Ready { llvm_info, .. } = tools.engine.llvm() else {
        bail!("LLVM is not ready");
    };
    let mut logged = read_log(&expected.stderr, &llvm_info.classes);
    // `opt` ends every pipeline with the verifier.
    logged.pop_if(|it| it.line.starts_with("VerifierPass"));
    Ok(difference(&runs, &logged).map_or(Agreement::Same, |it| Agreement::Differs(it.to_owned())))
}

fn only_passes(file: &Path) -> Result<Option<String>> {
    let commands = lit::first_pipe(file)?;
    let is_piped_on = commands.get(1).is_some_and(|it| it.starts_with("opt "));
    let first = commands.first().filter(|_| !is_piped_on);
    let words = first.and_then(|it| lit::opt_on(it, file));
    let is_about_io = |it: &str| {
        ["opt", "-S", "<", "2>&1", "-disable-output", "-o", "-"].contains(&it)
            || it.ends_with(".ll")
    };
    let rest = Vec::from_iter(words.into_iter().flatten().filter(|it| !is_about_io(it)));
    Ok(match &rest[..] {
        [flag] if flag.trim_start_matches('-').starts_with("passes=") => Some(flag.clone()),
        _ => None,
    })
}

fn read_log<'a>(log: &'a str, names: &'a [(String, String)]) -> Vec<Logged<'a>> {
    let mut logged: Vec<Logged> = Vec::new();
    for line in log.lines() {
        // A pass may have printed part of a line.
        if let Some((_, line)) = line.split_once("Running pass: ") {
            logged.push(Logged {
                line,
                invalidated: Vec::new(),
            });
        } else if let Some((_, rest)) = line.split_once("Invalidating analysis: ") {
            let class = rest.split(" on ").next().unwrap_or(rest);
            let name = names.iter().find(|it| it.0 == class);
            let name = name.map_or(class, |it| &it.1);
            let is_proxy = name.contains("AnalysisManagerProxy<");
            if let Some(last) = logged.last_mut().filter(|_| !is_proxy) {
                last.invalidated.push(name);
            }
        }
    }
    logged
}

fn difference(runs: &[Run], logged: &[Logged]) -> Option<&'static str> {
    let is_logged = |run: &Run| !run.adaptor && !run.skipped;
    let passes = Vec::from_iter(runs.iter().filter(|it| is_logged(it)));
    let is_same = |(run, logged): (&&Run, &Logged)| {
        let rest = logged
            .line
            .strip_prefix(&format!("{} on {}", run.class, run.unit));
        rest.is_some_and(|it| it.is_empty() || it.starts_with(" ("))
    };
    if passes.len() != logged.len() || !passes.iter().zip(logged).all(is_same) {
        return Some("other passes");
    }
    let mut ours: Vec<_> = runs.iter().flat_map(|it| &it.invalidated).collect();
    let mut theirs = Vec::from_iter(logged.iter().flat_map(|it| it.invalidated.clone()));
    ours.sort_unstable();
    theirs.sort_unstable();
    if ours != theirs {
        return Some("other analyses invalidated");
    }
    // The log does not say where a run ends, so what an adaptor drops can come anywhere inside it.
    // The totals being equal, it is enough that each innermost pass has its own right after it.
    let is_innermost = |at: usize| {
        runs.get(at + 1)
            .is_none_or(|next| next.depth <= runs[at].depth)
    };
    let passes = runs.iter().enumerate().filter(|(_, it)| is_logged(it));
    let mut innermost = passes.zip(logged).filter(|((at, _), _)| is_innermost(*at));
    let is_misplaced = innermost.any(|((_, run), logged)| {
        let mut rest = logged.invalidated.iter();
        !run.invalidated.iter().all(|own| rest.any(|it| it == own))
    });
    is_misplaced.then_some("an invalidation that LLVM did not report after that pass")
}
