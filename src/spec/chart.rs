//! A `[[chart]]` table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::value::Value;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Lines,
    Ladder,
    HeatMap,
    Roofline,
    Distribution,
    Timers,
}
