//! Lists the pipelines to run for a document, with the command line's options applied.

use std::sync::Arc;

use passlens_ide::{Llvm, Source};
use passlens_syntax::Invocation;
use passlens_syntax::lit::LlvmFeatures;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::run_line::LitScript;

use super::buffer::Buffer;
use super::lit_config::LitConfig;
use super::plugin_match::match_plugins;
use crate::key::Key;
use crate::settings::Settings;

#[derive(Default)]
pub(crate) struct Plan {
    pub script: Arc<LitScript>,
    pub file: Arc<PipelineFile>,
    pub invocations: Vec<Arc<Invocation>>,
    /// This is the key of the text, which is hashed only if FileCheck reads it.
    pub text_key: Option<Key>,
    pub lit: LitConfig,
}

impl Plan {
    pub fn new(buffer: &Buffer, settings: &Settings, llvm: &Llvm) -> Plan {
        let mut plan = Plan::default();
        let Source { path, text, .. } = buffer.source();
        let mut invocations = match (buffer, &settings.passes) {
            (Buffer::Ir(_), Some(passes)) => vec![Invocation::from_command_line(passes, &[], path)],
            (Buffer::Ir(ir), None) => {
                let text = match ir.source.bitcode {
                    // The editor may put a RUN line first. Any other is in a string of the module.
                    Some(_) => text
                        .lines()
                        .take(1)
                        .find(|it| it.starts_with("; RUN:"))
                        .unwrap_or_default(),
                    None => ir.script.prefix_of(text),
                };
                let features = features(llvm);
                if !text.is_empty() {
                    plan.lit = LitConfig::of(path, &features, settings);
                }
                plan.script = Arc::new(LitScript::parse_in_suite(
                    &plan.lit.suite,
                    text,
                    path,
                    &features,
                ));
                plan.script.invocations.clone()
            }
            (Buffer::Pipeline(_), passes) => {
                plan.file = Arc::new(PipelineFile::parse(text, path));
                let mut invocation = plan.file.invocation.clone();
                if let Some(passes) = passes {
                    invocation.replace_pipeline(passes);
                }
                vec![invocation]
            }
            _ => Vec::new(),
        };
        // Flags can name a pipeline too: `-O2`, or passes of the legacy manager.
        if invocations.is_empty() && !settings.flags.is_empty() && buffer.ir().is_some() {
            invocations.push(Invocation::from_command_line("", &[], path));
        }
        for invocation in &mut invocations {
            match_plugins(invocation, settings);
        }
        if settings.first_pipeline_only && !invocations.is_empty() {
            // If none can be followed, the first one says why.
            let first = Invocation::default_index(&invocations).unwrap_or(0);
            invocations = vec![invocations.swap_remove(first)];
            invocations[0].check = None;
            invocations[0].is_requested = true;
            invocations[0].file_checks.clear();
        }
        for mut invocation in invocations {
            invocation.add_flags(&settings.flags);
            plan.invocations.push(Arc::new(invocation));
        }
        let has_checks = plan
            .invocations
            .iter()
            .any(|it| it.checks().next().is_some());
        plan.text_key = has_checks.then(|| Key::of(text));
        plan
    }
}

fn features(llvm: &Llvm) -> LlvmFeatures {
    match llvm {
        Llvm::Ready {
            ready, llvm_info, ..
        } => LlvmFeatures {
            assertions: ready.assertions,
            targets: llvm_info.targets.clone(),
            default_triple: llvm_info.default_triple.clone(),
            major: llvm.major(),
        },
        _ => LlvmFeatures::default(),
    }
}
