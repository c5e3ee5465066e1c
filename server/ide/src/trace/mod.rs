//! Read-only views of what a pipeline did, on which the diagnostics, hovers and views are built.

pub(crate) mod analyses;
mod pass_element;
mod run_view;
pub(crate) mod units;

pub(crate) use pass_element::PassElement;
pub use pass_element::is_added;
pub use run_view::RunView;
