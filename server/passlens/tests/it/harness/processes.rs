//! Reads a process's descendants from `/proc`.

use std::fs;

/// Lists the process and its descendants, each before its children.
pub fn process_tree(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task"));
    let lists = (threads.into_iter().flatten().flatten())
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let list = lists.collect::<Vec<_>>().join(" ");
    let children = list.split_whitespace().filter_map(|it| it.parse().ok());
    std::iter::once(process)
        .chain(children.flat_map(process_tree))
        .collect()
}
