//! One column against another, a line a series.

use itertools::Itertools;

use super::view::{Series, View, span, varying};
use crate::report::draw::look::{Look, Marker, Stroke};
use crate::report::draw::plot::{Curve, Plot};
use crate::report::draw::{Axis, Body, Figure, Key, Span, Unit};
use crate::report::human;
use crate::report::results::{Row, distinct};
use crate::value::Value;

/// An axis with more swept values than this gets round ticks.
const MOST_TICKS: usize = 32;

struct Line {
    key: Key,
    points: Vec<(f64, Span)>,
}

pub fn figure(mut view: View) -> Option<Figure> {
    let chart = view.chart;
    let is_free = |axis: &&str| ![&chart.series, &chart.facet].into_iter().flatten().contains(&(*axis).to_owned());
    let x =
        chart.x.as_deref().or_else(|| varying(view.study, &view.rows).into_iter().find(is_free)).unwrap_or("variant");
    let y = chart.y.as_deref().unwrap_or("median_us");
    view.show(&[x])?;
    view.note_followers(x);
    let values = distinct(&view.rows, x);
    if values.is_empty() {
        return None;
    }
    let mut across = Across::new(&view, x, values);
    let mut undrawn = Vec::new();
    let panels = view.panels(|view, rows| {
        let series = view.series(rows);
        let lines = |(index, one)| across.lines(one, (index as f64 + 0.5) / series.len() as f64, y, &mut undrawn);
        series.iter().enumerate().flat_map(lines).collect()
    })?;
    view.note_undrawn(undrawn);

    let lines = || panels.iter().flat_map(|panel| &panel.items);
    if lines().any(|line| line.key.look.stroke == Stroke::Dashed) {
        view.notes.push(format!("A dashed line is a variant that does not use {x}."));
    }
    let legend = legend(&lines().collect_vec());
    let (subject, title, unit) = describe(y, &view.rows);
    let heights = lines().flat_map(|line| &line.points).flat_map(|(_, y)| y.ends());
    let y = Axis::around(&title, unit, heights, if unit == Unit::Microseconds { 3.0 } else { 30.0 }).down_to_zero();
    let curve = |line: Line| Curve { look: line.key.look, points: line.points };
    let panels = panels.into_iter().map(|panel| panel.map(curve));
    across.axis.title = describe(x, &view.rows).1;
    let plot = Plot { x: across.axis, y, panels: panels.collect() };
    let series = chart.series.iter().filter(|series| *series != "variant").map(|series| format!(" and {series}"));
    let subject = format!("{subject} by {}{}", describe(x, &view.rows).0, series.format(""));
    Some(view.figure(&subject, Body::Plot(plot), legend))
}

/// From the top down, as the lines end. One that ends early is measured against the others at that place.
fn legend(lines: &[&Line]) -> Vec<Key> {
    let is_crossed = |line: &Line| line.key.look.marker == Marker::Cross;
    let height = |line: &Line| {
        let (x, y) = line.points[line.points.len() - 1];
        let rivals = lines.iter().filter(|line| !is_crossed(line)).flat_map(|line| &line.points);
        let lowest = rivals.filter(|(other, _)| *other == x).map(|(_, y)| y.value).reduce(f64::min);
        y.value / lowest.unwrap_or(y.value)
    };
    let lasts = lines.iter().rev().unique_by(|line| &line.key).map(|line| (is_crossed(line), height(line), &line.key));
    let ordered = lasts.collect_vec().into_iter().rev().sorted_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    ordered.map(|(.., key)| key.clone()).collect()
}

/// The horizontal axis.
struct Across<'s> {
    column: &'s str,
    is_axis: bool,
    /// The values, where they are not numbers.
    names: Option<Vec<Value>>,
    ends: [f64; 2],
    axis: Axis,
}

impl<'s> Across<'s> {
    fn new(view: &View, column: &'s str, values: Vec<Value>) -> Self {
        let is_axis = view.study.experiment.axes.iter().any(|axis| axis == column);
        let is_number = |value: &Value| matches!(value, Value::Int(_) | Value::Float(_));
        if !values.iter().all(is_number) {
            let axis = Axis::of_names(column, values.iter().map(human::value).collect());
            return Self { column, is_axis, ends: [axis.low, axis.high], names: Some(values), axis };
        }
        let numbers = values.iter().filter_map(Value::as_f64).collect_vec();
        let is_even = numbers.len() > 2 && numbers.iter().tuple_windows().map(|(a, b)| b - a).all_equal();
        let log_from = if is_even && numbers.len() <= MOST_TICKS { f64::INFINITY } else { 4.0 };
        let mut axis = Axis::around(column, describe(column, &view.rows).2, numbers.iter().copied(), log_from);
        if is_axis && numbers.len() <= MOST_TICKS {
            axis = axis.with_ticks(numbers.iter().copied().zip(human::ticks(&values)).collect());
        }
        Self { column, is_axis, names: None, ends: [numbers[0], numbers[numbers.len() - 1]], axis }
    }

    fn place(&self, row: &Row) -> Option<f64> {
        let value = row.value(self.column)?;
        match &self.names {
            Some(names) => names.iter().position(|name| *name == value).map(|index| index as f64),
            None => value.as_f64(),
        }
    }

    /// A line ends where the verdict changes, so that none passes over a fault. Over a name, series stand side by side,
    /// and `side` is this one's place from 0 to 1.
    fn lines(&self, series: &Series<'s>, side: f64, y: &str, undrawn: &mut Vec<&'s Row>) -> Vec<Line> {
        let placed = series.rows.iter().map(|row| (self.place(row), *row)).filter(|(x, _)| x.is_some() || self.is_axis);
        let bests = placed.unique_by(|(x, _)| x.map(f64::to_bits));
        let in_order = bests.sorted_by(|a, b| a.0.unwrap_or(f64::MIN).total_cmp(&b.0.unwrap_or(f64::MIN)));
        let marks = in_order.map(|(x, row)| (x, row, height(row, y))).collect_vec();
        undrawn.extend(marks.iter().filter(|(.., y)| y.is_none()).map(|(_, row, _)| *row));
        let kind = |(x, row, y): &(Option<f64>, &Row, Option<Span>)| (x.is_some(), row.point.verdict, y.is_some());
        let shift = if self.names.is_some() { 0.6 * (side - 0.5) } else { 0.0 };
        let line = |marks: &[(Option<f64>, &Row, Option<Span>)]| {
            let (x, row, y) = marks[0];
            let points = match (x, y?) {
                (None, y) => self.ends.map(|x| (x, y)).to_vec(),
                _ => marks.iter().filter_map(|(x, _, y)| Some(((*x)? + shift, (*y)?))).collect(),
            };
            Some(Line { key: self.key(series, row, x.is_some()), points })
        };
        marks.chunk_by(|a, b| kind(a) == kind(b)).filter_map(line).collect()
    }

    fn key(&self, series: &Series, row: &Row, uses_axis: bool) -> Key {
        let verdict = row.point.verdict.to_string();
        let (name, look) = match row.is_ranked() {
            true if uses_axis => (series.name.clone(), series.look),
            true => (series.name.clone(), Look { marker: Marker::None, stroke: Stroke::Dashed, ..series.look }),
            false if series.name == verdict => (format!("{verdict} (not ranked)"), series.look.crossed()),
            false => (format!("{} ({verdict})", series.name), series.look.crossed()),
        };
        let is_scattered = uses_axis && (self.names.is_some() || !self.is_axis);
        Key { name, look: if is_scattered { look.unjoined() } else { look } }
    }
}

fn height(row: &Row, column: &str) -> Option<Span> {
    let value = row.value(column)?.as_f64()?;
    Some(match column {
        "median_us" => span(row.summary?),
        "speedup" => row.speedup().map(|ratio| Span { value, low: ratio.low, high: ratio.high })?,
        "gb_per_s" | "gflop_per_s" | "pct_of_limit" => {
            let time = row.summary.filter(|time| time.low > 0.0)?;
            Span { value, low: value * time.median / time.high, high: value * time.median / time.low }
        }
        _ => Span::exact(value),
    })
}

/// A column's name in a chart's title, its name on an axis, and its unit.
fn describe(column: &str, rows: &[&Row]) -> (String, String, Unit) {
    let (subject, title, unit) = match column {
        "median_us" => ("time", "median time", Unit::Microseconds),
        "gb_per_s" => ("bandwidth", "GB/s", Unit::Plain),
        "gflop_per_s" => ("throughput", "GFLOP/s", Unit::Plain),
        "pct_of_limit" => ("share of the limit", "share of the card's limit", Unit::Percent),
        "active_lanes_pct" => ("active lanes", "active lanes", Unit::Percent),
        "speedup" => {
            let baseline = rows.iter().filter_map(|row| row.cell("speedup_over")).all_equal_value();
            let baseline = baseline.map_or("the baseline".to_owned(), |name| name.to_string());
            return ("speed-up".to_owned(), format!("speed-up over {baseline}"), Unit::Times);
        }
        "ci_low_us" | "ci_high_us" | "nsys_median_us" => (column, column, Unit::Microseconds),
        _ => (column, column, Unit::Plain),
    };
    (subject.to_owned(), title.to_owned(), unit)
}
