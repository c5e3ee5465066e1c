//! Tests `passlens capture`, with the compilers' own optimised IR as the oracle.

use std::fs;

use serde_json::json;

use crate::harness::{Llvm, ProgramOutput, Project, repository};

pub const RUST: &str = "#[inline(never)]\npub fn dot(a: &[f32], b: &[f32]) -> f32 {\n    a.iter().zip(b).map(|(x, y)| x * y).sum()\n}\n\n\
    #[inline(never)]\npub fn evens(a: &[u32]) -> Vec<u32> {\n    a.iter().filter(|it| *it % 2 == 0).copied().collect()\n}\n";

pub fn with_sources() -> Project {
    let project = Project::new();
    project.write("loops.c", include_str!("capture/loops.c"));
    project.write("shapes.cpp", include_str!("capture/shapes.cpp"));
    project.write("dot.c", fs::read(repository("samples/dot.c")).unwrap());
    project.write("lib.rs", RUST);
    project
}

/// The words are split at spaces.
pub fn run(project: &Project, words: &str) -> ProgramOutput {
    project.run(&Vec::from_iter(words.split_whitespace()))
}

fn files(project: &Project) -> Vec<String> {
    let entries = walkdir::WalkDir::new(project.path(""))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries.map(|it| it.path().display().to_string()).collect()
}

/// Has `opt` remove the names of values, and drops the comments.
fn without_names(ir: &str, sorts_phis: bool) -> String {
    let stripped = Llvm::V22.opt(&["-passes=strip-nondebug"], ir);
    let line = |line: &str| {
        let code = line.split(" ; preds").next().unwrap().trim_end();
        let mut parts = Vec::from_iter(code.split("[ ").map(|it| it.split(" ]").next().unwrap()));
        if sorts_phis && code.contains(" = phi ") {
            parts[1..].sort();
            return parts.join("|") + "\n";
        }
        format!("{code}\n")
    };
    stripped
        .lines()
        .filter(|it| !it.starts_with(';'))
        .map(line)
        .collect()
}

/// `emit` makes the compiler print its own optimised IR.
#[track_caller]
fn check_equal(project: &Project, command: &str, emit: &str) {
    let captured = run(project, &format!("capture -o out.ll -- {command}"));
    assert!(
        captured
            .stderr
            .starts_with("The RUN line gives the same IR"),
        "{command}: {captured:#?}"
    );
    let words = Vec::from_iter(command.split_whitespace().chain(emit.split(' ')));
    let expected = ProgramOutput::of(project.program(words[0]).args(&words[1..])).success();
    let own = run(project, "run out.ll").success();
    let is_rust = words[0] == "rustc";
    assert_eq!(
        without_names(&own, is_rust),
        without_names(&expected, is_rust),
        "{command}"
    );
}

fn check_levels(compiler: &str, file: &str) {
    let project = with_sources();
    for level in ["1", "2", "3", "s"] {
        for flags in [
            "",
            "-fno-vectorize -fno-unroll-loops -mllvm -inline-threshold=20",
        ] {
            check_equal(
                &project,
                &format!("{compiler} -O{level} {flags} {file}"),
                "-S -emit-llvm -o -",
            );
        }
    }
}

#[test]
fn c_gives_clangs_ir_at_each_level() {
    check_levels("clang-22", "loops.c");
}

#[test]
fn cpp_gives_clangs_ir_at_each_level() {
    check_levels("clang++-22", "shapes.cpp");
}

#[test]
fn other_flags_that_shape_the_pipeline_are_kept() {
    let project = with_sources();
    project.write("half.c", "int half(int x) { return x / 2; }\n");
    for flags in [
        "-O2 -fno-slp-vectorize loops.c",
        "-O2 -g loops.c",
        "-O1 -fvectorize -funroll-loops loops.c",
        "-Oz loops.c",
        "-O0 loops.c",
        "-O3 -march=skylake -ffast-math -fno-pic dot.c",
        "-O2 --target=aarch64-linux-gnu dot.c",
    ] {
        check_equal(&project, &format!("clang-22 {flags}"), "-S -emit-llvm -o -");
    }
    let plugin = Llvm::V22.sample_plugin();
    run(
        &project,
        &format!("capture -o out.ll -- clang-22 -O2 -fpass-plugin={plugin} -c half.c"),
    )
    .success();
    let own = run(&project, &format!("run out.ll --plugin {plugin}")).success();
    assert!(own.contains("ashr i32 %x, 1"), "{own}");
}

#[test]
fn rust_gives_rustcs_ir() {
    let project = with_sources();
    for level in ["1", "2", "3", "s"] {
        let command =
            format!("rustc --crate-type=lib -C opt-level={level} -Ccodegen-units=1 lib.rs");
        check_equal(&project, &command, "--emit=llvm-ir=-");
    }
}

#[test]
fn each_way_to_give_the_command_captures_the_same_and_writes_nothing_else() {
    let project = with_sources();
    let build = "clang-22 -O2 -c dot.c -o build/dot.o -MD -MF build/dot.d -MJ build/dot.json -ftime-trace \
                 -fsave-optimization-record -fstack-usage --serialize-diagnostics build/dot.dia";
    let entry = json!([{"directory": project.path(""), "file": "dot.c", "command": format!("ccache {build}")}]);
    project.write("build/compile_commands.json", format!("\u{feff}{entry}"));
    project.write("flags.rsp", build.split_once(' ').unwrap().1);
    let dry = ProgramOutput::of(project.program("clang-22").args(["-###", "@flags.rsp"]));
    let cc1 = dry.stderr.lines().last().unwrap().replace('"', "");
    let before = files(&project);

    let direct = run(&project, &format!("capture -- {build}")).success();
    assert!(
        direct.starts_with("; RUN: opt -passes='default<O2>' -relocation-model=pic -S %s\n"),
        "{direct}"
    );
    for way in [
        "dot.c",
        &format!("-- {cc1}"),
        &format!("-- env A=b ccache {build}"),
        "-- clang-22 @flags.rsp",
    ] {
        assert_eq!(
            run(&project, &format!("capture {way}")).success(),
            direct,
            "{way}"
        );
    }
    run(
        &project,
        "capture -- clang-22 -O2 -save-temps --coverage -c dot.c",
    )
    .success();
    run(&project, "capture -- rustc -O --crate-type=lib lib.rs --emit=link,dep-info -o build/a.rlib -C incremental=build/inc").success();
    assert_eq!(files(&project), before);
}

#[test]
fn a_file_of_a_cargo_package_is_captured_with_its_crate() {
    let project = Project::new();
    project.write("Cargo.toml", "[package]\nname = \"dots\"\nversion = \"0.1.0\"\nedition = \"2021\"\ndescription = \"a `b`\\nc\"\n");
    project.write(
        "src/lib.rs",
        "pub mod inner;\npub const NAME: &str = env!(\"CARGO_PKG_NAME\");\n",
    );
    project.write("src/inner.rs", RUST);
    let captured = run(&project, "capture src/inner.rs");
    assert!(
        captured.stdout.contains("dots::inner::dot"),
        "{captured:#?}"
    );
    assert!(
        captured
            .stdout
            .starts_with("; RUN: opt -passes='default<O3>'")
    );
    assert!(!project.path("target").exists());
}

#[test]
fn what_opt_cannot_do_alike_is_named() {
    let project = with_sources();
    for (flag, cause) in [("-fsanitize=address", "a sanitizer"), ("-flto=thin", "LTO")] {
        let captured = run(
            &project,
            &format!("capture -- clang-22 -O2 {flag} -c loops.c"),
        );
        assert!(
            captured.stderr.contains(cause) && captured.status == Some(0),
            "{captured:#?}"
        );
    }
}

#[test]
fn the_llvm_of_the_compilers_version_is_chosen() {
    let project = Project::with(Llvm::V19);
    Llvm::V22.worker();
    project.write("half.c", "int half(int x) { return x / 2; }\n");
    let captured = run(&project, "capture -- clang-22 -O2 -c half.c");
    assert!(
        captured.stdout.starts_with("; RUN: opt-22 "),
        "{captured:#?}"
    );
    assert_eq!(
        captured.stderr,
        "The RUN line gives the same IR as clang.\n"
    );

    let future = project.script(
        "rustc",
        r#"[ "$1" = -vV ] && echo 'LLVM version: 31.1.0' || exec rustc "$@""#,
    );
    project.write("lib.rs", RUST);
    let captured = run(
        &project,
        &format!("capture -- {} -O --crate-type=lib lib.rs", future.display()),
    );
    assert!(
        captured.stderr.starts_with("warning: The RUN line differs"),
        "{}",
        captured.stderr
    );
    assert!(
        captured
            .stderr
            .contains("another version of LLVM: 31.1.0, and not 19."),
        "{}",
        captured.stderr
    );
}

#[test]
fn a_command_that_cannot_be_captured_says_why_and_spares_the_output() {
    let project = with_sources();
    project.write("bad.c", "int f() { return x; }\n");
    project.write("out.ll", "kept");
    let own = ProgramOutput::of(project.program("clang-22").args(["-c", "bad.c"]));
    let captured = run(&project, "capture -o out.ll -- clang-22 -c bad.c");
    assert_eq!((captured.status, captured.stderr), (Some(2), own.stderr));
    for (arguments, cause) in [
        ("-- g++ -c shapes.cpp", "neither clang nor rustc"),
        ("-- no-such-clang -c dot.c", "there is no such program"),
        ("-- clang-22 -c missing.c", "no such file"),
        ("-- clang-22 -c dot.c loops.c", "2 compilations"),
        ("-- clang-22 -E dot.c", "generates no code"),
        ("-- clang-22 -x c -c -", "must name its source file"),
        ("dot.c", "no compile_commands.json"),
    ] {
        let captured = run(&project, &format!("capture -o out.ll {arguments}"));
        assert!(
            captured.status == Some(2) && captured.stderr.contains(cause),
            "{captured:#?}"
        );
    }
    assert_eq!(project.read("out.ll"), "kept");
    assert_eq!(
        run(&project, "capture -o ./dot.c -- clang-22 -c dot.c").status,
        Some(2)
    );
    assert!(project.read("dot.c").starts_with("// Why"));
}

#[test]
fn three_commands_lead_from_a_crashing_build_to_a_reduced_test() {
    let (project, plugin) = (with_sources(), Llvm::V22.sample_plugin());
    let build = format!(
        "clang-22 -O2 -fplugin={plugin} -fpass-plugin={plugin} -mllvm -sample-crash-late -c dot.c"
    );
    let captured = run(&project, &format!("capture -o dot.ll -- {build}"));
    assert!(
        captured
            .stderr
            .contains("clang crashes, and so does the RUN line: `sample-crash` crashed"),
        "{captured:#?}"
    );
    let found = project.check(&["dot.ll", "--plugin", &plugin]);
    assert!(
        found
            .iter()
            .any(|it| it["code"] == "pass-crash" && it["pass"] == "sample-crash")
    );
    run(
        &project,
        &format!("reduce dot.ll --plugin {plugin} -o small.ll"),
    )
    .success();
    let small = project.read("small.ll");
    assert!(
        small.contains("-passes=sample-crash") || small.contains("-passes='sample-crash'"),
        "{small}"
    );
    assert!(small.lines().count() < 15, "{small}");
}

#[test]
fn a_crash_in_the_code_generator_gets_a_line_with_llc() {
    let project = Project::new();
    project.write("a.c", "unsigned crc(unsigned, unsigned) __asm__(\"llvm.x86.sse42.crc32.32.32\");\nunsigned f(unsigned a) { return crc(a, a); }\n");
    let captured = run(&project, "capture -o a.ll -- clang-22 -O2 -c a.c");
    assert!(
        captured
            .stderr
            .contains("crashes in the code generator, and so does"),
        "{captured:#?}"
    );
    assert!(
        project
            .check(&["a.ll"])
            .iter()
            .any(|it| it["pass"] == "x86-isel")
    );
}

#[test]
fn the_time_of_compilation_is_no_difference() {
    let project = Project::new();
    // Each run of the front end counts for some tenths of a second, and so the clock moves on.
    let source = "constexpr int count() {\n  int n = 0;\n  while (n < 400000) ++n;\n  return n;\n}\n\
        extern const int counted = count();\nconst char *built = __TIME__;\n";
    project.write("a.cpp", source);
    let ran = run(
        &project,
        "capture -o a.ll -- clang++-22 -O2 -fconstexpr-steps=9999999 -c a.cpp",
    );
    assert_eq!(ran.stderr, "The RUN line gives the same IR as clang.\n");
}
