//! Element types, and arrays of them in host memory.

mod compare;
mod dtype;
mod generate;

use rayon::prelude::*;

pub use compare::{Poison, Rule, Tally};
pub use dtype::{DType, Element, Number};
pub use generate::{Generator, Parameters, Pattern, Source};

/// A dense row-major array in host memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    dtype: DType,
    shape: Vec<usize>,
    /// Whole words, so that the bytes are aligned for every element type.
    words: Vec<u64>,
}

impl Array {
    pub fn zeros(dtype: DType, shape: &[usize]) -> Self {
        let bytes = shape.iter().product::<usize>() * dtype.size();
        Self { dtype, shape: shape.to_vec(), words: vec![0; bytes.div_ceil(8)] }
    }

    /// Panics unless `values` has exactly the elements that `shape` asks for.
    pub fn from_slice<T: Element>(shape: &[usize], values: &[T]) -> Self {
        let mut array = Self::zeros(T::DTYPE, shape);
        array.bytes_mut().copy_from_slice(bytemuck::cast_slice(values));
        array
    }

    /// Each element is the low bytes of what `bits` gives for its index.
    pub fn from_bits(dtype: DType, shape: &[usize], bits: impl Fn(usize) -> u64 + Sync) -> Self {
        let mut array = Self::zeros(dtype, shape);
        let elements = array.bytes_mut().par_chunks_mut(dtype.size()).with_min_len(1 << 14).enumerate();
        elements.for_each(|(index, element)| element.copy_from_slice(&bits(index).to_le_bytes()[..dtype.size()]));
        array
    }

    pub fn bits(&self, index: usize) -> u64 {
        // Elements never straddle words.
        let offset = index * self.dtype.size();
        (self.words[offset / 8] >> (offset % 8 * 8)) & self.dtype.mask()
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len() * self.dtype.size()]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let bytes = self.len() * self.dtype.size();
        &mut bytemuck::cast_slice_mut(&mut self.words)[..bytes]
    }

    pub fn as_slice<T: Element>(&self) -> Result<&[T], WrongType> {
        self.expect_type::<T>()?;
        Ok(bytemuck::cast_slice(self.bytes()))
    }

    pub fn as_mut_slice<T: Element>(&mut self) -> Result<&mut [T], WrongType> {
        self.expect_type::<T>()?;
        Ok(bytemuck::cast_slice_mut(self.bytes_mut()))
    }

    fn expect_type<T: Element>(&self) -> Result<(), WrongType> {
        if self.dtype == T::DTYPE { Ok(()) } else { Err(WrongType { wanted: T::DTYPE, found: self.dtype }) }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a buffer of {wanted}, found one of {found}")]
pub struct WrongType {
    wanted: DType,
    found: DType,
}
