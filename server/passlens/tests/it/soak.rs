//! Tests that many edits leak no memory, file descriptors or processes.

use crate::harness::modules::{FOLDABLE, padded_to_large, with_run_line};
use crate::harness::processes::process_tree;
use crate::harness::{Editor, Project};

const FILES: usize = 50;

/// The footprint is sampled after this many of the last bursts of edits.
const SAMPLES: usize = 10;

/// The first sample may lack this many processes, such as spare forks that are not made yet.
const SPARE_PROCESSES: usize = 6;

/// One fork accounts for fewer descriptors than this, counting those in its parent and the server.
const DESCRIPTORS_PER_FORK: usize = 20;

#[derive(Debug)]
struct Footprint {
    kib: u64,
    descriptors: usize,
    processes: usize,
}

impl Footprint {
    fn of(editor: &Editor) -> Footprint {
        let all = process_tree(editor.connection.process.id());
        let open = |id| std::fs::read_dir(format!("/proc/{id}/fd")).map_or(0, Iterator::count);
        Footprint {
            // Only the server and the first worker count. All others are forks of that worker, and
            // come and go.
            kib: all[..2].iter().filter_map(|&it| resident_kib(it)).sum(),
            descriptors: all.iter().map(open).sum(),
            processes: all.len(),
        }
    }
}

fn name(file: usize) -> String {
    format!("{file}.ll")
}

/// Types bursts of five edits, and waits for the diagnostics of each burst. Some files are
/// reopened.
fn type_in(editor: &mut Editor, edits: std::ops::Range<usize>) {
    for edit in edits {
        let name = name(edit / 5 % FILES);
        editor.replace(&name, "%x, ", &format!("%x, {edit} ; "));
        if edit % 5 == 4 {
            assert_eq!(editor.rendered_diagnostics(&name), "");
            editor.drain("textDocument/publishDiagnostics");
        }
        if edit % 35 == 4 {
            let text = editor.text(&name).to_owned();
            editor.close(&name);
            editor.open(&name, &text);
        }
    }
}

fn soak(edits: usize) {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let ir = format!("{FOLDABLE}define void @g() {{ ret void }}\n");
    let ir = with_run_line("-passes='function(instcombine),globaldce'", &ir);
    for file in 0..FILES {
        let text = if file % 5 == 0 {
            padded_to_large(&ir)
        } else {
            ir.clone()
        };
        editor.open(&name(file), &text);
    }
    // The caches fill in the first half.
    type_in(&mut editor, 0..edits / 2);
    let warm = Footprint::of(&editor);
    let sampled = edits - 5 * SAMPLES;
    type_in(&mut editor, edits / 2..sampled);
    // A sample may count processes of cancelled jobs that are still exiting. A leak shows in all.
    let samples = Vec::from_iter((sampled..edits).step_by(5).map(|first| {
        type_in(&mut editor, first..first + 5);
        Footprint::of(&editor)
    }));
    let is_flat = |it: &Footprint| {
        it.processes <= warm.processes + SPARE_PROCESSES
            && it.descriptors <= warm.descriptors + SPARE_PROCESSES * DESCRIPTORS_PER_FORK
    };
    assert!(samples.iter().any(is_flat), "{warm:?} became {samples:#?}");
    let kib = samples[SAMPLES - 1].kib;
    assert!(kib <= warm.kib + warm.kib / 10, "{warm:?} became {kib} KiB");
}

#[test]
fn a_thousand_edits_hold_the_footprint_flat() {
    soak(1_000);
}

#[test]
#[ignore = "takes a minute or more"]
fn ten_thousand_edits_hold_the_footprint_flat() {
    soak(10_000);
}

/// Returns a process's resident memory in KiB, shared or not, or `None` once it has ended.
fn resident_kib(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:"))?;
    line.trim_end_matches("kB").trim().parse().ok()
}
