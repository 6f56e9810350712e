//! Which points compete with which.

use std::cmp::Reverse;

use itertools::Itertools;
use polars::prelude::*;

use super::{Group, Row};
use crate::journal::Experiment;
use crate::value::Value;

/// A point's value of each group axis, then its card and timer. `None` matches any value: a CPU variant has no card
/// and no measure settings, and a point that was not timed has no timer.
type Key = Vec<Option<String>>;

/// Each group with the indices of its rows, in the order of the sweep.
pub fn split(experiment: &Experiment, rows: &[Row]) -> PolarsResult<Vec<(Group, Vec<usize>)>> {
    let keys = rows.iter().map(|row| key(experiment, row)).collect_vec();
    let key_of = |members: &[usize]| &keys[members[0]];
    let known = |members: &[usize]| key_of(members).iter().map(Option::is_some).collect_vec();

    // The fullest keys found the groups. A key with gaps joins every group that it fits, or else founds its own.
    let mut classes = equal_keys(&keys)?;
    classes.sort_by_cached_key(|members| (Reverse(key_of(members).iter().flatten().count()), known(members)));
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (known, classes) in &classes.into_iter().chunk_by(|members| known(members)) {
        let masked = |key: &Key| key.iter().zip(&known).map(|(part, &known)| part.clone().filter(|_| known)).collect();
        let fits = (0..groups.len()).into_group_map_by(|&group| -> Key { masked(key_of(&groups[group])) });
        for members in classes {
            match fits.get(key_of(&members)) {
                Some(fitting) => fitting.iter().for_each(|&group| groups[group].extend(&members)),
                None => groups.push(members),
            }
        }
    }
    groups.sort_by_cached_key(|members| (members.iter().min().copied(), members[0]));
    let describe = |(index, members): (usize, Vec<usize>)| (group(experiment, index, &rows[members[0]]), members);
    Ok(groups.into_iter().enumerate().map(describe).collect())
}

fn key(experiment: &Experiment, row: &Row) -> Key {
    let axes = experiment.group_axes.iter().map(|axis| row.point.axes.get(axis).map(Value::to_string));
    axes.chain([row.card.as_ref().map(|card| card.uuid.clone()), gpu_timer(row)]).collect()
}

fn gpu_timer(row: &Row) -> Option<String> {
    row.point.timing.as_ref().filter(|_| !row.point.on_cpu).map(|timing| timing.timer.clone())
}

fn equal_keys(keys: &[Key]) -> PolarsResult<Vec<Vec<usize>>> {
    let column =
        |part: usize| Column::new(part.to_string().into(), keys.iter().map(|key| key[part].as_deref()).collect_vec());
    let frame = DataFrame::new(keys.len(), (0..keys[0].len()).map(column).collect())?;
    let classes = frame.group_by_stable(frame.get_column_names_owned())?.into_groups();
    let members = |class: GroupsIndicator| match class {
        GroupsIndicator::Idx((_, indices)) => indices.iter().map(|&index| index as usize).collect(),
        GroupsIndicator::Slice([first, count]) => (first as usize..(first + count) as usize).collect(),
    };
    Ok(classes.iter().map(members).collect())
}

fn group(experiment: &Experiment, index: usize, founder: &Row) -> Group {
    let used = experiment.group_axes.iter().filter(|axis| founder.point.axes.contains_key(*axis));
    let axes = used.filter_map(|axis| Some((axis.clone(), founder.cell(axis)?))).collect();
    Group { index, axes, card: founder.card.clone(), timer: gpu_timer(founder), ..Group::default() }
}
