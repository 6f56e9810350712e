//! A point in its group, and the value of each of its columns.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::same;
use crate::journal::{Card, Point};
use crate::report::human;
use crate::stats::{Ratio, Summary};
use crate::value::{Axes, Value};
use crate::verdict::Verdict;

/// What competing points have in common.
#[derive(Debug, Default)]
pub struct Group {
    /// Its place among the experiment's groups.
    pub index: usize,
    pub axes: Axes,
    pub card: Option<Arc<Card>>,
    /// The timer of its GPU points.
    pub timer: Option<String>,
    /// The variant that speed-ups are over, at its best, if it is ranked here.
    pub baseline: Option<(String, Summary)>,
    /// As `Study::constants`.
    pub constants: Arc<Axes>,
}

impl Group {
    /// Some axes, for a sentence. One that never varies is left out, unless it is a size.
    pub fn in_words(&self, axes: &Axes) -> String {
        let mut telling = axes.clone();
        telling.retain(|axis, value| matches!(value, Value::Int(_)) || !self.constants.contains_key(axis));
        human::axes(&telling)
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub point: Arc<Point>,
    pub group: Arc<Group>,
    /// `None` for a CPU variant.
    pub card: Option<Arc<Card>>,
    pub device: Option<String>,
    pub summary: Option<Summary>,
    pub rank: Option<usize>,
    pub profile: BTreeMap<String, f64>,
}

impl Row {
    pub fn is_ranked(&self) -> bool {
        self.point.verdict.is_ranked() && self.summary.is_some()
    }

    /// Whether something is wrong with it, as opposed to its not having been run.
    pub fn is_faulty(&self) -> bool {
        !self.point.verdict.is_ranked() && self.point.verdict != Verdict::Skipped
    }

    /// Ranked points by time, then the others that were timed, then failures, then skipped points.
    pub fn compare_standing(&self, other: &Self) -> Ordering {
        let class = |row: &Self| (!row.is_ranked(), row.summary.is_none(), row.point.verdict == Verdict::Skipped);
        let median = |row: &Self| row.summary.map_or(0.0, |summary| summary.median);
        class(self).cmp(&class(other)).then(median(self).total_cmp(&median(other)))
    }

    /// The time of a point that did the work. No rate or speed-up follows from any other.
    pub fn honest_time(&self) -> Option<Summary> {
        self.summary.filter(|_| self.is_ranked())
    }

    pub fn speedup(&self) -> Option<Ratio> {
        let (own, (variant, baseline)) = (self.honest_time()?, self.group.baseline.as_ref()?);
        let is_baseline = *variant == self.point.variant && own == *baseline;
        Some(if is_baseline { Ratio { value: 1.0, low: 1.0, high: 1.0 } } else { own.speedup_over(baseline) })
    }

    /// The axes that set this point apart within its group, such as its block size.
    pub fn configuration(&self) -> Axes {
        let own = self.point.axes.iter().filter(|(axis, _)| !self.group.axes.contains_key(*axis));
        own.map(|(axis, value)| (axis.clone(), value.clone())).collect()
    }

    /// `` `tiled` (block = 256) ``.
    pub fn label(&self) -> String {
        match self.group.in_words(&self.configuration()).as_str() {
            "" => format!("`{}`", self.point.variant),
            configuration => format!("`{}` ({configuration})", self.point.variant),
        }
    }

    /// The value in a column of the results.
    pub fn cell(&self, column: &str) -> Option<Value> {
        let point = &*self.point;
        let code = point.code.as_ref();
        let text = |text: &str| (!text.is_empty()).then(|| Value::Text(text.to_owned()));
        let whole = |count: u64| i64::try_from(count).ok().map(Value::Int);
        // Nine digits keep all that was measured, and drop the noise of binary fractions.
        let real = |number: f64| number.is_finite().then(|| Value::Float(human::significant(number, 9)));
        match column {
            "experiment" => text(&point.experiment),
            "variant" => text(&point.variant),
            "verdict" => text(&point.verdict.to_string()),
            "detail" => text(&point.detail),
            "findings" => text(&point.findings.iter().map(|finding| finding.kind).join(";")),
            "device" => text(self.device.as_ref()?),
            "timer" => point.timing.as_ref().map_or(point.axes.get("timer").cloned(), |timing| text(&timing.timer)),
            "median_us" => real(self.summary?.median),
            "ci_low_us" => real(self.summary?.low),
            "ci_high_us" => real(self.summary?.high),
            "samples" => whole(self.summary?.count as u64),
            "rank" => whole(self.rank? as u64),
            "speedup" => real(self.speedup()?.value),
            "speedup_low" => real(self.speedup()?.low),
            "speedup_high" => real(self.speedup()?.high),
            "speedup_over" => self.speedup().and(text(&self.group.baseline.as_ref()?.0)),
            "gb_per_s" => real(point.work.bytes? / self.honest_time()?.median / 1e3),
            "gflop_per_s" => real(point.work.flops? / self.honest_time()?.median / 1e3),
            "pct_of_limit" => {
                real(100.0 * self.card.as_ref()?.limits?.floor_us(&point.work)? / self.honest_time()?.median)
            }
            "max_error" => real(point.max_error?),
            "registers" => whole(code?.registers.into()),
            "shared_bytes" => whole(code?.shared_bytes),
            "local_bytes" => whole(code?.local_bytes),
            "occupancy" => real(code?.occupancy?),
            "instructions" => whole(code?.instructions.total.into()),
            other => point.axes.get(other).cloned().or_else(|| real(*self.profile.get(other)?)),
        }
    }

    /// As [`Self::cell`], but a point takes its group's value of an axis that it does not use itself.
    pub fn value(&self, column: &str) -> Option<Value> {
        self.group.axes.get(column).cloned().or_else(|| self.cell(column))
    }

    /// Its value of an axis, or its group's.
    pub fn axis(&self, name: &str) -> Option<&Value> {
        self.group.axes.get(name).or_else(|| self.point.axes.get(name))
    }

    /// Whether `column` holds one of `kept`. A variant that does not use an axis stands for all of its values.
    pub fn has(&self, column: &str, kept: &[Value], axes: &[String]) -> bool {
        match self.value(column) {
            Some(value) => kept.iter().any(|kept| same(kept, &value)),
            None => axes.iter().any(|axis| axis == column),
        }
    }
}
