//! The supervisor: it owns the journal, and drives a worker process for each card through a plan.

mod folder;
mod lane;
mod process;
pub mod protocol;
mod replay;
mod resume;
mod sanitize;
mod supervisor;
mod survey;
mod sweep;
mod target;
pub mod worker;

use std::ffi::OsString;
use std::path::PathBuf;

pub use process::DEVICE_VARIABLE;
pub use replay::Replay;
pub use survey::{Surveyed, survey};
pub use sweep::Progress;

use crate::builtin::CacheError;
use crate::journal::{self, Journal, Record, Shard, Writer};
use crate::plan::Case;
use crate::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Options {
    /// Default: a new folder under `reports/`, or with `resume` the latest.
    pub out: Option<PathBuf>,
    pub resume: bool,
    pub save_outputs: bool,
    pub require_gpu: bool,
    pub devices: Devices,
    pub shard: Option<Shard>,
    /// The program and the arguments that start a worker: `warpsweep worker`, or whatever calls `worker::serve`.
    pub worker: Vec<OsString>,
}

/// Counted among the cards that `CUDA_VISIBLE_DEVICES` leaves visible.
#[derive(Clone, Debug)]
pub enum Devices {
    All,
    /// Not empty.
    Listed(Vec<usize>),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Spec(#[from] crate::spec::Error),
    #[error(transparent)]
    Journal(#[from] journal::Error),
    #[error(transparent)]
    Cache(#[from] CacheError),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("cannot resume this run: {0}")]
    Resume(String),
    #[error("there is no device {ordinal}: {visible} card(s) are visible, counted from 0")]
    NoSuchDevice { ordinal: usize, visible: usize },
    #[error("the worker stopped the run, which --resume can finish: {0}")]
    Worker(String),
    #[error("{0}")]
    Tool(String),
}

/// A sweep whose points have all been measured. It holds its folder's lock.
pub struct Run {
    pub folder: PathBuf,
    pub journal: Journal,
    writer: Writer,
    lanes: Vec<lane::Lane>,
    worker: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    AsExpected,
    Surprised,
    NothingMeasured,
}

impl Run {
    pub fn append(&mut self, record: Record) -> Result<(), Error> {
        self.writer.append(&record)?;
        self.journal.apply(record);
        Ok(())
    }

    /// What was run for one of the journal's points.
    pub fn case(&self, point: &journal::Point) -> &Case {
        let lane = self.lanes.iter().find(|lane| lane.card.as_ref().map(|card| &card.uuid) == point.card.as_ref());
        lane.unwrap_or(&self.lanes[0]).target.plan.case(point.order)
    }

    pub fn status(&self) -> Status {
        let points = || self.journal.points.values();
        let never_ran = |point: &journal::Point| {
            point.timing.is_none() && matches!(point.verdict, Verdict::Skipped | Verdict::DeadCode)
        };
        if points().any(|point| point.surprise) {
            Status::Surprised
        } else if points().len() > 0 && points().all(never_ran) {
            Status::NothingMeasured
        } else {
            Status::AsExpected
        }
    }
}
