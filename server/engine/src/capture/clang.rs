//! Reads a command of clang. The driver's flags have many spellings, so this reads those of the
//! `-cc1` command that the driver would run.

use std::path::{Path, PathBuf};

use passlens_worker::{on_path, versions_on_path};

use super::command::{CaptureError, CompilerCommand};
use super::compilation::{Compilation, Stage, llvm_version_in};

/// These flags make the compiler write the file that follows them, or shape such a file.
const OUTPUTS: [&str; 14] = [
    "-o",
    "-dependency-file",
    "-dependency-dot",
    "-MT",
    "-header-include-file",
    "-module-dependency-dir",
    "-serialize-diagnostic-file",
    "-diagnostic-log-file",
    "-split-dwarf-output",
    "-opt-record-file",
    "-opt-record-passes",
    "-opt-record-format",
    "-stack-usage-file",
    "-index-store-path",
];
/// These do the same for the file after their `=`.
const JOINED_OUTPUTS: [&str; 7] = [
    "-ftime-trace=",
    "-stats-file=",
    "-fmodule-output=",
    "-fthin-link-bitcode=",
    "-coverage-notes-file=",
    "-coverage-data-file=",
    "-fverify-debuginfo-preserve-export=",
];
const CODE_ACTIONS: [&str; 3] = ["-emit-obj", "-S", "-emit-codegen-only"];
const IR_ACTIONS: [&str; 3] = ["-emit-llvm", "-emit-llvm-bc", "-emit-llvm-only"];

/// Pairs the start of a flag with what it adds to the pipeline.
const CAVEATS: [(&str, &str); 7] = [
    (
        "-fsanitize",
        "a sanitizer, whose passes the compiler adds itself",
    ),
    (
        "-flto",
        "LTO, of which only the passes before linking are captured",
    ),
    ("-fprofile-instrument=", "instrumentation for a profile"),
    ("-coverage-", "instrumentation for coverage"),
    ("-fmemory-profile", "the memory profiler"),
    ("-fobjc-arc", "the passes of Objective-C's ARC"),
    ("-mlink-b", "bitcode that the compiler links in"),
];

pub(super) fn installed() -> Result<String, CaptureError> {
    let newest = || Some(versions_on_path("clang").into_iter().next()?.1);
    let clang = on_path("clang").or_else(newest);
    let clang = clang.ok_or_else(|| CaptureError::Other("there is no `clang` on PATH".into()))?;
    Ok(clang.to_string_lossy().into_owned())
}

pub(super) async fn inspect(
    command: CompilerCommand,
    needs_lines: bool,
) -> Result<Compilation, CaptureError> {
    let cc1 = frontend_command(command).await?;
    let flags = Flags(&cc1.words[1..]);
    let generates_code = CODE_ACTIONS.iter().any(|it| flags.has(it));
    if !generates_code && !IR_ACTIONS.iter().any(|it| flags.has(it)) {
        return Err(CaptureError::Other(
            "the command generates no code: give it `-c`, and not `-E` or `-fsyntax-only`".into(),
        ));
    }
    let source = flags.source().ok_or_else(|| {
        CaptureError::Other(
            "the command must name its source file, which is compiled several times".into(),
        )
    })?;
    let mut command = cc1.with_arguments(flags.without_outputs());
    if needs_lines && flags.joined("-debug-info-kind=").is_none() {
        command = command.and(["-debug-info-kind=line-tables-only"]);
    }
    let version = cc1.with_arguments(["-cc1", "-version"]).printed().await?;
    let program = cc1.program_path().and_then(|it| it.canonicalize().ok());
    let in_directory = |path: &str| PathBuf::from_iter(cc1.directory.join(path).components());
    let caveats = CAVEATS.iter().filter(|it| flags.joined(it.0).is_some());
    let is_lto = flags.joined("-flto").is_some();
    // Only clang itself turns the variables of a debugger into tracked assignments.
    let tracks_assignments = !is_lto
        && flags.level() != "0"
        && !flags.has("-debugger-tuning=lldb")
        && !flags.has("-fexperimental-assignment-tracking=disabled");
    let llc_level = format!("-O{}", flags.level().replace(['s', 'z'], "2"));
    Ok(Compilation {
        compiler: "clang",
        llvm_version: llvm_version_in(&version),
        bindir: program.and_then(|it| Some(it.parent()?.to_owned())),
        source: in_directory(source),
        plugins: flags
            .all_joined("-fpass-plugin=")
            .map(in_directory)
            .collect(),
        pipeline: flags.pipeline(),
        flags: [flags.for_passes(&cc1.directory), flags.for_both_tools()].concat(),
        flags_for_variables: Vec::from_iter(
            tracks_assignments.then(|| "-passes-ep-pipeline-start=declare-to-assign".into()),
        ),
        llc_flags: generates_code.then(|| [vec![llc_level], flags.for_both_tools()].concat()),
        caveats: caveats.map(|it| it.1).collect(),
        command,
        arguments_for,
    })
}

fn arguments_for(stage: Stage, output: &Path) -> Option<Vec<String>> {
    let words: &[&str] = match stage {
        Stage::Unoptimized => &["-emit-llvm", "-disable-llvm-passes"],
        Stage::UnoptimizedWithUseLists => {
            &["-emit-llvm", "-disable-llvm-passes", "-emit-llvm-uselists"]
        }
        Stage::Optimized => &["-emit-llvm"],
        Stage::Pipeline => &["-emit-llvm", "-mllvm", "-print-pipeline-passes"],
        Stage::Code => &["-emit-obj"],
    };
    let output = ["-o", output.to_str()?];
    Some(
        words
            .iter()
            .chain(&output)
            .map(|it| it.to_string())
            .collect(),
    )
}

async fn frontend_command(mut command: CompilerCommand) -> Result<CompilerCommand, CaptureError> {
    if command.words.get(1).is_some_and(|it| it == "-cc1") {
        return Ok(command);
    }
    // These would split the compilation into several commands.
    let splits = |it: &String| {
        ["-save-temps", "--save-temps", "-fembed-bitcode"]
            .iter()
            .any(|start| it.starts_with(start))
    };
    command.words.retain(|it| !splits(it));
    let printed = command.and(["-###"]).printed().await?;
    let jobs = printed
        .lines()
        .filter(|it| it.starts_with(" \""))
        .filter_map(shlex::split);
    let mut jobs = Vec::from_iter(jobs.filter(|it| it.get(1).is_some_and(|it| it == "-cc1")));
    let why = match (jobs.pop(), jobs.len()) {
        (Some(words), 0) => return Ok(CompilerCommand { words, ..command }),
        (Some(_), others) => format!(
            "the command makes {} compilations: give it one source file and one target",
            others + 1
        ),
        (None, _) if printed.contains("error: ") => return Err(CaptureError::Compiler(printed)),
        (None, _) if printed.contains("clang version") => {
            "the command compiles no source file".to_owned()
        }
        (None, _) => format!(
            "`{}` is neither clang nor rustc, so it makes no LLVM IR: run the same command with `clang`",
            command.words[0]
        ),
    };
    Err(CaptureError::Other(why))
}

/// The arguments of `-cc1`.
#[derive(Clone, Copy)]
struct Flags<'a>(&'a [String]);

impl<'a> Flags<'a> {
    fn has(self, flag: &str) -> bool {
        self.0.iter().any(|it| it == flag)
    }

    fn all_joined(self, start: &str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.0.iter().filter_map(move |it| it.strip_prefix(start))
    }

    fn joined(self, start: &str) -> Option<&'a str> {
        self.all_joined(start).next_back()
    }

    fn values(self, flag: &str) -> impl Iterator<Item = &'a str> {
        self.0
            .windows(2)
            .filter(move |it| it[0] == flag)
            .map(|it| it[1].as_str())
    }

    /// The driver puts the source last, and a person may put it anywhere.
    fn source(self) -> Option<&'a str> {
        let is_source = |it: &&[String]| {
            let is_value = it[0].starts_with('-')
                && (OUTPUTS.contains(&&*it[0])
                    || it[0].contains("include")
                    || it[0] == "-main-file-name");
            !it[1].starts_with('-') && it[1].contains('.') && !is_value
        };
        let last = self
            .0
            .windows(2)
            .rfind(is_source)
            .filter(|_| !self.has("-"));
        last.map(|it| it[1].as_str())
    }

    fn level(self) -> &'a str {
        match self
            .all_joined("-O")
            .rfind(|it| it.len() <= 1 || *it == "fast")
        {
            None => "0",
            Some("" | "g") => "1",
            Some("fast" | "4") => "3",
            Some(level) => level,
        }
    }

    fn pipeline(self) -> String {
        let name = match self
            .joined("-flto=")
            .or(self.has("-flto").then_some("full"))
        {
            Some("thin") => "thinlto-pre-link",
            Some(_) => "lto-pre-link",
            None => "default",
        };
        format!("{name}<O{}>", self.level())
    }

    /// Returns the flags that make `opt` build the same pipeline.
    fn for_passes(self, directory: &Path) -> Vec<String> {
        let level = self.level();
        let mut choices = self
            .0
            .iter()
            .filter(|it| matches!(it.as_str(), "-funroll-loops" | "-fno-unroll-loops"));
        let unrolls = choices
            .next_back()
            .map_or(level != "1", |it| it == "-funroll-loops");
        let vectorizes = matches!(level, "2" | "3" | "s");
        let switches = [
            (!unrolls, "-disable-loop-unrolling"),
            (!unrolls, "-interleave-loops=false"),
            (
                vectorizes && !self.has("-vectorize-loops"),
                "-vectorize-loops=false",
            ),
            (
                vectorizes && !self.has("-vectorize-slp"),
                "-vectorize-slp=false",
            ),
            (self.has("-floop-interchange"), "-enable-loopinterchange"),
            (self.has("-fmerge-functions"), "-enable-merge-functions"),
        ];
        let mut flags = Vec::from_iter(switches.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        let profiles = [
            ("-fprofile-instrument-use-path=", "instr"),
            ("-fprofile-sample-use=", "sample"),
        ];
        for (start, kind) in profiles {
            if let Some(profile) = self.joined(start) {
                flags.push(format!("-pgo-kind=pgo-{kind}-use-pipeline"));
                flags.push(format!(
                    "-profile-file={}",
                    directory.join(profile).display()
                ));
            }
        }
        flags
    }

    /// Returns the flags that describe the target, and those of `-mllvm`. The IR has the rest.
    fn for_both_tools(self) -> Vec<String> {
        let relocations = self
            .values("-mrelocation-model")
            .map(|it| format!("-relocation-model={it}"));
        let model = self
            .joined("-mcmodel=")
            .filter(|it| *it != "default")
            .map(|it| format!("-code-model={it}"));
        let library = self.joined("-fveclib=").map(|it| match it {
            "libmvec" => "-vector-library=LIBMVEC".to_owned(),
            "SLEEF" => "-vector-library=sleefgnuabi".to_owned(),
            other => format!("-vector-library={other}"),
        });
        relocations
            .chain(model)
            .chain(library)
            .chain(self.values("-mllvm").map(str::to_owned))
            .collect()
    }

    /// Also leaves out the action, and keeps the names of values, which make the IR readable.
    fn without_outputs(self) -> Vec<&'a str> {
        let (mut words, mut kept) = (self.0.iter().map(String::as_str), Vec::new());
        while let Some(word) = words.next() {
            let is_action = CODE_ACTIONS.contains(&word) || IR_ACTIONS.contains(&word);
            let is_output = JOINED_OUTPUTS.iter().any(|it| word.starts_with(it));
            if OUTPUTS.contains(&word) {
                words.next();
            } else if !is_action
                && !is_output
                && !matches!(word, "-discard-value-names" | "-emit-llvm-uselists")
            {
                kept.push(word);
            }
        }
        kept
    }
}
