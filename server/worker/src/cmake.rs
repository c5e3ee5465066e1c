//! Reads the build settings that `llvm-config` leaves out from a build tree's `CMakeCache.txt`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The values of [`VARIABLES`]. An installed LLVM has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CmakeCache(BTreeMap<&'static str, String>);

const VARIABLES: &[&str] = &[
    "CMAKE_CXX_COMPILER",
    "CMAKE_CXX_FLAGS",
    "LLVM_ENABLE_LLD",
    "LLVM_USE_LINKER",
    "LLVM_USE_SANITIZER",
];

/// Flags with these prefixes affect which objects can be linked together.
const ABI_FLAGS: &[&str] = &[
    "--gcc-install-dir=",
    "--gcc-toolchain=",
    "--sysroot=",
    "-D_GLIBCXX_",
    "-D_LIBCPP_",
    "-fno-sanitize",
    "-fsanitize",
];

impl CmakeCache {
    pub fn read(build_folder: &Path) -> CmakeCache {
        let bytes = fs::read(build_folder.join("CMakeCache.txt")).unwrap_or_default();
        CmakeCache::parse(&String::from_utf8_lossy(&bytes))
    }

    pub fn get(&self, variable: &str) -> Option<&str> {
        self.0.get(variable).map(String::as_str)
    }

    /// Returns the flags that both compiling and linking need.
    pub fn abi_flags(&self) -> Vec<String> {
        let sanitizers = self.get("LLVM_USE_SANITIZER").unwrap_or_default();
        let sanitizers = sanitizers.split(';').flat_map(sanitizer_flags);
        let own = self.get("CMAKE_CXX_FLAGS").and_then(shlex::split);
        let own = (own.into_iter().flatten())
            .filter(|flag| ABI_FLAGS.iter().any(|it| flag.starts_with(it)));
        sanitizers.map(|it| it.to_string()).chain(own).collect()
    }

    /// Selects LLVM's linker, since the default is slow on a debug build and cannot read LTO.
    pub fn linker_flag(&self) -> Option<String> {
        let is_true = |it: &str| ["ON", "1", "YES", "TRUE"].contains(&&*it.to_ascii_uppercase());
        let lld = self.get("LLVM_ENABLE_LLD").is_some_and(is_true);
        let linker = self.get("LLVM_USE_LINKER").or(lld.then_some("lld"));
        linker.map(|it| format!("-fuse-ld={it}"))
    }

    fn parse(text: &str) -> CmakeCache {
        let entries = text.lines().filter_map(|line| {
            let (name, rest) = line.split_once(':')?;
            let variable = VARIABLES.iter().find(|it| **it == name)?;
            let value = rest.split_once('=')?.1.trim();
            (!value.is_empty()).then(|| (*variable, value.to_owned()))
        });
        CmakeCache(entries.collect())
    }
}

/// Translates a value of `LLVM_USE_SANITIZER` as LLVM's `HandleLLVMOptions.cmake` does.
fn sanitizer_flags(sanitizer: &str) -> &'static [&'static str] {
    match sanitizer {
        "Address" => &["-fsanitize=address"],
        "DataFlow" => &["-fsanitize=dataflow"],
        "HWAddress" => &["-fsanitize=hwaddress"],
        "Leaks" => &["-fsanitize=leak"],
        "Memory" => &["-fsanitize=memory"],
        "MemoryWithOrigins" => &["-fsanitize=memory", "-fsanitize-memory-track-origins"],
        "Thread" => &["-fsanitize=thread"],
        "Undefined" => &["-fsanitize=undefined", "-fno-sanitize=vptr"],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::CmakeCache;

    #[test]
    fn a_build_gives_its_sanitizers_its_linker_and_the_flags_that_change_the_abi() {
        let cache = CmakeCache::parse(
            "//The compiler: of C++\r\n\
             CMAKE_CXX_COMPILER_AR:FILEPATH=/usr/bin/ar\r\n\
             CMAKE_CXX_COMPILER:STRING=/usr/bin/clang++-22\r\n\
             CMAKE_CXX_FLAGS:STRING=-Werror -D_GLIBCXX_DEBUG \"--sysroot=/a b\"\r\n\
             LLVM_USE_LINKER:STRING=\r\n\
             LLVM_ENABLE_LLD:BOOL=On\r\n\
             LLVM_USE_SANITIZER:STRING=Address;Undefined\r\n",
        );
        assert_eq!(cache.get("CMAKE_CXX_COMPILER"), Some("/usr/bin/clang++-22"));
        assert_eq!(cache.linker_flag().as_deref(), Some("-fuse-ld=lld"));
        assert_eq!(
            cache.abi_flags(),
            [
                "-fsanitize=address",
                "-fsanitize=undefined",
                "-fno-sanitize=vptr",
                "-D_GLIBCXX_DEBUG",
                "--sysroot=/a b"
            ]
        );
        assert_eq!(CmakeCache::parse("").linker_flag(), None);
    }
}
