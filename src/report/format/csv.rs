//! CSV that a spreadsheet reads as data.

use std::borrow::Cow;

use polars::prelude::*;

pub fn render(frame: &DataFrame) -> PolarsResult<Vec<u8>> {
    let defuse = |column: &Column| {
        let defused = column.str().map_or_else(|_| column.clone(), |text| text.apply_values(as_text).into_column());
        defused.with_name(as_text(column.name()).as_ref().into())
    };
    let mut frame = DataFrame::new(frame.height(), frame.columns().iter().map(defuse).collect())?;
    let mut bytes = Vec::new();
    CsvWriter::new(&mut bytes).finish(&mut frame)?;
    Ok(bytes)
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn as_text(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}
