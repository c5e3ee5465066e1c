//! Says what a pipeline did to an instruction and to each of its copies.

use passlens_protocol::{
    InstructionChange, InstructionChangeKind as Kind, IrLevel, IrPosition, LinkedText, RunId,
};
use rustc_hash::FxHashMap;

use super::linked_markdown::LinkedMarkdown;
use crate::trace::RunView;
use crate::wording::counted;
use crate::{Markdown, demangle};

/// A hover tells the fates of this many copies, and counts the rest.
const MAX_COPIES: usize = 6;

pub struct Fates<'o> {
    view: RunView<'o>,
    by_place: FxHashMap<IrPosition, Vec<&'o InstructionChange>>,
    /// For each function that was deleted whole, this is the run that deleted the last of it.
    deleted_functions: FxHashMap<u32, RunId>,
}

/// One thing that a pass did to an instruction or to a copy of it.
pub struct FateStep<'o> {
    /// The original has the number zero.
    pub copy: u32,
    pub pass: &'o str,
    pub sentence: Markdown,
}

impl<'o> Fates<'o> {
    pub fn of(view: RunView<'o>) -> Self {
        let mut by_place: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut last_runs = FxHashMap::default();
        for change in &view.outcome.instruction_changes {
            by_place.entry(change.place).or_default().push(change);
            if change.copy == 0 {
                last_runs.insert(change.place.function, change.run);
            }
        }
        let is_deleted = |(&function, run): (&u32, &RunId)| {
            let written = view.input.tree.function(function)?;
            let mut places = written
                .blocks()
                .flat_map(|it| it.instructions())
                .filter_map(super::position::place_of_instruction);
            let is_gone = |place| {
                by_place
                    .get(&place)
                    .is_some_and(|it: &Vec<&InstructionChange>| {
                        it.iter().any(|it| it.copy == 0 && is_end(&it.what))
                    })
            };
            (view.instance(*run).level <= IrLevel::Cgscc && places.all(is_gone))
                .then_some((function, *run))
        };
        let deleted_functions = last_runs.iter().filter_map(is_deleted).collect();
        Self {
            view,
            by_place,
            deleted_functions,
        }
    }

    /// Returns the steps of the original, and then those of each copy.
    pub fn steps(&self, place: IrPosition) -> Vec<FateStep<'o>> {
        let mut changes = self.by_place.get(&place).cloned().unwrap_or_default();
        changes.sort_by_key(|it| it.copy);
        let step = |change: &InstructionChange| {
            let mut out = LinkedMarkdown::new(self.view.input, place.function, &[])?;
            self.describe(&mut out, change);
            Some(FateStep {
                copy: change.copy,
                pass: &self.view.instance(change.run).pass,
                sentence: out.finish(),
            })
        };
        changes.into_iter().filter_map(step).collect()
    }

    /// Writes an item for each step of the original, and one for each copy.
    pub(super) fn write(&self, out: &mut LinkedMarkdown, place: IrPosition) {
        let steps = self.steps(place);
        let (own, copied) = steps.split_at(steps.partition_point(|it| it.copy == 0));
        for step in own {
            out.item().append(&step.sentence);
        }
        if own.is_empty() {
            out.item().text(match self.view.outcome.termination() {
                Some(_) => "No pass moved, replaced or deleted it before the pipeline failed",
                None => "No pass moved, replaced or deleted it",
            });
        }
        let copies = Vec::from_iter(copied.chunk_by(|a, b| a.copy == b.copy));
        for steps in copies.iter().take(MAX_COPIES) {
            out.item().append(&steps[0].sentence);
            for step in &steps[1..] {
                out.text(". There, ").append(&step.sentence);
            }
            if steps.len() == 1 {
                out.text(", where it stays");
            }
        }
        if copies.len() > MAX_COPIES {
            out.item().text(&format!(
                "Copies that are not listed: {}",
                copies.len() - MAX_COPIES
            ));
        }
    }

    fn describe(&self, out: &mut LinkedMarkdown, change: &InstructionChange) {
        out.prose(&self.view.blamed_pass(change.run));
        match &change.what {
            Kind::Moved(block) => mention(out.prose(" moved it to "), block),
            Kind::Replaced { with, deleted } => {
                let what = if *deleted { "it" } else { "its uses" };
                mention(out.prose(&format!(" replaced {what} with ")), with);
            }
            Kind::Folded { to } => _ = out.text(" folded it to ").code(to),
            Kind::MadeUnconditional { condition } => {
                out.text(" made it unconditional");
                if let Some(condition) = condition {
                    out.text(", since its condition is ").code(condition);
                }
            }
            Kind::Inlined {} => _ = out.text(" inlined it"),
            Kind::Copied {
                function,
                inlined_at: Some(call),
            } => {
                out.text(" made a copy in ")
                    .code(&demangle::short(function));
                out.prose(", inlined at ").quote(*call);
            }
            Kind::Copied { function, .. } => {
                _ = out
                    .text(" made a copy in ")
                    .code(&demangle::short(function))
            }
            Kind::Deleted { copies: 0 }
                if change.copy == 0
                    && self.deleted_functions.get(&change.place.function) == Some(&change.run) =>
            {
                out.text(" deleted it with the rest of its function");
            }
            Kind::Deleted { copies: 0 } => _ = out.text(" deleted it"),
            Kind::Deleted { copies } => {
                let copies = counted(*copies as usize, "instruction");
                out.text(&format!(" deleted it, and made {copies} from it"));
            }
        }
    }
}

fn is_end(what: &Kind) -> bool {
    !matches!(
        what,
        Kind::Moved(_) | Kind::Copied { .. } | Kind::Replaced { deleted: false, .. }
    )
}

fn mention(out: &mut LinkedMarkdown, mention: &LinkedText) {
    match mention.place {
        Some(place) => _ = out.name(place),
        None => _ = out.code(&mention.text),
    }
}
