//! What runs on the host: CPU variants, oracles, input makers and data files.

use std::rc::Rc;
use std::time::Instant;

use super::bench::{Bench, Result, Stop};
use crate::array::{Array, Generator, Poison, Source};
use crate::cpu;
use crate::data;
use crate::device::{Phase, marked};
use crate::judge::Failure;
use crate::plan::{Arg, Buffer, CpuCall, DataFile, Field, Fill};
use crate::run::protocol::Step;
use crate::value::Value;

pub fn free_bytes() -> u64 {
    let table = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kib = table
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:")?.split_whitespace().next()?.parse::<u64>().ok());
    kib.map_or(u64::MAX, |kib| kib << 10)
}

/// A CPU task's buffers as they are before it runs.
pub struct HostInputs {
    arrays: Vec<Rc<Array>>,
    seed: u64,
}

fn scalar(value: &Value) -> cpu::Arg<'static> {
    match *value {
        Value::Float(value) => cpu::Arg::Float(value),
        _ => cpu::Arg::Int(value.as_whole().unwrap_or_default()),
    }
}

fn call(name: &str, output: &mut Array, call: &cpu::Call) -> Result {
    let function = cpu::find(name).expect("the plan names only functions that exist");
    function(output, call).map_err(|error| Stop::Point(Failure::Launch(format!("`{name}`: {error}"))))
}

impl Bench<'_> {
    pub fn data_file(&self, file: &DataFile) -> Result<Rc<Array>> {
        if let Some(array) = self.loaded.borrow().get(file) {
            return Ok(array.clone());
        }
        let (_, path) = self.batch.files.iter().find(|(known, _)| known == file).expect("a batch lists its files");
        let array = data::read(path, file.wanted).map_err(|error| Stop::Broken(error.to_string()))?.array;
        if DataFile::digest(&array) != file.digest {
            return Err(Stop::Broken(format!("{} changed during the run", path.display())));
        }
        Ok(self.loaded.borrow_mut().entry(file.clone()).or_insert(Rc::new(array)).clone())
    }

    /// A field as it is before a run.
    pub fn host_array(&self, buffer: &Buffer, field: &Field, seed: u64) -> Result<Rc<Array>> {
        let (dtype, shape) = (field.dtype, &buffer.shape);
        Ok(Rc::new(match &field.fill {
            None => Poison::Large.array(dtype, shape),
            &Some(Fill::Generated(pattern, parameters)) => {
                Generator { pattern, parameters, source: Source::new(seed, &field.name, shape) }.array(dtype, shape)
            }
            Some(Fill::File(file)) => match self.data_file(file)? {
                whole if whole.shape() == shape => return Ok(whole),
                whole => {
                    let whole = &*whole;
                    Array::from_bits(dtype, shape, |index| if index < whole.len() { whole.bits(index) } else { 0 })
                }
            },
            Some(Fill::Made { function, args }) => {
                let mut array = Array::zeros(dtype, shape);
                call(function, &mut array, &cpu::Call { args: args.iter().map(scalar).collect(), seed })?;
                array
            }
        }))
    }

    pub fn host_inputs(&self, task: usize, seed: u64) -> Result<HostInputs> {
        self.announce_preparing(task);
        let arrays = self.case(task).buffers.iter().map(|buffer| self.host_array(buffer, &buffer.fields[0], seed));
        Ok(HostInputs { arrays: arrays.collect::<Result<_>>()?, seed })
    }

    /// Runs a CPU task once, and gives its output and its microseconds. An oracle has no phase, and no time limit.
    pub fn run_on_host(&self, task: usize, inputs: &HostInputs, phase: Option<Phase>) -> Result<(Array, f64)> {
        let case = self.case(task);
        let CpuCall { function, output, args } = case.cpu.as_ref().expect("it is a CPU task");
        let argument = |arg: &Arg| match arg {
            Arg::Buffer(index) => cpu::Arg::Array(&inputs.arrays[*index]),
            Arg::Scalar(value, _) => scalar(value),
            Arg::Null | Arg::Struct(_) => cpu::Arg::Int(0),
        };
        let (mut output, args) = ((*inputs.arrays[*output]).clone(), args.iter().map(argument).collect());
        let args = cpu::Call { args, seed: inputs.seed };
        let mut timed = || {
            let start = Instant::now();
            call(function, &mut output, &args).map(|()| start.elapsed().as_nanos() as f64 / 1e3)
        };
        let Some(phase) = phase else { return timed().map(|micros| (output, micros)) };
        self.announce(task, Step::Repeat, function, case.measure.timeout_s);
        let micros = marked(phase, || marked(case.name(), timed))?;
        self.announce_preparing(task);
        Ok((output, micros))
    }
}
