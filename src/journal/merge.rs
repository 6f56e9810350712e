//! Joining the shards of one sweep into the journal that an unsharded run would have written.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Journal, Record, Run, Shard};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("there is nothing to merge")]
    Nothing,
    #[error("{} is a whole run, not a shard: it was not run with --shard", .0.display())]
    NotAShard(PathBuf),
    #[error(
        "{} and {} are shards of different sweeps: their files, inputs or options differ",
        .0.display(), .1.display()
    )]
    DifferentSweeps(PathBuf, PathBuf),
    #[error("{} is one of {} shards, and {} one of {}", .0.display(), .1, .2.display(), .3)]
    DifferentCounts(PathBuf, usize, PathBuf, usize),
    #[error("these are not the sweep's {count} shards, each once and complete:\n  {}", faults.join("\n  "))]
    Incomplete { count: usize, faults: Vec<String> },
}

struct Part<'a> {
    folder: &'a Path,
    journal: &'a Journal,
    /// The latest, since a resumed run may have been changed.
    run: &'a Run,
    shard: Shard,
}

/// The records of the whole sweep, from each shard's folder and journal.
pub fn merge(shards: &[(PathBuf, Journal)]) -> Result<Vec<Record>, MergeError> {
    let parts = shards.iter().map(|(folder, journal)| {
        let latest = journal.runs.last().and_then(|run| Some(Part { folder, journal, run, shard: run.shard? }));
        latest.ok_or_else(|| MergeError::NotAShard(folder.clone()))
    });
    let mut parts: Vec<_> = parts.try_collect()?;
    parts.sort_by_key(|part| part.shard.index);
    check(&parts)?;

    let journals = || parts.iter().map(|part| part.journal);
    // A point that belongs to the groups of several shards is in each.
    let points = journals().flat_map(|journal| &journal.points).unique_by(|(name, _)| *name).map(|(_, point)| point);
    let points = points.sorted_by_key(|point| point.order).collect_vec();
    let runs = parts.iter().map(|part| Run { shard: None, points: points.len(), ..part.run.clone() });
    let experiments = journals().flat_map(|journal| journal.experiments.values()).unique_by(|it| &it.name);
    let first_row = |name: &str| points.iter().position(|point| point.experiment == name);
    let cards = journals().flat_map(|journal| journal.cards.values()).unique_by(|card| &card.uuid);
    Ok((runs.map(Record::Run))
        .chain(experiments.sorted_by_key(|it| first_row(&it.name)).cloned().map(Record::Experiment))
        .chain(cards.cloned().map(Record::Card))
        .chain(points.iter().map(|&point| Record::Point(Box::new(point.clone()))))
        .chain(journals().flat_map(|journal| journal.profiles.values()).cloned().map(Record::Profile))
        .collect())
}

fn check(parts: &[Part]) -> Result<(), MergeError> {
    let first = parts.first().ok_or(MergeError::Nothing)?;
    let count = first.shard.count;
    for part in parts {
        if part.run.sweep != first.run.sweep {
            return Err(MergeError::DifferentSweeps(first.folder.into(), part.folder.into()));
        }
        if part.shard.count != count {
            return Err(MergeError::DifferentCounts(first.folder.into(), count, part.folder.into(), part.shard.count));
        }
    }
    let by_index = parts.iter().into_group_map_by(|part| part.shard.index);
    let fault = |index| match by_index.get(&index).map(Vec::as_slice) {
        None => Some(format!("shard {index}/{count} is missing")),
        Some([part]) => (part.journal.points.len() < part.run.points).then(|| {
            let (folder, done, all) = (part.folder.display(), part.journal.points.len(), part.run.points);
            format!("shard {index}/{count} has {done} of its {all} points: finish {folder} with --resume")
        }),
        Some(copies) => {
            let folders = copies.iter().map(|part| part.folder.display()).join(" and ");
            Some(format!("shard {index}/{count} is doubled: {folders}"))
        }
    };
    let faults = (0..count).filter_map(fault).collect_vec();
    if faults.is_empty() { Ok(()) } else { Err(MergeError::Incomplete { count, faults }) }
}
