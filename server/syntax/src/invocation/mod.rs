//! Describes one `opt` or `llc` command, as a RUN line, a `.pipeline` file or the command line asks
//! for it.

pub(crate) mod arguments;

use std::path::{Path, PathBuf};

use crate::pipeline::Pipeline;
use crate::{Span, Word};

/// The programs of LLVM that passlens follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tool {
    #[default]
    Opt,
    Llc,
}

impl Tool {
    pub fn named(name: &str) -> Option<Tool> {
        [Tool::Opt, Tool::Llc]
            .into_iter()
            .find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Tool::Opt => "opt",
            Tool::Llc => "llc",
        }
    }
}

impl std::fmt::Display for Tool {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// One command of `opt` or `llc`. What is said here of `opt` holds for both. Its spans are offsets in the file that it is written in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub kind: InvocationKind,
    pub tool: Tool,
    /// The span covers the `opt` command without the rest of its pipe, or a whole `.pipeline` file.
    pub span: Span,
    /// Diagnostics about the whole command go here: on the word `opt`, or on a file's first pass.
    pub anchor: Span,
    /// The program is as written, such as `opt-19` or `/build/bin/opt`. A plain `opt` has `None`.
    pub program: Option<String>,
    /// The pipeline is empty without `-passes` or `-O2`, as when the flags name legacy passes.
    pub pipeline: Pipeline,
    pub spelling: PipelineSpelling,
    /// These are `opt`'s arguments without the pipeline, the input, `-o` and plugins. `-S` and
    /// `-disable-output` stay, since they decide what a pipe carries.
    pub flags: Vec<Word>,
    /// These are the passes that `llc`'s flags name, in the order of [`PASS_FLAGS_OF_LLC`].
    pub named_passes: Vec<NamedPass>,
    /// `llc` reads its input as MIR, because of `-x mir` or the name of the input.
    pub reads_mir: bool,
    /// Only a `.pipeline` file can have more than one input.
    pub inputs: Vec<OptInput>,
    pub plugins: Vec<PluginArgument>,
    /// The input first goes through these `opt` commands, whose own lists are empty. Only the first
    /// one sees the name of the input; for the others, the module is named `<stdin>`.
    pub upstream: Vec<Invocation>,
    /// The output is piped into the next invocation.
    pub piped_on: bool,
    /// The command is `not opt`, so a failure is no error.
    pub expects_failure: bool,
    /// The command is `not --crash opt`, so it must end by a signal, which a plain `not` forbids.
    pub expects_crash: bool,
    /// The module goes to a file or `/dev/null`, not to standard output.
    pub output_to_file: bool,
    /// This is the value of `-o`.
    pub output_name: Option<String>,
    /// The output is piped into this FileCheck.
    pub check: Option<FileCheckCommand>,
    /// These FileCheck commands read a file that the command writes.
    pub file_checks: Vec<FileCheckCommand>,
    /// In a RUN line, `%t` expands to this.
    pub temp_prefix: Option<String>,
    /// If this is set, passlens cannot reproduce the command, and must not run it.
    pub unsupported: Option<Unsupported>,
    /// The command is unsupported only until the user supplies a plugin or a substitution.
    pub needs_setting: bool,
    /// The user asked for the command's output, as with `passlens run`, not whether a test passes.
    pub is_requested: bool,
    /// `opt` rejects these extra pipelines. If there are any, the command must not be run.
    pub extra_pipelines: Vec<ExtraPipeline>,
}

/// The flags of `llc` whose values name passes.
pub const PASS_FLAGS_OF_LLC: [&str; 5] = [
    "run-pass",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
];

/// A pass in the value of one of [`PASS_FLAGS_OF_LLC`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedPass {
    pub name: Word,
    pub flag: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InvocationKind {
    RunLine,
    PipelineFile,
    /// The pipeline is from `--passes` or from passlens. All its spans are empty, at offset 0.
    #[default]
    CommandLine,
}

/// How the pipeline was written, which decides how it can be edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PipelineSpelling {
    #[default]
    Absent,
    /// `argument` covers the flag with its value, and `value` covers the value with its quotes.
    Passes {
        argument: Span,
        value: Span,
        quoted: bool,
    },
    /// The pipeline is a flag such as `-O2`.
    OptLevel(Span),
    /// The pipeline is the body of a `.pipeline` file.
    PipelineFile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptInput {
    pub span: Span,
    pub source: InputSource,
    /// The module gets this identifier: `<stdin>`, or the path as `opt` would be given it.
    pub name: String,
    /// If the input goes through `llvm-as`, that reads it as `name`, and `opt` reads it as this.
    pub assembled_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputSource {
    /// The input is the file that holds the RUN line.
    ThisFile,
    File(PathBuf),
    /// There is no `@input`, so the first of these files that exists is used, with its path as its
    /// name. If neither exists, the pipeline has no input, which is no error.
    Sibling([PathBuf; 2]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PluginArgument {
    pub span: Span,
    /// This is the name of the flag, if that is `-load`, which registers no passes for `-passes`.
    pub legacy_load_flag: Option<Span>,
    /// The path may contain [`UNKNOWN`](crate::lit::UNKNOWN).
    pub path: PathBuf,
    /// The lit configuration supplied part of the path.
    pub is_from_suite: bool,
}

/// A FileCheck command. Most fields are its flags.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileCheckCommand {
    pub span: Span,
    /// This is the span of the word `FileCheckCommand`.
    pub anchor: Span,
    pub stream: OutputStream,
    /// FileCheck reads this file instead of a pipe.
    pub file: Option<Word>,
    /// The command is `not FileCheck`.
    pub expects_failure: bool,
    /// The list is empty if the command uses the default prefix, `CHECK`.
    pub prefixes: Vec<Word>,
    pub comment_prefixes: Vec<String>,
    pub implicit_check_not: Vec<String>,
    /// Each is the `NAME=VALUE` of a `-D`.
    pub defines: Vec<Word>,
    /// These boolean flags are on. They are named without dashes: `match-full-lines`.
    pub switches: Vec<String>,
    /// If this is set, the input or the check file is unavailable, and the command must not be run.
    pub unsupported: Option<Unsupported>,
    /// FileCheck itself would reject this argument. If it is set, the command must not be run.
    pub bad_argument: Option<BadArgument>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadArgument {
    pub span: Span,
    /// The reason is worded to follow a colon: "it has no flag `--x`".
    pub reason: String,
    /// If the span is a flag's name, these valid names could replace it.
    pub alternatives: Vec<&'static str>,
}

/// The part of a command's output that a pipe or a file receives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OutputStream {
    #[default]
    Stdout,
    Stderr,
    Merged,
    /// This is the file that `-o` names.
    Module,
    /// This is a file that another flag names, such as `-pass-remarks-output`.
    File,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    pub span: Span,
    /// The reason follows a colon: "its input comes from `sed`". Later lines give advice.
    pub reason: String,
}

/// A second pipeline: `-O2` beside `-passes` or another `-O`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtraPipeline {
    pub span: Span,
    /// The argument stands for this pipeline.
    pub pipeline: String,
}

/// Returns the version in a program's name: 19 for `opt-19`, `opt-19.1` and `/usr/bin/opt-19`.
pub fn major_version_of(program: &str) -> Option<u32> {
    let (_, version) = program.rsplit('/').next()?.rsplit_once('-')?;
    version.split('.').next()?.parse().ok()
}

impl Unsupported {
    pub(crate) fn new(span: Span, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { span, reason }
    }
}

pub(crate) fn has_mir_extension(path: &Path) -> bool {
    (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("mir"))
}

impl Invocation {
    /// Describes `opt -passes=PASSES FLAGS… PATH`, for the IR file at `path`. For a file of MIR,
    /// the tool is `llc`.
    pub fn from_command_line(passes: &str, flags: &[String], path: &Path) -> Self {
        let reads_mir = has_mir_extension(path);
        let input = OptInput {
            span: Span::default(),
            source: InputSource::ThisFile,
            name: path.to_string_lossy().into_owned(),
            assembled_name: None,
        };
        let mut invocation = Self {
            inputs: vec![input],
            tool: if reads_mir { Tool::Llc } else { Tool::Opt },
            reads_mir,
            ..Self::default()
        };
        invocation.replace_pipeline(passes);
        invocation.add_flags(flags);
        invocation
    }

    /// Finds the invocation that `run` and `trace` use: the last one of the first supported pipe.
    pub fn default_index(invocations: &[Invocation]) -> Option<usize> {
        let followed = |it: &Invocation| it.unsupported.is_none();
        invocations
            .iter()
            .position(|it| followed(it) && !it.piped_on)
    }

    /// Replaces the pipeline with one that is not written in the file.
    pub fn replace_pipeline(&mut self, passes: &str) {
        self.pipeline = Pipeline::parse(&Word::synthetic(passes, self.anchor));
        self.spelling = PipelineSpelling::Absent;
        self.extra_pipelines.clear();
    }

    /// Adds arguments that are not in the file. Paths in them start at the current folder.
    pub fn add_flags(&mut self, flags: &[String]) {
        let words = flags.iter().map(|it| Word::synthetic(it, self.anchor));
        arguments::add(self, words.collect(), Path::new(""));
    }

    pub fn is_runnable(&self) -> bool {
        self.unsupported.is_none()
            && self.extra_pipelines.is_empty()
            && self.pipeline.errors.is_empty()
    }

    /// Returns whether the command loads only the plugins that it names, not all of the user's.
    /// That holds for every command of a pipe in which any command names a plugin.
    pub fn uses_only_own_plugins(&self) -> bool {
        let upstream = self.upstream.iter().flat_map(|it| &it.plugins);
        let mut all = self.plugins.iter().chain(upstream);
        self.kind == InvocationKind::RunLine && all.next().is_some()
    }

    /// Returns the name that `opt` gives the module of one input, which is at `path`.
    pub fn module_name(&self, input: usize, path: &Path) -> String {
        let written = self.inputs.get(input).filter(|it| !it.name.is_empty());
        written.map_or_else(|| path.to_string_lossy().into_owned(), |it| it.name.clone())
    }

    pub fn flag_texts(&self) -> Vec<String> {
        self.flags.iter().map(|it| it.text.clone()).collect()
    }

    /// Returns the FileCheck that the output is piped into, then those that read written files.
    pub fn checks(&self) -> impl Iterator<Item = &FileCheckCommand> {
        self.check.iter().chain(&self.file_checks)
    }

    /// Returns the flag values that start with `%t`, whether those files are read or written.
    pub fn temporary_files(&self) -> impl Iterator<Item = Word> {
        let flags = self.flags.iter();
        let values = flags.map(|it| it.flag_value().unwrap_or_else(|| it.clone()));
        values.filter(|it| {
            (self.temp_prefix.as_ref()).is_some_and(|start| it.text.starts_with(start))
        })
    }

    /// Returns the last flag with this name.
    pub fn flag(&self, name: &str) -> Option<&Word> {
        self.flags.iter().rfind(|it| it.flag_name() == Some(name))
    }

    /// Returns the value of each flag with this name, with the flag's index. The flag must be one
    /// that requires a value, which then may also be the next argument.
    pub fn flag_values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (usize, Word)> + 'a {
        let flags = self.flags.iter().enumerate();
        let named = flags.filter(move |it| it.1.flag_name() == Some(name));
        named.filter_map(|(at, flag)| {
            Some((
                at,
                flag.flag_value()
                    .or_else(|| self.flags.get(at + 1).cloned())?,
            ))
        })
    }

    /// Returns whether the module is written as text, be that IR, MIR or assembly.
    pub fn writes_text(&self) -> bool {
        match self.tool {
            Tool::Opt => self.flag("S").is_some() && self.flag("disable-output").is_none(),
            Tool::Llc => self
                .flag_values("filetype")
                .last()
                .is_none_or(|it| it.1.text == "asm"),
        }
    }

    /// Returns whether `llc` writes MIR, as it does unless it runs the code generator to its end.
    pub fn writes_mir(&self) -> bool {
        let ends_early = |it: &NamedPass| !it.flag.starts_with("start");
        self.tool == Tool::Llc
            && (!self.pipeline.is_empty() || self.named_passes.iter().any(ends_early))
    }

    /// Returns the span of a pipeline element, or the anchor if there is no such element.
    pub fn span_of(&self, element: Option<u32>) -> Span {
        let element = element.and_then(|id| self.pipeline.elements.get(id as usize));
        element.map_or(self.anchor, |it| it.span)
    }
}
