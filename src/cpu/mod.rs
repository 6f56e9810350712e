//! The Rust functions that workloads can name: CPU variants, oracles and input makers.

mod call;
mod distance;
mod gaussian;
mod indexing;
mod pairwise;
mod routing;
mod silhouette;

pub use call::{Arg, Call, Function, Outcome};

/// Every function with its name, which is `<study>::<function>`.
pub fn functions() -> impl Iterator<Item = (&'static str, Function)> {
    [distance::FUNCTIONS, gaussian::FUNCTIONS, indexing::FUNCTIONS, routing::FUNCTIONS, silhouette::FUNCTIONS]
        .into_iter()
        .flatten()
        .copied()
}

pub fn find(name: &str) -> Option<Function> {
    functions().find_map(|(known, function)| (known == name).then_some(function))
}
