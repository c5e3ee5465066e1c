//! Expands an alias such as `default<O2>` into a pipeline that does the same.
//!
//! LLVM builds an alias with some settings that `-print-pipeline-passes` does not print. Those that
//! pipeline text can express are added here. The others seldom matter from `O0` to `O2`, and the
//! server runs both pipelines before it offers the expansion.

use passlens_protocol::{IrLevel, ParsedPipeline};

use super::context::PipelineContext;
use super::level;
use super::tree::{self, ElementNode};

/// These levels have their own thresholds for inlining and unrolling, which no pass takes as a
/// parameter.
const UNWRITABLE_LEVELS: [&str; 3] = ["O3", "Os", "Oz"];

/// Returns None if the element is not an alias, or if no pipeline text does what it does.
pub(super) fn expand(cx: &PipelineContext, id: u32) -> Option<Vec<ElementNode>> {
    let (element, registry) = (&cx.pipeline[id], &cx.registry);
    let has = |level: &str| element.options().iter().any(|it| it.text == level);
    if !registry.is_alias(&element.text) || UNWRITABLE_LEVELS.into_iter().any(has) {
        return None;
    }
    let ParsedPipeline::Expanded(text) = registry.parsed(&element.text)? else {
        return None;
    };
    let mut nodes = tree::of_text(text);
    if !has("O0") {
        nodes = tree::rebuild(nodes, &|it| with_unprinted_settings(it, element.name()));
    }
    // A pass that has no pipeline name prints as its class, as Polly's do up to LLVM 21.
    if !registry.accepts(&tree::to_text(&nodes)) {
        return None;
    }
    // LLVM expanded the alias as a module pipeline, so it added an adaptor that is not needed here.
    if cx.nesting[id].enclosing == Some(IrLevel::Function)
        && level::Adaptor::named(&nodes.first()?.text).is_some()
    {
        nodes = nodes.swap_remove(0).children;
    }
    (!nodes.is_empty()).then_some(nodes)
}

/// Adds the settings that `PassBuilderPipelines.cpp` uses at `O1` and `O2` but does not print.
fn with_unprinted_settings(mut node: ElementNode, alias: &str) -> Vec<ElementNode> {
    let is_post_link = matches!(alias, "lto" | "thinlto");
    let replacement = match node.text.as_str() {
        "coro-split" => "coro-split<reuse-storage>",
        "ipsccp" if alias.ends_with("pre-link") => "ipsccp<no-func-spec>",
        "cg-profile" if is_post_link => "cg-profile<in-lto-post-link>",
        "openmp-opt" if alias == "lto" => "openmp-opt-postlink",
        // LLVM 19 prints a second unswitching, which it runs only when `indvars` asks for it.
        "loop" => {
            let is_conditional = |it: &ElementNode| it.text.starts_with("simple-loop-unswitch");
            node.children.retain(|it| !is_conditional(it));
            return vec![node];
        }
        // Without this, a later inliner would skip the functions that this one has simplified.
        "cgscc" if tree::to_text(&node.children).contains("<should-not-run-function-passes>") => {
            let reset = tree::of_text("function(invalidate<should-not-run-function-passes>)");
            return [vec![node], reset].concat();
        }
        _ => return vec![node],
    };
    vec![ElementNode::pass(replacement)]
}
