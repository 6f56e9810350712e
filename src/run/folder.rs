//! Where a run's files go.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Error;
use crate::plan::Case;

/// Leaves room in a name of 255 bytes for four such parts.
const LONGEST_PART: usize = 60;

fn parent(stem: &str) -> PathBuf {
    Path::new("reports").join(file_name(stem))
}

/// Makes a folder that no other run has.
pub fn fresh(stem: &str) -> Result<PathBuf, Error> {
    let (parent, time) = (parent(stem), jiff::Timestamp::now().strftime("%Y-%m-%d_%H-%M-%S").to_string());
    fs::create_dir_all(&parent).map_err(|source| Error::Io { path: parent.clone(), source })?;
    for attempt in 1.. {
        let path = parent.join(if attempt == 1 { time.clone() } else { format!("{time}_{attempt:03}") });
        match fs::create_dir(&path) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(source) => return Err(Error::Io { path, source }),
        }
    }
    unreachable!("the attempts never end")
}

pub fn latest(stem: &str) -> Result<PathBuf, Error> {
    let runs = parent(stem).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let latest = runs.filter(|run| run.join(crate::journal::FILE_NAME).exists()).max();
    latest
        .ok_or_else(|| Error::Resume(format!("there is no run under {}: name one with --out", parent(stem).display())))
}

/// A user's text as part of a file's name. Different texts stay different, and none can steer a path.
pub fn file_name(text: &str) -> String {
    let mut name = String::new();
    for (at, part) in text.char_indices() {
        if part.is_alphanumeric() || "_=,+".contains(part) || (at > 0 && ".-".contains(part)) {
            name.push(part);
        } else {
            part.to_string().bytes().for_each(|byte| write!(name, "%{byte:02X}").unwrap());
        }
    }
    if name.len() > LONGEST_PART {
        name = format!("{}~{:.12}", &name[..name.floor_char_boundary(LONGEST_PART - 13)], crate::digest(&text));
    }
    name
}

/// What goes before and after a buffer's name in `<experiment>.<variant>.<buffer>[.<axis>=<value>...].npy`.
pub fn saved_outputs(folder: &Path, case: &Case, is_only_point: bool) -> (PathBuf, String) {
    let axes: String = case.axes.iter().map(|(axis, value)| format!(".{axis}={value}")).collect();
    let axes = axes.strip_prefix('.').filter(|_| !is_only_point).map(|axes| format!(".{}", file_name(axes)));
    (
        folder.join(format!("{}.{}", file_name(&case.experiment), file_name(&case.variant))),
        axes.unwrap_or_default() + ".npy",
    )
}
