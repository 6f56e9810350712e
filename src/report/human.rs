//! Numbers and lists as people read them.

use itertools::Itertools;

use crate::value::{Axes, Value};

/// Three significant digits, or the whole number where that has more.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".to_owned()
    } else if !(1e-4..1e15).contains(&size) {
        format!("{value:.1e}")
    } else if size >= 99.95 {
        integer(value.round() as i64)
    } else {
        let rounded = significant(value, 3);
        let decimals = (2.0 - rounded.abs().log10().floor()) as usize;
        format!("{rounded:.decimals$}")
    }
}

pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().expect("a float reads back")
}

pub fn integer(value: i64) -> String {
    let digits = value.unsigned_abs().to_string();
    let grouped = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    if value < 0 { format!("-{grouped}") } else { grouped }
}

/// A time in the largest unit that keeps it at 1 or more.
pub fn time_in_unit(microseconds: f64) -> (f64, &'static str) {
    let units = [(1e6, "s"), (1e3, "ms")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| microseconds.abs() >= 0.9995 * scale).unwrap_or((1.0, "µs"));
    (microseconds / scale, unit)
}

pub fn time(microseconds: f64) -> String {
    let (value, unit) = time_in_unit(microseconds);
    format!("{} {unit}", number(value))
}

pub fn times(ratio: f64) -> String {
    format!("{}×", number(significant(ratio, 3)))
}

pub fn percent(percentage: f64) -> String {
    match percentage.abs() {
        0.0 => "0%".to_owned(),
        ..0.095 => format!("{}%", significant(percentage, 1)),
        ..9.95 => format!("{percentage:.1}%"),
        _ => format!("{}%", integer(percentage.round() as i64)),
    }
}

/// A ratio as a signed percentage: 1.1 is `+10%`.
pub fn change(ratio: f64) -> String {
    let percentage = (1000.0 * (ratio - 1.0)).round() / 10.0;
    format!("{}{}", if percentage > 0.0 { "+" } else { "" }, percent(percentage))
}

pub fn bytes(count: f64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].map(|(power, unit)| (2f64.powi(power), unit));
    match units.into_iter().find(|(scale, _)| count >= *scale) {
        Some((scale, unit)) => format!("{} {unit}", number(count / scale)),
        None => format!("{count:.0} bytes"),
    }
}

/// An axis value, which is never rounded.
pub fn value(value: &Value) -> String {
    match value {
        Value::Int(whole) if whole.unsigned_abs() >= 10_000 => integer(*whole),
        Value::Text(text) if text.is_empty() => "\"\"".to_owned(),
        other => other.to_string(),
    }
}

/// Axis values that stand side by side, all spelt alike: as powers of two if they are and run long.
pub fn ticks(values: &[Value]) -> Vec<String> {
    let whole = |value: &Value| if let Value::Int(whole) = value { Some(*whole) } else { None };
    let Some(wholes) = values.iter().map(whole).collect::<Option<Vec<_>>>() else {
        return values.iter().map(value).collect();
    };
    let largest = wholes.iter().copied().max().unwrap_or(0);
    if largest >= 1 << 17 && wholes.iter().all(|whole| *whole > 0 && whole.count_ones() == 1) {
        let raised = |digit: char| ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'][digit as usize - '0' as usize];
        wholes.iter().map(|whole| format!("2{}", whole.ilog2().to_string().chars().map(raised).format(""))).collect()
    } else {
        wholes.into_iter().map(|whole| if largest >= 10_000 { integer(whole) } else { whole.to_string() }).collect()
    }
}

/// `n = 10,000, d = 2`.
pub fn axes(axes: &Axes) -> String {
    axes.iter().map(|(name, held)| format!("{name} = {}", value(held))).join(", ")
}

/// `1 point`, `1,200 points`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", integer(count as i64), if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, or the first few and how many more.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 8;
    let mut items = items.into_iter().collect_vec();
    if items.len() > MOST {
        let rest = items.split_off(MOST - 1);
        items.push(format!("{} more", integer(rest.len() as i64)));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Text on one line, without the control characters that would drive a terminal or break XML.
pub fn one_line(text: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.split(is_gap).filter(|word| !word.is_empty()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits_across_a_rounding_boundary() {
        let shown = [0.0, 0.012345, 1.0, 9.996, 99.96, 1234.5, -2.5, 3e-7].map(number);
        assert_eq!(shown, ["0", "0.0123", "1.00", "10.0", "100", "1,235", "-2.50", "3.0e-7"]);
    }

    #[test]
    fn times_take_the_unit_that_they_round_to() {
        let shown = [0.864, 999.4, 999.6, 1.56e6, 9e7].map(time);
        assert_eq!(shown, ["0.864 µs", "999 µs", "1.00 ms", "1.56 s", "90.0 s"]);
    }

    #[test]
    fn a_small_share_is_not_shown_as_zero() {
        assert_eq!([0.0, 0.0042, 1.26, 97.4].map(percent), ["0%", "0.004%", "1.3%", "97%"]);
    }

    #[test]
    fn a_long_list_counts_the_rest() {
        assert_eq!(list(["a", "b", "c"].map(String::from)), "a, b and c");
        assert_eq!(list((1..=20).map(|n| n.to_string())), "1, 2, 3, 4, 5, 6, 7 and 13 more");
    }
}
