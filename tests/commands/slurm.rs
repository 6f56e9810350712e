//! The job array on a real Slurm.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use warpsweep::journal::{Journal, Point};

use crate::common::{have, warpsweep};
use crate::repository;

const SWEEP: &str = r#"experiment = [
    { workload = "silhouette", variants = ["cpu", "cpu_parallel"], axes = { n = [50, 60, 70], d = [2, 3] } },
    { workload = "distance", variants = ["cpu", "cpu_parallel"], axes = { n = [50, 60], d = 2 } },
]"#;

/// Runs four shards, cuts one's journal short after its first point as a preemption would, and requeues that task.
const SCENARIO: &str = r#"
    set -e
    trap 'cat ./*.log' ERR
    finish() { while [[ -n $(squeue --noheader) ]]; do sleep 0.2; done; }
    job=$(sbatch --parsable --gres=none --array=0-3 "$0" 4 "the parts" sweep.toml)
    finish
    sed -i '/"record":"point"/q' "the parts/shard-1/journal.jsonl"
    cp -r "the parts/shard-1" preempted
    scontrol requeue "${job}_1"
    sbatch --wait --dependency="afterany:$job" --output=merge.log --wrap 'warpsweep merge "the parts"/* --out merged'
"#;

fn rows(folder: &Path) -> Vec<Vec<String>> {
    let mut table = csv::Reader::from_path(folder.join("results.csv")).unwrap();
    // The columns from `detail` on are measurements.
    let identity = table.headers().unwrap().iter().position(|column| column == "detail").unwrap();
    table.records().map(|row| row.unwrap().iter().take(identity).map(str::to_owned).collect()).collect()
}

#[test]
fn four_shards_and_a_requeue_give_the_rows_of_the_whole() {
    let folder = tempfile::tempdir().unwrap();
    let is_root = folder.path().metadata().unwrap().uid() == 0;
    if !have("Slurm, run as root,", is_root && Path::new("/usr/sbin/slurmctld").exists()) {
        return;
    }
    std::fs::write(folder.path().join("sweep.toml"), SWEEP).unwrap();
    let binary = Path::new(env!("CARGO_BIN_EXE_warpsweep"));
    assert_cmd::Command::new(repository().join("scripts/with_slurm.sh"))
        .current_dir(&folder)
        .envs(warpsweep(folder.path()).get_envs().filter_map(|(name, value)| Some((name, value?))))
        .env("PATH", format!("{}:{}", binary.with_file_name("").display(), std::env::var("PATH").unwrap()))
        .args(["bash", "-c", SCENARIO])
        .arg(repository().join("scripts/sweep.sbatch"))
        .timeout(Duration::from_secs(600))
        .assert()
        .success();
    warpsweep(folder.path()).args(["sweep.toml", "--out", "whole"]).assert().success();

    let merged = rows(&folder.path().join("merged"));
    assert_eq!(merged, rows(&folder.path().join("whole")));
    assert!(merged.iter().filter(|row| row.last().unwrap() == "ok").count() >= 16);

    let points = |name: &str| Vec::from_iter(Journal::read(&folder.path().join(name)).unwrap().points.into_values());
    let (kept, resumed): (Vec<Point>, _) = (points("preempted"), points("the parts/shard-1"));
    assert!(kept.len() == 1 && resumed.len() > 1);
    assert!(resumed.contains(&kept[0]), "a finished point was measured again");
}
