//! Everything that is known about one version of one document.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passlens_protocol::{
    FileCheckResult, JobEnd, LlvmInfo, LoadResult, Outcome, ParseError, ParsedPipeline, Refinement,
    RefinementCheck, RefusedAccess, SandboxViolation, TargetInfo,
};
use passlens_syntax::ir::Module;
use passlens_syntax::mir::MirFile;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::run_line::LitScript;
use passlens_syntax::{Invocation, Tool};
use rustc_hash::FxHashMap;

use crate::{Code, Llvm, OptProgram, Source};

/// A snapshot is immutable, and cheap to clone.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub source: Source,
    pub content: Content,
    /// The RUN lines of an IR file. A `.pipeline` file has none.
    pub script: Arc<LitScript>,
    /// There is one pipeline for each `opt` or `llc` in a RUN line, or one for a `.pipeline` file.
    pub pipelines: Vec<PipelineSnapshot>,
    /// The LLVM that parses the document itself, which is that of its first command.
    pub llvm: Llvm,
    /// The key is [`Invocation::program`]. A document without a command has an entry for plain
    /// `opt`.
    pub programs: Arc<BTreeMap<Option<String>, OptProgram>>,
    /// Why the document is not analysed at all, such as its size. It is then the only diagnostic.
    pub not_analysed: Option<(Code, String)>,
    /// The comparison of `@src` with `@tgt`, in a file without a pipeline.
    pub pairs: SearchState,
    /// The findings with these codes are not reported.
    pub disabled_audits: BTreeSet<Code>,
    /// No job is still running or waiting for this text, except that in an editor the search for
    /// wrong code in a large module may be.
    pub settled: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    Ir(IrFile),
    Pipeline(Arc<PipelineFile>),
}

/// A text of IR with its syntax tree, and the result of LLVM's parser and verifier.
#[derive(Clone, Debug)]
pub struct IrFile {
    pub source: Source,
    /// For a MIR file, this is the tree of [`MirFile::only_ir`], whose offsets are those of `source`.
    pub tree: Arc<Module>,
    /// The machine functions, if the text is MIR.
    pub mir: Option<Arc<MirFile>>,
    /// The opcodes and registers of a MIR document's target, which only an editor asks LLVM for.
    pub target: Option<Arc<TargetInfo>>,
    pub loaded: Option<Arc<LoadResult>>,
    /// Says whether `loaded` and `more_parse_errors` are for this text.
    pub freshness: Freshness,
    /// The parse errors in other functions, which LLVM does not reach since it stops at the first.
    pub more_parse_errors: Vec<ParseError>,
}

#[derive(Clone, Debug)]
pub struct PipelineSnapshot {
    pub invocation: Arc<Invocation>,
    /// The registry of a command that is `llc` or names plugins, if those load.
    pub own_llvm_info: Option<Arc<LlvmInfo>>,
    /// The result of LLVM's pipeline parser for each text that it was asked about.
    pub parse_results: Arc<FxHashMap<String, ParsedPipeline>>,
    /// There is one run for each input, and none if passlens cannot run the command.
    pub runs: Vec<PipelineRun>,
}

/// One pipeline run on one input.
#[derive(Clone, Debug)]
pub struct PipelineRun {
    /// The input as LLVM loaded it under the invocation's flags.
    pub input: Result<IrFile, UnreadableInput>,
    /// The result for the whole module, which has no ending while the job is running. Even when it
    /// is out of date, it is for the present pipeline text, so its element indexes are valid.
    pub outcome: Option<Arc<Outcome>>,
    /// Says whether `outcome` and `check_runs` are for this text.
    pub freshness: Freshness,
    /// Each of these replaces what an out-of-date `outcome` says about one function.
    pub function_results: Vec<FunctionResult>,
    pub blocked: Option<Blocked>,
    /// There is one entry for each of `Invocation::checks`, once the pipeline has run.
    pub check_runs: Vec<Option<Arc<CheckRun>>>,
    /// The witnesses of this search are also among the findings of `outcome`.
    pub search: SearchState,
    /// Each optional audit that is on has a job of its own, whose pass runs may differ from those
    /// of `outcome`.
    pub drop_audits: Vec<Arc<Outcome>>,
    /// This is the result for the same input before LLVM or a plugin last changed.
    pub before_rebuild: Option<Arc<Outcome>>,
}

/// How far the search for wrong code has come.
#[derive(Clone, Debug, Default)]
pub enum SearchState {
    /// The search is switched off, or there is nothing to compare.
    #[default]
    Off,
    Pending,
    /// The text is a clause that says why there is no result.
    Failed(String),
    Done(Arc<Refinement>),
}

impl SearchState {
    pub fn checks(&self) -> &[RefinementCheck] {
        match self {
            SearchState::Done(refinement) => &refinement.checks,
            _ => &[],
        }
    }
}

/// How `opt` ended, and what FileCheck made of its output.
#[derive(Clone, Debug)]
pub struct CheckRun {
    pub end: Option<JobEnd>,
    /// Whether a flag or a pass tried something that the worker does not allow.
    pub had_refusals: bool,
    /// The files under `%t` that `opt` wrote.
    pub written: Vec<String>,
    /// This is `None` if `opt`'s output is not available. An error says why FileCheck did not end.
    pub result: Option<Result<FileCheckResult, String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnreadableInput {
    pub path: PathBuf,
    /// The cause as a clause, such as "no such file".
    pub message: String,
    /// Nothing is wrong: the file is large, and is still being read.
    pub is_pending: bool,
    /// This is set if the document is not allowed to read the file.
    pub forbidden: Option<SandboxViolation>,
}

/// The provisional result of running on the edited function alone. Its places refer to the whole
/// module.
#[derive(Clone, Debug)]
pub struct FunctionResult {
    /// The function's name as in the text, such as `@f`.
    pub function: String,
    pub outcome: Arc<Outcome>,
}

/// Why a pipeline did not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocked {
    /// The user has not allowed this plugin.
    Untrusted(PathBuf),
    /// The pipeline reads a file that it may not, or the kernel cannot confine it.
    Forbidden(SandboxViolation),
    Toolchain(String),
    Limit(String),
    /// passlens cannot run the command, for example because an earlier `opt |` stage failed.
    Unsupported(String),
    Cancelled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Freshness {
    /// The result is for this text, or for one that means the same.
    Current,
    /// The result is for only a part of this text.
    Provisional,
    /// The result is for an earlier text, or there is none yet.
    #[default]
    OutOfDate,
}

impl Snapshot {
    /// Makes a snapshot that only parses the IR. It reads no RUN lines and does not involve LLVM.
    pub fn of_syntax(source: Source) -> Self {
        let tree = Arc::new(Module::parse(source.text.clone()));
        Self::of_file(IrFile::new(source, tree))
    }

    /// Makes a snapshot of a file that is already parsed, without its RUN lines.
    pub fn of_file(file: IrFile) -> Self {
        Self {
            source: file.source.clone(),
            content: Content::Ir(file),
            script: Arc::default(),
            pipelines: Vec::new(),
            llvm: Llvm::Pending,
            programs: Arc::default(),
            not_analysed: None,
            pairs: SearchState::Off,
            disabled_audits: BTreeSet::new(),
            settled: true,
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Returns the machine functions if the document is MIR.
    pub fn mir(&self) -> Option<&MirFile> {
        self.ir()?.mir.as_deref()
    }

    /// Returns the document if it is IR or MIR.
    pub fn ir(&self) -> Option<&IrFile> {
        match &self.content {
            Content::Ir(file) => Some(file),
            Content::Pipeline(_) => None,
        }
    }

    /// Returns the document if it is IR and not MIR, and so can be given to `opt` or interpreted.
    pub fn standalone_ir(&self) -> Option<&IrFile> {
        self.ir().filter(|it| it.mir.is_none())
    }

    /// Returns the document if it is a `.pipeline` file.
    pub fn pipeline_file(&self) -> Option<&PipelineFile> {
        match &self.content {
            Content::Ir(_) => None,
            Content::Pipeline(file) => Some(file),
        }
    }

    /// Returns the registry of the LLVM that parses the document itself.
    pub fn llvm_info(&self) -> Option<&LlvmInfo> {
        self.llvm.llvm_info()
    }

    /// Returns the passes, analyses and flags that one pipeline can use.
    pub fn llvm_info_of<'s>(&'s self, pipeline: &'s PipelineSnapshot) -> Option<&'s LlvmInfo> {
        let own = pipeline.own_llvm_info.as_deref();
        own.or(self.llvm_of(&pipeline.invocation).llvm_info())
    }

    /// Returns the LLVM that runs one command of the document.
    pub fn llvm_of(&self, invocation: &Invocation) -> &Llvm {
        let program = self.programs.get(&invocation.program);
        program.map_or(&self.llvm, |it| &it.llvm)
    }

    /// Returns the LLVM of the pipeline with this index, or the document's own if there is none.
    pub fn llvm_at(&self, pipeline: usize) -> &Llvm {
        let pipeline = self.pipelines.get(pipeline);
        pipeline.map_or(&self.llvm, |it| self.llvm_of(&it.invocation))
    }

    /// Returns the index of the first pipeline that `opt` runs.
    pub fn first_opt_pipeline(&self) -> Option<usize> {
        let mut pipelines = self.pipelines.iter();
        pipelines.position(|it| it.invocation.tool == Tool::Opt)
    }

    pub fn pipeline_run(&self, pipeline: usize, input: usize) -> Option<&PipelineRun> {
        self.pipelines.get(pipeline)?.runs.get(input)
    }

    /// Returns the text of the document or of one of its inputs.
    pub fn source_of(&self, path: &Path) -> Option<&Source> {
        let pipeline_runs = self.pipelines.iter().flat_map(|it| &it.runs);
        let inputs = pipeline_runs
            .filter_map(|pipeline_run| Some(&pipeline_run.input.as_ref().ok()?.source));
        std::iter::once(&self.source)
            .chain(inputs)
            .find(|source| *source.path == *path)
    }
}

impl IrFile {
    /// Makes a file that LLVM has not seen yet.
    pub fn new(source: Source, tree: Arc<Module>) -> Self {
        Self {
            source,
            tree,
            mir: None,
            target: None,
            loaded: None,
            freshness: Freshness::OutOfDate,
            more_parse_errors: Vec::new(),
        }
    }

    /// Parses a MIR file and the IR that is embedded in it.
    pub fn of_mir(source: Source) -> Self {
        let mir = MirFile::parse(&source.text);
        let tree = Arc::new(Module::parse(mir.only_ir(&source.text)));
        Self {
            mir: Some(Arc::new(mir)),
            ..Self::new(source, tree)
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }
}

impl PipelineRun {
    /// Returns the actions that the worker refused while it read the flags and ran the passes.
    pub fn refusals(&self) -> Vec<&RefusedAccess> {
        let loaded = self.input.iter().flat_map(|it| &it.loaded);
        let ran = self.outcome.iter().flat_map(|it| &it.refused);
        loaded.flat_map(|it| &it.refused).chain(ran).collect()
    }

    /// Makes a pipeline run that has not started yet.
    pub fn new(input: Result<IrFile, UnreadableInput>) -> Self {
        Self {
            input,
            outcome: None,
            freshness: Freshness::OutOfDate,
            function_results: Vec::new(),
            blocked: None,
            check_runs: Vec::new(),
            search: SearchState::Off,
            drop_audits: Vec::new(),
            before_rebuild: None,
        }
    }
}
