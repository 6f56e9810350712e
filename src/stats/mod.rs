//! Intervals, ties and the stopping rule, as pure functions of samples.

mod summary;

pub use summary::{Ratio, Summary, ranks};
