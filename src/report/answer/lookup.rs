//! How a template finds rows.

use std::sync::Arc;

use itertools::Itertools;
use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Error, ErrorKind, Value, context};

use super::Missing;
use super::context::{Found, card, from_value};
use crate::report::human;
use crate::report::results::{Row, Study, distinct, headline};
use crate::spec::RESERVED_COLUMNS;
use crate::suggest::suggest;
use crate::value::{self, Axes};

pub const NAMES: [&str; 5] = ["best", "rows", "values", "headline", "card"];

pub fn globals(study: &Arc<Study>, missing: &Missing) -> Value {
    let standings = study.standings.iter().collect_vec();
    let group = &headline(&standings)[0].group;
    let lookup = Lookup { study: study.clone(), missing: missing.clone() };
    let [best, rows, values] = [lookup.clone(), lookup.clone(), lookup];
    context! {
        best => Value::from_function(move |variant: Option<&str>, filter: Kwargs| best.best(variant, &filter)),
        rows => Value::from_function(move |variant: Option<&str>, filter: Kwargs| rows.rows(variant, &filter)),
        values => Value::from_function(move |column: &str, filter: Kwargs| values.values(column, &filter)),
        headline => Value::from_pairs(group.axes.iter().map(|(axis, value)| (axis, from_value(value)))),
        card => group.card.as_deref().map_or_else(|| missing.note("a GPU".to_owned()), card),
    }
}

#[derive(Clone)]
struct Lookup {
    study: Arc<Study>,
    missing: Missing,
}

impl Lookup {
    /// The group is chosen before the variant, so that two calls with the same filter give rows that compete.
    fn best(&self, variant: Option<&str>, filter: &Kwargs) -> Result<Value, Error> {
        let filter = self.filter(filter)?;
        let (shared, own): (Axes, Axes) =
            filter.clone().into_iter().partition(|(column, _)| self.study.experiment.group_axes.contains(column));
        let candidates = self.keep(self.study.standings.iter(), None, &shared);
        let group = self.keep(headline(&candidates).iter().copied(), variant, &own);
        let wanted = |row: &&&Row| if variant.is_some() { row.summary.is_some() } else { row.is_ranked() };
        Ok(group.iter().find(wanted).map(|row| self.found(row)).unwrap_or_else(|| {
            let what = variant.map_or("a ranked point".to_owned(), |variant| format!("a time for `{variant}`"));
            self.lacks(what, &filter)
        }))
    }

    fn rows(&self, variant: Option<&str>, filter: &Kwargs) -> Result<Value, Error> {
        let filter = self.filter(filter)?;
        let rows = self.keep(self.study.standings.iter(), variant, &filter);
        if rows.is_empty() {
            self.lacks(variant.map_or("a point".to_owned(), |variant| format!("a point of `{variant}`")), &filter);
        }
        Ok(rows.into_iter().unique_by(|row| row.point.order).map(|row| self.found(row)).collect())
    }

    fn values(&self, column: &str, filter: &Kwargs) -> Result<Value, Error> {
        self.check_column(column)?;
        let rows = self.keep(self.study.standings.iter(), None, &self.filter(filter)?);
        Ok(distinct(&rows, column).iter().map(from_value).collect())
    }

    fn lacks(&self, what: String, filter: &Axes) -> Value {
        self.missing.note(if filter.is_empty() { what } else { format!("{what} at {}", human::axes(filter)) })
    }

    fn keep<'r>(&self, rows: impl Iterator<Item = &'r Row>, variant: Option<&str>, filter: &Axes) -> Vec<&'r Row> {
        let axes = &self.study.experiment.axes;
        let fits = |row: &&Row| filter.iter().all(|(column, value)| row.has(column, std::slice::from_ref(value), axes));
        rows.filter(|row| variant.is_none_or(|name| row.point.variant == name)).filter(fits).collect()
    }

    fn filter(&self, arguments: &Kwargs) -> Result<Axes, Error> {
        let entry = |column: &str| {
            self.check_column(column)?;
            let given: Value = arguments.get(column)?;
            let value = match given.kind() {
                ValueKind::Undefined => return Err(ErrorKind::UndefinedError.into()),
                ValueKind::Bool => value::Value::Bool(given.is_true()),
                ValueKind::Number if given.is_integer() => value::Value::Int(given.try_into()?),
                ValueKind::Number => value::Value::Float(given.try_into()?),
                _ => value::Value::Text(given.to_string()),
            };
            Ok((column.to_owned(), value))
        };
        arguments.args().map(entry).collect()
    }

    fn check_column(&self, column: &str) -> Result<(), Error> {
        let known = || self.study.experiment.axes.iter().map(String::as_str).chain(RESERVED_COLUMNS.iter().copied());
        if known().contains(&column) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::InvalidOperation, format!("no column `{column}`: {}", suggest(column, known()))))
    }

    fn found(&self, row: &Row) -> Value {
        Value::from_object(Found { row: row.clone(), study: self.study.clone(), missing: self.missing.clone() })
    }
}
