//! A `[[chart]]` table.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::suggest::suggest;
use crate::value::Value;

/// The columns that the results may have besides the axes, so no axis may take one of these names.
pub const RESERVED_COLUMNS: &[&str] = &[
    "experiment",
    "variant",
    "verdict",
    "detail",
    "findings",
    "device",
    "timer",
    "median_us",
    "ci_low_us",
    "ci_high_us",
    "samples",
    "rank",
    "speedup",
    "gb_per_s",
    "gflop_per_s",
    "pct_of_limit",
    "max_error",
    "registers",
    "shared_bytes",
    "local_bytes",
    "occupancy",
    "speedup_low",
    "speedup_high",
    "speedup_over",
    "instructions",
    "nsys_median_us",
    "active_lanes_pct",
    "bank_conflicts",
    "dram_gb_per_s",
];

pub const TEXT_COLUMNS: &[&str] =
    &["experiment", "variant", "verdict", "detail", "findings", "device", "timer", "speedup_over"];

const WIDTHS: RangeInclusive<u32> = 480..=3000;
const HEIGHTS: RangeInclusive<u32> = 240..=3000;

/// A chart of the user's choice. `x`, `y`, `series`, `facet` and the keys of `filter` name columns of the results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Chart {
    pub kind: Option<ChartKind>,
    pub x: Option<String>,
    pub y: Option<String>,
    pub series: Option<String>,
    pub facet: Option<String>,
    /// The values to keep, by column.
    pub filter: BTreeMap<String, Kept>,
    pub title: Option<String>,
    /// Width and height in pixels.
    pub size: Option<[u32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a value or a list of values")]
pub enum Kept {
    One(Value),
    Any(Vec<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChartKind {
    Lines,
    Ladder,
    HeatMap,
    Roofline,
    Distribution,
    Timers,
}

impl Kept {
    pub fn values(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Any(values) => values,
        }
    }
}

impl Chart {
    /// Why this chart cannot be drawn for an experiment with these axes.
    pub fn problem(&self, axes: &[String]) -> Option<String> {
        let columns = || axes.iter().map(String::as_str).chain(RESERVED_COLUMNS.iter().copied());
        let mut named = [&self.x, &self.y, &self.series, &self.facet].into_iter().flatten().chain(self.filter.keys());
        if let Some(unknown) = named.find(|name| !columns().any(|column| column == *name)) {
            return Some(format!("the results have no column `{unknown}`: {}", suggest(unknown, columns())));
        }
        if let Some((column, _)) = self.filter.iter().find(|(_, kept)| kept.values().is_empty()) {
            return Some(format!("the filter on `{column}` is an empty list, which keeps nothing"));
        }
        if let Some([width, height]) = self.size.filter(|[w, h]| !WIDTHS.contains(w) || !HEIGHTS.contains(h)) {
            let (least, most) = ([WIDTHS.start(), HEIGHTS.start()], [WIDTHS.end(), HEIGHTS.end()]);
            return Some(format!("the size is [{width}, {height}]: choose one from {least:?} to {most:?}"));
        }
        self.misused_key()
    }

    fn misused_key(&self) -> Option<String> {
        let kind = self.kind.unwrap_or(ChartKind::Lines);
        let taken: &[&str] = match kind {
            ChartKind::Lines => &["x", "y", "series"],
            ChartKind::HeatMap => &["x", "y"],
            ChartKind::Ladder | ChartKind::Roofline | ChartKind::Distribution | ChartKind::Timers => &["series"],
        };
        let keys = [("x", &self.x), ("y", &self.y), ("series", &self.series)];
        if let Some((key, _)) = keys.iter().find(|(key, column)| column.is_some() && !taken.contains(key)) {
            return Some(format!("a `{kind}` chart takes no `{key}`"));
        }
        let text = self.y.as_deref().filter(|y| kind == ChartKind::Lines && TEXT_COLUMNS.contains(y))?;
        Some(format!("`y` must be a column of numbers, and `{text}` holds text"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(table: &str) -> Option<String> {
        toml::from_str::<Chart>(table).unwrap().problem(&["n".to_owned(), "block".to_owned()])
    }

    #[test]
    fn axes_and_result_columns_can_be_charted() {
        assert_eq!(problem("x = 'n'\ny = 'gb_per_s'\nfacet = 'block'\nfilter = { variant = ['a'] }"), None);
        assert_eq!(problem("kind = 'heat_map'\nx = 'n'\ny = 'variant'\nsize = [480, 3000]"), None);
    }

    #[test]
    fn each_mistake_is_named() {
        for (table, expected) in [
            ("x = 'blok'", "no column `blok`: did you mean `block`?"),
            ("filter = { varient = 'a' }", "did you mean `variant`?"),
            ("filter = { n = [] }", "keeps nothing"),
            ("size = [100000, 400]", "from [480, 240] to [3000, 3000]"),
            ("kind = 'ladder'\nx = 'n'", "a `ladder` chart takes no `x`"),
            ("y = 'verdict'", "`verdict` holds text"),
        ] {
            let problem = problem(table).unwrap();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
