//! Reads a command of rustc.

use std::path::Path;

use super::command::{CaptureError, CompilerCommand};
use super::compilation::{Compilation, Stage, llvm_version_in};

/// These options say what is written and where.
const OUTPUTS: [&str; 3] = ["--emit", "--out-dir", "-o"];
/// These are for the program that calls rustc, and would make its errors unreadable.
const FORMATS: [&str; 2] = ["--error-format", "--json"];
const REPLACED_CODEGEN_OPTIONS: [&str; 4] = [
    "incremental",
    "codegen-units",
    "save-temps",
    "split-debuginfo",
];

pub(super) async fn inspect(
    command: CompilerCommand,
    needs_lines: bool,
) -> Result<Compilation, CaptureError> {
    let (mut kept, options) = sort_arguments(&command.words[1..]);
    let all = |name: &'static str| {
        options
            .iter()
            .filter(move |it| it.0 == name)
            .map(|it| it.1.as_str())
    };
    let last = |name| all(name).next_back();
    let source = kept
        .iter()
        .find(|it| it.ends_with(".rs") && !it.starts_with('-'));
    let source = source.ok_or_else(|| {
        CaptureError::Other(
            "the command must name its source file, which is compiled several times".into(),
        )
    })?;
    let source = command.directory.join(source);
    if needs_lines && matches!(last("debuginfo"), None | Some("0" | "none")) {
        kept.push("-Cdebuginfo=line-tables-only".into());
    }
    // With several units, each would be a module of its own.
    kept.push("-Ccodegen-units=1".into());

    let level = last("opt-level").unwrap_or("0");
    let is_for_speed = matches!(level, "2" | "3");
    let switches = [
        (matches!(level, "s" | "z"), "-disable-loop-unrolling"),
        (matches!(level, "s" | "z"), "-interleave-loops=false"),
        (
            !is_for_speed || last("no-vectorize-loops").is_some(),
            "-vectorize-loops=false",
        ),
        (
            level != "3" || last("no-vectorize-slp").is_some(),
            "-vectorize-slp=false",
        ),
        (
            !matches!(level, "0" | "1") && last("merge-functions") != Some("disabled"),
            "-enable-merge-functions",
        ),
    ];
    let mut flags = Vec::from_iter(switches.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    flags.push(format!(
        "-relocation-model={}",
        last("relocation-model")
            .unwrap_or("pic")
            .replace("pie", "pic")
    ));
    flags.extend(
        all("llvm-args")
            .flat_map(str::split_whitespace)
            .map(str::to_owned),
    );

    let is_lto = last("linker-plugin-lto").is_some()
        || last("lto").is_some_and(|it| !matches!(it, "n" | "no" | "off" | "false"));
    let caveats = [
        (
            is_lto,
            "LTO, of which only the passes before linking are captured",
        ),
        (
            last("sanitizer").is_some(),
            "a sanitizer, whose passes the compiler adds itself",
        ),
        (
            last("profile-generate")
                .or(last("instrument-coverage"))
                .is_some(),
            "instrumentation for a profile",
        ),
        (last("profile-use").is_some(), "a profile"),
    ];
    let name = if is_lto {
        "thinlto-pre-link"
    } else {
        "default"
    };
    let passes = all("passes")
        .flat_map(str::split_whitespace)
        .map(str::to_owned);
    let plugins = all("llvm-plugins").flat_map(str::split_whitespace);
    Ok(Compilation {
        compiler: "rustc",
        llvm_version: llvm_version_in(&command.with_arguments(["-vV"]).printed().await?),
        bindir: None,
        source,
        plugins: plugins.map(|it| command.directory.join(it)).collect(),
        pipeline: Vec::from_iter([format!("{name}<O{level}>")].into_iter().chain(passes)).join(","),
        flags,
        flags_for_variables: Vec::new(),
        llc_flags: None,
        caveats: caveats.iter().filter(|it| it.0).map(|it| it.1).collect(),
        command: command.with_arguments(kept),
        arguments_for,
    })
}

fn arguments_for(stage: Stage, output: &Path) -> Option<Vec<String>> {
    let own: &[&str] = match stage {
        Stage::Unoptimized => &["-Cno-prepopulate-passes"],
        // rustc accepts this from LLVM 22 on.
        Stage::UnoptimizedWithUseLists => &[
            "-Cno-prepopulate-passes",
            "-Cllvm-args=-preserve-ll-uselistorder",
        ],
        Stage::Optimized => &[],
        Stage::Pipeline | Stage::Code => return None,
    };
    let outputs = [
        format!("--emit=llvm-ir={}", output.to_str()?),
        format!("--out-dir={}", output.parent()?.to_str()?),
    ];
    Some(own.iter().map(|it| it.to_string()).chain(outputs).collect())
}

/// Returns the arguments without those about outputs, and the name and value of each `-C` and `-Z`.
fn sort_arguments(arguments: &[String]) -> (Vec<String>, Vec<(String, String)>) {
    let (mut kept, mut options) = (Vec::new(), Vec::new());
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let mut value_of = |name: &str| match word.strip_prefix(name)? {
            "" => words.next(),
            rest if name.starts_with("--") => rest.strip_prefix('='),
            rest => Some(rest),
        };
        if OUTPUTS
            .iter()
            .chain(&FORMATS)
            .any(|it| value_of(it).is_some())
        {
            continue;
        }
        let (flag, option) = match word {
            "-O" => ("-C", Some("opt-level=3")),
            "-g" => ("-C", Some("debuginfo=2")),
            _ if word.starts_with("-Z") => ("-Z", value_of("-Z")),
            _ => ("-C", value_of("-C").or_else(|| value_of("--codegen"))),
        };
        let Some(option) = option else {
            kept.push(word.to_owned());
            continue;
        };
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let name = name.replace('_', "-");
        if !REPLACED_CODEGEN_OPTIONS.contains(&name.as_str()) {
            kept.push(format!("{flag}{option}"));
        }
        options.push((name, value.to_owned()));
    }
    (kept, options)
}
