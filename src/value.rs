//! The value of an axis or an expression.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::array::{DType, Number};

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

    pub fn as_number(&self) -> Option<Number> {
        if let Self::Int(value) = *self { Some(Number::Int(value.into())) } else { self.as_f64().map(Number::Float) }
    }

    /// An integer, or a float such as `1e6` that is exactly one.
    pub fn as_whole(&self) -> Option<i64> {
        DType::I64.try_encode(self.as_number()?).map(u64::cast_signed)
    }

    pub fn is_true(&self) -> Result<bool, String> {
        self.as_f64().map(|value| value != 0.0).ok_or_else(|| format!("the string `{self}` is neither true nor false"))
    }

    /// A value as it is typed on a command line, where strings have no quotes.
    pub fn guess(text: &str) -> Self {
        let digits = text.replace('_', "");
        let float = || digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Self::Float);
        let known = digits.parse().ok().map(Self::Int).or_else(float).or_else(|| text.parse().ok().map(Self::Bool));
        known.unwrap_or_else(|| Self::Text(text.to_owned()))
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
