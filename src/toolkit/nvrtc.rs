//! A safe call of NVRTC that gives a cubin, which cudarc's own does not.

use std::ffi::{CStr, CString, c_char};
use std::sync::LazyLock;

use cudarc::nvrtc::{result, sys};

use super::{Tool, load, matching};

pub struct Output {
    pub cubin: Vec<u8>,
    pub ptx: String,
    pub log: String,
    /// The mangled name of each kernel that was asked for.
    pub entries: Vec<String>,
}

/// Loads it if need be.
pub fn version() -> Result<(i32, i32), String> {
    static VERSION: LazyLock<Result<(i32, i32), String>> = LazyLock::new(|| {
        let path = Tool::Nvrtc.require()?;
        // NVRTC opens its second half by name, which fails outside the loader's search path.
        let folder = path.parent().map(std::path::Path::to_owned);
        matching(&folder, &["libnvrtc-builtins.so.1[0-9].[0-9]"]).iter().try_for_each(|builtins| load(builtins))?;
        load(path)?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the library is loaded, and both pointers are to live integers.
        unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map_err(|error| error.to_string())?;
        Ok((major, minor))
    });
    VERSION.clone()
}

/// The error is the compiler's log.
pub fn compile(source: &str, name: &str, kernels: &[&str], options: &[String]) -> Result<Output, String> {
    version()?;
    if options.iter().any(|option| option.contains('\0')) {
        return Err("a flag holds a NUL character".to_owned());
    }
    let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
    let (source, name) = (c_string(source)?, c_string(name)?);
    let kernels = kernels.iter().map(|kernel| c_string(kernel)).collect::<Result<Vec<_>, _>>()?;
    let program = Program(result::create_program(&source, Some(&name)).map_err(|error| error.to_string())?);
    for kernel in &kernels {
        // SAFETY: the program and the string are alive.
        unsafe { sys::nvrtcAddNameExpression(program.0, kernel.as_ptr()) }
            .result()
            .map_err(|error| error.to_string())?;
    }
    // SAFETY: the program is alive, and so are the strings that it was made from.
    let compiled = unsafe { result::compile_program(program.0, options) };
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned();
    let log = text(program.fetch(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)?);
    if compiled.is_err() {
        return Err(log);
    }
    let ptx = text(program.fetch(sys::nvrtcGetPTXSize, sys::nvrtcGetPTX)?);
    let entries = kernels.iter().map(|kernel| program.mangled(kernel)).collect::<Result<_, _>>()?;
    Ok(Output { cubin: program.fetch(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)?, ptx, log, entries })
}

struct Program(sys::nvrtcProgram);

impl Program {
    fn mangled(&self, kernel: &CStr) -> Result<String, String> {
        let mut name = std::ptr::null();
        // SAFETY: the program is alive and compiled. On success `name` is a string that lives as long as it does.
        unsafe {
            sys::nvrtcGetLoweredName(self.0, kernel.as_ptr(), &mut name).result().map_err(|error| error.to_string())?;
            Ok(CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    fn fetch(
        &self,
        size_of: unsafe fn(sys::nvrtcProgram, *mut usize) -> sys::nvrtcResult,
        copy: unsafe fn(sys::nvrtcProgram, *mut c_char) -> sys::nvrtcResult,
    ) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the program is alive, and `size` is a live integer.
        unsafe { size_of(self.0, &mut size) }.result().map_err(|error| error.to_string())?;
        let mut bytes = vec![0u8; size];
        // SAFETY: `bytes` has the size that NVRTC asked for.
        unsafe { copy(self.0, bytes.as_mut_ptr().cast()) }.result().map_err(|error| error.to_string())?;
        Ok(bytes)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: it was made by `create_program`, and is destroyed only here.
        let _ = unsafe { result::destroy_program(self.0) };
    }
}
