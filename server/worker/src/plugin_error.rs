//! Explains why a plugin does not load, from the error of the dynamic loader or of LLVM.

use std::path::Path;

const REBUILD: &str = "Build it again with the `llvm-config` that `passlens doctor` shows, or \
                       choose its LLVM with `--llvm-config` or the `llvmConfig` setting.";

pub(crate) fn missing_plugin(path: &Path) -> String {
    let (cause, advice) = match path.exists() {
        true => ("is not a file", "Name the library itself."),
        false => ("does not exist", "Build it, or correct its path."),
    };
    format!("The plugin `{}` {cause}\n{advice}", path.display())
}

/// `message` is the error message of the dynamic loader or of LLVM.
pub(crate) fn explain(path: &Path, message: &str) -> String {
    let ((cause, advice), path) = (cause_and_advice(path, message.trim()), path.display());
    format!("passlens cannot load the plugin `{path}`: {cause}\n{advice}")
}

fn cause_and_advice(path: &Path, message: &str) -> (String, &'static str) {
    if let Some((_, library)) = message.split_once("' links to ") {
        let cause = format!("it was built for another LLVM, and links to {library}");
        return (cause, REBUILD);
    }
    if let Some((_, symbol)) = message.split_once("undefined symbol: ") {
        return undefined_symbol(symbol.split("; ").next().unwrap_or(symbol));
    }
    if let Some((before, _)) = message.split_once(": cannot open shared object file") {
        let library = before.rsplit(": ").next().unwrap_or(before);
        if Path::new(library) != path {
            return (
                format!("it needs the library {library}, which was not found"),
                "Add that library's folder to LD_LIBRARY_PATH, or link the plugin with an rpath.",
            );
        }
    }
    let says = |any: &[&str]| any.iter().any(|it| message.contains(it));
    let (cause, advice) = if says(&["Wrong API version", "version `LLVM_"]) {
        let cause = "it was built for another LLVM, whose plugin interface differs";
        (cause, REBUILD)
    } else if says(&["entry point not found"]) {
        (
            "it does not export `llvmGetPassPluginInfo`",
            "A plugin for `-passes=` must define that function as `extern \"C\"`. Passes that \
             `RegisterPass` registers are for the legacy pass manager only.",
        )
    } else if says(&["registered more than once"]) {
        (
            "it registers a flag that exists already",
            "Either it has its own copy of LLVM or of another plugin linked in, which it must \
             not, or the flag needs another name.",
        )
    } else if says(&[
        "invalid ELF header",
        "file too short",
        "wrong ELF class",
        "executable",
    ]) {
        (
            "it is not a shared library for this machine",
            "Link it with `-shared -fPIC`.",
        )
    } else {
        // LLVM and the loader each put the path before their message.
        let own = message.rsplit(&format!("{}: ", path.display())).next();
        let cause = own.unwrap_or(message).trim_end_matches('.');
        return (cause.to_owned(), REBUILD);
    };
    let quoted = message.split("Option '").nth(1);
    let flag = quoted.and_then(|it| it.split('\'').next());
    let flag = flag.map(|it| format!(", `-{it}`")).unwrap_or_default();
    (format!("{cause}{flag}"), advice)
}

/// The symbol is demangled, unless the worker crashed before it could do that.
fn undefined_symbol(symbol: &str) -> (String, &'static str) {
    let is_of_llvm = [
        "llvm::",
        "_ZN4llvm",
        "_ZNK4llvm",
        "_ZTVN4llvm",
        "vtable for llvm::",
        "LLVM",
    ];
    if symbol.contains("ABIBreakingChecks") {
        let cause = "it was built for another LLVM: one of the two has assertions, the other not";
        (cause.to_owned(), REBUILD)
    } else if symbol.starts_with("typeinfo for llvm::") {
        (
            format!("it needs `{symbol}`, and this LLVM was built without RTTI"),
            "Compile it with `-fno-rtti`, as `llvm-config --cxxflags` says.",
        )
    } else if is_of_llvm.iter().any(|it| symbol.starts_with(it)) {
        let cause = "which this LLVM lacks, so it was probably built for another LLVM";
        (format!("it needs `{symbol}`, {cause}"), REBUILD)
    } else {
        (
            format!("it needs `{symbol}`, which neither it nor a loaded library defines"),
            "Define that, link the library that has it, or load that plugin before this one.",
        )
    }
}
