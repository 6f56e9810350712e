//! A comparison in words and as a table.

use itertools::Itertools;

use super::Comparison;
use super::change::{Change, Outcome};
use crate::report::format::{Block, Grid};
use crate::report::human;
use crate::report::results::Row;
use crate::verdict::Verdict;

pub const TITLE: &str = "Comparison of two runs";

const MOST_CHANGES: usize = 100;

/// The result and the points that changed.
pub fn brief(comparison: &Comparison) -> Vec<Block> {
    let mut blocks = vec![Block::Title(TITLE.to_owned()), Block::Lead(sentence(comparison))];
    blocks.extend(comparison.notices.iter().cloned().map(Block::Notice));
    let has_changed = |change: &&Change| !matches!(change.outcome, Outcome::Tie | Outcome::Unranked);
    let changed = comparison.changes.iter().filter(has_changed).collect_vec();
    blocks.extend((!changed.is_empty()).then(|| table(&changed, MOST_CHANGES)));
    blocks.push(Block::Paragraph(rule(comparison)));
    blocks
}

/// `Fails at 2 of 24 points. In all: 2 slower, 22 tie.`
pub fn sentence(comparison: &Comparison) -> String {
    let changes = &comparison.changes;
    let all = human::count(changes.len(), "point");
    let outcomes = changes.iter().counts_by(|change| (change.outcome, words(change))).into_iter().sorted();
    let outcomes = outcomes.map(|((_, words), count)| format!("{} {words}", human::integer(count as i64))).join(", ");
    match changes.iter().filter(|change| change.fails).count() {
        0 if changes.is_empty() => "Neither run measured a point.".to_owned(),
        0 => format!("No regression in {all}: {outcomes}."),
        failing => format!("Regression at {} of {all}: {outcomes}.", human::integer(failing as i64)),
    }
}

pub fn rule(comparison: &Comparison) -> String {
    let threshold = &comparison.threshold;
    let has_cpu = comparison.changes.iter().any(|change| change.row().point.on_cpu);
    format!(
        "A time has changed if its 95% intervals are apart and its medians differ by more than {}% and {} µs.{}",
        threshold.percent,
        threshold.microseconds,
        if has_cpu && !threshold.gates_cpu { " CPU times count only with `--gate-cpu`." } else { "" }
    )
}

fn words(change: &Change) -> String {
    match change.outcome {
        Outcome::Slower if !change.fails => "slower on the CPU".to_owned(),
        Outcome::Faster if change.row().point.on_cpu => "faster on the CPU".to_owned(),
        outcome => outcome.to_string().replace('_', " "),
    }
}

/// `ok → wrong`, or the one verdict if it is not `ok`.
pub fn verdicts(change: &Change) -> String {
    let verdict = |side: &Option<Row>| side.as_ref().map(|row| row.point.verdict);
    let name = |verdict: Option<Verdict>| verdict.map_or("absent".to_owned(), |verdict| verdict.to_string());
    match (verdict(&change.old), verdict(&change.new)) {
        (Some(Verdict::Ok), Some(Verdict::Ok)) => String::new(),
        (old, new) if old == new && change.outcome == Outcome::WorseVerdict => format!("{}, not expected", name(new)),
        (old, new) if old == new => name(new),
        (old, new) => format!("{} → {}", name(old), name(new)),
    }
}

pub fn table(changes: &[&Change], most: usize) -> Block {
    let mut grid = Grid { total: changes.len(), ..Grid::default() };
    let changes = || changes.iter().take(most);
    let time = |side: &Option<Row>| side.as_ref()?.summary.map(|time| (time.median, human::time(time.median)));
    let interval = |change: &&Change| {
        change.ratio().map(|ratio| format!("{} to {}", human::change(ratio.low), human::change(ratio.high)))
    };
    grid.push_text("point", changes().map(|change| change.row().point.name()));
    grid.push_text("outcome", changes().map(|change| words(change)));
    grid.push_numbers("old", changes().map(|change| time(&change.old)));
    grid.push_numbers("new", changes().map(|change| time(&change.new)));
    grid.push_numbers(
        "change",
        changes().map(|change| change.ratio().map(|ratio| (ratio.value, human::change(ratio.value)))),
    );
    grid.push_text("95% interval", changes().map(|change| interval(change).unwrap_or_default()));
    grid.push_text("verdicts", changes().map(|change| verdicts(change)));
    Block::Table(grid)
}
