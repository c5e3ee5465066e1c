//! Words the result of `compare`, for each file and for all of them.

use std::collections::BTreeMap;

use passlens_ide::compare::{Figures, subject};
use passlens_ide::wording::{counted, cut_to, duration, listed};
use serde_json::{Value, json};

use super::file::{Difference, FileComparison, SIDES, Verdict};
use crate::cli::table::{row, table};

/// Among several files, each shows this many lines of its diff.
const MAX_DIFF_LINES: usize = 40;
const MAX_FUNCTIONS: usize = 40;
const MAX_NAME_LENGTH: usize = 60;

pub fn json(file: &FileComparison, has_functions: bool) -> Value {
    let mut object = json!({"file": file.path.to_string_lossy()});
    match &file.verdict {
        Verdict::NotCompared(why) => {
            return json!({"file": object["file"], "same": null, "skipped": why});
        }
        Verdict::Same => object["same"] = true.into(),
        Verdict::Differs(Difference {
            line,
            pass,
            unit,
            function,
            failure,
            ..
        }) => {
            object = json!({"file": object["file"], "same": false, "pass": pass, "unit": unit, "function": function, "line": line, "failure": failure});
        }
    }
    object["total"] = json!(file.total());
    object["findings"] = json!({SIDES[0]: file.own_findings[0], SIDES[1]: file.own_findings[1]});
    if has_functions {
        object["functions"] = json!(BTreeMap::from_iter(
            file.functions.iter().filter(|it| !it.0.is_empty())
        ));
    }
    object
}

/// Among several files, one that is the same prints nothing.
pub fn human(file: &FileComparison, is_alone: bool) -> String {
    let name = file.path.display();
    let mut text = match &file.verdict {
        Verdict::NotCompared(why) if is_alone => return format!("{name} is not compared: {why}\n"),
        Verdict::Same if is_alone => format!("{name}: both sides give the same result\n"),
        Verdict::Differs(difference) => format!(
            "{name}:{}: {}",
            difference.line,
            describe(difference, is_alone)
        ),
        _ => return String::new(),
    };
    if is_alone {
        text += &functions(file);
        text += &findings(&file.own_findings);
    }
    text.replace(|it: char| it.is_control() && it != '\n' && it != '\t', " ")
}

fn describe(difference: &Difference, is_whole: bool) -> String {
    let headline = match (&difference.failure, &difference.pass, &difference.function) {
        (Some(failure), ..) => failure.lines().next().unwrap_or_default().to_owned(),
        (None, Some(pass), Some(function)) => format!(
            "the first run whose result differs is `{pass}` on {}",
            subject(function)
        ),
        (None, Some(pass), None) => format!("the first run whose result differs is `{pass}`"),
        (None, None, _) => "the results differ, although no pass changed anything".to_owned(),
    };
    let lines = Vec::from_iter(difference.diff.iter().flat_map(|it| it.lines()));
    let shown = if is_whole {
        lines.len()
    } else {
        lines.len().min(MAX_DIFF_LINES)
    };
    let rest = (shown < lines.len()).then(|| {
        format!(
            "… and {}. Compare this file alone to see them.",
            counted(lines.len() - shown, "more line")
        )
    });
    let all = [headline.as_str()]
        .into_iter()
        .chain(lines[..shown].iter().copied())
        .chain(rest.as_deref());
    String::from_iter(all.map(|it| format!("{it}\n"))) + "\n"
}

/// The functions whose size changed most come first.
fn functions(file: &FileComparison) -> String {
    let mut functions = Vec::from_iter(
        file.functions
            .iter()
            .filter(|it| it.1.instructions != [0, 0]),
    );
    if functions.is_empty() {
        return String::new();
    }
    functions.sort_by_key(|it| {
        std::cmp::Reverse((
            it.1.vectorized_loops[0] != it.1.vectorized_loops[1],
            growth(it.1).abs(),
        ))
    });
    let cells = |name: String, it: &Figures| {
        let both = |[base, against]: [String; 2]| format!("{base} → {against}");
        row![
            name,
            both(it.instructions.map(|it| it.to_string())),
            both(it.vectorized_loops.map(|it| it.to_string())),
            both(it.nanos.map(duration))
        ]
    };
    let mut rows = vec![row!["Function", "Instructions", "Vectorised loops", "Time"]];
    rows.extend(
        functions
            .iter()
            .take(MAX_FUNCTIONS)
            .map(|(name, it)| cells(cut_to(&subject(name), MAX_NAME_LENGTH), it)),
    );
    rows.push(cells(
        format!("All {}", counted(functions.len(), "function")),
        &file.total(),
    ));
    table(&rows, 1)
}

fn findings(own: &[Vec<String>; 2]) -> String {
    let sides = SIDES.iter().zip(own).filter(|it| !it.1.is_empty());
    let list = |(side, found): (&&str, &Vec<String>)| {
        format!(
            "\nFindings of the side `{side}` only:\n  {}\n",
            found.join("\n  ")
        )
    };
    sides.map(list).collect()
}

fn growth(figures: &Figures) -> i64 {
    figures.instructions[1] - figures.instructions[0]
}

#[derive(Default)]
pub struct FolderSummary {
    same: usize,
    not_compared: usize,
    by_pass: BTreeMap<String, ChangedFiles>,
    own_findings: [Vec<String>; 2],
}

#[derive(Default)]
struct ChangedFiles {
    names: Vec<String>,
    total: Figures,
}

impl FolderSummary {
    pub fn add(&mut self, file: FileComparison) {
        let name = file.path.display();
        for (all, found) in self.own_findings.iter_mut().zip(&file.own_findings) {
            all.extend(
                found
                    .iter()
                    .map(|it| format!("{name}: {it}").replace(char::is_control, " ")),
            );
        }
        match &file.verdict {
            Verdict::Same => self.same += 1,
            Verdict::NotCompared(_) => self.not_compared += 1,
            Verdict::Differs(difference) => {
                let none = if difference.failure.is_some() {
                    "(one side does not run)"
                } else {
                    "(none)"
                };
                let changed = self
                    .by_pass
                    .entry(difference.pass.as_deref().unwrap_or(none).to_owned())
                    .or_default();
                changed.names.push(
                    file.path
                        .file_name()
                        .unwrap_or_default()
                        .display()
                        .to_string(),
                );
                changed.total += file.total();
            }
        }
    }

    pub fn has_compared(&self) -> bool {
        self.same > 0 || !self.by_pass.is_empty()
    }

    pub fn text(&self) -> String {
        let mut passes = Vec::from_iter(&self.by_pass);
        passes.sort_by_key(|it| std::cmp::Reverse(it.1.names.len()));
        let mut rows = vec![row![
            "First differing pass",
            "Files",
            "Count",
            "Instructions",
            "Time"
        ]];
        rows.extend(passes.iter().map(|(pass, ChangedFiles { names, total })| {
            let time = match total.nanos {
                [0, _] => "-".to_owned(),
                [base, against] => format!("{:+.0}%", 100.0 * (against as f64 / base as f64 - 1.0)),
            };
            row![
                pass,
                listed(names, 2),
                names.len(),
                format!("{:+}", growth(total)),
                time
            ]
        }));
        let changed: usize = self.by_pass.values().map(|it| it.names.len()).sum();
        let table = if changed > 0 {
            table(&rows, 2)
        } else {
            String::new()
        };
        format!(
            "{table}{}\n{} changed, {} did not, and {} could not be compared.\n",
            findings(&self.own_findings),
            counted(changed, "file"),
            self.same,
            self.not_compared
        )
    }
}
