//! Windowed sums of exp(−(a − b)²).
//!
//! | Function | Arguments |
//! |---|---|
//! | `serial`, `oracle` | `matrix` (f32 or f64), `starts`, `window_i`, `window_j` |
//! | `starts` | `n`, the rows that a window spans, and 1 to keep the windows disjoint |

use num_traits::{AsPrimitive, Float};
use rayon::prelude::*;

use super::{Call, Function, Outcome};
use crate::array::{Array, DType, Element};
use crate::random::Stream;

pub const FUNCTIONS: &[(&str, Function)] =
    &[("gaussian::serial", sums::<false>), ("gaussian::oracle", sums::<true>), ("gaussian::starts", starts)];

const GROUP: usize = 20;

/// The variant takes each exponential in f32 on one core, and the oracle in f64 on all.
fn sums<const ORACLE: bool>(output: &mut Array, call: &Call) -> Outcome {
    let term = |square: f64| if ORACLE { (-square).exp() } else { (-square as f32).exp().into() };
    match call.array(0)?.dtype() {
        DType::F32 => fill::<f32>(output, call, term, ORACLE),
        _ => fill::<f64>(output, call, term, ORACLE),
    }
}

fn fill<T>(output: &mut Array, call: &Call, term: impl Fn(f64) -> f64 + Sync, parallel: bool) -> Outcome
where
    T: Element + Float + AsPrimitive<f64> + Sync,
{
    let (matrix, starts) = (call.slice::<T>(0)?, call.slice::<i32>(1)?);
    let (window_i, window_j) = (call.int::<usize>(2)?, call.int::<usize>(3)?);
    let &[n, d @ (1..)] = call.array(0)?.shape() else { return Err("expected a matrix of shape [n, d]".into()) };
    let span = window_i.max(window_j);
    if let Some(start) = starts.iter().find(|&&start| start < 0 || start as usize + span > n) {
        return Err(format!("a window of {span} rows at {start} does not lie within the matrix's {n}").into());
    }
    if output.len() != starts.len() {
        return Err(format!("expected an output of {} sums, found {}", starts.len(), output.len()).into());
    }
    let window = |(sum, &start): (&mut f32, &i32)| {
        let rows = matrix[start as usize * d..].chunks(d);
        let pairs = itertools::iproduct!(rows.clone().take(window_i), rows.take(window_j));
        let pair = |(a, b): (&[T], &[T])| a.iter().zip(b).map(|(a, b)| term((a.as_() - b.as_()).powi(2))).sum::<f64>();
        *sum = pairs.map(pair).sum::<f64>() as f32;
    };
    if parallel {
        output.as_mut_slice()?.par_iter_mut().zip(starts).for_each(window);
    } else {
        output.as_mut_slice()?.iter_mut().zip(starts).for_each(window);
    }
    Ok(())
}

/// Each group of 20 ascends. Its windows lie anywhere, or end to end with the groups in a random order.
fn starts(output: &mut Array, call: &Call) -> Outcome {
    let (n, span, disjoint) = (call.int::<i32>(0)? as usize, call.int::<u32>(1)? as usize, call.int::<u8>(2)? != 0);
    let needed = if disjoint { span * output.len() } else { span };
    if n < needed {
        return Err(format!("the windows need {needed} rows, and the matrix has {n}").into());
    }
    let draws = Stream::named(call.seed, "starts");
    let mut groups: Vec<_> = output.as_mut_slice::<i32>()?.chunks_mut(GROUP).zip(0..).collect();
    groups.sort_by_key(|&(_, index)| draws.word(index));
    for (index, start) in groups.iter_mut().flat_map(|(group, _)| group.iter_mut()).enumerate() {
        let anywhere = || Stream(draws.word(index as u64)).below(0, (n - span + 1) as u64) as usize;
        *start = if disjoint { index * span } else { anywhere() } as i32;
    }
    groups.iter_mut().for_each(|(group, _)| group.sort_unstable());
    Ok(())
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::cpu::Arg;

    fn run(function: Function, matrix: &Array, starts: &[i32], window: [i64; 2]) -> Outcome<Vec<f32>> {
        let starts = Array::from_slice(&[starts.len()], starts);
        let mut output = Array::zeros(DType::F32, starts.shape());
        let args = vec![Arg::Array(matrix), Arg::Array(&starts), Arg::Int(window[0]), Arg::Int(window[1])];
        function(&mut output, &Call { args, seed: 1 })?;
        Ok(output.as_slice()?.to_vec())
    }

    fn draw(windows: usize, args: [i64; 3]) -> Outcome<Vec<i32>> {
        let mut output = Array::zeros(DType::I32, &[windows]);
        starts(&mut output, &Call { args: args.map(Arg::Int).into(), seed: 1 })?;
        Ok(output.as_slice()?.to_vec())
    }

    #[test]
    fn each_coordinate_has_its_own_exponential() {
        let values = [0f32, 0.0, 1.0, 2.0, 1.0, 5.0];
        let shifted = values.map(|value| f64::from(value) + 1e12);
        let expected = [2.0 + (-1f32).exp() + (-4f32).exp(), 3.0 + (-9f32).exp()];
        for matrix in [Array::from_slice(&[3, 2], &values), Array::from_slice(&[3, 2], &shifted)] {
            for (function, window) in itertools::iproduct!([sums::<false>, sums::<true>], [[1, 2], [2, 1]]) {
                let found = run(function, &matrix, &[0, 1], window).unwrap();
                assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6));
            }
        }
    }

    #[test]
    fn a_window_outside_the_matrix_is_refused() {
        for start in [-1, 2] {
            let error = run(sums::<false>, &Array::zeros(DType::F64, &[3, 1]), &[start], [1, 2]).unwrap_err();
            assert!(error.to_string().contains(&format!("2 rows at {start}")));
        }
    }

    #[test]
    fn random_windows_reach_every_place_that_fits() {
        let starts = draw(205, [310, 300, 0]).unwrap();
        assert!(starts.chunks(GROUP).all(<[i32]>::is_sorted));
        assert!(starts.into_iter().unique().sorted().eq(0..=10));
    }

    #[test]
    fn disjoint_windows_tile_the_matrix() {
        let starts = draw(205, [615, 3, 1]).unwrap();
        assert!(!starts.is_sorted());
        assert!(starts.into_iter().sorted().eq((0..615).step_by(3)));
        assert!(draw(205, [614, 3, 1]).unwrap_err().to_string().contains("615 rows"));
    }
}
