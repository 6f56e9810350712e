//! Euclidean distances on the host, laid out so that the compiler vectorises them.

use multiversion::multiversion;
use multiversion::target::target_cfg_f;
use num_traits::{AsPrimitive, Float};

use super::Outcome;
use crate::array::Array;

/// `ROWS` points are measured against `LANES` at once: enough independent sums to hide an addition's latency.
const LANES: usize = 32;
const ROWS: usize = 3;

/// The rows to ask for at once, so that a panel is used many times while it is in the cache.
pub const BAND: usize = 24;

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
        fill_rows(self, first, rows);
    }

    /// The squared distances from `points` to those of a panel. Written out by row, since a loop or a closure over
    /// the rows is not vectorised.
    #[inline(always)]
    fn to_panel(&self, points: [usize; ROWS], panel: &[[T; LANES]], fused: bool) -> [[T; LANES]; ROWS] {
        let [a, b, c] = points.map(|point| (&self.panels[point / LANES * self.dims..], point % LANES));
        let mut squares = [[T::zero(); LANES]; ROWS];
        for (axis, others) in panel.iter().enumerate() {
            add_squares(&mut squares[0], a.0[axis][a.1], others, fused);
            add_squares(&mut squares[1], b.0[axis][b.1], others, fused);
            add_squares(&mut squares[2], c.0[axis][c.1], others, fused);
        }
        squares
    }
}

#[inline(always)]
fn add_squares<T: Real>(sums: &mut [T; LANES], own: T, others: &[T; LANES], fused: bool) {
    for (sum, &other) in sums.iter_mut().zip(others) {
        let gap = own - other;
        *sum = if fused { gap.mul_add(gap, *sum) } else { gap * gap + *sum };
    }
}

/// Compiled for each width of vector, since plain x86-64 has a quarter of today's.
#[multiversion(targets("x86_64+avx512f+fma", "x86_64+avx2+fma"))]
fn fill_rows<T: Real + AsPrimitive<Out>, Out: Copy + 'static>(cloud: &Cloud<T>, first: usize, rows: &mut [Out]) {
    let fused = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    for (index, panel) in cloud.panels.chunks(cloud.dims).enumerate() {
        for (top, rows) in (first..).step_by(ROWS).zip(rows.chunks_mut(ROWS * cloud.len)) {
            let points = std::array::from_fn(|row| (top + row).min(cloud.len - 1));
            for (row, squares) in rows.chunks_mut(cloud.len).zip(&cloud.to_panel(points, panel, fused)) {
                for (cell, square) in row[index * LANES..].iter_mut().zip(squares) {
                    *cell = square.sqrt().as_();
                }
            }
        }
    }
}

/// The coordinates, the count and the dimension of a matrix with a point in each row.
pub fn points(matrix: &Array) -> Outcome<(&[f32], usize, usize)> {
    match *matrix.shape() {
        [len, dims] if len > 0 && dims > 0 => Ok((matrix.as_slice()?, len, dims)),
        _ => Err(format!("expected points of shape [n, d], found {:?}", matrix.shape()).into()),
    }
}
