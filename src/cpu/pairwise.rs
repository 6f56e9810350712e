//! Euclidean distances on the host, laid out so that the compiler vectorises them.

use num_traits::{AsPrimitive, Float};

use super::Outcome;
use crate::array::Array;

/// The points that are measured at once: enough independent sums to hide an addition's latency.
const LANES: usize = 32;

/// The rows to ask for at once, so that a panel is used many times while it is in the cache.
pub const BAND: usize = 16;

/// The type that distances are computed in: `f32` in variants, `f64` in oracles.
pub trait Real: Float + From<f32> + AsPrimitive<f32> + AsPrimitive<f64> + AsPrimitive<i32> + Send + Sync {}
impl Real for f32 {}
impl Real for f64 {}

/// Points in panels of `LANES`, each panel stored a coordinate at a time.
pub struct Cloud<T> {
    panels: Vec<[T; LANES]>,
    len: usize,
    dims: usize,
}

impl<T: Real> Cloud<T> {
    pub fn new(len: usize, dims: usize, coordinate: impl Fn(usize, usize) -> f32) -> Self {
        let mut panels = vec![[T::zero(); LANES]; len.div_ceil(LANES) * dims];
        for (point, axis) in itertools::iproduct!(0..len, 0..dims) {
            panels[point / LANES * dims + axis][point % LANES] = coordinate(point, axis).into();
        }
        Self { panels, len, dims }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Fills `rows` with whole rows of the distance matrix, from row `first` on.
    pub fn distances<Out: Copy + 'static>(&self, first: usize, rows: &mut [Out])
    where
        T: AsPrimitive<Out>,
    {
        for (index, panel) in self.panels.chunks(self.dims).enumerate() {
            for (point, row) in (first..).zip(rows.chunks_mut(self.len)) {
                for (cell, distance) in row[index * LANES..].iter_mut().zip(self.to_panel(point, panel)) {
                    *cell = distance.as_();
                }
            }
        }
    }

    fn to_panel(&self, point: usize, panel: &[[T; LANES]]) -> [T; LANES] {
        let mut squares = [T::zero(); LANES];
        for (own, others) in self.panels[point / LANES * self.dims..].iter().zip(panel) {
            let own = own[point % LANES];
            for (square, &other) in squares.iter_mut().zip(others) {
                *square = *square + (own - other) * (own - other);
            }
        }
        squares.map(T::sqrt)
    }
}

/// The coordinates, the count and the dimension of a matrix with a point in each row.
pub fn points(matrix: &Array) -> Outcome<(&[f32], usize, usize)> {
    match *matrix.shape() {
        [len, dims] if len > 0 && dims > 0 => Ok((matrix.as_slice()?, len, dims)),
        _ => Err(format!("expected points of shape [n, d], found {:?}", matrix.shape()).into()),
    }
}
