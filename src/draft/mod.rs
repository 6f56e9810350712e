//! Drafts a workload file from the kernels of a CUDA file, and from the host code that launches them.

mod buffers;
mod launch;
mod numbers;
mod render;
mod scope;
mod source;
mod types;
mod variants;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use launch::Shared;
use numbers::Numbers;
use scope::Scope;
use source::{Call, Function, Program};
use variants::Pipeline;

#[derive(Debug, Serialize)]
pub struct Draft {
    pub kernels: Vec<Kernel>,
    /// How many things the text leaves to the user.
    pub todo: usize,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Kernel {
    pub name: String,
    /// The template's parameters, if any, and the function's.
    pub signature: String,
    pub file: String,
    pub line: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("{} is larger than the limit of {mib} MiB for a source file", path.display())]
    TooLarge { path: PathBuf, mib: u64 },
    #[error(
        "{} defines no `__global__` function, nor do the headers beside it. A kernel that a macro makes cannot be \
         drafted, but a workload file can name it",
        .0.display()
    )]
    NoKernel(PathBuf),
}

/// `source` is how the workload file is to name the file at `path`.
pub fn draft(path: &Path, source: &str) -> Result<Draft, Error> {
    let (program, no_call, lookups) = (Program::read(path)?, Call::default(), Cell::new(0));
    let mut shared = Shared { numbers: Numbers::new(&program), buffers: IndexMap::new() };
    let mut pipelines = Vec::new();
    for host in &program.functions {
        let calls = host.calls.iter().flat_map(|call| launched(&program, call).into_iter().map(move |it| (it, call)));
        let launches =
            calls.map(|(kernel, call)| shared.launch(kernel, call, Scope::new(&program, &lookups).of_call(host, call)));
        pipelines.extend(variants::pipelines(&launches.collect_vec()));
    }
    for kernel in program.kernels() {
        if !pipelines.iter().flat_map(|Pipeline(launches)| launches).any(|launch| launch.name == kernel.name) {
            pipelines.push(Pipeline(vec![shared.launch(kernel, &no_call, Scope::new(&program, &lookups))]));
        }
    }
    let first = pipelines.first().ok_or_else(|| Error::NoKernel(path.to_owned()))?.clone();
    let mut distinct = Vec::new();
    for mut pipeline in pipelines {
        pipeline.share_results(&first, &shared.buffers);
        if !distinct.contains(&pipeline) {
            distinct.push(pipeline);
        }
    }
    let text = render::workload(source, &shared, &distinct);
    let kernels = program.kernels().map(|kernel| Kernel {
        name: format!("{}{}", kernel.namespace, kernel.name),
        signature: kernel.signature.clone(),
        file: kernel.file.clone(),
        line: kernel.line,
    });
    Ok(Draft { kernels: kernels.collect(), todo: text.matches(render::MARK).count(), text })
}

/// The kernel that a call launches. Through a function pointer, it may be any that fits and is not launched by name.
fn launched<'a>(program: &'a Program, call: &Call) -> Vec<&'a Function> {
    if call.launch.is_empty() {
        return Vec::new();
    }
    let fits = |kernel: &&Function| kernel.parameters.len() == call.arguments.len();
    let named = program.kernels().filter(|kernel| kernel.name == call.name).collect_vec();
    match named.iter().copied().find(fits).or(named.first().copied()) {
        Some(kernel) => vec![kernel],
        None => {
            program.kernels().filter(fits).filter(|kernel| program.calls_of(&kernel.name).next().is_none()).collect()
        }
    }
}
