//! Puts one document's snapshot together, asking on the way for each job that it needs.

use std::sync::Arc;
use std::time::Duration;

use passlens_ide::{Blocked, Code, Content, Freshness, IrFile, Llvm, Pipeline, Snapshot, Trial};
use passlens_protocol::Catalogue;
use passlens_syntax::ir::Module;
use passlens_syntax::{Input, Invocation, Source};
use passlens_worker::Stamps;

use super::buffer::IrText;
use super::inputs::{Found, Inputs, OpenTexts, Reader};
use super::jobs::Jobs;
use super::memo::{Hold, Sighting};
use super::plan::{Plan, Step};
use super::report::Order;
use super::setup::Setup;
use super::verdicts::Verdicts;
use super::{Buffer, Programs};
use crate::files::UsedFiles;
use crate::supervisor::Need;
use crate::{Error, Session, limits};

pub(super) struct Assembly<'a> {
    pub jobs: &'a mut Jobs,
    pub open: &'a OpenTexts,
    /// None reads every input in place.
    pub reader: Option<&'a mut Reader>,
    pub programs: &'a Programs,
    pub buffer: &'a Buffer,
    pub plan: &'a Plan,
    pub earlier: Option<&'a Snapshot>,
    pub earlier_inputs: &'a Inputs,
    pub pace: Pace,
    pub needs: Needs,
}

/// How eagerly whole modules are run.
#[derive(Clone, Copy)]
pub(super) enum Pace {
    Opened,
    /// With what the last run cost, if one has ended.
    Edited(Option<Duration>),
    Cancelled,
}

/// What a snapshot was made from. Dropping it kills the jobs that nobody else needs.
#[derive(Default)]
pub(super) struct Needs {
    /// The jobs on whole modules, and all others.
    pub runs: Vec<Hold>,
    pub others: Vec<Hold>,
    pub sessions: Vec<Session>,
    pub inputs: Inputs,
    pub files: Vec<UsedFiles>,
    pub plugins: Vec<Stamps>,
    pub runs_pending: bool,
    pub others_pending: bool,
    pub has_provisional: bool,
    /// Of the slowest run that has ended.
    pub cost: Option<Duration>,
    /// Of the slowest run that has not.
    pub expected_cost: Duration,
    /// The document's own text, as a pipeline's flags have it read.
    pub own_reading: Option<IrFile>,
    pub trials: usize,
}

impl Assembly<'_> {
    pub fn snapshot(mut self) -> (Snapshot, Needs) {
        let steps = self.plan.steps.iter().enumerate();
        let pipelines = steps.map(|(at, step)| self.pipeline(at, step)).collect();
        let mut notice = None;
        let content = match self.buffer {
            Buffer::Ir(text) => Content::Ir(self.own_file(text, &mut notice)),
            Buffer::ReadOnlyIr(text) => Content::Ir(text.file()),
            Buffer::Pipeline(_) => Content::Pipeline(self.plan.file.clone()),
            Buffer::TooLarge(source, limit) => {
                let reason = limits::too_large(*limit);
                notice = Some((Code::Limit, format!("this file is not analysed: {reason}")));
                let nothing = Arc::new(Module::parse(String::new()));
                Content::Ir(IrFile::new(source.clone(), nothing))
            }
        };
        self.needs.others_pending |= self.needs.inputs.readings().next().is_some();
        let needs_llvm = matches!(self.buffer, Buffer::Ir(_) | Buffer::Pipeline(_));
        let awaits_llvm = needs_llvm && !self.programs.provide(Need::Catalogue);
        let snapshot = Snapshot {
            source: self.buffer.source().clone(),
            content,
            script: self.plan.script.clone(),
            pipelines,
            llvm: self.programs.own_llvm(),
            programs: self.programs.for_snapshot(),
            notice,
            settled: !(awaits_llvm || self.needs.runs_pending || self.needs.others_pending),
        };
        (snapshot, self.needs)
    }

    /// Holds a job that is not the run of a whole module.
    pub fn hold<T>(&mut self, sighting: Sighting<T>) -> Option<T> {
        self.needs.others.push(sighting.hold);
        self.needs.others_pending |= !sighting.done;
        sighting.done.then_some(sighting.value)
    }

    fn pipeline(&mut self, index: usize, step: &Step) -> Pipeline {
        let invocation = &step.invocation;
        let mut pipeline = Pipeline {
            invocation: invocation.clone(),
            own_catalogue: None,
            verdicts: Verdicts::default(),
            trials: Vec::new(),
        };
        if invocation.unsupported.is_some() {
            return pipeline;
        }
        let earlier = self.earlier.and_then(|it| it.pipelines.get(index));
        let path = &self.buffer.source().path;
        let context = self.programs.context(invocation);
        let setup = context.as_ref().map(|context| match context {
            Ok(context) => context.setup(path, invocation),
            Err(error) => Err(error.clone()),
        });
        let inputs = invocation.inputs.iter().filter_map(|it| self.find(it));
        let inputs: Vec<Found> = inputs.collect();

        // A plugin that does not exist yet is looked for again.
        let plugins = invocation.plugins.iter().map(|it| it.path.clone());
        self.needs.plugins.push(Stamps::of(plugins));
        if let Some(Ok(setup)) = &setup {
            self.needs.files.push(setup.files.clone());
            let first = inputs.iter().flatten().next();
            let (own_catalogue, verdicts) = self.verdicts(step, setup, first).unzip();
            // They are about texts, so the earlier ones hold until the new ones come.
            pipeline.own_catalogue =
                own_catalogue.unwrap_or_else(|| earlier?.own_catalogue.clone());
            let verdicts = verdicts.or_else(|| Some(earlier?.verdicts.clone()));
            pipeline.verdicts = verdicts.unwrap_or_default();
        }
        for (input, found) in inputs.into_iter().enumerate() {
            self.needs.trials += 1;
            let mut trial = Trial::new(found.clone().map(|it| it.file()));
            match (&setup, found) {
                (Some(Err(error)), _) => trial.blocked = Some(error.to_blocked()),
                _ if self.needs.trials > limits::TRIALS => {
                    let reason = format!("only {} pipelines of a file are run", limits::TRIALS);
                    trial.blocked = Some(Blocked::Limit(reason));
                }
                // The last result stays on show, and no job starts on a text that is gone.
                (_, Ok(text)) if self.needs.inputs.is_outdated(&text) => {
                    trial = out_of_date(earlier, invocation, input, &text).unwrap_or(trial)
                }
                (Some(Ok(setup)), Ok(text)) => {
                    trial = self.trial(step, setup, input, &text, earlier)
                }
                _ => {}
            }
            pipeline.trials.push(trial);
        }
        pipeline
    }

    fn find(&mut self, input: &Input) -> Option<Found> {
        let mut find = |path| {
            let project = self.programs.project(&self.buffer.source().path);
            self.needs.inputs.admit(path, &project)?;
            let reader = self.reader.as_deref_mut();
            (self.needs.inputs).find(path, self.open, self.earlier_inputs, reader)
        };
        match &input.source {
            Source::This => self.buffer.ir().cloned().map(Ok),
            Source::File(path) => Some(find(path)),
            Source::Sibling(paths) => paths
                .iter()
                .find_map(|path| Some(find(path)).filter(|found| found.is_ok() || path.exists())),
        }
    }

    /// With the catalogue that they rest on, if the command's own plugins make it differ.
    fn verdicts(
        &mut self,
        step: &Step,
        setup: &Setup<'_>,
        input: Option<&Arc<IrText>>,
    ) -> Option<(Option<Arc<Catalogue>>, Verdicts)> {
        let Llvm::Ready { catalogue, .. } = &self.programs.llvm(&step.invocation.program) else {
            return None;
        };
        if matches!(self.pace, Pace::Cancelled) {
            return None;
        }
        let empty = || Arc::new(Module::parse(String::new()));
        let session = setup.session_for_target(input.map_or_else(empty, |it| it.target()));
        let mut own = None;
        if !step.invocation.plugins.is_empty() {
            let sighting = self.jobs.catalogue(&session);
            own = self.hold(sighting)?;
        }
        let catalogue = own.as_ref().unwrap_or(catalogue);
        let sighting = self.jobs.verdicts(session, &step.invocation, catalogue);
        Some((own, self.hold(sighting)?.unwrap_or_default()))
    }

    /// The document's text as its first pipeline reads it, since flags can make IR valid, and
    /// since that saves reading it twice. Failing that, as `llvm-as` reads it.
    fn own_file(&mut self, text: &Arc<IrText>, notice: &mut Option<(Code, String)>) -> IrFile {
        if let Some(file) = self.needs.own_reading.take() {
            return file;
        }
        let Some(Ok(context)) = self.programs.own_context() else {
            return text.file();
        };
        let order = |tree| Order {
            session: context.plain_session(Vec::new(), &text.source.path, tree),
            job: None,
            is_piped: false,
        };
        let attempt = self.attempt(text, order, self.earlier.and_then(Snapshot::ir));
        *notice = attempt.report.error.map(|error| match error {
            Error::Limit(reason) => (Code::Limit, reason),
            error => (Code::Toolchain, error.to_string()),
        });
        attempt.file
    }
}

/// The earlier trial of the same pipeline on this text, if there was one.
fn out_of_date(
    earlier: Option<&Pipeline>,
    invocation: &Invocation,
    input: usize,
    text: &IrText,
) -> Option<Trial> {
    let earlier = earlier.filter(|it| it.invocation.pipeline.text == invocation.pipeline.text)?;
    let trial = earlier.trials.get(input)?;
    Arc::ptr_eq(&trial.input.as_ref().ok()?.tree, &text.tree).then(|| Trial {
        freshness: Freshness::OutOfDate,
        ..trial.clone()
    })
}
