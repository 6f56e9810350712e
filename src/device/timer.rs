//! Takes samples of a pipeline with any of the timers, and marks each launch for Nsight Systems.

use std::cell::RefCell;
use std::time::Instant;

use bytemuck::bytes_of;
use cudarc::driver::{result, sys};

use super::cupti::Cupti;
use super::gate::Gate;
use super::{Gpu, Harness, Memory, Prepared, Result};
use crate::plan::{Cache, Timer};
use crate::spec::Closure;

/// The NVTX range that a launch's own range is nested in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Verify,
    Warmup,
    Measure,
}

/// Runs `work` in an NVTX range.
pub fn marked<T>(name: impl std::fmt::Display, work: impl FnOnce() -> T) -> T {
    nvtx::range_push!("{name}");
    let result = work();
    nvtx::range_pop!();
    result
}

/// All that one sample launches.
#[derive(Clone, Default)]
pub struct Pipeline {
    /// Of its NVTX ranges.
    pub name: String,
    /// Copies that undo the last sample: to, from and bytes.
    pub restores: Vec<(u64, u64, usize)>,
    pub setups: Vec<Prepared>,
    pub timed: Vec<Prepared>,
    pub closure: Closure,
}

#[derive(Clone, Copy, Debug)]
pub struct Burst {
    pub count: usize,
    /// `None` only launches.
    pub timer: Option<Timer>,
    pub cache: Cache,
    /// Not for a kernel's first launch, whose loading may wait for the gate.
    pub gated: bool,
    pub phase: Phase,
}

pub struct Stopwatch {
    cupti: RefCell<Option<Cupti>>,
    gate: Option<Gate>,
    flush: Prepared,
    _zeros: Memory,
    pub tick_us: f64,
}

/// What a sample leaves to be read once the card has finished.
enum Pending {
    Launches(std::ops::Range<usize>),
    Events([Event; 2]),
    Micros(f64),
}

impl Stopwatch {
    /// `profiled` leaves CUPTI, which serves one client, to the profiler.
    pub fn new(gpu: &Gpu, harness: &Harness, profiled: bool) -> Result<Self> {
        let cupti = RefCell::new(if profiled { None } else { Cupti::new(gpu) });
        let zeros = gpu.allocate(2 * gpu.card.l2_bytes as usize)?;
        gpu.set(zeros.address, 0, zeros.bytes)?;
        let args = [bytes_of(&zeros.address), &(zeros.bytes / 16).to_le_bytes()];
        let flush = harness.prepare("warpsweep_read", [8 * gpu.card.sm_count, 256, 0], &args)?;
        gpu.launch(&flush)?;
        let tick_us = harness.ask(gpu, "warpsweep_tick", 1, 0u64, &[])? as f64 / 1e3;
        Ok(Self { cupti, gate: Gate::new(gpu, harness)?, flush, _zeros: zeros, tick_us })
    }

    /// The timer that serves when this one is asked for.
    pub fn serving(&self, timer: Timer) -> Timer {
        match timer {
            Timer::Cupti if self.cupti.borrow().is_none() => self.serving(Timer::GatedEvents),
            Timer::GatedEvents if self.gate.is_none() => Timer::Events,
            timer => timer,
        }
    }

    /// The samples in microseconds. There are none if CUPTI lost a record.
    pub fn take(&self, gpu: &Gpu, harness: &Harness, pipeline: &Pipeline, burst: Burst) -> Result<Vec<f64>> {
        let timer = burst.timer.map(|timer| self.serving(timer));
        if let Some(timer) = timer {
            self.cupti.borrow_mut().take_if(|cupti| cupti.record(gpu, timer == Timer::Cupti).is_none());
        }
        let graph = (timer == Some(Timer::Graph)).then(|| Graph::capture(gpu, &pipeline.timed)).transpose()?;
        let fire = |pipeline: &Pipeline| match &graph {
            Some(graph) => marked(&pipeline.name, || graph.launch(gpu)),
            None => pipeline.timed.iter().try_for_each(|launch| marked(&pipeline.name, || gpu.launch(launch))),
        };
        let owned = (pipeline.closure == Closure::Move).then(|| pipeline.clone());
        let fire: &dyn Fn() -> Result = match owned {
            Some(owned) => &move || fire(&owned),
            None => &|| fire(pipeline),
        };

        // These timers are here to show what the host adds, so they start on an idle card.
        let from_idle = matches!(timer, Some(Timer::Events | Timer::HostSync | Timer::Host));
        let gate = self.gate.as_ref().filter(|_| burst.gated && !from_idle);
        let shut = gate.map(|gate| gate.shut(gpu, harness)).transpose()?;
        let mut pending = Vec::with_capacity(burst.count);
        for _ in 0..burst.count {
            self.get_ready(gpu, pipeline, burst)?;
            if from_idle {
                gpu.finish()?;
            }
            pending.extend(marked(burst.phase, || sample(gpu, timer, fire))?);
        }
        drop(shut);
        gpu.finish()?;
        self.read(gpu, pending)
    }

    fn get_ready(&self, gpu: &Gpu, pipeline: &Pipeline, burst: Burst) -> Result {
        pipeline.restores.iter().try_for_each(|&(to, from, bytes)| gpu.copy(to, from, bytes))?;
        let phase = if burst.phase == Phase::Measure { Phase::Warmup } else { burst.phase };
        pipeline
            .setups
            .iter()
            .try_for_each(|launch| marked(phase, || marked(&pipeline.name, || gpu.launch(launch))))?;
        if burst.cache == Cache::Cold { gpu.launch(&self.flush) } else { Ok(()) }
    }

    fn read(&self, gpu: &Gpu, pending: Vec<Pending>) -> Result<Vec<f64>> {
        let (mut samples, mut spans) = (Vec::new(), Vec::new());
        for sample in pending {
            match sample {
                Pending::Launches(span) => spans.push(span),
                Pending::Events([start, end]) => samples.push(start.micros_until(&end)?),
                Pending::Micros(micros) => samples.push(micros),
            }
        }
        if !spans.is_empty() {
            self.cupti.borrow_mut().take_if(|cupti| cupti.collect(gpu, &spans).map(|times| samples = times).is_none());
        }
        Ok(samples)
    }
}

fn sample(gpu: &Gpu, timer: Option<Timer>, fire: &dyn Fn() -> Result) -> Result<Option<Pending>> {
    let Some(timer) = timer else { return fire().map(|()| None) };
    Ok(Some(match timer {
        Timer::Cupti => {
            let first = gpu.launched.get();
            fire()?;
            Pending::Launches(first..gpu.launched.get())
        }
        Timer::GatedEvents | Timer::Events | Timer::Graph => {
            let events = [Event::new()?, Event::new()?];
            events[0].record(gpu)?;
            fire()?;
            events[1].record(gpu)?;
            Pending::Events(events)
        }
        Timer::HostSync | Timer::Host => {
            let start = Instant::now();
            fire()?;
            if timer == Timer::HostSync {
                gpu.finish()?;
            }
            Pending::Micros(start.elapsed().as_nanos() as f64 / 1e3)
        }
    }))
}

struct Event(sys::CUevent);

impl Event {
    fn new() -> Result<Self> {
        Ok(Self(result::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT)?))
    }

    fn record(&self, gpu: &Gpu) -> Result {
        // SAFETY: the event and the stream are alive.
        Ok(unsafe { result::event::record(self.0, gpu.stream) }?)
    }

    fn micros_until(&self, end: &Self) -> Result<f64> {
        // SAFETY: both events are alive.
        Ok((f64::from(unsafe { result::event::elapsed(self.0, end.0) }?) * 1e6).round() / 1e3)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: it is destroyed only here.
        let _ = unsafe { result::event::destroy(self.0) };
    }
}

struct Graph(sys::CUgraphExec);

impl Graph {
    fn capture(gpu: &Gpu, launches: &[Prepared]) -> Result<Self> {
        // SAFETY: the stream is alive, the capture is ended on every path, and the template is destroyed once.
        unsafe {
            result::stream::begin_capture(gpu.stream, sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
            let launched = launches.iter().try_for_each(|launch| gpu.launch(launch));
            let (template, mut graph) = (result::stream::end_capture(gpu.stream)?, std::ptr::null_mut());
            let made = sys::cuGraphInstantiateWithFlags(&mut graph, template, 0).result().map(|()| Self(graph));
            result::graph::destroy(template)?;
            result::graph::upload(made.as_ref().map_err(|&error| error)?.0, gpu.stream)?;
            launched.and(Ok(made?))
        }
    }

    fn launch(&self, gpu: &Gpu) -> Result {
        // SAFETY: the graph and the stream are alive.
        Ok(unsafe { result::graph::launch(self.0, gpu.stream) }?)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: it is destroyed only here, and the driver waits for a launch in flight.
        let _ = unsafe { result::graph::exec_destroy(self.0) };
    }
}
