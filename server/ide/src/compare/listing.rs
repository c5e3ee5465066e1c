//! Writes each side's changes as a text, so that a diff of the two shows the pipelines side by side.

use std::fmt::Write;

use passlens_protocol::{Outcome, RunId};
use rustc_hash::FxHashMap;

use super::{Divergence, faults_of_one_side, figures};
use crate::demangle;
use crate::wording::{counted, duration};

pub struct Listing {
    pub texts: [String; 2],
    /// The line of each run's change to each function, counted from zero.
    lines: [FxHashMap<(RunId, String), u32>; 2],
}

impl Listing {
    pub fn of(outcomes: [&Outcome; 2]) -> Listing {
        let (figures, faults) = (figures(outcomes), faults_of_one_side(outcomes));
        let mut listing = Listing {
            texts: Default::default(),
            lines: Default::default(),
        };
        for (side, outcome) in outcomes.into_iter().enumerate() {
            let text = &mut listing.texts[side];
            let resized = figures.iter().filter(|(_, it)| {
                it.instructions[0] != it.instructions[1]
                    || it.vectorized_loops[0] != it.vectorized_loops[1]
            });
            let sizes = String::from_iter(resized.map(|(function, it)| {
                let size = counted(it.instructions[side] as usize, "instruction");
                let loops = counted(it.vectorized_loops[side] as usize, "vectorised loop");
                let time = duration(it.nanos[side]);
                format!("  {}: {size}, {loops}, {time}\n", subject(function))
            }));
            let findings = String::from_iter(faults[side].iter().map(|it| format!("  {it}\n")));
            for (heading, lines) in [
                ("Results that differ in size", sizes),
                ("Findings of this side only", findings),
            ] {
                if !lines.is_empty() {
                    _ = writeln!(text, "{heading}\n{lines}");
                }
            }
            *text += "Pass runs that changed something, with a hash of their result\n";
            let changes = outcome.states.iter().filter_map(|it| Some((it.run?, it)));
            for (line, (run, state)) in (text.lines().count() as u32..).zip(changes) {
                let (pass, function) = (&outcome[outcome[run].pass].pass, subject(&state.function));
                _ = writeln!(
                    text,
                    "  {:08x} {pass} on {function}: {}",
                    state.hash >> 32,
                    state.instructions
                );
                listing.lines[side].insert((run, state.function.clone()), line);
            }
        }
        listing
    }

    /// Returns the line of a divergence's run, in the text of that run's side.
    pub fn line_of(&self, divergence: &Divergence) -> u32 {
        let key = (divergence.run, divergence.function.clone());
        self.lines[divergence.side].get(&key).copied().unwrap_or(0)
    }
}

/// Names a function for a person, on one line.
pub fn subject(function: &str) -> String {
    match function {
        "" => "the globals".to_owned(),
        _ => demangle::short(function).replace(char::is_control, " "),
    }
}
