//! The largest changes, as bars from no change.

use itertools::Itertools;

use super::change::{Change, Outcome};
use super::{Comparison, page};
use crate::report::draw::look::{BLUE, GREY, Look, Marker, Stroke, VERMILION};
use crate::report::draw::strips::{Mark, Strip, Strips};
use crate::report::draw::{Axis, Body, Figure, Key, Panel, Span, Unit};
use crate::report::human;
use crate::value::describe;

const MOST_BARS: usize = 24;

/// Beyond this ratio a change reads better as a multiple than as a percentage.
const LARGE: f64 = 3.0;

pub fn figure(comparison: &Comparison) -> Figure {
    let drawable = comparison.changes.iter().filter(|change| change.fails || change.ratio().is_some()).collect_vec();
    let mut shown = drawable.iter().copied().take(MOST_BARS).collect_vec();
    let ratio = |change: &Change| change.ratio().map_or(f64::INFINITY, |ratio| ratio.value);
    shown.sort_by(|a, b| ratio(b).total_cmp(&ratio(a)));

    let ratios = || shown.iter().filter_map(|change| change.ratio());
    let is_large = ratios().any(|ratio| !(1.0 / LARGE..LARGE).contains(&ratio.value));
    let place = |ratio: f64| if is_large { ratio } else { 100.0 * (ratio - 1.0) };
    let limit = 1.0 + comparison.threshold.percent / 100.0;
    let shaded = [1.0 / limit, limit].map(place);
    // A wide interval is cut at the edge, so that it does not shrink every bar.
    let ends = ratios().flat_map(|ratio| [ratio.low.max(ratio.value / 1.2), ratio.high.min(ratio.value * 1.2)]);
    let values = ends.map(place).chain(shaded);
    let axis = match is_large {
        true => Axis::around("new time over old", Unit::Times, values, 1.0),
        false => Axis::around("change in time", Unit::Change, values, f64::INFINITY),
    };

    let items = shown.iter().map(|change| strip(change, place)).collect();
    let headings = ["new", "change"].map(String::from).to_vec();
    let panels = vec![Panel { title: String::new(), items }];
    let mut notes = vec!["The shaded band is the threshold, and whiskers are 95% intervals.".to_owned()];
    if drawable.len() > shown.len() {
        notes.push(format!("The {} that matter most, of {}.", shown.len(), human::count(drawable.len(), "point")));
    }
    let keys = shown.iter().filter(|change| change.ratio().is_some()).map(|change| key(change));
    Figure {
        title: page::TITLE.to_owned(),
        subtitle: page::sentence(comparison),
        body: Body::Strips(Strips { axis, origin: Some(place(1.0)), shaded: Some(shaded), headings, panels }),
        legend: keys.unique_by(|key| key.name.clone()).collect(),
        notes,
        size: None,
    }
}

fn key(change: &Change) -> Key {
    let (name, colour) = match change.outcome {
        Outcome::Slower => ("slower", VERMILION),
        Outcome::Faster => ("faster", BLUE),
        _ => ("tie", GREY),
    };
    Key { name: name.to_owned(), look: Look { colour, marker: Marker::Square, stroke: Stroke::None } }
}

fn strip(change: &Change, place: impl Fn(f64) -> f64) -> Strip {
    let point = &change.row().point;
    let name = format!("{}/{}", point.experiment, point.variant);
    let strip = Strip { name, note: describe(&point.axes), ..Strip::default() };
    let (Some(ratio), Some(time)) =
        (change.ratio().filter(|_| change.outcome != Outcome::WorseVerdict), change.row().summary)
    else {
        return Strip { warning: page::verdicts(change), ..strip };
    };
    let span = Span { value: place(ratio.value), low: place(ratio.low), high: place(ratio.high) };
    let figures = vec![human::time(time.median), human::change(ratio.value)];
    Strip { marks: vec![(key(change).look, Mark::Bar(span))], figures, ..strip }
}
