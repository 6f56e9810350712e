//! Loaded cubins, and launches of their kernels.

use std::ffi::{CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::CUfunction_attribute::*;
use cudarc::driver::{result, sys};

use super::{Error, Gpu, Result};
use crate::plan::Launch;

pub struct Module(sys::CUmodule);

#[derive(Clone)]
pub struct Kernel {
    function: sys::CUfunction,
    _module: Rc<Module>,
}

/// A launch with nothing left to work out.
#[derive(Clone)]
pub struct Prepared {
    kernel: Kernel,
    grid: [u32; 3],
    block: [u32; 3],
    shared: u32,
    args: Vec<Vec<u8>>,
    /// Whether all of its blocks must be resident at once.
    pub cooperative: bool,
}

fn c_string(bytes: &[u8]) -> Result<CString> {
    CString::new(bytes).map_err(|_| Error(sys::CUresult::CUDA_ERROR_INVALID_VALUE))
}

impl Module {
    pub fn load(_: &Gpu, cubin: &Path) -> Result<Rc<Self>> {
        Ok(Rc::new(Self(result::module::load(c_string(cubin.as_os_str().as_bytes())?)?)))
    }

    pub fn kernel(self: &Rc<Self>, name: &str) -> Result<Kernel> {
        // SAFETY: the module is loaded, and the kernel keeps it so.
        let function = unsafe { result::module::get_function(self.0, c_string(name.as_bytes())?) }?;
        Ok(Kernel { function, _module: self.clone() })
    }

    /// A variable's address and size.
    pub fn variable(&self, name: &str) -> Result<(u64, usize)> {
        let (name, mut address, mut bytes) = (c_string(name.as_bytes())?, 0, 0);
        // SAFETY: the module is loaded, and the pointers are to live values.
        unsafe { sys::cuModuleGetGlobal_v2(&mut address, &mut bytes, self.0, name.as_ptr()) }.result()?;
        Ok((address, bytes))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: no `Kernel` of it is left, and none is running once the context has been waited for.
        let _ = result::ctx::synchronize().and_then(|()| unsafe { result::module::unload(self.0) });
    }
}

impl Kernel {
    fn attribute(&self, name: sys::CUfunction_attribute) -> Result<u32> {
        // SAFETY: the function's module is loaded.
        Ok(unsafe { result::function::get_function_attribute(self.function, name) }? as u32)
    }

    pub fn local_bytes(&self) -> Result<u32> {
        self.attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
    }

    pub fn static_shared_bytes(&self) -> Result<u32> {
        self.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
    }

    /// Why the card cannot take this launch, if it cannot.
    pub fn misfit(&self, gpu: &Gpu, launch: &Launch) -> Result<Option<String>> {
        let (threads, most) = (launch.block_threads(), self.attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?);
        if threads > u128::from(most) {
            let registers = self.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS)?;
            let kernel = format!("this kernel ({registers} registers a thread)");
            return Ok(Some(format!(
                "a block of {threads} threads is too large: the largest legal one for {kernel} is {most}"
            )));
        }
        let blocks = [
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
        ];
        let grids = [
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
        ];
        for (what, sizes, limits) in [("block", launch.block, blocks), ("grid", launch.grid, grids)] {
            for (size, limit, axis) in itertools::izip!(sizes, limits, ["x", "y", "z"]) {
                let most = gpu.attribute(limit)?;
                if size > most {
                    return Ok(Some(format!("the {what} is {size} long in {axis}: the largest legal size is {most}")));
                }
            }
        }
        let most = gpu.most_shared_bytes()?.saturating_sub(self.static_shared_bytes()?);
        Ok((launch.shared > most)
            .then(|| format!("{} bytes of dynamic shared memory is too much: the most is {most}", launch.shared)))
    }

    /// `args` must have the count and the sizes of the kernel's parameters.
    pub fn prepare(&self, grid: [u32; 3], block: [u32; 3], shared: u32, args: Vec<Vec<u8>>) -> Result<Prepared> {
        // The driver reads each parameter's size from its argument, so this is what makes launching safe.
        for index in 0..=args.len() {
            let (mut offset, mut size) = (0, 0);
            // SAFETY: the function's module is loaded, and the pointers are to live integers.
            let found = unsafe { sys::cuFuncGetParamInfo(self.function, index, &mut offset, &mut size) }.result();
            if found.ok().map(|()| size) != args.get(index).map(Vec::len) {
                return Err(Error(sys::CUresult::CUDA_ERROR_INVALID_VALUE));
            }
        }
        let allowance = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        if shared > self.attribute(allowance)? {
            // SAFETY: the function's module is loaded.
            unsafe { result::function::set_function_attribute(self.function, allowance, shared as i32) }?;
        }
        Ok(Prepared { kernel: self.clone(), grid, block, shared, args, cooperative: false })
    }

    /// Resident warps over the most that a multiprocessor holds.
    pub fn occupancy(&self, gpu: &Gpu, launch: &Launch) -> Result<f64> {
        let threads = launch.block_threads() as u32;
        // SAFETY: the function's module is loaded.
        let blocks = unsafe {
            result::occupancy::max_active_block_per_multiprocessor(
                self.function,
                threads as i32,
                launch.shared as usize,
            )
        }?;
        Ok(f64::from(blocks as u32 * threads.next_multiple_of(32)) / f64::from(gpu.threads_per_sm()?))
    }
}

impl Gpu {
    pub fn launch(&self, launch: &Prepared) -> Result {
        let mut args: Vec<*mut c_void> = launch.args.iter().map(|arg| arg.as_ptr().cast_mut().cast()).collect();
        let (grid, block) = (launch.grid.into(), launch.block.into());
        let start = if launch.cooperative { result::launch_cooperative_kernel } else { result::launch_kernel };
        // SAFETY: `prepare` checked the arguments' sizes, and the driver only copies them. What the kernel does on the
        // card is at worst a fault, for which there is a worker process.
        unsafe { start(launch.kernel.function, grid, block, launch.shared, self.stream, &mut args) }?;
        self.launched.set(self.launched.get() + 1);
        Ok(())
    }

    pub(super) fn threads_per_sm(&self) -> Result<u32> {
        self.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)
    }

    pub(super) fn most_shared_bytes(&self) -> Result<u32> {
        self.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
    }
}
