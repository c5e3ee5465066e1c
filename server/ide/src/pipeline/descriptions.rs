//! Looks up the one-sentence description of a pass or an analysis. Which passes and analyses exist
//! is always asked of the LLVM in use.

pub fn describe_pass(name: &str) -> Option<&'static str> {
    find(include_str!("descriptions/passes.txt"), name)
}

pub fn describe_analysis(name: &str) -> Option<&'static str> {
    find(include_str!("descriptions/analyses.txt"), name)
}

/// A line of `table` is a name, a colon and the sentence.
fn find(table: &'static str, name: &str) -> Option<&'static str> {
    table
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}
