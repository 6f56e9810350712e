//! The few charts that an experiment's varying axes call for.

use itertools::Itertools;

use super::view::{SETTINGS, follows, varying};
use crate::report::files::Stems;
use crate::report::results::{Row, Study, bests, distinct, headline};
use crate::spec::{Chart, ChartKind, Kept};
use crate::value::Value;

const MOST_AXES: usize = 5;

/// An axis with more values than this is not given a line for each.
const MOST_LINES: usize = 8;

/// Each chart with the end of its file name.
pub fn charts(study: &Study) -> Vec<(String, Chart)> {
    let timed = study.standings.iter().filter(|row| row.summary.is_some()).collect_vec();
    let axes = varying(study, &timed);
    let of_kind = |kind| Chart { kind: Some(kind), ..Chart::default() };
    let mut charts = Vec::new();
    let mut stems = Stems::default();

    let has_timers = axes.contains(&"timer");
    if has_timers {
        charts.push(("timers".to_owned(), of_kind(ChartKind::Timers)));
        if let Some(size) = axes.iter().find(|axis| is_size(study, &timed, axis)) {
            let chart = Chart { x: Some((*size).to_owned()), series: Some("timer".to_owned()), ..Chart::default() };
            charts.push((format!("timers-by-{}", Stems::default().claim(size)), chart));
        }
    }
    let contest = headline(&timed);
    if contest.len() > 1 {
        charts.push(("ladder".to_owned(), of_kind(ChartKind::Ladder)));
    }
    let is_alone = timed.iter().map(|row| &row.point.variant).all_equal();
    // An axis that advances with an earlier one is in that one's chart.
    let is_free = |x: &&&str| !axes.iter().take_while(|axis| axis != x).any(|earlier| follows(&timed, x, earlier));
    for x in axes.iter().filter(|axis| !(has_timers && SETTINGS.contains(axis))).filter(is_free).take(MOST_AXES) {
        let crosses = |axis: &str| !follows(&timed, axis, x) && distinct(&timed, axis).len() <= MOST_LINES;
        let series = axes.iter().find(|axis| is_alone && crosses(axis));
        let chart =
            Chart { x: Some((*x).to_owned()), series: series.map(|axis| (*axis).to_owned()), ..Chart::default() };
        charts.push((format!("time-by-{}", stems.claim(x)), chart));
    }
    charts.extend(heat_map(study, &timed, contest).map(|chart| ("heat-map".to_owned(), chart)));
    charts.push(("roofline".to_owned(), of_kind(ChartKind::Roofline)));
    charts.push(("distribution".to_owned(), of_kind(ChartKind::Distribution)));
    charts
}

fn is_size(study: &Study, rows: &[&Row], axis: &str) -> bool {
    let is_shared = study.experiment.group_axes.iter().any(|shared| shared == axis);
    is_shared
        && !SETTINGS.contains(&axis)
        && rows.iter().filter_map(|row| row.value(axis)).all(|value| value.as_f64().is_some())
}

/// Of the fastest variant that has two axes to show, and one of them to tune if any has.
fn heat_map(study: &Study, timed: &[&Row], contest: &[&Row]) -> Option<Chart> {
    let axes = varying(study, timed);
    let is_untuned = |row: &&Row| !row.configuration().keys().any(|axis| axes.contains(&axis.as_str()));
    bests(contest).into_iter().filter(|row| row.is_ranked()).sorted_by_key(is_untuned).find_map(|best| {
        let variant = &best.point.variant;
        let own = timed.iter().copied().filter(|row| row.point.variant == *variant).collect_vec();
        let used = varying(study, &own).into_iter().filter(|axis| best.point.axes.contains_key(*axis));
        let (x, y) = super::heat_map::span(study, &own, used.collect())?;
        let filter = [("variant".to_owned(), Kept::One(Value::Text(variant.clone())))].into();
        let (x, y) = (Some(x.to_owned()), Some(y.to_owned()));
        Some(Chart { kind: Some(ChartKind::HeatMap), x, y, filter, ..Chart::default() })
    })
}
