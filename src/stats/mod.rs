//! Intervals, ties and the stopping rule, as pure functions of samples.

mod stopping;
mod summary;

pub use stopping::StoppingRule;
pub use summary::{Ratio, Summary, ranks};
