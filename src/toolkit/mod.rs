//! Finds CUDA's libraries and programs in a toolkit, a conda environment or pip wheels. None is needed to build.
#![allow(unsafe_code, reason = "libraries are loaded and called at run time")]

pub mod nvrtc;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;

/// If set, the only folders that are searched, separated by colons.
pub const ONLY: &str = "WARPSWEEP_CUDA";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Nvrtc,
    Nvcc,
    Nvdisasm,
    Cupti,
    Nsys,
    Ncu,
    Sanitizer,
}

impl Tool {
    pub const ALL: [Self; 7] =
        [Self::Nvrtc, Self::Nvcc, Self::Nvdisasm, Self::Cupti, Self::Nsys, Self::Ncu, Self::Sanitizer];

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn purpose(self) -> &'static str {
        self.facts().1
    }

    /// A command that installs it.
    pub fn install(self) -> &'static str {
        self.facts().2
    }

    fn facts(self) -> (&'static str, &'static str, &'static str) {
        const NSIGHT: &str = "conda install -c conda-forge nsight-compute";
        match self {
            Self::Nvrtc => ("NVRTC", "compiles kernels", "pip install 'nvidia-cuda-nvrtc==13.0.*'"),
            Self::Nvcc => {
                ("nvcc", "compiles files with host code", "conda install -c conda-forge cuda-nvcc cuda-version=13.0")
            }
            Self::Nvdisasm => ("nvdisasm", "counts machine instructions", "conda install -c conda-forge cuda-nvdisasm"),
            Self::Cupti => ("CUPTI", "times kernels as a profiler does", "pip install 'nvidia-cuda-cupti==13.0.*'"),
            Self::Nsys => ("nsys", "is run by `profile`", NSIGHT),
            Self::Ncu => ("ncu", "is run by `profile --counters`", NSIGHT),
            Self::Sanitizer => {
                ("compute-sanitizer", "is run by `--sanitize`", "conda install -c conda-forge cuda-sanitizer-api")
            }
        }
    }

    pub fn find(self) -> Option<&'static Path> {
        static FOUND: [std::sync::OnceLock<Option<PathBuf>>; 7] = [const { std::sync::OnceLock::new() }; 7];
        let search = || match self {
            Self::Nvrtc => library("libnvrtc"),
            Self::Cupti => library("libcupti"),
            _ => program(self.name()),
        };
        FOUND[self as usize].get_or_init(search).as_deref()
    }

    pub fn require(self) -> Result<&'static Path, String> {
        self.find().ok_or_else(|| format!("{} was not found: install it with `{}`", self.name(), self.install()))
    }
}

fn listed(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).iter().flat_map(env::split_paths).filter(|path| path.is_absolute()).collect()
}

fn matching<'a>(folders: impl IntoIterator<Item = &'a PathBuf>, patterns: &[&str]) -> Vec<PathBuf> {
    let patterns = folders.into_iter().cartesian_product(patterns);
    let globs =
        patterns.map(|(folder, pattern)| format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy())));
    // Of several versions, the newest sorts last.
    globs.flat_map(|pattern| glob::glob(&pattern).into_iter().flatten().flatten().sorted().rev()).collect()
}

/// Folders that may have CUDA's `bin`, `lib` and `include`, the user's choices first.
static ROOTS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    if env::var_os(ONLY).is_some() {
        return listed(ONLY);
    }
    let prefixes = |name| {
        which::which_all(name).into_iter().flatten().filter_map(|path| Some(path.parent()?.parent()?.to_owned()))
    };
    let chosen = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().flat_map(listed).chain(prefixes("nvcc"));
    let pythons = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().flat_map(listed).chain(prefixes("python3"));
    let pythons =
        pythons.chain(env::home_dir().map(|home| home.join(".local"))).chain(["/usr/local".into()]).collect_vec();
    let packages = [listed("PYTHONPATH"), matching(&pythons, &["lib/python3*/*-packages"])].concat();
    let wheels = matching(&packages, &["nvidia/cu1[0-9]", "nvidia/cuda_*"]);
    chosen
        .chain(["/usr/local/cuda".into(), "/opt/cuda".into()])
        .chain(wheels)
        .unique()
        .filter(|root| root.is_dir())
        .collect()
});

fn unless_confined(folders: Vec<PathBuf>) -> Vec<PathBuf> {
    if env::var_os(ONLY).is_some() { Vec::new() } else { folders }
}

fn library(stem: &str) -> Option<PathBuf> {
    let system = matching(&["/usr".into()], &["lib/*-linux-gnu", "lib64"]);
    let folders = matching(&*ROOTS, &["lib64", "lib", "targets/*/lib", "extras/CUPTI/lib64"]);
    let folders = [folders, unless_confined([listed("LD_LIBRARY_PATH"), system].concat())].concat();
    let files =
        folders.iter().cartesian_product([13, 12]).map(|(folder, major)| folder.join(format!("{stem}.so.{major}")));
    files.into_iter().find(|file| file.exists())
}

fn program(name: &str) -> Option<PathBuf> {
    const NSIGHT: &str = "nsight-compute*/host/target-linux-*";
    let in_roots = matching(&*ROOTS, &["bin", "nsight-compute*", NSIGHT]);
    let standalone = matching(
        &["/opt/nvidia".into()],
        &["nsight-systems*/*/bin", "nsight-compute/*", "nsight-compute/*/host/target-linux-*"],
    );
    let folders = [in_roots, unless_confined([listed("PATH"), standalone].concat())].concat();
    which::which_in_global(name, env::join_paths(folders).ok()).ok()?.next()
}

/// Where CUDA's own headers are, for NVRTC, which does not know.
pub fn include_dirs() -> &'static [PathBuf] {
    static FOUND: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let mut folders = matching(&*ROOTS, &["include", "targets/*/include"]).into_iter();
        let headers = folders.find(|folder| folder.join("cuda_fp16.h").exists() && !folder.starts_with("/usr/include"));
        headers.into_iter().flat_map(|folder| [folder.join("cccl"), folder]).collect()
    });
    &FOUND
}

/// Loads a library for good, so that cudarc, which asks for it by its bare name, gets it.
pub fn load(path: &Path) -> Result<(), String> {
    // SAFETY: these are NVIDIA's libraries, whose initialisers need nothing of the caller.
    let library = unsafe { libloading::Library::new(path) };
    library.map(std::mem::forget).map_err(|error| format!("cannot load {}: {error}", path.display()))
}
