//! Joins LLVM's verdict on a loop with the reasons for it, and lists remarks by source position.

use passlens_protocol::{IrPosition, Outcome, Remark, RemarkKind};
use rustc_hash::FxHashSet;

use crate::ir::{self, SourceLine};
use crate::trace::RunView;

/// One remark in words, with the reason where LLVM gave one in a remark of its own.
pub struct ExplainedRemark<'o> {
    pub remark: &'o Remark,
    pub pass: &'o str,
    pub message: String,
    /// The remark's own line comes first, and then each call that it was inlined at.
    pub source: Vec<SourceLine>,
    /// This line of the input has the remark's subject, or the call that brought it here.
    pub ir_line: Option<u32>,
}

/// Yields each remark with the analysis remarks that say why it missed a loop. Those come just
/// before it, and may be about an instruction of another function.
pub(super) fn with_reasons(outcome: &Outcome) -> impl Iterator<Item = (&Remark, &[Remark])> {
    let all = &outcome.remarks;
    all.iter().enumerate().map(move |(index, remark)| {
        let is_verdict = remark.is_on_loop && remark.kind == RemarkKind::Missed;
        let is_reason =
            |it: &&Remark| is_verdict && it.kind == RemarkKind::Analysis && it.run == remark.run;
        let count = all[..index].iter().rev().take_while(is_reason).count();
        (remark, &all[index - count..index])
    })
}

/// Returns the places that show a remark. A loop's verdict is also shown where the loop ended up.
pub(super) fn places(remark: &Remark) -> impl Iterator<Item = IrPosition> {
    let call = remark
        .inlined_at
        .filter(|it| remark.is_on_loop && *it != remark.place);
    [remark.place].into_iter().chain(call)
}

/// Lists each distinct remark once. A reason is part of its verdict, and is not listed itself.
pub fn explained<'o>(view: RunView<'o>) -> Vec<ExplainedRemark<'o>> {
    let mut all: Vec<ExplainedRemark> = Vec::new();
    for (remark, reasons) in with_reasons(view.outcome) {
        all.truncate(all.len() - reasons.len());
        let verdict = sentence(view, remark);
        let reasons = reasons.iter().map(|it| sentence(view, it));
        let reasons = Vec::from_iter(reasons.map(|it| {
            let rest = it.strip_prefix("loop not vectorized: ");
            rest.unwrap_or(&it).to_owned()
        }));
        let place = remark.inlined_at.unwrap_or(remark.place);
        let source = &view.input.source;
        all.push(ExplainedRemark {
            remark,
            pass: &view.instance(remark.run).pass,
            message: match reasons.is_empty() {
                true => verdict,
                false => format!("{verdict}: {}", reasons.join("; ")),
            },
            source: (remark.source.iter())
                .filter_map(|it| SourceLine::at(it, &source.path))
                .collect(),
            ir_line: ir::place_span(&view.input.tree, place).map(|it| source.line(it.start)),
        });
    }
    let mut seen = FxHashSet::default();
    all.retain(|it| {
        seen.insert((
            it.pass,
            it.message.clone(),
            it.remark.place,
            it.remark.inlined_at,
            &it.remark.function,
        ))
    });
    all
}

/// Returns the message on one line, with demangled names.
pub(super) fn sentence(view: RunView, remark: &Remark) -> String {
    let part = |part: &passlens_protocol::LinkedText| match part.place {
        Some(place) if part.text.is_empty() => {
            let span = ir::place_span(&view.input.tree, place);
            span.map_or("", |it| it.text(view.input.text())).to_owned()
        }
        _ => crate::demangle::short(&part.text),
    };
    let text = String::from_iter(remark.message.iter().map(part));
    Vec::from_iter(text.split_whitespace()).join(" ")
}
