//! A quick way through rows as programs write them: numbers with decimal points, and nothing else.

use super::super::Wanted;
use super::cell::EXACT_IN_F64;
use super::layout::Layout;
use crate::array::{DType, Number};

/// The elements' bytes, or `None` at anything unusual or wrong, which the general reader then reads or names.
pub fn read(text: &[u8], layout: &Layout, wanted: Wanted) -> Option<Vec<u8>> {
    let (mut elements, size) = (Vec::with_capacity(text.len() / 2), wanted.dtype.size());
    if wanted.dtype == DType::F32 {
        // The usual type holds every value that gets this far.
        each_value(text, layout, |value| {
            elements.extend_from_slice(&(value as f32).to_le_bytes());
            Some(())
        })?;
    } else {
        each_value(text, layout, |value| {
            let filled = elements.len();
            elements.resize(filled + size, 0);
            wanted.store(Number::Float(value), &mut elements[filled..]).ok()
        })?;
    }
    Some(elements)
}

fn each_value(mut text: &[u8], layout: &Layout, mut take: impl FnMut(f64) -> Option<()>) -> Option<()> {
    let delimiter = layout.table.delimiter;
    while !text.is_empty() {
        for _ in 0..layout.columns.start {
            let digits = text.iter().position(|byte| !byte.is_ascii_digit()).filter(|&digits| digits > 0)?;
            text = text[digits..].strip_prefix(&[delimiter])?;
        }
        for column in 0..layout.columns.len() {
            if column > 0 {
                text = text.strip_prefix(&[delimiter])?;
            }
            let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
            (value.abs() < EXACT_IN_F64).then(|| take(value))??;
            text = &text[length..];
        }
        text = text.strip_prefix(b"\n").or(text.strip_prefix(b"\r\n")).or(text.is_empty().then_some(text))?;
    }
    Some(())
}
