//! A quick way through rows as programs write them: numbers with decimal points, and nothing else.

use super::super::Wanted;
use super::cell::EXACT_IN_F64;
use super::layout::Layout;
use crate::array::Number;

/// The elements' bytes, or `None` at anything unusual or wrong, which the general reader then reads or names.
pub fn read(mut text: &[u8], layout: &Layout, wanted: Wanted) -> Option<Vec<u8>> {
    let (delimiter, size) = (layout.table.delimiter, wanted.dtype.size());
    let (mut elements, mut row) = (Vec::new(), vec![0; layout.columns.len() * size]);
    while !text.is_empty() {
        for _ in 0..layout.columns.start {
            let digits = text.iter().position(|byte| !byte.is_ascii_digit()).filter(|&digits| digits > 0)?;
            text = text[digits..].strip_prefix(&[delimiter])?;
        }
        for (column, element) in row.chunks_exact_mut(size).enumerate() {
            if column > 0 {
                text = text.strip_prefix(&[delimiter])?;
            }
            let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
            (value.abs() < EXACT_IN_F64).then(|| wanted.store(Number::Float(value), element).ok())??;
            text = &text[length..];
        }
        text = text.strip_prefix(b"\n").or(text.strip_prefix(b"\r\n")).or(text.is_empty().then_some(text))?;
        elements.extend_from_slice(&row);
    }
    Some(elements)
}
