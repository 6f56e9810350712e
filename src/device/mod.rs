//! The card, through cudarc: memory, launches and timers. Only a worker process uses it.
#![allow(unsafe_code, reason = "this is the layer over the driver's raw calls")]

mod card;
mod cupti;
mod gate;
mod guarded;
mod harness;
mod limits;
mod memory;
mod module;
mod timer;

use std::cell::Cell;

use cudarc::driver::{DriverError, result, sys};

pub use card::{Health, identify};
pub use guarded::{Guarded, Net, Pool, Side};
pub use harness::{Harness, Kernels, View};
pub use memory::Memory;
pub use module::{Kernel, Module, Prepared};
pub use timer::{Burst, Phase, Pipeline, Stopwatch, marked};

use crate::journal::Card;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(sys::CUresult);

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub fn is_out_of_memory(self) -> bool {
        self.0 == sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY
    }

    pub fn is_bad_address(self) -> bool {
        matches!(self.0, sys::CUresult::CUDA_ERROR_ILLEGAL_ADDRESS | sys::CUresult::CUDA_ERROR_INVALID_ADDRESS_SPACE)
    }

    pub fn is_misaligned(self) -> bool {
        self.0 == sys::CUresult::CUDA_ERROR_MISALIGNED_ADDRESS
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self(error.0)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let error = DriverError(self.0);
        write!(f, "{} ({:?})", error.error_string().unwrap_or_default().to_string_lossy(), self.0)
    }
}

impl std::error::Error for Error {}

/// A card's context, current on the thread that opened it, and the one stream that all work goes to.
pub struct Gpu {
    pub card: Card,
    device: sys::CUdevice,
    stream: sys::CUstream,
    /// How many kernels have been launched, which ties CUPTI's records to launches.
    launched: Cell<usize>,
}

impl Gpu {
    /// `card` is what `identify` gave for `ordinal`.
    pub fn open(ordinal: usize, card: Card) -> Result<Self> {
        let device = result::device::get(ordinal as i32)?;
        // SAFETY: the device comes from the driver, and its context is kept until the process ends.
        unsafe { result::ctx::set_current(result::primary_ctx::retain(device)?)? };
        let stream = result::stream::create(result::stream::StreamKind::NonBlocking)?;
        Ok(Self { card, device, stream, launched: Cell::new(0) })
    }

    /// Waits for all work, and reports a fault in any of it. After a fault every call fails.
    pub fn finish(&self) -> Result {
        Ok(result::ctx::synchronize()?)
    }

    /// Free and total bytes.
    pub fn memory(&self) -> Result<(usize, usize)> {
        Ok(result::mem_get_info()?)
    }

    fn attribute(&self, attribute: sys::CUdevice_attribute) -> Result<u32> {
        card::attribute(self.device, attribute)
    }
}

/// Ends the process without the driver's exit handlers, which are slow, and would wait for a hung kernel.
pub fn abandon() -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(0) }
}
