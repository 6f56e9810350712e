//! The course of a run: start the lanes, open the journal, hand out groups, and write down what comes back.

use std::collections::VecDeque;
use std::num::NonZero;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

use itertools::Itertools;

use super::lane::Lane;
use super::resume::{self, Job};
use super::target::Target;
use super::{Error, Options, Run, folder};
use crate::compile::Compiler;
use crate::journal::{self, Point, Record, Writer};
use crate::plan::Plan;

/// Compilers recurse deeply.
const STACK_BYTES: usize = 64 << 20;
/// Rows that may wait to be written before their lane does.
const BACKLOG: usize = 64;

pub enum Progress<'a> {
    Started { folder: &'a Path, points: usize, done: usize },
    Measured(&'a Point),
}

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

pub(super) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).expect("a thread can be started")
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Run {
    /// Measures every point of the plan, or of its shard, that the folder's journal does not hold yet.
    pub fn new(plan: Plan, options: &Options, progress: &mut dyn FnMut(Progress)) -> Result<Self, Error> {
        let plan = Arc::new(plan);
        let in_shard =
            |(index, _): &(usize, &Range<usize>)| options.shard.is_none_or(|shard| index % shard.count == shard.index);
        let groups = plan.groups.iter().enumerate().filter(in_shard).map(|(_, group)| group.clone()).collect_vec();
        let rows = groups.iter().cloned().flatten().collect_vec();
        let lanes = Lane::all(&plan, &rows, options)?;
        let targets = lanes.iter().map(|lane| lane.target.clone()).unique_by(Arc::as_ptr).collect_vec();

        thread::scope(|scope| {
            // Two cores are left to the worker and its supervisor, where there are enough.
            for _ in 0..cores().saturating_sub(2).max(2) {
                spawn(scope, || targets.iter().for_each(|target| target.compile_ahead()));
            }
            let run = Self::open(start(lanes, &plan, options)?, &plan, options).and_then(|mut run| {
                let (jobs, fingerprints) = run.catch_up(&plan, &groups, options)?;
                progress(Progress::Started { folder: &run.folder, points: rows.len(), done: run.journal.points.len() });
                run.measure(jobs, &fingerprints, options, progress).map(|()| run)
            });
            targets.iter().for_each(|target| target.stop_compiling());
            run
        })
    }

    fn open(lanes: Vec<Lane>, plan: &Plan, options: &Options) -> Result<Self, Error> {
        let folder = match &options.out {
            Some(folder) => folder.clone(),
            None if options.resume => folder::latest(&plan.sweep.stem)?,
            None => folder::fresh(&plan.sweep.stem)?,
        };
        let (writer, journal) =
            if options.resume { Writer::resume(&folder)? } else { (Writer::create(&folder)?, Default::default()) };
        Ok(Self { folder, journal, writer, lanes, worker: options.worker.clone() })
    }

    /// Writes the run's head, and gives what is left to do with each lane's fingerprints.
    fn catch_up(
        &mut self,
        plan: &Arc<Plan>,
        groups: &[Range<usize>],
        options: &Options,
    ) -> Result<(Vec<Job>, Vec<Vec<String>>), Error> {
        let digests = plan.digests();
        let fingerprints = |lane: &Lane| {
            let card = lane.card.as_ref().map(|card| (&card.name, &card.driver));
            let machine = crate::digest(&(
                card,
                Compiler::identity(),
                env!("CARGO_PKG_VERSION"),
                card.is_none() && options.require_gpu,
            ));
            let digests =
                if Arc::ptr_eq(&lane.target.plan, plan) { digests.clone() } else { lane.target.plan.digests() };
            digests.iter().map(|digest| crate::digest(&(digest, &machine))).collect_vec()
        };
        let fingerprints = self.lanes.iter().map(fingerprints).collect_vec();
        let lanes =
            self.lanes.iter().zip(&fingerprints).map(|(lane, prints)| (lane.card.as_ref(), &prints[..])).collect_vec();
        let (jobs, corrections) = resume::remaining(&self.journal, plan, groups, &lanes)?;

        let head = journal::Run {
            format: journal::FORMAT,
            title: plan.sweep.title.clone(),
            sweep: crate::digest(&digests),
            shard: options.shard,
            points: groups.iter().map(Range::len).sum(),
            command: ["warpsweep".into()]
                .into_iter()
                .chain(std::env::args_os().skip(1).map(|word| word.display().to_string()))
                .collect(),
            started: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            commit: option_env!("WARPSWEEP_COMMIT").map(str::to_owned),
            cpu: cpu_name().unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
            cpu_threads: rayon::current_num_threads(),
            no_gpu: self.lanes[0].target.no_gpu.clone(),
        };
        let experiments = self.lanes[0].target.plan.experiments.iter().cloned().map(Record::Experiment);
        let cards = self.lanes.iter().filter_map(|lane| lane.card.clone()).map(Record::Card);
        let records = [Record::Run(head)].into_iter().chain(experiments).chain(cards).chain(corrections).collect_vec();
        records.into_iter().try_for_each(|record| self.append(record))?;
        Ok((jobs, fingerprints))
    }

    fn measure(
        &mut self,
        jobs: Vec<Job>,
        fingerprints: &[Vec<String>],
        options: &Options,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(), Error> {
        let outputs = options.save_outputs.then(|| self.folder.join("outputs"));
        if let Some(path) = outputs.clone() {
            std::fs::create_dir_all(&path).map_err(|source| Error::Io { path, source })?;
        }
        let (jobs, host, mut lanes) =
            (Mutex::new(VecDeque::from(jobs)), Mutex::new(()), std::mem::take(&mut self.lanes));
        let judges =
            lanes.iter().map(|lane| (lane.target.clone(), lane.card.clone())).collect::<Vec<(Arc<Target>, _)>>();
        let next_job = |lane: usize| {
            let mut jobs = jobs.lock().unwrap();
            jobs.iter().position(|job| job.lane.is_none_or(|pinned| pinned == lane)).and_then(|at| jobs.remove(at))
        };
        let outcome = thread::scope(|scope| {
            let (sender, results) = mpsc::sync_channel(BACKLOG);
            let (outputs, host, next_job) = (outputs.as_deref(), &host, &next_job);
            let mut threads = Vec::new();
            for (index, lane) in lanes.iter_mut().enumerate() {
                let sender = sender.clone();
                threads.push(spawn(scope, move || {
                    let done = |row, task: &super::protocol::Task, evidence| {
                        sender
                            .send((index, row, task.program.clone(), evidence))
                            .map_err(|_| Error::Worker("the journal failed".to_owned()))
                    };
                    let outcome = std::iter::from_fn(|| next_job(index))
                        .try_for_each(|job| lane.run(&job.rows, outputs, host, &done));
                    lane.supervisor.hang_up();
                    outcome
                }));
            }
            drop(sender);
            let written = results.into_iter().try_for_each(|(lane, row, program, evidence)| {
                let (target, card) = &judges[lane];
                let point = target.point(row, &program, &evidence, card.as_ref(), options.require_gpu);
                progress(Progress::Measured(&point));
                self.append(Record::Point(Box::new(Point { fingerprint: fingerprints[lane][row].clone(), ..point })))
            });
            threads.into_iter().map(join).fold(written, Result::and)
        });
        self.lanes = lanes;
        self.journal.points.sort_by_cached_key(|_, point| point.order);
        outcome
    }
}

/// A lone card that cannot be used is as good as none. With several, the user must know.
fn start(mut lanes: Vec<Lane>, plan: &Arc<Plan>, options: &Options) -> Result<Vec<Lane>, Error> {
    let started = thread::scope(|scope| {
        let threads = lanes.iter_mut().map(|lane| spawn(scope, || lane.start())).collect_vec();
        threads.into_iter().map(join).fold(Ok(()), Result::and)
    });
    match started {
        Ok(()) => Ok(lanes),
        Err(reason) if lanes.len() == 1 => Ok(vec![Lane::without_card(plan, &[], options, reason)?]),
        Err(reason) => {
            lanes.iter().for_each(|lane| lane.target.stop_compiling());
            Err(Error::Worker(reason))
        }
    }
}

fn cpu_name() -> Option<String> {
    let table = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    table.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned()))
}
