//! Text as rows of trimmed cells, without blank rows and comments.

use std::ops::Range;

use csv::StringRecord;

use super::super::{Fault, Place, Problem};

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub text: &'a str,
    /// A space stands for any run of them.
    pub delimiter: u8,
}

#[derive(Clone, Default)]
pub struct Row {
    record: StringRecord,
    /// The byte where it starts in the text.
    pub start: usize,
}

impl Table<'_> {
    /// Calls `visit` on each row in a range of bytes, until it returns `false`.
    pub fn visit(
        self,
        bytes: Range<usize>,
        mut visit: impl FnMut(&Row) -> Result<bool, Problem>,
    ) -> Result<(), Problem> {
        let text = &self.text.as_bytes()[bytes.clone()];
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(self.delimiter).from_reader(text);
        let mut row = Row::default();
        loop {
            let after_last = reader.position().byte() as usize;
            if !reader.read_record(&mut row.record).map_err(std::io::Error::from)? {
                return Ok(());
            }
            let line_ends = text[after_last..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
            row.start = bytes.start + after_last + line_ends;
            let line = &self.text[row.start..];
            // `""` alone is how pandas writes a missing value in a single column.
            let is_missing_value = row.record.len() == 1 && line.starts_with("\"\"");
            if line.starts_with("# ") || (row.cells().all(str::is_empty) && !is_missing_value) {
                continue;
            }
            if self.delimiter == b' ' && row.cells().any(str::is_empty) {
                row.record = row.cells().filter(|cell| !cell.is_empty()).collect();
            }
            if !visit(&row)? {
                return Ok(());
            }
        }
    }

    pub fn first_rows(self, most: usize) -> Result<Vec<Row>, Problem> {
        let mut rows = Vec::new();
        self.visit(0..self.text.len(), |row| {
            rows.push(row.clone());
            Ok(rows.len() < most)
        })?;
        Ok(rows)
    }

    /// The number of the line that begins at byte `start`, from 1.
    pub fn line(self, start: usize) -> usize {
        let before = &self.text[..start];
        1 + before.matches('\n').count().max(before.matches('\r').count())
    }

    pub fn refuse(self, row: &Row, column: usize, fault: Fault) -> Problem {
        let (text, row, column) = (row.cell(column), self.line(row.start), column + 1);
        match text {
            "" => Problem::EmptyCell { row, column },
            _ => Problem::Value { place: Place::Cell { row, column }, text: text.to_owned(), fault },
        }
    }
}

impl Row {
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    /// Empty beyond the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).unwrap_or("").trim()
    }

    /// How many cells were written, the empty ones too.
    pub fn written(&self) -> usize {
        self.record.len()
    }

    /// Leaves out the empty cells that spreadsheets pad rows with.
    pub fn width(&self) -> usize {
        (self.written() - self.cells().rev().take_while(|cell| cell.is_empty()).count()).max(1)
    }

    pub fn last(&self) -> &str {
        self.cell(self.width() - 1)
    }
}
