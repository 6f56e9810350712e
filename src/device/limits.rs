//! The card's rates, measured with the timer that measures everything else.

use bytemuck::bytes_of;

use super::{Burst, Gpu, Harness, Phase, Pipeline, Result, Stopwatch};
use crate::journal::Limits;
use crate::plan::{Cache, Timer};
use crate::stats::Summary;

const BLOCK: u32 = 256;
/// What each thread of the arithmetic kernels does in a round.
const STEPS: usize = 128;

impl Stopwatch {
    pub fn limits(&self, gpu: &Gpu, harness: &Harness) -> Result<Limits> {
        let median_us = |kernel: &str, grid: usize, args: &[&[u8]]| {
            let timed = vec![harness.prepare(kernel, [grid as u32, BLOCK, 0], args)?];
            let pipeline = Pipeline { name: kernel.to_owned(), timed, ..Pipeline::default() };
            let burst =
                Burst { count: 5, timer: Some(Timer::Cupti), cache: Cache::Cold, gated: true, phase: Phase::Warmup };
            self.take(gpu, harness, &pipeline, Burst { count: 1, timer: None, gated: false, ..burst })?;
            loop {
                if let Some(summary) = Summary::of(&self.take(gpu, harness, &pipeline, burst)?, self.tick_us) {
                    return Ok(summary.median.max(self.tick_us));
                }
            }
        };
        let giga_rate = |amount: usize, micros: Result<f64>| micros.map(|micros| amount as f64 / micros / 1e3);

        // Far larger than the L2 cache, where the card has room.
        let memory = gpu.allocate((gpu.memory()?.0 / 4).min(4 << 30).next_multiple_of(1 << 20))?;
        let (start, vectors) = (bytes_of(&memory.address), memory.bytes / 16);
        let (middle, half) = (memory.address + memory.bytes as u64 / 2, vectors / 2);
        let grid = |vectors: usize, each: usize| vectors / BLOCK as usize / each;
        let spinning = gpu.card.sm_count as usize * 32;
        let spin = |kernel, rounds: usize| {
            giga_rate(
                spinning * BLOCK as usize * rounds * STEPS,
                median_us(kernel, spinning, &[start, bytes_of(&rounds)]),
            )
        };
        Ok(Limits {
            fill_gb_per_s: giga_rate(
                memory.bytes,
                median_us("warpsweep_zero", grid(vectors, 1), &[start, bytes_of(&vectors)]),
            )?,
            read_gb_per_s: giga_rate(
                memory.bytes,
                median_us("warpsweep_read", grid(vectors, 4), &[start, bytes_of(&vectors)]),
            )?,
            copy_gb_per_s: giga_rate(
                memory.bytes,
                median_us("warpsweep_copy", grid(half, 1), &[start, bytes_of(&middle), bytes_of(&half)]),
            )?,
            gflop_per_s: 2.0 * spin("warpsweep_fma", 128)?,
            gspecial_per_s: spin("warpsweep_special", 16)?,
            launch_floor_us: median_us("warpsweep_empty", 1, &[])?,
        })
    }
}
