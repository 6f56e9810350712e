//! Gets a task ready to launch: its kernels loaded, and its buffers filled or poisoned.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Rig;
use super::bench::{Bench, Result, Stop};
use crate::array::{Generator, Poison, Source};
use crate::device::{Kernel, Memory, Module, Pipeline, Prepared, View};
use crate::judge::Failure;
use crate::plan::{Buffer, Fill};
use crate::run::protocol::Task;

/// Modules that stay loaded between points.
const MOST_MODULES: usize = 256;

/// Each buffer as it is first filled with one seed. Launches get copies.
#[derive(Default)]
pub struct Filled {
    seed: u64,
    buffers: Vec<(Arc<Buffer>, Memory)>,
}

/// A task's kernels, and the variables that its inputs are copied to: an address and an index of its buffers.
pub struct Code {
    pub kernels: Vec<Kernel>,
    symbols: Vec<(u64, usize)>,
}

/// Where a task's buffers are, and where their first fillings are.
pub struct Placed {
    pub addresses: Vec<u64>,
    pub fillings: Vec<Option<u64>>,
}

impl Bench<'_> {
    /// `fresh` loads the modules anew, with their variables as they start.
    pub fn load(&self, task: usize, fresh: bool) -> Result<Code> {
        let (Task { case, program, .. }, Rig { gpu, modules, .. }) = (&self.batch.tasks[task], self.rig());
        let (mut shared, mut own) = (modules.borrow_mut(), HashMap::new());
        if shared.len() > MOST_MODULES {
            shared.clear();
        }
        let modules: &mut HashMap<_, Rc<Module>> = if fresh { &mut own } else { &mut shared };
        let refused = |problem| Stop::Point(Failure::Launch(problem));
        let mut code = Code { kernels: Vec::new(), symbols: Vec::new() };
        for (launch, bound) in case.launches.iter().zip(&program.launches) {
            if !modules.contains_key(&bound.cubin) {
                modules.insert(bound.cubin.clone(), Module::load(gpu, &bound.cubin)?);
            }
            let kernel = modules[&bound.cubin].kernel(&bound.entry)?;
            if let Some(problem) = kernel.misfit(gpu, launch)? {
                return Err(refused(format!("`{}`: {problem}", launch.kernel)));
            }
            code.kernels.push(kernel);
            for (name, index) in &bound.symbols {
                let ((address, room), buffer) = (modules[&bound.cubin].variable(name)?, &case.buffers[*index]);
                if buffer.bytes() > room {
                    return Err(refused(format!(
                        "`{}` has {} bytes, and its symbol only {room}",
                        buffer.name,
                        buffer.bytes()
                    )));
                }
                code.symbols.push((address, *index));
            }
        }
        Ok(code)
    }

    pub fn place(&mut self, task: usize, addresses: Vec<u64>, seed: u64) -> Result<Placed> {
        if self.filled.seed != seed {
            self.filled = Filled { seed, buffers: Vec::new() };
        }
        let buffers = self.case(task).buffers.iter();
        let fillings = buffers.map(|buffer| buffer.is_filled().then(|| self.filling(buffer)).transpose());
        Ok(Placed { addresses, fillings: fillings.collect::<Result<_>>()? })
    }

    pub fn place_in_slots(&mut self, task: usize, seed: u64) -> Result<Placed> {
        let mut addresses = Vec::new();
        for buffer in &self.case(task).buffers {
            if self.slots.get(&buffer.name).is_none_or(|slot| slot.bytes < buffer.bytes()) {
                self.slots.remove(&buffer.name);
                self.slots.insert(buffer.name.clone(), self.rig().gpu.allocate(buffer.bytes())?);
            }
            addresses.push(self.slots[&buffer.name].address);
        }
        self.place(task, addresses, seed)
    }

    fn filling(&mut self, buffer: &Arc<Buffer>) -> Result<u64> {
        if let Some((_, memory)) = self.filled.buffers.iter().find(|(known, _)| known == buffer) {
            return Ok(memory.address);
        }
        let (Rig { gpu, harness, .. }, seed) = (self.rig(), self.filled.seed);
        let memory = gpu.allocate(buffer.bytes())?;
        // Padding is zeros.
        gpu.set(memory.address, 0, memory.bytes)?;
        for field in &buffer.fields {
            let view = View::of(memory.address, buffer, field);
            match field.fill {
                Some(Fill::Generated(pattern, parameters)) => {
                    harness.generate(
                        gpu,
                        view,
                        &Generator { pattern, parameters, source: Source::new(seed, &field.name, &buffer.shape) },
                    )?;
                }
                _ => harness.upload(gpu, view, &*self.host_array(buffer, field, seed)?)?,
            }
        }
        let address = memory.address;
        self.filled.buffers.push((buffer.clone(), memory));
        Ok(address)
    }

    /// Fills the buffers, and with a `poison`, poisons the others.
    pub fn stage(&self, task: usize, code: &Code, placed: &Placed, poison: Option<Poison>) -> Result {
        let (case, Rig { gpu, harness, .. }) = (self.case(task), self.rig());
        for (buffer, &address, filling) in itertools::izip!(&case.buffers, &placed.addresses, &placed.fillings) {
            let target = case.buffers.iter().position(|target| Some(&target.name) == buffer.rows_of.as_ref());
            match (filling, target, poison) {
                (Some(filling), ..) => gpu.copy(address, *filling, buffer.bytes())?,
                (_, Some(target), _) => {
                    let row_bytes = case.buffers[target].pitch * case.buffers[target].stride;
                    let rows: Vec<_> =
                        (0..buffer.elements()).map(|row| placed.addresses[target] + (row * row_bytes) as u64).collect();
                    gpu.upload(address, bytemuck::cast_slice(&rows))?;
                }
                (.., Some(poison)) => {
                    buffer
                        .fields
                        .iter()
                        .try_for_each(|field| harness.poison(gpu, View::of(address, buffer, field), poison))?;
                }
                _ => {}
            }
        }
        code.symbols
            .iter()
            .try_for_each(|&(to, index)| gpu.copy(to, placed.addresses[index], case.buffers[index].bytes()))?;
        Ok(())
    }

    pub fn launches(&self, task: usize, code: &Code, placed: &Placed) -> Result<Vec<Prepared>> {
        let Task { case, program, .. } = &self.batch.tasks[task];
        let mut launches = Vec::new();
        for (launch, bound, kernel) in itertools::izip!(&case.launches, &program.launches, &code.kernels) {
            let args = bound.args.iter().map(|arg| arg.with_addresses(&placed.addresses)).collect();
            let mut prepared = kernel.prepare(launch.grid, launch.block, launch.shared, args)?;
            prepared.cooperative = bound.cooperative;
            launches.push(prepared);
        }
        Ok(launches)
    }

    pub fn pipeline(&self, task: usize, code: &Code, placed: &Placed) -> Result<Pipeline> {
        let (case, mut setups) = (self.case(task), self.launches(task, code, placed)?);
        let written = itertools::izip!(&case.buffers, &placed.addresses, &placed.fillings)
            .filter(|(buffer, ..)| buffer.is_written());
        Ok(Pipeline {
            name: case.name(),
            restores: written.filter_map(|(buffer, &to, &from)| Some((to, from?, buffer.bytes()))).collect(),
            timed: setups.split_off(case.launches.len() - case.timed_launches().count()),
            setups,
            closure: case.closure,
        })
    }
}
