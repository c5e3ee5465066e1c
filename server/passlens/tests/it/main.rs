//! End-to-end tests: the real binary, the real worker and the real LLVM, with `opt` as the oracle.
//!
//! They are one binary, so that it is linked once. Each module tests one feature.

mod assertions;
mod audits;
mod bisect;
mod cases;
mod changes;
mod check_lines;
mod commands;
mod debug;
mod edits_once;
mod encodings;
mod exactness;
mod faults;
mod harness;
mod incremental;
mod inputs;
mod inspect;
mod ir_diagnostics;
mod ir_edits;
mod large_inputs;
mod lenses;
mod limits;
mod lit_suites;
mod llc;
mod llc_editor;
mod llc_tools;
mod manual;
mod mir;
mod miscompiles;
mod neovim;
mod pipelines;
mod plugins;
mod polly;
mod protocol;
mod reduce;
mod run_diagnostics;
mod run_hovers;
mod samples;
mod settings;
mod several_llvms;
mod soak;
mod trust;
mod versions;
mod views;
mod worker_cache;
