//! The studies and harness kernels that are embedded in the binary, and the cache that they are unpacked to.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use regex::Regex;

/// Each file's path in the source tree, and its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

#[derive(Debug, thiserror::Error)]
#[error("cannot write to the cache at {} (set XDG_CACHE_HOME to move it): {source}", path.display())]
pub struct CacheError {
    path: PathBuf,
    source: io::Error,
}

/// The names that stand for a file under `experiments/`.
pub fn experiments() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(path, _)| path.strip_prefix("experiments/")?.strip_suffix(".toml"))
}

/// The names that stand for a folder under `kernels/`.
pub fn workloads() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(path, _)| path.strip_prefix("kernels/")?.strip_suffix("/workload.toml"))
}

/// Writes `experiments/` and `kernels/` into `folder`, or nothing if that would replace a file.
pub fn write_to(folder: &Path) -> io::Result<()> {
    if let Some(taken) = FILES.iter().map(|(path, _)| folder.join(path)).find(|path| path.exists()) {
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, format!("{} already exists", taken.display())));
    }
    FILES.iter().try_for_each(|(path, text)| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().expect("it was joined to a folder"))?;
        fs::write(path, text)
    })
}

/// A folder that holds the embedded files, so that they are loaded as any user's are.
pub fn root() -> Result<PathBuf, CacheError> {
    let cache = cache("builtin")?;
    let root = cache.join(crate::digest(&FILES));
    let unpack = || {
        let staging = tempfile::tempdir_in(&cache)?;
        write_to(staging.path())?;
        // Another process may have got there first.
        fs::rename(staging.path(), &root).or_else(|error| if root.exists() { Ok(()) } else { Err(error) })
    };
    if !root.exists() {
        unpack().map_err(|source| CacheError { path: cache.clone(), source })?;
    }
    Ok(root)
}

/// Starts each path to an unpacked file where the source tree does.
pub fn shorten(text: &str) -> String {
    static UNPACKED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("/[^ \n]*/warpsweep/builtin/[0-9a-f]+/(?:experiments/(?:[a-z]+/)?(?:[.][.]/)+)?").unwrap()
    });
    UNPACKED.replace_all(text, "").into_owned()
}

/// A folder of this program's cache, made if need be.
pub fn cache(name: &str) -> Result<PathBuf, CacheError> {
    let chosen = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let home = chosen.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
    let path = home.join("warpsweep").join(name);
    fs::create_dir_all(&path).and_then(|()| path.canonicalize()).map_err(|source| CacheError { path, source })
}
