//! Named rows along one horizontal axis, with figures beside them.

use itertools::Itertools;
use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, MARGIN};
use super::font::{BODY, HEADING, SMALL};
use super::look::{ALARM, INK, Look, MUTED, Marker, RULE, Stroke};
use super::plot::{FOOT, draw_foot};
use super::{Axis, Panel, Span};

const GAP: f64 = 14.0;

pub struct Strips {
    pub axis: Axis,
    /// Where bars start.
    pub origin: Option<f64>,
    /// A range of values to shade.
    pub shaded: Option<[f64; 2]>,
    /// Of the figures.
    pub headings: Vec<String>,
    pub panels: Vec<Panel<Strip>>,
}

#[derive(Default)]
pub struct Strip {
    pub name: String,
    pub note: String,
    pub marks: Vec<(Look, Mark)>,
    /// Stands where the marks would.
    pub warning: String,
    pub figures: Vec<String>,
}

pub enum Mark {
    Bar(Span),
    Dot(Span),
    Samples { values: Vec<f64>, quartiles: Span },
}

struct Layout {
    left: f64,
    length: f64,
    /// The right edge of each column of figures, and its width.
    columns: Vec<(f64, f64)>,
    name_room: f64,
    /// The height of a line of text above each strip, or 0 where the text fits beside it.
    caption: f64,
    height: f64,
}

impl Strips {
    fn strips(&self) -> impl Iterator<Item = &Strip> {
        self.panels.iter().flat_map(|panel| &panel.items)
    }

    fn layout(&self, canvas: &Canvas, stretch: f64) -> Layout {
        let mut edge = canvas.right();
        let mut columns = vec![(0.0, 0.0); self.headings.len()];
        for (index, heading) in self.headings.iter().enumerate().rev() {
            let figures = BODY.widest(self.strips().filter_map(|strip| strip.figures.get(index)));
            let width = figures.max(SMALL.width(heading).min(0.5 * canvas.room() / self.headings.len() as f64));
            columns[index] = (edge, width);
            edge -= width + GAP;
        }
        let names = self.strips().map(|strip| BODY.width(&strip.name) + 8.0 + SMALL.width(&strip.note));
        let name_room = names.fold(0.0, f64::max);
        let marks = self.strips().map(|strip| strip.marks.len()).max().unwrap_or(0);
        let least = (8.0 * marks as f64 + 8.0).max(17.0);
        let height =
            |usual: f64| (usual.max(least) + stretch / self.strips().count() as f64).clamp(least, least + 60.0);
        let left = MARGIN + name_room + GAP;
        if edge - left >= (0.35 * canvas.width).max(220.0) {
            Layout { left, length: edge - left, columns, name_room, caption: 0.0, height: height(27.0) }
        } else {
            let (left, length) = (MARGIN + 6.0, canvas.room() - 12.0);
            Layout { left, length, columns, name_room: edge - MARGIN, caption: 20.0, height: height(19.0) }
        }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, stretch: f64) {
        let layout = self.layout(canvas, stretch);
        for (heading, (right, width)) in self.headings.iter().zip(&layout.columns) {
            canvas.text(&SMALL.shorten(heading, *width), (*right, canvas.bottom + 4.0), HPos::Right, SMALL, MUTED);
        }
        canvas.bottom += 14.0;
        let ticks = self.axis.ticks_across(layout.length).into_iter().map(|(value, _)| value).collect_vec();
        for (index, panel) in self.panels.iter().enumerate() {
            canvas.bottom += if index > 0 { 10.0 } else { 0.0 };
            canvas.paragraph(&panel.title, HEADING, INK);
            for strip in &panel.items {
                draw_words(canvas, &layout, strip);
                canvas.bottom += layout.caption;
                if strip.warning.is_empty() {
                    self.draw_grid(canvas, &layout, &ticks);
                }
                self.draw_marks(canvas, &layout, strip);
                canvas.bottom += layout.height;
            }
        }
        draw_foot(canvas, &self.axis, (layout.left, canvas.bottom + 2.0), layout.length);
        canvas.bottom += FOOT + 2.0;
    }

    fn x(&self, layout: &Layout, value: f64) -> f64 {
        layout.left + layout.length * self.axis.share(value)
    }

    fn draw_grid(&self, canvas: &mut Canvas, layout: &Layout, ticks: &[f64]) {
        let (top, bottom) = (canvas.bottom, canvas.bottom + layout.height);
        if let Some([from, to]) = self.shaded.map(|ends| ends.map(|end| self.x(layout, end))) {
            canvas.rectangle((from, top), (to, bottom), RULE.mix(0.6));
        }
        for (value, colour) in ticks.iter().map(|tick| (*tick, RULE)).chain(self.origin.map(|origin| (origin, MUTED))) {
            canvas.rule((self.x(layout, value), top), (self.x(layout, value), bottom), colour);
        }
    }

    fn draw_marks(&self, canvas: &mut Canvas, layout: &Layout, strip: &Strip) {
        let middle = canvas.bottom + layout.height / 2.0;
        let half = (0.31 * layout.height).min(14.0);
        let x = |value: f64| self.x(layout, value);
        if !strip.warning.is_empty() {
            canvas.marker(
                (layout.left + 5.0, middle),
                Look { colour: ALARM, marker: Marker::Cross, stroke: Stroke::None },
            );
            let warning = SMALL.shorten(&strip.warning, layout.length - 17.0);
            canvas.text(&warning, (layout.left + 17.0, middle), HPos::Left, SMALL, ALARM);
        }
        if let Some((_, Mark::Dot(_))) = strip.marks.first() {
            canvas.rule((layout.left, middle), (layout.left + layout.length, middle), RULE);
        }
        for (index, (look, mark)) in strip.marks.iter().enumerate() {
            let y = middle + 8.0 * (index as f64 - (strip.marks.len() - 1) as f64 / 2.0);
            match mark {
                Mark::Bar(span) => {
                    let (start, end) = (x(self.origin.unwrap_or(self.axis.low)), x(span.value));
                    let [start, end] = if (end - start).abs() < 3.0 { [end - 1.5, end + 1.5] } else { [start, end] };
                    canvas.rectangle((start, y - half), (end, y + half), look.colour);
                    if x(span.high) - x(span.low) > 3.0 {
                        canvas.rule((x(span.low), y), (x(span.high), y), INK);
                        span.ends().map(x).into_iter().for_each(|end| canvas.rule((end, y - 3.0), (end, y + 3.0), INK));
                    }
                }
                Mark::Dot(span) => {
                    canvas.path(span.ends().map(|end| (x(end), y)).to_vec(), look.colour, 2.0, Stroke::Solid);
                    canvas.marker((x(span.value), y), *look);
                }
                Mark::Samples { values, quartiles } => {
                    canvas.rectangle(
                        (x(quartiles.low), y - half),
                        (x(quartiles.high), y + half),
                        look.colour.mix(0.22),
                    );
                    for (index, value) in values.iter().enumerate() {
                        // Multiples of the golden ratio spread the dots evenly, and the same way each time.
                        let scatter = (0.5 + 0.618_034 * index as f64).fract() * 2.0 - 1.0;
                        canvas.circle((x(*value), y + (half - 1.0) * scatter), 2.0, look.colour.mix(0.7));
                    }
                    let median = [-1.0, 1.0].map(|side| (x(quartiles.value), y + side * (half + 1.0)));
                    canvas.path(median.to_vec(), INK, 1.5, Stroke::Solid);
                }
            }
        }
    }
}

fn draw_words(canvas: &mut Canvas, layout: &Layout, strip: &Strip) {
    let y = canvas.bottom + if layout.caption > 0.0 { 0.6 * layout.caption } else { layout.height / 2.0 };
    let name = BODY.shorten(&strip.name, layout.name_room);
    canvas.text(&name, (MARGIN, y), HPos::Left, BODY, INK);
    let used = BODY.width(&name) + 8.0;
    if layout.name_room - used >= SMALL.width(&strip.note).min(70.0) - 0.01 {
        canvas.text(&SMALL.shorten(&strip.note, layout.name_room - used), (MARGIN + used, y), HPos::Left, SMALL, MUTED);
    }
    let colour = if strip.warning.is_empty() { INK } else { MUTED };
    for (figure, (right, _)) in strip.figures.iter().zip(&layout.columns) {
        canvas.text(figure, (*right, y), HPos::Right, BODY, colour);
    }
}
