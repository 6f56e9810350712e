//! The supervisor, with real workers that crash and hang on the test device.

use std::process::Command;

use itertools::Itertools;
use warpsweep::journal::Journal;
use warpsweep::toolkit::Tool;

use crate::test_device::{eventually, workload};
use crate::{Folder, Ran, have, verdicts};

fn signal(name: &str, pid: &str) {
    assert!(Command::new("sh").args(["-c", "kill -$0 $1", name, pid]).status().unwrap().success());
}

/// An orphan may stay a zombie where nothing reaps it.
fn is_gone(pid: &str) -> bool {
    !std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
}

fn points_written(folder: &Folder) -> usize {
    std::fs::read_to_string(folder.path("out/journal.jsonl")).unwrap().matches(r#""record":"point""#).count()
}

#[test]
fn each_failure_costs_one_row() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = workload(&["plain", "bad_address", "traps", "wrong", "aborts", "fails_late", "waits", "slow"], "10");
    folder.edit("w.toml", "timeout_s = 20", "timeout_s = 2");
    folder.write("hold", "");
    folder.run_on("A", "w.toml --out out").ends(1);
    let points = folder.points("out");
    assert_eq!(
        verdicts(&points),
        "plain=ok bad_address=out_of_bounds traps=crashed wrong=wrong aborts=crashed fails_late=crashed waits=timeout slow=ok"
    );
    let medians = points.iter().map(|point| point.timing.as_ref().map(|timing| timing.samples_us[0])).collect_vec();
    assert_eq!(medians, [Some(10.0), None, None, Some(10.0), None, None, None, Some(20.0)]);
    assert!(is_gone(&std::fs::read_to_string(folder.path("pid")).unwrap()));
}

#[test]
fn expect_changes_the_exit_status_and_never_the_verdict() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = workload(&["plain", "wrong"], "10, 20");
    folder.edit("w.toml", "name = 'wrong'", "name = 'wrong'\nexpect = \"n == 10 ? 'wrong' : 'ok'\"");
    folder.run_on("A", "w.toml --set n=10").ends(0);
    folder.run_on("A", "w.toml --set n=20 --out out").ends(1);
    assert_eq!(verdicts(&folder.points("out")), "plain=ok wrong=wrong");
}

#[test]
fn a_failed_reference_leaves_its_dependants_unchecked_and_the_run_failing() {
    if !have(Tool::Nvrtc) {
        return;
    }
    for reference in ["traps", "wrong"] {
        let folder = workload(&[reference, "plain"], "10");
        folder
            .run_on("A", "w.toml --variant plain --out out")
            .ends(1)
            .says(&format!("the reference `{reference}` n=10"));
        assert_eq!(verdicts(&folder.points("out")), "plain=unchecked");
    }
}

#[test]
fn a_point_that_does_not_fit_is_skipped_with_the_sizes() {
    if have(Tool::Nvrtc) {
        let folder = workload(&["plain"], "10, 268435456");
        folder.run_on("A", "w.toml --out out").ends(0);
        assert!(
            folder.points("out")[1]
                .detail
                .contains("1.00 GiB of buffers need 3.00 GiB to check and time, and 64.00 MiB")
        );
    }
}

#[test]
fn a_stopped_run_leaves_no_worker_and_resumes() {
    if !have(Tool::Nvrtc) {
        return;
    }
    for name in ["KILL", "TERM"] {
        let folder = workload(&["plain", "waits"], "10, 20");
        folder.edit("w.toml", "name = 'waits'", "name = 'waits'\nwhere = 'n == 20'");
        let (mut supervisor, worker) = folder.hold("w.toml --out out");
        eventually(|| points_written(&folder) == 2);
        folder.run_on("A", "w.toml --out out --resume").ends(2).says("another run is writing");
        signal(name, &supervisor.id().to_string());
        assert!(!supervisor.wait().unwrap().success());
        eventually(|| is_gone(&worker));
        folder.release();

        let journal = std::fs::read(folder.path("out/journal.jsonl")).unwrap();
        folder.write("out/journal.jsonl", [&journal[..], br#"{"record":"point","ord"#].concat());
        folder.run_on("A", "w.toml --out out").ends(2).says("--resume");
        folder.run_on("A", "w.toml --out out --resume").ends(0).says("2 of them done");
        assert_eq!(verdicts(&folder.points("out")), "plain=ok waits=skipped plain=ok waits=ok");
        assert_eq!(points_written(&folder), 4);
    }
}

#[test]
fn a_worker_that_is_killed_from_outside_costs_nothing() {
    if have(Tool::Nvrtc) {
        let folder = workload(&["plain", "waits"], "10");
        let (supervisor, worker) = folder.hold("w.toml --out out");
        signal("STOP", &worker);
        folder.release();
        signal("KILL", &worker);
        Ran::from(supervisor.wait_with_output().unwrap()).ends(0);
        assert_eq!(verdicts(&folder.points("out")), "plain=ok waits=ok");
    }
}

#[test]
fn a_full_disk_loses_only_what_was_not_written() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = workload(&["plain"], &(1..40).join(","));
    // The compile cache is filled first, since its files would pass the limit too.
    folder.run_on("A", "w.toml --set n=1").ends(0);
    let plain = folder.on("A", "w.toml --out out");
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$0\" \"$@\""])
        .arg(plain.get_program())
        .args(plain.get_args());
    limited.envs(plain.get_envs().map(|(name, value)| (name, value.unwrap()))).current_dir(folder.path(""));
    Ran::from(limited.output().unwrap()).ends(2).says("journal.jsonl");
    assert!((1..39).contains(&folder.points("out").len()));
    folder.run_on("A", "w.toml --out out --resume").ends(0);
    assert_eq!(folder.points("out").len(), 39);
}

#[test]
fn resuming_measures_again_what_has_changed() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = workload(&["plain", "slow"], "10");
    let mut written = 0;
    let mut measured = |cards| {
        folder.run_on(cards, "w.toml --out out --resume").ends(0);
        points_written(&folder) - std::mem::replace(&mut written, points_written(&folder))
    };
    assert_eq!([measured("A"), measured("A")], [2, 0]);
    for (file, old, new, points) in [
        ("w.toml", "[buffers]", "# A comment.\n[buffers]", 0),
        ("k.cu", "*out", "out[0]", 2),
        ("k.h", "1", "2", 2),
        ("w.toml", "name = 'slow'", "name = 'slow'\nflags = ['--use_fast_math']", 1),
        ("w.toml", "shape = ['n']", "shape = ['n'], high = 2", 2),
        ("w.toml", "[10]", "[10, 20]", 2),
    ] {
        folder.edit(file, old, new);
        assert_eq!(measured("A"), points, "{new}");
    }
    assert_eq!(measured("B"), 4);
    folder.run_on("B", "w.toml --out out --resume --set n=30").ends(2).says("which this sweep does not have");
    folder.run_on("", "w.toml --out out --resume").ends(2).says("measured on a GPU");
    assert_eq!(folder.points("out").len(), 4);
}

#[test]
fn cards_share_the_groups_and_never_split_one() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = workload(&["plain", "traps", "slow"], &(1..=20).join(","));
    folder.run_on("ABB", "w.toml --devices all --out out").ends(1);
    let points = folder.points("out");
    assert_eq!(verdicts(&points), ["plain=ok traps=crashed slow=ok"; 20].join(" "));
    assert!(points.chunks(3).all(|group| group.iter().map(|point| &point.card).all_equal()));
    assert_eq!(points.iter().map(|point| &point.card).unique().count(), 3);

    folder.run_on("AB", "w.toml --variant plain --devices 1 --out second").ends(0);
    let cards = Journal::read(&folder.path("second")).unwrap().cards;
    assert_eq!(cards.values().map(|card| &*card.name).collect_vec(), ["Test B"]);
    folder.run_on("AB", "w.toml --devices 0,2").ends(2).says("there is no device 2");
}

#[test]
fn with_no_warm_up_each_sample_has_its_own_process() {
    if have(Tool::Nvrtc) {
        let folder = workload(&["plain"], "10");
        folder.edit("w.toml", "timeout_s = 20", "warmup = 'none', max_samples = 4, budget_s = 100");
        folder.run_on("A", "w.toml --out out").ends(0);
        let timing = folder.points("out")[0].timing.clone().unwrap();
        assert_eq!((timing.warmup, timing.samples_us.len()), (0, 4));
    }
}

#[test]
fn an_old_driver_gets_a_message() {
    let folder = workload(&["plain"], "10");
    Ran::from(folder.on("A", "doctor").env("FAKE_DRIVER", "12020").output().unwrap())
        .ends(0)
        .says("CUDA 12.2, which is too old");
    Ran::from(folder.on("A", "w.toml").env("FAKE_DRIVER", "11040").output().unwrap()).ends(2).says("too old");
}

#[test]
fn an_impossible_time_is_missing_work_unless_the_output_is_right() {
    if !have(Tool::Nvrtc) {
        return;
    }
    let folder = workload(&["plain", "wrong"], "10");
    folder.edit("w.toml", "[buffers]", "work = { bytes = 1e15 }\n[buffers]");
    folder.run_on("A", "w.toml --out out").ends(1);
    let kinds = |point: &warpsweep::journal::Point| point.findings.iter().map(|finding| finding.kind).join(" ");
    let common = "low_occupancy grid_too_small launch_bound cache_resident above_limit";
    assert_eq!(
        folder.points("out").iter().map(kinds).collect_vec(),
        [common.to_owned(), format!("{common} work_missing")]
    );
}
