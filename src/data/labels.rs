//! Labels of any kind, renumbered from 0.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use super::{Fault, Loaded, Problem, Wanted};
use crate::array::{Array, Number};

/// The label that a number stands for. `numpy.savetxt` writes whole numbers as floats.
pub fn whole(number: Number) -> Result<i128, Fault> {
    match number {
        Number::Int(value) => Ok(value),
        Number::Float(value) if value.is_nan() => Err(Fault::Missing),
        Number::Float(value) if value as i128 as f64 == value => Ok(value as i128),
        Number::Float(_) => Err(Fault::NotALabel),
    }
}

pub fn renumber<Label: Ord + Hash>(labels: &[Label], shape: &[usize], wanted: Wanted) -> Result<Loaded, Problem> {
    let sorted: BTreeSet<_> = labels.iter().collect();
    let numbers: HashMap<_, _> = sorted.into_iter().zip(0..).collect();
    let (count, dtype) = (numbers.len(), wanted.dtype);
    let mut array = Array::zeros(dtype, &wanted.fit(shape)?);
    for (label, element) in labels.iter().zip(array.bytes_mut().chunks_exact_mut(dtype.size())) {
        wanted.store(Number::Int(numbers[label]), element).map_err(|_| Problem::TooManyLabels { count, dtype })?;
    }
    Ok(Loaded { array, labels: Some(count) })
}
