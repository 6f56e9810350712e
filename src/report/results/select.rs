//! Picking rows out of standings, which are in order of group and then best first.

use std::cmp::Ordering;

use itertools::Itertools;

use super::Row;
use crate::value::Value;

pub fn groups<'s, 'r>(standings: &'s [&'r Row]) -> impl DoubleEndedIterator<Item = &'s [&'r Row]> {
    standings.chunk_by(|a, b| a.group.index == b.group.index)
}

/// Each variant at its best in one group, best first.
pub fn bests<'r>(group: &[&'r Row]) -> Vec<&'r Row> {
    group.iter().copied().unique_by(|row| &row.point.variant).collect()
}

/// The group that speaks for the rest: that with the most ranked variants, then the best timer, then the largest sizes.
pub fn headline<'s, 'r>(standings: &'s [&'r Row]) -> &'s [&'r Row] {
    let merit = |rows: &&[&Row]| {
        let group = &rows[0].group;
        let ranked = bests(rows).iter().filter(|row| row.is_ranked()).count();
        let is_timed = rows[0].summary.is_some();
        let whole_numbers = group.axes.values().map(|value| if let Value::Int(size) = value { *size } else { 0 });
        let size = whole_numbers.fold(1_u128, |size, axis| size.saturating_mul(u128::from(axis.unsigned_abs()) + 1));
        (ranked, is_timed, group.timer.as_deref() == Some("cupti"), size)
    };
    // Reversed, because the last of equals is taken.
    groups(standings).rev().max_by_key(merit).unwrap_or_default()
}

/// A column's values: numbers in rising order, then the rest in the order of the sweep.
pub fn distinct(rows: &[&Row], column: &str) -> Vec<Value> {
    let in_order = rows.iter().sorted_by_key(|row| (row.group.index, row.point.order));
    in_order.filter_map(|row| row.value(column)).unique_by(Value::to_string).sorted_by(compare_values).collect()
}

pub fn compare_values(a: &Value, b: &Value) -> Ordering {
    let place = |value: &Value| value.as_f64().unwrap_or(f64::INFINITY);
    place(a).total_cmp(&place(b))
}

/// Equality, with 1 equal to 1.0.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Int(whole), Value::Float(real)) | (Value::Float(real), Value::Int(whole)) => *whole as f64 == *real,
        _ => a == b,
    }
}
