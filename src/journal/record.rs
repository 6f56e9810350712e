//! The records of `journal.jsonl`. A field that is added must have a default, so that older journals still open.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::spec::Chart;
use crate::value::{Axes, point_name};
use crate::verdict::{Finding, Verdict};

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
pub enum Record {
    /// The first line, and again each time the run is resumed.
    Run(Run),
    /// Replaces an earlier record of the same `name`.
    Experiment(Experiment),
    /// Replaces an earlier record of the same `uuid`.
    Card(Card),
    /// Replaces an earlier record of the same `Point::name`.
    Point(Box<Point>),
    /// Withdraws the points of these names, which a change has outdated.
    Outdated { points: Vec<String> },
    /// What a profiler saw of a point.
    Profile(Profile),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub format: u32,
    pub title: String,
    /// A hash of the whole sweep (points, sources, flags, inputs), the same in all of its shards.
    pub sweep: String,
    pub shard: Option<Shard>,
    /// How many points this run, or this shard, has when it is complete.
    pub points: usize,
    pub command: Vec<String>,
    /// RFC 3339.
    pub started: String,
    pub version: String,
    pub commit: Option<String>,
    pub cpu: String,
    pub cpu_threads: usize,
    /// Why no GPU was used, if none was.
    pub no_gpu: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub name: String,
    pub title: String,
    pub question: Option<String>,
    /// The template that answers the question.
    pub answer: Option<String>,
    /// Every axis in the order of the file, then the measure settings that are swept.
    pub axes: Vec<String>,
    /// The axes whose values all points of a group share, swept measure settings included.
    pub group_axes: Vec<String>,
    /// In the order of the file.
    pub variants: Vec<String>,
    pub baseline: Option<String>,
    /// What outputs are checked against, in words; `None` if nothing.
    pub checked_against: Option<String>,
    pub seed: u64,
    /// How each input is filled, in words.
    pub inputs: BTreeMap<String, String>,
    /// The hash of each source file and header, by its path relative to the workload.
    pub sources: BTreeMap<String, String>,
    pub charts: Vec<Chart>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub name: String,
    pub uuid: String,
    /// Such as `sm_90`.
    pub arch: String,
    pub driver: String,
    pub sm_count: u32,
    pub memory_bytes: u64,
    pub l2_bytes: u64,
    pub max_sm_clock_mhz: u32,
    pub memory_clock_mhz: u32,
    /// Other processes on the card when the run began, where the driver tells.
    pub other_processes: Option<usize>,
    pub limits: Option<Limits>,
}

/// The card's rates, measured at the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub fill_gb_per_s: f64,
    pub read_gb_per_s: f64,
    /// Bytes read plus bytes written.
    pub copy_gb_per_s: f64,
    /// In f32, with an FMA as two.
    pub gflop_per_s: f64,
    /// Billions of special-function results.
    pub gspecial_per_s: f64,
    /// An empty kernel.
    pub launch_floor_us: f64,
}

/// One row of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The row's place in the whole sweep. Records are appended as points end, which is another order.
    pub order: usize,
    pub experiment: String,
    pub variant: String,
    /// The axes that this variant uses, and swept measure settings. A CPU variant has none of the latter: it is run
    /// once, and belongs to the groups of all of them.
    pub axes: Axes,
    pub on_cpu: bool,
    /// A hash of all that the measurement depends on.
    pub fingerprint: String,
    pub verdict: Verdict,
    pub detail: String,
    /// Whether the verdict is not the expected one.
    pub surprise: bool,
    pub findings: Vec<Finding>,
    /// The `uuid` of the card that this point's group was run on, for its CPU variants too.
    pub card: Option<String>,
    pub timing: Option<Timing>,
    pub work: Work,
    /// The largest absolute difference from the reference.
    pub max_error: Option<f64>,
    pub code: Option<Code>,
}

impl Point {
    pub fn name(&self) -> String {
        point_name(&self.experiment, &self.variant, &self.axes)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The timer that was used, which is not the one asked for where CUPTI was unavailable. `cpu` for a CPU variant.
    pub timer: String,
    /// The timer's resolution.
    pub tick_us: f64,
    /// `cold` or `warm`.
    pub cache: String,
    /// Untimed launches first; 0 if each sample had a fresh process.
    pub warmup: u32,
    /// In the order taken; never empty.
    pub samples_us: Vec<f64>,
    pub sm_clock_mhz: Option<u32>,
    /// Why the card was slowing itself, if it was.
    pub throttling: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub bytes: Option<f64>,
    pub flops: Option<f64>,
    pub special: Option<f64>,
}

impl Limits {
    /// The highest rate at which memory was seen to move.
    pub fn gb_per_s(&self) -> f64 {
        self.fill_gb_per_s.max(self.read_gb_per_s).max(self.copy_gb_per_s)
    }

    /// The least time that `work` can take: that of the unit that it loads most.
    pub fn floor_us(&self, work: &Work) -> Option<f64> {
        [(work.bytes, self.gb_per_s()), (work.flops, self.gflop_per_s), (work.special, self.gspecial_per_s)]
            .into_iter()
            .filter_map(|(amount, giga_rate)| Some(amount? / (giga_rate * 1e3)))
            .reduce(f64::max)
    }
}

/// The compiled code of a point's timed launches: the most that any uses, and the sum of their instructions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// Such as `NVRTC 13.0`.
    pub compiler: String,
    pub flags: Vec<String>,
    pub registers: u32,
    /// Static and dynamic, a block.
    pub shared_bytes: u64,
    /// A thread.
    pub local_bytes: u64,
    /// Resident warps over the most that a multiprocessor holds, 0 to 1, for the launch with the most threads.
    pub occupancy: Option<f64>,
    pub instructions: Instructions,
}

/// Instructions in the code, not instructions executed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    /// Counted in SASS; in PTX otherwise.
    pub sass: bool,
    pub total: u32,
    pub global_loads: u32,
    pub global_stores: u32,
    pub fp32: u32,
    pub fp64: u32,
    pub special: u32,
    pub tensor: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// A `Point::name`.
    pub point: String,
    /// Columns to add to the point's row: `nsys_median_us`, `active_lanes_pct`, `bank_conflicts`, `dram_gb_per_s`.
    pub columns: BTreeMap<String, f64>,
}
