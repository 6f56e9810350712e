//! Kernel times from Nsight Systems.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use super::{Row, Seen, failed, table};
use crate::journal::Point;
use crate::run::{Error, Replay, Run};
use crate::stats::Summary;
use crate::toolkit::{self, Tool};

const MOST_SAMPLES: usize = 100;

/// Finds nsys, and the library without which it would run the whole sweep and then write no report.
pub fn preflight() -> Result<&'static Path, Error> {
    let nsys = Tool::Nsys.require().map_err(Error::Tool)?;
    let missing =
        "nsys needs libdw, which was not found: install it with `apt install libdw1` or `dnf install elfutils-libs`";
    toolkit::load("libdw.so.1".as_ref()).map_err(|_| Error::Tool(missing.to_owned()))?;
    Ok(nsys)
}

pub fn trace(run: &Run, replay: &Replay, report: &Path) -> Result<Seen, Error> {
    let nsys = preflight()?;
    let options = "profile --trace=cuda,nvtx --sample=none --cpuctxsw=none --force-overwrite=true --output".split(' ');
    // nsys gives `%` a meaning in the name of its report.
    let escaped = report.to_string_lossy().replace('%', "%%");
    let words = [nsys.into()].into_iter().chain(options.map(OsString::from)).chain([escaped.into()]).collect_vec();
    let samples = |point: &Point| point.timing.as_ref().map_or(1, |timing| timing.samples_us.len());
    let output = run.replay(replay, &words, |point| (1, samples(point).min(MOST_SAMPLES)))?;
    if !output.status.success() || !report.exists() {
        return Err(failed("nsys", &output));
    }

    let stats = || {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new(nsys);
        command.args(["stats", "--report=nvtx_gpu_proj_trace", "--format=csv", "--sqlite"]);
        command.arg(scratch.path().join("trace.sqlite")).arg(report).output()
    };
    let output = stats().map_err(|source| Error::Io { path: nsys.to_owned(), source })?;
    let seen = medians(&String::from_utf8_lossy(&output.stdout));
    if seen.is_empty() { Err(failed("nsys stats", &output)) } else { Ok(seen) }
}

/// A `measure` range, projected on the card, spans one sample. The ranges in it say whose.
fn medians(stats: &str) -> Seen {
    let ranges = table(stats, "Name,");
    // A range's name follows that of its domain, which is empty.
    let name = |range: &Row| Some(range.get("Name")?.strip_prefix(':')?.to_owned());
    let owners: HashMap<_, _> =
        ranges.iter().filter_map(|range| Some((range.get("ParentId")?, name(range)?))).collect();
    let sample = |range: &Row| {
        let nanoseconds: f64 = range.get("Projected Duration (ns)")?.parse().ok()?;
        Some((owners.get(range.get("RangeId")?)?.clone(), nanoseconds / 1e3))
    };
    let samples =
        ranges.iter().filter(|range| name(range).as_deref() == Some("measure")).filter_map(sample).into_group_map();
    let median = |(point, samples): (String, Vec<f64>)| {
        Some((point, vec![("nsys_median_us", Summary::of(&samples, 0.0)?.median)]))
    };
    samples.into_iter().filter_map(median).collect()
}
