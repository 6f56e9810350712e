//! `warpsweep compare`.

use itertools::Itertools;
use warpsweep::journal::{Journal, Point};
use warpsweep::report::{Comparison, Threshold};
use warpsweep::verdict::Verdict;

use crate::journals::{add, give, int, start};

const DEFAULT: Threshold = Threshold { percent: 5.0, microseconds: 0.2, gates_cpu: false };

fn run(variant: &str, median_us: f64, change: impl FnOnce(&mut Point)) -> Journal {
    let mut journal = start("e", &["n", "d"], &[]);
    change(add(&mut journal, variant, &[("n", int(1)), ("d", int(2))], median_us));
    journal
}

fn timed(median_us: f64) -> Journal {
    run("a", median_us, |_| {})
}

fn judged(verdict: Verdict) -> Journal {
    run("a", 100.0, |point| give(point, verdict))
}

/// Each point's outcome, and then `passes` or `fails`.
fn outcome(old: &Journal, new: &Journal) -> String {
    let result = Comparison::new(old, new, DEFAULT).unwrap().json();
    let outcomes = result["points"].as_array().unwrap().iter().map(|point| point["outcome"].as_str().unwrap());
    outcomes.chain([if result["passes"] == true { "passes" } else { "fails" }]).join(" ")
}

#[test]
fn a_time_changes_only_beyond_both_thresholds() {
    for (old, new, expected) in [
        (100.0, 110.0, "slower fails"),
        (110.0, 100.0, "faster passes"),
        (100.0, 105.1, "slower fails"),
        (100.0, 104.9, "tie passes"),
        (1.0, 1.19, "tie passes"),
        (1.0, 1.21, "slower fails"),
    ] {
        assert_eq!(outcome(&timed(old), &timed(new)), expected, "{old} to {new}");
    }
}

#[test]
fn overlapping_intervals_are_a_tie() {
    let noisy = run("a", 0.0, |point| point.timing.as_mut().unwrap().samples_us = vec![95.0, 120.0, 150.0]);
    assert_eq!(outcome(&timed(100.0), &noisy), "tie passes");
}

#[test]
fn a_worse_verdict_or_a_lost_point_fails() {
    use Verdict::*;
    for (old, new, expected) in [
        (Ok, Wrong, "worse_verdict fails"),
        (Ok, Unchecked, "worse_verdict fails"),
        (Unchecked, DeadCode, "worse_verdict fails"),
        (Ok, Skipped, "lost fails"),
        (Wrong, Ok, "better_verdict passes"),
        (Wrong, OutOfBounds, "unranked passes"),
        (Skipped, Ok, "new passes"),
    ] {
        assert_eq!(outcome(&judged(old), &judged(new)), expected, "{old} to {new}");
    }
    let surprise = run("a", 1.0, |point| (point.verdict, point.surprise) = (Crashed, true));
    assert_eq!(outcome(&judged(Wrong), &surprise), "worse_verdict fails");
    assert_eq!(outcome(&timed(1.0), &run("b", 1.0, |_| {})), "lost new fails");
}

#[test]
fn a_cpu_time_gates_only_on_request_and_its_verdict_always() {
    let [old, new] = [100.0, 200.0].map(|time| run("cpu", time, |_| {}));
    assert_eq!(outcome(&old, &new), "slower passes");
    assert!(!Comparison::new(&old, &new, Threshold { gates_cpu: true, ..DEFAULT }).unwrap().passes());
    assert_eq!(outcome(&old, &run("cpu", 100.0, |point| give(point, Verdict::Wrong))), "worse_verdict fails");
}

#[test]
fn the_order_of_the_axes_does_not_matter() {
    assert_eq!(outcome(&timed(1.0), &run("a", 1.0, |point| point.axes.reverse())), "tie passes");
}

#[test]
fn other_cards_and_timers_are_pointed_out() {
    let mut new = run("a", 1.0, |point| point.timing.as_mut().unwrap().timer = "events".to_owned());
    new.cards[0].name = "Other card".to_owned();
    let notices = |new| Comparison::new(&timed(1.0), new, DEFAULT).unwrap().json()["notices"].take();
    let expected = [
        "The cards differ at 1 point: Test card, then Other card.",
        "The timers differ at 1 point: cupti, then events.",
    ];
    assert_eq!(notices(&new), serde_json::json!(expected));
    assert_eq!(notices(&timed(2.0)), serde_json::json!([]));
}
