//! The values of expressions at one point.

use std::collections::HashMap;

use itertools::Itertools;

use crate::spec::{Error, Expr, Result, SM_COUNT, Template, Workload, axis_names};
use crate::value::{Axes, Value};

pub struct Scope<'a> {
    workload: &'a Workload,
    /// Every axis, whether the variant uses it or not.
    pub axes: &'a Axes,
    /// An entry of `[values]` that cannot be worked out is an error only where it is used.
    values: HashMap<&'a str, std::result::Result<Value, String>>,
}

impl<'a> Scope<'a> {
    pub fn new(workload: &'a Workload, axes: &'a Axes, sm_count: u32) -> Self {
        let mut scope = Self { workload, axes, values: [(SM_COUNT, Ok(Value::Int(sm_count.into())))].into() };
        for (name, expr) in &workload.values {
            let value = expr.eval(&|name| scope.lookup(name)).map_err(|problem| format!("{problem}, in `{name}`"));
            scope.values.insert(name, value);
        }
        scope
    }

    fn lookup(&self, name: &str) -> std::result::Result<Value, String> {
        self.axes.get(name).cloned().map_or_else(|| self.values[name].clone(), Ok)
    }

    /// An error at an expression, which says where the values of its axes come from.
    pub fn error(&self, expr: &Expr, message: impl Into<String>) -> Error {
        let note = |name: &str| {
            let (_, axis) = self.workload.axes.iter().find(|(key, _)| axis_names(key).contains(&name))?;
            Some(format!("{name} = {}, from {}", self.axes[name], axis.place))
        };
        expr.names().into_iter().unique().filter_map(note).fold(expr.place.error(message), Error::note)
    }

    pub fn value(&self, expr: &Expr) -> Result<Value> {
        expr.eval(&|name| self.lookup(name)).map_err(|problem| self.error(expr, problem))
    }

    pub fn holds(&self, expr: &Expr) -> Result<bool> {
        self.value(expr)?.is_true().map_err(|problem| self.error(expr, problem))
    }

    /// A whole number from `least` to `most`.
    pub fn whole(&self, expr: &Expr, what: &str, least: u64, most: u64) -> Result<u64> {
        let value = self.value(expr)?;
        match value.as_whole().map(i128::from) {
            None if value.as_f64().is_none() => {
                Err(self
                    .error(expr, format!("{what} is the string `{value}`: it must be a whole number, with no quotes")))
            }
            Some(whole) if whole > i128::from(most) => {
                Err(self.error(expr, format!("{what} is {value}, which overflows: it can be at most {most}")))
            }
            Some(whole) if whole >= i128::from(least) => Ok(whole as u64),
            _ => Err(self.error(expr, format!("{what} is {value}: it must be a whole number, {least} or more"))),
        }
    }

    pub fn number(&self, expr: &Option<Expr>) -> Result<Option<f64>> {
        let Some(expr) = expr else { return Ok(None) };
        let value = self.value(expr)?;
        value
            .as_f64()
            .map(Some)
            .ok_or_else(|| self.error(expr, format!("expected a number, found the string `{value}`")))
    }

    /// A number that is not negative.
    pub fn amount(&self, expr: &Option<Expr>) -> Result<Option<f64>> {
        match (expr, self.number(expr)?) {
            (Some(expr), Some(amount)) if amount < 0.0 => {
                Err(self.error(expr, format!("this is {amount}, and cannot be negative")))
            }
            (_, amount) => Ok(amount),
        }
    }

    pub fn text(&self, template: &Template) -> Result<String> {
        let parts = template.parts.iter().map(|(before, expr)| Ok(format!("{before}{}", self.value(expr)?)));
        Ok(parts.collect::<Result<String>>()? + &template.end)
    }
}
