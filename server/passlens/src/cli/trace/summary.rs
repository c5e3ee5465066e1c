//! Words the rankings of `trace --summary`.

use passlens_ide::views::{Cost, Costs};
use passlens_ide::wording::{cut_to, duration};

use crate::cli::table::{row, table};

const MAX_NAME_LENGTH: usize = 70;

pub fn text(costs: &Costs) -> String {
    let share = |it: &Cost| {
        format!(
            "{:.1}%",
            100.0 * it.nanos as f64 / costs.nanos.max(1) as f64
        )
    };
    let name = |it: &Cost| cut_to(&it.label, MAX_NAME_LENGTH);
    let with_growth = |it: &Cost| {
        row![
            name(it),
            duration(it.nanos),
            share(it),
            it.count,
            format!("{:+}", it.growth)
        ]
    };
    let analysis = |it: &Cost| row![name(it), duration(it.nanos), share(it), it.count];
    let recomputed = |it: &Cost| {
        row![
            name(it),
            it.cause.as_deref().unwrap_or_default(),
            duration(it.nanos),
            share(it),
            it.count
        ]
    };
    let section = |head: Vec<String>, labels, rows: Vec<Vec<String>>| match rows.is_empty() {
        true => String::new(),
        false => table(&[vec![head], rows].concat(), labels) + "\n",
    };
    let sizes = costs
        .sizes
        .iter()
        .map(|it| row![cut_to(&it.label, MAX_NAME_LENGTH), it.instructions]);
    [
        section(
            row!["Pass", "Own time", "Share", "Runs", "Instructions"],
            1,
            costs.passes.iter().map(with_growth).collect(),
        ),
        section(
            row!["Analysis", "Own time", "Share", "Computed"],
            1,
            costs.analyses.iter().map(analysis).collect(),
        ),
        section(
            row!["Function", "Time", "Share", "Runs", "Instructions"],
            1,
            costs.functions.iter().map(with_growth).collect(),
        ),
        section(
            row![
                "Recomputed needlessly",
                "Invalidated by",
                "Time",
                "Share",
                "Times"
            ],
            2,
            costs.recomputed.iter().map(recomputed).collect(),
        ),
        section(
            row!["Size of the module", "Instructions"],
            1,
            sizes.collect(),
        ),
        format!(
            "Passes and analyses took {} in all.\n",
            duration(costs.nanos)
        ),
    ]
    .concat()
}
