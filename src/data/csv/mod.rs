//! Tables of text, as spreadsheets, pandas and numpy write them.

mod cell;
mod header;
mod layout;
mod plain;
mod rows;

use std::ops::Range;

use rayon::prelude::*;

use super::{Content, Fault, Loaded, Problem, Wanted, labels};
use crate::array::{Array, DType};
use cell::Marks;
use layout::Layout;

/// How much text a thread takes at a time.
const PIECE_BYTES: usize = 1 << 20;

pub fn parse(text: &str, wanted: Wanted) -> Result<Loaded, Problem> {
    if text.contains('\0') {
        return Err(Problem::NotText);
    }
    let layout = Layout::find(text, wanted)?;
    match wanted.content {
        Content::Labels => read_labels(&layout, wanted),
        Content::Expected if wanted.dtype.is_float() => read_numbers(&layout, Wanted { dtype: DType::F64, ..wanted }),
        Content::Expected | Content::Numbers => read_numbers(&layout, wanted),
    }
}

fn read_numbers(layout: &Layout, wanted: Wanted) -> Result<Loaded, Problem> {
    let pieces: Vec<_> = pieces(layout).into_par_iter().map(|bytes| read_piece(layout, bytes, wanted)).collect();
    // Not collected in parallel, so that of several faults it is the first that is named.
    let pieces = pieces.into_iter().collect::<Result<Vec<_>, _>>()?;
    let width = layout.columns.len();
    let rows = pieces.iter().map(|(elements, _)| elements.len()).sum::<usize>() / wanted.dtype.size() / width;
    let mut array = Array::zeros(wanted.dtype, &wanted.fit(&[rows, width])?);
    let (mut filled, mut marks) = (0, Marks::default());
    for (elements, later_marks) in pieces {
        array.bytes_mut()[filled..][..elements.len()].copy_from_slice(&elements);
        filled += elements.len();
        marks.extend(later_marks);
    }
    marks.check(layout.table)?;
    Ok(Loaded { array, labels: None })
}

/// Ranges of whole lines. A cell that holds a line break may be cut in two, but it is no number in any case.
fn pieces(layout: &Layout) -> Vec<Range<usize>> {
    let text = layout.table.text.as_bytes();
    let piece_from = |start: usize| {
        let line_end = text.iter().skip(start + PIECE_BYTES).position(|&byte| byte == b'\n');
        start..line_end.map_or(text.len(), |beyond| start + PIECE_BYTES + beyond + 1)
    };
    std::iter::successors(Some(piece_from(layout.start)), |last| (last.end < text.len()).then(|| piece_from(last.end)))
        .collect()
}

fn read_piece(layout: &Layout, bytes: Range<usize>, wanted: Wanted) -> Result<(Vec<u8>, Marks), Problem> {
    let text = &layout.table.text[bytes.clone()];
    if layout.table.delimiter != b';'
        && let Some(elements) = plain::read(text.as_bytes(), layout, wanted)
    {
        return Ok((elements, Marks::of_plain(text)));
    }
    let (mut elements, mut marks, size) = (Vec::new(), Marks::default(), wanted.dtype.size());
    layout.table.visit(bytes, |row| {
        layout.check_width(row)?;
        let filled = elements.len();
        elements.resize(filled + layout.columns.len() * size, 0);
        for (column, element) in layout.columns.clone().zip(elements[filled..].chunks_exact_mut(size)) {
            let text = row.cell(column);
            let stored = cell::number(text).and_then(|number| wanted.store(number, element));
            stored.map_err(|fault| layout.table.refuse(row, column, fault))?;
            marks.note(row, column, text);
        }
        Ok(true)
    })?;
    Ok((elements, marks))
}

fn read_labels(layout: &Layout, wanted: Wanted) -> Result<Loaded, Problem> {
    let numbers = read_cells(layout, label_number)?;
    let shape = [numbers.len() / layout.columns.len(), layout.columns.len()];
    match numbers.iter().filter(|number| number.is_none()).count() {
        0 => labels::renumber(&numbers, &shape, wanted),
        // One word among numbers is a slip, or a footer.
        1 if numbers.len() > 1 => {
            labels::renumber(&read_cells(layout, |text| label_number(text)?.ok_or(Fault::NotANumber))?, &shape, wanted)
        }
        _ => labels::renumber(&read_cells(layout, |text| Ok(labels::text(text)))?, &shape, wanted),
    }
}

fn read_cells<T>(layout: &Layout, read: impl Fn(&str) -> Result<T, Fault>) -> Result<Vec<T>, Problem> {
    let mut values = Vec::new();
    layout.table.visit(layout.start..layout.table.text.len(), |row| {
        layout.check_width(row)?;
        for column in layout.columns.clone() {
            values.push(read(row.cell(column)).map_err(|fault| layout.table.refuse(row, column, fault))?);
        }
        Ok(true)
    })?;
    Ok(values)
}

/// `None` for a label that is text.
fn label_number(text: &str) -> Result<Option<i128>, Fault> {
    match cell::number(text) {
        Ok(number) => labels::whole(number).map(Some),
        // Labels that differ only in bytes that could not be decoded would become one.
        Err(_) if text.contains(char::REPLACEMENT_CHARACTER) => Err(Fault::NotUtf8),
        Err(Fault::NotANumber) => Ok(None),
        Err(fault) => Err(fault),
    }
}
