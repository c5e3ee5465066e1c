//! A pass or adaptor as the user wrote it: in pipeline text, as a flag of `opt` that names a legacy
//! pass, or in a flag of `llc`.

use std::ops::Range;

use passlens_protocol::{Outcome, PassInstance, PassRole, RunId};
use passlens_syntax::pipeline::pass_name;
use passlens_syntax::{Invocation, NamedPass, Span, Tool};

use crate::{PassRef, Snapshot};

#[derive(Clone, Copy)]
pub struct PassElement<'s> {
    pub snapshot: &'s Snapshot,
    pub pipeline: usize,
    /// The element's index, counted as in `PassInstance::element`.
    pub element: u32,
}

impl<'s> PassElement<'s> {
    /// This index stands for the word `llc`, which expands to the whole code generator.
    pub const COMMAND: u32 = u32::MAX;

    /// Returns the pass or the word `llc` under the cursor.
    pub fn at(snapshot: &'s Snapshot, offset: u32) -> Option<Self> {
        let commands =
            (0..snapshot.pipelines.len()).filter_map(|it| Self::new(snapshot, it, Self::COMMAND));
        Self::all(snapshot)
            .chain(commands)
            .find(|it| it.is_at(offset))
    }

    pub fn all(snapshot: &'s Snapshot) -> impl Iterator<Item = Self> {
        (0..snapshot.pipelines.len()).flat_map(|pipeline| Self::all_in(snapshot, pipeline))
    }

    pub fn all_in(snapshot: &'s Snapshot, pipeline: usize) -> impl Iterator<Item = Self> {
        // `opt` rejects legacy passes beside `-passes`, so they count only if there is no pipeline
        // text.
        let elements = snapshot.pipelines.get(pipeline).map_or(0, |it| {
            match it.invocation.pipeline.elements.len() {
                0 if it.invocation.tool == Tool::Llc => it.invocation.named_passes.len(),
                0 => legacy_passes(snapshot, pipeline).len(),
                written => written,
            }
        });
        (0..elements as u32).map(move |element| Self {
            snapshot,
            pipeline,
            element,
        })
    }

    /// Returns `None` if the pipeline has no such element.
    pub fn new(snapshot: &'s Snapshot, pipeline: usize, element: u32) -> Option<Self> {
        if element != Self::COMMAND {
            return Self::all_in(snapshot, pipeline).nth(element as usize);
        }
        let invocation = &snapshot.pipelines.get(pipeline)?.invocation;
        let is_followed = invocation.tool == Tool::Llc && invocation.unsupported.is_none();
        is_followed.then_some(Self {
            snapshot,
            pipeline,
            element,
        })
    }

    pub fn is_command(self) -> bool {
        self.element == Self::COMMAND
    }

    /// Returns the pass if a flag of `llc` names it.
    pub fn named_pass(self) -> Option<&'s NamedPass> {
        let named = self.invocation().named_passes.get(self.element as usize);
        named.filter(|_| self.is_legacy())
    }

    /// Whether the command can run the pass. `llc` does not run that of `-stop-before` or
    /// `-start-after`, and `-run-pass=none` names no pass.
    pub fn is_meant_to_run(self) -> bool {
        self.named_pass().is_none_or(|it| {
            !matches!(it.flag, "stop-before" | "start-after") && it.name.text != "none"
        })
    }

    pub fn invocation(self) -> &'s Invocation {
        &self.snapshot.pipelines[self.pipeline].invocation
    }

    pub fn on_input(self, input: usize) -> PassRef {
        PassRef {
            pipeline: self.pipeline,
            input,
            element: self.element,
        }
    }

    /// Whether the element is outside any pipeline text.
    pub fn is_legacy(self) -> bool {
        self.invocation().pipeline.is_empty() || self.is_command()
    }

    /// Whether the element has passes in brackets.
    pub fn is_adaptor(self) -> bool {
        !self.is_legacy() && self.invocation().pipeline[self.element].brackets.is_some()
    }

    /// Returns the pass's name with its parameters.
    pub fn text(self) -> &'s str {
        if let Some(named) = self.named_pass() {
            return &named.name.text;
        }
        match self.is_legacy() {
            true if self.is_command() => Tool::Llc.name(),
            true => &legacy_passes(self.snapshot, self.pipeline)[self.element as usize],
            false => &self.invocation().pipeline[self.element].text,
        }
    }

    /// Returns the name without parameters, unless they identify the pass: `licm`, `default<O2>`,
    /// `print<loops>`.
    pub fn name(self) -> &'s str {
        match pass_name(self.text()) {
            "default" => self.text(),
            name => name,
        }
    }

    pub fn span(self) -> Span {
        let invocation = self.invocation();
        let flag = self.flag_index().map(|index| invocation.flags[index].span);
        let named = self.named_pass().map(|it| it.name.span);
        flag.or(named)
            .unwrap_or_else(|| invocation.span_of(Some(self.element)))
    }

    pub fn is_at(self, offset: u32) -> bool {
        !self.span().is_empty() && self.span().touches(offset)
    }

    /// Returns the index of the flag that names this pass, if it is a legacy pass of `opt`.
    pub fn flag_index(self) -> Option<usize> {
        let passes = legacy_passes(self.snapshot, self.pipeline);
        let index = self.element as usize;
        let name = passes.get(index).filter(|_| self.is_legacy())?;
        let earlier = passes[..index].iter().filter(|it| *it == name);
        let flags = self.invocation().flags.iter().enumerate();
        let mut same = flags.filter(|(_, flag)| flag.flag_name() == Some(name));
        Some(same.nth(earlier.count())?.0)
    }

    /// Returns the indexes of this element and of those inside it.
    pub fn elements(self) -> Range<u32> {
        let elements = &self.invocation().pipeline.elements;
        let written = elements.get(self.element as usize);
        self.element..written.map_or(self.element.saturating_add(1), |it| it.end)
    }

    /// Returns the element's outermost runs: its own, or those of the passes that it expands to.
    pub fn runs(self, outcome: &Outcome) -> Vec<RunId> {
        if self.is_command() {
            return outcome.children(None).collect();
        }
        let elements = self.elements();
        let is_own = |instance: &PassInstance| {
            let own_addition = instance.element == Some(self.element) && is_added(instance);
            instance.element.is_some_and(|it| elements.contains(&it)) && !own_addition
        };
        let own: Vec<bool> = outcome.pass_instances.iter().map(is_own).collect();
        let is_outermost = |id: RunId| {
            let mut around = std::iter::successors(outcome[id].parent, |&it| outcome[it].parent);
            !around.any(|it| own[outcome[it].pass.index()])
        };
        let is_wanted = |&id: &RunId| own[outcome[id].pass.index()] && is_outermost(id);
        outcome.run_ids().filter(is_wanted).collect()
    }
}

/// Whether LLVM added this pass, as a loop adaptor adds `lcssa`.
pub fn is_added(instance: &PassInstance) -> bool {
    instance.role == PassRole::Implicit
}

fn legacy_passes(snapshot: &Snapshot, pipeline: usize) -> &[String] {
    let run = snapshot.pipeline_run(pipeline, 0);
    let loaded = run.and_then(|it| it.input.as_ref().ok()?.loaded.as_ref());
    loaded.map_or(&[], |it| &it.legacy_passes)
}
