//! Makes an `Invocation` of each `opt` and `llc`, tracking its input through pipes and files.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::command::{self, Destination, ShellCommand};
use super::file_writers::FileWriters;
use super::substitute::Expansion;
use super::{LitScript, file_check, unknown_substitution};
use crate::invocation::{arguments, has_mir_extension};
use crate::lit::UNKNOWN;
use crate::{
    InputSource, Invocation, InvocationKind, OptInput, OutputStream, Span, Tool, Unsupported, Word,
    shell,
};

pub(super) struct ScriptBuilder<'a> {
    pub script: LitScript,
    test_path: String,
    folder: &'a Path,
    /// This maps each file that an earlier command wrote to its content.
    written: FxHashMap<String, PipeContent>,
    writers: FileWriters,
    pub temporary: Option<String>,
}

/// The content of a pipe or a file.
#[derive(Clone)]
enum PipeContent {
    /// The content is an input module, after the given `opt` commands.
    Module(OptInput, Vec<Invocation>),
    /// The content cannot be used as `opt`'s input, for the given reason.
    Unknown(Unsupported),
}

impl<'a> ScriptBuilder<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            script: LitScript {
                prefixes: Some(Vec::new()),
                ..LitScript::default()
            },
            test_path: path.to_string_lossy().into_owned(),
            folder: path.parent().unwrap_or(Path::new("")),
            written: FxHashMap::default(),
            writers: FileWriters::default(),
            temporary: None,
        }
    }

    pub fn line(&mut self, written: &Word, expansion: Result<Expansion, Unsupported>) {
        let expansion = match expansion {
            Ok(expansion) => expansion,
            Err(why) => return self.skip_unparsed(written, why),
        };
        for (condition, guarded) in &expansion.skipped {
            let reason = format!("`{}` does not hold for the LLVM in use", condition.text);
            self.skip_unparsed(guarded, Unsupported::new(condition.span, reason));
        }
        let Some(tokens) = shell::tokens(&expansion.line) else {
            let why = Unsupported::new(written.trimmed().span, "a quote is not closed");
            return self.skip_unparsed(written, why);
        };
        for mut pipe in command::pipes(tokens) {
            for command in &mut pipe {
                unknown_substitution::name_program(command, &expansion.unknown);
            }
            self.pipe(&pipe, &expansion);
        }
    }

    /// Records an unsupported invocation if text that cannot be split into commands names a tool.
    fn skip_unparsed(&mut self, text: &Word, why: Unsupported) {
        self.writers.forget();
        if text.text.contains("FileCheck") {
            self.script.prefixes = None;
        }
        if let Some(tool) = text.text.split_whitespace().find_map(Tool::named) {
            self.add_unsupported(tool, text.trimmed().span, why);
        }
    }

    fn add_unsupported(&mut self, tool: Tool, span: Span, why: Unsupported) {
        self.script.invocations.push(Invocation {
            kind: InvocationKind::RunLine,
            tool,
            span,
            anchor: why.span,
            unsupported: Some(why),
            ..Invocation::default()
        });
    }

    fn pipe(&mut self, pipe: &[ShellCommand], expansion: &Expansion) {
        let mut piped = None;
        // This is the index of the pipe's latest `opt` invocation, and its position in the pipe.
        let mut latest: Option<(usize, usize)> = None;
        for (position, command) in pipe.iter().enumerate() {
            let redirected = command.stdin.as_ref().map(|it| self.read(it, true));
            let stdin = redirected.or(piped);
            let unknown = unknown_substitution::first_needed(command, &expansion.unknown);
            let tool =
                Tool::named(command.tool()).or_else(|| unknown_substitution::likely_tool(command));
            let in_shell_block = match (command.tool(), command.words.get(1)) {
                ("then" | "else" | "do", Some(program)) => Tool::named(command::tool_of(program)),
                _ => None,
            };
            let output = match (tool, in_shell_block, command.tool(), &command.words[1..]) {
                (Some(tool), ..) => {
                    let (invocation, output) =
                        self.invocation(tool, command, stdin, unknown, expansion);
                    let feeder = latest.filter(|it| it.1 + 1 == position);
                    if let Some((index, _)) = feeder.filter(|_| invocation.unsupported.is_none()) {
                        self.script.invocations[index].piped_on = true;
                    }
                    latest = Some((self.script.invocations.len(), position));
                    self.script.invocations.push(invocation);
                    output
                }
                (_, Some(tool), _, [program, ..]) => {
                    let reason = "it is inside a shell's `if` or loop\n\
                                  Give it a RUN line of its own, with lit's `%if` if need be.";
                    self.add_unsupported(
                        tool,
                        command.span,
                        Unsupported::new(program.span, reason),
                    );
                    opaque_output(command)
                }
                (.., "cat", [file]) => self.read(file, true),
                (.., "llvm-as", _) if unknown.is_none() => self.assemble(command, stdin),
                (.., "FileCheck", _) => {
                    let feeder = latest.take().map(|it| (it.0, &pipe[it.1..position]));
                    self.file_check(command, &pipe[..position], feeder, unknown);
                    opaque_output(command)
                }
                (.., tool, arguments) => {
                    let names_this = arguments.iter().any(|it| it.text == self.test_path);
                    let reads_input =
                        matches!(&stdin, Some(PipeContent::Module(_, it)) if it.is_empty());
                    self.script.is_template |= match tool {
                        "sed" | "awk" => names_this || reads_input,
                        "split-file" | "grep" => names_this,
                        _ => false,
                    };
                    if unknown.is_some_and(|it| it.span.start == command.span.start) {
                        self.script.prefixes = None;
                    }
                    // Any program may write the file that it names after `-o`.
                    for pair in arguments.windows(2).filter(|pair| pair[0].text == "-o") {
                        self.written
                            .insert(pair[1].text.clone(), opaque_output(command));
                    }
                    opaque_output(command)
                }
            };
            let opt = latest.filter(|it| it.1 == position);
            let opt = opt.map(|it| (it.0, &self.script.invocations[it.0]));
            self.writers.record(command, opt);
            if let Destination::File(path) = &command.stdout {
                self.written.insert(path.clone(), output.clone());
            }
            piped = Some(match command.piped() {
                Some(OutputStream::Stdout | OutputStream::Merged) => output,
                _ => opaque_output(command),
            });
        }
    }

    /// Returns the invocation and what it writes to its standard output.
    fn invocation(
        &mut self,
        tool: Tool,
        command: &ShellCommand,
        stdin: Option<PipeContent>,
        unknown: Option<Unsupported>,
        expansion: &Expansion,
    ) -> (Invocation, PipeContent) {
        let anchor = command.words[0].span;
        let mut invocation = Invocation {
            kind: InvocationKind::RunLine,
            tool,
            span: command.span,
            anchor,
            program: Some(command.words[0].text.clone()).filter(|it| names_an_llvm(it)),
            needs_setting: unknown.is_some(),
            expects_failure: command.negated,
            expects_crash: command.crashes,
            temp_prefix: self.temporary.clone(),
            ..Invocation::default()
        };
        self.script.unquoted_pipelines.extend(command.unquoted);
        let mut words = command.words[1..].to_vec();
        let named = self.input_position(&words, stdin.is_some());
        let named = named.map(|at| words.remove(at)).filter(|it| it.text != "-");
        let is_mir = |word: &Word| has_mir_extension(Path::new(&word.text));
        invocation.reads_mir = tool == Tool::Llc && named.as_ref().is_some_and(is_mir);
        let output_file = arguments::add(&mut invocation, words, self.folder);
        // Without `-o`, `llc` writes to a file that it names after its input.
        invocation.output_to_file |= tool == Tool::Llc && named.is_some() && output_file.is_none();
        let from_suite = &expansion.from_suite;
        for plugin in &mut invocation.plugins {
            plugin.is_from_suite = from_suite.iter().any(|it| plugin.span.contains(*it));
        }
        let no_input = || PipeContent::Unknown(Unsupported::new(anchor, "it has no input"));
        let data = named.map(|it| self.read(&it, false)).or(stdin);
        let variable = command.variable;
        invocation.unsupported =
            unknown.or(variable.map(|span| Unsupported::new(span, command::NEEDS_SHELL)));
        match data.unwrap_or_else(no_input) {
            PipeContent::Module(input, upstream) => {
                (invocation.inputs, invocation.upstream) = (vec![input], upstream)
            }
            PipeContent::Unknown(why) => _ = invocation.unsupported.get_or_insert(why),
        }
        let module = module_after(&invocation).unwrap_or_else(|| opaque_output(command));
        match output_file.filter(|_| invocation.output_to_file) {
            Some(file) => {
                self.written.insert(file.text, module);
                (invocation, opaque_output(command))
            }
            None if invocation.output_to_file => (invocation, opaque_output(command)),
            None => (invocation, module),
        }
    }

    /// Returns what `llvm-as` writes to its standard output. Its bitcode keeps all of a module, even
    /// the order of uses, so the next command can read the text in its place.
    fn assemble(&mut self, command: &ShellCommand, stdin: Option<PipeContent>) -> PipeContent {
        let (mut named, mut output, mut is_plain) = (None, None, !command.negated);
        let mut words = command.words[1..].iter();
        while let Some(word) = words.next() {
            match word.flag_name() {
                Some("o") => output = word.flag_value().or_else(|| words.next().cloned()),
                Some(name) => is_plain &= name == "f",
                None => named = Some(word).filter(|it| it.text != "-"),
            }
        }
        let bitcode = match named.map(|it| self.read(it, false)).or(stdin) {
            Some(PipeContent::Module(mut input, upstream)) if is_plain => {
                input.assembled_name = upstream.is_empty().then(|| "<stdin>".to_owned());
                PipeContent::Module(input, upstream)
            }
            _ => opaque_output(command),
        };
        match output {
            Some(file) if file.text != "-" => _ = self.written.insert(file.text, bitcode),
            None if named.is_some() => {}
            _ => return bitcode,
        }
        opaque_output(command)
    }

    /// Finds the argument that is the input. Only LLVM knows which flags take the next word as
    /// their value, so this goes by what the words look like.
    fn input_position(&self, words: &[Word], has_stdin: bool) -> Option<usize> {
        let candidates = (0..words.len()).filter(|&at| {
            let before = at.checked_sub(1).map(|at| &words[at]);
            let before = before.filter(|it| it.flag_value().is_none());
            let is_value = before.and_then(Word::flag_name).is_some_and(|name| {
                let names_a_file = ["-file", "-filename", "remarks-output"]
                    .iter()
                    .any(|it| name.ends_with(it));
                arguments::takes_value(name) || names_a_file && words[at].text != self.test_path
            });
            words[at].flag_name().is_none() && !words[at].text.starts_with('@') && !is_value
        });
        let score = |at: usize| match words[at].text.as_str() {
            text if text == self.test_path || text == "-" => 3,
            text if [".ll", ".ir", ".bc", ".mir"]
                .iter()
                .any(|it| text.ends_with(it)) =>
            {
                2
            }
            text => usize::from(!has_stdin && text.contains('/')),
        };
        let best = candidates.max_by_key(|&at| score(at))?;
        (score(best) > 0).then_some(best)
    }

    fn read(&self, file: &Word, as_stdin: bool) -> PipeContent {
        let name = if as_stdin { "<stdin>" } else { &file.text };
        let source = match self.written.get(&file.text) {
            _ if file.text == self.test_path => InputSource::ThisFile,
            Some(PipeContent::Unknown(why)) => {
                return PipeContent::Unknown(Unsupported::new(file.span, why.reason.clone()));
            }
            Some(PipeContent::Module(input, upstream)) => {
                let input = OptInput {
                    span: file.span,
                    assembled_name: input.assembled_name.as_ref().map(|_| name.to_owned()),
                    ..input.clone()
                };
                return PipeContent::Module(input, upstream.clone());
            }
            None if file.text.contains("Output/")
                || file.is_verbatim(0..file.text.len()) && !self.written.is_empty() =>
            {
                let reason =
                    format!("its input is a file that another tool makes\n{SAVE_THE_INPUT}");
                return PipeContent::Unknown(Unsupported::new(file.span, reason));
            }
            None => InputSource::File(file.path_from(self.folder)),
        };
        let input = OptInput {
            span: file.span,
            source,
            name: name.to_owned(),
            assembled_name: None,
        };
        PipeContent::Module(input, Vec::new())
    }

    /// `before` is the pipe up to FileCheck. `feeder` is the index of the last `opt` invocation in
    /// it, with the commands from that one on.
    fn file_check(
        &mut self,
        command: &ShellCommand,
        before: &[ShellCommand],
        feeder: Option<(usize, &[ShellCommand])>,
        unknown: Option<Unsupported>,
    ) {
        let mut check = file_check::parse(command, &self.test_path);
        if let Some(prefixes) = &mut self.script.prefixes {
            prefixes.extend(check.prefixes.iter().map(|it| it.text.clone()));
            prefixes.extend(check.prefixes.is_empty().then(|| "CHECK".to_owned()));
        }
        if unknown.is_some() {
            (check.unsupported, check.bad_argument) = (unknown, None);
        }
        if let [cat] = before
            && let ("cat", [file]) = (cat.tool(), &cat.words[1..])
        {
            check.file.get_or_insert_with(|| file.clone());
        }
        let Some((index, [opt, between @ ..])) = feeder.filter(|_| check.file.is_none()) else {
            return self.writers.attach(check, &mut self.script);
        };
        let obstacle = match (between.first(), opt.piped()) {
            (Some(tool), _) => {
                let reason = format!("the output goes through `{}` first", tool.tool());
                Some(Unsupported::new(tool.words[0].span, reason))
            }
            (None, None) => Some(Unsupported::new(check.anchor, "nothing is piped into it")),
            (None, Some(stream)) => {
                check.stream = stream;
                self.script.invocations[index].output_to_file |= stream == OutputStream::Stderr;
                None
            }
        };
        check.unsupported = obstacle.or(check.unsupported);
        self.script.invocations[index].check = Some(check);
    }
}

/// A longer pipe is unsupported, since each command reruns all the commands before it.
const MAX_PIPE_LENGTH: usize = 16;

fn module_after(invocation: &Invocation) -> Option<PipeContent> {
    let is_plain = invocation.is_runnable()
        && !invocation.expects_failure
        && invocation.upstream.len() < MAX_PIPE_LENGTH
        && invocation.flag("disable-output").is_none();
    let input = invocation.inputs.first().filter(|_| is_plain)?;
    let mut last = invocation.clone();
    let mut commands = std::mem::take(&mut last.upstream);
    commands.push(last);
    Some(PipeContent::Module(input.clone(), commands))
}

/// Returns whether `program` selects a particular LLVM. A path with an unknown part does not.
fn names_an_llvm(program: &str) -> bool {
    !matches!(program, "opt" | "opt.exe" | "llc" | "llc.exe") && !program.contains(UNKNOWN)
}

const SAVE_THE_INPUT: &str = "passlens runs no other program. To check this command, save its \
                              input as a .ll file and have it read that.";

/// Describes the output of a command that passlens does not run.
fn opaque_output(command: &ShellCommand) -> PipeContent {
    let reason = match command.tool() {
        tool @ ("opt" | "llc") => {
            format!("its input comes from an `{tool}` command that passlens cannot run")
        }
        tool => format!("its input comes from `{tool}`\n{SAVE_THE_INPUT}"),
    };
    PipeContent::Unknown(Unsupported::new(command.words[0].span, reason))
}
