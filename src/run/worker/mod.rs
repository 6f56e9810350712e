//! The process that owns a card. A fault or a hang ends it, and costs the supervisor one row.

mod bench;
mod host;
mod measure;
mod recheck;
mod stage;
mod truth;
mod values;
mod verify;

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use super::protocol::{self, Fault, Reply, Request, Script};
use crate::device::{self, Gpu, Harness, Health, Kernels, Memory, Module, Pool, Stopwatch};
use crate::journal::Card;
use bench::{Bench, Loaded, Stop};

/// A card, with all that checking and timing on it needs.
struct Rig {
    gpu: Gpu,
    harness: Harness,
    stopwatch: Stopwatch,
    health: Health,
    pool: Pool,
    canary: Memory,
    free_bytes: u64,
    modules: RefCell<HashMap<PathBuf, Rc<Module>>>,
}

impl Rig {
    fn new(gpu: Gpu, health: Health, kernels: &Kernels, profiled: bool) -> device::Result<Self> {
        let harness = Harness::new(&gpu, kernels)?;
        let stopwatch = Stopwatch::new(&gpu, &harness, profiled)?;
        let (pool, canary, free_bytes) =
            (Pool::new(&gpu)?, gpu.allocate(verify::CANARY_BYTES)?, gpu.memory()?.0 as u64);
        Ok(Self { gpu, harness, stopwatch, health, pool, canary, free_bytes, modules: RefCell::default() })
    }

    fn card(&self, measure_limits: bool) -> device::Result<Card> {
        let limits = measure_limits.then(|| self.stopwatch.limits(&self.gpu, &self.harness)).transpose()?;
        let mut card = Card { limits, ..self.gpu.card.clone() };
        self.health.complete(&mut card);
        Ok(card)
    }
}

/// Whether Nsight Systems, Nsight Compute or a sanitizer is attached.
pub fn is_profiled() -> bool {
    const SIGNS: [&str; 4] =
        ["CUDA_INJECTION64_PATH", "NSYS_PROFILING_SESSION_ID", "NV_COMPUTE_PROFILER_", "NV_SANITIZER_"];
    std::env::vars_os().any(|(name, _)| SIGNS.iter().any(|sign| name.to_string_lossy().starts_with(sign)))
}

/// Opens the context, which is slow, while NVML starts.
fn open(ordinal: usize, card: &Card) -> device::Result<(Gpu, Health)> {
    std::thread::scope(|scope| {
        let health = scope.spawn(|| Health::new(card));
        Ok((Gpu::open(ordinal, card.clone())?, health.join().expect("starting NVML does not panic")))
    })
}

/// Serves the supervisor on stdin until it hangs up. With no `ordinal`, it runs CPU variants alone.
pub fn serve(ordinal: Option<usize>) -> io::Result<()> {
    static BUSY: AtomicBool = AtomicBool::new(false);
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut incoming, (forward, requests)) = (BufReader::new(socket.try_clone()?), mpsc::channel());
    std::thread::spawn(move || {
        while let Ok(Some(request)) = protocol::receive::<Request>(&mut incoming) {
            BUSY.store(true, Ordering::SeqCst);
            forward.send(request).ok();
        }
        // The supervisor is gone. An idle worker is left to end by itself.
        if BUSY.load(Ordering::SeqCst) {
            device::abandon();
        }
    });
    let reply = |reply: Reply| {
        if matches!(reply, Reply::Ready(_) | Reply::End | Reply::Fault(..) | Reply::Broken(_)) {
            BUSY.store(false, Ordering::SeqCst);
        }
        protocol::send(&socket, &reply).unwrap_or_else(|_| device::abandon());
    };

    let cards = ordinal.map_or(Ok(Vec::new()), |_| device::identify());
    reply(Reply::Hello(cards.clone()));
    let mut opened = ordinal.and_then(|ordinal| Some(open(ordinal, cards.as_ref().ok()?.get(ordinal)?)));
    let (mut rig, loaded) = (None, Loaded::default());
    for request in requests {
        let outcome = match &request {
            Request::Start { kernels, measure_limits } => {
                let opened = opened.take().ok_or_else(|| io::Error::other("there is no card to start"))?;
                let started = opened.and_then(|(gpu, health)| Rig::new(gpu, health, kernels, is_profiled()));
                let card = started.and_then(|started| rig.insert(started).card(*measure_limits));
                reply(Reply::Ready(card.map_err(|error| error.to_string())));
                continue;
            }
            Request::Run(batch) => Bench::new(rig.as_ref(), batch, &loaded, &reply).run(),
            Request::FirstLaunch(batch) => Bench::new(rig.as_ref(), batch, &loaded, &reply).first_launch(),
        };
        match outcome {
            Ok(()) | Err(Stop::Point(_)) => reply(Reply::End),
            Err(Stop::Broken(problem)) => reply(Reply::Broken(problem)),
            Err(Stop::Device(error)) => {
                let kinds = [(error.is_bad_address(), Fault::BadAddress), (error.is_misaligned(), Fault::Misaligned)];
                reply(Reply::Fault(
                    kinds.iter().find(|kind| kind.0).map_or(Fault::Other, |kind| kind.1),
                    error.to_string(),
                ));
                break;
            }
        }
    }
    // Ending the process frees it all at once. Only a profiler needs the driver's exit handlers, to save its trace.
    std::mem::forget(rig);
    if is_profiled() { Ok(()) } else { device::abandon() }
}

/// Makes the launches of a `Script` file.
pub fn replay(ordinal: usize, script: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let script: Script = serde_json::from_slice(&std::fs::read(script)?)?;
    let (gpu, health) = open(ordinal, device::identify()?.get(ordinal).ok_or("the card has gone")?)?;
    let (rig, loaded) = (Rig::new(gpu, health, &script.kernels, true)?, Loaded::default());
    for (task, &(warmups, samples)) in script.counts.iter().enumerate() {
        // Each has buffers of exactly its own sizes, which a sanitizer needs.
        Bench::new(Some(&rig), &script.batch, &loaded, &drop).replay(task, warmups, samples)?;
    }
    Ok(())
}
