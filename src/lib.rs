//! Sweeps CUDA kernels from a TOML file, and ranks only those that did the work.

pub mod array;
pub mod builtin;
pub mod cli;
pub mod compile;
pub mod cpu;
pub mod data;
pub mod device;
pub mod draft;
pub mod journal;
pub mod judge;
pub mod plan;
pub mod profile;
pub mod random;
pub mod report;
pub mod run;
pub mod spec;
pub mod stats;
pub mod suggest;
pub mod toolkit;
pub mod value;
pub mod verdict;

/// A short hash of a value's JSON.
fn digest(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("what is hashed has string keys and UTF-8 paths");
    blake3::hash(&json).to_hex()[..24].to_owned()
}
