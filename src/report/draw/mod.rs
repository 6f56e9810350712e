//! Figures, and how they are laid out and drawn. Nothing here knows what a variant or a verdict is.

mod axis;
mod canvas;
pub mod cells;
mod figure;
mod font;
pub mod look;
pub mod plot;
mod render;
pub mod strips;

pub use axis::{Axis, Span, Unit};
pub use figure::{Body, Figure, Key, Panel};
