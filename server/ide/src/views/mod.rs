//! The data behind the editor's views and the HTML trace. `docs/requests.md` describes its JSON.

mod costs;
mod excerpt;
mod faults;
mod graph;
mod graph_blocks;
mod html_report;
mod summary;
mod timeline;
mod timeline_rows;
mod tree;

pub use costs::{Cost, Costs, OwnCost, costs, own_costs};
pub use excerpt::{abridge, keep_function};
pub use graph::{Graph, GraphInput};
pub use graph_blocks::{FunctionBlocks, UnlistedSuccessors};
pub use html_report::HtmlReport;
pub use summary::{Summary, functions, pipeline_text, summary};
pub use timeline::{Timeline, timeline};
pub use tree::{Filter, Node, Step, Tree};
