//! What every chart has around its body: a title, a legend and notes.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, MARGIN};
use super::font::{BODY, SMALL, TITLE};
use super::look::{INK, Look, MUTED};
use super::{cells, plot, render, strips};
use crate::report::Error;
use crate::report::files::Folder;
use crate::report::format::Block;

const WIDTH: u32 = 800;
const PHONE_WIDTH: u32 = 380;

const SWATCH: f64 = 30.0;
const KEY_HEIGHT: f64 = 19.0;

pub struct Figure {
    pub title: String,
    pub subtitle: String,
    pub body: Body,
    pub legend: Vec<Key>,
    pub notes: Vec<String>,
    pub size: Option<[u32; 2]>,
}

pub enum Body {
    Plot(plot::Plot),
    Strips(strips::Strips),
    Cells(cells::Cells),
}

/// One of several small charts that share their axes.
pub struct Panel<T> {
    pub title: String,
    pub items: Vec<T>,
}

impl<T> Panel<T> {
    pub fn map<U>(self, item: impl FnMut(T) -> U) -> Panel<U> {
        Panel { title: self.title, items: self.items.into_iter().map(item).collect() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: String,
    pub look: Look,
}

impl Figure {
    /// Writes `<path>.svg` and `<path>.png`, and returns the block that shows them on a page.
    pub fn publish(&self, folder: &Folder, path: &str) -> Result<Block, Error> {
        let failed = |error: Box<dyn std::error::Error>| Error::Chart(format!("{path}: {error}"));
        let canvas = match self.size {
            Some([width, height]) => self.lay_out_to(width, height.into()),
            None => self.lay_out(WIDTH, 0.0),
        };
        let svg = render::svg(&canvas).map_err(failed)?;
        folder.write(&format!("{path}.svg"), &svg)?;
        folder.write(&format!("{path}.png"), render::png(&canvas).map_err(failed)?)?;
        let phone_svg = render::svg(&self.lay_out(PHONE_WIDTH, 0.0)).map_err(failed)?;
        Ok(Block::Chart { path: format!("{path}.svg"), title: self.title.clone(), svg, phone_svg })
    }

    fn lay_out_to(&self, width: u32, height: f64) -> Canvas {
        let mut canvas = self.lay_out(width, height - self.lay_out(width, 0.0).bottom);
        canvas.bottom = canvas.bottom.max(height);
        canvas
    }

    /// The body is made `stretch` taller than it would be, or as much shorter as it can bear.
    fn lay_out(&self, width: u32, stretch: f64) -> Canvas {
        let mut canvas = Canvas { width: width.into(), bottom: MARGIN - 4.0, ..Canvas::default() };
        canvas.paragraph(&self.title, TITLE, INK);
        canvas.paragraph(&self.subtitle, BODY, MUTED);
        canvas.bottom += 12.0;

        let key_width = (SWATCH + BODY.widest(self.legend.iter().map(|key| &key.name))).min(canvas.room());
        let has_room_beside = key_width < 0.3 * canvas.width && !self.legend.is_empty();
        let is_beside = has_room_beside && matches!(&self.body, Body::Plot(plot) if plot.panels.len() == 1);
        let (top, right) = (canvas.bottom, canvas.right());
        match &self.body {
            Body::Plot(plot) => {
                plot.draw(&mut canvas, if is_beside { right - key_width - 18.0 } else { right }, stretch)
            }
            Body::Strips(strips) => strips.draw(&mut canvas, stretch),
            Body::Cells(cells) => cells.draw(&mut canvas, stretch),
        }
        if is_beside {
            self.draw_legend(&mut canvas, (right - key_width, top), key_width, 1);
        } else if !self.legend.is_empty() {
            let columns = ((canvas.room() + 18.0) / (key_width + 18.0)) as usize;
            let corner = (MARGIN, canvas.bottom + 8.0);
            self.draw_legend(&mut canvas, corner, key_width, columns.max(1));
        }

        canvas.bottom += 6.0;
        self.notes.iter().for_each(|note| canvas.paragraph(note, SMALL, MUTED));
        canvas.bottom += MARGIN - 4.0;
        canvas
    }

    fn draw_legend(&self, canvas: &mut Canvas, (left, top): (f64, f64), key_width: f64, columns: usize) {
        for (index, key) in self.legend.iter().enumerate() {
            let x = left + (index % columns) as f64 * (key_width + 18.0);
            let y = top + ((index / columns) as f64 + 0.5) * KEY_HEIGHT;
            canvas.line(vec![(x, y), (x + SWATCH - 7.0, y)], key.look);
            canvas.marker((x + (SWATCH - 7.0) / 2.0, y), key.look);
            canvas.text(&BODY.shorten(&key.name, key_width - SWATCH), (x + SWATCH, y), HPos::Left, BODY, INK);
            canvas.bottom = canvas.bottom.max(y + KEY_HEIGHT / 2.0);
        }
    }
}
