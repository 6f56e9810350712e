//! Times a batch's rows in turns, so that drift in the card's clocks hits all alike.

use std::time::Instant;

use super::Rig;
use super::bench::{Bench, Result};
use super::host::HostInputs;
use crate::array::Poison;
use crate::device::{Burst, Phase};
use crate::journal::Timing;
use crate::plan::{Cache, Case, Measure};
use crate::run::protocol::{Reply, Step};
use crate::stats::{StoppingRule, Summary};

/// A run this long needs no warm-up beyond its verification, and no gate.
const LONG_S: f64 = 0.02;
/// About how long one turn lasts.
const TURN_S: f64 = 0.002;
/// Fewer than the driver queues before a launch blocks, which behind a gate it must not.
const MOST_QUEUED: usize = 200;
/// The step of the host's clock.
const HOST_TICK_US: f64 = 0.03;

struct Runner {
    row: usize,
    timing: Timing,
    spent_s: f64,
    host_inputs: Option<HostInputs>,
}

impl Bench<'_> {
    pub fn measure(&mut self, rows: &[usize]) -> Result {
        let mut runners = Vec::new();
        for &row in rows {
            match self.batch.tasks[row].first_launches.clone() {
                Some(timing) => self.evidence_mut(row).timing = Some(timing),
                None => runners.push(Runner { row, timing: Timing::default(), spent_s: 0.0, host_inputs: None }),
            }
        }
        for round in 0.. {
            runners.retain(|runner| self.evidence_mut(runner.row).failure.is_none());
            let mut due = self.unfinished(&runners);
            if due.is_empty() {
                break;
            }
            // No point always follows the same one.
            if round % 2 == 1 {
                due.reverse();
            }
            for index in due {
                let (runner, start) = (&mut runners[index], Instant::now());
                self.attempt(runner.row, |bench| bench.take_turn(runner))?;
                runner.spent_s += start.elapsed().as_secs_f64();
            }
        }
        runners.into_iter().for_each(|runner| self.evidence_mut(runner.row).timing = Some(runner.timing));
        Ok(())
    }

    fn unfinished(&self, runners: &[Runner]) -> Vec<usize> {
        let summaries: Vec<_> =
            runners.iter().map(|runner| Summary::of(&runner.timing.samples_us, runner.timing.tick_us)).collect();
        let is_due = |&index: &usize| {
            let measure @ Measure { precision, budget_s, min_samples, max_samples, .. } =
                self.case(runners[index].row).measure;
            let rivals =
                (0..runners.len()).filter(|&other| other != index && self.case(runners[other].row).measure == measure);
            let medians = rivals.filter_map(|rival| Some(summaries[rival]?.median));
            let rule = StoppingRule { precision, budget_s, min_samples, max_samples };
            summaries[index].is_none_or(|summary| !rule.is_met(&summary, runners[index].spent_s, medians))
        };
        (0..runners.len()).filter(is_due).collect()
    }

    fn take_turn(&mut self, runner: &mut Runner) -> Result {
        let (row, case, seconds) = (runner.row, self.case(runner.row), self.evidence_mut(runner.row).seconds);
        let taken = runner.timing.samples_us.len();
        let count =
            ((TURN_S / seconds) as usize).min((taken / 2).clamp(5, 25)).clamp(1, case.measure.max_samples - taken);
        if case.cpu.is_some() {
            return self.take_host_turn(runner, count, seconds);
        }
        let timing = self.timing(case, case.measure.warmup.max(1));
        if runner.timing.timer != timing.timer {
            runner.timing = timing;
        }
        let warmups = match (taken, case.measure.cache) {
            _ if seconds > LONG_S => 0,
            (0, _) => runner.timing.warmup as usize,
            (_, cache) => usize::from(cache == Cache::Warm),
        };
        let burst = Burst { count, gated: seconds <= LONG_S, ..Self::burst(case) };
        runner.timing.samples_us.extend(self.sample(row, None, warmups, burst)?);
        let (clock, throttling) = self.rig().health.read();
        if throttling.is_some() || runner.timing.throttling.is_none() {
            (runner.timing.sm_clock_mhz, runner.timing.throttling) = (clock, throttling);
        }
        Ok(())
    }

    fn take_host_turn(&mut self, runner: &mut Runner, count: usize, verified_s: f64) -> Result {
        let Some(inputs) = &runner.host_inputs else {
            runner.host_inputs = Some(self.host_inputs(runner.row, self.case(runner.row).seed)?);
            // A long run gains nothing from a warm-up, so the verified one counts.
            let samples_us = Vec::from_iter((verified_s > LONG_S).then_some(verified_s * 1e6));
            let (timer, cache) = ("cpu".to_owned(), Cache::Warm.to_string());
            runner.timing = Timing { timer, tick_us: HOST_TICK_US, cache, warmup: 1, samples_us, ..Timing::default() };
            runner.spent_s += verified_s;
            return Ok(());
        };
        for _ in 0..count {
            runner.timing.samples_us.push(self.run_on_host(runner.row, inputs, Some(Phase::Measure))?.1);
        }
        Ok(())
    }

    fn timing(&self, case: &Case, warmup: u32) -> Timing {
        let stopwatch = &self.rig().stopwatch;
        let (timer, cache) = (stopwatch.serving(case.measure.timer).to_string(), case.measure.cache.to_string());
        Timing { timer, tick_us: stopwatch.tick_us, cache, warmup, ..Timing::default() }
    }

    pub fn burst(case: &Case) -> Burst {
        Burst {
            count: 1,
            timer: Some(case.measure.timer),
            cache: case.measure.cache,
            gated: true,
            phase: Phase::Measure,
        }
    }

    /// Samples a task on ordinary buffers, after `warmups` untimed runs that are never gated.
    fn sample(&mut self, task: usize, poison: Option<Poison>, warmups: usize, burst: Burst) -> Result<Vec<f64>> {
        let (case, Rig { gpu, harness, stopwatch, .. }) = (self.case(task), self.rig());
        self.announce_preparing(task);
        let (code, placed) = (self.load(task, false)?, self.place_in_slots(task, case.seed)?);
        self.stage(task, &code, &placed, poison)?;
        let pipeline = self.pipeline(task, &code, &placed)?;
        let most = (MOST_QUEUED / (case.launches.len() + pipeline.restores.len() + 3)).max(1);
        let warmup = Burst { count: warmups, timer: None, cache: Cache::Warm, gated: false, phase: Phase::Warmup };
        let mut samples = Vec::new();
        for whole in [warmup, burst] {
            for done in (0..whole.count).step_by(most) {
                let part = Burst { count: most.min(whole.count - done), ..whole };
                self.announce_runs(task, part.count);
                samples.extend(stopwatch.take(gpu, harness, &pipeline, part)?);
            }
        }
        Ok(samples)
    }

    /// Allows for one run that takes as long as it may, among others that take as long as they have.
    pub fn announce_runs(&self, task: usize, count: usize) {
        let case = self.case(task);
        let known_s = self.evidence[task].as_ref().map_or(0.0, |evidence| evidence.seconds);
        let allow_s = case.measure.timeout_s * case.launches.len() as f64 + 2.0 * known_s * (count - 1) as f64;
        self.announce(task, Step::Repeat, &case.variant, allow_s);
    }

    pub fn first_launch(mut self) -> Result {
        let case = self.case(0);
        self.check_room(0)?;
        let samples_us = self.sample(0, Some(Poison::Large), 0, Burst { gated: false, ..Self::burst(case) })?;
        self.send(Reply::Sampled(Timing { samples_us, ..self.timing(case, 0) }));
        Ok(())
    }

    pub fn replay(mut self, task: usize, warmups: usize, count: usize) -> Result {
        let burst = Burst { count, timer: None, gated: warmups > 0, ..Self::burst(self.case(task)) };
        self.sample(task, Some(Poison::Large), warmups, burst).map(drop)
    }
}
