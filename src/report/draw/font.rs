//! The charts' typeface, which is built in so that a layout is the same on every machine.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use ab_glyph::{Font as _, FontRef, PxScale};
use itertools::Itertools;

/// The others are narrower, so text that fits in the first fits in all.
pub const FAMILIES: &str = "DejaVu Sans, Helvetica, Arial, sans-serif";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Font {
    /// Pixels to the em.
    pub size: u32,
    pub is_bold: bool,
}

pub const TITLE: Font = Font { size: 16, is_bold: true };
pub const HEADING: Font = Font { size: 12, is_bold: true };
pub const BODY: Font = Font { size: 12, is_bold: false };
pub const SMALL: Font = Font { size: 11, is_bold: false };

/// The pixels that a glyph covers, relative to its origin on the baseline, and how much of each.
type Coverage = Arc<[(i32, i32, f32)]>;

impl Font {
    fn face(self) -> &'static FontRef<'static> {
        static FACES: LazyLock<[FontRef; 2]> = LazyLock::new(|| {
            [dejavu::sans::regular(), dejavu::sans::bold()]
                .map(|bytes| FontRef::try_from_slice(bytes).expect("a built-in font is valid"))
        });
        &FACES[usize::from(self.is_bold)]
    }

    fn pixels_per_unit(self) -> f32 {
        self.size as f32 / self.face().units_per_em().expect("a built-in font is valid")
    }

    pub fn advance(self, c: char) -> f64 {
        match self.face().glyph_id(c) {
            // A viewer takes a missing glyph from another font, where it may be a full em wide.
            ab_glyph::GlyphId(0) => self.size.into(),
            glyph => (self.face().h_advance_unscaled(glyph) * self.pixels_per_unit()).into(),
        }
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|c| self.advance(c)).sum()
    }

    pub fn widest<'t>(self, texts: impl IntoIterator<Item = &'t String>) -> f64 {
        texts.into_iter().map(|text| self.width(text)).fold(0.0, f64::max)
    }

    pub fn line_height(self) -> f64 {
        (1.4 * f64::from(self.size)).round()
    }

    /// How many of these characters fit in `room`.
    fn fitting(self, chars: impl Iterator<Item = char>, mut room: f64) -> usize {
        let fits = |c: &char| {
            room -= self.advance(*c);
            room >= 0.0
        };
        chars.take_while(fits).count()
    }

    /// Cuts from the middle, because long names tend to differ at their ends.
    pub fn shorten(self, text: &str, room: f64) -> String {
        if self.width(text) <= room + 0.01 {
            return text.to_owned();
        }
        let half = (room - self.advance('…')) / 2.0;
        let chars = text.chars().collect_vec();
        let (head, tail) = (self.fitting(text.chars(), half), self.fitting(text.chars().rev(), half));
        chars[..head].iter().chain(&['…']).chain(&chars[chars.len() - tail..]).collect()
    }

    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        const MOST_LINES: usize = 6;
        let mut lines: Vec<String> = Vec::new();
        // `n = 1000` stays on one line.
        for word in text.replace(" = ", "\0=\0").split(' ').filter(|word| !word.is_empty()) {
            let word = word.replace('\0', " ");
            let is_last = lines.len() == MOST_LINES;
            match lines.last_mut() {
                Some(line) if is_last || self.width(line) + self.advance(' ') + self.width(&word) <= room => {
                    line.extend([" ", &word]);
                }
                _ => lines.push(word),
            }
        }
        lines.iter().map(|line| self.shorten(line, room)).collect()
    }

    pub fn coverage(self, c: char) -> Coverage {
        static DRAWN: LazyLock<Mutex<HashMap<(Font, char), Coverage>>> = LazyLock::new(Mutex::default);
        let mut drawn = DRAWN.lock().expect("drawing a glyph does not panic");
        drawn.entry((self, c)).or_insert_with(|| self.rasterise(c)).clone()
    }

    fn rasterise(self, c: char) -> Coverage {
        let face = self.face();
        let glyph = face.glyph_id(c).with_scale(PxScale::from(self.pixels_per_unit() * face.height_unscaled()));
        let mut pixels = Vec::new();
        if let Some(outline) = face.outline_glyph(glyph) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, share| pixels.push((corner.x as i32 + x as i32, corner.y as i32 + y as i32, share)));
        }
        pixels.into_iter().filter(|(.., share)| *share > 0.004).collect()
    }
}
