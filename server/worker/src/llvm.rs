//! Asks `llvm-config` about one installation or build tree of LLVM.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::SetupError;
use crate::cmake::CmakeCache;
use crate::programs::{is_executable, on_path, path_folders, versions_on_path};
use crate::versions::OLDEST;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LlvmInstall {
    pub config: PathBuf,
    /// The version reads like `22.1.8` or `23.0.0git`.
    pub version: String,
    pub major: u32,
    pub bindir: PathBuf,
    pub assertions: bool,
    pub shared: bool,
    pub cxxflags: Vec<String>,
    pub(crate) cmake: CmakeCache,
    /// A partly built tree links only these components. The list is empty for a complete LLVM.
    pub(crate) components: Vec<String>,
    pub(crate) libdir: PathBuf,
    pub(crate) libraries: Vec<PathBuf>,
}

impl LlvmInstall {
    /// Runs `config`, a path or a name on `PATH`, and checks that its LLVM can build a worker.
    pub fn query(config: &Path) -> Result<LlvmInstall, SetupError> {
        let config = match config.parent() {
            Some(folder) if folder.as_os_str().is_empty() => {
                on_path(config).ok_or_else(|| SetupError::NotLlvmConfig {
                    path: config.to_owned(),
                    reason: "there is no such program on PATH".to_owned(),
                })?
            }
            _ => std::path::absolute(config).unwrap_or_else(|_| config.to_owned()),
        };
        let unusable = |reason: String| SetupError::NotLlvmConfig {
            path: config.clone(),
            reason,
        };

        // A complete LLVM answers everything at once. In a partly built tree `--libfiles` fails.
        let answer =
            |last: &[&str]| run_config(&config, &[QUERY_FLAGS, last].concat()).map_err(unusable);
        let (answer, failure) = match answer(&["--libfiles"])? {
            (_, Some(_)) => answer(&["--targets-built", "--components"])?,
            complete => complete,
        };
        let lines: Vec<&str> = answer.lines().map(str::trim).collect();
        let version = lines.first().copied().unwrap_or_default().to_owned();
        let Some(major) = version.split('.').next().and_then(|it| it.parse().ok()) else {
            let reason = failure.unwrap_or_else(|| "it does not print a version".into());
            return Err(unusable(reason));
        };
        if major < OLDEST {
            let path = config;
            return Err(SetupError::TooOld { path, version });
        }
        let incomplete = |reason: String| SetupError::Incomplete {
            major,
            missing: format!("its libraries ({reason})"),
        };
        let (None, [_, bindir, root, libdir, assertions, cxxflags, rest @ ..]) =
            (&failure, &lines[..])
        else {
            return Err(incomplete(failure.unwrap_or_default()));
        };
        let (components, libraries) = match rest {
            [targets, known] => built_libraries(&config, targets, known).map_err(incomplete)?,
            [libraries] => (Vec::new(), words(libraries)),
            _ => return Err(incomplete("llvm-config lists none".to_owned())),
        };

        let llvm = LlvmInstall {
            config,
            version,
            major,
            bindir: bindir.into(),
            assertions: *assertions == "ON",
            shared: !libraries.iter().any(|it| it.ends_with(".a")),
            cxxflags: words(cxxflags),
            cmake: CmakeCache::read(Path::new(root)),
            components,
            libdir: libdir.into(),
            libraries: libraries.into_iter().map(Into::into).collect(),
        };
        let header = llvm.header("llvm/Passes/PassBuilder.h");
        let missing = "its C++ headers".into();
        (header.map(|_| llvm)).ok_or(SetupError::Incomplete { major, missing })
    }

    /// Returns every usable LLVM on `PATH`, newest first.
    pub fn all_on_path() -> Vec<LlvmInstall> {
        let mut found: Vec<LlvmInstall> = configs_on_path()
            .filter_map(|(_, config)| LlvmInstall::query(&config).ok())
            .collect();
        found.sort_by_key(|it| (std::cmp::Reverse(it.major), it.bindir.clone()));
        found.dedup_by_key(|it| it.bindir.clone());
        found
    }

    /// Finds one of this LLVM's programs, such as `llvm-reduce`.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        Some(self.bindir.join(name)).filter(|it| is_executable(it))
    }

    pub(crate) fn newest_on_path() -> Result<LlvmInstall, SetupError> {
        let mut best: Option<LlvmInstall> = None;
        let mut error = SetupError::NotFound { others: None };
        for (named, config) in configs_on_path() {
            // Each query slows every start, so a name that promises no newer version is skipped.
            let newest = best.as_ref().map_or(0, |it| it.major);
            if named.is_some_and(|major| major <= newest) {
                continue;
            }
            match LlvmInstall::query(&config) {
                Ok(llvm) => {
                    best = best.filter(|it| it.major >= llvm.major).or(Some(llvm));
                }
                _ if !matches!(error, SetupError::NotFound { .. }) => {}
                Err(SetupError::TooOld { version, .. }) => {
                    let others = Some(format!("LLVM {version}"));
                    error = SetupError::NotFound { others };
                }
                Err(other) => error = other,
            }
        }
        best.ok_or(error)
    }

    pub(crate) fn include_folders(&self) -> impl Iterator<Item = &Path> {
        let folders = self.cxxflags.iter().filter_map(|it| it.strip_prefix("-I"));
        folders.map(Path::new)
    }

    pub(crate) fn header(&self, name: &str) -> Option<PathBuf> {
        self.include_folders()
            .map(|folder| folder.join(name))
            .find(|it| it.exists())
    }

    pub(crate) fn uses_libcxx(&self) -> bool {
        self.cxxflags.iter().any(|it| it == "-stdlib=libc++")
    }

    /// Returns whether FileCheck's library has not been built.
    pub(crate) fn lacks_file_check(&self) -> bool {
        self.lacks(FILE_CHECK)
    }

    /// Returns whether the library that reads MIR has not been built.
    pub(crate) fn lacks_mir_parser(&self) -> bool {
        self.lacks(MIR_PARSER)
    }

    fn lacks(&self, component: &str) -> bool {
        !self.components.is_empty() && !self.components.iter().any(|it| it == component)
    }

    /// Returns the linker flags for LLVM's libraries and the system libraries that they need.
    pub(crate) fn link_flags(&self, statically: bool) -> Result<Vec<String>, SetupError> {
        let mut flags = vec!["--ldflags", "--libs", "--system-libs"];
        flags.extend(statically.then_some("--link-static"));
        flags.extend(self.components.iter().map(String::as_str));
        query_words(&self.config, &flags).map_err(|reason| SetupError::Incomplete {
            major: self.major,
            missing: format!("its libraries ({reason})"),
        })
    }
}

impl fmt::Display for LlvmInstall {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "LLVM {} (`{}`)", self.version, self.config.display())
    }
}

/// `--shared-mode` cannot be in this list, since `llvm-config` exits after answering it.
const QUERY_FLAGS: &[&str] = &[
    "--version",
    "--bindir",
    "--obj-root",
    "--libdir",
    "--assertion-mode",
    "--cxxflags",
];

/// `llvm/tools/opt/CMakeLists.txt` links these components, apart from the targets.
const COMPONENTS_OF_OPT: &str = "aggressiveinstcombine analysis asmparser bitwriter cfguard \
    codegen core coroutines extensions instcombine instrumentation ipo irprinter irreader mc \
    objcarcopts passes plugins remarks scalaropts support target targetparser transformutils \
    vectorize";

const FILE_CHECK: &str = "filecheck";
const MIR_PARSER: &str = "mirparser";

/// Returns the components of `opt`, plus FileCheck and the MIR parser if they were built, and their
/// library files.
fn built_libraries(
    config: &Path,
    targets: &str,
    known: &str,
) -> Result<(Vec<String>, Vec<String>), String> {
    // The component `all-targets` also has the disassemblers, which `opt` does not need.
    let of_targets = targets.split_whitespace().flat_map(|target| {
        ["codegen", "asmparser", "desc", "info"].map(|part| target.to_lowercase() + part)
    });
    let mut components: Vec<String> = (COMPONENTS_OF_OPT.split_whitespace().map(String::from))
        .chain(of_targets)
        .filter(|wanted| known.split_whitespace().any(|it| it == wanted))
        .collect();
    for optional in [FILE_CHECK, MIR_PARSER] {
        if query_words(config, &["--libfiles", optional]).is_ok() {
            components.push(optional.to_owned());
        }
    }
    let flags = std::iter::once("--libfiles").chain(components.iter().map(String::as_str));
    let libraries = query_words(config, &Vec::from_iter(flags))?;
    Ok((components, libraries))
}

/// Lists each `llvm-config` with the version in its name. Plain names are first, and win a tie.
fn configs_on_path() -> impl Iterator<Item = (Option<u32>, PathBuf)> {
    let mut plain = Vec::from_iter(path_folders().iter().map(|it| it.join("llvm-config")));
    // Many systems have both /bin and /usr/bin on PATH, and one is a link to the other.
    let mut seen = HashSet::new();
    plain.retain(|it| is_executable(it) && seen.insert(it.canonicalize().ok()));
    let versioned = versions_on_path("llvm-config").into_iter();
    (plain.into_iter().map(|config| (None, config)))
        .chain(versioned.map(|(major, config)| (Some(major), config)))
}

fn query_words(config: &Path, flags: &[&str]) -> Result<Vec<String>, String> {
    match run_config(config, flags)? {
        (answer, None) => Ok(words(&answer)),
        (_, Some(failure)) => Err(failure),
    }
}

/// Returns the standard output of `llvm-config`, and its error message if it failed.
fn run_config(config: &Path, flags: &[&str]) -> Result<(String, Option<String>), String> {
    let output = Command::new(config)
        .args(flags)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
            _ if config.is_dir() => "it is a folder".to_owned(),
            _ => error.to_string(),
        })?;
    let failure = (!output.status.success()).then(|| {
        let printed = String::from_utf8_lossy(&output.stderr);
        let line = printed.lines().find(|it| it.contains("missing"));
        let line = line.or(printed.lines().next());
        line.map_or_else(|| output.status.to_string(), str::to_owned)
    });
    Ok((String::from_utf8_lossy(&output.stdout).into(), failure))
}

/// Splits flags. `llvm-config` does not quote paths, so a word that can start neither a flag nor
/// a path is the rest of a path with a space in it.
fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match words.last_mut() {
            Some(last) if last.contains('/') && !word.starts_with(['-', '/']) => {
                last.push(' ');
                last.push_str(word);
            }
            _ => words.push(word.to_owned()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_space_in_a_path_does_not_end_it() {
        assert_eq!(
            super::words("-I/my llvm/include  -std=c++17 /a b/x.a /c.a\n"),
            ["-I/my llvm/include", "-std=c++17", "/a b/x.a", "/c.a"]
        );
    }
}
