//! Read-only views of what a pipeline did, on which the diagnostics, hovers and views are built.

pub(crate) mod analyses;
mod machine_code;
mod pass_element;
mod run_view;
pub(crate) mod states;
pub(crate) mod units;

pub use machine_code::{
    machine_details, machine_function, machine_function_name, machine_mark, machine_value,
};
pub(crate) use pass_element::PassElement;
pub use pass_element::is_added;
pub use run_view::RunView;
