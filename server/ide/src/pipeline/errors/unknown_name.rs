//! Explains a pass, adaptor or analysis name that the LLVM in use does not know.

use passlens_protocol::IrLevel;
use passlens_syntax::Span;
use passlens_syntax::pipeline::Element;

use super::diagnostic::{did_you_mean, error, offer_fix, unsupported_hint};
use super::run_conditions::RunConditions;
use crate::pipeline::context::{self, PipelineContext};
use crate::pipeline::{polly_syntax, registry, renest, suggest, tree};
use crate::{Diagnostic, TextEdit};

/// Returns None if the name may be valid, and only a missing plugin or module keeps LLVM from it.
pub(super) fn unknown(
    cx: &PipelineContext,
    id: u32,
    conditions: &RunConditions,
) -> Option<Diagnostic> {
    let element = &cx.pipeline[id];
    let name = element.pass();
    let target = target_of(name);
    if conditions.lacks_plugin || target.is_some() && conditions.lacks_module {
        return None;
    }
    if let Some((message, fix)) = polly_syntax::explain_other_syntax(cx, id) {
        let mut diagnostic = error(name_span(element), message);
        diagnostic.fixes.extend(fix);
        return Some(diagnostic);
    }
    if let Some(message) = incomplete(element) {
        let mut diagnostic = error(element.span, message);
        offer_removal(&mut diagnostic, cx, id, &element.text);
        return Some(diagnostic);
    }
    let suggestions = suggestions(cx, id);
    if conditions.is_skipped_by_lit && suggestions.is_empty() {
        let reason = format!("this LLVM has no `{name}`");
        return Some(unsupported_hint(element.span, &reason));
    }
    let message = match registry::analysis_in(name) {
        _ if conditions.lacks_polly && (name.contains("polly") || name == "scop") => {
            format!("`{name}` belongs to Polly, and this LLVM was built without Polly")
        }
        Some(analysis) => format!("This LLVM has no analysis `{analysis}`"),
        None if element.brackets.is_some() => format!("This LLVM has no adaptor `{name}`"),
        None => format!("This LLVM has no pass `{name}`"),
    };
    let advice = match target.filter(|_| suggestions.is_empty()) {
        Some(target) => {
            format!("; {target}'s passes need its target triple, in the module or as `-mtriple`")
        }
        None => did_you_mean(&suggestions),
    };
    let mut diagnostic = error(name_span(element), message + &advice);
    if suggestions.is_empty() {
        offer_removal(&mut diagnostic, cx, id, name);
    }
    for suggestion in suggestions {
        let edits = rename(cx, id, &suggestion);
        offer_fix(&mut diagnostic, format!("Change to `{suggestion}`"), edits);
    }
    Some(diagnostic)
}

/// Returns the message for an element that is incomplete rather than misspelt.
fn incomplete(element: &Element) -> Option<String> {
    match element.name() {
        "" => Some("These parameters have no pass before them".to_owned()),
        verb @ ("require" | "invalidate") if element.parameters.is_empty() => Some(format!(
            "`{verb}` needs the name of an analysis, as in `{verb}<domtree>`"
        )),
        _ => None,
    }
}

fn suggestions(cx: &PipelineContext, id: u32) -> Vec<String> {
    let (element, registry) = (&cx.pipeline[id], &cx.registry);
    if element.brackets.is_some() {
        return suggest::similar_adaptors(element.pass());
    }
    let mut names = suggest::similar_passes(element.pass(), registry);
    // Machine passes cannot run on IR.
    if cx.nesting[id].enclosing != Some(IrLevel::MachineFunction) {
        names.retain(|it| registry.levels(it).first() != Some(&IrLevel::MachineFunction));
    }
    for name in names.iter_mut().filter(|_| element.options().is_empty()) {
        if !name.contains('<') && registry.is_alias(name) {
            name.push_str("<O2>");
        }
    }
    names
}

fn offer_removal(diagnostic: &mut Diagnostic, cx: &PipelineContext, id: u32, name: &str) {
    let edits = cx.replace_all(&cx.tree_without(id));
    offer_fix(diagnostic, format!("Remove `{name}`"), edits);
}

/// Renames an element, and fixes the nesting if the new name is of another level.
fn rename(cx: &PipelineContext, id: u32, name: &str) -> Option<Vec<TextEdit>> {
    let element = &cx.pipeline[id];
    let text = name.to_owned() + &element.text[element.pass().len()..];
    let renamed = cx.tree_with(id, |mut node| {
        node.text = text.clone();
        vec![node]
    });
    match renest::is_well_nested(&tree::to_text(&renamed), &cx.registry) {
        true => context::replace_span(cx.invocation, name_span(element), name),
        false => cx.replace_all(&renest::make_explicit(renamed, &cx.registry)),
    }
}

/// Returns the span of the element without its parameters.
fn name_span(element: &Element) -> Span {
    let first = element.parameters.first();
    match first.filter(|_| element.pass().ends_with('>')) {
        _ if element.pass() == element.text => element.span,
        Some(inside) => Span {
            end: (inside.span.end + 1).min(element.span.end),
            ..element.span
        },
        None => element.name_span,
    }
}

/// Returns the target whose passes have the same prefix as `name`.
fn target_of(name: &str) -> Option<&'static str> {
    Some(match name.split_once('-')?.0 {
        "aarch64" => "AArch64",
        "amdgpu" => "AMDGPU",
        "arm" => "ARM",
        "bpf" => "BPF",
        "dxil" => "DirectX",
        "hexagon" => "Hexagon",
        "nvptx" | "nvvm" => "NVPTX",
        "riscv" => "RISC-V",
        "spirv" => "SPIR-V",
        "x86" => "X86",
        _ => return None,
    })
}
