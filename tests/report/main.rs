//! Reports and comparisons, from journals that are made up here.

#[path = "../common/mod.rs"]
mod common;

mod answers;
mod browser;
mod charts;
mod commands;
mod compare;
mod files;
mod journals;
