//! Builds the pipeline and flags that apply one pass, or a pipeline up to that pass.

use passlens_protocol::{LlvmInfo, PassEntry};
use passlens_syntax::Tool;

use crate::pipeline::{self, llc_flags};
use crate::trace::PassElement;
use crate::{PassRef, Snapshot};

/// A pipeline with its tool's flags. Under the legacy pass manager, the flags name the passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApplySpec {
    /// Names what is applied, for the editor's undo list: "licm", "the pipeline up to licm".
    pub label: String,
    pub pipeline: String,
    pub flags: Vec<String>,
}

impl ApplySpec {
    /// Applies the pass alone, inside the adaptors that it needs.
    pub fn alone(snapshot: &Snapshot, at: PassRef) -> Option<Self> {
        let pass =
            PassElement::new(snapshot, at.pipeline, at.element).filter(|&it| is_applicable(it))?;
        let pipeline = match pass.is_legacy() {
            true => String::new(),
            false => pipeline::standalone_pipeline(snapshot, at.pipeline, at.element),
        };
        Some(Self {
            label: pass.name().to_owned(),
            pipeline,
            flags: flags(snapshot, at.pipeline, |other| other == at.element),
        })
    }

    pub fn up_to(snapshot: &Snapshot, at: PassRef) -> Option<Self> {
        let pass =
            PassElement::new(snapshot, at.pipeline, at.element).filter(|&it| is_applicable(it))?;
        let pipeline = match pass.is_legacy() {
            true => String::new(),
            false => pass.invocation().pipeline.text_up_to(at.element),
        };
        Some(Self {
            label: format!("the pipeline up to {}", pass.name()),
            pipeline,
            flags: flags(snapshot, at.pipeline, |other| other <= at.element),
        })
    }

    /// Returns a pipeline's flags, without those that name a legacy pass.
    pub fn flags_without_passes(snapshot: &Snapshot, pipeline: usize) -> Vec<String> {
        flags(snapshot, pipeline, |_| false)
    }
}

/// Whether the result of a pass is in the language of the file that it would replace. For `llc`,
/// that holds for the passes of `-run-pass` and `-passes` on a file of MIR.
pub(super) fn is_applicable(pass: PassElement) -> bool {
    let pipeline_runs = &pass.snapshot.pipelines[pass.pipeline].runs;
    let is_mir = (pipeline_runs.iter().flat_map(|it| &it.input)).any(|it| it.mir.is_some());
    let is_run_alone = pass.named_pass().is_none_or(|it| it.flag == "run-pass");
    match pass.invocation().tool {
        Tool::Opt => !is_mir,
        Tool::Llc => is_mir && is_run_alone && pass.is_meant_to_run() && !pass.is_command(),
    }
}

/// Lists by name the passes that can transform one function, each with a pipeline that runs it.
pub fn passes_for_one_function(llvm_info: &LlvmInfo) -> Vec<(&PassEntry, String)> {
    let is_useful = |pass: &&PassEntry| {
        let for_tests = ["no-op", "trigger-", "helloworld"];
        !pipeline::is_utility_pass(&pass.name)
            && !for_tests.iter().any(|it| pass.name.starts_with(it))
    };
    let passes = llvm_info.passes.iter().filter(is_useful);
    let mut passes =
        Vec::from_iter(passes.filter_map(|it| Some((it, pipeline::as_function_pipeline(it)?))));
    passes.sort_by_key(|(pass, _)| &pass.name);
    passes.dedup_by_key(|(pass, _)| &pass.name);
    passes
}

/// Returns the invocation's flags, without the legacy passes that `keep` rejects.
fn flags(snapshot: &Snapshot, pipeline: usize, keep: impl Fn(u32) -> bool) -> Vec<String> {
    if snapshot.pipelines[pipeline].invocation.tool == Tool::Llc {
        return flags_of_llc(snapshot, pipeline, keep);
    }
    let others = PassElement::all_in(snapshot, pipeline).filter(|it| !keep(it.element));
    let dropped: Vec<usize> = others.filter_map(PassElement::flag_index).collect();
    let flags = snapshot.pipelines[pipeline].invocation.flag_texts();
    let kept = (0..).zip(flags).filter(|it| !dropped.contains(&it.0));
    kept.map(|it| it.1).collect()
}

/// Without any pass, `llc` would generate code, so it then gets `-run-pass=none`.
fn flags_of_llc(snapshot: &Snapshot, pipeline: usize, keep: impl Fn(u32) -> bool) -> Vec<String> {
    let llc = &snapshot.pipelines[pipeline].invocation;
    let mut flags = llc_flags::simplified(llc_flags::without_passes(llc));
    let kept = PassElement::all_in(snapshot, pipeline).filter(|it| keep(it.element));
    let names = Vec::from_iter(kept.map(PassElement::text));
    if names.is_empty() {
        flags.push("-run-pass=none".to_owned());
    } else if llc.pipeline.is_empty() {
        flags.push(format!("-run-pass={}", names.join(",")));
    }
    flags
}
