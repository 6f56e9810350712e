//! Sweeps CUDA kernels from a TOML file, and ranks only those that did the work.

pub mod array;
pub mod cli;
pub mod cpu;
pub mod data;
pub mod draft;
pub mod journal;
pub mod random;
pub mod report;
pub mod spec;
pub mod stats;
pub mod suggest;
pub mod value;
pub mod verdict;
