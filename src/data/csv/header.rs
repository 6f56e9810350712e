//! Which rows at the top of a table are titles and column names.

use itertools::Itertools;

use super::super::{Problem, labels};
use super::cell::is_value;
use super::rows::{Row, Table};

const INDEX_NAMES: &[&str] = &["", "unnamed: 0", "index", "idx", "id", "row", "#"];
/// `0` is what pandas calls a column with no name.
const LABEL_NAMES: &[&str] = &["label", "labels", "class", "cluster", "group", "category", "target", "species", "0"];
/// Fewer rows than this may well count up by chance.
const ROWS_OF_AN_INDEX: usize = 4;

pub struct Heading<'a> {
    /// How many rows come before the values.
    pub rows: usize,
    pub names: Option<&'a Row>,
}

impl Heading<'_> {
    /// Whether the row just above the values has a single cell.
    pub fn is_one_name(&self, rows: &[Row]) -> bool {
        rows[..self.rows].last().is_some_and(|row| row.written() == 1)
    }
}

pub fn is_index_name(name: &str) -> bool {
    INDEX_NAMES.contains(&name.to_lowercase().as_str())
}

/// The commonest, and of those the one that comes first.
pub fn usual_width(rows: &[Row]) -> usize {
    let counts = rows.iter().map(Row::width).counts();
    rows.iter().rev().map(Row::width).max_by_key(|width| counts[width]).unwrap_or(0)
}

/// A row with a value in it counts as a title only above a header, so that a bad first row is refused, not dropped.
pub fn over_numbers<'a>(table: Table, rows: &'a [Row]) -> Result<Heading<'a>, Problem> {
    let width = usual_width(&rows[rows.len() / 2..]);
    let is_all_values = |row: &Row| !is_names(row) && row.cells().all(|cell| cell.is_empty() || is_value(cell));
    // In a single column, an empty cell is a missing value, but above the header a blank row.
    let is_spacer = |at: usize| rows[at].last().is_empty() && rows.get(at + 1).is_some_and(is_names);
    let is_top = |&at: &usize| rows[at].width() >= width && is_all_values(&rows[at]) && !is_spacer(at);
    let top = (0..rows.len()).find(is_top).unwrap_or(rows.len());
    let is_header = |at: &usize| {
        let (row, next) = (&rows[*at], rows.get(at + 1));
        is_names(row) && row.width() >= width && next.is_some_and(|next| !is_names(next))
    };
    if let Some(at) = (0..top).rfind(is_header).filter(|&at| at + 1 == top).or_else(|| (0..top).find(is_header)) {
        // Names may have a row of units under them, which is empty where a column has none.
        let above = rows[..at].last().filter(|above| above.width() == width && rows[at].cell(0).is_empty());
        let names = above.filter(|above| is_names(above) && !counts_rows(&rows[at + 1..], 0)).unwrap_or(&rows[at]);
        return Ok(Heading { rows: at + 1, names: Some(names) });
    }
    let titles = rows.iter().take_while(|row| is_names(row)).count();
    match &rows[titles..] {
        [first, rest @ ..] if !rest.is_empty() && counts_columns(first.cells()) => {
            let is_header = are_column_numbers(table, first, rest)?;
            Ok(Heading { rows: titles + usize::from(is_header), names: is_header.then_some(first) })
        }
        _ => Ok(Heading { rows: titles, names: None }),
    }
}

fn is_names(row: &Row) -> bool {
    let first = row.cell(0);
    let over_index = row.width() > 1 && is_index_name(first);
    let is_missing_value = row.cells().all(str::is_empty);
    let has_words = row.cells().all(|cell| !is_value(cell)) && !is_missing_value;
    has_words || (over_index && (!first.is_empty() || counts_columns(row.cells().skip(1))))
}

pub fn counts_rows(values: &[Row], column: usize) -> bool {
    let counts_from = |first: usize| {
        let written = values.iter().map(|row| row.cell(column));
        written.zip(first..).all(|(cell, count)| cell == count.to_string())
    };
    values.len() >= ROWS_OF_AN_INDEX && (counts_from(0) || counts_from(1))
}

/// pandas numbers the columns that have no names.
fn counts_columns<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    cells.zip(0..).all(|(cell, count): (_, usize)| cell == count.to_string())
}

/// Whether a first row of 0, 1, 2… is a header. pandas writes every float with a decimal mark, so over floats it is.
fn are_column_numbers(table: Table, first: &Row, rest: &[Row]) -> Result<bool, Problem> {
    let cells = || rest.iter().flat_map(Row::cells);
    let all_floats = cells().all(|cell| cell.contains(['.', ',', 'e']));
    match (first.width(), all_floats) {
        (1, false) => Ok(false),
        (1, true) if cells().any(|cell| cell.ends_with(".0")) => Ok(true),
        (2.., true) => Ok(true),
        (width, _) => {
            let example = if width == 1 { "x" } else { "a,b,…" };
            Err(Problem::MaybeHeader { row: table.line(first.start), example })
        }
    }
}

/// Text labels under a numbered index are found as numbers are.
pub fn are_text_labels(rows: &[Row]) -> bool {
    let later = &rows[rows.len() / 2..];
    let below_a_number = rows.iter().skip_while(|row| is_names(row) || row.last().is_empty());
    later.iter().all(is_names) || later.iter().chain(below_a_number).any(|row| row.width() == 1 && is_names(row))
}

/// A label that comes again is no header. One that does not is a header if it reads like one, or if it alone is single.
pub fn over_text<'a>(table: Table, rows: &'a [Row]) -> Result<Heading<'a>, Problem> {
    let counts = rows.iter().map(|row| labels::text(row.last())).counts();
    let is_single = |row: &&Row| counts[&labels::text(row.last())] == 1;
    let leading = rows.iter().take_while(is_single).count();
    if leading == 0 || rows.len() == 1 {
        return Ok(Heading { rows: 0, names: None });
    }
    let reads_like_header = |row: &Row| {
        LABEL_NAMES.contains(&row.last().to_lowercase().as_str()) || (row.width() > 1 && is_index_name(row.cell(0)))
    };
    let alone_is_single = rows.iter().filter(is_single).count() == 1;
    match rows[..leading].iter().position(reads_like_header).or(alone_is_single.then_some(0)) {
        Some(at) => Ok(Heading { rows: at + 1, names: Some(&rows[at]) }),
        None => Err(Problem::MaybeHeader { row: table.line(rows[0].start), example: "label" }),
    }
}
