//! Assembles a document's snapshot from its pipelines, and requests each job that it needs.

use std::sync::Arc;

use passlens_ide::{
    Blocked, Code, Content, Freshness, IrFile, Llvm, PipelineRun, PipelineSnapshot, Snapshot,
    Source, UnreadableInput,
};
use passlens_protocol::LlvmInfo;
use passlens_syntax::ir::Module;
use passlens_syntax::{InputSource, Invocation, OptInput, Tool};
use passlens_worker::FileStamps;

use super::buffer::{Buffer, IrText};
use super::builder::{Dependencies, LastAction, SnapshotBuilder};
use super::inputs::{InputResult, unreadable};
use crate::error::Error;
use crate::jobs::parse_pipelines::ParsedPipelines;
use crate::limits;
use crate::llvm::supervisor::SetupLevel;
use crate::session::Session;

impl SnapshotBuilder<'_> {
    pub fn snapshot(mut self) -> (Snapshot, Dependencies) {
        let invocations = self.plan.invocations.iter().enumerate();
        let pipelines = invocations.map(|(at, it)| self.pipeline(at, it)).collect();
        let mut not_analysed = None;
        let mut content = match self.buffer {
            Buffer::Ir(text) => Content::Ir(self.own_file(text, &mut not_analysed)),
            Buffer::ReadOnlyIr(text) => Content::Ir(text.file()),
            Buffer::Pipeline(_) => Content::Pipeline(self.plan.file.clone()),
            Buffer::TooLarge(source, limit) => {
                let reason = limits::too_large(*limit);
                not_analysed = Some((Code::Limit, format!("this file is not analysed: {reason}")));
                let nothing = Arc::new(Module::parse(String::new()));
                Content::Ir(IrFile::new(source.clone(), nothing))
            }
        };
        if let (Buffer::Ir(_), Content::Ir(file)) = (self.buffer, &mut content) {
            file.target = self.target_info(file);
        }
        let pairs = self.buffer.ir().map(|it| self.search_pairs(it));
        self.deps.others_pending |= self.deps.inputs.pending_reads().next().is_some();
        let needs_llvm = matches!(self.buffer, Buffer::Ir(_) | Buffer::Pipeline(_));
        let awaits_llvm = needs_llvm && !self.programs.has_reached(SetupLevel::Info);
        let snapshot = Snapshot {
            source: self.buffer.source().clone(),
            content,
            script: self.plan.script.clone(),
            pipelines,
            llvm: self.programs.own_llvm(),
            programs: self.programs.for_snapshot(),
            not_analysed,
            pairs: pairs.unwrap_or_default(),
            disabled_audits: self.programs.settings.disabled_audits.clone(),
            settled: !(awaits_llvm
                || self.deps.search_pending
                || self.deps.runs_pending
                || self.deps.others_pending),
        };
        (snapshot, self.deps)
    }

    fn pipeline(&mut self, index: usize, invocation: &Arc<Invocation>) -> PipelineSnapshot {
        let mut pipeline = PipelineSnapshot {
            invocation: invocation.clone(),
            own_llvm_info: None,
            parse_results: ParsedPipelines::default(),
            runs: Vec::new(),
        };
        if invocation.unsupported.is_some() {
            return pipeline;
        }
        let previous = self.previous.and_then(|it| it.pipelines.get(index));
        let path = &self.buffer.source().path;
        let session = self.programs.session(path, invocation);
        let inputs = invocation.inputs.iter().filter_map(|it| self.find(it));
        let mut inputs: Vec<InputResult> = inputs.collect();
        if let Some(Ok(session)) = &session {
            inputs
                .iter_mut()
                .for_each(|it| self.disassemble(session, it));
        }

        // A plugin that does not exist yet is looked for again.
        let plugins = invocation.plugins.iter().map(|it| it.path.clone());
        self.deps.plugins.push(FileStamps::of(plugins));
        if let Some(Ok(session)) = &session {
            self.deps.files.push(session.files().clone());
            let first = inputs.iter().flatten().next();
            let (own_llvm_info, parse_results) =
                self.parsed_pipelines(invocation, session, first).unzip();
            // These results are keyed by pipeline text, so the previous ones are still valid.
            pipeline.own_llvm_info =
                own_llvm_info.unwrap_or_else(|| previous?.own_llvm_info.clone());
            let parse_results = parse_results.or_else(|| Some(previous?.parse_results.clone()));
            pipeline.parse_results = parse_results.unwrap_or_default();
        }
        for (input, found) in inputs.into_iter().enumerate() {
            self.deps.pipeline_runs += 1;
            let mut run = PipelineRun::new(found.clone().map(|it| it.file()));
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
            pipeline.runs.push(run);
        }
        pipeline
    }

    fn find(&mut self, input: &OptInput) -> Option<InputResult> {
        let mut find = |path| {
            let project = self.programs.project(&self.buffer.source().path);
            self.deps.inputs.check_readable(path, &project)?;
            let reader = self.reader.as_deref_mut();
            (self.deps.inputs).find(path, self.open, self.previous_inputs, reader)
        };
        match &input.source {
            InputSource::ThisFile => self.buffer.ir().cloned().map(Ok),
            InputSource::File(path) => Some(find(path)),
            InputSource::Sibling(paths) => paths
                .iter()
                .find_map(|path| Some(find(path)).filter(|found| found.is_ok() || path.exists())),
        }
    }

    /// Gives an input of bitcode its text. Jobs that a command runs itself need only the bytes.
    fn disassemble(&mut self, session: &Session, input: &mut InputResult) {
        let Ok(text) = input.clone() else { return };
        let (
            Source {
                path,
                bitcode: Some(bitcode),
                ..
            },
            "",
            true,
        ) = (&text.source, text.tree.text(), self.reader.is_some())
        else {
            return;
        };
        let status = self.jobs.disassembly(session, path, bitcode);
        *input = match self.depend_on(status).flatten() {
            Some(Ok(file)) => Ok(IrText::of_file(file)),
            Some(Err(error)) => Err(unreadable(path, error)),
            None => Err(UnreadableInput {
                is_pending: true,
                ..unreadable(path, "it is still being read")
            }),
        };
    }

    /// Returns LLVM's parse of the pipeline's text. If the command is `llc` or names plugins of
    /// its own, it also returns the passes and flags that it has.
    fn parsed_pipelines(
        &mut self,
        invocation: &Arc<Invocation>,
        session: &Session,
        input: Option<&Arc<IrText>>,
    ) -> Option<(Option<Arc<LlvmInfo>>, ParsedPipelines)> {
        let Llvm::Ready { llvm_info, .. } = &self.programs.llvm(&invocation.program) else {
            return None;
        };
        if matches!(self.last_action, LastAction::Cancelled) {
            return None;
        }
        let empty = || Arc::new(Module::parse(String::new()));
        let session = session.for_target(input.map_or_else(empty, |it| it.target()));
        let mut own = None;
        if !invocation.plugins.is_empty() || invocation.tool == Tool::Llc {
            let status = self.jobs.llvm_info(&session);
            own = self.depend_on(status)?;
        }
        let llvm_info = own.as_ref().unwrap_or(llvm_info);
        let status = self.jobs.parsed_pipelines(session, invocation, llvm_info);
        Some((own, self.depend_on(status)?.unwrap_or_default()))
    }

    /// Returns the document's IR as its first pipeline parses it, since flags can make IR valid and
    /// since that saves a second parse. Without a pipeline, it is parsed as by `llvm-as`.
    fn own_file(
        &mut self,
        text: &Arc<IrText>,
        not_analysed: &mut Option<(Code, String)>,
    ) -> IrFile {
        if let Some((_, file)) = self.deps.own_file.take() {
            return file;
        }
        // MIR is only valid for one subtarget, which a RUN line that did not run may choose.
        if text.mir.is_some() && !self.plan.script.lines.is_empty() {
            return text.file();
        }
        let Some(Ok(session)) = self.programs.session_without_flags(&text.file(), false) else {
            return text.file();
        };
        let whole = self.run_module(text, session, None, self.previous.and_then(Snapshot::ir));
        *not_analysed = whole.result.error.map(|error| match error {
            Error::Limit(reason) => (Code::Limit, reason),
            error => (Code::Toolchain, error.to_string()),
        });
        whole.file
    }
}

/// Returns the earlier run of the same pipeline on this text, marked as out of date.
fn out_of_date(
    previous: Option<&PipelineSnapshot>,
    invocation: &Invocation,
    input: usize,
    text: &IrText,
) -> Option<PipelineRun> {
    let previous = previous.filter(|it| it.invocation.pipeline.text == invocation.pipeline.text)?;
    let run = previous.runs.get(input)?;
    Arc::ptr_eq(&run.input.as_ref().ok()?.tree, &text.tree).then(|| PipelineRun {
        freshness: Freshness::OutOfDate,
        ..run.clone()
    })
}
