//! `init`, `merge`, the Slurm job and the documented examples.

#[path = "../common/mod.rs"]
mod common;
mod draft;
mod examples;
mod merge;
mod slurm;

use std::path::Path;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
