//! Whole runs on a machine with no GPU.

use std::process::Command;

use itertools::Itertools;
use warpsweep::array::DType;
use warpsweep::data::{Content, Wanted};
use warpsweep::toolkit::Tool;
use warpsweep::verdict::Verdict;

use crate::{Folder, have, rows, verdicts};

const SMALL: &str = "[[experiment]]\nworkload = 'silhouette'\nvariants = ['cpu', 'dead_code', 'naive']\naxes = { n = [100] }\nmeasure = { max_samples = 4 }";

#[test]
fn the_sweep_measures_the_cpu_and_skips_the_rest_with_no_cuda_at_all() {
    let folder = Folder::with(&[]);
    folder.run_without_cuda("sweep --out out").ends(0).says("No GPU");
    let (on_cpu, on_gpu): (Vec<_>, Vec<_>) = folder.points("out").into_iter().partition(|point| point.on_cpu);
    assert!(
        on_gpu.len() > 100 && on_gpu.iter().all(|point| point.verdict == Verdict::Skipped && point.timing.is_none())
    );
    assert!(on_cpu.iter().filter(|point| point.verdict == Verdict::Ok && point.timing.is_some()).count() > 10);
    for file in ["results.csv", "results.parquet", "report.md", "report.html", "charts/distance-time-by-n.png"] {
        assert!(folder.path("out").join(file).exists(), "{file}");
    }
}

#[test]
fn a_compiler_alone_proves_dead_code() {
    if have(Tool::Nvrtc) {
        let folder = Folder::with(&[("s.toml", SMALL)]);
        folder.run("s.toml --out out").ends(0);
        assert_eq!(verdicts(&folder.points("out")), "cpu=ok dead_code=dead_code naive=skipped");
    }
}

#[test]
fn the_exit_status_says_what_was_missed() {
    let folder = rows();
    folder.write("s.toml", SMALL);
    folder.run_without_cuda("rows.toml").ends(2).says("nothing could be measured");
    folder.run_without_cuda("s.toml --require-gpu").ends(1);
    folder.run_without_cuda("s.toml --require-gpu --variant cpu").ends(0);
    assert_eq!(folder.path("reports/s").read_dir().unwrap().count(), 2);
    folder.run_without_cuda("s.toml --out .").ends(2).says("not empty");
}

#[test]
fn loaded_inputs_give_the_known_scores() {
    let folder = Folder::with(&[("s.toml", SMALL), ("p.csv", "0\n1\n10\n"), ("l.csv", "7\n7\n3\n")]);
    folder.run_without_cuda("s.toml --input points=p.csv --input labels=l.csv --save-outputs --out out").ends(0);
    let wanted = Wanted { dtype: DType::F32, rank: 1, content: Content::Numbers };
    let scores = warpsweep::data::read(&folder.path("out/outputs/silhouette.cpu.scores.npy"), wanted).unwrap().array;
    assert_eq!(scores.as_slice::<f32>().unwrap(), [0.9, 8.0 / 9.0, 0.0]);
}

#[test]
fn names_never_steer_where_outputs_are_saved() {
    let folder = Folder::with(&[("s.toml", &format!("{SMALL}\nname = '../up'"))]);
    folder.run_without_cuda("s.toml --set d=1,2 --save-outputs --out out").ends(0);
    let saved =
        folder.path("out/outputs").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).sorted().collect_vec();
    assert_eq!(
        saved,
        [1, 2]
            .map(|d| format!("%2E.%2Fup.cpu.scores.n=100.d={d}.k=16.data=uniform.npy"))
            .each_ref()
            .map(|name| &**name)
    );
}

#[test]
fn a_cpu_variant_is_judged_against_a_file() {
    let workload = "[buffers]\npoints = { type = 'f32', shape = [2, 1], init = 'sequence', step = 3 }\n\
        out = { type = 'f32', shape = [2, 2], role = 'output', expected = 'right.csv' }\n\
        [[variant]]\nname = 'cpu'\ncpu = 'distance::serial'\nargs = ['out', 'points']";
    let folder = Folder::with(&[("w.toml", workload), ("right.csv", "0,3\n3,0\n")]);
    folder.run_without_cuda("w.toml").ends(0).says("1 ok");
    folder.write("right.csv", "0,3\n4,0\n");
    folder
        .run_without_cuda("w.toml")
        .ends(1)
        .says("1 of 4 cells of `out` outside the tolerance, first at [1, 0]: found 3.0, expected 4.0");

    let right = warpsweep::array::Array::from_slice(&[2, 2], &[0.0, 3.0, 3.0, 0.0]);
    warpsweep::data::write_npy(&folder.path("right.npy"), &right).unwrap();
    folder.edit("w.toml", ", expected = 'right.csv' }", " }\n[check]\nreference = 'right.npy'");
    folder.run_without_cuda("w.toml").ends(0).says("1 ok");
}

#[test]
fn nsys_sees_a_range_for_each_run_in_the_worker() {
    if !have(Tool::Nsys) {
        return;
    }
    let folder = Folder::with(&[("s.toml", SMALL)]);
    let nsys = |line: &str| {
        let mut command = Command::new(Tool::Nsys.find().unwrap());
        command
            .args(shlex::split(line).unwrap())
            .current_dir(folder.path(""))
            .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        crate::Ran::from(command.env(warpsweep::toolkit::ONLY, "").output().unwrap()).ends(0)
    };
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_warpsweep")).unwrap();
    nsys(&format!("profile -t nvtx -s none --cpuctxsw=none -o trace {program} s.toml --variant cpu"));
    let ranges = nsys("stats -r nvtx_pushpop_trace -f csv trace.nsys-rep").stdout;
    let count = |name: &str| ranges.lines().filter(|line| line.contains(&format!(",:{name},"))).count();
    assert_eq!(
        [count("verify"), count("measure"), count("silhouette/cpu n=100 d=16 k=16 data=uniform")],
        [1, 4, 5],
        "{ranges}"
    );
}

#[test]
fn exported_studies_run_their_own_copy() {
    let folder = Folder::with(&[]);
    folder.run("export mine").ends(0);
    folder.edit("mine/kernels/routing/workload.toml", "[axes]", "[axes]\nedited = []");
    folder.run("check mine/experiments/sweep.toml").ends(2).says("this axis is empty");
    folder.run("export mine").ends(2).says("already exists");
}

#[test]
fn the_small_commands_answer() {
    let folder = Folder::with(&[]);
    folder.run_without_cuda("doctor").ends(0).says("pip install 'nvidia-cuda-nvrtc");
    folder.run_without_cuda("profile sweep").ends(2).says("nsys was not found: install it with");
    folder.run("completions bash").ends(0).says("--save-outputs");
    assert!(folder.run("schema").ends(0).json()["$defs"]["Variant"]["properties"]["where"].is_object());
}

/// The file was written on the test device, and has every kind of record. It must never be changed.
#[test]
fn a_journal_of_format_1_opens_whole() {
    let folder = Folder::with(&[("old/journal.jsonl", include_str!("format_1.jsonl"))]);
    assert_eq!(
        verdicts(&folder.points("old")),
        ["plain=ok slow=ok wrong=wrong bad_address=out_of_bounds"; 2].join(" ")
    );
    folder.run("report old").ends(0);
    let table = std::fs::read_to_string(folder.path("old/results.csv")).unwrap();
    assert!(table.lines().nth(1).unwrap().ends_with(",9.5") && table.contains("Test A,gated_events,20.0"), "{table}");
}
