//! A grid of coloured cells.

use plotters::style::RGBColor;
use plotters::style::colors::colormaps::ViridisRGB;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, MARGIN};
use super::font::{BODY, HEADING, SMALL};
use super::look::{ALARM, INK, Look, MUTED, Marker, RULE, Stroke};
use super::plot::{FOOT, draw_foot};
use super::{Axis, Panel};

// Not `INK` and `PAPER`: a cell keeps its colour in dark mode, so its text must too.
const ON_LIGHT: RGBColor = RGBColor(0x00, 0x00, 0x00);
const ON_DARK: RGBColor = RGBColor(0xFE, 0xFE, 0xFE);

pub struct Cells {
    pub x_title: String,
    pub y_title: String,
    pub columns: Vec<String>,
    /// From the top down.
    pub rows: Vec<String>,
    /// What colour stands for. Its low end is the brightest.
    pub colour: Axis,
    pub panels: Vec<Panel<Cell>>,
}

pub struct Cell {
    pub column: usize,
    pub row: usize,
    /// `None` for a cell that is crossed out.
    pub value: Option<f64>,
    pub text: String,
    pub is_bold: bool,
}

impl Cells {
    pub(super) fn draw(&self, canvas: &mut Canvas, stretch: f64) {
        let name_room = SMALL.widest(&self.rows).min(0.3 * canvas.width);
        let left = MARGIN + 28.0 + name_room;
        let count = self.rows.len() as f64;
        let width = (canvas.right() - left) / self.columns.len() as f64;
        let height = ((300.0 / count).clamp(20.0, 44.0) + stretch / count / self.panels.len() as f64).max(15.0);
        let texts = self.panels.iter().flat_map(|panel| &panel.items).filter(|cell| cell.value.is_some());
        let has_texts = SMALL.widest(texts.map(|cell| &cell.text)) * 1.15 + 4.0 < width;
        for panel in &self.panels {
            canvas.paragraph(&panel.title, HEADING, INK);
            let top = canvas.bottom + 2.0;
            let title = BODY.shorten(&self.y_title, count * height + 16.0);
            canvas.upright_text(&title, (MARGIN + 6.0, top + count * height / 2.0), BODY, INK);
            for (row, name) in self.rows.iter().enumerate() {
                let at = (left - 7.0, top + (row as f64 + 0.5) * height);
                canvas.text(&SMALL.shorten(name, name_room), at, HPos::Right, SMALL, MUTED);
            }
            for cell in &panel.items {
                let centre = (left + (cell.column as f64 + 0.5) * width, top + (cell.row as f64 + 0.5) * height);
                self.draw_cell(canvas, cell, centre, (width, height), has_texts);
            }
            let foot = Axis::of_names(&self.x_title, self.columns.clone());
            draw_foot(canvas, &foot, (left, top + count * height + 1.0), canvas.right() - left);
            canvas.bottom = top + count * height + FOOT + 6.0;
        }
        self.draw_scale(canvas);
    }

    fn draw_cell(&self, canvas: &mut Canvas, cell: &Cell, (x, y): (f64, f64), size: (f64, f64), has_text: bool) {
        let (across, down) = (size.0 / 2.0 - 0.5, size.1 / 2.0 - 0.5);
        let share = cell.value.map(|value| self.colour.share(value));
        canvas.rectangle((x - across, y - down), (x + across, y + down), share.map_or(RULE, shade));
        let font = super::font::Font { is_bold: cell.is_bold, ..SMALL };
        match share.map(|share| if share < 0.42 { ON_LIGHT } else { ON_DARK }) {
            Some(colour) if has_text => canvas.text(&cell.text, (x, y), HPos::Center, font, colour),
            Some(colour) if cell.is_bold => canvas.circle((x, y), 2.0, colour),
            Some(_) => {}
            None if font.width(&cell.text) + 4.0 < size.0 => canvas.text(&cell.text, (x, y), HPos::Center, font, ALARM),
            None => canvas.marker((x, y), Look { colour: ALARM, marker: Marker::Cross, stroke: Stroke::None }),
        }
    }

    fn draw_scale(&self, canvas: &mut Canvas) {
        const STEPS: u32 = 64;
        let (left, top, length) = (MARGIN + 12.0, canvas.bottom + 2.0, 320.0);
        let x = |step: u32| left + length * f64::from(step) / f64::from(STEPS);
        for step in 0..STEPS {
            // Each step runs to the end and is covered by the next, so that no seam shows between them.
            canvas.rectangle((x(step), top), (x(STEPS), top + 10.0), shade(f64::from(step) / f64::from(STEPS - 1)));
        }
        draw_foot(canvas, &self.colour, (left, top + 10.0), length);
        canvas.bottom = top + 10.0 + FOOT;
    }
}

fn shade(share: f64) -> RGBColor {
    ViridisRGB::get_color(1.0 - share)
}
