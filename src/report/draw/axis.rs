//! From values to places along an axis, and ticks that are round and do not collide.

use itertools::Itertools;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::font::SMALL;
use crate::report::human;

/// A value with its interval.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    pub fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Microseconds,
    Times,
    Percent,
    /// A percentage with its sign.
    Change,
}

impl Unit {
    fn label(self, value: f64) -> String {
        let digits = |value: f64| match human::significant(value, 6) {
            0.0 => "0".to_owned(),
            value if !(1e-4..1e12).contains(&value.abs()) => format!("{value:e}"),
            value if value.fract() == 0.0 => human::integer(value as i64),
            value => value.to_string(),
        };
        match self {
            Self::Microseconds if value != 0.0 => {
                let (value, unit) = human::time_in_unit(value);
                format!("{} {unit}", digits(value))
            }
            Self::Plain | Self::Microseconds => digits(value),
            Self::Times => format!("{}×", digits(value)),
            Self::Change if value > 0.0 => format!("+{}%", digits(value)),
            Self::Percent | Self::Change => format!("{}%", digits(value)),
        }
    }
}

pub type Tick = (f64, String);

#[derive(Clone, Debug)]
pub struct Axis {
    pub title: String,
    pub low: f64,
    pub high: f64,
    pub is_log: bool,
    unit: Unit,
    /// The ticks to prefer to round ones.
    named: Vec<Tick>,
}

impl Axis {
    /// An axis with a little room around the values. It is logarithmic if they span `log_from` times or more.
    pub fn around(title: &str, unit: Unit, values: impl IntoIterator<Item = f64>, log_from: f64) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.minmax_by(f64::total_cmp).into_option().unwrap_or((0.0, 1.0));
        let is_log = low > 0.0 && high >= log_from * low;
        let (low, high) = if is_log {
            let room = (high / low).powf(0.04).max(1.05);
            (low / room, high * room)
        } else {
            let room = if high - low > 1e-9 * high.abs() { 0.04 * (high - low) } else { 0.1 * high.abs().max(1.0) };
            (low - room, high + room)
        };
        Self { title: title.to_owned(), low, high, is_log, unit, named: Vec::new() }
    }

    /// Makes a linear axis start at zero, so that heights compare as the values do.
    pub fn down_to_zero(self) -> Self {
        if self.is_log || self.low < -0.05 * self.high {
            self
        } else {
            Self { low: 0.0, high: 1.03 * self.high, ..self }
        }
    }

    pub fn with_ticks(self, named: Vec<Tick>) -> Self {
        Self { named, ..self }
    }

    /// An axis with the first name at 0, the next at 1, and so on.
    pub fn of_names(title: &str, names: Vec<String>) -> Self {
        let (low, high) = (-0.5, names.len() as f64 - 0.5);
        let named = names.into_iter().enumerate().map(|(index, name)| (index as f64, name)).collect();
        Self { title: title.to_owned(), low, high, is_log: false, unit: Unit::Plain, named }
    }

    pub fn caption(&self) -> String {
        if self.is_log { format!("{} (log scale)", self.title) } else { self.title.clone() }
    }

    /// 0 at the low end and 1 at the high end. A value outside stops at the end.
    pub fn share(&self, value: f64) -> f64 {
        let value = if value.is_nan() { self.low } else { value.clamp(self.low, self.high) };
        if self.is_log {
            (value / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        }
    }

    /// Ticks for a horizontal axis of this length.
    pub fn ticks_across(&self, length: f64) -> Vec<Tick> {
        self.ticks(length, |label| SMALL.width(label) + if self.named.is_empty() { 22.0 } else { 10.0 })
    }

    pub fn ticks_up(&self, length: f64) -> Vec<Tick> {
        self.ticks(length, |_| 26.0)
    }

    fn ticks(&self, length: f64, extent: impl Fn(&str) -> f64) -> Vec<Tick> {
        let are_apart = |a: &Tick, b: &Tick| {
            (self.share(b.0) - self.share(a.0)) * length >= f64::midpoint(extent(&a.1), extent(&b.1))
        };
        let label = |values: Vec<f64>| values.into_iter().map(|value| (value, self.unit.label(value))).collect_vec();
        let fits = |ticks: &Vec<Tick>| ticks.len() > 1 && ticks.iter().tuple_windows().all(|(a, b)| are_apart(a, b));
        if self.named.is_empty() {
            return self.round_values().map(label).find(fits).unwrap_or_default();
        }
        let room = (length / self.named.len() as f64 - 10.5).max(48.0);
        // A name can be guessed from its ends, and a number cannot.
        let fitted =
            |name: &String| if name.contains(char::is_alphabetic) { SMALL.shorten(name, room) } else { name.clone() };
        let named = self.named.iter().map(|(value, name)| (*value, fitted(name)));
        // Evenly spaced values are thinned evenly. Of others, only those that would collide are dropped.
        let gaps = self.named.iter().tuple_windows().map(|(a, b)| self.share(b.0) - self.share(a.0));
        let is_even = gaps.tuple_windows().all(|(a, b)| (a - b).abs() < 1e-6);
        let thinned =
            (1..self.named.len()).filter(|_| is_even).map(|stride| named.clone().step_by(stride).collect()).find(fits);
        thinned.unwrap_or_else(|| {
            named.coalesce(|kept, next| if are_apart(&kept, &next) { Err((kept, next)) } else { Ok(kept) }).collect()
        })
    }

    /// Sets of round values, the densest first.
    fn round_values(&self) -> impl Iterator<Item = Vec<f64>> {
        const MOST: usize = 10;
        let in_decades = |(mantissas, stride): (&[f64], i32)| {
            let powers =
                (self.low.log10().floor() as i32..=self.high.log10() as i32).filter(|power| power % stride == 0);
            let values = powers.flat_map(|power| mantissas.iter().map(move |mantissa| mantissa * 10f64.powi(power)));
            values.filter(|value| (self.low..=self.high).contains(value)).collect_vec()
        };
        let patterns = [(&[1.0, 2.0, 5.0][..], 1), (&[1.0, 3.0], 1)].into_iter();
        let patterns = patterns.chain([1, 2, 3, 6, 12].map(|stride| (&[1.0][..], stride)));
        let is_wide = self.is_log && self.high > 4.0 * self.low;
        let logarithmic = patterns.filter(move |_| is_wide).map(in_decades).filter(|values| values.len() <= MOST);
        // plotters reaches zero by adding steps, and may just miss it.
        let exact = |value: f64| if value.abs() < 1e-9 * (self.high - self.low) { 0.0 } else { value };
        let evenly = move |count| RangedCoordf64::from(self.low..self.high).key_points(count).into_iter().map(exact);
        let linear = (2..MOST).rev().map(move |count| evenly(count).collect());
        logarithmic.chain(linear)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, length: f64) -> String {
        axis.ticks_across(length).into_iter().map(|(_, label)| label).join(", ")
    }

    #[test]
    fn times_have_round_ticks_in_their_own_units() {
        let wide = Axis::around("", Unit::Microseconds, [80.0, 2e6], 3.0);
        assert_eq!(labels(&wide, 400.0), "100 µs, 1 ms, 10 ms, 100 ms, 1 s");
        assert_eq!(labels(&wide, 150.0), "100 µs, 10 ms, 1 s");
        let narrow = Axis::around("", Unit::Microseconds, [1100.0, 2000.0], 3.0).down_to_zero();
        assert_eq!(labels(&narrow, 300.0), "0, 500 µs, 1 ms, 1.5 ms, 2 ms");
    }

    #[test]
    fn zero_is_zero_on_any_axis_that_crosses_it() {
        for reach in (1..300).map(|hundredths| f64::from(hundredths) / 100.0) {
            let shown = labels(&Axis::around("", Unit::Change, [-reach, reach], 3.0), 600.0);
            assert!(shown.contains(", 0%, "), "{shown}");
        }
    }

    #[test]
    fn swept_values_that_would_collide_are_dropped() {
        let values = [1000.0, 1024.0, 4000.0];
        let axis = Axis::around("", Unit::Plain, values, 4.0).with_ticks(values.map(|n| (n, n.to_string())).to_vec());
        assert_eq!(labels(&axis, 300.0), "1000, 4000");
    }
}
