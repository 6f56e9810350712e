//! Poison, and comparing an output cell by cell. `kernels/harness/compare.cu` does the same on the card.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::{Array, DType, Number};

/// What an output holds before a launch. The order is shared with `kernels/harness/view.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poison {
    /// Large values of alternating sign, which a maximum or a minimum with old output cannot ignore as it does NaN.
    Large,
    /// The same with the other signs.
    Opposite,
    /// All ones: NaN in every float type.
    Ones,
}

impl Poison {
    pub fn bits(self, dtype: DType, index: usize) -> u64 {
        let negative = (index % 2 == 1) != (self == Self::Opposite);
        let large = 0x5a5a_5a5a_5a5a_5a5a | u64::from(negative) << (8 * dtype.size() - 1);
        dtype.mask() & if self == Self::Ones { u64::MAX } else { large }
    }

    pub fn array(self, dtype: DType, shape: &[usize]) -> Array {
        Array::from_bits(dtype, shape, |index| self.bits(dtype, index))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub rtol: f64,
    pub atol: f64,
    /// What the output held before the launch.
    pub poison: Poison,
    /// Cells in which the wanted values still hold `Poison::Large` are left out.
    pub partial: bool,
}

/// What a comparison found. Its arrays count the cells that were never written, are NaN, and differ.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Tally {
    pub counts: [u64; 3],
    pub firsts: [u64; 3],
    pub compared: u64,
    /// Equal for equal outputs.
    pub checksum: u64,
    pub max_error: f64,
}

impl Tally {
    pub const EMPTY: Self = Self { counts: [0; 3], firsts: [u64::MAX; 3], compared: 0, checksum: 0, max_error: 0.0 };

    fn join(self, other: Self) -> Self {
        Self {
            counts: std::array::from_fn(|kind| self.counts[kind] + other.counts[kind]),
            firsts: std::array::from_fn(|kind| self.firsts[kind].min(other.firsts[kind])),
            compared: self.compared + other.compared,
            checksum: self.checksum.wrapping_add(other.checksum),
            max_error: self.max_error.max(other.max_error),
        }
    }
}

impl Array {
    pub fn compare(&self, wanted: &Self, rule: Rule) -> Tally {
        let cell = |mut tally: Tally, index: usize| {
            let (bits, wanted_bits) = (self.bits(index), wanted.bits(index));
            if rule.partial && wanted_bits == Poison::Large.bits(wanted.dtype, index) {
                return tally;
            }
            let (found, want) = (self.dtype.decode(bits), wanted.dtype.decode(wanted_bits));
            let error = match (found, want) {
                (Number::Int(found), Number::Int(want)) => found.abs_diff(want) as f64,
                _ if found.to_f64() == want.to_f64() => 0.0,
                _ => (found.to_f64() - want.to_f64()).abs(),
            };
            let close = error == 0.0 || (error.is_finite() && error <= rule.atol + rule.rtol * want.to_f64().abs());
            let unwritten = !close && bits == rule.poison.bits(self.dtype, index);
            tally.compared += 1;
            tally.checksum = tally.checksum.wrapping_add(bits.wrapping_mul(2 * index as u64 + 1));
            if !unwritten && error.is_finite() {
                tally.max_error = tally.max_error.max(error);
            }
            if !close {
                let kind = if unwritten {
                    0
                } else if found.to_f64().is_nan() {
                    1
                } else {
                    2
                };
                tally.counts[kind] += 1;
                tally.firsts[kind] = tally.firsts[kind].min(index as u64);
            }
            tally
        };
        (0..self.len()).into_par_iter().fold(|| Tally::EMPTY, cell).reduce(|| Tally::EMPTY, Tally::join)
    }

    /// The sum of the base-2 logarithms of the magnitudes that are finite, not 0 and not poison, and their count.
    pub fn log_magnitudes(&self) -> [f64; 2] {
        let written = (0..self.len()).into_par_iter().filter(|&at| self.bits(at) != Poison::Large.bits(self.dtype, at));
        let logs =
            written.map(|at| self.dtype.decode(self.bits(at)).to_f64().abs().log2()).filter(|log| log.is_finite());
        logs.map(|log| [log, 1.0]).reduce(|| [0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: Rule = Rule { rtol: 1e-3, atol: 0.0, poison: Poison::Ones, partial: false };

    #[test]
    fn each_bad_cell_is_counted_by_its_kind() {
        let (poison, infinity) = (f32::from_bits(u32::MAX), f32::INFINITY);
        let found = Array::from_slice(&[7], &[1.0005, poison, f32::NAN, 4.5, infinity, 1.0, f32::NAN]);
        let wanted = Array::from_slice(&[7], &[1.0, 2.0, 3.0, 4.0, f64::INFINITY, f64::INFINITY, f64::NAN]);
        let tally = found.compare(&wanted, RULE);
        assert_eq!((tally.counts, tally.firsts, tally.max_error), ([1, 2, 2], [1, 2, 3], 0.5));
    }

    #[test]
    fn integers_are_compared_exactly_and_may_equal_the_poison() {
        let exact = Rule { rtol: 0.0, ..RULE };
        let found = Array::from_slice(&[2], &[-1, i64::MAX]);
        assert_eq!(found.compare(&Array::from_slice(&[2], &[-1, i64::MAX - 1]), exact).counts, [0, 0, 1]);
    }

    #[test]
    fn a_partial_output_is_compared_where_the_reference_wrote() {
        let mut wanted = Poison::Large.array(DType::F32, &[4]);
        wanted.as_mut_slice::<f32>().unwrap()[1] = 8.0;
        let tally = Poison::Ones.array(DType::F32, &[4]).compare(&wanted, Rule { partial: true, ..RULE });
        assert_eq!((tally.compared, tally.counts), (1, [1, 0, 0]));
        assert_eq!(wanted.log_magnitudes(), [3.0, 1.0]);
    }
}
