//! TOML files to validated types, with errors that point at a line.

mod axis;
mod buffer;
mod chart;
mod experiment;
mod expr;
mod load;
mod place;
mod tree;
mod validate;
mod variant;
mod workload;

pub use axis::{Axis, AxisTable, MAX_POINTS, axis_names, set_axis};
pub use buffer::{Buffer, Buffers, Init, Role};
pub use chart::{Chart, ChartKind, Kept, RESERVED_COLUMNS, TEXT_COLUMNS};
pub use experiment::Experiment;
pub use expr::{Expr, Template};
pub use load::{Overrides, Sweep, load};
pub use place::{At, Error, Place, Result, read_text};
pub use validate::SM_COUNT;
pub use variant::{Arg, Closure, Expect, Exprs, Launch, Variant};
pub use workload::{Compiler, Measure, Work, Workload, schema};
