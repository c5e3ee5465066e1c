//! Compares two jobs on the same input, which differ in their LLVM, a plugin or their pipeline.
//!
//! Each side's outcome has the states that its functions went through. Everything here is an array
//! of two: the base, and what it is compared against.

mod divergence;
mod figures;
mod listing;
mod run_index;

pub use divergence::{Divergence, DivergenceEnd, divergences, first_lasting};
pub use figures::{Figures, faults_of_one_side, figures};
pub use listing::{Listing, subject};
