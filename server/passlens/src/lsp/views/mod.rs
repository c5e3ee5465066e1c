//! Answers the `passlens/…` requests of the editor's views. `docs/requests.md` describes them.

mod closed_pipelines;
mod comparison;
mod diffs;
mod graph;
mod runs;
mod scops;
mod sources;
mod status;

pub use status::announce;

use tower_lsp::LspServiceBuilder;

use super::server::Server;

pub fn register(builder: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
    builder
        .custom_method("passlens/pipelines", runs::pipelines)
        .custom_method("passlens/closedPipelines", closed_pipelines::find)
        .custom_method("passlens/functions", runs::functions)
        .custom_method("passlens/functionAt", graph::function_at)
        .custom_method("passlens/tree", runs::tree)
        .custom_method("passlens/locate", runs::locate)
        .custom_method("passlens/step", runs::step)
        .custom_method("passlens/timeline", runs::timeline)
        .custom_method("passlens/costs", runs::costs)
        .custom_method("passlens/demangle", runs::demangle)
        .custom_method("passlens/disassemble", sources::disassemble)
        .custom_method("passlens/capture", sources::capture)
        .custom_method("passlens/irLocation", sources::ir_location)
        .custom_method("passlens/sourceLocations", sources::source_locations)
        .custom_method("passlens/remarks", sources::remarks)
        .custom_method("passlens/compareRuns", comparison::compare_runs)
        .custom_method("passlens/difference", comparison::difference)
        .custom_method("passlens/diff", diffs::diff)
        .custom_method("passlens/compare", diffs::compare)
        .custom_method("passlens/graph", graph::graph)
        .custom_method("passlens/llvm", status::llvm)
        .custom_method("passlens/toolchains", status::toolchains)
}
