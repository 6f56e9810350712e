//! Memory between unmapped ranges, so that an access outside it faults, whether it reads or writes.

use std::cell::RefCell;

use cudarc::driver::sys;
use serde::{Deserialize, Serialize};

use super::{Gpu, Result};

/// Unmapped on each side: an index into 8-byte elements that wraps at 32 bits lands this far away.
const GAP: usize = 16 << 30;
/// Free regions that are kept however little they are wanted, since mapping one costs more than a small point.
const SMALL: usize = 16 << 20;
const MOST_KEPT: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Before,
    After,
}

/// Physical memory. The driver frees it once it is also unmapped.
struct Pages(sys::CUmemGenericAllocationHandle, usize);

struct Mapping {
    address: u64,
    bytes: usize,
}

pub struct Guarded {
    mapping: Option<Mapping>,
    reserved: u64,
    pub bytes: usize,
}

/// Zeros that stand in a region's gap while this lives. A fault that comes back when it goes was in that gap.
pub struct Net(#[expect(dead_code, reason = "held to be unmapped")] Vec<Mapping>);

/// Regions that are free to be used again.
pub struct Pool {
    granule: usize,
    free: RefCell<Vec<Guarded>>,
}

impl Gpu {
    fn location(&self) -> sys::CUmemLocation {
        sys::CUmemLocation { type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id: self.device }
    }

    fn page_kind(&self) -> sys::CUmemAllocationProp {
        sys::CUmemAllocationProp {
            type_: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            location: self.location(),
            // SAFETY: zero is a valid value of every field of this C struct, and asks for nothing special.
            ..unsafe { std::mem::zeroed() }
        }
    }

    fn pages(&self, bytes: usize) -> Result<Pages> {
        let mut handle = 0;
        // SAFETY: both pointers are to live values.
        unsafe { sys::cuMemCreate(&mut handle, bytes, &self.page_kind(), 0) }.result()?;
        Ok(Pages(handle, bytes))
    }

    fn map(&self, address: u64, pages: &Pages) -> Result<Mapping> {
        // SAFETY: the driver checks that the range is reserved and not yet mapped.
        unsafe { sys::cuMemMap(address, pages.1, 0, pages.0, 0) }.result()?;
        let mapping = Mapping { address, bytes: pages.1 };
        let flags = sys::CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        // SAFETY: the range was just mapped, and the pointer is to one live descriptor.
        unsafe { sys::cuMemSetAccess(address, pages.1, &sys::CUmemAccessDesc { location: self.location(), flags }, 1) }
            .result()?;
        Ok(mapping)
    }

    fn guarded(&self, bytes: usize) -> Result<Guarded> {
        let (pages, mut reserved) = (self.pages(bytes)?, 0);
        // SAFETY: the pointer is to a live integer.
        unsafe { sys::cuMemAddressReserve(&mut reserved, bytes + 2 * GAP, 0, 0, 0) }.result()?;
        let mut region = Guarded { mapping: None, reserved, bytes };
        region.mapping = Some(self.map(region.address(), &pages)?);
        Ok(region)
    }

    /// Covers both gaps of each region, with the same pages over and over. Each net comes with its region's index.
    pub fn nets(&self, regions: &[Guarded]) -> Result<Vec<(usize, Side, Net)>> {
        let pages = self.pages(512 << 20)?;
        let mut nets = Vec::new();
        for (index, region) in regions.iter().enumerate() {
            for (side, start) in
                [(Side::Before, region.reserved), (Side::After, region.address() + region.bytes as u64)]
            {
                let mappings = (0..GAP).step_by(pages.1).map(|offset| self.map(start + offset as u64, &pages));
                nets.push((index, side, Net(mappings.collect::<Result<_>>()?)));
            }
        }
        regions.first().map_or(Ok(()), |first| self.set(first.reserved, 0, pages.1))?;
        Ok(nets)
    }
}

impl Guarded {
    pub fn address(&self) -> u64 {
        self.reserved + GAP as u64
    }
}

impl Pool {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (mut granule, least) = (0, sys::CUmemAllocationGranularity_flags::CU_MEM_ALLOC_GRANULARITY_MINIMUM);
        // SAFETY: both pointers are to live values.
        unsafe { sys::cuMemGetAllocationGranularity(&mut granule, &gpu.page_kind(), least) }.result()?;
        Ok(Self { granule, free: RefCell::default() })
    }

    /// A region of whole granules for each size.
    pub fn lease(&self, gpu: &Gpu, sizes: impl Iterator<Item = usize>) -> Result<Vec<Guarded>> {
        let mut free = self.free.borrow_mut();
        let mut reuse =
            |bytes| free.iter().position(|region| region.bytes == bytes).map(|at| free.remove(at)).ok_or(bytes);
        let found: Vec<_> = sizes.map(|size| reuse(size.next_multiple_of(self.granule))).collect();
        if found.iter().any(std::result::Result::is_err) {
            free.retain(|region| region.bytes <= SMALL);
            let surplus = free.len().saturating_sub(MOST_KEPT);
            free.drain(..surplus);
        }
        found.into_iter().map(|found| found.or_else(|bytes| gpu.guarded(bytes))).collect()
    }

    pub fn give_back(&self, regions: Vec<Guarded>) {
        self.free.borrow_mut().extend(regions);
    }

    pub fn clear(&self) {
        self.free.take();
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the handle comes from `cuMemCreate`, and is released only here.
        unsafe { sys::cuMemRelease(self.0) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: exactly this range was mapped, and it is unmapped only here, once no kernel can be using it.
        unsafe {
            sys::cuCtxSynchronize();
            sys::cuMemUnmap(self.address, self.bytes);
        }
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.mapping = None;
        // SAFETY: exactly this range was reserved, and it is freed only here.
        unsafe { sys::cuMemAddressFree(self.reserved, self.bytes + 2 * GAP) };
    }
}
