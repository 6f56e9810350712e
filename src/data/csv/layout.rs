//! Where a table's values are: its delimiter, and the titles, header and index column around them.

use std::ops::Range;

use super::super::{Content, Problem, Wanted};
use super::cell;
use super::header::{self, Heading};
use super::rows::{Row, Table};

const SAMPLE_ROWS: usize = 200;

pub struct Layout<'a> {
    pub table: Table<'a>,
    /// The byte where the first row of values starts.
    pub start: usize,
    /// The columns of values. Each row ends where they do.
    pub columns: Range<usize>,
}

impl<'a> Layout<'a> {
    pub fn find(text: &'a str, wanted: Wanted) -> Result<Self, Problem> {
        Self::of(Table { text, delimiter: delimiter(text, wanted)? }, wanted)
    }

    fn of(table: Table<'a>, wanted: Wanted) -> Result<Self, Problem> {
        let mut rows = table.first_rows(SAMPLE_ROWS)?;
        let heading = if wanted.content == Content::Labels && header::are_text_labels(&rows) {
            // A header over text is known by never coming again, which takes the whole file.
            rows = table.first_rows(usize::MAX)?;
            header::over_text(table, &rows)?
        } else {
            header::over_numbers(table, &rows)?
        };
        let values = &rows[heading.rows..];
        let first = values.first().ok_or(if rows.len() > 1 { Problem::OnlyText } else { Problem::Empty })?;
        if table.delimiter == b',' && heading.is_one_name(&rows) && may_have_decimal_commas(table, values) {
            return match wanted.rank {
                1 => Self::of(Table { delimiter: b';', ..table }, wanted),
                _ => Err(Problem::MaybeDecimalComma { row: table.line(first.start) }),
            };
        }
        let width = heading.names.map_or_else(|| header::usual_width(values), Row::width);
        let margin = (0..width - 1).take_while(|&column| is_margin(&heading, values, column)).count();
        if heading.names.is_none() && width - margin > 1 && header::counts_rows(values, margin) {
            return Err(Problem::MaybeIndex);
        }
        Ok(Self { table, start: first.start, columns: margin..width })
    }

    pub fn check_width(&self, row: &Row) -> Result<(), Problem> {
        let (found, expected) = (row.width(), self.columns.end);
        // A row that is written in full and ends in an empty cell is not ragged: it lacks a value.
        if found <= expected && expected <= row.written() {
            return Ok(());
        }
        Err(Problem::Ragged { row: self.table.line(row.start), found, expected })
    }
}

/// The first that splits most rows, judged by the later ones, since titles come first and may hold anything.
/// A comma comes after those that allow decimal commas.
fn delimiter(text: &str, wanted: Wanted) -> Result<u8, Problem> {
    for delimiter in *b"\t;|, " {
        let rows = Table { text, delimiter }.first_rows(SAMPLE_ROWS)?;
        let later = &rows[rows.len() / 2..];
        let may_be_words = delimiter == b' ' && wanted.content == Content::Labels;
        let is_split = |row: &&Row| row.written() > 1 && (!may_be_words || row.cells().all(cell::is_value));
        let split = later.iter().filter(is_split).count();
        if split > 0 && 2 * split >= later.len() {
            return Ok(delimiter);
        }
    }
    Ok(b',')
}

/// Whether rows such as `1,5` could as well be one column, as a spreadsheet with decimal commas saves it.
fn may_have_decimal_commas(table: Table, values: &[Row]) -> bool {
    let line = |row: &Row| table.text[row.start..].split(['\r', '\n']).next().unwrap_or("").trim();
    values.iter().any(|row| row.written() == 2) && values.iter().all(|row| cell::number(line(row)).is_ok())
}

/// An index column, or an empty one to the left of the table.
fn is_margin(heading: &Heading, values: &[Row], column: usize) -> bool {
    match heading.names {
        Some(names) => header::is_index_name(names.cell(column)),
        None => values.iter().all(|row| row.cell(column).is_empty()),
    }
}
