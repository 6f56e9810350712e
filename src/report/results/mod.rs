//! A journal's points with their groups, ranks and speed-ups: what every table, chart and sentence is made from.

mod grouping;
mod row;
mod select;

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

pub use row::{Group, Row};
pub use select::{bests, distinct, groups, headline, same};

use super::Error;
use super::files::Stems;
use crate::journal::{Card, Experiment, Journal, Point};
use crate::stats::{Summary, ranks};
use crate::value::Axes;

/// One experiment's results.
#[derive(Debug)]
pub struct Study {
    pub experiment: Experiment,
    /// What the names of its files start with.
    pub stem: String,
    /// Group by group, best first. A point that belongs to several groups stands in each.
    pub standings: Vec<Row>,
    /// The axes that have one value throughout.
    pub constants: Arc<Axes>,
    /// Where each point first stands, in the order of the sweep.
    table_order: Vec<usize>,
}

impl Study {
    pub fn all(journal: &Journal) -> Result<Vec<Arc<Self>>, Error> {
        let mut points = journal.points.values().into_group_map_by(|point| point.experiment.as_str());
        if let Some(unknown) = points.keys().filter(|name| !journal.experiments.contains_key(**name)).min() {
            return Err(Error::UnknownExperiment((*unknown).to_owned()));
        }
        let cards = journal.cards.iter().map(|(uuid, card)| (uuid.as_str(), Arc::new(card.clone()))).collect();
        let mut stems = Stems::default();
        let mut studies = Vec::new();
        for experiment in journal.experiments.values() {
            let stem = stems.claim(&experiment.name);
            let Some(mut points) = points.remove(experiment.name.as_str()) else { continue };
            points.sort_by_key(|point| point.order);
            let rows: Vec<Row> = points.par_iter().map(|point| unranked(point, journal, &cards)).collect();
            studies.push(Arc::new(Self::rank(experiment, stem, &rows)?));
        }
        Ok(studies)
    }

    fn rank(experiment: &Experiment, stem: String, rows: &[Row]) -> Result<Self, Error> {
        let mut standings = Vec::with_capacity(rows.len());
        let mut table_order = vec![None; rows.len()];
        let only_value = |axis: &String| {
            let value = rows.iter().filter_map(|row| row.point.axes.get(axis)).all_equal_value().ok()?;
            Some((axis.clone(), value.clone()))
        };
        let constants = Arc::new(experiment.axes.iter().filter_map(only_value).collect::<Axes>());
        for (mut group, mut members) in grouping::split(experiment, rows)? {
            members.sort_by(|&a, &b| rows[a].compare_standing(&rows[b]).then(a.cmp(&b)));
            let ranked = members.iter().map(|&member| &rows[member]).filter(|row| row.is_ranked()).collect_vec();
            let ranks = ranks(&ranked.iter().filter_map(|row| row.summary).collect_vec());
            group.baseline = baseline(experiment, &ranked);
            let group = Arc::new(Group { constants: constants.clone(), ..group });
            for (place, &member) in members.iter().enumerate() {
                table_order[member].get_or_insert(standings.len());
                standings.push(Row { group: group.clone(), rank: ranks.get(place).copied(), ..rows[member].clone() });
            }
        }
        let table_order = table_order.into_iter().flatten().collect();
        Ok(Self { experiment: experiment.clone(), stem, standings, constants, table_order })
    }

    /// Each point once, in the order of the sweep.
    pub fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.table_order.iter().map(|&index| &self.standings[index])
    }

    pub fn title(&self) -> &str {
        if self.experiment.title.is_empty() { &self.experiment.name } else { &self.experiment.title }
    }

    /// The axes that compete within a group, such as a block size.
    pub fn tuning_axes(&self) -> impl Iterator<Item = &str> {
        self.experiment.axes.iter().filter(|axis| !self.experiment.group_axes.contains(axis)).map(String::as_str)
    }
}

fn unranked(point: &Point, journal: &Journal, cards: &HashMap<&str, Arc<Card>>) -> Row {
    let card = point.card.as_deref().filter(|_| !point.on_cpu).and_then(|uuid| cards.get(uuid)).cloned();
    let cpu = journal.runs.last().filter(|_| point.on_cpu).map(|run| run.cpu.clone());
    let timing = point.timing.as_ref().filter(|_| point.verdict.is_timed());
    let profile = (!journal.profiles.is_empty()).then(|| journal.profiles.get(&point.name())).flatten();
    Row {
        point: Arc::new(point.clone()),
        device: cpu.or_else(|| card.as_ref().map(|card| card.name.clone())),
        card,
        summary: timing.and_then(|timing| Summary::of(&timing.samples_us, timing.tick_us)),
        profile: profile.map(|profile| profile.columns.clone()).unwrap_or_default(),
        group: Arc::default(),
        rank: None,
    }
}

/// The baseline variant at its best among `ranked`, which is fastest first.
fn baseline(experiment: &Experiment, ranked: &[&Row]) -> Option<(String, Summary)> {
    let candidates = if experiment.baseline.is_some() { experiment.baseline.as_slice() } else { &experiment.variants };
    let best = candidates.iter().find_map(|name| ranked.iter().find(|row| row.point.variant == *name))?;
    Some((best.point.variant.clone(), best.summary?))
}
