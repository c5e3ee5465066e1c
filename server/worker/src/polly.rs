//! Finds the headers and libraries of an LLVM's Polly.

use std::fs;
use std::path::{Path, PathBuf};

use crate::LlvmInstall;

/// Returns the libraries of a Polly that is linked into `opt`. `llvm-config` may not list them.
pub(crate) fn libraries(llvm: &LlvmInstall) -> &'static [&'static str] {
    match has_polly(llvm) {
        true => &["-lPolly", "-lPollyISL"],
        false => &[],
    }
}

fn has_polly(llvm: &LlvmInstall) -> bool {
    let list = llvm.header("llvm/Support/Extension.def");
    let list = list.and_then(|it| fs::read_to_string(it).ok());
    list.is_some_and(|it| it.contains("HANDLE_EXTENSION(Polly)"))
}

/// Returns no flags unless the headers of Polly and its isl exist, installed or in a build tree.
pub(crate) fn compile_flags(llvm: &LlvmInstall) -> Vec<String> {
    let beside = |folder: &Path| {
        let trees = ["../../polly", "../tools/polly"].map(|it| folder.join(it));
        let in_tree =
            |tree: PathBuf| ["include", "lib/External/isl/include"].map(|it| tree.join(it));
        let installed = [folder.to_owned(), folder.join("polly")];
        installed
            .into_iter()
            .chain(trees.into_iter().flat_map(in_tree))
    };
    let candidates = Vec::from_iter(llvm.include_folders().flat_map(beside));
    let needed = [
        "polly/ScopInfo.h",
        "polly/Config/config.h",
        "isl/ctx.h",
        "isl/stdint.h",
    ];
    let holder = |name| candidates.iter().find(|it| it.join(name).exists());
    let folders: Option<Vec<_>> = needed.into_iter().map(holder).collect();
    let Some(mut folders) = folders.filter(|_| has_polly(llvm)) else {
        return Vec::new();
    };
    folders.dedup();
    let include = |it: &PathBuf| ["-isystem".to_owned(), it.display().to_string()];
    let includes = folders.into_iter().flat_map(include);
    includes.chain(["-DPASSLENS_POLLY".to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the flags for an LLVM with these include folders and files, relative to its root.
    fn flags(includes: &[&str], extensions: &str, files: &[&str]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        let list = format!("{}/llvm/Support/Extension.def", includes[0]);
        for name in files.iter().copied().chain([list.as_str()]) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, extensions).unwrap();
        }
        let root = format!("{}/", root.path().display());
        let llvm = LlvmInstall {
            config: PathBuf::new(),
            version: "22.1.0".into(),
            major: 22,
            bindir: PathBuf::new(),
            assertions: false,
            shared: true,
            cxxflags: includes.iter().map(|it| format!("-I{root}{it}")).collect(),
            cmake: Default::default(),
            components: Vec::new(),
            libdir: PathBuf::new(),
            libraries: Vec::new(),
        };
        let flags = compile_flags(&llvm)
            .into_iter()
            .filter(|it| it != "-isystem");
        flags.map(|it| it.replace(&root, "")).collect()
    }

    #[test]
    fn polly_is_looked_into_only_with_its_headers() {
        let polly = "HANDLE_EXTENSION(Polly)";
        let installed = [
            "include/polly/ScopInfo.h",
            "include/polly/Config/config.h",
            "include/polly/isl/ctx.h",
            "include/polly/isl/stdint.h",
        ];
        assert_eq!(
            flags(&["include"], polly, &installed),
            ["include", "include/polly", "-DPASSLENS_POLLY"]
        );
        assert!(flags(&["include"], "", &installed).is_empty());
        assert!(flags(&["include"], polly, &installed[..2]).is_empty());

        let tree = [
            "llvm/include/llvm/Pass.h",
            "polly/include/polly/ScopInfo.h",
            "polly/lib/External/isl/include/isl/ctx.h",
            "out/build/tools/polly/include/polly/Config/config.h",
            "out/build/tools/polly/lib/External/isl/include/isl/stdint.h",
        ];
        assert_eq!(
            flags(&["out/build/include", "llvm/include"], polly, &tree),
            [
                "llvm/include/../../polly/include",
                "out/build/include/../tools/polly/include",
                "llvm/include/../../polly/lib/External/isl/include",
                "out/build/include/../tools/polly/lib/External/isl/include",
                "-DPASSLENS_POLLY",
            ]
        );
    }
}
