//! Launches a finished run's points again, in a worker that a profiler or a sanitizer wraps.

use std::ffi::OsString;
use std::process::{Output, Stdio};

use itertools::Itertools;

use super::protocol::{self, Script};
use super::{Error, Run, process};
use crate::journal::Point;

/// Timed GPU points of one card.
#[derive(Clone)]
pub struct Replay {
    lane: usize,
    pub points: Vec<Point>,
}

impl Replay {
    pub fn halves(mut self) -> [Self; 2] {
        let second = Self { lane: self.lane, points: self.points.split_off(self.points.len() / 2) };
        [self, second]
    }
}

impl Run {
    /// One for each card that has timed points that are `wanted`.
    pub fn replays(&mut self, wanted: impl Fn(&Point) -> bool) -> Vec<Replay> {
        self.lanes.iter_mut().for_each(|lane| lane.supervisor.stop());
        // A resumed run may hold points of a card of the same model that is not here.
        let model = |point: &Point| Some(&self.journal.cards.get(point.card.as_ref()?)?.name);
        let lane_of = |point: &Point| {
            let cards = || self.lanes.iter().map(|lane| lane.card.as_ref());
            let own = cards().position(|card| card.map(|card| &card.uuid) == point.card.as_ref());
            own.or_else(|| cards().position(|card| card.map(|card| &card.name) == model(point)))
        };
        let points =
            self.journal.points.values().filter(|point| !point.on_cpu && point.timing.is_some() && wanted(point));
        let by_lane = points.filter_map(|point| Some((lane_of(point)?, point.clone()))).into_group_map();
        by_lane.into_iter().map(|(lane, points)| Replay { lane, points }).sorted_by_key(|replay| replay.lane).collect()
    }

    /// Runs `tool`, which is a program and its arguments, on a worker. `counts` gives each point's warm-ups and samples.
    pub fn replay(
        &self,
        replay: &Replay,
        tool: &[OsString],
        counts: impl Fn(&Point) -> (usize, usize),
    ) -> Result<Output, Error> {
        let lane = &self.lanes[replay.lane];
        let batch = lane.target.batch(&replay.points.iter().map(|point| point.order).collect_vec(), None);
        let script = Script {
            kernels: lane.supervisor.kernels.clone(),
            batch,
            counts: replay.points.iter().map(counts).collect(),
        };
        let run = || {
            let file = tempfile::NamedTempFile::new()?;
            protocol::send(&file, &script)?;
            let words = [tool, &self.worker, &[file.path().into()]].concat();
            process::command(&words, lane.supervisor.device).stdin(Stdio::null()).output()
        };
        run().map_err(|source| Error::Io { path: tool[0].clone().into(), source })
    }
}
