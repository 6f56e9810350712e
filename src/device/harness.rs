//! The kernels of `kernels/harness/`, which make and check data on the card.

use std::collections::HashMap;
use std::path::PathBuf;

use bytemuck::{Pod, Zeroable, bytes_of};

use super::{Gpu, Kernel, Memory, Module, Prepared, Result};
use crate::array::{Array, DType, Generator, Poison, Rule, Tally};
use crate::plan::{Buffer, Field};

const BLOCK: u32 = 256;

/// The cubin that holds each harness kernel, by its name.
pub type Kernels = Vec<(PathBuf, Vec<String>)>;

/// One field of a buffer on the card.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub dtype: DType,
    layout: Layout,
}

/// As in `kernels/harness/view.cuh`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Layout {
    start: u64,
    count: usize,
    columns: usize,
    padding: usize,
    stride: usize,
    size: usize,
    dtype: u64,
}

impl View {
    pub fn dense(start: u64, dtype: DType, count: usize) -> Self {
        let size = dtype.size();
        Self {
            dtype,
            layout: Layout { start, count, columns: count, padding: 0, stride: size, size, dtype: dtype as u64 },
        }
    }

    pub fn of(address: u64, buffer: &Buffer, field: &Field) -> Self {
        let (dense, columns) =
            (Self::dense(address + field.offset as u64, field.dtype, buffer.elements()), buffer.columns());
        let padding = (buffer.pitch - columns) * buffer.stride;
        Self { layout: Layout { columns, padding, stride: buffer.stride, ..dense.layout }, ..dense }
    }

    fn offset(&self, index: usize) -> usize {
        index * self.layout.stride + index / self.layout.columns * self.layout.padding
    }

    pub fn bits(&self, gpu: &Gpu, index: usize) -> Result<u64> {
        let mut bytes = [0; 8];
        gpu.download(&mut bytes[..self.layout.size], self.layout.start + self.offset(index) as u64)?;
        Ok(u64::from_le_bytes(bytes))
    }
}

pub struct Harness {
    kernels: HashMap<String, Kernel>,
    /// Where a kernel leaves its answer.
    answer: Memory,
}

impl Harness {
    /// Each source file with its kernels.
    pub const SOURCES: [(&str, &[&str]); 4] = [
        ("fill.cu", &["warpsweep_generate", "warpsweep_poison", "warpsweep_dirty_shared", "warpsweep_dirty_local"]),
        ("compare.cu", &["warpsweep_compare", "warpsweep_differ", "warpsweep_copy_view", "warpsweep_log_magnitudes"]),
        ("timing.cu", &["warpsweep_gate", "warpsweep_read", "warpsweep_tick"]),
        ("limits.cu", &["warpsweep_empty", "warpsweep_zero", "warpsweep_copy", "warpsweep_fma", "warpsweep_special"]),
    ];

    pub fn new(gpu: &Gpu, cubins: &Kernels) -> Result<Self> {
        let mut kernels = HashMap::new();
        for (cubin, names) in cubins {
            let module = Module::load(gpu, cubin)?;
            for name in names {
                kernels.insert(name.clone(), module.kernel(name)?);
            }
        }
        Ok(Self { kernels, answer: gpu.allocate(size_of::<Tally>())? })
    }

    pub(super) fn prepare(&self, name: &str, [grid, block, shared]: [u32; 3], args: &[&[u8]]) -> Result<Prepared> {
        self.kernels[name].prepare([grid, 1, 1], [block, 1, 1], shared, args.iter().map(|arg| arg.to_vec()).collect())
    }

    /// Launches a kernel that strides over `count` items.
    fn over(&self, gpu: &Gpu, name: &str, count: usize, args: &[&[u8]]) -> Result {
        let grid = count.div_ceil(BLOCK as usize).min(gpu.card.sm_count as usize * 32) as u32;
        gpu.launch(&self.prepare(name, [grid, BLOCK, 0], args)?)
    }

    /// The same for one whose first argument is where it answers.
    pub(super) fn ask<T: Pod>(&self, gpu: &Gpu, name: &str, count: usize, start: T, args: &[&[u8]]) -> Result<T> {
        gpu.upload(self.answer.address, bytes_of(&start))?;
        self.over(gpu, name, count, &[&[bytes_of(&self.answer.address)], args].concat())?;
        gpu.read(self.answer.address)
    }

    pub fn generate(&self, gpu: &Gpu, view: View, generator: &Generator) -> Result {
        let Generator { pattern, parameters, source } = generator;
        let args = [bytes_of(&view.layout), &(*pattern as u64).to_le_bytes(), bytes_of(parameters), bytes_of(source)];
        self.over(gpu, "warpsweep_generate", view.layout.count, &args)
    }

    pub fn poison(&self, gpu: &Gpu, view: View, poison: Poison) -> Result {
        self.over(gpu, "warpsweep_poison", view.layout.count, &[bytes_of(&view.layout), bytes_of(&(poison as u64))])
    }

    pub fn dirty_shared(&self, gpu: &Gpu, poison: Poison) -> Result {
        let (word, bytes) = (poison.bits(DType::U32, 0) as u32, gpu.most_shared_bytes()?);
        let args = [bytes_of(&word), &(bytes / 4).to_le_bytes()];
        gpu.launch(&self.prepare("warpsweep_dirty_shared", [4 * gpu.card.sm_count, 1024, bytes], &args)?)
    }

    pub fn dirty_local(&self, gpu: &Gpu, poison: Poison) -> Result {
        let (word, words) =
            (poison.bits(DType::U32, 0) as u32, self.kernels["warpsweep_dirty_local"].local_bytes()? / 4);
        let grid = 2 * gpu.card.sm_count * gpu.threads_per_sm()? / BLOCK;
        gpu.launch(&self.prepare("warpsweep_dirty_local", [grid, BLOCK, 0], &[bytes_of(&word), bytes_of(&words)])?)
    }

    pub fn compare(&self, gpu: &Gpu, output: View, wanted: View, rule: Rule) -> Result<Tally> {
        let [rtol, atol, poison, partial] =
            [rule.rtol.to_bits(), rule.atol.to_bits(), rule.poison as u64, rule.partial.into()];
        let args = [
            bytes_of(&output.layout),
            bytes_of(&wanted.layout),
            bytes_of(&rtol),
            bytes_of(&atol),
            bytes_of(&poison),
            bytes_of(&partial),
        ];
        self.ask(gpu, "warpsweep_compare", output.layout.count, Tally::EMPTY, &args)
    }

    /// How many elements differ in their bits, and the first, if any does.
    pub fn differ(&self, gpu: &Gpu, now: View, before: View) -> Result<Option<(u64, usize)>> {
        let args = [bytes_of(&now.layout), bytes_of(&before.layout)];
        let tally = self.ask(gpu, "warpsweep_differ", now.layout.count, Tally::EMPTY, &args)?;
        Ok((tally.counts[2] > 0).then_some((tally.counts[2], tally.firsts[2] as usize)))
    }

    /// As `Array::log_magnitudes`.
    pub fn log_magnitudes(&self, gpu: &Gpu, view: View) -> Result<[f64; 2]> {
        self.ask(gpu, "warpsweep_log_magnitudes", view.layout.count, [0.0; 2], &[bytes_of(&view.layout)])
    }

    /// Between views of one type and count, whatever their layouts.
    fn copy(&self, gpu: &Gpu, to: View, from: View) -> Result {
        self.over(gpu, "warpsweep_copy_view", to.layout.count, &[bytes_of(&to.layout), bytes_of(&from.layout)])
    }

    /// A dense copy on the card.
    pub fn snapshot(&self, gpu: &Gpu, view: View) -> Result<(Memory, View)> {
        let memory = gpu.allocate(view.layout.count * view.layout.size)?;
        let dense = View::dense(memory.address, view.dtype, view.layout.count);
        self.copy(gpu, dense, view).map(|()| (memory, dense))
    }

    pub fn download(&self, gpu: &Gpu, view: View, shape: &[usize]) -> Result<Array> {
        let mut array = Array::zeros(view.dtype, shape);
        gpu.download(array.bytes_mut(), self.snapshot(gpu, view)?.0.address).map(|()| array)
    }

    /// `array` has the view's type and count.
    pub fn upload(&self, gpu: &Gpu, view: View, array: &Array) -> Result {
        let (staging, dense) = gpu.hold(array)?;
        self.copy(gpu, view, dense).and_then(|()| gpu.finish()).map(|()| drop(staging))
    }
}

impl Gpu {
    /// A dense copy on the card.
    pub fn hold(&self, array: &Array) -> Result<(Memory, View)> {
        let memory = self.allocate(array.bytes().len())?;
        let view = View::dense(memory.address, array.dtype(), array.len());
        self.upload(memory.address, array.bytes()).map(|()| (memory, view))
    }
}
