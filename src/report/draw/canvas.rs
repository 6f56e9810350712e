//! A list of shapes, in pixels from the top left. It grows downwards, so a figure's height follows from its content.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBAColor, RGBColor};

use super::font::Font;
use super::look::{Look, Marker, Stroke};
use crate::report::human::one_line;

pub type Xy = (f64, f64);

pub enum Shape {
    Path { points: Vec<Xy>, colour: RGBColor, width: f64, stroke: Stroke },
    Polygon { points: Vec<Xy>, colour: RGBAColor },
    Rectangle { corners: [Xy; 2], colour: RGBAColor },
    Circle { centre: Xy, radius: f64, colour: RGBAColor },
    Text(Label),
}

pub struct Label {
    pub text: String,
    /// Where its anchor is, half-way up a small letter.
    pub at: Xy,
    pub anchor: HPos,
    pub font: Font,
    pub colour: RGBColor,
    /// Whether it reads from the bottom up.
    pub is_upright: bool,
}

#[derive(Default)]
pub struct Canvas {
    pub shapes: Vec<Shape>,
    pub width: f64,
    /// How far down it is used.
    pub bottom: f64,
}

pub const MARGIN: f64 = 14.0;

impl Canvas {
    pub fn right(&self) -> f64 {
        self.width - MARGIN
    }

    pub fn room(&self) -> f64 {
        self.right() - MARGIN
    }

    pub fn text(&mut self, text: &str, at: Xy, anchor: HPos, font: Font, colour: RGBColor) {
        if !text.is_empty() {
            self.shapes.push(Shape::Text(Label { text: one_line(text), at, anchor, font, colour, is_upright: false }));
        }
    }

    pub fn upright_text(&mut self, text: &str, at: Xy, font: Font, colour: RGBColor) {
        let label = Label { text: one_line(text), at, anchor: HPos::Center, font, colour, is_upright: true };
        self.shapes.push(Shape::Text(label));
    }

    /// Adds wrapped lines at the bottom.
    pub fn paragraph(&mut self, text: &str, font: Font, colour: RGBColor) {
        for line in font.wrap(&one_line(text), self.room()) {
            self.text(&line, (MARGIN, self.bottom + font.line_height() / 2.0), HPos::Left, font, colour);
            self.bottom += font.line_height();
        }
    }

    pub fn path(&mut self, points: Vec<Xy>, colour: RGBColor, width: f64, stroke: Stroke) {
        if points.len() > 1 && stroke != Stroke::None {
            self.shapes.push(Shape::Path { points, colour, width, stroke });
        }
    }

    /// A level or upright hairline. As a path it would come out a pixel too wide in a bitmap.
    pub fn rule(&mut self, a: Xy, b: Xy, colour: RGBColor) {
        self.rectangle((a.0.min(b.0) - 0.5, a.1.min(b.1) - 0.5), (a.0.max(b.0) + 0.5, a.1.max(b.1) + 0.5), colour);
    }

    /// The line that joins a series' markers.
    pub fn line(&mut self, points: Vec<Xy>, look: Look) {
        self.path(points, look.colour, if look.stroke == Stroke::Dotted { 1.5 } else { 2.0 }, look.stroke);
    }

    pub fn rectangle(&mut self, a: Xy, b: Xy, colour: impl Color) {
        let corners = [(a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1))];
        self.shapes.push(Shape::Rectangle { corners, colour: colour.to_rgba() });
    }

    pub fn polygon(&mut self, points: Vec<Xy>, colour: impl Color) {
        self.shapes.push(Shape::Polygon { points, colour: colour.to_rgba() });
    }

    pub fn circle(&mut self, centre: Xy, radius: f64, colour: impl Color) {
        self.shapes.push(Shape::Circle { centre, radius, colour: colour.to_rgba() });
    }

    pub fn marker(&mut self, (x, y): Xy, look: Look) {
        let around = |offsets: &[Xy]| offsets.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
        let colour = look.colour;
        match look.marker {
            Marker::Circle => self.circle((x, y), 4.0, colour),
            Marker::Square => self.rectangle((x - 3.5, y - 3.5), (x + 3.5, y + 3.5), colour),
            Marker::Up => self.polygon(around(&[(0.0, -5.5), (5.0, 3.5), (-5.0, 3.5)]), colour),
            Marker::Down => self.polygon(around(&[(0.0, 5.5), (5.0, -3.5), (-5.0, -3.5)]), colour),
            Marker::Diamond => self.polygon(around(&[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)]), colour),
            Marker::Cross => {
                for rise in [-4.5, 4.5] {
                    self.path(around(&[(-4.5, rise), (4.5, -rise)]), colour, 2.0, Stroke::Solid);
                }
            }
            Marker::None => {}
        }
    }
}
