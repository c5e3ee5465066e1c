//! Provides the timeline's style sheets and scripts to `passlens trace --format html`.
//!
//! This is a crate of its own because `cargo package` includes only the files in a crate's folder.
//! The scripts are plain JavaScript, so that it builds without Node.

pub const STYLES: &str = concat!(
    include_str!("theme.css"),
    include_str!("timeline/chart.css"),
    include_str!("timeline/standalone.css"),
);

/// Each file follows those that it imports, so that without their `import` lines they form one
/// module.
const SCRIPTS: &str = concat!(
    include_str!("../src/format.js"),
    include_str!("dom.js"),
    include_str!("timeline/glyphs.js"),
    include_str!("timeline/captions.js"),
    include_str!("timeline/plot.js"),
    include_str!("timeline/chart.js"),
    include_str!("timeline/standalone.js"),
);

/// Returns one JavaScript module that draws the report in the element with the id `report`.
pub fn script() -> String {
    let lines = SCRIPTS.split_inclusive('\n');
    lines.filter(|it| !it.starts_with("import ")).collect()
}
