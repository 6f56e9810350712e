//! What became of one point between two runs.

use crate::report::results::Row;
use crate::stats::{Ratio, Summary};
use crate::verdict::Verdict;

/// What counts as a change in time.
#[derive(Clone, Copy, Debug)]
pub struct Threshold {
    pub percent: f64,
    pub microseconds: f64,
    /// Whether a slower CPU variant fails the comparison.
    pub gates_cpu: bool,
}

/// In the order that a reader should see them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    WorseVerdict,
    Lost,
    Slower,
    Faster,
    BetterVerdict,
    New,
    Tie,
    /// Ranked in neither run, so its times say nothing.
    Unranked,
}

pub struct Change {
    pub old: Option<Row>,
    pub new: Option<Row>,
    pub outcome: Outcome,
    pub fails: bool,
}

impl Change {
    /// A skipped point counts as absent, so there is no change without one that was run.
    pub fn between(old: Option<&Row>, new: Option<&Row>, threshold: &Threshold) -> Option<Self> {
        let was_run = |row: &&Row| row.point.verdict != Verdict::Skipped;
        let outcome = match (old.filter(was_run), new.filter(was_run)) {
            (None, None) => return None,
            (Some(_), None) => Outcome::Lost,
            (None, Some(_)) => Outcome::New,
            (Some(old), Some(new)) => outcome(old, new, threshold),
        };
        let fails = match outcome {
            Outcome::WorseVerdict | Outcome::Lost => true,
            Outcome::Slower => threshold.gates_cpu || !new?.point.on_cpu,
            _ => false,
        };
        Some(Self { old: old.cloned(), new: new.cloned(), outcome, fails })
    }

    /// The point as it was last seen.
    pub fn row(&self) -> &Row {
        self.new.as_ref().or(self.old.as_ref()).expect("a change has at least one side")
    }

    /// The new time over the old, where both did the work.
    pub fn ratio(&self) -> Option<Ratio> {
        let ratio = self.old.as_ref()?.honest_time()?.speedup_over(&self.new.as_ref()?.honest_time()?);
        ratio.high.is_finite().then_some(ratio)
    }
}

fn outcome(old: &Row, new: &Row, threshold: &Threshold) -> Outcome {
    let times = old.honest_time().zip(new.honest_time());
    match (severity(old), severity(new), times) {
        (before, after, _) if after > before => Outcome::WorseVerdict,
        (.., Some((old, new))) if is_clearly_less(&old, &new, threshold) => Outcome::Slower,
        (before, after, _) if after < before => Outcome::BetterVerdict,
        (.., Some((old, new))) if is_clearly_less(&new, &old, threshold) => Outcome::Faster,
        (.., Some(_)) => Outcome::Tie,
        (.., None) => Outcome::Unranked,
    }
}

/// One fault in place of another is worse only if it was not expected, since a racy kernel may show either.
fn severity(row: &Row) -> (u8, bool) {
    match row.point.verdict {
        Verdict::Ok => (0, false),
        Verdict::Unchecked => (1, false),
        _ => (2, row.point.surprise),
    }
}

/// The same test serves both ways, so swapping the runs swaps `faster` and `slower`.
fn is_clearly_less(short: &Summary, long: &Summary, threshold: &Threshold) -> bool {
    let gap = long.median - short.median;
    let is_apart = short.high < long.low && gap > 2.1 * short.tick.max(long.tick);
    is_apart && gap > threshold.microseconds && gap > short.median * threshold.percent / 100.0
}
