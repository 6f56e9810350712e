//! The names that a point can be given. `judge` decides which apply.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Ok,
    Unchecked,
    DeadCode,
    Wrong,
    OutOfBounds,
    Crashed,
    Timeout,
    LaunchFailed,
    CompileFailed,
    Skipped,
}

impl Verdict {
    pub fn is_ranked(self) -> bool {
        matches!(self, Self::Ok | Self::Unchecked)
    }

    pub fn is_timed(self) -> bool {
        self.is_ranked() || matches!(self, Self::DeadCode | Self::Wrong)
    }
}

/// Something that explains a time without disqualifying it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// The evidence, such as `512 bytes a thread`.
    pub figure: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    LocalMemory,
    Fp64InFp32,
    LowOccupancy,
    GridTooSmall,
    LaunchBound,
    CacheResident,
    Throttled,
    AboveLimit,
    WorkMissing,
    IgnoresInput,
    Noisy,
}

impl FindingKind {
    pub fn advice(self) -> &'static str {
        match self {
            Self::LocalMemory => {
                "Index per-thread arrays with constants, or use fewer registers, to keep values out of memory."
            }
            Self::Fp64InFp32 => "Write 1.0f and call powf or sqrtf, unless double precision is meant.",
            Self::LowOccupancy => "Try another block size, or fewer registers or less shared memory a block.",
            Self::GridTooSmall => "Launch more, smaller blocks so that every multiprocessor has work.",
            Self::LaunchBound => "Use a larger size: this time is mostly the cost of a launch.",
            Self::CacheResident => "Use a size well above the L2 cache before quoting this as memory bandwidth.",
            Self::Throttled => "Let the card cool, or stop its other users, and measure again.",
            Self::AboveLimit => "Check the stated work and the timer: the card cannot do that much in this time.",
            Self::WorkMissing => "Store a result that depends on all of the work, or the compiler removes the rest.",
            Self::IgnoresInput => "Check the argument order, and that the result is meant not to depend on it.",
            Self::Noisy => "Raise budget_s, or find what else is using the machine.",
        }
    }
}
