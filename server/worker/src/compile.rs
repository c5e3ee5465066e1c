//! Compiles the embedded C++ sources and links them against one LLVM.

use std::collections::BTreeSet;
use std::env::consts::ARCH;
use std::ffi::OsString;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use futures::{StreamExt, TryStreamExt, stream};

use crate::compiler::Compiler;
use crate::{FileStamp, FileStamps, LlvmInstall, SetupError, polly};

pub(crate) const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// If headers keep changing during a compilation, passlens gives up after this many attempts.
const MAX_ATTEMPTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Linkage {
    /// The worker is linked as LLVM's own tools are.
    Native,
    Standalone,
}

#[derive(Hash)]
pub(crate) struct TranslationUnit {
    source: PathBuf,
    pub object: &'static str,
    flags: Vec<String>,
}

/// Lists the units, with the slowest to compile first.
pub(crate) fn units(llvm: &LlvmInstall) -> Vec<TranslationUnit> {
    let unit = |source: &Path, object, own_flags: &[&str]| TranslationUnit {
        source: source.to_owned(),
        object,
        flags: (compile_flags(llvm).into_iter())
            .chain(own_flags.iter().map(|it| it.to_string()))
            .collect(),
    };
    let private = ["-fno-access-control", "-include", "cpp/TraceUnity.cpp"];
    let mut units = vec![
        unit(Path::new("cpp/compat/Unity.cpp"), "compat.o", &private),
        // Little of a job's time is spent in the driver.
        unit(Path::new("cpp/Unity.cpp"), "worker.o", &["-Og"]),
        unit(Path::new("cpp/refinement/Unity.cpp"), "refinement.o", &[]),
    ];
    units.extend(file_check_source(llvm).map(|it| unit(&it, "filecheck.o", &[])));
    units
}

/// Compiles each unit into `folder`, and returns the stamps of the headers that were read.
pub(crate) async fn compile(
    compiler: &Compiler<'_>,
    folder: &Path,
) -> Result<FileStamps, SetupError> {
    let unwritable = |error| SetupError::unwritable(folder, error);
    let units = units(compiler.llvm);
    let mut before = FileStamps::default();
    let mut attempts = 0;
    loop {
        for (name, content) in SOURCES {
            let path = folder.join("cpp").join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, content))
                .map_err(unwritable)?;
        }
        // The start time is read from a file, so it comes from the clock that dates the headers.
        let started = FileStamp::last_touched(&folder.join("cpp/Unity.cpp"));
        // With more compilers than cores, the slowest unit would end later.
        let compiling = Vec::from_iter(units.iter().map(|it| compile_unit(compiler, folder, it)));
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let compiling = stream::iter(compiling).buffer_unordered(cores);
        let headers: Vec<_> = compiling.try_collect().await?;
        let after = FileStamps::of(BTreeSet::from_iter(headers.into_iter().flatten()));

        // The compiler may have read either version of a header that changed meanwhile. One that
        // is dated in the future, by a file server's clock, is cleared by the second attempt.
        let changed = after.paths().find(|header| {
            let is_older = FileStamp::last_touched(header).is_some_and(|it| Some(it) < started);
            !is_older && !before.has_current(header)
        });
        attempts += 1;
        match changed {
            None => return Ok(after),
            Some(header) if attempts == MAX_ATTEMPTS => {
                return Err(SetupError::HeaderChanging(header.to_owned()));
            }
            Some(header) => tracing::info!("{} changed during the compilation", header.display()),
        }
        before = after;
    }
}

pub(crate) async fn link(
    compiler: &Compiler<'_>,
    folder: &Path,
    output: &Path,
    linkage: Linkage,
) -> Result<(), SetupError> {
    let objects = units(compiler.llvm).into_iter().map(|it| it.object.into());
    let flags = link_flags(compiler.llvm, linkage)?;
    let arguments = objects.chain(flags).chain(["-o".into(), output.into()]);
    compiler.run(folder, Vec::from_iter(arguments)).await
}

pub(crate) fn link_flags(
    llvm: &LlvmInstall,
    linkage: Linkage,
) -> Result<Vec<OsString>, SetupError> {
    let standalone = linkage == Linkage::Standalone;
    let mut libraries = llvm.link_flags(standalone)?;
    // No pass uses these, and their development packages are seldom installed.
    libraries.retain(|it| !["xml2", "z3"].iter().any(|name| is_library(it, name)));

    // Plugins resolve their symbols against the executable.
    let mut arguments: Vec<OsString> = vec!["-rdynamic".into()];
    if standalone || !llvm.shared || llvm.libraries.len() > 1 {
        arguments.extend(polly::libraries(llvm).iter().map(Into::into));
    }
    arguments.extend(libraries.into_iter().map(Into::into));
    let inherited = llvm.cxxflags.iter().filter(|it| {
        it.starts_with("-stdlib=") || it.starts_with("-fsanitize") || it.starts_with("--sysroot")
    });
    arguments.extend(inherited.map(Into::into));
    arguments.extend(llvm.cmake.abi_flags().into_iter().map(Into::into));
    arguments.extend(llvm.cmake.linker_flag().map(Into::into));
    // Symbols are bound once at the start, and not again in every fork.
    arguments.extend(["-Wl,-z,now", "-pthread", "-ldl"].map(Into::into));
    if standalone {
        arguments.extend(["-s", "-Wl,--gc-sections"].map(Into::into));
    } else {
        for folder in std::iter::once(llvm.libdir.clone()).chain(own_libcxx(llvm)) {
            arguments.extend(["-L".into(), folder.clone().into()]);
            arguments.extend(["-Xlinker", "-rpath", "-Xlinker"].map(Into::into));
            arguments.push(folder.into());
        }
    }
    Ok(arguments)
}

fn compile_flags(llvm: &LlvmInstall) -> Vec<String> {
    let mut flags = Vec::new();
    for flag in &llvm.cxxflags {
        match flag.strip_prefix("-I") {
            Some(folder) => flags.extend(["-isystem".to_owned(), folder.to_owned()]),
            None => flags.push(flag.clone()),
        }
    }
    flags.extend(llvm.cmake.abi_flags());
    flags.extend(polly::compile_flags(llvm));
    if llvm.lacks_file_check() && file_check_source(llvm).is_none() {
        flags.push("-DPASSLENS_NO_FILECHECK".to_owned());
    }
    flags.extend((llvm.lacks_mir_parser()).then(|| "-DPASSLENS_NO_MIRPARSER".to_owned()));
    flags.extend(["-O1", "-pipe"].map(String::from));
    // Some of LLVM's inline code and class layouts depend on it, and `llvm-config` leaves it out.
    flags.extend((!llvm.assertions).then(|| "-DNDEBUG".to_owned()));
    flags
}

/// Compiles one unit, and returns the LLVM and system headers that the compiler read.
async fn compile_unit(
    compiler: &Compiler<'_>,
    folder: &Path,
    unit: &TranslationUnit,
) -> Result<Vec<PathBuf>, SetupError> {
    let rule = Path::new(unit.object).with_extension("d");
    let mut arguments: Vec<OsString> = unit.flags.iter().map(Into::into).collect();
    arguments.extend(["-Icpp", "-MD", "-MF"].map(Into::into));
    arguments.extend([rule.clone().into(), "-c".into(), unit.source.clone().into()]);
    arguments.extend(["-o", unit.object].map(Into::into));
    compiler.run(folder, arguments).await?;

    let rule = fs::read_to_string(folder.join(rule));
    let rule = rule.map_err(|error| SetupError::unwritable(folder, error))?;
    Ok(prerequisites(&rule).filter(|it| it.is_absolute()).collect())
}

/// Splits a make rule into paths. Unlike in a shell, a quote is an ordinary character there.
fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> {
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0");
    let unescape = |word: &str| (word.replace('\0', " ").replace("\\#", "#")).replace("$$", "$");
    let words = Vec::from_iter(rule.split_ascii_whitespace().map(unescape));
    words.into_iter().map(PathBuf::from)
}

/// Finds FileCheck's source in a build tree that lacks its library, which `opt` does not need.
fn file_check_source(llvm: &LlvmInstall) -> Option<PathBuf> {
    let sources = (llvm.include_folders()).map(|it| it.join("../lib/FileCheck/FileCheck.cpp"));
    sources
        .filter(|_| llvm.lacks_file_check())
        .find(|it| it.exists())
}

/// Finds the folder of the libc++ that came with this LLVM, since the system's may be too old.
fn own_libcxx(llvm: &LlvmInstall) -> Option<PathBuf> {
    let entries = fs::read_dir(&llvm.libdir).ok();
    let entries = entries.filter(|_| llvm.uses_libcxx())?.flatten();
    entries
        .filter(|it| it.file_name().to_string_lossy().starts_with(ARCH))
        .map(|it| it.path())
        .filter(|it| it.join("libc++.so").exists() || it.join("libc++.a").exists())
        .min()
}

/// Returns whether a linker argument is `-lNAME` or the path of `libNAME`.
fn is_library(argument: &str, name: &str) -> bool {
    let file = argument.rsplit('/').next().unwrap_or_default();
    argument == format!("-l{name}") || file.starts_with(&format!("lib{name}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_known_whatever_characters_its_path_has() {
        let rule = "worker.o: /my\\ llvm/A.h \\\n /o'neil/\\#1/$$B.h\n";
        assert_eq!(
            Vec::from_iter(prerequisites(rule)),
            ["worker.o:", "/my llvm/A.h", "/o'neil/#1/$B.h"].map(PathBuf::from)
        );
    }

    #[test]
    fn a_folder_is_not_taken_for_the_library_in_its_name() {
        assert!(is_library("-lz3", "z3") && is_library("/usr/lib/libz3.so", "z3"));
        assert!(!is_library("-L/home/z3/llvm/lib", "z3"));
    }
}
