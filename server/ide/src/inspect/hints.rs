//! Makes the inlay hints on loop headers and on the lines that have optimisation remarks.

use passlens_protocol::{InspectRequest, InspectResult, IrPosition, LoopFacts, Remark};
use passlens_syntax::Span;
use passlens_syntax::ir::{Block, Function};
use rustc_hash::FxHashMap;

use super::linked_markdown::{LinkedMarkdown, as_written};
use super::position::place_of;
use super::target::about;
use super::{Fates, block, history, remarks};
use crate::trace::RunView;
use crate::wording::cut_to;
use crate::{HintKind, InlayHint, IrFile, ir};

/// Some editors ask for a whole file at once, so the questions for one request are limited.
const MAX_QUESTIONS: usize = 64;
/// A question covers a fixed range of this many blocks, so that scrolling repeats it.
const BLOCKS_PER_QUESTION: u32 = 128;
const MAX_COUNT_LENGTH: usize = 40;
const MAX_REMARK_LENGTH: usize = 90;

/// Returns questions for the worker about the visible blocks of functions that may have a loop.
pub fn loop_questions(file: &IrFile, visible: Span) -> Vec<InspectRequest> {
    // Every cycle has a branch to the same block or to an earlier one.
    let leads_up = |from: Block<'_>| from.successors().any(|to| to.index() <= from.index());
    let functions = file.tree.items_in(visible).filter_map(|it| it.definition());
    let cyclic = functions.filter(|it| it.blocks().any(leads_up));
    let questions = cyclic.flat_map(|function| {
        let blocks = function.blocks();
        let shown = blocks.filter(|it| visible.touches(after_label(file, *it)));
        let mut starts =
            Vec::from_iter(shown.map(|it| it.index() - it.index() % BLOCKS_PER_QUESTION));
        starts.dedup();
        starts.into_iter().map(move |start| InspectRequest {
            headers: Some(start..start + BLOCKS_PER_QUESTION),
            ..about(place_of(function))
        })
    });
    Vec::from_iter(questions.take(MAX_QUESTIONS))
}

pub fn loop_hints(file: &IrFile, inspection: &InspectResult) -> Vec<InlayHint> {
    let hints = |facts: &LoopFacts| {
        let function = file.tree.function(facts.header.function)?;
        let offset = after_label(file, function.nth_block(facts.header.block?)?);
        let mut tooltip = LinkedMarkdown::new(file, facts.header.function, &inspection.sizes)?;
        block::describe_loop(&mut tooltip, facts);
        let tooltip = tooltip.finish();
        let hint = |kind, label| InlayHint {
            tooltip: Some(tooltip.clone()),
            space_before: true,
            ..InlayHint::new(kind, offset, label)
        };
        Some([
            hint(HintKind::LoopDepth, format!("loop depth {}", facts.depth)),
            hint(HintKind::TripCount, trip_count(function, facts)),
        ])
    };
    Vec::from_iter(inspection.loops.iter().filter_map(hints).flatten())
}

/// Shows the most useful remark at the end of each line. The hint's tooltip has them all.
pub fn remark_hints(view: RunView, visible: Span) -> Vec<InlayHint> {
    let file = view.input;
    let functions = file.tree.items_in(visible).filter_map(|it| it.definition());
    let functions = Vec::from_iter(functions.map(|it| it.position()));
    let mut by_place: FxHashMap<IrPosition, Vec<&Remark>> = FxHashMap::default();
    let is_visible = |it: &IrPosition| functions.binary_search(&it.function).is_ok();
    for (remark, reasons) in remarks::with_reasons(view.outcome) {
        for place in remarks::places(remark).filter(is_visible) {
            let elsewhere = reasons.iter().filter(|it| it.place != place);
            by_place
                .entry(place)
                .or_default()
                .extend(elsewhere.chain([remark]));
        }
    }
    let fates = Fates::of(view);
    let hint = |(place, remarks): (IrPosition, Vec<&Remark>)| {
        let line = file.source.line(ir::place_span(&file.tree, place)?.start);
        // After a label comes the comment on predecessors, which would push the hint out of view.
        let block = file.tree.function(place.function).zip(place.block);
        let label = block.and_then(|(function, index)| function.nth_block(index));
        let label = label.filter(|_| place.instruction.is_none());
        let end = label
            .map(|it| after_label(file, it))
            .filter(|it| file.text()[..*it as usize].ends_with(':'));
        let end = Some(end.unwrap_or(file.source.line_span(line).end))
            .filter(|it| visible.touches(*it))?;
        let distinct = history::distinct(view, place, remarks);
        let (first, _) = distinct.first()?;
        let message = cut_to(&remarks::sentence(view, first), MAX_REMARK_LENGTH);
        let more = match distinct.len() {
            1 => String::new(),
            count => format!(" (+{})", count - 1),
        };
        let label = format!("{}: {message}{more}", view.instance(first.run).pass);
        let mut tooltip = LinkedMarkdown::new(file, place.function, &[])?;
        history::write_with(&mut tooltip, view, place, &fates, &distinct);
        Some(InlayHint {
            tooltip: Some(tooltip.finish()),
            space_before: true,
            ..InlayHint::new(HintKind::Remarks, end, label)
        })
    };
    Vec::from_iter(by_place.into_iter().filter_map(hint))
}

fn after_label(file: &IrFile, header: Block<'_>) -> u32 {
    let head = header.head();
    match file.text()[head.end as usize..].starts_with(':') {
        true => head.end + 1,
        false => head.start,
    }
}

fn trip_count(function: Function<'_>, facts: &LoopFacts) -> String {
    // A bound that only follows from the width of the counter is not worth showing.
    let is_useful = |most: &&String| most.parse::<u64>().is_ok_and(|it| it < i32::MAX as u64);
    let most = facts.max_trip_count.as_ref().filter(is_useful);
    let written = |count| cut_to(&as_written(function, count), MAX_COUNT_LENGTH);
    match (&facts.trip_count, most) {
        (Some(count), _) => format!("trip count {}", written(count)),
        (None, Some(most)) => format!("trip count ≤ {most}"),
        (None, None) => "trip count unknown as written".to_owned(),
    }
}
