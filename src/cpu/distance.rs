//! The distance matrix. Arguments: `points` (f32), or `x` and `y` (i32) for truncated integer distances.

use num_traits::AsPrimitive;
use rayon::prelude::*;

use super::pairwise::{self, BAND, Cloud, Real};
use super::{Call, Function, Outcome};
use crate::array::{Array, DType};

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("distance::serial", matrix::<f32, false>),
    ("distance::parallel", matrix::<f32, true>),
    ("distance::oracle", matrix::<f64, true>),
];

fn matrix<T: Real, const PARALLEL: bool>(output: &mut Array, call: &Call) -> Outcome {
    if output.dtype() == DType::I32 {
        let axes = [call.slice::<i32>(0)?, call.slice(1)?];
        if axes[0].len() != axes[1].len() {
            return Err("x and y differ in length".into());
        }
        let cloud = Cloud::<T>::new(axes[0].len(), 2, |point, axis| axes[axis][point] as f32);
        fill::<T, i32>(&cloud, output.as_mut_slice()?, PARALLEL)
    } else {
        let (points, len, dims) = pairwise::points(call.array(0)?)?;
        let cloud = Cloud::<T>::new(len, dims, |point, axis| points[point * dims + axis]);
        fill::<T, f32>(&cloud, output.as_mut_slice()?, PARALLEL)
    }
}

fn fill<T, Out>(cloud: &Cloud<T>, cells: &mut [Out], parallel: bool) -> Outcome
where
    T: Real + AsPrimitive<Out>,
    Out: Copy + Send + 'static,
{
    let n = cloud.len();
    if n == 0 || cells.len() != n * n {
        return Err(format!("expected an output of {n} × {n} cells, found {}", cells.len()).into());
    }
    let band = |(index, rows): (usize, &mut [Out])| cloud.distances(index * BAND, rows);
    if parallel {
        cells.par_chunks_mut(BAND * n).enumerate().for_each(band);
    } else {
        cells.chunks_mut(BAND * n).enumerate().for_each(band);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Arg;
    use crate::random::Stream;

    fn each_function(dtype: DType, inputs: &[Array], check: impl Fn(&Array)) {
        let n = inputs[0].shape()[0];
        for (_, function) in FUNCTIONS {
            let mut output = Array::zeros(dtype, &[n, n]);
            function(&mut output, &Call { args: inputs.iter().map(Arg::Array).collect(), seed: 1 }).unwrap();
            check(&output);
        }
    }

    #[test]
    fn near_points_far_from_the_origin_keep_their_distance() {
        let points = Array::from_slice(&[2, 1], &[512_695f32, 512_804.0]);
        each_function(DType::F32, &[points], |out| {
            assert_eq!(out.as_slice::<f32>().unwrap(), [0.0, 109.0, 109.0, 0.0])
        });
    }

    #[test]
    fn integer_distances_are_truncated() {
        let axes = [Array::from_slice(&[3], &[0, 2, 32_679]), Array::from_slice(&[3], &[0, 2, 32_679])];
        let expected = [0, 2, 46_215, 2, 0, 46_212, 46_215, 46_212, 0];
        each_function(DType::I32, &axes, |out| assert_eq!(out.as_slice::<i32>().unwrap(), expected));
    }

    #[test]
    fn awkward_sizes_match_the_definition() {
        for (n, d) in itertools::iproduct!([1, 31, 33, 70], [1, 3, 17]) {
            let values: Vec<f32> = (0..n * d).map(|i| Stream(7).unit(i as u64) as f32).collect();
            each_function(DType::F32, &[Array::from_slice(&[n, d], &values)], |out| {
                let pairs = itertools::iproduct!(values.chunks(d), values.chunks(d));
                for ((a, b), found) in pairs.zip(out.as_slice::<f32>().unwrap()) {
                    let expected = a.iter().zip(b).fold(0f32, |length, (a, b)| length.hypot(a - b));
                    assert!((found - expected).abs() <= 1e-6 * expected, "n = {n}, d = {d}");
                }
            });
        }
    }

    #[test]
    fn an_output_of_another_size_is_refused() {
        let points = Array::from_slice(&[2, 1], &[0f32, 1.0]);
        let call = Call { args: vec![Arg::Array(&points)], seed: 1 };
        let error = matrix::<f32, false>(&mut Array::zeros(DType::F32, &[3]), &call).unwrap_err();
        assert!(error.to_string().contains("2 × 2"));
    }
}
