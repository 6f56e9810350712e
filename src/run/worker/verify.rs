//! Runs a task on guarded, poisoned buffers, once against each of their ends, and checks what it left.

use std::time::Instant;

use super::Rig;
use super::bench::{Bench, Result, Stop};
use super::stage::{Code, Placed};
use super::truth::Truth;
use super::values::{Output, Values, Wants};
use crate::array::{DType, Poison};
use crate::device::{Guarded, Phase, Side, View, marked};
use crate::judge::{Evidence, Failure, cells};
use crate::plan::{Buffer, Field};
use crate::run::protocol::{Pass, Step};

/// How much of the mapped slack after a buffer is watched. A write farther out faults in the other pass.
pub const CANARY_BYTES: usize = 4096;
const ORDINARY_ALIGNMENT: usize = 256;

impl Pass {
    fn poison(self) -> Poison {
        if self == Self::Start { Poison::Large } else { Poison::Ones }
    }

    fn canary(self) -> u8 {
        if self == Self::Start { 0xc3 } else { 0x7e }
    }
}

impl<'a> Bench<'a> {
    /// The evidence, and the task's own values of the outputs that `truth` lacks.
    pub fn verify(&mut self, task: usize, truth: &Truth) -> Result<(Evidence, Wants)> {
        let case = self.case(task);
        let mut evidence = Evidence { basis: truth.basis_for(case), ..Evidence::default() };
        if case.cpu.is_some() {
            let own = self.verify_on_host(task, truth, &mut evidence)?;
            return Ok((evidence, own));
        }
        self.announce_preparing(task);
        let (code, mut own) = (self.load(task, false)?, Wants::new());
        self.with_regions(task, |bench, regions| {
            if let Some(pass) = bench.batch.tasks[task].locate {
                return bench.locate(task, &code, regions, pass);
            }
            let mut runs = Vec::new();
            for pass in [Pass::Start, Pass::End] {
                let placed = bench.place_in(task, regions, pass, case.seed)?;
                let seconds = bench.run_guarded(task, &code, &placed, regions, pass, Step::Verify(pass))?;
                let mut seen = Evidence::default();
                bench.check_inputs(task, &placed, &mut seen)?;
                for (buffer, field, values) in bench.outputs(task, &placed) {
                    let output = Output { buffer, field, values: &values, poison: pass.poison() };
                    match (truth.wants.get(&field.name), own.get(&field.name)) {
                        (Some(want), _) => bench.compare(&output, want, false, &mut seen)?,
                        (_, Some(want)) => bench.compare(&output, want, true, &mut seen)?,
                        _ => {}
                    }
                    if pass == Pass::End {
                        bench.save(task, &output)?;
                    } else if !truth.wants.contains_key(&field.name) {
                        own.insert(field.name.clone(), bench.want(values, &buffer.shape)?);
                    }
                }
                runs.push(seen);
                evidence.seconds = seconds;
            }
            // The run over NaN speaks first: a large poison swallows what is added to it, and looks unwritten.
            let in_one_only = !truth.wants.is_empty() && runs.iter().any(|run| run.flaws.is_empty());
            let context = if in_one_only { "in one of two runs over different old output: " } else { "" };
            runs.into_iter().rev().for_each(|run| evidence.absorb(run, context));
            Ok(())
        })?;
        let timed = case.launches.iter().zip(&code.kernels).filter(|(launch, _)| !launch.setup);
        let widest = timed.max_by_key(|(launch, _)| launch.blocks() * launch.block_threads());
        evidence.occupancy = widest.map(|(launch, kernel)| kernel.occupancy(&self.rig().gpu, launch)).transpose()?;
        Ok((evidence, own))
    }

    fn verify_on_host(&mut self, task: usize, truth: &Truth, evidence: &mut Evidence) -> Result<Wants> {
        let case = self.case(task);
        let (own, micros) = self.host_outputs(task, case.seed, Some(Phase::Verify))?;
        evidence.seconds = micros / 1e6;
        for buffer in case.buffers.iter().filter(|buffer| buffer.role.is_output()) {
            let Some(found) = own.get(&buffer.name) else {
                evidence.flaws.push(format!("`{}` was never written", buffer.name));
                continue;
            };
            let output = Output { buffer, field: &buffer.fields[0], values: &found.values, poison: Poison::Large };
            let want = truth.wants.get(&buffer.name);
            self.compare(&output, want.unwrap_or(found), want.is_none(), evidence)?;
            self.save(task, &output)?;
        }
        Ok(own)
    }

    fn host_outputs(&self, task: usize, seed: u64, phase: Option<Phase>) -> Result<(Wants, f64)> {
        let (array, micros) = self.run_on_host(task, &self.host_inputs(task, seed)?, phase)?;
        let buffer =
            self.case(task).cpu.as_ref().map(|call| &self.case(task).buffers[call.output]).expect("it is a CPU task");
        Ok(([(buffer.name.clone(), self.want(Values::new(array, self.rig)?, &buffer.shape)?)].into(), micros))
    }

    /// The outputs of one run that remembers nothing of any other.
    pub fn outputs_of(&mut self, task: usize, seed: u64) -> Result<Wants> {
        if self.case(task).cpu.is_some() {
            return Ok(self.host_outputs(task, seed, None)?.0);
        }
        self.announce_preparing(task);
        let code = self.load(task, self.batch.tasks[task].program.effects.keeps_state)?;
        self.with_regions(task, |bench, regions| {
            let placed = bench.place_in(task, regions, Pass::Start, seed)?;
            bench.run_guarded(task, &code, &placed, regions, Pass::Start, Step::Repeat)?;
            let outputs = bench.outputs(task, &placed).into_iter();
            outputs
                .map(|(buffer, field, values)| Ok((field.name.clone(), bench.want(values, &buffer.shape)?)))
                .collect()
        })
    }

    fn with_regions<T>(&mut self, task: usize, work: impl FnOnce(&mut Self, &[Guarded]) -> Result<T>) -> Result<T> {
        let Rig { gpu, pool, .. } = self.rig();
        let regions = pool.lease(gpu, self.case(task).buffers.iter().map(|buffer| buffer.bytes()))?;
        let result = work(self, &regions);
        pool.give_back(regions);
        result
    }

    fn place_in(&mut self, task: usize, regions: &[Guarded], pass: Pass, seed: u64) -> Result<Placed> {
        let task_ref = &self.batch.tasks[task];
        let address = |(buffer, region, &alignment): (&std::sync::Arc<Buffer>, &Guarded, &usize)| {
            let alignment = if task_ref.needs_alignment { ORDINARY_ALIGNMENT } else { alignment };
            let slack = region.bytes - buffer.bytes().next_multiple_of(alignment);
            region.address() + if pass == Pass::End { slack as u64 } else { 0 }
        };
        let addresses =
            itertools::izip!(&task_ref.case.buffers, regions, &task_ref.program.effects.alignments).map(address);
        self.place(task, addresses.collect(), seed)
    }

    pub fn outputs(&self, task: usize, placed: &Placed) -> Vec<(&'a Buffer, &'a Field, Values)> {
        let buffers =
            self.case(task).buffers.iter().zip(&placed.addresses).filter(|(buffer, _)| buffer.role.is_output());
        let fields = |(buffer, &address): (&'a std::sync::Arc<Buffer>, &u64)| {
            buffer
                .fields
                .iter()
                .map(move |field| (&**buffer, field, Values::Card(View::of(address, buffer, field), None)))
        };
        buffers.flat_map(fields).collect()
    }

    /// Waits for each launch, so that a fault has one kernel to blame. Gives the seconds that they took.
    fn run_guarded(
        &self,
        task: usize,
        code: &Code,
        placed: &Placed,
        regions: &[Guarded],
        pass: Pass,
        step: Step,
    ) -> Result<f64> {
        let (case, Rig { gpu, harness, canary, .. }) = (self.case(task), self.rig());
        let slack = |(buffer, region, address): (&std::sync::Arc<Buffer>, &Guarded, &u64)| {
            let end = address + buffer.bytes() as u64;
            (end, ((region.address() + region.bytes as u64 - end) as usize).min(CANARY_BYTES))
        };
        let slacks = itertools::izip!(&case.buffers, regions, &placed.addresses).map(slack).enumerate();
        let slacks: Vec<_> = slacks.filter(|(_, (_, bytes))| *bytes > 0).collect();
        gpu.set(canary.address, pass.canary(), CANARY_BYTES)?;
        slacks.iter().try_for_each(|&(_, (start, bytes))| gpu.set(start, pass.canary(), bytes))?;
        self.stage(task, code, placed, Some(pass.poison()))?;

        let mut seconds = 0.0;
        for (launch, kernel, prepared) in
            itertools::izip!(&case.launches, &code.kernels, self.launches(task, code, placed)?)
        {
            if kernel.local_bytes()? > 0 {
                harness.dirty_local(gpu, pass.poison())?;
            }
            gpu.finish()?;
            self.announce(task, step.clone(), &launch.kernel, case.measure.timeout_s);
            // With no wait before the launch: an idle card turns to other processes, and shared memory is lost.
            if kernel.static_shared_bytes()? > 0 || launch.shared > 0 {
                harness.dirty_shared(gpu, pass.poison())?;
            }
            marked(Phase::Verify, || marked(case.name(), || gpu.launch(&prepared)))?;
            let start = Instant::now();
            gpu.finish()?;
            seconds += start.elapsed().as_secs_f64();
            if start.elapsed().as_secs_f64() > case.measure.timeout_s && !super::is_profiled() {
                return Err(Stop::Point(Failure::timeout(&format!("`{}`", launch.kernel), case.measure.timeout_s)));
            }
        }
        self.announce_preparing(task);

        for (index, (start, bytes)) in slacks {
            let [now, before] = [start, canary.address].map(|start| View::dense(start, DType::U8, bytes));
            if let Some((count, first)) = harness.differ(gpu, now, before)? {
                let buffer = &case.buffers[index];
                let (name, at, length) =
                    (&buffer.name, (buffer.bytes() + first) / buffer.stride, buffer.bytes() / buffer.stride);
                let detail =
                    format!("{count} byte(s) written past the end of `{name}`, first at element {at} of {length}");
                return Err(Stop::Point(Failure::OutOfBounds(detail)));
            }
        }
        Ok(seconds)
    }

    pub fn check_inputs(&self, task: usize, placed: &Placed, evidence: &mut Evidence) -> Result {
        let Rig { gpu, harness, .. } = self.rig();
        for (buffer, &address, filling) in
            itertools::izip!(&self.case(task).buffers, &placed.addresses, &placed.fillings)
        {
            let Some(filling) = filling.filter(|_| !buffer.is_written()) else { continue };
            for field in &buffer.fields {
                let views = [filling, address].map(|start| View::of(start, buffer, field));
                let Some((count, first)) = harness.differ(gpu, views[1], views[0])? else { continue };
                let [was, is] = views.map(|view| view.bits(gpu, first).map(|bits| cells::show(field.dtype, bits)));
                let (name, place) = (&field.name, buffer.coordinates(first));
                evidence.flaws.push(format!(
                    "{count} cell(s) of the input `{name}` changed, first at {place:?}: {} became {} (if that is meant, give it role = \"inout\")",
                    was?, is?
                ));
            }
        }
        Ok(())
    }

    /// Runs with every gap netted, then takes one net away at a time. The fault ends the process, and the last step
    /// that was announced says where it was.
    fn locate(&mut self, task: usize, code: &Code, regions: &[Guarded], pass: Pass) -> Result {
        let case = self.case(task);
        let (placed, nets) = (self.place_in(task, regions, pass, case.seed)?, self.rig().gpu.nets(regions)?);
        self.run_guarded(task, code, &placed, regions, pass, Step::Locate(None))?;
        for (index, side, net) in nets {
            drop(net);
            let side = if side == Side::Before { "before the start" } else { "past the end" };
            let place = format!("{side} of `{}`", case.buffers[index].name);
            self.run_guarded(task, code, &placed, regions, pass, Step::Locate(Some(place)))?;
        }
        Err(Stop::Point(Failure::OutOfBounds(
            "an access to an illegal address, which a second run did not repeat".to_owned(),
        )))
    }
}
