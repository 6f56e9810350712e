//! Time over two columns.

use std::collections::HashMap;

use itertools::Itertools;

use super::view::{View, follows, varying};
use crate::report::draw::cells::{Cell, Cells};
use crate::report::draw::{Axis, Body, Figure, Unit};
use crate::report::human;
use crate::report::results::{Row, Study, distinct};
use crate::value::Value;

const MOST_COLUMNS: usize = 32;
const MOST_ROWS: usize = 24;

/// The two of `axes` that tell most: one to tune across, and a size down.
pub fn span<'s>(study: &Study, rows: &[&Row], axes: Vec<&'s str>) -> Option<(&'s str, &'s str)> {
    let (tuning, shared): (Vec<_>, Vec<_>) = axes.into_iter().partition(|axis| study.tuning_axes().contains(axis));
    let x = *tuning.first().or(shared.first())?;
    let y = tuning.into_iter().chain(shared).find(|y| *y != x && !follows(rows, y, x))?;
    // Names are too wide to stand side by side.
    let is_text = |axis| rows.iter().filter_map(|row| row.axis(axis)).any(|value| value.as_f64().is_none());
    Some(if is_text(x) && !is_text(y) { (y, x) } else { (x, y) })
}

pub fn figure(mut view: View) -> Option<Figure> {
    let given = [&view.chart.x, &view.chart.y].map(Option::as_deref);
    let axes = varying(view.study, &view.rows);
    let mut free =
        axes.iter().copied().filter(|axis| !given.contains(&Some(axis)) && view.chart.facet.as_deref() != Some(axis));
    let x = given[0].or_else(|| free.next())?;
    let y = given[1].or_else(|| free.next()).unwrap_or("variant");
    view.show(&[x, y])?;
    let (columns, rows) = (names(&mut view, x, MOST_COLUMNS), names(&mut view, y, MOST_ROWS));

    // Where cells compete, what matters is how far each is from the best. Sizes would otherwise take all the colours.
    let competes = |column: &&str| !view.study.experiment.group_axes.iter().any(|axis| axis == column);
    let is_relative = [x, y].iter().any(competes);
    let panels = view.panels(|view, all| {
        let places = |row: &Row, column: &str, names: &[Value]| match row.value(column) {
            Some(value) => names.iter().positions(|name| *name == value).collect_vec(),
            None if view.study.experiment.axes.iter().any(|axis| axis == column) => (0..names.len()).collect(),
            None => Vec::new(),
        };
        let mut fastest = HashMap::new();
        let mut cells = Vec::new();
        let best_first = all.iter().sorted_by(|a, b| a.compare_standing(b));
        let placed = best_first.flat_map(|row| {
            places(row, x, &columns).into_iter().cartesian_product(places(row, y, &rows)).map(move |place| (place, row))
        });
        for ((column, line), row) in placed.unique_by(|(place, _)| *place) {
            let time = row.honest_time().map(|time| time.median);
            let best = time.map(|time| *fastest.entry(row.group.index).or_insert(time));
            let value = if is_relative { time.zip(best).map(|(time, best)| time / best) } else { time };
            let text = time.map_or_else(|| row.point.verdict.to_string(), human::time);
            cells.push(Cell { column, row: line, value, text, is_bold: is_relative && value == Some(1.0) });
        }
        cells
    })?;

    let values = panels.iter().flat_map(|panel| &panel.items).filter_map(|cell| cell.value).collect_vec();
    values.first()?;
    let colour = if is_relative {
        view.notes.push("Of the cells that compete, the fastest is marked.".to_owned());
        // Without a least range, differences within the noise would look large.
        let mut axis = Axis::around("time over the fastest rival", Unit::Times, values.into_iter().chain([1.25]), 3.0);
        axis.low = 1.0;
        axis
    } else {
        Axis::around("median time", Unit::Microseconds, values.iter().flat_map(|time| [*time, 1.1 * time]), 3.0)
    };
    let (columns, rows) = (human::ticks(&columns), human::ticks(&rows));
    let cells = Cells { x_title: x.to_owned(), y_title: y.to_owned(), columns, rows, colour, panels };
    Some(view.figure(&format!("time by {x} and {y}"), Body::Cells(cells), Vec::new()))
}

/// A column's values, evenly thinned if there are too many.
fn names(view: &mut View, column: &str, most: usize) -> Vec<Value> {
    let values = distinct(&view.rows, column);
    let stride = values.len().div_ceil(most).max(1);
    view.notes
        .extend((stride > 1).then(|| format!("One in {stride} of the {} values of {column} is drawn.", values.len())));
    values.into_iter().step_by(stride).collect()
}
