//! Assembles a document's snapshot from its pipelines, and requests each job that it needs.

use std::sync::Arc;

use passlens_ide::{Blocked, Code, Content, Freshness, IrFile, Llvm, Pipeline, Snapshot, Trial};
use passlens_protocol::Catalogue;
use passlens_syntax::ir::Module;
use passlens_syntax::{Input, Invocation, Source};
use passlens_worker::Stamps;

use super::buffer::{Buffer, IrText};
use super::builder::{Dependencies, LastAction, SnapshotBuilder};
use super::inputs::InputResult;
use crate::error::Error;
use crate::jobs::parse_pipelines::ParsedPipelines;
use crate::limits;
use crate::llvm::supervisor::SetupLevel;
use crate::session::Session;

impl SnapshotBuilder<'_> {
    pub fn snapshot(mut self) -> (Snapshot, Dependencies) {
        let invocations = self.plan.invocations.iter().enumerate();
        let pipelines = invocations.map(|(at, it)| self.pipeline(at, it)).collect();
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
        self.deps.others_pending |= self.deps.inputs.pending_reads().next().is_some();
        let needs_llvm = matches!(self.buffer, Buffer::Ir(_) | Buffer::Pipeline(_));
        let awaits_llvm = needs_llvm && !self.programs.has_reached(SetupLevel::Catalogue);
        let snapshot = Snapshot {
            source: self.buffer.source().clone(),
            content,
            script: self.plan.script.clone(),
            pipelines,
            llvm: self.programs.own_llvm(),
            programs: self.programs.for_snapshot(),
            notice,
            settled: !(awaits_llvm || self.deps.runs_pending || self.deps.others_pending),
        };
        (snapshot, self.deps)
    }

    fn pipeline(&mut self, index: usize, invocation: &Arc<Invocation>) -> Pipeline {
        let mut pipeline = Pipeline {
            invocation: invocation.clone(),
            own_catalogue: None,
            verdicts: ParsedPipelines::default(),
            trials: Vec::new(),
        };
        if invocation.unsupported.is_some() {
            return pipeline;
        }
        let previous = self.previous.and_then(|it| it.pipelines.get(index));
        let path = &self.buffer.source().path;
        let session = self.programs.session(path, invocation);
        let inputs = invocation.inputs.iter().filter_map(|it| self.find(it));
        let inputs: Vec<InputResult> = inputs.collect();

        // A plugin that does not exist yet is looked for again.
        let plugins = invocation.plugins.iter().map(|it| it.path.clone());
        self.deps.plugins.push(Stamps::of(plugins));
        if let Some(Ok(session)) = &session {
            self.deps.files.push(session.files().clone());
            let first = inputs.iter().flatten().next();
            let (own_catalogue, verdicts) =
                self.parsed_pipelines(invocation, session, first).unzip();
            // These results are keyed by pipeline text, so the previous ones are still valid.
            pipeline.own_catalogue =
                own_catalogue.unwrap_or_else(|| previous?.own_catalogue.clone());
            let verdicts = verdicts.or_else(|| Some(previous?.verdicts.clone()));
            pipeline.verdicts = verdicts.unwrap_or_default();
        }
        for (input, found) in inputs.into_iter().enumerate() {
            self.deps.pipeline_runs += 1;
            let mut run = Trial::new(found.clone().map(|it| it.file()));
            match (&session, found) {
                (Some(Err(error)), _) => run.blocked = Some(error.to_blocked()),
                _ if self.deps.pipeline_runs > limits::PIPELINE_RUNS => {
                    let limit = limits::PIPELINE_RUNS;
                    let reason = format!("a file is limited to {limit} pipeline runs");
                    run.blocked = Some(Blocked::Limit(reason));
                }
                // While the input is reread, the last result stays visible and no job starts.
                (_, Ok(text)) if self.deps.inputs.is_outdated(&text) => {
                    run = out_of_date(previous, invocation, input, &text).unwrap_or(run)
                }
                (Some(Ok(session)), Ok(text)) => {
                    run = self.pipeline_run(invocation, session, input, &text, previous)
                }
                _ => {}
            }
            pipeline.trials.push(run);
        }
        pipeline
    }

    fn find(&mut self, input: &Input) -> Option<InputResult> {
        let mut find = |path| {
            let project = self.programs.project(&self.buffer.source().path);
            self.deps.inputs.admit(path, &project)?;
            let reader = self.reader.as_deref_mut();
            (self.deps.inputs).find(path, self.open, self.previous_inputs, reader)
        };
        match &input.source {
            Source::This => self.buffer.ir().cloned().map(Ok),
            Source::File(path) => Some(find(path)),
            Source::Sibling(paths) => paths
                .iter()
                .find_map(|path| Some(find(path)).filter(|found| found.is_ok() || path.exists())),
        }
    }

    /// Returns LLVM's parse of the pipeline's text. If the command names plugins of its own, it
    /// also returns the passes and flags that are registered with those loaded.
    fn parsed_pipelines(
        &mut self,
        invocation: &Arc<Invocation>,
        session: &Session,
        input: Option<&Arc<IrText>>,
    ) -> Option<(Option<Arc<Catalogue>>, ParsedPipelines)> {
        let Llvm::Ready { catalogue, .. } = &self.programs.llvm(&invocation.program) else {
            return None;
        };
        if matches!(self.last_action, LastAction::Cancelled) {
            return None;
        }
        let empty = || Arc::new(Module::parse(String::new()));
        let session = session.for_target(input.map_or_else(empty, |it| it.target()));
        let mut own = None;
        if !invocation.plugins.is_empty() {
            let status = self.jobs.catalogue(&session);
            own = self.depend_on(status)?;
        }
        let catalogue = own.as_ref().unwrap_or(catalogue);
        let status = self.jobs.parsed_pipelines(session, invocation, catalogue);
        Some((own, self.depend_on(status)?.unwrap_or_default()))
    }

    /// Returns the document's IR as its first pipeline parses it, since flags can make IR valid and
    /// since that saves a second parse. Without a pipeline, it is parsed as by `llvm-as`.
    fn own_file(&mut self, text: &Arc<IrText>, notice: &mut Option<(Code, String)>) -> IrFile {
        if let Some(file) = self.deps.own_file.take() {
            return file;
        }
        let Some(Ok(session)) = self.programs.plain_session(&text.file(), false) else {
            return text.file();
        };
        let whole = self.run_module(text, session, None, self.previous.and_then(Snapshot::ir));
        *notice = whole.result.error.map(|error| match error {
            Error::Limit(reason) => (Code::Limit, reason),
            error => (Code::Toolchain, error.to_string()),
        });
        whole.file
    }
}

/// Returns the earlier run of the same pipeline on this text, marked as out of date.
fn out_of_date(
    previous: Option<&Pipeline>,
    invocation: &Invocation,
    input: usize,
    text: &IrText,
) -> Option<Trial> {
    let previous = previous.filter(|it| it.invocation.pipeline.text == invocation.pipeline.text)?;
    let run = previous.trials.get(input)?;
    Arc::ptr_eq(&run.input.as_ref().ok()?.tree, &text.tree).then(|| Trial {
        freshness: Freshness::OutOfDate,
        ..run.clone()
    })
}
