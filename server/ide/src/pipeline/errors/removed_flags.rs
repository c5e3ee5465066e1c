//! Knows the flags that only older versions of `opt` had, and what replaces them.

use crate::pipeline::registry::Registry;

pub(super) struct RemovedFlag {
    /// This says what the flag did, and what to do now.
    pub advice: &'static str,
    /// Whether the command means the same without it, once its passes are in `-passes=`.
    pub can_be_removed: bool,
}

pub(super) fn removed(name: &str) -> Option<RemovedFlag> {
    let (advice, can_be_removed) = match name {
        "analyze" => (
            "It printed the analyses of the legacy pass manager. Now a pass such as \
             `print<loops>` prints an analysis, to standard error.",
            true,
        ),
        "enable-new-pm" => (
            "It chose between the legacy pass manager and the new one, which `opt` now always \
             uses for `-passes=`.",
            true,
        ),
        "q" | "quiet" => ("It left out the headings of `-analyze`.", true),
        "opaque-pointers" | "force-opaque-pointers" => ("All pointers are now opaque.", true),
        "enable-mssa-loop-dependency" => (
            "Loop passes now get MemorySSA from the adaptor `loop-mssa(…)`.",
            true,
        ),
        "experimental-debuginfo-iterators"
        | "try-experimental-debuginfo-iterators"
        | "preserve-input-debuginfo-format"
        | "write-experimental-debuginfo"
        | "write-experimental-debuginfo-iterators-to-bitcode" => (
            "Debug info is now always held and written as debug records.",
            true,
        ),
        "std-compile-opts" => ("Write `-O3`.", false),
        "std-link-opts" => ("Write `-passes='lto<O3>'`.", false),
        "disable-inlining" | "disable-opt" => (
            "It left passes out of a default pipeline. Now list the passes that you want.",
            false,
        ),
        _ => return None,
    };
    Some(RemovedFlag {
        advice,
        can_be_removed,
    })
}

/// Returns the pass that prints what `-analyze -FLAG` printed.
pub(super) fn printer_for(flag: &str, registry: &Registry) -> Option<String> {
    let analysis = match flag {
        "basiccg" => "callgraph",
        "delinearize" => "delinearization",
        "divergence" => "uniformity",
        "loop-accesses" => "access-info",
        same => same,
    };
    let printers = [format!("print<{analysis}>"), format!("print-{analysis}")];
    let mut printers = printers.into_iter();
    printers.find(|it| registry.passes(it).next().is_some())
}
