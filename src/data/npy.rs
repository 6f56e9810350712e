//! numpy's `.npy` format.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use npyz::{Endianness, NpyFile, NpyHeader, Order, TypeChar, TypeStr, WriterBuilder};
use rayon::prelude::*;

use super::{Content, Fault, Loaded, Place, Problem, Wanted, labels};
use crate::array::{Array, DType, Number};

/// numpy has no bf16, so that is saved as f32, which holds it exactly.
pub fn write_npy(path: &Path, array: &Array) -> io::Result<()> {
    if let Ok(values) = array.as_slice::<half::bf16>() {
        let widened: Vec<_> = values.iter().map(|value| value.to_f32()).collect();
        return write_npy(path, &Array::from_slice(array.shape(), &widened));
    }
    // Our names begin with numpy's letter for the kind, and end in bits where numpy's end in bytes.
    let type_str = format!("<{}{}", &array.dtype().to_string()[..1], array.dtype().size());
    let dtype = npyz::DType::new_scalar(type_str.parse().map_err(io::Error::other)?);
    let shape: Vec<_> = array.shape().iter().map(|&size| size as u64).collect();
    let file = BufWriter::new(File::create(path)?);
    let mut file = npyz::WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(file).write_header_only()?;
    file.write_all(array.bytes())?;
    file.flush()
}

pub(super) fn parse(mut bytes: &[u8], wanted: Wanted) -> Result<Loaded, Problem> {
    let header = NpyHeader::from_reader(&mut bytes).map_err(Problem::NotNpy)?;
    let unsupported = || Problem::ElementType(header.dtype().descr());
    let npyz::DType::Plain(type_str) = header.dtype() else { return Err(unsupported()) };
    let size = type_str.num_bytes().filter(|_| !header.uses_pickled_array()).ok_or_else(unsupported)?;
    let shape: Vec<_> = header.shape().iter().map(|&size| size as usize).collect();
    if shape.iter().try_fold(size, |product, &size| product.checked_mul(size)) != Some(bytes.len()) {
        return Err(Problem::Length { shape, found: bytes.len() });
    }
    if bytes.is_empty() {
        return Err(Problem::Empty);
    }
    let file = Stored { header: &header, shape, bytes, big_endian: type_str.endianness() == Endianness::Big };
    match (element_type(&type_str), wanted.content) {
        (Some(dtype), Content::Numbers) => file.numbers(dtype, wanted),
        (Some(dtype), Content::Expected) => file.numbers(dtype, Wanted { dtype, ..wanted }),
        (Some(dtype), Content::Labels) => file.numbered_labels(dtype, wanted),
        (None, Content::Labels) if matches!(type_str.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr) => {
            file.text_labels(wanted)
        }
        (None, _) => Err(unsupported()),
    }
}

fn element_type(type_str: &TypeStr) -> Option<DType> {
    let kind = match type_str.type_char() {
        TypeChar::Bool | TypeChar::Uint => 'u',
        TypeChar::Int => 'i',
        TypeChar::Float => 'f',
        _ => return None,
    };
    format!("{kind}{}", 8 * type_str.size_field()).parse().ok()
}

/// A file's elements, in whatever order it has them. A `cell` counts them in row-major order.
struct Stored<'a> {
    header: &'a NpyHeader,
    shape: Vec<usize>,
    bytes: &'a [u8],
    big_endian: bool,
}

impl Stored<'_> {
    fn numbers(&self, stored: DType, wanted: Wanted) -> Result<Loaded, Problem> {
        let mut array = Array::zeros(wanted.dtype, &wanted.fit(&self.shape)?);
        if self.copy_floats(stored, &mut array) {
            return Ok(Loaded { array, labels: None });
        }
        let elements = array.bytes_mut().par_chunks_exact_mut(wanted.dtype.size()).enumerate();
        let first_fault = elements.find_map_first(|(cell, element)| {
            wanted.store(self.number(stored, cell), element).err().map(|fault| (cell, fault))
        });
        match first_fault {
            Some((cell, fault)) => Err(self.refuse(stored, cell, fault)),
            None => Ok(Loaded { array, labels: None }),
        }
    }

    /// The usual file, which needs no look at each element's type. `false` for any other, and if a value is not finite.
    fn copy_floats(&self, stored: DType, array: &mut Array) -> bool {
        fn fill<const SIZE: usize>(values: &mut [f32], bytes: &[u8], read: impl Fn([u8; SIZE]) -> f32) -> bool {
            values.iter_mut().zip(bytes.as_chunks().0).fold(true, |finite, (value, &bytes)| {
                *value = read(bytes);
                finite & value.is_finite()
            })
        }
        match (stored, array.as_mut_slice()) {
            _ if self.big_endian || self.header.order() != Order::C => false,
            (DType::F32, Ok(values)) => fill(values, self.bytes, f32::from_le_bytes),
            (DType::F64, Ok(values)) => fill(values, self.bytes, |bytes| f64::from_le_bytes(bytes) as f32),
            _ => false,
        }
    }

    fn numbered_labels(&self, stored: DType, wanted: Wanted) -> Result<Loaded, Problem> {
        let label = |cell| labels::whole(self.number(stored, cell)).map_err(|fault| self.refuse(stored, cell, fault));
        let labels = (0..self.header.len() as usize).map(label).collect::<Result<Vec<_>, _>>()?;
        labels::renumber(&labels, &self.shape, wanted)
    }

    fn text_labels(&self, wanted: Wanted) -> Result<Loaded, Problem> {
        let texts: Vec<String> = NpyFile::with_header(self.header.clone(), self.bytes).into_vec()?;
        let labels: Vec<_> = (0..texts.len()).map(|cell| labels::text(&texts[self.position(cell)])).collect();
        labels::renumber(&labels, &self.shape, wanted)
    }

    fn number(&self, stored: DType, cell: usize) -> Number {
        let size = stored.size();
        let mut bits = [0; 8];
        bits[..size].copy_from_slice(&self.bytes[self.position(cell) * size..][..size]);
        if self.big_endian {
            bits[..size].reverse();
        }
        stored.decode(u64::from_le_bytes(bits))
    }

    fn position(&self, cell: usize) -> usize {
        if self.header.order() == Order::C {
            return cell;
        }
        let strides = self.header.strides().iter().rev();
        self.index_from_last(cell).zip(strides).map(|(index, &stride)| index * stride as usize).sum()
    }

    fn index_from_last(&self, cell: usize) -> impl Iterator<Item = usize> {
        self.shape.iter().rev().scan(cell, |rest, size| Some(std::mem::replace(rest, *rest / size) % size))
    }

    fn refuse(&self, stored: DType, cell: usize, fault: Fault) -> Problem {
        let mut index: Vec<_> = self.index_from_last(cell).collect();
        index.reverse();
        let text = match self.number(stored, cell) {
            Number::Int(value) => value.to_string(),
            Number::Float(value) => format!("{value:?}"),
        };
        Problem::Value { place: Place::Index(index), text, fault }
    }
}
