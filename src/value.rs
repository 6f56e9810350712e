//! The value of an axis or an expression.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a number, a string or a boolean")]
pub enum Value {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

/// Axis values by name, in the order of the workload file.
pub type Axes = IndexMap<String, Value>;

impl Value {
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(u8::from(value).into()),
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            Self::Text(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// `n=1000 d=2`.
pub fn describe(axes: &Axes) -> String {
    itertools::join(axes.iter().map(|(name, value)| format!("{name}={value}")), " ")
}

/// `<experiment>/<variant> <axis>=<value> ...`: a point's identity, and the name of its NVTX ranges.
pub fn point_name(experiment: &str, variant: &str, axes: &Axes) -> String {
    format!("{experiment}/{variant} {}", describe(axes)).trim_end().to_owned()
}
