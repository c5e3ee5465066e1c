//! One run of `opt`, as a RUN line, a `.pipeline` file or the command line asks for it.

use std::path::{Path, PathBuf};

use crate::pipeline::Pipeline;
use crate::{Span, Word, opt_arguments};

/// Spans are in the file that it was written in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub origin: Origin,
    /// The `opt` command, without what it is piped into; or the whole `.pipeline` file.
    pub span: Span,
    /// Where to say something about it as a whole: the word `opt`, or the first pass of a file.
    pub anchor: Span,
    /// The program as written, such as `opt-19` or `/build/bin/opt`. None for a plain `opt`.
    pub program: Option<String>,
    /// Empty without `-passes` or `-O2`, as when the flags name legacy passes.
    pub pipeline: Pipeline,
    pub spelling: Spelling,
    /// `opt`'s arguments without the pipeline, the input, `-o` and plugins. `-S` and
    /// `-disable-output` stay, since they decide what a pipe carries.
    pub flags: Vec<Word>,
    /// One, except in a `.pipeline` file.
    pub inputs: Vec<Input>,
    pub plugins: Vec<Plugin>,
    /// The `opt` commands that the input goes through first, in order, each reading the standard
    /// output of the one before. Each is also an invocation of its own.
    pub earlier: Vec<Stage>,
    /// Whether it is piped into the next invocation.
    pub piped_on: bool,
    /// `not opt`: failing is what the line asks for, so it is no error.
    pub expects_failure: bool,
    /// `not --crash opt`: the failure must be a signal, which under a plain `not` it must not be.
    pub expects_crash: bool,
    /// Whether its module goes to a file or `/dev/null` and not to standard output, by `-o`.
    pub output_to_file: bool,
    /// The FileCheck that it is piped into.
    pub check: Option<FileCheck>,
    /// The FileCheck commands that read a file that it writes.
    pub file_checks: Vec<FileCheck>,
    /// What `%t` stands for, in a RUN line.
    pub temporary: Option<String>,
    /// Why it cannot be followed. It must not be run then.
    pub unsupported: Option<Unsupported>,
    /// Whether a plugin or a substitution from the user is all that it lacks to be followed.
    pub lacks_setting: bool,
    /// Whether the user asked for its result, as with `run`, and not for the verdict of a test.
    pub is_requested: bool,
    /// Arguments that `opt` refuses together. It must not be run then.
    pub conflicts: Vec<Conflict>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    RunLine,
    PipelineFile,
    /// `--passes`, or a pipeline that passlens made. All its spans are empty and at the start.
    #[default]
    CommandLine,
}

/// How the pipeline was written, which decides how it can be edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    #[default]
    Absent,
    /// `argument` is the flag with its value, and `value` the value with any quotes of its own.
    Passes {
        argument: Span,
        value: Span,
        quoted: bool,
    },
    /// `-O2`.
    Level(Span),
    /// The body of a `.pipeline` file.
    Free,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub span: Span,
    pub source: Source,
    /// The module's identifier: `<stdin>`, or the path as `opt` would be given it.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The file that holds the RUN line.
    This,
    File(PathBuf),
    /// No `@input`: the first of these that exists, with its path as its name. If none does, the
    /// pipeline has no input, which is no error.
    Sibling([PathBuf; 2]),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plugin {
    pub span: Span,
    /// The name of its flag, if that is `-load`, after which `opt` does not know its passes.
    pub plain_load: Option<Span>,
    /// It may hold [`UNKNOWN`](crate::lit::UNKNOWN).
    pub path: PathBuf,
    /// Whether the lit configuration supplied some of the path.
    pub is_from_suite: bool,
}

/// An earlier command of a pipe. The first reads the input under the input's name; the later ones,
/// and the invocation itself, read a module named `<stdin>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stage {
    /// As in [`Invocation::program`].
    pub program: Option<String>,
    pub pipeline: String,
    pub flags: Vec<String>,
    /// Their spans are empty, so that a stage stays the same when its line moves.
    pub plugins: Vec<Plugin>,
}

/// A FileCheck command. Most fields are its flags.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileCheck {
    pub span: Span,
    /// The word `FileCheck`.
    pub anchor: Span,
    pub stream: Stream,
    /// The file that it reads in place of a pipe.
    pub file: Option<Word>,
    /// `not FileCheck`.
    pub expects_failure: bool,
    /// As written, so none for the default of `CHECK`.
    pub prefixes: Vec<Word>,
    pub comment_prefixes: Vec<String>,
    pub implicit_check_not: Vec<String>,
    /// What follows each `-D`.
    pub defines: Vec<Word>,
    pub allow_empty: bool,
    pub allow_unused_prefixes: bool,
    pub allow_deprecated_dag_overlap: bool,
    pub enable_var_scope: bool,
    pub ignore_case: bool,
    pub match_full_lines: bool,
    pub strict_whitespace: bool,
    /// Why its input or its directives are not to be had. It must not be evaluated then.
    pub unsupported: Option<Unsupported>,
    /// The first argument that FileCheck itself refuses. It must not be evaluated then.
    pub refused: Option<BadArgument>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadArgument {
    pub span: Span,
    /// A clause: "it has no flag `--x`".
    pub reason: String,
    /// If the span is the name of a flag, the names that could stand there.
    pub alternatives: Vec<&'static str>,
}

/// What a pipe or a file holds of a command's output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stream {
    #[default]
    Stdout,
    Stderr,
    Merged,
    /// The file of `-o`.
    Module,
    /// A file that another flag names, such as `-pass-remarks-output`.
    File,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    pub span: Span,
    /// A clause: "its input comes from `sed`".
    pub reason: String,
}

/// A second pipeline: `-O2` beside `-passes` or another `-O`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub span: Span,
    /// The pipeline that it stands for.
    pub pipeline: String,
}

/// The version in the name of a program: 19 for `opt-19`, `opt-19.1` and `/usr/bin/opt-19`.
pub fn major_version_of(program: &str) -> Option<u32> {
    let (_, version) = program.rsplit('/').next()?.rsplit_once('-')?;
    version.split('.').next()?.parse().ok()
}

impl Invocation {
    /// `opt -passes=PASSES FLAGS… PATH`, for the IR file at `path`.
    pub fn from_command_line(passes: &str, flags: &[String], path: &Path) -> Self {
        let input = Input {
            span: Span::default(),
            source: Source::This,
            name: path.to_string_lossy().into_owned(),
        };
        let mut invocation = Self {
            inputs: vec![input],
            ..Self::default()
        };
        invocation.replace_pipeline(passes);
        invocation.add_flags(flags);
        invocation
    }

    /// What `run` and `trace` mean by a file's first pipeline: the end of its first pipe of `opt`
    /// commands that can be followed.
    pub fn first(invocations: &[Invocation]) -> Option<usize> {
        let followed = |it: &Invocation| it.unsupported.is_none();
        invocations
            .iter()
            .position(|it| followed(it) && !it.piped_on)
    }

    /// Puts a pipeline that is not in the file in place of its own.
    pub fn replace_pipeline(&mut self, passes: &str) {
        self.pipeline = Pipeline::parse(&Word::standing_for(passes, self.anchor));
        self.spelling = Spelling::Absent;
        self.conflicts.clear();
    }

    /// Adds arguments that are not in the file. Paths in them start at the current folder.
    pub fn add_flags(&mut self, flags: &[String]) {
        let words = flags.iter().map(|it| Word::standing_for(it, self.anchor));
        opt_arguments::add(self, words.collect(), Path::new(""));
    }

    /// Whether it is worth asking LLVM to run it.
    pub fn is_runnable(&self) -> bool {
        self.unsupported.is_none() && self.conflicts.is_empty() && self.pipeline.errors.is_empty()
    }

    /// Whether it gets only the plugins that it names, and not all of the user's.
    /// That holds for every command of a pipe in which one names a plugin.
    pub fn chooses_plugins(&self) -> bool {
        let earlier = self.earlier.iter().flat_map(|it| &it.plugins);
        let mut all = self.plugins.iter().chain(earlier);
        self.origin == Origin::RunLine && all.next().is_some()
    }

    pub fn flag_texts(&self) -> Vec<String> {
        self.flags.iter().map(|it| it.text.clone()).collect()
    }

    /// The FileCheck that it is piped into, and then those that read its files.
    pub fn checks(&self) -> impl Iterator<Item = &FileCheck> {
        self.check.iter().chain(&self.file_checks)
    }

    /// The values of its flags that start with `%t`, whether it reads or writes those files.
    pub fn temporary_files(&self) -> impl Iterator<Item = Word> {
        let flags = self.flags.iter();
        let values = flags.map(|it| it.flag_value().unwrap_or_else(|| it.clone()));
        values
            .filter(|it| (self.temporary.as_ref()).is_some_and(|start| it.text.starts_with(start)))
    }

    /// The last flag of this name.
    pub fn flag(&self, name: &str) -> Option<&Word> {
        self.flags.iter().rfind(|it| it.flag_name() == Some(name))
    }

    /// Where an element of the pipeline was written, or the anchor if there is no such element.
    pub fn span_of(&self, element: Option<u32>) -> Span {
        let element = element.and_then(|id| self.pipeline.elements.get(id as usize));
        element.map_or(self.anchor, |it| it.span)
    }
}
