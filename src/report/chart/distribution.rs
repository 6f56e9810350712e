//! The samples behind each variant's median.

use itertools::Itertools;

use super::view::{Series, View};
use crate::report::draw::strips::{Mark, Strip, Strips};
use crate::report::draw::{Axis, Body, Figure, Span, Unit};
use crate::report::human;
use crate::report::results::Row;

const LEAST_SAMPLES: usize = 3;
const MOST_DOTS: usize = 120;

pub fn figure(mut view: View) -> Option<Figure> {
    view.show(&[])?;
    view.rows.retain(|row| row.honest_time().is_some_and(|time| time.median > 0.0));
    view.rows.iter().find(|row| samples(row).len() >= LEAST_SAMPLES)?;
    let panels = view.panels(|view, rows| view.contestants(rows))?;
    let medians = || {
        panels.iter().flat_map(|panel| &panel.items).filter_map(|series| series.rows[0].summary).map(|time| time.median)
    };
    let (fastest, slowest) = medians().minmax_by(f64::total_cmp).into_option()?;

    // On one scale of time, the samples of variants that are far apart would each shrink to a dot.
    let is_relative = slowest > 1.5 * fastest;
    let has_gpu = view.rows.iter().any(|row| !row.point.on_cpu);
    let mut all = Vec::new();
    let mut bulk = Vec::new();
    let mut strip = |series: Series| {
        let row = series.rows[0];
        let median = row.summary.map_or(1.0, |time| time.median);
        let place = |time: &f64| if is_relative { 100.0 * (time / median - 1.0) } else { *time };
        let sorted = samples(row).iter().map(place).sorted_by(f64::total_cmp).collect_vec();
        let quantile = |share: f64| {
            let place = share * (sorted.len() - 1) as f64;
            sorted[place as usize] + place.fract() * (sorted[place.ceil() as usize] - sorted[place as usize])
        };
        let quartiles = Span { value: place(&median), low: quantile(0.25), high: quantile(0.75) };
        let dots = sorted.len().min(MOST_DOTS);
        let values = (0..dots).map(|dot| sorted[dot * (sorted.len() - 1) / (dots - 1).max(1)]).collect();
        bulk.extend([0.995, 1.005].map(|share| place(&(share * median))));
        if !(has_gpu && row.point.on_cpu) {
            bulk.extend([0.1, 0.9].map(quantile));
        }
        let figures = vec![human::time(median), human::integer(sorted.len() as i64)];
        all.extend(sorted);
        let marks = vec![(series.look, Mark::Samples { values, quartiles })];
        Strip { name: series.name, note: view.configuration(row), marks, figures, ..Strip::default() }
    };
    let panels = panels.into_iter().map(|panel| panel.map(&mut strip)).collect();

    // One stray sample, or a noisy CPU, must not squeeze all the others together.
    let (low, high) = bulk.iter().copied().minmax_by(f64::total_cmp).into_option()?;
    let near = low - 2.0 * (high - low)..=high + 2.0 * (high - low);
    let (title, unit) =
        if is_relative { ("difference from the median", Unit::Change) } else { ("time", Unit::Microseconds) };
    let axis =
        Axis::around(title, unit, all.iter().copied().filter(|value| near.contains(value)).chain(bulk), f64::INFINITY);
    view.notes.push(format!("Dots are samples (at most {MOST_DOTS}, evenly chosen), and a box spans the quartiles."));
    match all.iter().filter(|value| !(axis.low..=axis.high).contains(*value)).count() {
        0 => {}
        strays => {
            view.notes.push(format!("Beyond the axis, and drawn at its end: {}.", human::count(strays, "sample")))
        }
    }
    let headings = ["median", "samples"].map(String::from).to_vec();
    Some(view.figure(
        "samples",
        Body::Strips(Strips { axis, origin: None, shaded: None, headings, panels }),
        Vec::new(),
    ))
}

fn samples(row: &Row) -> &[f64] {
    row.point.timing.as_ref().map_or(&[], |timing| &timing.samples_us)
}
