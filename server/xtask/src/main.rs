//! `cargo xtask` runs the maintainers' tasks: packaging, the benchmark, conformance and generated
//! docs.

mod bench;
mod conformance;
mod docs;
#[cfg(test)]
mod layers;
mod lit;
mod notice;
mod package;
mod prerequisites;
mod programs;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Bench),
    Conformance(conformance::Conformance),
    Docs(docs::Docs),
    Package(package::Package),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(task) => task.run(),
        Task::Conformance(task) => task.run(),
        Task::Docs(task) => task.run(),
        Task::Package(task) => task.run(),
    }
}
