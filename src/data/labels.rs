//! Labels of any kind, renumbered from 0.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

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

/// The label that a text stands for: an accent is the same whether it is a character of its own or not.
pub fn text(text: &str) -> String {
    text.nfkc().collect()
}

pub fn renumber<Label: Ord>(labels: &[Label], shape: &[usize], wanted: Wanted) -> Result<Loaded, Problem> {
    let mut numbers = BTreeMap::new();
    numbers.extend(labels.iter().map(|label| (label, 0)));
    numbers.values_mut().zip(0..).for_each(|(number, place)| *number = place);
    let (count, dtype) = (numbers.len(), wanted.dtype);
    let mut array = Array::zeros(dtype, &wanted.fit(shape)?);
    for (label, element) in labels.iter().zip(array.bytes_mut().chunks_exact_mut(dtype.size())) {
        wanted.store(Number::Int(numbers[label]), element).map_err(|_| Problem::TooManyLabels { count, dtype })?;
    }
    Ok(Loaded { array, labels: Some(count) })
}
