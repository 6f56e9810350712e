//! Throughput against work a byte, under the card's measured limits.

use itertools::Itertools;

use super::view::{SETTINGS, View};
use crate::journal::Work;
use crate::report::draw::look::{INK, Look, MUTED, Marker, Stroke};
use crate::report::draw::plot::{Curve, Plot};
use crate::report::draw::{Axis, Body, Figure, Key, Span, Unit};
use crate::report::human;
use crate::report::results::{Row, headline};

pub fn figure(mut view: View) -> Option<Figure> {
    view.rows.retain(|row| !row.point.on_cpu && row.honest_time().is_some_and(|time| time.median > 0.0));
    let first = *headline(&view.rows).first()?;
    let limits = first.card.as_ref()?.limits?;
    let sizes = view.study.experiment.group_axes.iter().map(String::as_str);
    view.show(&sizes.filter(|axis| !SETTINGS.contains(axis)).collect_vec())?;

    // The roof is that of the unit that limits the most variants.
    let load = |amount: Option<f64>, rate: f64| amount.unwrap_or(0.0) / rate;
    let is_special = |row: &&&Row| {
        load(row.point.work.special, limits.gspecial_per_s) > load(row.point.work.flops, limits.gflop_per_s)
    };
    let variants = view.rows.iter().unique_by(|row| &row.point.variant).collect_vec();
    let (amount, peak, [per_byte, rate]): (fn(&Work) -> Option<f64>, _, _) =
        if 2 * variants.iter().copied().filter(is_special).count() > variants.len() {
            (|work| work.special, limits.gspecial_per_s, ["special functions per byte", "billion special functions/s"])
        } else {
            (|work| work.flops, limits.gflop_per_s, ["FLOP per byte", "GFLOP/s"])
        };
    let spot = |row: &Row| {
        let amount = amount(&row.point.work).filter(|amount| *amount > 0.0)?;
        let bytes = row.point.work.bytes.filter(|bytes| *bytes > 0.0)?;
        Some((amount / bytes, Span::exact(amount / row.summary?.median / 1e3)))
    };
    let others = human::list(variants.iter().filter(|row| spot(row).is_none()).map(|row| row.point.variant.clone()));
    view.notes.extend((!others.is_empty()).then(|| format!("Not drawn, for want of work in these units: {others}.")));
    let mut legend = Vec::new();
    let mut panels = view.panels(|view, rows| {
        let mut curves = Vec::new();
        for series in view.series(rows) {
            let points = series.rows.iter().unique_by(|row| row.group.index).filter_map(|row| spot(row)).collect_vec();
            if !points.is_empty() {
                legend.push(Key { name: series.name, look: series.look.unjoined() });
                curves.push(Curve { look: series.look.unjoined(), points });
            }
        }
        curves
    })?;

    let bandwidth = limits.gb_per_s();
    let ridge = peak / bandwidth;
    let points = || panels.iter().flat_map(|panel| &panel.items).flat_map(|curve| &curve.points);
    let x = Axis::around(per_byte, Unit::Plain, points().map(|(x, _)| *x).chain([ridge / 3.0, ridge * 3.0]), 1.0);
    let heights = points().map(|(_, y)| y.value).chain([1.2 * peak, x.low * bandwidth]);
    let y = Axis::around(rate, Unit::Plain, heights, 1.0);
    let roofs = [
        (
            format!("{} {}", human::number(peak), rate.replace("billion special functions", "G")),
            INK,
            [(ridge, peak), (x.high, peak)],
        ),
        (format!("{} GB/s", human::number(bandwidth)), MUTED, [(x.low, x.low * bandwidth), (ridge, peak)]),
    ];
    for (name, colour, ends) in roofs.into_iter().rev() {
        let look =
            Look { colour, marker: Marker::None, stroke: if colour == INK { Stroke::Solid } else { Stroke::Dashed } };
        legend.insert(0, Key { name, look });
        for panel in &mut panels {
            panel.items.push(Curve { look, points: ends.map(|(x, y)| (x, Span::exact(y))).to_vec() });
        }
    }
    view.notes.push("A marker for each size. The roofs are this card's rates, measured in the same run.".to_owned());
    let legend = legend.into_iter().unique_by(|key| key.name.clone()).collect();
    Some(view.figure("roofline", Body::Plot(Plot { x, y, panels }), legend))
}
