//! A canvas as SVG and as PNG, both drawn by plotters.

use std::error::Error;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Canvas, Label, Shape, Xy};
use super::font::{self, Font};
use super::look::{PAPER, Stroke};

/// Plotters' coordinates are whole numbers, so both formats are drawn at twice their size.
const SCALE: u32 = 2;

type Drawn<T = ()> = Result<T, Box<dyn Error>>;

pub fn svg(canvas: &Canvas) -> Drawn<String> {
    let (width, height) = size(canvas);
    let mut svg = String::new();
    draw(&SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area(), canvas, svg_text)?;
    let shown = |scale| format!("width=\"{}\" height=\"{}\"", width / scale, height / scale);
    Ok(svg.replacen(&shown(1), &format!("{} stroke-linejoin=\"round\"", shown(SCALE)), 1))
}

pub fn png(canvas: &Canvas) -> Drawn<Vec<u8>> {
    let (width, height) = size(canvas);
    let mut pixels = vec![0; 3 * width as usize * height as usize];
    draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(), canvas, bitmap_text)?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::FilterType::Up);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(bytes)
}

fn size(canvas: &Canvas) -> (u32, u32) {
    (SCALE * canvas.width as u32, SCALE * canvas.bottom.round() as u32)
}

fn scaled(length: f64) -> i32 {
    (length * f64::from(SCALE)).round() as i32
}

fn place((x, y): &Xy) -> (i32, i32) {
    (scaled(*x), scaled(*y))
}

fn draw<B: DrawingBackend<ErrorType: 'static>>(
    area: &DrawingArea<B, Shift>,
    canvas: &Canvas,
    text: fn(&DrawingArea<B, Shift>, &Label) -> Drawn,
) -> Drawn {
    area.fill(&PAPER)?;
    for shape in &canvas.shapes {
        match shape {
            Shape::Path { points, colour, width, stroke } => {
                let points = points.iter().map(place).dedup().collect_vec();
                let style = colour.stroke_width(scaled(*width) as u32);
                match stroke {
                    Stroke::Dashed => area.draw(&DashedPathElement::new(points, scaled(8.0), scaled(5.0), style)),
                    Stroke::Dotted => area.draw(&DashedPathElement::new(points, scaled(2.5), scaled(4.0), style)),
                    Stroke::Solid | Stroke::None => area.draw(&PathElement::new(points, style)),
                }?;
            }
            Shape::Polygon { points, colour } => {
                area.draw(&Polygon::new(points.iter().map(place).collect_vec(), colour.filled()))?;
            }
            Shape::Rectangle { corners, colour } => {
                area.draw(&Rectangle::new(corners.each_ref().map(place), colour.filled()))?;
            }
            Shape::Circle { centre, radius, colour } => {
                area.draw(&Circle::new(place(centre), scaled(*radius), colour.filled()))?;
            }
            Shape::Text(label) => text(area, label)?,
        }
    }
    Ok(area.present()?)
}

fn svg_text(area: &DrawingArea<SVGBackend, Shift>, label: &Label) -> Drawn {
    // Plotters' size is that of a line, which it takes to be 1.24 em.
    let size = 1.24 * f64::from(SCALE * label.font.size);
    let weight = if label.font.is_bold { FontStyle::Bold } else { FontStyle::Normal };
    let turn = if label.is_upright { FontTransform::Rotate270 } else { FontTransform::None };
    let font = FontDesc::new(FontFamily::Name(font::FAMILIES), size, weight).transform(turn);
    let style = font.color(&label.colour).pos(Pos::new(label.anchor, VPos::Center));
    Ok(area.draw_text(&label.text, &style, place(&label.at))?)
}

/// Plotters' own bitmap text drops each glyph's side bearing, which spaces the letters unevenly.
fn bitmap_text(area: &DrawingArea<BitMapBackend, Shift>, label: &Label) -> Drawn {
    const HALF_X_HEIGHT: f64 = 0.273;
    let font = Font { size: SCALE * label.font.size, ..label.font };
    let (x, y) = place(&label.at);
    let baseline = (HALF_X_HEIGHT * f64::from(font.size)).round() as i32;
    let mut pen = -label.share_before_anchor() * font.width(&label.text);
    for c in label.text.chars() {
        for &(along, down, share) in font.coverage(c).iter() {
            let (along, down) = (pen.round() as i32 + along, baseline + down);
            let pixel = if label.is_upright { (x + down, y - along) } else { (x + along, y + down) };
            area.draw_pixel(pixel, &label.colour.mix(share.min(1.0).into()))?;
        }
        pen += font.advance(c);
    }
    Ok(())
}

impl Label {
    fn share_before_anchor(&self) -> f64 {
        match self.anchor {
            HPos::Left => 0.0,
            HPos::Center => 0.5,
            HPos::Right => 1.0,
        }
    }
}
