//! Data files: `.npy` and CSV into arrays, and arrays into `.npy`.

mod csv;
mod error;
mod labels;
mod npy;

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::array::{Array, DType, Number};
pub use error::{Error, Fault, Place, Problem};
pub use npy::write_npy;

const MAX_GIB: u64 = 16;

/// The buffer that a file is to fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wanted {
    pub dtype: DType,
    pub rank: usize,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Content {
    /// Finite numbers, converted to the wanted type.
    Numbers,
    /// Any integers or text, renumbered from 0 in sorted order.
    Labels,
    /// An output's right values. They keep the file's precision, and may be infinite.
    Expected,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loaded {
    /// Has exactly the wanted rank.
    pub array: Array,
    /// How many different labels there are, for [`Content::Labels`].
    pub labels: Option<usize>,
}

/// Reads a `.npy` file, or under any other name a table of text.
pub fn read(path: &Path, wanted: Wanted) -> Result<Loaded, Error> {
    load(path, wanted).map_err(|problem| Error { path: path.to_owned(), problem })
}

fn load(path: &Path, wanted: Wanted) -> Result<Loaded, Problem> {
    if fs::metadata(path)?.len() > MAX_GIB << 30 {
        return Err(Problem::TooLarge);
    }
    let bytes = fs::read(path)?;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
        npy::parse(&bytes, wanted)
    } else {
        csv::parse(&encoding_rs::UTF_8.decode(&bytes).0, wanted)
    }
}

impl Wanted {
    /// A file's shape at the wanted rank, which only sizes of 1 may be added or removed to reach.
    fn fit(self, shape: &[usize]) -> Result<Vec<usize>, Problem> {
        if shape.contains(&0) {
            return Err(Problem::Empty);
        }
        let mut fitted = shape.to_vec();
        while fitted.len() > self.rank
            && let Some(spare) = fitted.iter().position(|&size| size == 1)
        {
            fitted.remove(spare);
        }
        if fitted.len() < self.rank && self.rank <= 2 {
            fitted.resize(self.rank, 1);
        }
        if fitted.len() == self.rank {
            Ok(fitted)
        } else {
            Err(Problem::Rank { shape: shape.to_vec(), rank: self.rank })
        }
    }

    /// Writes a number to its element's bytes, if this buffer can hold it.
    #[inline]
    fn store(self, number: Number, element: &mut [u8]) -> Result<(), Fault> {
        let value = number.to_f64();
        if value.is_nan() {
            return Err(Fault::Missing);
        }
        if value.is_infinite() && self.content != Content::Expected {
            return Err(Fault::Infinite);
        }
        let bits = self.dtype.try_encode(number).ok_or(Fault::DoesNotFit(self.dtype))?;
        match element {
            // The usual size, for which a call of memcpy would cost more than all the rest.
            [_, _, _, _] => element.copy_from_slice(&bits.to_le_bytes()[..4]),
            _ => element.copy_from_slice(&bits.to_le_bytes()[..element.len()]),
        }
        Ok(())
    }
}
