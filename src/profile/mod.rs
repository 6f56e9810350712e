//! Runs a sweep's points again under NVIDIA's profilers, and joins what they saw to the rows by the NVTX names.

mod ncu;
mod nsys;

use std::collections::HashMap;
use std::process::Output;

use crate::journal::{Profile, Record};
use crate::run::{Error, Run};

pub use nsys::preflight;

type Row = HashMap<String, String>;
/// By point name, then by column.
type Seen = HashMap<String, Vec<(&'static str, f64)>>;

/// Adds `nsys_median_us`, and leaves a `.nsys-rep` for each card in the run's folder.
pub fn trace(run: &mut Run) -> Result<(), Error> {
    for (index, replay) in run.replays(|_| true).iter().enumerate() {
        let name = if index == 0 { "trace".to_owned() } else { format!("trace-{index}") };
        let seen = nsys::trace(run, replay, &run.folder.join(name).with_extension("nsys-rep"))?;
        join(run, seen)?;
    }
    Ok(())
}

/// Adds `active_lanes_pct`, `bank_conflicts` and `dram_gb_per_s`.
pub fn count(run: &mut Run) -> Result<(), Error> {
    run.replays(|_| true).iter().try_for_each(|replay| ncu::count(run, replay).and_then(|seen| join(run, seen)))
}

fn join(run: &mut Run, mut seen: Seen) -> Result<(), Error> {
    let profile = |point: &String| {
        let columns = seen.remove(point)?.into_iter().filter(|(_, value)| value.is_finite());
        Some(Profile { point: point.clone(), columns: columns.map(|(name, value)| (name.to_owned(), value)).collect() })
    };
    let profiles: Vec<_> = run.journal.points.keys().filter_map(profile).collect();
    profiles.into_iter().try_for_each(|profile| run.append(Record::Profile(profile)))
}

fn failed(tool: &str, output: &Output) -> Error {
    let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    Error::Tool(format!("{tool} failed ({}): {}", output.status, said.trim()))
}

/// The rows of the CSV table that follows a tool's own chatter, each by its column names.
fn table(text: &str, first_column: &str) -> Vec<Row> {
    let start = text.split_inclusive('\n').take_while(|line| !line.starts_with(first_column)).map(str::len).sum();
    csv::Reader::from_reader(&text.as_bytes()[start..]).into_deserialize().flatten().collect()
}
