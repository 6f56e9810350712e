//! Curves and points over two axes.

use itertools::Itertools;
use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use super::axis::Tick;
use super::canvas::{Canvas, MARGIN, Xy};
use super::font::{BODY, HEADING, SMALL};
use super::look::{INK, Look, MUTED, RULE, Stroke};
use super::{Axis, Panel, Span};

/// The height of an axis' ticks and title.
pub const FOOT: f64 = 40.0;

/// Markers any closer would hide their line.
const MARKER_PITCH: f64 = 12.0;

pub struct Plot {
    pub x: Axis,
    pub y: Axis,
    /// The first curve of a panel lies on top.
    pub panels: Vec<Panel<Curve>>,
}

pub struct Curve {
    pub look: Look,
    /// From left to right.
    pub points: Vec<(f64, Span)>,
}

struct Frame {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

impl Plot {
    pub(super) fn draw(&self, canvas: &mut Canvas, right: f64, stretch: f64) {
        let columns = (((right - MARGIN) / 340.0) as usize).clamp(1, self.panels.len());
        let rows = self.panels.len().div_ceil(columns) as f64;
        let pitch = (right - MARGIN + 16.0) / columns as f64;
        let height = ((0.58 * pitch).clamp(230.0, 350.0) + stretch / rows).max(100.0);
        let ticks = self.y.ticks_up(height);
        let gutter = 28.0 + SMALL.widest(ticks.iter().map(|(_, label)| label));
        for panels in self.panels.chunks(columns) {
            let top = canvas.bottom + if panels[0].title.is_empty() { 4.0 } else { 26.0 };
            for (column, panel) in panels.iter().enumerate() {
                let edge = MARGIN + column as f64 * pitch;
                let frame = Frame { left: edge + gutter, top, width: pitch - 16.0 - gutter, height };
                let title = HEADING.shorten(&panel.title, frame.width);
                canvas.text(&title, (frame.left, top - 14.0), HPos::Left, HEADING, INK);
                let caption = BODY.shorten(&self.y.caption(), height + FOOT / 2.0);
                canvas.upright_text(&caption, (edge + 6.0, top + height / 2.0), BODY, INK);
                self.draw_axes(canvas, &frame, &ticks);
                let curves = panel.items.iter().rev().map(|curve| self.thinned(curve, &frame)).collect_vec();
                curves.iter().for_each(|curve| self.draw_band(canvas, &frame, curve));
                curves.iter().for_each(|curve| self.draw_curve(canvas, &frame, curve));
            }
            canvas.bottom = top + height + FOOT;
        }
    }

    fn place(&self, frame: &Frame, x: f64, y: f64) -> Xy {
        (frame.left + frame.width * self.x.share(x), frame.top + frame.height * (1.0 - self.y.share(y)))
    }

    /// Keeps a line's lowest and highest point in each two pixels of its length, which looks the same.
    fn thinned(&self, curve: &Curve, frame: &Frame) -> Curve {
        let column = |x: f64| (frame.width * self.x.share(x) / 2.0) as u32;
        let is_joined = curve.look.stroke != Stroke::None;
        let extremes = |near: &[(f64, Span)]| {
            let ends = near.iter().position_minmax_by(|a, b| a.1.value.total_cmp(&b.1.value)).into_option();
            ends.into_iter().flat_map(|(a, b)| [a.min(b), a.max(b)]).dedup().map(|index| near[index]).collect_vec()
        };
        let points = curve.points.chunk_by(|a, b| is_joined && column(a.0) == column(b.0)).flat_map(extremes);
        Curve { look: curve.look, points: points.collect() }
    }

    fn draw_axes(&self, canvas: &mut Canvas, frame: &Frame, y_ticks: &[Tick]) {
        let (right, bottom) = (frame.left + frame.width, frame.top + frame.height);
        for (value, label) in y_ticks {
            let (_, y) = self.place(frame, self.x.low, *value);
            canvas.rule((frame.left, y), (right, y), RULE);
            canvas.text(label, (frame.left - 7.0, y), HPos::Right, SMALL, MUTED);
        }
        for (value, _) in self.x.ticks_across(frame.width) {
            let (x, _) = self.place(frame, value, self.y.low);
            canvas.rule((x, frame.top), (x, bottom), RULE);
        }
        canvas.rule((frame.left, frame.top), (frame.left, bottom), MUTED);
        draw_foot(canvas, &self.x, (frame.left, bottom), frame.width);
    }

    fn draw_band(&self, canvas: &mut Canvas, frame: &Frame, curve: &Curve) {
        let ends = curve.points.iter().map(|(x, y)| y.ends().map(|y| self.place(frame, *x, y))).collect_vec();
        let is_visible = |[low, high]: &[Xy; 2]| low.1 - high.1 > 2.0;
        if ends.len() == 1 || curve.look.stroke == Stroke::None {
            ends.into_iter().filter(is_visible).for_each(|[low, high]| canvas.rule(low, high, curve.look.colour));
        } else if ends.iter().any(is_visible) {
            let outline = ends.iter().map(|[low, _]| *low).chain(ends.iter().rev().map(|[_, high]| *high));
            canvas.polygon(outline.collect(), curve.look.colour.mix(0.2));
        }
    }

    fn draw_curve(&self, canvas: &mut Canvas, frame: &Frame, curve: &Curve) {
        let places = curve.points.iter().map(|(x, y)| self.place(frame, *x, y.value)).collect_vec();
        canvas.line(places.clone(), curve.look);
        let is_crowded = places.len() as f64 * MARKER_PITCH > frame.width && curve.look.stroke != Stroke::None;
        let stride = if is_crowded { places.len().div_ceil(8) } else { 1 };
        let marked = places.into_iter().step_by(stride).unique_by(|(x, y)| (*x as i32 / 2, *y as i32 / 2));
        marked.for_each(|place| canvas.marker(place, curve.look));
    }
}

/// A horizontal axis, with its ticks and title under it.
pub(super) fn draw_foot(canvas: &mut Canvas, axis: &Axis, (left, y): Xy, length: f64) {
    let centred = |canvas: &mut Canvas, text: &str, (x, y): Xy, font: super::font::Font, colour| {
        let half = font.width(text) / 2.0 + 2.0;
        canvas.text(text, (x.max(half).min(canvas.width - half), y), HPos::Center, font, colour);
    };
    canvas.rule((left, y), (left + length, y), MUTED);
    for (value, label) in axis.ticks_across(length) {
        let x = left + length * axis.share(value);
        canvas.rule((x, y), (x, y + 4.0), MUTED);
        centred(canvas, &label, (x, y + 13.0), SMALL, MUTED);
    }
    centred(canvas, &BODY.shorten(&axis.caption(), length + 24.0), (left + length / 2.0, y + 31.0), BODY, INK);
}
