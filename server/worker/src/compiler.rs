//! Chooses the C++ compiler for one LLVM, runs it, and explains its failures.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use crate::programs::{on_path, versions_on_path};
use crate::{LlvmInstall, SUPPORTED, SetupError};

pub(crate) struct Compiler<'a> {
    pub llvm: &'a LlvmInstall,
    /// The command starts with the program and these first arguments.
    words: Vec<OsString>,
}

impl<'a> Compiler<'a> {
    /// Takes `CXX`, else the compiler that built this LLVM, else a suitable one from `PATH`.
    pub fn choose(llvm: &'a LlvmInstall) -> Result<Self, SetupError> {
        let named = env::var("CXX").ok().and_then(|it| shlex::split(&it));
        if let Some(words) = named.filter(|it| !it.is_empty()) {
            let words = words.into_iter().map(Into::into).collect();
            return Ok(Self { llvm, words });
        }
        let original = llvm.cmake.get("CMAKE_CXX_COMPILER").and_then(on_path);
        let program = match original {
            Some(program) => program,
            None if llvm.uses_libcxx() => for_libcxx(llvm)?,
            None => (["c++", "g++"].into_iter().find_map(on_path))
                .or_else(|| clangs(llvm).next())
                .or_else(|| Some(versions_on_path("g++").into_iter().next()?.1))
                .ok_or(SetupError::NoCompiler)?,
        };
        let words = vec![program.into()];
        Ok(Self { llvm, words })
    }

    pub async fn run(
        &self,
        folder: &Path,
        arguments: impl IntoIterator<Item = OsString>,
    ) -> Result<(), SetupError> {
        let mut command = crate::kill_on_parent_exit();
        command.args(&self.words);
        command.args(arguments).current_dir(folder);
        command.env("LC_ALL", "C");
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        tracing::info!("running {:?}", command.as_std());

        let finished = async {
            let mut child = command.spawn()?;
            let _keep_alive = child.stdin.take();
            child.wait_with_output().await
        };
        let log = match finished.await {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) if output.stderr.is_empty() => {
                format!("the compiler failed silently ({})", output.status)
            }
            Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
            Err(error) => error.to_string(),
        };
        tracing::warn!("the compiler failed:\n{log}");
        let no_room = ["No space left on device", "Disk quota exceeded"];
        if let Some(reason) = no_room.into_iter().find(|it| log.contains(it)) {
            return Err(SetupError::unwritable(folder, io::Error::other(reason)));
        }
        let words = self.words.iter().map(|it| it.to_string_lossy());
        Err(SetupError::Build {
            llvm: self.llvm.to_string(),
            compiler: Vec::from_iter(words).join(" "),
            first_error: first_error(&log),
            advice: advice(self.llvm, &log),
        })
    }
}

/// Lists every `clang++`. This LLVM's own is last: in a build tree it may be slow or half built.
fn clangs(llvm: &LlvmInstall) -> impl Iterator<Item = PathBuf> {
    let versioned = versions_on_path("clang++").into_iter().map(|it| it.1);
    (on_path("clang++").into_iter())
        .chain(versioned)
        .chain(llvm.tool("clang++"))
}

/// Finds a `clang++` that has libc++'s headers, which distributions package separately.
fn for_libcxx(llvm: &LlvmInstall) -> Result<PathBuf, SetupError> {
    let has_headers = |clang: &PathBuf| {
        let mut command = Command::new(clang);
        command.args(["-stdlib=libc++", "-E", "-include", "version", "-xc++", "-"]);
        command.output().is_ok_and(|it| it.status.success())
    };
    let clangs = Vec::from_iter(clangs(llvm));
    let suitable = clangs.iter().find(|it| has_headers(it));
    suitable.cloned().ok_or_else(|| {
        let name = clangs.first().and_then(|it| it.file_name()?.to_str());
        let version = name.and_then(|it| it.strip_prefix("clang++"));
        let libraries = format!("libc++{0}-dev libc++abi{0}-dev", version.unwrap_or(""));
        let (problem, packages) = match clangs.first() {
            Some(clang) => (format!("`{}` lacks them", clang.display()), libraries),
            None => ("no clang++ is on PATH".into(), format!("clang {libraries}")),
        };
        SetupError::NoLibcxx {
            llvm: llvm.to_string(),
            problem,
            packages,
        }
    })
}

/// Returns the first error and the lines that explain it, without the warnings before it.
fn first_error(log: &str) -> String {
    let marks = ["error:", "undefined reference", "cannot find -l"];
    let is_error = |line: &&str| marks.iter().any(|it| line.contains(it));
    let start = log.lines().position(|it| is_error(&it)).unwrap_or(0);
    let mut lines = log.lines().skip(start);
    let first = lines.next();
    let details = lines.take_while(|it| !is_error(it)).take(6);
    Vec::from_iter(first.into_iter().chain(details)).join("\n")
}

fn advice(llvm: &LlvmInstall, log: &str) -> Option<String> {
    let install = |what: &str, packages: &str| {
        format!("Install {what} (on Debian or Ubuntu: `apt install {packages}`)")
    };
    let says = |words: &[&str]| words.iter().any(|it| log.contains(it));
    let sanitizers = [
        ("__asan_", "address"),
        ("__hwasan_", "hwaddress"),
        ("__msan_", "memory"),
        ("__tsan_", "thread"),
        ("__ubsan_", "undefined"),
    ];
    let sanitizers = sanitizers.into_iter().filter(|it| log.contains(it.0));
    let sanitizers = Vec::from_iter(sanitizers.map(|it| it.1)).join(",");
    let newest = *SUPPORTED.end();
    Some(if says(&["-lPolly", "error: polly/", "error: 'polly/"]) {
        install("Polly", &format!("libpolly-{}-dev", llvm.major))
    } else if says(&["-lzstd", "find -lz:", "library -lz\n"]) {
        install("zlib and zstd", "libzstd-dev zlib1g-dev")
    } else if says(&["-stdlib=libc++", "-lc++", "'cstddef' file not found"]) && llvm.uses_libcxx() {
        "This LLVM was built against libc++. Set CXX to a clang++ that has libc++, or unset it"
            .into()
    } else if !sanitizers.is_empty() {
        format!(
            "This LLVM was built with sanitizers. Set CXX to the compiler that built it, followed \
             by -fsanitize={sanitizers}"
        )
    } else if llvm.major > newest {
        format!(
            "This LLVM is newer than {newest}, the newest that passlens was tested with. Update \
             passlens, or name another LLVM with --llvm-config or the `passlens.llvmConfig` setting"
        )
    } else {
        return None;
    })
}

#[cfg(test)]
mod tests {
    use super::first_error;

    #[test]
    fn the_first_error_is_shown_whatever_comes_before_and_after() {
        let warnings = "a.cpp:1:1: warning: old\n".repeat(30);
        let first = "b.cpp:2:3: error: no member named 'Probs'\n  BPI.Probs;\n      ^";
        let log = format!("{warnings}{first}\nc.cpp:1:1: error: another\n");
        assert_eq!(first_error(&log), first);

        let undefined = "x.cpp:(.text+0x1): undefined reference to `f()'";
        let log = format!("ld: in function `g':\n{undefined}\ncollect2: error: ld returned 1\n");
        assert_eq!(first_error(&log), undefined);
        assert_eq!(first_error("sh: c++: not found\n"), "sh: c++: not found");
    }
}
