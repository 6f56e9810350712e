//! A case joined to its compiled code: what to launch, and what that can touch.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::backend::KERNEL_KEY;
use super::ptx::{Access, Origin};
use super::signature::{self, Packed};
use super::{Compiled, Compiler};
use crate::journal::{Code, Instructions};
use crate::plan::{Case, Launch, Unit};
use crate::suggest::suggest;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    /// One for each of the case's launches.
    pub launches: Vec<Bound>,
    pub effects: Effects,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bound {
    pub cubin: PathBuf,
    /// Mangled.
    pub entry: String,
    pub args: Vec<Packed>,
    pub cooperative: bool,
    /// The module's variables that inputs are copied to, each with an index of the case's buffers.
    pub symbols: Vec<(String, usize)>,
}

/// What the code can do, over all its paths.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Effects {
    /// Whether a timed launch stores to global memory.
    pub stores: bool,
    pub inputs_read: Vec<String>,
    pub inputs_ignored: Vec<String>,
    /// Those with the role `input` that a store can only be meant for.
    pub inputs_written: BTreeSet<String>,
    /// Whether it writes a `__device__` variable, which could carry a result from one run to the next.
    pub keeps_state: bool,
    /// For each buffer, the most that an access needs.
    pub alignments: Vec<usize>,
    /// Double-precision operations in the timed launches.
    pub fp64: u32,
}

#[derive(Clone, Debug)]
pub enum Refusal {
    Compile(String),
    Arguments(String),
}

impl Compiler {
    /// A launch's module, and its kernel's place in it.
    fn kernel(&self, launch: &Launch, units: &IndexMap<String, Unit>) -> Result<(Arc<Compiled>, usize), Refusal> {
        let unit = &units[&launch.unit];
        let index = unit.settings.kernels.get_index_of(&launch.kernel).expect("a launch's unit has its kernel");
        let explain = |errors: String| match errors.contains(KERNEL_KEY) {
            true => format!("{}: {errors}{}", launch.place, kernel_advice(unit, &launch.kernel).unwrap_or_default()),
            false => errors,
        };
        Ok((self.compile(unit).map_err(explain).map_err(Refusal::Compile)?, index))
    }

    pub fn program(&self, case: &Case, units: &IndexMap<String, Unit>) -> Result<Program, Refusal> {
        let (mut launches, mut effects) = (Vec::new(), Effects::default());
        effects.alignments = case
            .buffers
            .iter()
            .map(|buffer| buffer.fields.iter().map(|field| field.dtype.size()).fold(1, usize::max))
            .collect();
        let (mut given, mut read, mut variables) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for launch in &case.launches {
            let (compiled, index) = self.kernel(launch, units)?;
            let kernel = &compiled.analysis.kernels[index];
            let symbol = |(index, buffer): (usize, &Arc<crate::plan::Buffer>)| {
                let symbol = buffer.symbol.as_ref()?;
                Some((compiled.analysis.variables.iter().find(|mangled| is_mangling(mangled, symbol))?.clone(), index))
            };
            let bound = Bound {
                cubin: compiled.cubin.clone(),
                entry: kernel.entry.clone(),
                cooperative: kernel.cooperative,
                args: signature::bind(launch, &kernel.parameters, case).map_err(Refusal::Arguments)?,
                symbols: case.buffers.iter().enumerate().filter_map(symbol).collect(),
            };
            given.extend(bound.args.iter().flat_map(|arg| &arg.pointers).map(|pointer| pointer.1));
            given.extend(bound.symbols.iter().map(|symbol| symbol.1));
            variables.extend(compiled.analysis.variables.iter().cloned());
            for access in &kernel.accesses {
                let buffers = bound.buffers_behind(access);
                let from = |test: fn(&Origin) -> bool| access.origins.iter().any(test);
                let (loaded, variable) =
                    (from(|one| *one == Origin::Loaded), from(|one| matches!(one, Origin::Variable(_))));
                let on_chip =
                    access.generic && from(|one| *one == Origin::OnChip) && buffers.is_empty() && !loaded && !variable;
                effects.stores |= access.writes && !on_chip && !launch.setup;
                effects.keeps_state |= access.writes && (variable || loaded);
                if access.reads && loaded && buffers.is_empty() && !variable {
                    read.extend(0..case.buffers.len());
                }
                if let Ok(only) = buffers.iter().map(|&index| &case.buffers[index]).exactly_one() {
                    effects.inputs_written.extend((access.writes && !only.is_written()).then(|| only.name.clone()));
                }
                for buffer in buffers {
                    read.extend(access.reads.then_some(buffer));
                    effects.alignments[buffer] = effects.alignments[buffer].max(access.alignment);
                }
            }
            effects.fp64 += if launch.setup { 0 } else { kernel.instructions.fp64 };
            launches.push(bound);
        }

        for (index, buffer) in case.buffers.iter().enumerate() {
            let named =
                case.buffers.iter().find(|target| Some(&target.name) == buffer.rows_of.as_ref()).unwrap_or(buffer);
            match &buffer.symbol {
                Some(symbol) if !given.contains(&index) => {
                    let advice = suggest(symbol, variables.iter().unique());
                    return Err(Refusal::Arguments(format!(
                        "the code has no variable `{symbol}` for `{}`: {advice}",
                        buffer.name
                    )));
                }
                _ if !given.contains(&index) || !named.role.is_input() => {}
                _ if read.contains(&index) => effects.inputs_read.push(named.name.clone()),
                _ => effects.inputs_ignored.push(named.name.clone()),
            }
        }
        Ok(Program { launches, effects })
    }

    /// `None` unless the case has launches, and all of them compile.
    pub fn code(&self, case: &Case, units: &IndexMap<String, Unit>) -> Option<Code> {
        let mut code = Code { instructions: Instructions { sass: true, ..Instructions::default() }, ..Code::default() };
        let mut compilers = Vec::new();
        for launch in case.timed_launches() {
            let (compiled, index) = self.kernel(launch, units).ok()?;
            let (kernel, resources) = (&compiled.analysis.kernels[index], compiled.resources[index]);
            let (sum, counts) = (
                &mut code.instructions,
                compiled.sass().and_then(|sass| sass.get(&kernel.entry)).unwrap_or(&kernel.instructions),
            );
            macro_rules! add {
                ($($kind:ident)*) => { $(sum.$kind += counts.$kind;)* };
            }
            add!(total global_loads global_stores fp32 fp64 special tensor);
            sum.sass &= counts.sass;
            code.registers = code.registers.max(resources.registers);
            code.local_bytes = code.local_bytes.max(resources.local_bytes);
            code.shared_bytes = code.shared_bytes.max(resources.shared_bytes + u64::from(launch.shared));
            compilers.push(compiled.compiler.clone());
        }
        let settings = &units[&case.launches.first()?.unit].settings;
        let defines = settings.defines.iter().map(|(name, value)| format!("-D{name}={value}"));
        code.flags =
            [format!("-arch={}", self.arch)].into_iter().chain(settings.flags.clone()).chain(defines).collect();
        Some(Code { compiler: compilers.iter().unique().join(" and "), ..code })
    }
}

impl Bound {
    fn buffers_behind(&self, access: &Access) -> BTreeSet<usize> {
        let behind = |origin: &Origin| match origin {
            Origin::Parameter(index, offset) => {
                let pointers = self.args.get(*index).into_iter().flat_map(|arg| &arg.pointers);
                let covering = pointers.filter(|(at, _)| offset.is_none_or(|offset| (*at..at + 8).contains(&offset)));
                covering.map(|pointer| pointer.1).collect_vec()
            }
            Origin::Variable(name) => {
                self.symbols.iter().filter(|symbol| symbol.0 == *name).map(|symbol| symbol.1).collect()
            }
            Origin::OnChip | Origin::Loaded => Vec::new(),
        };
        access.origins.iter().flat_map(behind).collect()
    }
}

/// What to try if the source has no kernel of this name.
fn kernel_advice(unit: &Unit, kernel: &str) -> Option<String> {
    let path = unit.inputs.sources.last()?;
    let (name, known) = (kernel.split('<').next()?.trim(), crate::draft::draft(path, "").ok()?.kernels);
    let known = known.into_iter().map(|kernel| kernel.name).collect_vec();
    (!known.is_empty() && !known.iter().any(|known| known == name)).then(|| format!(": {}", suggest(name, known)))
}

/// Whether a variable's name in PTX is that of `symbol`, which may be static or in a namespace.
fn is_mangling(mangled: &str, symbol: &str) -> bool {
    let encoded: String = symbol.split("::").map(|part| format!("{}{part}", part.len())).collect();
    mangled == symbol
        || (mangled.contains("_Z") && [encoded.clone(), encoded + "E"].iter().any(|end| mangled.ends_with(end)))
}
