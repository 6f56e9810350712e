//! A table as people read it.

use polars::prelude::{AnyValue, DataFrame};

use crate::report::human;
use crate::value::Value;

#[derive(Clone, Default)]
pub struct Grid {
    pub columns: Vec<Column>,
    /// How many rows the whole table has, which may be more than the columns hold.
    pub total: usize,
}

#[derive(Clone)]
pub struct Column {
    pub heading: String,
    pub is_numeric: bool,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// What it sorts by, where its text has units or is rounded.
    pub number: Option<f64>,
}

impl Grid {
    pub fn of_frame(frame: &DataFrame, axes: &[String]) -> Self {
        let mut grid = Self::default();
        for column in frame.columns() {
            let values = column.as_materialized_series().rechunk();
            grid.push_results(column.name(), axes, values.iter().map(value_of));
        }
        grid
    }

    /// Adds a column of the results, in its own unit.
    pub fn push_results(&mut self, name: &str, axes: &[String], values: impl Iterator<Item = Option<Value>>) {
        let is_axis = axes.iter().any(|axis| axis == name);
        let values: Vec<_> = values.collect();
        let is_large = |value: &Value| matches!(value, Value::Int(whole) if *whole >= 10_000);
        let has_commas = values.iter().flatten().any(is_large);
        let cell = |value: Value| {
            let text = match value {
                Value::Int(whole) if has_commas => human::integer(whole),
                _ if is_axis => human::value(&value),
                _ => show(name, &value),
            };
            Cell { text, number: value.as_f64() }
        };
        let cells = values.into_iter().map(|value| value.map(cell).unwrap_or_default());
        self.push(if is_axis { name } else { heading_of(name) }, cells);
    }

    pub fn push_text(&mut self, heading: &str, texts: impl Iterator<Item = String>) {
        self.push(heading, texts.map(|text| Cell { text, number: None }));
    }

    pub fn push_numbers(&mut self, heading: &str, cells: impl Iterator<Item = Option<(f64, String)>>) {
        let cell = |(number, text)| Cell { text, number: Some(number) };
        self.push(heading, cells.map(|pair| pair.map(cell).unwrap_or_default()));
    }

    /// A column with nothing in it is left out.
    fn push(&mut self, heading: &str, cells: impl Iterator<Item = Cell>) {
        let cells: Vec<Cell> = cells.collect();
        self.total = self.total.max(cells.len());
        if cells.iter().any(|cell| !cell.text.is_empty()) {
            let is_numeric = cells.iter().all(|cell| cell.text.is_empty() || cell.number.is_some());
            self.columns.push(Column { heading: heading.to_owned(), is_numeric, cells });
        }
    }

    pub fn height(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// What to say under a table of which only `shown` rows are printed.
    pub fn cut_note(&self, shown: usize) -> Option<String> {
        let note = || format!("The first {} of {}.", human::integer(shown as i64), human::count(self.total, "row"));
        (shown < self.total).then(note)
    }
}

fn value_of(value: AnyValue) -> Option<Value> {
    match value {
        AnyValue::Boolean(flag) => Some(Value::Bool(flag)),
        AnyValue::Int64(whole) => Some(Value::Int(whole)),
        AnyValue::Float64(real) => Some(Value::Float(real)),
        other => other.get_str().map(|text| Value::Text(text.to_owned())),
    }
}

pub fn heading_of(column: &str) -> &str {
    match column {
        "median_us" => "median",
        "ci_low_us" => "95% low",
        "ci_high_us" => "95% high",
        "speedup" => "speed-up",
        "speedup_over" => "over",
        "gb_per_s" => "GB/s",
        "gflop_per_s" => "GFLOP/s",
        "pct_of_limit" => "of limit",
        "max_error" => "max error",
        "shared_bytes" => "shared bytes",
        "local_bytes" => "local bytes",
        "nsys_median_us" => "nsys median",
        "active_lanes_pct" => "active lanes",
        "bank_conflicts" => "bank conflicts",
        "dram_gb_per_s" => "DRAM GB/s",
        other => other.strip_prefix("speedup_of_").unwrap_or(other),
    }
}

/// A measured value with its unit.
pub fn show(column: &str, value: &Value) -> String {
    match *value {
        Value::Float(ratio) if column.starts_with("speedup") => human::times(ratio),
        Value::Float(time) if column.ends_with("_us") => human::time(time),
        Value::Float(share) if column.contains("pct") => human::percent(share),
        Value::Float(share) if column == "occupancy" => human::percent(100.0 * share),
        Value::Float(number) => human::number(number),
        Value::Int(whole) => human::integer(whole),
        _ if column == "findings" => value.to_string().replace(';', ", "),
        _ => value.to_string(),
    }
}
