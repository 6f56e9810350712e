//! Silhouette scores as scikit-learn defines them. Arguments: `points` (f32) and `labels` (any i32).

use std::ops::Range;

use itertools::Itertools;
use num_traits::AsPrimitive;
use rayon::prelude::*;

use super::pairwise::{self, BAND, Cloud, Real};
use super::{Call, Function, Outcome};
use crate::array::Array;

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("silhouette::serial", scores::<f32, false>),
    ("silhouette::parallel", scores::<f32, true>),
    ("silhouette::oracle", scores::<f64, true>),
];

fn scores<T: Real + AsPrimitive<T>, const PARALLEL: bool>(output: &mut Array, call: &Call) -> Outcome {
    let (points, n, dims) = pairwise::points(call.array(0)?)?;
    let (labels, output) = (call.slice::<i32>(1)?, output.as_mut_slice::<f32>()?);
    if labels.len() != n || output.len() != n {
        return Err(
            format!("{n} points need as many labels and scores, not {} and {}", labels.len(), output.len()).into()
        );
    }

    // In label order, each cluster is one run of a row of distances.
    let order = (0..n).sorted_by_key(|&point| labels[point]).collect_vec();
    let starts = (0..=n).filter(|&at| at == 0 || at == n || labels[order[at]] != labels[order[at - 1]]);
    let clusters = starts.tuple_windows().map(|(start, end)| start..end).collect_vec();
    let cloud = Cloud::<T>::new(n, dims, |point, axis| points[order[point] * dims + axis]);

    let band = |rows: &mut Vec<T>, (index, scores): (usize, &mut [f32])| {
        rows.resize(scores.len() * n, T::zero());
        cloud.distances(index * BAND, rows);
        for ((point, row), out) in (index * BAND..).zip(rows.chunks(n)).zip(scores) {
            *out = score(point, row, &clusters) as f32;
        }
    };
    let mut sorted = vec![0.0; n];
    if PARALLEL {
        sorted.par_chunks_mut(BAND).enumerate().for_each_init(Vec::new, band);
    } else {
        let mut rows = Vec::new();
        sorted.chunks_mut(BAND).enumerate().for_each(|chunk| band(&mut rows, chunk));
    }
    for (point, score) in order.into_iter().zip(sorted) {
        output[point] = score;
    }
    Ok(())
}

fn score<T: Real>(point: usize, distances: &[T], clusters: &[Range<usize>]) -> f64 {
    let (mut within, mut nearest) = (0.0, f64::INFINITY);
    for cluster in clusters {
        let total = total(&distances[cluster.clone()]);
        if cluster.contains(&point) {
            within = total / (cluster.len() - 1) as f64;
        } else {
            nearest = nearest.min(total / cluster.len() as f64);
        }
    }
    // NaN comes from a one-point cluster, from 0 / 0, or from there being no other cluster: each scores 0.
    let score = (nearest - within) / nearest.max(within);
    if score.is_nan() { 0.0 } else { score }
}

/// A sum in f64, in several lanes because one chain of additions would take longer than the distances.
fn total<T: Real>(values: &[T]) -> f64 {
    let widen = AsPrimitive::<f64>::as_;
    let (groups, rest) = values.as_chunks::<8>();
    let lanes = groups.iter().fold([0.0; 8], |sums, group| std::array::from_fn(|lane| sums[lane] + widen(group[lane])));
    lanes.into_iter().chain(rest.iter().copied().map(widen)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::DType;
    use crate::cpu::Arg;

    fn assert_scores(points: &[f32], labels: &[i32], expected: &[f32]) {
        let n = labels.len();
        let inputs = [Array::from_slice(&[n, points.len() / n], points), Array::from_slice(&[n], labels)];
        for (name, function) in FUNCTIONS {
            let mut output = Array::zeros(DType::F32, &[n]);
            function(&mut output, &Call { args: inputs.iter().map(Arg::Array).collect(), seed: 1 }).unwrap();
            for (found, expected) in output.as_slice::<f32>().unwrap().iter().zip_eq(expected) {
                assert!((found - expected).abs() < 1e-6, "{name}: {found} is not {expected}");
            }
        }
    }

    #[test]
    fn one_point_clusters_score_zero() {
        assert_scores(&[0.0, 1.0, 2.0, 10.0], &[0, 0, 1, 3], &[0.5, 0.0, 0.0, 0.0]);
        assert_scores(&[0.0, 1.0, 10.0], &[1, 1, 3], &[0.9, 8.0 / 9.0, 0.0]);
    }

    #[test]
    fn labels_are_any_integers_in_any_order() {
        assert_scores(&[0.0, 10.0, 1.0], &[i32::MAX, -5, i32::MAX], &[0.9, 0.0, 8.0 / 9.0]);
    }

    #[test]
    fn identical_points_score_zero() {
        assert_scores(&[4.0; 8], &[0, 1, 0, 1], &[0.0; 4]);
    }

    #[test]
    fn clusters_span_bands_and_panels() {
        // Two interleaved clusters of 50 on a line, 1,000 apart: the mean distances have closed forms.
        let points = (0..100).map(|i| (i / 2 + i % 2 * 1000) as f32).collect_vec();
        let labels = (0..100).map(|i| i % 2).collect_vec();
        let expected = points.iter().map(|&x| {
            let (rank, other_centre) = if x < 1000.0 { (x, 1024.5) } else { (x - 1000.0, 24.5) };
            let within = (rank * (rank + 1.0) + (49.0 - rank) * (50.0 - rank)) / 2.0 / 49.0;
            1.0 - within / (x - other_centre).abs()
        });
        assert_scores(&points, &labels, &expected.collect_vec());
    }
}
