//! Generated inputs. `kernels/harness/fill.cu` computes the same bits on the card.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Array, DType, Number};
use crate::random::Stream;

/// The order is shared with `kernels/harness/fill.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pattern {
    Uniform,
    Integers,
    Normal,
    Sequence,
    Clusters,
    Labels,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Pod, Zeroable)]
pub struct Parameters {
    /// The low end, the mean or the start.
    pub base: f64,
    pub high: f64,
    /// The standard deviation or the step.
    pub scale: f64,
    pub clusters: u64,
    pub skew: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Generator {
    pub pattern: Pattern,
    pub parameters: Parameters,
    pub source: Source,
}

/// Where a buffer's random numbers come from.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Source {
    values: u64,
    centres: u64,
    /// The same for all buffers, so that points and their labels agree.
    labels: u64,
    rows: u64,
    width: u64,
}

impl Source {
    pub fn new(seed: u64, buffer: &str, shape: &[usize]) -> Self {
        let [values, centres, labels] =
            [buffer, &format!("{buffer} centres"), " labels"].map(|name| Stream::named(seed, name).0);
        let rows = shape.first().map_or(1, |&rows| rows as u64);
        Self { values, centres, labels, rows, width: shape.iter().product::<usize>() as u64 / rows }
    }
}

impl Generator {
    pub fn array(&self, dtype: DType, shape: &[usize]) -> Array {
        Array::from_bits(dtype, shape, |index| self.bits(dtype, index as u64))
    }

    fn bits(&self, dtype: DType, index: u64) -> u64 {
        let (Parameters { base, high, scale, .. }, Source { values, centres, width, .. }) =
            (self.parameters, self.source);
        let (values, encode) = (Stream(values), |value| dtype.encode(Number::Float(value)));
        match self.pattern {
            Pattern::Uniform => {
                // Rounding may reach the excluded end.
                let bits = encode(base + (high - base) * values.unit(index));
                if dtype.decode(bits).to_f64() < high { bits } else { encode(base) }
            }
            Pattern::Integers => encode(base + values.below(index, (high - base) as u64) as f64),
            Pattern::Normal => encode(base + scale * values.normal(index)),
            Pattern::Sequence => encode(base + scale * index as f64),
            Pattern::Labels => encode(self.label(index / width) as f64),
            Pattern::Clusters => {
                let place = self.label(index / width).wrapping_mul(width).wrapping_add(index % width);
                encode(base + (high - base) * Stream(centres).unit(place) + scale * values.normal(index))
            }
        }
    }

    fn label(&self, row: u64) -> u64 {
        let Parameters { clusters, skew, .. } = self.parameters;
        // Where there are rows enough, no cluster is empty.
        if row < clusters && clusters <= self.source.rows {
            return row;
        }
        // The draw to the power of the skew, by squaring: `powi` may round otherwise than the card.
        let (mut label, mut power) = (clusters as f64, Stream(self.source.labels).unit(row));
        for bit in 0..=skew.ilog2() {
            label *= if skew >> bit & 1 == 1 { power } else { 1.0 };
            power *= power;
        }
        (label as u64).min(clusters - 1)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn values(pattern: Pattern, parameters: Parameters, dtype: DType, shape: &[usize]) -> Vec<f64> {
        let array = Generator { pattern, parameters, source: Source::new(1, "x", shape) }.array(dtype, shape);
        (0..array.len()).map(|index| dtype.decode(array.bits(index)).to_f64()).collect()
    }

    #[test]
    fn the_high_end_is_excluded_even_after_rounding() {
        let unit = values(Pattern::Uniform, Parameters { high: 1.0, ..Default::default() }, DType::Bf16, &[20_000]);
        assert!(unit.iter().all(|value| (0.0..1.0).contains(value)));
        let dice =
            values(Pattern::Integers, Parameters { base: -2.0, high: 2.0, ..Default::default() }, DType::I8, &[99]);
        assert_eq!(dice.iter().map(|&value| value as i8).sorted().dedup().collect_vec(), [-2, -1, 0, 1]);
    }

    #[test]
    fn labels_name_the_clusters_of_the_points() {
        let parameters = Parameters { high: 1.0, clusters: 7, skew: 50, ..Default::default() };
        let labels = values(Pattern::Labels, parameters, DType::I32, &[40]);
        let points = values(Pattern::Clusters, parameters, DType::F32, &[40, 2]);
        assert_eq!(labels.iter().map(|&label| label as i32).unique().count(), 7);
        for (a, b) in (0..40).cartesian_product(0..40) {
            assert_eq!(labels[a] == labels[b], points[2 * a] == points[2 * b]);
        }
    }
}
