//! Ordinary card memory, and copies. A bad card address is a CUDA error, and cannot harm the host's memory.

use cudarc::driver::result;

use super::{Gpu, Result};

#[derive(Debug)]
pub struct Memory {
    pub address: u64,
    pub bytes: usize,
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the address comes from `malloc_sync`, and is freed only here. The call waits for queued work.
        let _ = unsafe { result::free_sync(self.address) };
    }
}

impl Gpu {
    pub fn allocate(&self, bytes: usize) -> Result<Memory> {
        // SAFETY: the memory is only ever touched on the card.
        Ok(Memory { address: unsafe { result::malloc_sync(bytes) }?, bytes })
    }

    pub fn set(&self, address: u64, byte: u8, bytes: usize) -> Result {
        // SAFETY: no host memory is involved.
        Ok(unsafe { result::memset_d8_async(address, byte, bytes, self.stream) }?)
    }

    pub fn copy(&self, to: u64, from: u64, bytes: usize) -> Result {
        // SAFETY: no host memory is involved.
        Ok(unsafe { result::memcpy_dtod_async(to, from, bytes, self.stream) }?)
    }

    pub fn upload(&self, to: u64, bytes: &[u8]) -> Result {
        // SAFETY: a copy from pageable memory has read it all by the time that it returns.
        Ok(unsafe { result::memcpy_htod_async(to, bytes, self.stream) }?)
    }

    /// After all queued work.
    pub fn download(&self, bytes: &mut [u8], from: u64) -> Result {
        // SAFETY: `bytes` stays borrowed until the copy has ended.
        unsafe { result::memcpy_dtoh_async(bytes, from, self.stream) }?;
        self.finish()
    }

    pub fn read<T: bytemuck::Pod>(&self, from: u64) -> Result<T> {
        let mut value = T::zeroed();
        self.download(bytemuck::bytes_of_mut(&mut value), from).map(|()| value)
    }
}
