//! Each variant at its best, as a speed-up.

use itertools::Itertools;

use super::view::{Series, View, warning};
use crate::report::draw::strips::{Mark, Strip, Strips};
use crate::report::draw::{Axis, Body, Figure, Span, Unit};
use crate::report::format::show;
use crate::report::human;
use crate::stats::Summary;

pub fn figure(mut view: View) -> Option<Figure> {
    view.show(&[])?;
    let has_limit = view.rows.iter().any(|row| row.cell("pct_of_limit").is_some());
    let mut baselines = Vec::new();
    let (mut values, mut least) = (vec![1.0], 1.0_f64);
    let panels = view.panels(|view, rows| {
        let contestants = view.contestants(rows);
        let Some((name, baseline)) = baseline(view, &contestants) else { return Vec::new() };
        baselines.push(name);
        view.notes.extend(ties(&contestants));
        let strip = |series: Series| {
            let row = series.rows[0];
            let speedup = row.honest_time().map(|time| match time.speedup_over(&baseline) {
                _ if time == baseline => Span::exact(1.0),
                ratio => Span { value: ratio.value, low: ratio.low, high: ratio.high },
            });
            let speedup = speedup.filter(|speedup| speedup.value.is_finite());
            values.extend(speedup.into_iter().flat_map(Span::ends));
            least = speedup.map_or(least, |speedup| least.min(speedup.value));
            let cell = |column| row.cell(column).map(|value| show(column, &value)).unwrap_or_default();
            let times = speedup.map(|speedup| human::times(speedup.value)).unwrap_or_default();
            Strip {
                name: series.name,
                note: view.configuration(row),
                marks: speedup.map(|speedup| (series.look, Mark::Bar(speedup))).into_iter().collect(),
                warning: warning(row),
                figures: vec![times, cell("median_us"), cell("pct_of_limit")],
            }
        };
        contestants.into_iter().map(strip).collect()
    })?;

    let title = format!("speed-up over {}", human::list(baselines.into_iter().unique()));
    let axis = Axis::around(&title, Unit::Times, values, 20.0).down_to_zero();
    // From the slowest and not from the baseline, so that a longer bar is always a faster variant.
    let origin = Some(if axis.is_log { least } else { 0.0 });
    let headings =
        ["speed-up", "median"].into_iter().chain(has_limit.then_some("of limit")).map(String::from).collect();
    Some(view.figure("speed-up", Body::Strips(Strips { axis, origin, shaded: None, headings, panels }), Vec::new()))
}

/// Bars differ a little even where the difference means nothing.
fn ties(contestants: &[Series]) -> Option<String> {
    let place = |series: &Series| (series.rows[0].group.index, series.rows[0].rank);
    let tied =
        contestants.chunk_by(|a, b| place(a) == place(b)).filter(|tied| tied.len() > 1 && tied[0].rows[0].is_ranked());
    let tied = tied.map(|tied| human::list(tied.iter().map(|series| series.name.clone()))).join("; ");
    (!tied.is_empty()).then(|| format!("Tied: {tied}."))
}

/// The group's baseline, or the slowest where that is absent or would only be compared with itself.
fn baseline(view: &View, contestants: &[Series]) -> Option<(String, Summary)> {
    let slowest =
        contestants.iter().rev().find_map(|series| Some((series.name.clone(), series.rows[0].honest_time()?)))?;
    let is_one_group = contestants.iter().map(|series| series.rows[0].group.index).all_equal();
    let own = contestants[0].rows[0].group.baseline.clone();
    Some(own.filter(|(name, _)| is_one_group && view.only_variant() != Some(name)).unwrap_or(slowest))
}
