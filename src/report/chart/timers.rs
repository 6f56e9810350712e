//! What each timer says of the same kernel.

use itertools::Itertools;

use super::view::{SETTINGS, Series, View, span, varying};
use crate::report::draw::strips::{Mark, Strip, Strips};
use crate::report::draw::{Axis, Body, Figure, Key, Unit};
use crate::report::human;
use crate::report::results::{Row, distinct, groups};
use crate::value::Value;

/// More would leave no room for their figures.
const MOST_SERIES: usize = 4;

pub fn figure(mut view: View) -> Option<Figure> {
    view.rows.retain(|row| !row.point.on_cpu && row.is_ranked());
    let settings = varying(view.study, &view.rows).into_iter().filter(|axis| SETTINGS[1..].contains(axis));
    settings.for_each(|setting| view.add_facet(setting));
    // Timers disagree most where the kernel is shortest.
    let shortest = groups(&view.rows).map(|group| group[0]).filter(|row| row.group.timer.as_deref() != Some("host"));
    let group = &shortest.min_by(|a, b| a.compare_standing(b)).or(view.rows.first().copied())?.group;
    view.show_at(&["timer"], group);
    let timers = distinct(&view.rows, "timer");
    let all = view.rows.clone();
    let mut series = view.series(&all);
    if series.len() > MOST_SERIES {
        view.notes.push(format!("The fastest {MOST_SERIES} of {} are drawn.", series.len()));
        series.truncate(MOST_SERIES);
    }
    series.sort_by_key(|series| series.rows.iter().map(|row| row.point.order).min());

    let mut times = Vec::new();
    let panels =
        view.panels(|_, rows| timers.iter().filter_map(|timer| strip(timer, &series, rows, &mut times)).collect())?;
    let axis = Axis::around("median time", Unit::Microseconds, times, 8.0).down_to_zero();
    let key = |series: &Series| Key { name: series.name.clone(), look: series.look.unjoined() };
    let (headings, legend) = match &series[..] {
        [_] => (vec!["median".to_owned()], Vec::new()),
        _ => series.iter().map(|series| (series.name.clone(), key(series))).unzip(),
    };
    Some(view.figure(
        "what each timer says",
        Body::Strips(Strips { axis, origin: None, shaded: None, headings, panels }),
        legend,
    ))
}

fn strip(timer: &Value, series: &[Series], panel: &[&Row], times: &mut Vec<f64>) -> Option<Strip> {
    let timed = panel.iter().filter(|row| row.value("timer").as_ref() == Some(timer)).collect_vec();
    let mut strip = Strip { name: timer.to_string(), ..Strip::default() };
    for series in series {
        let best = series.rows.iter().find(|row| timed.iter().any(|timed| std::ptr::eq(**timed, **row)));
        let time = best.and_then(|row| row.summary).map(span);
        times.extend(time.into_iter().flat_map(|time| time.ends()));
        strip.figures.push(time.map(|time| human::time(time.value)).unwrap_or_default());
        strip.marks.extend(time.map(|time| (series.look, Mark::Dot(time))));
    }
    (!strip.marks.is_empty()).then_some(strip)
}
