//! All that is known about one version of one document.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passlens_protocol::{
    Catalogue, Ending, FileCheckResult, Forbidden, Loaded, Outcome, ParseError, ParsedPipeline,
    Refusal,
};
use passlens_syntax::Invocation;
use passlens_syntax::ir::Module;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::run_line::Script;
use rustc_hash::FxHashMap;

use crate::{Code, Llvm, Program, Source};

/// Immutable, and cheap to clone.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub source: Source,
    pub content: Content,
    /// The RUN lines of an IR file. Empty for a `.pipeline` file.
    pub script: Arc<Script>,
    /// One for each RUN line of `opt`, or the one of a `.pipeline` file.
    pub pipelines: Vec<Pipeline>,
    /// The LLVM that reads the document's own text: that of its first command.
    pub llvm: Llvm,
    /// By [`Invocation::program`]. A document without a command has that of a plain `opt`.
    pub programs: Arc<BTreeMap<Option<String>, Program>>,
    /// Why the document is not analysed at all, such as its size. It is then the only diagnostic.
    pub notice: Option<(Code, String)>,
    /// Nothing more will be learnt about this text.
    pub settled: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    Ir(IrFile),
    Pipeline(Arc<PipelineFile>),
}

/// A text of IR, its tree, and what LLVM thinks of it.
#[derive(Clone, Debug)]
pub struct IrFile {
    pub source: Source,
    pub tree: Arc<Module>,
    pub loaded: Option<Arc<Loaded>>,
    /// Of `loaded` and `more_parse_errors`.
    pub freshness: Freshness,
    /// LLVM stops at its first parse error. These are those of the other broken functions.
    pub more_parse_errors: Vec<ParseError>,
}

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub invocation: Arc<Invocation>,
    /// The catalogue with the plugins that the command names, if it names any and they load.
    pub own_catalogue: Option<Arc<Catalogue>>,
    /// What LLVM made of each pipeline text that it was asked about.
    pub verdicts: Arc<FxHashMap<String, ParsedPipeline>>,
    /// One for each input. None if the invocation cannot be followed.
    pub trials: Vec<Trial>,
}

/// One pipeline tried on one input.
#[derive(Clone, Debug)]
pub struct Trial {
    /// As loaded under the invocation's flags.
    pub input: Result<IrFile, Unreadable>,
    /// Of the whole module. It has no ending while it streams in. Even when it is out of date, it
    /// is of the invocation's present `Pipeline::text`, so its elements are the invocation's.
    pub outcome: Option<Arc<Outcome>>,
    /// Of `outcome` and `checked`.
    pub freshness: Freshness,
    /// Each replaces what an out-of-date `outcome` says about its function.
    pub partials: Vec<Partial>,
    pub blocked: Option<Blocked>,
    /// One for each of `Invocation::checks`, once the pipeline has run.
    pub checked: Vec<Option<Arc<Checked>>>,
}

/// How `opt` ended, and what FileCheck made of its output.
#[derive(Clone, Debug)]
pub struct Checked {
    pub ending: Option<Ending>,
    /// Whether a flag or a pass tried something that the worker does not allow.
    pub was_hindered: bool,
    /// The files under `%t` that `opt` wrote.
    pub written: Vec<String>,
    /// None if the output is not to be had.
    pub result: Option<FileCheckResult>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub path: PathBuf,
    /// The cause, as a clause: "no such file".
    pub message: String,
    /// Nothing is wrong: the file is large, and is still being read.
    pub is_pending: bool,
    /// Set if the cause is that the document may not read it.
    pub forbidden: Option<Forbidden>,
}

/// The provisional result of the edited function alone. Its places are those of the whole module.
#[derive(Clone, Debug)]
pub struct Partial {
    /// As in the text: `@f`.
    pub function: String,
    pub outcome: Arc<Outcome>,
}

/// Why a pipeline did not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocked {
    /// The user has not allowed this plugin.
    Untrusted(PathBuf),
    /// It reads a file that it may not, or the kernel cannot confine it.
    Forbidden(Forbidden),
    Toolchain(String),
    Limit(String),
    /// Such as an earlier `opt |` stage that failed.
    Unsupported(String),
    Cancelled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Freshness {
    /// From this text, or from one that means the same.
    Current,
    /// From part of this text.
    Provisional,
    /// From an earlier text, or not there yet.
    #[default]
    OutOfDate,
}

impl Snapshot {
    /// Of a text of IR that is only parsed: its RUN lines are not read, and LLVM never sees it.
    pub fn of_syntax(source: Source) -> Self {
        let tree = Arc::new(Module::parse(source.text.clone()));
        Self {
            content: Content::Ir(IrFile::new(source.clone(), tree)),
            source,
            script: Arc::default(),
            pipelines: Vec::new(),
            llvm: Llvm::Pending,
            programs: Arc::default(),
            notice: None,
            settled: true,
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The document itself, if it is IR.
    pub fn ir(&self) -> Option<&IrFile> {
        match &self.content {
            Content::Ir(file) => Some(file),
            Content::Pipeline(_) => None,
        }
    }

    /// The document itself, if it is a `.pipeline` file.
    pub fn pipeline_file(&self) -> Option<&PipelineFile> {
        match &self.content {
            Content::Ir(_) => None,
            Content::Pipeline(file) => Some(file),
        }
    }

    /// Of the LLVM that reads the document's own text.
    pub fn catalogue(&self) -> Option<&Catalogue> {
        self.llvm.catalogue()
    }

    /// The passes, analyses and flags that one pipeline can use.
    pub fn catalogue_of<'s>(&'s self, pipeline: &'s Pipeline) -> Option<&'s Catalogue> {
        let own = pipeline.own_catalogue.as_deref();
        own.or(self.llvm_of(&pipeline.invocation).catalogue())
    }

    /// The LLVM that runs one command of the document.
    pub fn llvm_of(&self, invocation: &Invocation) -> &Llvm {
        let program = self.programs.get(&invocation.program);
        program.map_or(&self.llvm, |it| &it.llvm)
    }

    /// The same for the pipeline with this index, or the document's own LLVM if there is none.
    pub fn llvm_at(&self, pipeline: usize) -> &Llvm {
        let pipeline = self.pipelines.get(pipeline);
        pipeline.map_or(&self.llvm, |it| self.llvm_of(&it.invocation))
    }

    pub fn trial(&self, pipeline: usize, input: usize) -> Option<&Trial> {
        self.pipelines.get(pipeline)?.trials.get(input)
    }

    /// The text of the document or of one of its inputs.
    pub fn source_of(&self, path: &Path) -> Option<&Source> {
        let trials = self.pipelines.iter().flat_map(|it| &it.trials);
        let inputs = trials.filter_map(|trial| Some(&trial.input.as_ref().ok()?.source));
        std::iter::once(&self.source)
            .chain(inputs)
            .find(|source| *source.path == *path)
    }
}

impl IrFile {
    /// A file that LLVM has not seen yet.
    pub fn new(source: Source, tree: Arc<Module>) -> Self {
        Self {
            source,
            tree,
            loaded: None,
            freshness: Freshness::OutOfDate,
            more_parse_errors: Vec::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }
}

impl Trial {
    /// What the worker did not let happen, as it read the flags and as it ran the passes.
    pub fn refusals(&self) -> Vec<&Refusal> {
        let loaded = self.input.iter().flat_map(|it| &it.loaded);
        let ran = self.outcome.iter().flat_map(|it| &it.refused);
        loaded.flat_map(|it| &it.refused).chain(ran).collect()
    }

    /// A trial that has not run yet.
    pub fn new(input: Result<IrFile, Unreadable>) -> Self {
        Self {
            input,
            outcome: None,
            freshness: Freshness::OutOfDate,
            partials: Vec::new(),
            blocked: None,
            checked: Vec::new(),
        }
    }
}
