//! A workload file, and a sweep file that lists them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arg, At, Axis, AxisTable, Buffers, Chart, Expr, Template, Variant};

/// One job, and the variants that do it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Workload {
    /// Default: the file's stem.
    pub name: Option<At<String>>,
    pub title: Option<String>,
    pub question: Option<String>,
    /// A template that answers the question from the run's numbers.
    pub answer: Option<At<String>>,
    /// The variant that `speedup` is over.
    pub baseline: Option<At<String>>,
    pub seed: Option<u64>,
    /// Axes that change the job without shaping or filling a buffer.
    pub problem: Vec<At<String>>,
    pub axes: AxisTable,
    /// Named expressions.
    pub values: IndexMap<String, Expr>,
    pub require: Vec<Requirement>,
    pub buffers: Buffers,
    pub compile: Compile,
    pub work: Work,
    pub check: Check,
    pub measure: Measure,
    #[serde(rename = "variant")]
    pub variants: Vec<Variant>,
    #[serde(rename = "chart")]
    pub charts: Vec<At<Chart>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub that: Expr,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Compiler {
    Nvrtc,
    Nvcc,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Compile {
    /// Default: NVRTC, and nvcc for the files that it cannot compile.
    pub compiler: Option<Compiler>,
    pub flags: Vec<Template>,
    pub include_dirs: Vec<At<String>>,
    /// Headers to include first.
    pub includes: Vec<At<String>>,
}

/// What the job needs at the least.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Work {
    pub bytes: Option<Expr>,
    pub flops: Option<Expr>,
    /// Roots, exponentials and the like.
    pub special: Option<Expr>,
}

impl Work {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        [&self.bytes, &self.flops, &self.special].into_iter().flatten()
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The variant whose outputs are right, or a .npy file of the only output.
    pub reference: Option<At<String>>,
    pub rtol: Option<Expr>,
    pub atol: Option<Expr>,
    pub oracle: Option<Oracle>,
}

/// A built-in Rust function that confirms the reference.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Oracle {
    pub cpu: At<String>,
    pub args: At<Vec<Arg>>,
    #[serde(rename = "where")]
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    /// cupti, gated_events, events, graph, host_sync or host.
    pub timer: Option<Axis>,
    /// cold or warm.
    pub cache: Option<Axis>,
    /// Untimed launches first; 0 or "none" starts a fresh process for each sample.
    pub warmup: Option<Axis>,
    pub precision: Option<At<f64>>,
    pub budget_s: Option<At<f64>>,
    pub min_samples: Option<At<usize>>,
    pub max_samples: Option<At<usize>>,
    /// For one launch.
    pub timeout_s: Option<At<f64>>,
}

impl Measure {
    /// The settings that a list makes an axis.
    pub const SWEPT: [&str; 3] = ["timer", "cache", "warmup"];

    pub fn swept(&self) -> [(&'static str, &Option<Axis>); 3] {
        let [timer, cache, warmup] = Self::SWEPT;
        [(timer, &self.timer), (cache, &self.cache), (warmup, &self.warmup)]
    }

    pub fn swept_mut(&mut self, name: &str) -> Option<&mut Option<Axis>> {
        let mut settings = Self::SWEPT.into_iter().zip([&mut self.timer, &mut self.cache, &mut self.warmup]);
        settings.find_map(|(known, setting)| (known == name).then_some(setting))
    }

    pub fn over(self, base: Self) -> Self {
        Self {
            timer: self.timer.or(base.timer),
            cache: self.cache.or(base.cache),
            warmup: self.warmup.or(base.warmup),
            precision: self.precision.or(base.precision),
            budget_s: self.budget_s.or(base.budget_s),
            min_samples: self.min_samples.or(base.min_samples),
            max_samples: self.max_samples.or(base.max_samples),
            timeout_s: self.timeout_s.or(base.timeout_s),
        }
    }
}

/// Workloads to run together.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SweepFile {
    pub title: Option<String>,
    pub experiment: Vec<Entry>,
}

/// A workload, and what replaces its own settings.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// A built-in's name, or a path.
    pub workload: At<String>,
    pub name: Option<At<String>>,
    pub title: Option<String>,
    pub question: Option<String>,
    pub answer: Option<At<String>>,
    pub baseline: Option<At<String>>,
    pub seed: Option<u64>,
    /// Default: all.
    pub variants: Option<At<Vec<At<String>>>>,
    #[serde(default)]
    pub axes: AxisTable,
    #[serde(default)]
    pub measure: Measure,
    pub chart: Option<Vec<At<Chart>>>,
}

/// A JSON Schema of both kinds of file.
pub fn schema() -> schemars::Schema {
    #[derive(JsonSchema)]
    #[serde(untagged)]
    #[schemars(title = "A warpsweep workload or sweep file")]
    #[expect(dead_code, reason = "only its schema is used")]
    enum File {
        Workload(Box<Workload>),
        Sweep(SweepFile),
    }
    schemars::schema_for!(File)
}
