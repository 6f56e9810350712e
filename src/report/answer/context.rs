//! What a template can read of a row and a card, and the functions that put numbers into words.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{Environment, Error, ErrorKind, Value, context};

use super::Missing;
use crate::journal::Card;
use crate::report::human;
use crate::report::results::{Row, Study};
use crate::spec::RESERVED_COLUMNS;
use crate::stats::Summary;
use crate::suggest::suggest;
use crate::value;

/// What a row has besides its columns.
const EXTRAS: [&str; 13] = [
    "ranked",
    "at",
    "config",
    "code",
    "bytes",
    "flops",
    "special",
    "global_loads",
    "global_stores",
    "fp32",
    "fp64",
    "special_instructions",
    "tensor",
];

/// A row that a template has found.
#[derive(Debug)]
pub struct Found {
    pub row: Row,
    pub study: Arc<Study>,
    pub missing: Missing,
}

impl Found {
    fn field(&self, name: &str) -> Option<Value> {
        let point = &self.row.point;
        let counts = point.code.as_ref().map(|code| code.instructions);
        Some(match name {
            "ranked" => self.row.is_ranked().into(),
            "at" => self.row.group.in_words(&self.row.group.axes).into(),
            "config" => self.row.group.in_words(&self.row.configuration()).into(),
            "detail" => point.detail.as_str().into(),
            "findings" => point.findings.iter().map(|finding| finding.kind.to_string()).collect(),
            "code" => if counts?.sass { "SASS" } else { "PTX" }.into(),
            "bytes" => point.work.bytes?.into(),
            "flops" => point.work.flops?.into(),
            "special" => point.work.special?.into(),
            "global_loads" => counts?.global_loads.into(),
            "global_stores" => counts?.global_stores.into(),
            "fp32" => counts?.fp32.into(),
            "fp64" => counts?.fp64.into(),
            "special_instructions" => counts?.special.into(),
            "tensor" => counts?.tensor.into(),
            column => from_value(&self.row.value(column)?),
        })
    }
}

impl Object for Found {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        let axes = &self.study.experiment.axes;
        // An axis may have the name of an extra, and then it is the axis that is meant.
        let value = if axes.iter().any(|axis| axis == name) {
            self.row.value(name).as_ref().map(from_value)
        } else {
            self.field(name)
        };
        value.or_else(|| {
            let known = axes.iter().map(String::as_str).chain(RESERVED_COLUMNS.iter().copied()).chain(EXTRAS);
            Some(if known.clone().any(|field| field == name) {
                self.missing.note(format!("`{name}` for `{}`", self.row.point.variant))
            } else {
                Error::new(ErrorKind::InvalidOperation, format!("a row has no `{name}`: {}", suggest(name, known)))
                    .into()
            })
        })
    }
}

pub fn from_value(value: &value::Value) -> Value {
    match value {
        value::Value::Bool(flag) => (*flag).into(),
        value::Value::Int(whole) => (*whole).into(),
        value::Value::Float(real) => (*real).into(),
        value::Value::Text(text) => text.into(),
    }
}

pub fn card(card: &Card) -> Value {
    let limit = |rate: fn(&crate::journal::Limits) -> f64| {
        card.limits.as_ref().map_or(Value::UNDEFINED, |limits| rate(limits).into())
    };
    context! {
        name => card.name.as_str(),
        arch => card.arch.as_str(),
        sm_count => card.sm_count,
        l2_bytes => card.l2_bytes,
        fill_gb_per_s => limit(|limits| limits.fill_gb_per_s),
        read_gb_per_s => limit(|limits| limits.read_gb_per_s),
        copy_gb_per_s => limit(|limits| limits.copy_gb_per_s),
        gflop_per_s => limit(|limits| limits.gflop_per_s),
        gspecial_per_s => limit(|limits| limits.gspecial_per_s),
        launch_floor_us => limit(|limits| limits.launch_floor_us),
    }
}

pub fn add_wording(environment: &mut Environment) {
    environment.add_function("ratio", |a: &Value, b: &Value| Ok::<_, Error>(summary(a)?.median / summary(b)?.median));
    environment.add_function("beats", |a: &Value, b: &Value| Ok::<_, Error>(summary(a)?.beats(&summary(b)?)));
    environment.add_function("tie", |a: &Value, b: &Value| {
        let (a, b) = (summary(a)?, summary(b)?);
        Ok::<_, Error>(!a.beats(&b) && !b.beats(&a))
    });
    environment.add_function("versus", |a: &Value, b: &Value| Ok::<_, Error>(versus(&summary(a)?, &summary(b)?)));

    environment.add_filter("time", |value: &Value| {
        let median = value.downcast_object_ref::<Found>().map(|_| summary(value).map(|summary| summary.median));
        median.unwrap_or_else(|| number(value)).map(human::time)
    });
    environment.add_filter("times", |value: &Value| number(value).map(human::times));
    environment.add_filter("percent", |value: &Value| number(value).map(human::percent));
    environment.add_filter("bytes", |value: &Value| number(value).map(human::bytes));
    environment.add_filter("number", |value: &Value| match value.as_i64().filter(|_| value.is_integer()) {
        Some(whole) => Ok(human::integer(whole)),
        None => number(value).map(human::number),
    });
}

fn versus(own: &Summary, other: &Summary) -> String {
    if own.beats(other) {
        format!("{} faster than", human::times(other.median / own.median))
    } else if other.beats(own) {
        format!("{} slower than", human::times(own.median / other.median))
    } else {
        "as fast as".to_owned()
    }
}

fn number(value: &Value) -> Result<f64, Error> {
    if value.is_undefined() { Err(ErrorKind::UndefinedError.into()) } else { value.clone().try_into() }
}

fn summary(value: &Value) -> Result<Summary, Error> {
    let Some(found) = value.downcast_object_ref::<Found>() else {
        return Err(Error::new(ErrorKind::InvalidOperation, format!("expected a row, and found {}", value.kind())));
    };
    found.row.summary.ok_or_else(|| {
        found.missing.note(format!("a time for `{}`", found.row.point.variant));
        ErrorKind::UndefinedError.into()
    })
}
