//! What the supervisor and a worker say to each other: a JSON value a line, over a socket that is the worker's stdin.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::compile::Program;
use crate::device::Kernels;
use crate::journal::{Card, Timing};
use crate::judge::Evidence;
use crate::plan::{Case, DataFile, Standard};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Comes first to a worker with a card, and is answered by `Ready`.
    Start { kernels: Kernels, measure_limits: bool },
    /// Answered by `Done` for each row, then `End`.
    Run(Batch),
    /// One sample of the first task, as its first launch in this process. Answered by `Sampled`, then `End`.
    FirstLaunch(Batch),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// A worker's first words: every visible card, or why there is none.
    Hello(Result<Vec<Card>, String>),
    Ready(Result<Card, String>),
    Doing(Doing),
    /// What is known of a task so far, so that a restart need not find it again.
    Verified(usize, Evidence),
    Done(usize, Evidence),
    Sampled(Timing),
    End,
    /// The card's context is lost, and the worker exits.
    Fault(Fault, String),
    /// Something that no point is to blame for, which ends the run.
    Broken(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    BadAddress,
    Misaligned,
    Other,
}

/// Sent before each step, so that the supervisor knows whom to blame, and when to stop waiting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doing {
    pub task: usize,
    pub step: Step,
    /// The kernel or function, in backquotes.
    pub what: String,
    pub allow_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Making and checking data.
    Prepare,
    Verify(Pass),
    /// Finding a bad access: a fault now is in this place, or if there is none, far from every buffer.
    Locate(Option<String>),
    Repeat,
}

/// Which end of each buffer touches unmapped memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pass {
    Start,
    End,
}

/// Points that are timed in turns, with the references that they need.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    pub tasks: Vec<Task>,
    /// Their numbers are indices of `tasks`.
    pub standards: Vec<Standard>,
    pub files: Vec<(DataFile, PathBuf)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub case: Case,
    pub program: Program,
    /// An index of `Batch::standards`, while it is a row that is not done.
    pub standard: Option<usize>,
    pub evidence: Option<Evidence>,
    /// What goes before and after a buffer's name in the path of its saved outputs.
    pub save: Option<(PathBuf, String)>,
    /// Its samples, if each had a process of its own.
    pub first_launches: Option<Timing>,
    /// A buffer's end was misaligned for it, so the buffers keep the alignment of ordinary memory.
    pub needs_alignment: bool,
    /// The pass in which it made a bad access, which is now to be found.
    pub locate: Option<Pass>,
}

/// Launches for a worker to make by itself, under a profiler or a sanitizer.
#[derive(Debug, Serialize, Deserialize)]
pub struct Script {
    pub kernels: Kernels,
    pub batch: Batch,
    /// For each task, how many launches to warm up with and to measure.
    pub counts: Vec<(usize, usize)>,
}

pub fn send(mut stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line)
}

/// `None` once the other side has gone.
pub fn receive<T: DeserializeOwned>(stream: &mut impl BufRead) -> io::Result<Option<T>> {
    let mut line = Vec::new();
    stream.read_until(b'\n', &mut line)?;
    Ok(line.ends_with(b"\n").then(|| serde_json::from_slice(&line)).transpose()?)
}
