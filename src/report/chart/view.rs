//! The rows that one chart shows, split into panels and series, and the words that say which rows they are.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Palette;
use crate::report::draw::look::Look;
use crate::report::draw::{Body, Figure, Key, Panel, Span};
use crate::report::human;
use crate::report::results::{Group, Row, Study, distinct, groups, headline};
use crate::spec::Chart;
use crate::stats::Summary;
use crate::value::Value;
use crate::verdict::Verdict;

/// The measure settings that can be axes.
pub const SETTINGS: [&str; 3] = ["timer", "cache", "warmup"];

const MOST_PANELS: usize = 12;
const MOST_SERIES: usize = 24;

pub struct View<'s> {
    pub study: &'s Study,
    pub chart: &'s Chart,
    palette: &'s Palette,
    /// Group by group, best first. None was skipped.
    pub rows: Vec<&'s Row>,
    /// The columns whose values get a panel each.
    facets: Vec<&'s str>,
    /// The columns whose values can be told apart in the chart.
    shown: Vec<&'s str>,
    pub notes: Vec<String>,
}

pub struct Series<'s> {
    pub name: String,
    pub look: Look,
    /// Best first.
    pub rows: Vec<&'s Row>,
}

impl<'s> View<'s> {
    pub fn filtered(study: &'s Study, chart: &'s Chart, palette: &'s Palette) -> Self {
        let axes = &study.experiment.axes;
        let is_kept = |row: &&Row| chart.filter.iter().all(|(column, kept)| row.has(column, kept.values(), axes));
        let rows = study.standings.iter().filter(|row| row.point.verdict != Verdict::Skipped).filter(is_kept).collect();
        let shown = [&chart.series, &chart.facet].into_iter().flatten().map(String::as_str).collect();
        let facets = chart.facet.as_deref().into_iter().collect();
        Self { study, chart, palette, rows, facets, shown, notes: Vec::new() }
    }

    pub fn add_facet(&mut self, column: &'s str) {
        if !self.shown.contains(&column) {
            self.shown.push(column);
            self.facets.push(column);
        }
    }

    /// Holds each group axis that is not shown at the headline group's value. Where the sweep is not a full product,
    /// that is the headline of the groups which have a neighbour to be drawn beside.
    pub fn show(&mut self, columns: &[&'s str]) -> Option<()> {
        self.shown.extend(columns);
        let shows_a_group_axis = self.study.experiment.group_axes.iter().any(|axis| columns.contains(&axis.as_str()));
        let beside = if shows_a_group_axis { self.with_neighbours() } else { Vec::new() };
        let group = &headline(if beside.is_empty() { &self.rows } else { &beside }).first()?.group;
        self.show_at(&[], group);
        Some(())
    }

    /// The rows of each group that shares its held axes' values with another.
    fn with_neighbours(&self) -> Vec<&'s Row> {
        let (_, held) = self.hidden();
        let slice = |row: &Row| held.iter().map(|axis| row.group.axes.get(*axis).map(Value::to_string)).collect_vec();
        let sizes = groups(&self.rows).counts_by(|rows| slice(rows[0]));
        groups(&self.rows).filter(|rows| sizes[&slice(rows[0])] > 1).flatten().copied().collect()
    }

    /// The group axes that are not shown: those that advance with one that is, and the rest.
    fn hidden(&self) -> (Vec<&'s String>, Vec<&'s String>) {
        let hidden = self.study.experiment.group_axes.iter().filter(|axis| !self.shown.contains(&axis.as_str()));
        hidden.partition(|axis| self.shown.iter().any(|shown| follows(&self.rows, axis, shown)))
    }

    /// Gives the values of each axis that advances with `x`, which the chart has no other place for.
    pub fn note_followers(&mut self, x: &str) {
        let is_follower = |axis: &&str| *axis != x && !self.facets.contains(axis) && follows(&self.rows, axis, x);
        for axis in varying(self.study, &self.rows).into_iter().filter(is_follower).collect_vec() {
            let pairs = self.rows.iter().filter_map(|row| Some((row.axis(x)?, row.axis(axis)?)));
            let pairs: IndexMap<_, _> = pairs.map(|(leader, value)| (leader.to_string(), value)).collect();
            let values = distinct(&self.rows, x).into_iter().filter_map(|leader| pairs.get(&leader.to_string()));
            self.notes.push(format!("In step with {x}, {axis} is {}.", human::list(values.map(|v| human::value(v)))));
            self.shown.push(axis);
        }
    }

    pub fn show_at(&mut self, columns: &[&'s str], group: &Group) {
        self.shown.extend(columns);
        let (zipped, held) = self.hidden();
        let fits = |own: &Group| {
            held.iter()
                .all(|axis| own.axes.get(*axis).is_none_or(|own| group.axes.get(*axis).is_none_or(|held| held == own)))
        };
        let card = |group: &Group| group.card.as_ref().map(|card| card.name.clone());
        let any_card = self.shown.contains(&"device") || group.card.is_none();
        self.rows.retain(|row| {
            fits(&row.group) && (any_card || row.group.card.is_none() || card(&row.group) == card(group))
        });
        self.shown.extend(zipped.into_iter().map(String::as_str));
    }

    /// A panel for each value of the facets, or one. Those in which `items` finds nothing are left out.
    pub fn panels<T>(&mut self, mut items: impl FnMut(&mut Self, &[&'s Row]) -> Vec<T>) -> Option<Vec<Panel<T>>> {
        let all = self.rows.clone();
        let values = |facet: &&'s str| distinct(&all, facet).into_iter().map(|value| (*facet, value)).collect_vec();
        let choices = self.facets.iter().map(values).filter(|values| !values.is_empty()).multi_cartesian_product();
        let choices = choices.collect_vec();
        let axes = &self.study.experiment.axes;
        let mut panels = Vec::new();
        for choice in self.first(choices, MOST_PANELS, "panel") {
            let fits =
                |row: &&Row| choice.iter().all(|(facet, value)| row.has(facet, std::slice::from_ref(value), axes));
            let title = choice.iter().map(|(facet, value)| named(facet, value)).join(", ");
            panels.push(Panel { title, items: items(self, &all.iter().copied().filter(fits).collect_vec()) });
        }
        panels.retain(|panel| !panel.items.is_empty());
        (!panels.is_empty()).then_some(panels)
    }

    fn first<T>(&mut self, mut items: Vec<T>, most: usize, noun: &str) -> Vec<T> {
        if items.len() > most {
            self.notes.push(format!("The first {most} of {} are drawn.", human::count(items.len(), noun)));
            items.truncate(most);
        }
        items
    }

    /// The series in `rows`, best first. A variant that has no value in the series' column is a series of its own.
    pub fn series(&mut self, rows: &[&'s Row]) -> Vec<Series<'s>> {
        let column = self.chart.series.as_deref().filter(|column| *column != "variant");
        let order = column.map(|column| (column, distinct(&self.rows, column))).into_iter();
        let order = order.flat_map(|(column, values)| values.into_iter().map(|value| named(column, &value)));
        let order = order.chain(self.study.experiment.variants.iter().cloned()).collect_vec();
        let name = |row: &Row| {
            column
                .and_then(|column| Some(named(column, &row.value(column)?)))
                .unwrap_or_else(|| row.point.variant.clone())
        };
        let mut series = self.split(rows, name);
        for series in series.iter_mut().filter(|_| column.is_some()) {
            series.look = Look::nth(order.iter().position(|name| *name == series.name).unwrap_or(0));
        }
        series
    }

    /// As [`Self::series`], but the configurations of a variant that has no rival compete with each other.
    pub fn contestants(&mut self, rows: &[&'s Row]) -> Vec<Series<'s>> {
        if self.chart.series.is_some() || rows.len() == 1 || self.only_variant().is_none() {
            return self.series(rows);
        }
        self.shown.extend(self.study.tuning_axes());
        self.split(rows, |row| row.group.in_words(&row.configuration()))
    }

    fn split(&mut self, rows: &[&'s Row], name: impl Fn(&Row) -> String) -> Vec<Series<'s>> {
        let mut members: IndexMap<String, Vec<&Row>> = IndexMap::new();
        for row in rows.iter().sorted_by(|a, b| a.compare_standing(b)) {
            members.entry(name(row)).or_default().push(row);
        }
        let series = |(name, rows): (String, Vec<&'s Row>)| Series {
            name,
            look: self.palette.look(&rows[0].point.variant),
            rows,
        };
        let series = members.into_iter().map(series).collect();
        self.first(series, MOST_SERIES, "entrant")
    }

    pub fn only_variant(&self) -> Option<&'s String> {
        self.rows.iter().map(|row| &row.point.variant).all_equal_value().ok()
    }

    /// What sets a row apart that its series' name does not say.
    pub fn configuration(&self, row: &Row) -> String {
        let mut own = row.configuration();
        own.retain(|axis, value| {
            !self.shown.contains(&axis.as_str())
                && self.rows.iter().any(|row| row.point.axes.get(axis).is_some_and(|other| other != value))
        });
        let is_unnamed = self.only_variant().is_none()
            && self.chart.series.as_ref().is_some_and(|column| column != "variant" && row.value(column).is_some());
        let variant = is_unnamed.then(|| row.point.variant.clone());
        variant.into_iter().chain((!own.is_empty()).then(|| human::axes(&own))).join(", ")
    }

    pub fn note_undrawn(&mut self, rows: impl IntoIterator<Item = &'s Row>) {
        let failed = rows.into_iter().filter(|row| row.is_faulty()).map(|row| (&row.point.variant, row.point.verdict));
        let failed = human::list(failed.unique().map(|(variant, verdict)| format!("{variant} ({verdict})")));
        self.notes.extend((!failed.is_empty()).then(|| format!("Faulty points that are not drawn: {failed}.")));
    }

    pub fn figure(mut self, subject: &str, body: Body, legend: Vec<Key>) -> Figure {
        let unchecked = self.rows.iter().filter(|row| row.point.verdict == Verdict::Unchecked);
        let unchecked = human::list(unchecked.map(|row| &row.point.variant).unique().cloned());
        self.notes.extend((!unchecked.is_empty()).then(|| format!("Not checked against a reference: {unchecked}.")));
        Figure {
            title: self.chart.title.clone().unwrap_or_else(|| format!("{}: {subject}", self.study.title())),
            subtitle: self.subtitle(),
            body,
            legend,
            notes: self.notes.into_iter().unique().collect(),
            size: self.chart.size,
        }
    }

    /// `n = 10,000, d = 2 · best block · NVIDIA H100 · cupti timer, cold cache`.
    fn subtitle(&self) -> String {
        let mut held = Vec::new();
        let mut tuned = Vec::new();
        let axes = self.study.experiment.axes.iter().map(String::as_str);
        for axis in axes.filter(|axis| !["timer", "cache"].contains(axis)) {
            match self.rows.iter().filter_map(|row| row.value(axis)).all_equal_value() {
                Ok(value) => held.push(named(axis, &value)),
                Err(_) if self.shown.contains(&axis) || self.rows.iter().all(|row| row.value(axis).is_none()) => {}
                Err(_) => tuned.push(axis.to_owned()),
            }
        }
        let is_mixed =
            self.chart.series.as_ref().is_some_and(|column| column != "variant") && !self.shown.contains(&"variant");
        if is_mixed && self.only_variant().is_none() {
            tuned.insert(0, "variant".to_owned());
        }
        let on_gpu = || self.rows.iter().filter(|row| !row.point.on_cpu);
        let cards = human::list(on_gpu().filter_map(|row| row.device.as_ref()).unique().cloned());
        let device = if cards.is_empty() { self.rows.iter().find_map(|row| row.device.clone()) } else { Some(cards) };
        let timings = || on_gpu().filter_map(|row| row.point.timing.as_ref());
        let timer = timings().map(|timing| &timing.timer).all_equal_value().map(|timer| format!("{timer} timer"));
        let cache = timings().map(|timing| &timing.cache).all_equal_value().map(|cache| format!("{cache} cache"));
        let parts = [
            self.only_variant().cloned(),
            Some(held.join(", ")),
            (!tuned.is_empty()).then(|| format!("best {}", human::list(tuned))),
            device,
            Some(timer.into_iter().chain(cache).join(", ")),
        ];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).join(" · ")
    }
}

fn named(column: &str, value: &Value) -> String {
    match column {
        "variant" | "timer" | "device" | "verdict" => value.to_string(),
        _ => format!("{column} = {}", human::value(value)),
    }
}

/// The axes that have several values among `rows`.
pub fn varying<'s>(study: &'s Study, rows: &[&Row]) -> Vec<&'s str> {
    let varies = |axis: &&str| !rows.iter().filter_map(|row| row.axis(axis)).all_equal();
    study.experiment.axes.iter().map(String::as_str).filter(varies).collect()
}

/// Whether each value of `leader` comes with one value of `axis`, as it does when they advance together.
pub fn follows(rows: &[&Row], axis: &str, leader: &str) -> bool {
    let mut seen = std::collections::HashMap::new();
    let mut pairs = rows.iter().filter_map(|row| Some((row.axis(leader)?, row.axis(axis)?)));
    pairs.all(|(leader, value)| *seen.entry(leader.to_string()).or_insert(value) == value) && seen.len() > 1
}

pub fn span(time: Summary) -> Span {
    Span { value: time.median, low: time.low, high: time.high }
}

/// What stands in place of the bar or the dots of a point that is not ranked.
pub fn warning(row: &Row) -> String {
    if row.is_ranked() { String::new() } else { format!("{}, so not ranked", row.point.verdict) }
}
