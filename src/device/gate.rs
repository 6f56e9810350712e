//! A kernel that holds the stream while launches are queued, so that the host's pace stays out of the times.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use bytemuck::bytes_of;
use cudarc::driver::{result, sys};

use super::{Gpu, Harness, Result};

pub struct Gate {
    /// In host memory that the card can read.
    opened: &'static AtomicU64,
    on_card: u64,
}

/// Opens the gate when it is dropped, on every path.
pub struct Shut<'a>(&'a Gate);

impl Gate {
    /// `None` under a tool that makes each launch wait for its kernel, where a gate could only time out.
    pub fn new(gpu: &Gpu, harness: &Harness) -> Result<Option<Self>> {
        let mut on_card = 0;
        // SAFETY: the allocation is aligned, never freed, set before it is read, and only read by the card.
        let opened = unsafe {
            let pinned = result::malloc_host(size_of::<u64>(), sys::CU_MEMHOSTALLOC_DEVICEMAP)?;
            sys::cuMemHostGetDevicePointer_v2(&mut on_card, pinned, 0).result()?;
            pinned.cast::<u64>().write(0);
            AtomicU64::from_ptr(pinned.cast())
        };
        let (gate, patience) = (Self { opened, on_card }, Duration::from_millis(20));
        let empty = harness.prepare("warpsweep_empty", [1, 1, 0], &[])?;
        gpu.launch(&empty)?;
        // More than once, since the host may have been busy.
        for _ in 0..3 {
            let start = Instant::now();
            gate.shut_for(gpu, harness, patience).and_then(|_shut| gpu.launch(&empty))?;
            if start.elapsed() < patience {
                return Ok(Some(gate));
            }
        }
        Ok(None)
    }

    pub fn shut(&self, gpu: &Gpu, harness: &Harness) -> Result<Shut<'_>> {
        self.shut_for(gpu, harness, Duration::from_millis(250))
    }

    fn shut_for(&self, gpu: &Gpu, harness: &Harness, patience: Duration) -> Result<Shut<'_>> {
        let (ticket, patience) = (self.opened.load(Ordering::Relaxed) + 1, patience.as_nanos() as u64);
        let args = [bytes_of(&self.on_card), bytes_of(&ticket), bytes_of(&patience)];
        gpu.launch(&harness.prepare("warpsweep_gate", [1, 1, 0], &args)?).map(|()| Shut(self))
    }
}

impl Drop for Shut<'_> {
    fn drop(&mut self) {
        self.0.opened.fetch_add(1, Ordering::SeqCst);
    }
}
