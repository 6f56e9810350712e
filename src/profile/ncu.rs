//! Hardware counters from Nsight Compute.

use std::ffi::OsString;

use itertools::Itertools;

use super::{Row, Seen, failed, table};
use crate::run::{Error, Replay, Run};
use crate::toolkit::Tool;

const METRICS: [&str; 5] = [
    "smsp__thread_inst_executed.sum",
    "smsp__inst_executed.sum",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    "dram__bytes.sum",
    "gpu__time_duration.sum",
];

pub fn count(run: &Run, replay: &Replay) -> Result<Seen, Error> {
    let ncu = Tool::Ncu.require().map_err(Error::Tool)?;
    let options =
        "--clock-control none --nvtx --nvtx-include measure/ --csv --page raw --print-units base --metrics".split(' ');
    let words =
        [ncu.into()].into_iter().chain(options.map(OsString::from)).chain([METRICS.join(",").into()]).collect_vec();
    let output = run.replay(replay, &words, |_| (0, 1))?;
    let text = String::from_utf8_lossy(&output.stdout);
    if text.contains("ERR_NVGPUCTRPERM") {
        let advice = "run as root, or load the driver with NVreg_RestrictProfilingToAdminUsers=0";
        return Err(Error::Tool(format!("the driver does not let this user read the card's counters: {advice}")));
    }
    // ncu lists each point's timed launches in the order that they were made.
    let numbers = |row: Row| {
        METRICS.iter().map(|metric| row.get(*metric)?.replace(',', "").parse().ok()).collect::<Option<Vec<f64>>>()
    };
    let launches = table(&text, "\"ID\"").into_iter().filter_map(numbers).collect_vec();
    let counts = replay.points.iter().map(|point| run.case(point).timed_launches().count()).collect_vec();
    if !output.status.success() || launches.len() != counts.iter().sum::<usize>() {
        return Err(failed("ncu", &output));
    }
    let mut launches = launches.into_iter();
    let columns = |count| {
        let add = |sums: [f64; 5], launch: Vec<f64>| std::array::from_fn(|metric| sums[metric] + launch[metric]);
        let [lanes, instructions, conflicts, bytes, nanoseconds] = launches.by_ref().take(count).fold([0.0; 5], add);
        vec![
            ("active_lanes_pct", 100.0 * lanes / (32.0 * instructions)),
            ("bank_conflicts", conflicts),
            ("dram_gb_per_s", bytes / nanoseconds),
        ]
    };
    Ok(replay.points.iter().map(|point| point.name()).zip(counts.into_iter().map(columns)).collect())
}
