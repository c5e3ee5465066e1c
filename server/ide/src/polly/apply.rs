//! Makes the lenses on a SCoP's entry block, and the pipelines that they run.

use passlens_protocol::{LlvmInfo, RunId};
use rustc_hash::FxHashSet;

use super::detected_scop::DetectedScop;
use crate::pipeline::polly_has_phases;
use crate::{Command, Lens, PassRef, ScopRef, Snapshot};

/// A function pipeline that generates code for one SCoP, after optimising it if asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScopApplySpec {
    /// Names what is applied, for the editor's undo list.
    pub label: String,
    pub pipeline: String,
}

impl ScopApplySpec {
    pub fn new(llvm_info: &LlvmInfo, scop: &ScopRef) -> Self {
        let optimise = scop.optimise.then_some("opt-isl");
        let steps = Vec::from_iter(optimise.into_iter().chain(["codegen"]));
        let pipeline = match (polly_has_phases(llvm_info), scop.prepare) {
            (true, true) => format!("polly-custom<prepare;{}>", steps.join(";")),
            (true, false) => format!("polly-custom<{}>", steps.join(";")),
            (false, true) => format!("polly-prepare,scop(polly-{})", steps.join(",polly-")),
            (false, false) => format!("scop(polly-{})", steps.join(",polly-")),
        };
        let label = match scop.optimise {
            true => "Polly's optimiser",
            false => "Polly's code generation",
        };
        Self {
            label: label.to_owned(),
            pipeline: format!("function({pipeline})"),
        }
    }
}

/// Returns a pipeline that only detects SCoPs.
pub fn detection_pipeline(llvm_info: &LlvmInfo) -> &'static str {
    match polly_has_phases(llvm_info) {
        true => "function(polly-custom<detect>)",
        false => "function(require<polly-detect>)",
    }
}

pub fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    let mut lenses = Vec::new();
    let mut offered = FxHashSet::default();
    for detected in DetectedScop::in_document(snapshot) {
        let Some(span) = detected.span() else {
            continue;
        };
        let mut notes = Vec::from_iter(detected.invalidation().map(|invalidation| {
            let culprit = &detected.view.outcome[invalidation.by].region;
            format!("No longer a SCoP after code generation for {culprit}")
        }));
        if let Some(code_version) = detected.code_version() {
            notes.push(format!("Detected again in {code_version}"));
        } else if offered.insert((span, String::new())) {
            lenses.push(Lens::label(span, format!("SCoP {}", detected.scop.region)));
            let offers = offers(detected).into_iter();
            lenses.extend(offers.map(|(title, command)| Lens::new(span, title, command)));
        }
        notes.retain(|it| offered.insert((span, it.clone())));
        lenses.extend(notes.into_iter().map(|title| Lens::label(span, title)));
    }
    lenses
}

/// Returns the lenses' titles and commands. If earlier passes created the SCoP, the buffer does not
/// have it yet, so the only command is to apply those passes.
fn offers(detected: DetectedScop) -> Vec<(String, Command)> {
    let (view, scop) = (detected.view, detected.scop);
    let outcome = view.outcome;
    let changes_function = |&run: &RunId| {
        let functions = &view.unit(run).functions;
        outcome[run].changed()
            && outcome.descendants(run).next().is_none()
            && (functions.is_empty() || functions.contains(&scop.function))
    };
    let earlier = (0..scop.run.0).map(RunId).filter(changes_function);
    let mut earlier = earlier.map(|it| &view.instance(it).pass).peekable();
    let is_prepared = earlier.peek().is_some();
    if !earlier.all(|it| it == "polly-prepare") {
        let up_to = |element| PassRef {
            pipeline: view.pipeline,
            input: view.input_index,
            element,
        };
        let title = "Apply the passes that make this a SCoP".to_owned();
        let command = view.instance(scop.run).element.map(up_to);
        return Vec::from_iter(command.map(|it| (title, Command::ApplyUpTo(it))));
    }

    let mut steps = outcome.polly.steps.iter();
    let prepare = is_prepared || steps.any(|it| it.run == scop.run && it.name == "prepare");
    let entry = scop.blocks.first().and_then(|it| it.block);
    let offer = |(title, optimise): (&str, bool)| {
        let scop = ScopRef {
            pipeline: view.pipeline,
            function: scop.function.clone(),
            entry,
            prepare,
            optimise,
        };
        (title.to_owned(), Command::ApplyToScop(scop))
    };
    let is_dismissed = scop.model.is_some() && detected.shape().is_none();
    let offers = [("Optimise", true), ("Generate code", false)].into_iter();
    offers.filter(|_| !is_dismissed).map(offer).collect()
}
