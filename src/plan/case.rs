//! One variant at one point, with every expression worked out. It holds no paths, so that its hash does not either.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Measure;
use crate::array::{DType, Parameters, Pattern};
use crate::data::Wanted;
use crate::journal::Work;
use crate::spec::{Closure, Place, Role};
use crate::value::{Axes, Value, point_name};
use crate::verdict::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub experiment: String,
    pub variant: String,
    pub axes: Axes,
    pub seed: u64,
    /// Those that it is given or must write.
    pub buffers: Vec<Arc<Buffer>>,
    /// Set-up launches first. Empty for a CPU variant, and where `skipped`.
    pub launches: Vec<Launch>,
    pub cpu: Option<CpuCall>,
    /// Why it is not to run.
    pub skipped: Option<String>,
    pub work: Work,
    pub measure: Measure,
    pub closure: Closure,
    pub expect: Vec<Verdict>,
}

impl Case {
    pub fn name(&self) -> String {
        point_name(&self.experiment, &self.variant, &self.axes)
    }

    pub fn timed_launches(&self) -> impl Iterator<Item = &Launch> + Clone {
        self.launches.iter().filter(|launch| !launch.setup)
    }

    /// The bytes of the buffers that pass a test.
    pub fn bytes(&self, counts: impl Fn(&Buffer) -> bool) -> u64 {
        self.buffers
            .iter()
            .filter(|buffer| counts(buffer))
            .fold(0, |sum, buffer| sum.saturating_add(buffer.bytes() as u64))
    }

    /// The most card memory that checking and timing it takes: a guarded and an ordinary copy of each buffer, the
    /// right values of each output, and each input as first filled.
    pub fn card_bytes(&self) -> u64 {
        let copies =
            [|_: &Buffer| true, |_: &Buffer| true, |buffer: &Buffer| buffer.role.is_output(), Buffer::is_filled];
        copies.into_iter().fold(0, |sum, counts| sum.saturating_add(self.bytes(counts)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    /// A key of `Plan::units`.
    pub unit: String,
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared: u32,
    pub args: Vec<Arg>,
    pub setup: bool,
    #[serde(skip)]
    pub place: Place,
}

impl Launch {
    pub fn blocks(&self) -> u128 {
        self.grid.iter().map(|&size| u128::from(size)).product()
    }

    pub fn block_threads(&self) -> u128 {
        self.block.iter().map(|&size| u128::from(size)).product()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Arg {
    /// An index of `Case::buffers`.
    Buffer(usize),
    Null,
    /// With its type if it was cast.
    Scalar(Value, Option<DType>),
    Struct(Vec<Arg>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CpuCall {
    pub function: String,
    /// An index of `Case::buffers`.
    pub output: usize,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub role: Role,
    pub shape: Vec<usize>,
    /// Elements from one row's start to the next.
    pub pitch: usize,
    /// Bytes from one element to the next.
    pub stride: usize,
    /// One with no name, unless it is an array of structs.
    pub fields: Vec<Field>,
    pub rows_of: Option<String>,
    pub symbol: Option<String>,
    /// Whether all variants have it.
    pub shared: bool,
    pub partial: bool,
    pub expected: Option<DataFile>,
    pub rtol: Option<f64>,
    pub atol: Option<f64>,
}

impl Buffer {
    pub fn elements(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn columns(&self) -> usize {
        self.shape.last().copied().unwrap_or(1)
    }

    pub fn rows(&self) -> usize {
        self.elements() / self.columns()
    }

    pub fn bytes(&self) -> usize {
        self.rows() * self.pitch * self.stride
    }

    pub fn is_written(&self) -> bool {
        self.role != Role::Input
    }

    pub fn is_filled(&self) -> bool {
        self.fields.iter().any(|field| field.fill.is_some())
    }

    /// The place of an element, counted in row-major order, on each axis.
    pub fn coordinates(&self, index: usize) -> Vec<usize> {
        let mut span = self.elements();
        let along = |&size: &usize| {
            span /= size;
            index / span % size
        };
        self.shape.iter().map(along).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// `buffer`, or `buffer.member`.
    pub name: String,
    pub dtype: DType,
    pub offset: usize,
    pub fill: Option<Fill>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fill {
    Generated(Pattern, Parameters),
    File(DataFile),
    Made { function: String, args: Vec<Value> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DataFile {
    /// Of its values; a key of `Plan::files`.
    pub digest: String,
    pub wanted: Wanted,
}

/// The offsets of a struct's members, given each one's size and alignment, then its own size and alignment.
pub fn c_layout(members: impl IntoIterator<Item = (usize, usize)>) -> (Vec<usize>, usize, usize) {
    let (mut offsets, mut end, mut alignment) = (Vec::new(), 0usize, 1);
    for (size, align) in members {
        offsets.push(end.next_multiple_of(align));
        (end, alignment) = (end.next_multiple_of(align) + size, alignment.max(align));
    }
    (offsets, end.next_multiple_of(alignment), alignment)
}
