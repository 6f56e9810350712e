//! What running a point showed.

use serde::{Deserialize, Serialize};

use crate::journal::Timing;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub failure: Option<Failure>,
    /// What is wrong with its outputs, in words.
    pub flaws: Vec<String>,
    pub basis: Basis,
    pub max_error: Option<f64>,
    /// Of its outputs.
    pub checksum: u64,
    /// Whether new inputs left every bit of the outputs as it was.
    pub unmoved_by_inputs: bool,
    /// Roughly how long one run takes.
    pub seconds: f64,
    pub occupancy: Option<f64>,
    pub timing: Option<Timing>,
}

/// Why a point has no outputs to judge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    Skipped(String),
    NoGpu(String),
    Compile(String),
    Launch(String),
    Crash(String),
    Timeout(String),
    OutOfBounds(String),
}

/// What the outputs were compared with, besides those of the point's own other runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    #[default]
    Nothing,
    /// The workload has a reference, which cannot serve here for this reason.
    Absent(String),
    Failed(String),
    /// Such as "the reference `plain`".
    Matched(String),
    /// It is the reference.
    Itself {
        confirmed: bool,
    },
}

impl Basis {
    pub fn is_known_right(&self) -> bool {
        matches!(self, Self::Matched(_) | Self::Itself { .. })
    }
}

impl Evidence {
    /// Takes in what another run showed. The first run that has flaws tells them, after its `context`.
    pub fn absorb(&mut self, other: Self, context: &str) {
        if self.flaws.is_empty() && !other.flaws.is_empty() {
            self.flaws.push(format!("{context}{}", other.flaws.join("; ")));
        }
        self.max_error = [self.max_error, other.max_error].into_iter().flatten().reduce(f64::max);
        self.checksum = if other.checksum == 0 { self.checksum } else { other.checksum };
    }
}

impl Failure {
    pub fn timeout(what: &str, timeout_s: f64) -> Self {
        Self::Timeout(format!("{what} ran for more than {timeout_s} s: raise `timeout_s` if it is only slow"))
    }

    pub fn verdict(&self) -> (Verdict, &str) {
        match self {
            Self::Skipped(detail) | Self::NoGpu(detail) => (Verdict::Skipped, detail),
            Self::Compile(detail) => (Verdict::CompileFailed, detail),
            Self::Launch(detail) => (Verdict::LaunchFailed, detail),
            Self::Crash(detail) => (Verdict::Crashed, detail),
            Self::Timeout(detail) => (Verdict::Timeout, detail),
            Self::OutOfBounds(detail) => (Verdict::OutOfBounds, detail),
        }
    }
}

impl From<Failure> for Evidence {
    fn from(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }
}
