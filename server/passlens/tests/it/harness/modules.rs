//! IR that tests of many subjects need.

use passlens_engine::limits::LARGE_MODULE;

/// This module is valid, and `instcombine` folds its addition away.
pub const FOLDABLE: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n";

/// This module's RUN line has `loop-fusion` break dominance in `@fill_both`.
pub const FUSION: &str = include_str!("../../cases/dom-fusion-exit-phi.ll");

/// This module's RUN line has `instcombine` loop forever on `@drain`.
pub const HANG: &str = include_str!("../../cases/hang-instcombine-freeze-invoke.ll");

/// Puts the line `; RUN: opt ARGUMENTS -S %s` before `ir`.
pub fn with_run_line(arguments: &str, ir: &str) -> String {
    format!("; RUN: opt {arguments} -S %s\n{ir}")
}

/// Pads `ir` so that it counts as a large module, without making it slower to run.
pub fn padded_to_large(ir: &str) -> String {
    format!("{ir}; {}\n", "-".repeat(LARGE_MODULE))
}

pub fn codes(diagnostics: &[serde_json::Value]) -> Vec<&str> {
    let codes = diagnostics.iter().map(|it| it["code"].as_str().unwrap());
    codes.collect()
}
