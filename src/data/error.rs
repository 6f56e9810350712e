//! Why a data file was refused.

use std::path::PathBuf;

use itertools::Itertools;

use super::MAX_GIB;
use crate::array::DType;

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("is larger than the limit of {MAX_GIB} GiB for a data file")]
    TooLarge,
    #[error("holds no values")]
    Empty,
    #[error("holds text, and no row of numbers")]
    OnlyText,
    #[error("is not a table of text: save it as CSV, or with numpy.save under a name that ends in .npy")]
    NotText,
    #[error("is not a .npy file as numpy.save writes them: {0}")]
    NotNpy(std::io::Error),
    #[error("has {found} bytes of data, which is not what its shape {shape:?} needs: it is cut short or damaged")]
    Length { shape: Vec<usize>, found: usize },
    #[error("holds elements of type {0}: convert them with `.astype(float)`, or labels with `.astype(str)`")]
    ElementType(String),
    #[error("holds {} values, and the buffer's shape has {rank} dimension(s)", shape.iter().join(" × "))]
    Rank { shape: Vec<usize>, rank: usize },
    #[error("holds {count} different labels, too many for a buffer of {dtype}")]
    TooManyLabels { count: usize, dtype: DType },
    #[error("row {row} has {found} value(s), where {expected} are expected")]
    Ragged { row: usize, found: usize, expected: usize },
    #[error("{place}: `{}` {fault}", shorten(text))]
    Value { place: Place, text: String, fault: Fault },
    #[error("row {row}, column {column} is empty: fill in missing values, or remove their rows")]
    EmptyCell { row: usize, column: usize },
    #[error("row {row} may be a header or data: delete it if it is a header, or put one such as `{example}` above it")]
    MaybeHeader { row: usize, example: &'static str },
    #[error(
        "the first column counts the rows, and may be an index or data: add a header row that calls it `index` to \
         leave it out, or by another name to keep it"
    )]
    MaybeIndex,
    #[error(
        "row {row} may be one number with a decimal comma, or two numbers: write decimal points, or add a header \
         row that names both columns"
    )]
    MaybeDecimalComma { row: usize },
}

/// What is wrong with one value.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("is not a plain number")]
    NotANumber,
    #[error("is a missing value: fill it in, or remove its row")]
    Missing,
    #[error("is infinite")]
    Infinite,
    #[error("does not fit in a buffer of {0}")]
    DoesNotFit(DType),
    #[error("is not a label: labels are whole numbers or text")]
    NotALabel,
    #[error("is not UTF-8 text: save the file as \"CSV UTF-8\"")]
    NotUtf8,
    #[error("may have a decimal mark or a thousands separator: save it with decimal points, and commas between values")]
    MaybeThousands,
    #[error("has a comma where other values have a point: use one decimal mark, and no thousands separators")]
    MixedMarks,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Place {
    /// Counted from 1, over all the lines of the file, as an editor or a spreadsheet shows them.
    #[error("row {row}, column {column}")]
    Cell { row: usize, column: usize },
    /// Counted from 0, as numpy does.
    #[error("row {}, at index {:?}", .0.first().unwrap_or(&0), .0)]
    Index(Vec<usize>),
}

/// A stray quote makes one cell of the rest of a file.
fn shorten(text: &str) -> String {
    let shown: String = text.chars().take_while(|character| !character.is_control()).take(40).collect();
    if shown.len() < text.len() { shown + "…" } else { shown }
}
