//! Defines the test case that a reduction shrinks: IR or MIR, a pipeline and flags.

use std::sync::Arc;

use passlens_ide::wording::counted;
use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::{PASS_FLAGS_OF_LLC, Tool};

use super::llc_flags;

#[derive(Clone, Default, PartialEq, Hash)]
pub(super) struct TestCase {
    pub tool: Tool,
    pub ir: Arc<[u8]>,
    /// `ir` is MIR, which only `llc` reads.
    pub is_mir: bool,
    pub pipeline: String,
    pub flags: Vec<String>,
}

/// A reduction that is under way.
#[derive(Clone, Default)]
pub(super) struct Reduction {
    /// What goes wrong, as a clause.
    pub heading: String,
    /// The fault is one that `llc` reports only with `-verify-machineinstrs`.
    pub needs_machine_verifier: bool,
    pub original: TestCase,
    pub best: TestCase,
}

impl TestCase {
    pub fn with_ir(&self, ir: impl Into<Arc<[u8]>>) -> TestCase {
        let ir = ir.into();
        TestCase { ir, ..self.clone() }
    }

    pub fn with_pipeline(&self, pipeline: String) -> TestCase {
        TestCase {
            pipeline,
            ..self.clone()
        }
    }

    /// Returns a case that only prints the IR or the MIR. IR is printed by `opt` without flags,
    /// since some flags name passes.
    pub fn without_passes(&self) -> TestCase {
        if self.is_mir {
            let mut flags = llc_flags::without(&self.flags, &PASS_FLAGS_OF_LLC);
            flags.extend(["-run-pass=none", "-simplify-mir"].map(str::to_owned));
            return TestCase {
                flags,
                ..self.with_pipeline(String::new())
            };
        }
        TestCase {
            ir: self.ir.clone(),
            ..TestCase::default()
        }
    }

    /// Describes the size, as in "31 lines of IR and `licm`".
    pub fn size(&self) -> String {
        let is_code = |line: &&[u8]| {
            line.trim_ascii()
                .first()
                .is_some_and(|it| !b";#".contains(it))
        };
        let lines = self.ir.split(|it| *it == b'\n').filter(is_code).count();
        let pipeline = match self.pipeline.as_str() {
            "" => Pipeline::parse_str(&llc_flags::list(&self.flags, "run-pass").join(",")),
            text => Pipeline::parse_str(text),
        };
        let passes = match &leaf_passes(&pipeline)[..] {
            [] => String::new(),
            &[only] => format!(" and `{}`", pipeline[only].text),
            several => format!(" and {} passes", several.len()),
        };
        let language = if self.is_mir { "MIR" } else { "IR" };
        format!("{} of {language}{passes}", counted(lines, "line"))
    }
}

/// Returns the elements that are not adaptors.
pub(super) fn leaf_passes(pipeline: &Pipeline) -> Vec<u32> {
    Vec::from_iter(pipeline.ids().filter(|&it| pipeline[it].brackets.is_none()))
}

pub(super) fn without_pass(text: &str, pass: &str) -> String {
    let pipeline = Pipeline::parse_str(text);
    let mut others = leaf_passes(&pipeline);
    others.retain(|&it| pipeline[it].pass() != pass);
    keep_passes(&pipeline, &others)
}

/// Returns the text of a pipeline that has only these passes, in their adaptors.
pub(super) fn keep_passes(pipeline: &Pipeline, kept: &[u32]) -> String {
    pipeline.text_with(|id| kept.iter().any(|it| (id..pipeline[id].end).contains(it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adaptor_goes_with_its_last_pass() {
        let text = "function(sroa,loop-mssa(licm<allowspeculation>)),cgscc(function(licm)),dce";
        assert_eq!(without_pass(text, "licm"), "function(sroa),dce");
    }
}
