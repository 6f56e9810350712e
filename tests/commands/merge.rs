//! Joining shards.

use std::path::PathBuf;

use warpsweep::journal::{Journal, Point, Record, Run, Shard, merge};

fn point(order: usize) -> Point {
    let record = serde_json::json!({
        "order": order, "experiment": "e", "variant": "v", "axes": { "n": order }, "on_cpu": true, "fingerprint": "",
        "verdict": "ok", "detail": "", "surprise": false, "findings": [], "work": {},
    });
    serde_json::from_value(record).unwrap()
}

/// A shard that should have two points.
fn shard(folder: &str, sweep: &str, (index, count): (usize, usize), orders: &[usize]) -> (PathBuf, Journal) {
    let mut journal = Journal::default();
    let shard = Some(Shard { index, count });
    journal.apply(Record::Run(Run { sweep: sweep.into(), shard, points: 2, ..Run::default() }));
    orders.iter().for_each(|&order| journal.apply(Record::Point(Box::new(point(order)))));
    (folder.into(), journal)
}

#[test]
fn rows_take_their_places_and_a_shared_one_stands_once() {
    let mut whole = Journal::default();
    let records = merge(&[shard("b", "s", (1, 2), &[0, 1]), shard("a", "s", (0, 2), &[0, 2])]).unwrap();
    records.into_iter().for_each(|record| whole.apply(record));
    assert!(whole.points.into_values().eq([0, 1, 2].map(point)));
    assert!(whole.runs.iter().map(|run| (run.shard, run.points)).eq([(None, 3); 2]));
}

#[test]
fn every_missing_doubled_and_unfinished_shard_is_named() {
    let shards = [shard("a", "s", (0, 4), &[0, 1]), shard("b", "s", (0, 4), &[0, 1]), shard("c", "s", (2, 4), &[4])];
    let message = merge(&shards).unwrap_err().to_string();
    for fault in ["0/4 is doubled: a and b", "1/4 is missing", "2/4 has 1 of its 2 points: finish c", "3/4 is missing"]
    {
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn what_is_not_of_one_sweep_is_refused() {
    let mut whole = shard("b", "s", (1, 2), &[2, 3]);
    whole.1.runs[0].shard = None;
    let cases = [
        (shard("b", "other", (1, 2), &[2, 3]), "a and b are shards of different sweeps"),
        (shard("b", "s", (1, 3), &[2, 3]), "a is one of 2 shards, and b one of 3"),
        (whole, "b is a whole run"),
    ];
    for (second, cause) in cases {
        let message = merge(&[shard("a", "s", (0, 2), &[0, 1]), second]).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
