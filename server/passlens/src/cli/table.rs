//! Lays out rows of text in columns.

/// Aligns the first `labels` columns to the left, and the others, which hold figures, to the right.
pub fn table(rows: &[Vec<String>], labels: usize) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|it| Some(it.get(column)?.chars().count()))
            .max()
    };
    let widths = Vec::from_iter((0..).map_while(width));
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .enumerate()
            .map(|(column, (cell, &width))| {
                let cell = cell.replace(char::is_control, " ");
                match column < labels {
                    true => format!("{cell:<width$}"),
                    false => format!("{cell:>width$}"),
                }
            });
        format!("{}\n", Vec::from_iter(cells).join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// Makes a row of a table from values that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;
