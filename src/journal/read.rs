//! A journal's records, folded into what they say now.

use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Card, Error, Experiment, FILE_NAME, FORMAT, Point, Profile, Record, Run, io_error};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Journal {
    /// The first start and each resumption; never empty once read.
    pub runs: Vec<Run>,
    /// By name.
    pub experiments: IndexMap<String, Experiment>,
    /// By uuid.
    pub cards: IndexMap<String, Card>,
    /// By name, in table order.
    pub points: IndexMap<String, Point>,
    /// By point name.
    pub profiles: IndexMap<String, Profile>,
}

impl Journal {
    /// Reads the journal in a run's folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE_NAME);
        let journal = Self::parse(&std::fs::read(&path).map_err(io_error(&path))?, &path)?;
        if journal.runs.is_empty() { Err(Error::Empty(path)) } else { Ok(journal) }
    }

    pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        let lines: Vec<_> = whole_lines(bytes).split_inclusive(|&byte| byte == b'\n').collect();
        let records: Vec<_> = lines.par_iter().map(|line| serde_json::from_slice(line)).collect();
        let mut journal = Self::default();
        for (index, record) in
            records.into_iter().enumerate().filter(|(index, _)| !lines[*index].trim_ascii().is_empty())
        {
            if matches!(record, Ok(Record::Run(_)) | Err(_))
                && let Some(format) = newer_format(lines[index])
            {
                return Err(Error::Newer { path: path.to_owned(), format });
            }
            journal.apply(record.map_err(|source| Error::Damaged {
                path: path.to_owned(),
                line: index + 1,
                source,
            })?);
        }
        journal.points.sort_by_cached_key(|_, point| point.order);
        Ok(journal)
    }

    pub fn apply(&mut self, record: Record) {
        match record {
            Record::Run(run) => self.runs.push(run),
            Record::Experiment(experiment) => drop(self.experiments.insert(experiment.name.clone(), experiment)),
            Record::Card(card) => drop(self.cards.insert(card.uuid.clone(), card)),
            Record::Point(point) => drop(self.points.insert(point.name(), *point)),
            Record::Outdated { points } => {
                for name in points {
                    self.points.swap_remove(&name);
                    self.profiles.swap_remove(&name);
                }
            }
            Record::Profile(profile) => {
                let entry = self.profiles.entry(profile.point.clone()).or_default();
                entry.point = profile.point;
                entry.columns.extend(profile.columns);
            }
        }
    }
}

/// Leaves out a last line that a crash or a full disk cut short.
pub(super) fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)]
}

fn newer_format(line: &[u8]) -> Option<u32> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    serde_json::from_slice::<Versioned>(line).ok().map(|run| run.format).filter(|&format| format > FORMAT)
}
