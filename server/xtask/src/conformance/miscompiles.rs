//! Lists each `miscompile`, and counts the changed functions that the search could compare.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use passlens_ide::{Code, SearchState};
use passlens_protocol::{Obstacle, RefinementCheck};

use super::agreement::Agreement;
use super::tools::Tools;

/// The interpreter leaves out the intrinsics of these targets by design.
const TARGETS: &str = "aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 \
                       spv ve wasm x86";

pub fn compare(tools: &Tools, file: &Path) -> Result<Vec<Agreement>> {
    let snapshot = tools.settled(file)?;
    let mut functions: BTreeMap<&str, Vec<&RefinementCheck>> = BTreeMap::new();
    let mut results = Vec::new();
    for run in snapshot.pipelines.iter().flat_map(|it| &it.runs) {
        for check in run.search.checks() {
            functions.entry(&check.function).or_default().push(check);
        }
        if let SearchState::Failed(reason) = &run.search
            && reason.contains("search failed")
        {
            results.push(Agreement::Declined(reason.clone()));
        }
    }
    let mut errors = passlens_ide::diagnostics(&snapshot);
    errors.retain(|it| it.code == Code::Miscompile);
    for error in errors {
        let headline = error.message.lines().next().unwrap_or_default();
        println!("{}: {headline}", file.display());
    }
    results.extend(functions.values().map(|checks| {
        match (
            checks.iter().any(|it| it.witness.is_some()),
            checks.iter().any(|it| it.inputs > 0),
        ) {
            (true, _) => Agreement::Differs("there is a witness".into()),
            (false, true) => Agreement::Same,
            (false, false) => Agreement::OutOfScope(reason(checks[0])),
        }
    }));
    Ok(results)
}

fn reason(check: &RefinementCheck) -> &'static str {
    let construct = check.unsupported.as_deref().unwrap_or_default();
    let target = construct
        .strip_prefix("`llvm.")
        .and_then(|it| it.split('.').next());
    let is_left_out = target.is_some_and(|it| TARGETS.split_whitespace().any(|name| name == it))
        || ["inline assembly", "strictfp", ".constrained."]
            .iter()
            .any(|it| construct.contains(it));
    match check.obstacle {
        Some(Obstacle::NotJudged) => "by design, a pass that changes behavior on purpose",
        Some(Obstacle::Unsupported) if is_left_out => {
            "by design, a target intrinsic, inline assembly or strict floating point"
        }
        Some(Obstacle::Unsupported) => "another construct that is not modelled",
        Some(Obstacle::UndefinedBehavior) => "undefined behavior on the inputs tried",
        Some(Obstacle::Unspecified) => "a result that the IR leaves open",
        Some(Obstacle::OutOfSteps) => "too many steps",
        _ => "internal and not reached, or another reason",
    }
}
