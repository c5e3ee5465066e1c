//! The result of one pipeline on one input, with the context that names its passes and units.

use passlens_protocol::{IrLevel, IrUnit, Outcome, PassInstance, PassRole, RunId, UnitId};
use passlens_syntax::{Invocation, Span, Tool};

use super::pass_element::PassElement;
use super::units;
use crate::{FindingRef, Freshness, IrFile, Llvm, Location, PipelineRun, Snapshot};

#[derive(Clone, Copy)]
pub struct RunView<'s> {
    pub snapshot: &'s Snapshot,
    pub pipeline: usize,
    pub input_index: usize,
    pub run: &'s PipelineRun,
    pub input: &'s IrFile,
    pub outcome: &'s Outcome,
    /// The function that the pipeline ran on alone, if this is such a provisional result.
    pub only_function: Option<&'s str>,
}

impl<'s> RunView<'s> {
    /// Returns the whole module's result, then the provisional ones that override parts of it.
    pub fn all(snapshot: &'s Snapshot, pipeline: usize, input_index: usize) -> Vec<Self> {
        let Some(pipeline_run) = snapshot.pipeline_run(pipeline, input_index) else {
            return Vec::new();
        };
        let whole = pipeline_run.outcome.iter().map(|it| (&**it, None));
        let is_current = pipeline_run.freshness == Freshness::Current;
        let function_results = pipeline_run.function_results.iter().filter(|_| !is_current);
        let function_results = function_results.map(|it| (&*it.outcome, Some(&*it.function)));
        let views = whole.chain(function_results).filter_map(|(outcome, only)| {
            Self::with_result(snapshot, pipeline, input_index, outcome).map(|it| Self {
                only_function: only,
                ..it
            })
        });
        views.collect()
    }

    /// Returns [`Self::all`] for each pipeline on each of its inputs.
    pub fn everywhere(snapshot: &'s Snapshot) -> impl Iterator<Item = Self> {
        let pipelines = snapshot.pipelines.iter().enumerate();
        let pipeline_runs =
            pipelines.flat_map(|(index, it)| (0..it.runs.len()).map(move |it| (index, it)));
        pipeline_runs.flat_map(|(pipeline, input)| Self::all(snapshot, pipeline, input))
    }

    pub fn of_whole_module(
        snapshot: &'s Snapshot,
        pipeline: usize,
        input_index: usize,
    ) -> Option<Self> {
        let outcome = snapshot
            .pipeline_run(pipeline, input_index)?
            .outcome
            .as_ref()?;
        Self::with_result(snapshot, pipeline, input_index, outcome)
    }

    /// Views a result that is not stored in the snapshot, such as that of a replay.
    pub fn with_result(
        snapshot: &'s Snapshot,
        pipeline: usize,
        input_index: usize,
        outcome: &'s Outcome,
    ) -> Option<Self> {
        let pipeline_run = snapshot.pipeline_run(pipeline, input_index)?;
        Some(Self {
            snapshot,
            pipeline,
            input_index,
            run: pipeline_run,
            input: pipeline_run.input.as_ref().ok()?,
            outcome,
            only_function: None,
        })
    }

    /// Whether this is the whole module's result for the current text, so that it can be replayed.
    pub fn is_final(self) -> bool {
        self.only_function.is_none() && self.run.freshness == Freshness::Current
    }

    pub fn invocation(self) -> &'s Invocation {
        &self.snapshot.pipelines[self.pipeline].invocation
    }

    pub fn llvm(self) -> &'s Llvm {
        self.snapshot.llvm_of(self.invocation())
    }

    pub fn finding_ref(self, finding: Option<usize>) -> FindingRef {
        let (pipeline, input) = (self.pipeline, self.input_index);
        FindingRef {
            pipeline,
            input,
            finding,
        }
    }

    pub fn pass_element(self, element: Option<u32>) -> Option<PassElement<'s>> {
        PassElement::new(self.snapshot, self.pipeline, element?)
    }

    pub fn span_of(self, element: Option<u32>) -> Span {
        self.pass_element(element)
            .map_or(self.invocation().anchor, PassElement::span)
    }

    pub fn instance(self, run: RunId) -> &'s PassInstance {
        &self.outcome[self.outcome[run].pass]
    }

    /// Returns a run and all the runs inside it.
    pub fn subtree(self, run: RunId) -> impl Iterator<Item = RunId> {
        [run].into_iter().chain(self.outcome.descendants(run))
    }

    pub fn unit(self, run: RunId) -> &'s IrUnit {
        &self.outcome[self.outcome[run].unit]
    }

    /// Whether a pass ran on machine code, be that one function or, as the outliner does, all.
    pub fn is_machine_pass(self, run: RunId) -> bool {
        let llc = self.invocation();
        if llc.tool != Tool::Llc || self.instance(run).adaptor || self.outcome[run].skipped() {
            return false;
        }
        let is_on_machine_code = |it| self.unit(it).level == IrLevel::MachineFunction;
        let mut earlier = self.outcome.run_ids().take(run.index());
        is_on_machine_code(run)
            || self.unit(run).level == IrLevel::Module
                && (llc.reads_mir || earlier.any(is_on_machine_code))
    }

    pub fn unit_name(self, unit: UnitId) -> String {
        units::name(&self.outcome[unit], self.input)
    }

    pub fn unit_name_of(self, run: RunId) -> String {
        units::name(self.unit(run), self.input)
    }

    /// Finds the function's name or the loop's header in the input, for the unit of a run.
    pub fn unit_location(self, run: RunId) -> Option<Location> {
        if let (Some(mir), [name]) = (&self.input.mir, &self.unit(run).functions[..]) {
            let function = super::machine_function(mir, name)?;
            return Some(self.input.source.location(function.name_span));
        }
        let place = self.unit(run).origin?;
        let function = self.input.tree.function(place.function)?;
        let block = place.block.and_then(|it| function.nth_block(it));
        let span = block.map_or(function.name_span(), |it| it.head());
        Some(self.input.source.location(span))
    }

    /// Whether a newer, provisional result replaces this one for the function of `run`.
    pub fn is_superseded(self, run: RunId) -> bool {
        let mut function_results = self.run.function_results.iter();
        self.only_function.is_none()
            && self.run.freshness != Freshness::Current
            && function_results.any(|it| self.unit(run).functions.contains(&it.function))
    }

    /// Names the pass to blame for a run, with the phase that failed if it is one of Polly's.
    pub fn blamed_pass(self, run: RunId) -> String {
        let (pass, outcome) = (self.pass_name(run), self.outcome);
        let mut steps = outcome.polly.steps.iter().filter(|it| it.run == run);
        let faulty = steps.find(|it| it.end.as_ref().is_none_or(|it| it.broke));
        let Some(step) = faulty.filter(|it| it.name != self.instance(run).pass) else {
            return pass;
        };
        let phase = match step.name.as_str() {
            "codegen" => "its code generation (`codegen`)".to_owned(),
            name => format!("its phase `{name}`"),
        };
        match step.scop {
            Some(id) => format!("{pass}, in {phase} on the SCoP `{}`,", outcome[id].region),
            None => format!("{pass}, in {phase},"),
        }
    }

    /// Names the pass of a run in backticks, and says where it comes from if the user did not write
    /// it.
    pub fn pass_name(self, run: RunId) -> String {
        let instance = self.instance(run);
        let pass = &instance.pass;
        let Some(written) = self.pass_element(instance.element) else {
            return format!("`{pass}`");
        };
        let name = written.name();
        match instance.role {
            PassRole::Member if name != pass => format!("`{pass}` (in `{name}`)"),
            PassRole::Written | PassRole::Member => format!("`{pass}`"),
            _ if written.is_adaptor() => format!("`{pass}` (which `{name}(…)` adds)"),
            _ => format!("`{pass}` (which LLVM adds for `{name}`)"),
        }
    }
}
