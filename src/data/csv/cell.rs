//! One cell's text as a number.

use super::super::{Fault, Problem};
use super::rows::{Row, Table};
use crate::array::Number;

/// As R, pandas, databases and spreadsheets write them.
const MISSING: &[&str] =
    &["", "nan", "na", "n/a", "<na>", "null", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"];

/// Whole numbers below this lose nothing as an f64.
pub const EXACT_IN_F64: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| cell.eq_ignore_ascii_case(marker))
}

/// Whether a cell is meant as a value, though perhaps a bad one, and not as a name.
pub fn is_value(cell: &str) -> bool {
    let wordless = cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
    wordless || number(cell).is_ok() || (is_missing(cell) && !cell.is_empty())
}

/// Takes a point or a comma as the decimal mark. Whole numbers stay exact.
pub fn number(cell: &str) -> Result<Number, Fault> {
    match fast_float2::parse::<f64, _>(cell) {
        Ok(value) if value.abs() < EXACT_IN_F64 => Ok(Number::Float(value)),
        Ok(value) => Ok(cell.parse().map_or(Number::Float(value), Number::Int)),
        Err(_) if cell.contains(',') => number(&cell.replace(',', ".")),
        Err(_) if cell.contains('−') => number(&cell.replace('−', "-")),
        Err(_) if is_missing(cell) => Err(Fault::Missing),
        Err(_) => Err(Fault::NotANumber),
    }
}

/// The decimal marks that a table's numbers use, since `1,234` alone does not say what it means.
#[derive(Default)]
pub struct Marks {
    point: Option<Sighting>,
    comma: Option<Sighting>,
}

/// The first cell with a mark.
struct Sighting {
    row: Row,
    column: usize,
    /// Whether in any cell the mark cannot be a thousands separator.
    is_decimal: bool,
}

impl Marks {
    /// For text that has no commas in its numbers, and no semicolons between them: its points are never in doubt.
    pub fn of_plain(text: &str) -> Self {
        let point = text.contains('.').then(|| Sighting { row: Row::default(), column: 0, is_decimal: true });
        Self { point, comma: None }
    }

    pub fn note(&mut self, row: &Row, column: usize, cell: &str) {
        let Some(at) = cell.bytes().position(|byte| matches!(byte, b'.' | b',')) else { return };
        let seen = if cell.as_bytes()[at] == b'.' { &mut self.point } else { &mut self.comma };
        let seen = seen.get_or_insert_with(|| Sighting { row: row.clone(), column, is_decimal: false });
        seen.is_decimal = seen.is_decimal || !could_group(&cell[..at], &cell[at + 1..]);
    }

    /// Adds what later rows showed.
    pub fn extend(&mut self, later: Self) {
        for (seen, later) in [(&mut self.point, later.point), (&mut self.comma, later.comma)] {
            if let Some(later) = later {
                let is_decimal = later.is_decimal;
                seen.get_or_insert(later).is_decimal |= is_decimal;
            }
        }
    }

    /// Semicolons between values go with decimal commas, and all other delimiters with decimal points.
    pub fn check(self, table: Table) -> Result<(), Problem> {
        let (sighting, fault) = match (self.point, self.comma, table.delimiter == b';') {
            (Some(_), Some(comma), _) => (comma, Fault::MixedMarks),
            (Some(odd), None, true) | (None, Some(odd), false) if !odd.is_decimal => (odd, Fault::MaybeThousands),
            _ => return Ok(()),
        };
        Err(table.refuse(&sighting.row, sighting.column, fault))
    }
}

fn could_group(before: &str, after: &str) -> bool {
    let digits = before.trim_start_matches(['-', '−', '+']);
    (1..=3).contains(&digits.len())
        && !digits.starts_with('0')
        && after.len() == 3
        && after.bytes().all(|byte| byte.is_ascii_digit())
}
