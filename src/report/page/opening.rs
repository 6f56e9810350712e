//! The sentences that a report and each of its experiments open with.

use itertools::Itertools;

use crate::journal::Journal;
use crate::report::human;
use crate::report::results::{Row, Study, bests, groups, headline};
use crate::verdict::Verdict;

/// What limits the whole run.
pub fn notices(journal: &Journal) -> Vec<String> {
    let mut notices = Vec::new();
    let Some(run) = journal.runs.last() else { return notices };
    if let Some(reason) = &run.no_gpu {
        let reason = reason.trim_end_matches('.');
        notices.push(if journal.points.values().any(|point| !point.on_cpu && point.timing.is_some()) {
            format!("No GPU was used when the run was last resumed: {reason}.")
        } else {
            format!("No GPU was used: {reason}. Only CPU variants were measured.")
        });
    }
    if let Some(shard) = run.shard {
        notices
            .push(format!("This is shard {}/{} of the sweep: `warpsweep merge` joins them.", shard.index, shard.count));
    }
    if !is_complete(journal) {
        let (done, all) = (human::integer(journal.points.len() as i64), human::count(run.points, "point"));
        notices.push(format!("The run is incomplete: it has {done} of {all}. `--resume` finishes it."));
    }
    notices
}

pub fn is_complete(journal: &Journal) -> bool {
    journal.runs.last().is_none_or(|run| journal.points.len() >= run.points)
}

/// `24 points on NVIDIA H100: 22 ok and 2 dead_code. Every verdict is the expected one.`
pub fn tally(journal: &Journal) -> String {
    let points = journal.points.values();
    let verdicts = points.clone().counts_by(|point| point.verdict).into_iter().sorted();
    let verdicts = verdicts.map(|(verdict, count)| format!("{} {verdict}", human::integer(count as i64))).join(", ");
    let cards = human::list(journal.cards.values().map(|card| card.name.clone()).unique());
    let surprises = match points.filter(|point| point.surprise).count() {
        0 => "Every verdict is the expected one".to_owned(),
        count => format!("Not as expected: {}", human::count(count, "verdict")),
    };
    let place = if cards.is_empty() { cards } else { format!(" on {cards}") };
    match journal.points.len() {
        0 => "No point has ended.".to_owned(),
        count => format!("{}{place}: {verdicts}. {surprises}.", human::count(count, "point")),
    }
}

/// Who won, by how much, how surely, and checked against what.
pub fn sentence(study: &Study) -> String {
    let standings = study.standings.iter().collect_vec();
    let ranked = bests(headline(&standings)).into_iter().filter(|row| row.is_ranked()).collect_vec();
    let Some(winner) = ranked.first() else {
        let verdicts = study.rows().map(|row| row.point.verdict).unique().map(|verdict| format!("`{verdict}`"));
        return format!("Nothing is ranked: every point is {}.", verdicts.sorted().join(" or "));
    };
    let place = match winner.group.in_words(&winner.group.axes).as_str() {
        "" => String::new(),
        axes => format!("At {axes}, "),
    };
    let checked = match (&study.experiment.checked_against, winner.point.verdict) {
        (Some(reference), Verdict::Ok) => format!("Outputs were checked against {reference}."),
        (None, Verdict::Ok) => "Its outputs were checked.".to_owned(),
        _ => "Its outputs were not checked against a reference, so it may be wrong.".to_owned(),
    };
    let sentences = [Some(format!("{place}{}.", contest(&ranked))), wins(&standings, &ranked), Some(checked)];
    sentences.into_iter().flatten().join(" ")
}

/// `ranked` has each variant at its best, fastest first.
fn contest(ranked: &[&Row]) -> String {
    let winner = ranked[0];
    let Some(time) = winner.summary else { return String::new() };
    let median = format!("{} (±{})", human::time(time.median), human::percent(100.0 * time.spread().max(0.0)));
    let (first, beaten) = ranked.split_at(ranked.partition_point(|row| row.rank == winner.rank));
    let result = match first {
        [_] if beaten.is_empty() => format!("{} takes {median}, and no other variant is ranked", winner.label()),
        [_] => format!("{} is fastest at {median}", winner.label()),
        _ => format!("{} tie for fastest at {median}", human::list(first.iter().map(|row| row.label()))),
    };
    let baseline = beaten.iter().find(|row| row.cell("speedup_over") == row.cell("variant"));
    let margin = |rival: &&Row| {
        let ratio = time.speedup_over(&rival.summary?);
        let [value, low, high] = [ratio.value, ratio.low, ratio.high].map(human::times);
        Some(format!("{value} as fast as `{}` (95% interval {low} to {high})", rival.point.variant))
    };
    let rivals = beaten.first().into_iter().chain(baseline).unique_by(|row| row.point.order);
    match human::list(rivals.filter_map(margin)).as_str() {
        "" => result,
        margins => format!("{result}: {margins}"),
    }
}

/// How the headline's winner does in the other groups.
fn wins(standings: &[&Row], ranked: &[&Row]) -> Option<String> {
    let variant = &ranked[0].point.variant;
    let contested = groups(standings).filter(|group| group[0].is_ranked()).collect_vec();
    let is_first = |row: &&Row| row.rank == Some(1) && row.point.variant == *variant;
    let wins = contested.iter().filter(|group| group.iter().any(is_first)).count();
    let (wins, all) = (human::integer(wins as i64), human::count(contested.len(), "group"));
    (contested.len() > 1 && ranked.len() > 1)
        .then(|| format!("`{variant}` ranks first, alone or tied, in {wins} of {all}."))
}
