//! Fills in a template such as `lit.site.cfg.py.in`, as far as that is possible without CMake.

use std::path::Path;

use regex_lite::{Captures, Regex};

use super::LlvmFeatures;

/// This replaces an unknown variable. It is valid Python inside and outside a string.
pub(super) const UNKNOWN_VARIABLE: &str = "__unknown_cmake_variable__";

pub(super) fn configure(template: &str, folder: &Path, llvm: &LlvmFeatures) -> String {
    let variable = Regex::new(r"@(\w+)@|\$\{(\w+)\}").expect("the pattern is valid");
    let filled = variable.replace_all(template, |found: &Captures| {
        let name = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
        value(name, folder, llvm).unwrap_or_else(|| UNKNOWN_VARIABLE.to_owned())
    });
    filled.into_owned()
}

fn value(name: &str, folder: &Path, llvm: &LlvmFeatures) -> Option<String> {
    match name {
        "CMAKE_CURRENT_SOURCE_DIR" | "CMAKE_CURRENT_LIST_DIR" => folder.to_str().map(str::to_owned),
        "CMAKE_SHARED_LIBRARY_PREFIX" | "CMAKE_SHARED_MODULE_PREFIX" => Some("lib".to_owned()),
        "CMAKE_SHARED_LIBRARY_SUFFIX"
        | "CMAKE_SHARED_MODULE_SUFFIX"
        | "LLVM_PLUGIN_EXT"
        | "LLVM_SHLIBEXT"
        | "SHLIBEXT" => Some(std::env::consts::DLL_SUFFIX.to_owned()),
        "CMAKE_EXECUTABLE_SUFFIX" | "EXEEXT" => Some(String::new()),
        "LLVM_VERSION_MAJOR" => llvm.major.map(|it| it.to_string()),
        _ => None,
    }
}
