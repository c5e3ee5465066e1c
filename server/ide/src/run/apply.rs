//! Builds the pipeline and flags that apply one pass, or a pipeline up to that pass.

use passlens_protocol::{LlvmInfo, PassEntry};

use crate::trace::PassElement;
use crate::{PassRef, Snapshot, pipeline};

/// A pipeline with `opt`'s flags for it. Under the legacy pass manager, the flags name the passes.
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
        let pass = PassElement::new(snapshot, at.pipeline, at.element)?;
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
        let pass = PassElement::new(snapshot, at.pipeline, at.element)?;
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
    let others = PassElement::all_in(snapshot, pipeline).filter(|it| !keep(it.element));
    let dropped: Vec<usize> = others.filter_map(PassElement::flag_index).collect();
    let flags = snapshot.pipelines[pipeline].invocation.flag_texts();
    let kept = (0..).zip(flags).filter(|it| !dropped.contains(&it.0));
    kept.map(|it| it.1).collect()
}
