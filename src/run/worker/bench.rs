//! The course of one batch: verify each row, time them in turns, and check each again.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;

use super::Rig;
use super::stage::Filled;
use super::truth::Truth;
use crate::array::Array;
use crate::device::{self, Memory};
use crate::judge::{self, Evidence, Failure};
use crate::plan::{Case, DataFile};
use crate::run::protocol::{Batch, Doing, Reply, Step};

/// For making data on the host, which no workload setting bounds.
const PREPARE_S: f64 = 900.0;

/// Data files, which are read once.
pub type Loaded = RefCell<HashMap<DataFile, Rc<Array>>>;

#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("{}", .0.verdict().1)]
    Point(Failure),
    #[error(transparent)]
    Device(#[from] device::Error),
    #[error("{0}")]
    Broken(String),
}

pub type Result<T = ()> = std::result::Result<T, Stop>;

pub struct Bench<'a> {
    pub rig: Option<&'a Rig>,
    pub batch: &'a Batch,
    pub loaded: &'a Loaded,
    reply: &'a dyn Fn(Reply),
    /// Of each task that has been verified.
    pub evidence: Vec<Option<Evidence>>,
    /// The last that was worked out, with its standard and its seed.
    pub truth: Option<((usize, u64), Rc<Truth>)>,
    pub filled: Filled,
    /// Ordinary memory for each buffer's name. Rivals share it, so that no address favours one.
    pub slots: HashMap<String, Memory>,
}

impl<'a> Bench<'a> {
    pub fn new(rig: Option<&'a Rig>, batch: &'a Batch, loaded: &'a Loaded, reply: &'a dyn Fn(Reply)) -> Self {
        let evidence = batch.tasks.iter().map(|task| task.evidence.clone()).collect();
        Self { rig, batch, loaded, reply, evidence, truth: None, filled: Filled::default(), slots: HashMap::new() }
    }

    pub fn run(mut self) -> Result {
        let rows = self.batch.tasks.iter().enumerate().filter_map(|(row, task)| Some((row, task.standard?)));
        let rows = rows.sorted_by_key(|&(_, standard)| standard).collect_vec();
        let mut sound = Vec::new();
        for &(row, standard) in &rows {
            if self.evidence[row].is_none() {
                self.attempt(row, |bench| bench.verify_row(row, standard))?;
            }
            sound.extend((!self.finish_if_failed(row)).then_some((row, standard)));
        }
        self.measure(&sound.iter().map(|&(row, _)| row).collect_vec())?;
        for (row, standard) in sound {
            if self.evidence_mut(row).failure.is_none() && self.case(row).cpu.is_none() {
                self.attempt(row, |bench| bench.recheck(row, standard))?;
            }
            self.finish(row);
        }
        Ok(())
    }

    fn verify_row(&mut self, row: usize, standard: usize) -> Result {
        self.check_room(row)?;
        let truth = self.truth(standard, self.case(row).seed)?;
        // Working out the truth may have verified this very point.
        if self.evidence[row].is_none() {
            let (evidence, _) = self.verify(row, &truth)?;
            self.record(row, evidence);
        }
        Ok(())
    }

    pub fn check_room(&self, task: usize) -> Result {
        let case = self.case(task);
        let (memory, needed, free) = match &case.cpu {
            Some(_) => (
                "host",
                case.bytes(|_| true).saturating_add(case.bytes(|one| one.role.is_output())),
                super::host::free_bytes(),
            ),
            None => ("card", case.card_bytes(), self.rig().free_bytes),
        };
        if needed <= free {
            return Ok(());
        }
        let [own, needed, free] = [case.bytes(|_| true), needed, free].map(judge::size);
        let sizes = format!("its {own} of buffers need {needed} to check and time, and {free} is free");
        Err(Stop::Point(Failure::Skipped(format!("does not fit in {memory} memory: {sizes}"))))
    }

    /// Makes a failure that the context survives the task's own. Any other ends the batch.
    pub fn attempt<T>(&mut self, task: usize, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let failure = match work(self) {
            Ok(value) => return Ok(Some(value)),
            Err(Stop::Point(failure)) => failure,
            Err(Stop::Device(error)) => {
                self.rig().gpu.finish()?;
                self.slots.clear();
                self.rig().pool.clear();
                let needed = judge::size(self.case(task).card_bytes());
                match error.is_out_of_memory() {
                    true => Failure::Skipped(format!("does not fit in card memory: {needed} was not free")),
                    false => Failure::Launch(error.to_string()),
                }
            }
            Err(broken) => return Err(broken),
        };
        self.record(task, failure.into());
        Ok(None)
    }

    pub fn record(&mut self, task: usize, evidence: Evidence) {
        (self.reply)(Reply::Verified(task, evidence.clone()));
        self.evidence[task] = Some(evidence);
    }

    fn finish_if_failed(&mut self, row: usize) -> bool {
        let failed = self.evidence_mut(row).failure.is_some();
        if failed {
            self.finish(row);
        }
        failed
    }

    fn finish(&mut self, row: usize) {
        let evidence = self.evidence_mut(row).clone();
        (self.reply)(Reply::Done(row, evidence));
    }

    pub fn send(&self, reply: Reply) {
        (self.reply)(reply);
    }

    pub fn announce(&self, task: usize, step: Step, what: &str, allow_s: f64) {
        self.send(Reply::Doing(Doing { task, step, what: format!("`{what}`"), allow_s }));
    }

    pub fn announce_preparing(&self, task: usize) {
        self.announce(task, Step::Prepare, &self.case(task).variant, PREPARE_S);
    }

    pub fn case(&self, task: usize) -> &'a Case {
        &self.batch.tasks[task].case
    }

    pub fn evidence_mut(&mut self, task: usize) -> &mut Evidence {
        self.evidence[task].as_mut().expect("the task has been verified")
    }

    pub fn rig(&self) -> &'a Rig {
        self.rig.expect("GPU points go only to a worker with a card")
    }
}
