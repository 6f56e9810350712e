//! What is left to do of a sweep, given what its journal holds.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::Error;
use crate::journal::{Card, Journal, Point, Record};
use crate::plan::Plan;

/// Rows of one group that are yet to be measured.
pub struct Job {
    pub rows: Vec<usize>,
    /// The lane on which the rest of the group was measured, if any was.
    pub lane: Option<usize>,
}

/// A lane's card, and the fingerprint of each row on it.
pub type Fingerprints<'a> = (Option<&'a Card>, &'a [String]);

/// The jobs, and the records that bring the journal up to date with the plan.
pub fn remaining(
    journal: &Journal,
    plan: &Plan,
    groups: &[Range<usize>],
    lanes: &[Fingerprints],
) -> Result<(Vec<Job>, Vec<Record>), Error> {
    let names: HashSet<_> = groups
        .iter()
        .cloned()
        .flatten()
        .filter(|_| !journal.points.is_empty())
        .map(|row| plan.case(row).name())
        .collect();
    if let Some(stranger) = journal.points.keys().find(|name| !names.contains(*name)) {
        return Err(Error::Resume(format!(
            "it holds `{stranger}`, which this sweep does not have: choose a new folder"
        )));
    }
    if lanes[0].0.is_none() && journal.points.values().any(|point| point.card.is_some()) {
        return Err(Error::Resume("it was measured on a GPU, and there is none here".to_owned()));
    }

    let (mut jobs, mut outdated, mut records) = (Vec::new(), Vec::new(), Vec::new());
    for group in groups {
        let old =
            group.clone().filter_map(|row| Some((row, journal.points.get(&plan.case(row).name())?))).collect_vec();
        let current =
            |lane: usize| old.iter().filter(move |(row, point)| point.fingerprint == lanes[lane].1[*row]).copied();
        // A whole group stands on any card of its model. Part of one must be finished on the very same card.
        let same_card =
            |lane: usize| current(lane).all(|(_, point)| point.card.as_ref() == lanes[lane].0.map(|card| &card.uuid));
        let usable = (0..lanes.len()).filter(|&lane| current(lane).count() == group.len() || same_card(lane));
        let lane = usable.max_by_key(|&lane| current(lane).count()).filter(|&lane| current(lane).count() > 0);
        let kept: HashSet<_> = lane.into_iter().flat_map(current).map(|(row, _)| row).collect();
        for (row, point) in &old {
            if !kept.contains(row) {
                outdated.push(point.name());
            } else if point.order != *row {
                records.push(Record::Point(Box::new(Point { order: *row, ..(*point).clone() })));
            }
        }
        let rows = group.clone().filter(|row| !kept.contains(row)).collect_vec();
        jobs.extend((!rows.is_empty()).then_some(Job { rows, lane }));
    }
    records.extend((!outdated.is_empty()).then_some(Record::Outdated { points: outdated }));
    Ok((jobs, records))
}
