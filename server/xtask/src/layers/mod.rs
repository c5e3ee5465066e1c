//! Tests that crates, Rust modules and C++ folders import each other in layers, with no circle.

mod graph;
mod rust;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::programs::{cargo, output, root};
use graph::{Graph, Import, Name};

/// Lists the crates of the workspace that each library may depend on.
const MAY_DEPEND_ON: &[(&str, &str)] = &[
    ("syntax", ""),
    ("protocol", ""),
    ("worker", "protocol"),
    ("ide", "syntax protocol"),
    ("engine", "syntax protocol worker ide"),
];

/// Lists the children of a module from the lowest layer to the highest.
const RUST_LAYERS: &[(&str, &str)] = &[
    (
        "passlens_syntax",
        "span < word ir mir lit < shell pipeline < invocation < pipeline_file run_line",
    ),
    (
        "passlens_protocol",
        "trace target_info termination file_check files < refinement states < llvm_info finding tracking inspect polly < \
         request event < outcome",
    ),
    (
        "passlens_worker",
        "versions programs stamp cmake kill_on_parent_exit process plugin_error < error < \
         llvm root < polly compiler self_test < compile < cache < standalone source < symbolize",
    ),
    (
        "passlens_ide",
        "demangle model wording < provider trace < ir pipeline check_lines < mir miscompile polly \
         toolchain < run inspect views < compare expectations < features",
    ),
    (
        "passlens_engine",
        "limits key event error < settings < files < worker < session < llvm < jobs < snapshot < \
         state < engine < inspect < capture compare follow investigate replay_cache update_checks",
    ),
    ("passlens", "lsp < cli"),
    (
        "passlens::lsp",
        "framing documents settings support messages command_argument trust < \
         transport editor snapshot edits < progress features < symbol_index < server < \
         waiting trust_prompts < assembly < capabilities inspect rewrites commands views < handlers events",
    ),
    (
        "passlens::cli",
        "exit table progress < diagnostics search html < target < \
         bisect capture check compare debug doctor fates fmt reduce remarks run trace",
    ),
    (
        "xtask",
        "lit programs < notice prerequisites < bench conformance docs package",
    ),
];

const CPP_LAYERS: &str = "process < compat < interpreter < refinement passes < trace < audit < \
    inspect legacy < polly < compat/polly < driver";

const IO: &str = "std::fs std::process std::net std::env::var std::env::var_os tokio";
const LSP: &str = "lsp_types tower_lsp";

/// Lists what a module must never use. The other libraries cannot use LSP, by their manifests.
const MUST_NOT_USE: &[(&str, &str)] = &[
    ("passlens_syntax", IO),
    ("passlens_protocol", IO),
    ("passlens_ide", IO),
    ("passlens::cli", LSP),
];

#[test]
fn crates_depend_only_on_those_below_them() {
    let packages = packages();
    for (name, allowed) in MAY_DEPEND_ON {
        let package = packages
            .iter()
            .find(|it| it["name"] == format!("passlens-{name}"));
        for dependency in package.unwrap()["dependencies"].as_array().unwrap() {
            let dependency = dependency["name"].as_str().unwrap();
            let is_allowed = match dependency.strip_prefix("passlens") {
                Some(rest) => allowed.split(' ').any(|it| rest == format!("-{it}")),
                None => !LSP.split(' ').any(|it| it == dependency.replace('-', "_")),
            };
            assert!(is_allowed, "{name} depends on {dependency}");
        }
    }
}

#[test]
fn rust_modules_are_in_layers() {
    let mut graph = Graph::default();
    for package in packages() {
        for target in package["targets"].as_array().unwrap() {
            let [name, file] = ["name", "src_path"].map(|it| target[it].as_str().unwrap());
            rust::add_crate(&mut graph, name, Path::new(file));
        }
    }
    let mut violations = graph.violations(RUST_LAYERS);
    for (module, forbidden) in MUST_NOT_USE {
        violations.extend(uses(&graph, module, forbidden));
    }
    assert_none(violations);
}

#[test]
fn cpp_folders_are_in_layers() {
    let graph = includes(&root().join("server/worker/cpp"));
    assert_none(graph.violations(&[("cpp", CPP_LAYERS)]));
}

#[test]
fn planted_violations_are_found() {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in [
        (
            "lib.rs",
            "mod a; mod b; mod c; mod d; pub use b::*; use c::C as D;",
        ),
        ("a.rs", "use crate::B; use std::{fs, io};"),
        ("b.rs", "pub struct B;\nfn f() { dbg!(super::D); }"),
        ("c/mod.rs", "mod x; mod y; pub use x::C; use y::Y;"),
        ("c/x.rs", "pub struct C(crate::a::A, super::Y);"),
        ("c/y.rs", "use super::*;\npub struct Y(C);"),
        ("d.rs", "use crate::a; #[cfg(test)] mod t { use std::fs; }"),
        (
            "cpp/low/A.h",
            "#include \"llvm/X.h\"\n#include \"high/B.h\"",
        ),
        ("cpp/high/B.h", "#include \"low/A.h\""),
    ] {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut graph = includes(&folder.path().join("cpp"));
    rust::add_crate(&mut graph, "lib", &folder.path().join("lib.rs"));
    let mut found = graph.violations(&[("cpp", "low < high gone"), ("lib::c", "x")]);
    found.extend(uses(&graph, "lib", IO));
    let prefix = format!("{}/", folder.path().display());
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.replace(&prefix, ""))),
        [
            "a.rs:1: lib must not use std::fs",
            "a.rs:1: lib::a imports lib::b, which closes a circle",
            "b.rs:2: lib::b imports lib::c, which closes a circle",
            "c/x.rs:1: lib::c imports lib::a, which closes a circle",
            "c/x.rs:1: lib::c::x imports lib::c::y, which closes a circle",
            "c/y.rs:2: lib::c::y imports lib::c::x, which closes a circle",
            "cpp/low/A.h:2: cpp::low imports cpp::high, which is in a higher layer",
            "cpp::gone has a layer, but does not exist",
            "lib::c::y has no layer",
        ]
    );
}

#[track_caller]
fn assert_none(violations: BTreeSet<String>) {
    let report = Vec::from_iter(violations).join("\n");
    assert!(report.is_empty(), "\n{report}");
}

fn packages() -> Vec<Value> {
    let metadata = output(cargo().args(["metadata", "--format-version=1", "--no-deps"]));
    let mut metadata: Value = serde_json::from_str(&metadata.unwrap()).unwrap();
    serde_json::from_value(metadata["packages"].take()).unwrap()
}

/// Returns a line for each use of one of the `forbidden` paths inside `module`.
fn uses(graph: &Graph, module: &str, forbidden: &str) -> Vec<String> {
    let name = |path: &str| Name::from_iter(path.split("::").map(String::from));
    let (inside, mut found) = (name(module), Vec::new());
    assert!(graph.nodes.contains(&inside), "{module} does not exist");
    for (path, prefix) in forbidden.split(' ').map(|it| (it, name(it))) {
        let imports = graph.imports.iter();
        let imports =
            imports.filter(|it| it.from.starts_with(&inside) && it.to.starts_with(&prefix));
        found.extend(imports.map(|it| format!("{}: {module} must not use {path}", it.place)));
    }
    found
}

/// Reads the `#include`s between the folders under `top`. Each, at any depth, is a child of `cpp`.
fn includes(top: &Path) -> Graph {
    let folder_of = |file: &Path| vec!["cpp".into(), file.parent().unwrap().display().to_string()];
    let mut graph = Graph::default();
    let entries = WalkDir::new(top).into_iter().map(Result::unwrap);
    // A unity file only lists the sources to compile.
    let files = entries.filter(|it| {
        it.file_type().is_file() && !it.file_name().as_encoded_bytes().ends_with(b"Unity.cpp")
    });
    for file in files.map(|it| it.into_path()) {
        let from = folder_of(file.strip_prefix(top).unwrap());
        for (line, text) in (1..).zip(fs::read_to_string(&file).unwrap().lines()) {
            let included = text.strip_prefix("#include \"").unwrap_or_default();
            let included = included.split('"').next().unwrap();
            // LLVM's and Polly's headers are included in the same way.
            if top.join(included).is_file() {
                let (from, to) = (from.clone(), folder_of(Path::new(included)));
                let place = format!("{}:{line}", file.display());
                graph.imports.push(Import { from, to, place });
            }
        }
        graph.nodes.insert(from);
    }
    graph
}
