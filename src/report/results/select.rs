//! Picking rows out of standings, which are in order of group and then best first.

use std::cmp::Ordering;

use itertools::Itertools;

use super::Row;
use crate::value::Value;
use crate::verdict::Verdict;

pub fn groups<'s, 'r>(standings: &'s [&'r Row]) -> impl DoubleEndedIterator<Item = &'s [&'r Row]> {
    standings.chunk_by(|a, b| a.group.index == b.group.index)
}

/// Each variant at its best in one group, best first.
pub fn bests<'r>(group: &[&'r Row]) -> Vec<&'r Row> {
    group.iter().copied().unique_by(|row| &row.point.variant).collect()
}

/// The group that speaks for the rest: that in which the most GPU variants ran, then the best timer, then the largest
/// sizes. Counting CPU variants, or only ranked ones, would favour the sizes that are too small to tell anything.
pub fn headline<'s, 'r>(standings: &'s [&'r Row]) -> &'s [&'r Row] {
    let merit = |rows: &&[&Row]| {
        let group = &rows[0].group;
        let on_cpu = rows.iter().all(|row| row.point.on_cpu || !row.is_ranked());
        let ran = rows.iter().filter(|row| row.point.on_cpu == on_cpu && row.point.verdict != Verdict::Skipped);
        let field =
            (rows[0].is_ranked(), rows[0].summary.is_some(), !on_cpu, ran.unique_by(|row| &row.point.variant).count());
        let whole_numbers = group.axes.values().map(|value| if let Value::Int(size) = value { *size } else { 0 });
        let size = whole_numbers.fold(1_u128, |size, axis| size.saturating_mul(u128::from(axis.unsigned_abs()) + 1));
        (field, group.timer.as_deref() == Some("cupti"), size)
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
