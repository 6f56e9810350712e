//! The values of an axis, however they are spelt.

use indexmap::IndexMap;
use itertools::Itertools;

use super::tree::{Tree, spelt_as};
use super::{At, Place, Result};
use crate::value::Value;

pub const MAX_POINTS: usize = 1_000_000;

/// One axis, or several that advance together: then each row has a value for each.
#[derive(Clone, Debug)]
pub struct Axis {
    pub rows: Vec<Vec<Value>>,
    /// Whether it was written as a list or a range, which makes a measure setting an axis.
    pub listed: bool,
    pub place: Place,
}

/// By key: a name, or names with commas between.
pub type AxisTable = IndexMap<String, Axis>;

spelt_as!(Axis => {
    "description": "A value, a list of values, a list of rows for axes that advance together, or a range",
    "type": ["number", "string", "boolean", "array", "object"],
    "minItems": 1,
    "properties": {
        "from": { "type": "integer" }, "to": { "type": "integer" },
        "step": { "type": "integer", "minimum": 1 }, "times": { "type": "integer", "minimum": 2 }
    },
    "required": ["from", "to"],
    "additionalProperties": false
});

pub fn axis_names(key: &str) -> impl Iterator<Item = &str> + Clone {
    key.split(',').map(str::trim)
}

impl Axis {
    fn from_tree(tree: &At<Tree>) -> Result<Self> {
        let row = |row: &At<Tree>| row.entries().iter().map(|entry| entry.leaf().cloned()).collect();
        let rows = match &tree.value {
            Tree::Table(keys) => range(keys, &tree.place)?.into_iter().map(|value| vec![Value::Int(value)]).collect(),
            _ => tree.entries().iter().map(row).collect::<Result<_>>()?,
        };
        Self::new(rows, !matches!(tree.value, Tree::Leaf(_)), &tree.place)
    }

    pub fn new(rows: Vec<Vec<Value>>, listed: bool, place: &Place) -> Result<Self> {
        if rows.is_empty() {
            return Err(place.error("this axis is empty: give it at least one value"));
        }
        if let Some(twice) = rows.iter().map(|row| row.iter().join(", ")).duplicates().next() {
            return Err(place.error(format!("{twice} stands twice in this axis: remove one")));
        }
        if rows.iter().flatten().any(|value| matches!(value, Value::Text(text) if text.contains(char::is_control))) {
            return Err(place.error("an axis value cannot hold a control character"));
        }
        Ok(Self { rows, listed, place: place.clone() })
    }
}

fn range(keys: &IndexMap<String, At<Tree>>, place: &Place) -> Result<Vec<i64>> {
    const KEYS: [&str; 4] = ["from", "to", "step", "times"];
    if let Some(unknown) = keys.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(place.unknown("key", unknown, KEYS));
    }
    let whole = |tree: &At<Tree>| tree.leaf()?.as_whole().ok_or_else(|| place.error("a range takes whole numbers"));
    let [from, to, step, times] = KEYS.map(|key| keys.get(key).map(whole).transpose());
    let (Some(from), Some(to)) = (from?, to?) else { return Err(place.error("a range needs `from` and `to`")) };
    let (times, step) = match (times?, step?) {
        (None, step @ (None | Some(1..))) => (1, step.unwrap_or(1)),
        (Some(times @ 2..), None) if from > 0 => (times, 0),
        _ => return Err(place.error("a range takes a `step` of 1 or more, or `times` of 2 or more from above 0")),
    };
    let values = std::iter::successors(Some(from), |value| value.checked_mul(times)?.checked_add(step));
    let values = values.take_while(|&value| value <= to).take(MAX_POINTS + 1).collect_vec();
    if values.len() > MAX_POINTS {
        return Err(place.error(format!("this range has more than the limit of {MAX_POINTS} points")));
    }
    Ok(values)
}

/// Gives an axis new values, or ties several together. One of several that advance together keeps the rows that have those values.
/// `false` if the table has no such axis.
pub fn set_axis(table: &mut AxisTable, key: &str, new: &Axis) -> Result<bool> {
    if let Some(first) = table.keys().position(|known| axis_names(key).contains(&known.as_str()))
        && axis_names(key).all(|name| table.contains_key(name))
    {
        table.retain(|known, _| !axis_names(key).contains(&known.as_str()));
        table.shift_insert(first, key.to_owned(), new.clone());
        return Ok(true);
    }
    for (known, axis) in table {
        if axis_names(known).eq(axis_names(key)) {
            *axis = new.clone();
            return Ok(true);
        }
        if let Some(column) = axis_names(known).position(|name| name == key) {
            let has = |row: &Vec<Value>, wanted: &Vec<Value>| row.get(column) == wanted.first();
            if let Some(absent) = new.rows.iter().find(|wanted| !axis.rows.iter().any(|row| has(row, wanted))) {
                let problem =
                    format!("`{known}` advance together, and no row has {key} = {}", absent.iter().join(", "));
                return Err(axis.place.error(problem));
            }
            axis.rows.retain(|row| new.rows.iter().any(|wanted| has(row, wanted)));
            return Ok(true);
        }
    }
    Ok(false)
}
