//! Sees a batch through, however often its worker faults, hangs or dies.

use std::collections::HashSet;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use super::Error;
use super::process::{Process, Silence};
use super::protocol::{Batch, Doing, Fault, Pass, Reply, Request, Step, Task};
use crate::device::Kernels;
use crate::journal::{Card, Timing};
use crate::judge::{Evidence, Failure};

/// For starting the driver, and between steps.
const PATIENCE: Duration = Duration::from_secs(300);
/// On top of what a step is allowed, for a busy host.
const SLACK_S: f64 = 1.0;
/// How many times slower a launch may be under a profiler.
const PROFILED: f64 = 100.0;

pub struct Supervisor {
    command: Vec<OsString>,
    pub device: Option<usize>,
    /// Empty for a worker with no card.
    pub kernels: Kernels,
    process: Option<Process>,
}

enum Ending {
    Fault(Fault, String),
    Silence(Silence),
}

impl Supervisor {
    pub fn new(command: &[OsString], device: Option<usize>) -> Self {
        Self { command: command.to_vec(), device, kernels: Kernels::new(), process: None }
    }

    pub fn spawn(&mut self) -> Result<(), Error> {
        self.process = None;
        let spawned = Process::spawn(&self.command, self.device);
        self.process = Some(spawned.map_err(|error| Error::Worker(format!("it cannot be started: {error}")))?);
        Ok(())
    }

    /// The cards that a worker that was just spawned can see.
    pub fn hello(&mut self) -> Result<Vec<Card>, String> {
        match self.exchange(None)? {
            Reply::Hello(cards) => cards,
            other => Err(format!("the worker began with {other:?}")),
        }
    }

    pub fn start(&mut self, measure_limits: bool) -> Result<Card, String> {
        match self.exchange(Some(&Request::Start { kernels: self.kernels.clone(), measure_limits }))? {
            Reply::Ready(card) => card,
            other => Err(format!("the worker answered {other:?}")),
        }
    }

    fn exchange(&mut self, request: Option<&Request>) -> Result<Reply, String> {
        let process = self.process.as_mut().expect("it has been spawned");
        request.inspect(|request| process.send(request));
        process.receive(PATIENCE).map_err(|silence| match silence {
            Silence::TimedOut => "the driver did not answer".to_owned(),
            Silence::Died(how) => format!("the worker ended as it started ({how})"),
        })
    }

    fn running(&mut self) -> Result<&mut Process, Error> {
        if self.process.is_none() {
            self.spawn()?;
            self.hello().map_err(Error::Worker)?;
            self.device.map(|_| self.start(false)).transpose().map_err(Error::Worker)?;
        }
        Ok(self.process.as_mut().expect("it has been spawned"))
    }

    pub fn hang_up(&self) {
        self.process.iter().for_each(Process::hang_up);
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    /// Calls `done` for each row, with its task.
    pub fn run(
        &mut self,
        mut batch: Batch,
        mut done: impl FnMut(usize, &Task, Evidence) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for row in 0..batch.tasks.len() {
            let Task { case, standard, evidence, .. } = &batch.tasks[row];
            if case.measure.warmup == 0 && case.cpu.is_none() && standard.is_some() && evidence.is_none() {
                batch.tasks[row].first_launches = self.first_launches(&batch, row)?;
            }
        }
        let mut forgiven = HashSet::new();
        let mut finish = |row: usize, task: &mut Task, evidence: Evidence| {
            task.evidence = Some(Evidence { timing: None, ..evidence.clone() });
            task.standard.take().map_or(Ok(()), |_| done(row, task, evidence))
        };
        loop {
            for (row, task) in batch.tasks.iter_mut().enumerate() {
                task.evidence
                    .clone()
                    .filter(|known| known.failure.is_some())
                    .map_or(Ok(()), |failed| finish(row, task, failed))?;
            }
            if batch.tasks.iter().all(|task| task.standard.is_none()) {
                return Ok(());
            }
            let (doing, ending) = self.attend(&Request::Run(batch.clone()), |reply| match reply {
                Reply::Verified(task, evidence) => {
                    batch.tasks[task].evidence = Some(evidence);
                    Ok(())
                }
                Reply::Done(row, evidence) => finish(row, &mut batch.tasks[row], evidence),
                other => Err(Error::Worker(format!("it answered {other:?}"))),
            })?;
            // A worker may be killed from outside, so each task is forgiven one death.
            let blamed = doing.as_ref().map(|doing| doing.task);
            match (doing, ending) {
                (_, None) => return Ok(()),
                (_, Some(Ending::Silence(Silence::Died(_)))) if forgiven.insert(blamed) => {}
                (Some(doing), Some(ending)) => blame(&mut batch.tasks[doing.task], doing, ending),
                (None, _) => return Err(Error::Worker("it keeps ending before it runs anything".to_owned())),
            }
        }
    }

    /// Follows one request to its end, or to the worker's. Gives the last step that was announced.
    fn attend(
        &mut self,
        request: &Request,
        mut heard: impl FnMut(Reply) -> Result<(), Error>,
    ) -> Result<(Option<Doing>, Option<Ending>), Error> {
        let scale = if super::worker::is_profiled() { PROFILED } else { 1.0 };
        let (process, mut doing, mut patience) = (self.running()?, None, PATIENCE);
        process.send(request);
        let ending = loop {
            match process.receive(patience) {
                Ok(Reply::End) => return Ok((doing, None)),
                Ok(Reply::Doing(step)) => {
                    (patience, doing) = (Duration::from_secs_f64(step.allow_s * scale + SLACK_S), Some(step))
                }
                Ok(Reply::Broken(problem)) => return Err(Error::Worker(problem)),
                Ok(Reply::Fault(fault, message)) => break Ending::Fault(fault, message),
                Ok(reply) => heard(reply)?,
                Err(silence) => break Ending::Silence(silence),
            }
        };
        self.stop();
        Ok((doing, Some(ending)))
    }

    /// Samples with no warm-up, each in a fresh process. `None` if one fails: verifying the row will say why.
    fn first_launches(&mut self, batch: &Batch, row: usize) -> Result<Option<Timing>, Error> {
        let (measure, start) = (batch.tasks[row].case.measure, Instant::now());
        let request = Request::FirstLaunch(Batch {
            tasks: vec![batch.tasks[row].clone()],
            files: batch.files.clone(),
            ..Batch::default()
        });
        let mut samples = Vec::new();
        loop {
            let mut sampled = None;
            self.stop();
            self.attend(&request, |reply| {
                if let Reply::Sampled(timing) = reply {
                    sampled = Some(timing);
                }
                Ok(())
            })?;
            let Some(timing) = sampled.filter(|timing| !timing.samples_us.is_empty()) else { return Ok(None) };
            samples.extend(&timing.samples_us);
            let spent = start.elapsed().as_secs_f64() >= measure.budget_s;
            if samples.len() >= measure.min_samples && (spent || samples.len() >= measure.max_samples) {
                return Ok(Some(Timing { samples_us: samples, ..timing }));
            }
        }
    }
}

/// Fails the task that was running, or sets it up to be run again in a way that tells more.
fn blame(task: &mut Task, Doing { step, what, .. }: Doing, ending: Ending) {
    let failure = match (ending, step) {
        (Ending::Fault(Fault::Misaligned, _), Step::Verify(Pass::End)) if !task.needs_alignment => {
            return task.needs_alignment = true;
        }
        (Ending::Fault(Fault::BadAddress, _), Step::Verify(pass)) => return task.locate = Some(pass),
        (Ending::Fault(Fault::BadAddress, _), Step::Locate(Some(place))) => {
            Failure::OutOfBounds(format!("{what} reads or writes {place}"))
        }
        (Ending::Fault(Fault::BadAddress, _), Step::Locate(None)) => Failure::OutOfBounds(format!(
            "{what} reads or writes outside shared or local memory, or far from every buffer"
        )),
        (Ending::Fault(Fault::BadAddress, message), _) => {
            Failure::OutOfBounds(format!("{what}, on a later run: {message}"))
        }
        _ if task.locate.is_some() => Failure::OutOfBounds(format!("{what} reads or writes an illegal address")),
        (Ending::Fault(_, message), _) => Failure::Crash(format!("{what}: {message}")),
        (Ending::Silence(Silence::TimedOut), _) => Failure::timeout(&what, task.case.measure.timeout_s),
        (Ending::Silence(Silence::Died(how)), _) => {
            Failure::Crash(format!("the worker died twice while it ran {what} ({how})"))
        }
    };
    task.evidence = Some(failure.into());
}
