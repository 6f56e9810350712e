//! Kernels' start and end times from CUPTI's activity records, which is how Nsight Systems gets them.

use std::ops::Range;
use std::sync::Mutex;

use cudarc::cupti::result::activity;
use cudarc::cupti::sys;

use super::Gpu;
use crate::toolkit::{self, Tool};

const KIND: sys::CUpti_ActivityKind = sys::CUpti_ActivityKind::CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
const BUFFER_BYTES: usize = 256 << 10;
/// A launch that the driver refuses may leave a stray record, so one miscount says little.
const MOST_MISCOUNTS: u32 = 3;

/// Each kernel's place in the order of launches, and its nanoseconds. CUPTI's callbacks have no other way out.
static RECORDS: Mutex<Vec<(u32, Range<u64>)>> = Mutex::new(Vec::new());

pub struct Cupti {
    /// While it records: the card's count of launches when the first that is not yet collected was made.
    recording_from: Option<usize>,
    /// Collections in a row whose records did not match their launches.
    miscounts: u32,
}

impl Cupti {
    /// `None` if it is missing, or will not record.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        toolkit::load(Tool::Cupti.find()?).ok()?;
        activity::register_callbacks(Some(lend_buffer), Some(read_buffer)).ok()?;
        let mut cupti = Self { recording_from: None, miscounts: 0 };
        cupti.record(gpu, true).map(|()| cupti)
    }

    /// It is turned off for the other timers, which would otherwise include its cost.
    pub fn record(&mut self, gpu: &Gpu, on: bool) -> Option<()> {
        if on != self.recording_from.is_some() {
            gpu.finish().ok()?;
            if on { activity::enable(KIND) } else { activity::disable(KIND) }.ok()?;
            activity::flush_all(0).ok()?;
            RECORDS.lock().ok()?.clear();
            self.recording_from = on.then(|| gpu.launched.get());
        }
        Some(())
    }

    /// The microseconds from the first start to the last end in each range of launches, all of which have ended.
    /// There are none unless each launch has exactly one whole record, and `None` if that keeps happening.
    pub fn collect(&mut self, gpu: &Gpu, spans: &[Range<usize>]) -> Option<Vec<f64>> {
        let first = self.recording_from.replace(gpu.launched.get())?;
        activity::flush_all(sys::CUpti_ActivityFlag::CUPTI_ACTIVITY_FLAG_FLUSH_FORCED as u32).ok()?;
        let mut records = std::mem::take(&mut *RECORDS.lock().ok()?);
        records.sort_by_key(|(launch, span)| (*launch, span.start));
        let duration = |span: &Range<usize>| {
            let (start, end) = (records[span.start - first].1.start, records[span.end - 1 - first].1.end);
            (0 < start && start < end).then(|| (end - start) as f64 / 1e3)
        };
        let counted = records.len() == gpu.launched.get() - first;
        let times: Option<Vec<f64>> = counted.then(|| spans.iter().map(duration).collect()).flatten();
        self.miscounts = if times.is_some() { 0 } else { self.miscounts + 1 };
        (self.miscounts < MOST_MISCOUNTS).then(|| times.unwrap_or_default())
    }
}

unsafe extern "C" fn lend_buffer(buffer: *mut *mut u8, size: *mut usize, most_records: *mut usize) {
    // SAFETY: CUPTI passes three valid pointers. `malloc` aligns enough, and null makes CUPTI drop records.
    unsafe { (*buffer, *size, *most_records) = (libc::malloc(BUFFER_BYTES).cast(), BUFFER_BYTES, 0) };
}

unsafe extern "C" fn read_buffer(_: cudarc::driver::sys::CUcontext, _: u32, buffer: *mut u8, _: usize, used: usize) {
    let (mut record, mut found) = (std::ptr::null_mut(), Vec::new());
    // SAFETY: the buffer is one of `lend_buffer`'s, handed back for good with `used` bytes of records. Every version
    // of the kernel record starts as version 9 does.
    unsafe {
        while activity::get_next_record(buffer, used, &mut record).is_ok() {
            if record.cast::<u32>().read() == KIND as u32 {
                let kernel = record.cast::<sys::CUpti_ActivityKernel9>();
                found.push(((*kernel).correlationId, (*kernel).start..(*kernel).end));
            }
        }
        libc::free(buffer.cast());
    }
    if let Ok(mut records) = RECORDS.lock() {
        records.extend(found);
    }
}
