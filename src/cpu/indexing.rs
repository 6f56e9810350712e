//! Doubles an i32 array in place. No arguments.

use super::{Call, Function, Outcome};
use crate::array::Array;

pub const FUNCTIONS: &[(&str, Function)] = &[("indexing::double", double)];

fn double(array: &mut Array, _: &Call) -> Outcome {
    for cell in array.as_mut_slice::<i32>()? {
        *cell = cell.wrapping_mul(2);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_double_and_wrap_as_on_the_card() {
        let mut array = Array::from_slice(&[2, 2], &[0, 21, -3, i32::MAX]);
        double(&mut array, &Call { args: vec![], seed: 1 }).unwrap();
        assert_eq!(array.as_slice::<i32>().unwrap(), [0, 42, -6, -2]);
    }
}
