//! Colours and markers.

use plotters::style::RGBColor;

// `report.css` knows these five by their values, and swaps them in dark mode.
pub const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub const RULE: RGBColor = RGBColor(0xE3, 0xE6, 0xEA);
pub const ALARM: RGBColor = RGBColor(0xC0, 0x26, 0x2D);

pub const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xB2);
pub const VERMILION: RGBColor = RGBColor(0xD5, 0x5E, 0x00);
pub const GREY: RGBColor = RGBColor(0x8C, 0x8C, 0x8C);

/// Okabe and Ito's colours for colour-blind readers, less those that vanish on white or black, and two of Paul Tol's.
const COLOURS: [RGBColor; 9] = [
    BLUE,
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0x56, 0xB4, 0xE9),
    VERMILION,
    GREY,
    RGBColor(0xAA, 0x44, 0x99),
    RGBColor(0x99, 0x99, 0x33),
];

const MARKERS: [Marker; 5] = [Marker::Circle, Marker::Square, Marker::Up, Marker::Diamond, Marker::Down];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marker {
    Circle,
    Square,
    Up,
    Diamond,
    Down,
    Cross,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stroke {
    Solid,
    Dashed,
    Dotted,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    pub colour: RGBColor,
    pub marker: Marker,
    pub stroke: Stroke,
}

impl Look {
    /// The first 45 all differ, in colour or in marker.
    pub fn nth(index: usize) -> Self {
        Self { colour: COLOURS[index % COLOURS.len()], marker: MARKERS[index % MARKERS.len()], stroke: Stroke::Solid }
    }

    /// For a time that must not be taken for a result.
    pub fn crossed(self) -> Self {
        Self { marker: Marker::Cross, stroke: Stroke::Dotted, ..self }
    }

    pub fn unjoined(self) -> Self {
        Self { stroke: Stroke::None, ..self }
    }
}
