//! What a module's PTX says of its kernels.

mod flow;
mod syntax;

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

pub use flow::{Access, Origin};
use syntax::{Instruction, Module};

use super::signature::Parameter;
use crate::journal::Instructions;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    /// In the order of the probes.
    pub kernels: Vec<Kernel>,
    /// The `__device__` and `__constant__` variables, mangled.
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    /// Mangled.
    pub entry: String,
    pub parameters: Vec<Parameter>,
    /// With those of the functions that it calls, as are `instructions`.
    pub accesses: BTreeSet<Access>,
    pub instructions: Instructions,
    /// Whether it synchronises its whole grid, which takes a launch of its own kind.
    pub cooperative: bool,
}

/// The error is the index of a probe that did not name a kernel.
pub fn analyse(ptx: &str, entries: &[String]) -> Result<Analysis, usize> {
    let text = syntax::clean(ptx);
    let module = Module::parse(&text);
    let variables = module.variables.iter().filter(|(_, variable)| matches!(variable.space, "global" | "const"));
    Ok(Analysis {
        kernels: entries
            .iter()
            .enumerate()
            .map(|(probe, entry)| kernel(&module, probe, entry).ok_or(probe))
            .collect::<Result<_, _>>()?,
        variables: variables.map(|(&name, _)| name.to_owned()).filter(|name| !name.starts_with("warpsweep_")).collect(),
    })
}

fn kernel(module: &Module, probe: usize, entry: &str) -> Option<Kernel> {
    let mut functions =
        IndexSet::from([module.functions.get_index_of(entry).filter(|&at| module.functions[at].is_entry)?]);
    let mut visited = 0;
    while let Some(&function) = functions.get_index(visited) {
        functions.extend(module.functions[function].body.iter().flat_map(|one| flow::callees(module, one)));
        visited += 1;
    }
    let functions: Vec<_> = functions.into_iter().collect();

    let digits = module
        .variables
        .get(&*format!("warpsweep_signature_{probe}"))?
        .initial
        .split(|part: char| !part.is_ascii_digit());
    let mut bytes: Vec<u8> = digits.filter_map(|byte| byte.parse().ok()).collect();
    // Zeros at the end are left out.
    bytes.resize(bytes.len().next_multiple_of(8), 0);

    let mut instructions = Instructions::default();
    let body = || functions.iter().flat_map(|&one| &module.functions[one].body);
    body().for_each(|one| count(one, &mut instructions));
    // The driver leaves the address of the grid's barrier in this register.
    let cooperative = body().any(|one| one.operands.ends_with("%envreg2"));
    let accesses = flow::accesses(module, &functions);
    Some(Kernel { entry: entry.to_owned(), parameters: Parameter::all_in(&bytes), accesses, instructions, cooperative })
}

fn count(instruction: &Instruction, counts: &mut Instructions) {
    // `sinf` and `cosf` reduce huge arguments with this one product, which is no choice of the kernel's.
    const QUARTER_TURN: &str = "0d3BF921FB54442D19";
    let opcode = instruction.opcode();
    let special = ["sqrt", "rsqrt", "rcp", "ex2", "lg2", "sin", "cos", "tanh"].contains(&opcode);
    let arithmetic = special || ["add", "sub", "mul", "fma", "mad", "div"].contains(&opcode);
    let transfer = instruction.transfer();
    counts.total += 1;
    counts.global_loads += u32::from(transfer.as_ref().is_some_and(|transfer| transfer.reads));
    counts.global_stores += u32::from(transfer.is_some_and(|transfer| transfer.writes));
    counts.fp32 += u32::from(arithmetic && !special && instruction.has("f32"));
    counts.fp64 += u32::from(arithmetic && instruction.has("f64") && !instruction.operands.contains(QUARTER_TURN));
    counts.special += u32::from(special);
    counts.tensor += u32::from(instruction.has("mma") || instruction.has("mma_async"));
}
