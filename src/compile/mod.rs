//! Units to cubins through NVRTC or nvcc, a cache keyed by content, and what the compiled code shows.

mod backend;
mod program;
mod ptx;
mod sass;
mod signature;

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use program::{Bound, Effects, Program, Refusal};
pub use signature::Packed;

use crate::builtin::{self, CacheError};
use crate::journal::Instructions;
use crate::plan::Unit;
use crate::toolkit::{self, Tool};

/// What is compiled for where there is no card.
pub const STAND_IN_ARCH: &str = "sm_90";

/// Compiles each unit once, for one kind of card, on whichever thread asks first.
#[derive(Debug)]
pub struct Compiler {
    arch: String,
    cache: PathBuf,
    /// Changes with this program, which analyses the code, and with the compilers.
    build: String,
    units: Mutex<HashMap<String, Arc<OnceLock<Outcome>>>>,
}

type Outcome = Result<Arc<Compiled>, String>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Compiled {
    #[serde(skip)]
    pub cubin: PathBuf,
    compiler: String,
    analysis: ptx::Analysis,
    /// Of each kernel.
    resources: Vec<Resources>,
    #[serde(skip)]
    sass: OnceLock<Option<BTreeMap<String, Instructions>>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Resources {
    registers: u32,
    shared_bytes: u64,
    local_bytes: u64,
}

impl Compiler {
    /// Why no kernel can be compiled, if none can.
    pub fn missing() -> Option<String> {
        Tool::Nvrtc.require().err().filter(|_| Tool::Nvcc.find().is_none())
    }

    /// Changes when a compiler does, and not when it is moved or copied.
    pub fn identity() -> String {
        crate::digest(&[Tool::Nvrtc, Tool::Nvcc].map(|tool| Some(tool.find()?.metadata().ok()?.len())))
    }

    pub fn new(arch: &str) -> Result<Self, CacheError> {
        let program = std::env::current_exe().and_then(|path| path.metadata()?.modified()).ok();
        let headers: Vec<_> = toolkit::include_dirs().iter().map(|folder| folder.to_string_lossy()).collect();
        let settings = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH"].map(std::env::var_os);
        Ok(Self {
            // The suffix adds Hopper's own instructions.
            arch: if arch == "sm_90" { "sm_90a" } else { arch }.to_owned(),
            cache: builtin::cache("kernels")?,
            build: crate::digest(&(program, Self::identity(), headers, settings)),
            units: Mutex::default(),
        })
    }

    /// Waits if another thread is at it. The error is the compiler's message.
    pub fn compile(&self, unit: &Unit) -> Outcome {
        let digest = unit.digest();
        let slot = self.units.lock().unwrap().entry(digest.clone()).or_default().clone();
        slot.get_or_init(|| self.fetch(unit, &digest).map(Arc::new)).clone()
    }

    fn fetch(&self, unit: &Unit, digest: &str) -> Result<Compiled, String> {
        let cubin = self.cache.join(crate::digest(&(digest, &self.arch, &self.build))).with_extension("cubin");
        let facts = cubin.with_extension("json");
        if let Some(cached) = recall::<Compiled>(&facts).filter(|_| cubin.exists()) {
            return Ok(Compiled { cubin, ..cached });
        }
        let (output, compiler) = backend::compile(unit, &self.arch)?;
        let kernels = &unit.settings.kernels;
        let analysis = ptx::analyse(&output.ptx, &output.entries);
        let analysis = analysis.map_err(|index| format!("`{}` is not a __global__ function", kernels[index]))?;
        let resources = analysis.kernels.iter().map(|kernel| Resources::of(&kernel.entry, &output.log)).collect();
        let compiled = Compiled { cubin, compiler, analysis, resources, sass: OnceLock::new() };
        let stored =
            store(&compiled.cubin, &output.cubin).and_then(|()| store(&facts, &serde_json::to_vec(&compiled)?));
        stored.map(|()| compiled).map_err(|error| format!("cannot write to {}: {error}", self.cache.display()))
    }
}

impl Compiled {
    /// Slower than compiling, so it is left until it is wanted.
    pub fn sass(&self) -> Option<&BTreeMap<String, Instructions>> {
        let path = self.cubin.with_extension("sass.json");
        let disassemble = || {
            // If the counts cannot be kept, they are only counted again.
            sass::disassemble(&self.cubin)
                .inspect(|counts| drop(serde_json::to_vec(counts).map(|json| store(&path, &json))))
        };
        self.sass.get_or_init(|| recall(&path).or_else(disassemble)).as_ref()
    }
}

impl Resources {
    /// From the log of `ptxas -v`.
    fn of(entry: &str, log: &str) -> Self {
        let own = log
            .split("Compiling entry function '")
            .find(|part| part.starts_with(&format!("{entry}'")))
            .unwrap_or_default();
        let before = |label: &str| {
            own.split_once(label).and_then(|(text, _)| text.rsplit(' ').next()?.parse().ok()).unwrap_or(0)
        };
        Self {
            registers: before(" registers") as u32,
            shared_bytes: before(" bytes smem"),
            local_bytes: before(" bytes stack frame").max(before(" bytes cumulative stack size")),
        }
    }
}

fn recall<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

/// Other runs share the cache, and must never see half a file.
fn store(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().expect("it is in the cache"))?;
    file.write_all(bytes)?;
    Ok(file.persist(path).map(drop)?)
}
