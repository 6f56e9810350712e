//! TOML files to validated types.

mod chart;

pub use chart::{Chart, ChartKind, Kept, RESERVED_COLUMNS, TEXT_COLUMNS};
