//! Evidence to a verdict and findings, as pure functions. Neither a variant's name nor `expect` has a say in them.

pub mod cells;
mod evidence;
mod findings;

use itertools::Itertools;

pub use evidence::{Basis, Evidence, Failure};

use crate::compile::Effects;
use crate::journal::{Card, Code, Instructions, Point};
use crate::plan::Case;
use crate::verdict::Verdict;

pub struct Facts<'a> {
    pub case: &'a Case,
    pub evidence: &'a Evidence,
    pub effects: Option<&'a Effects>,
    pub code: Option<&'a Code>,
    pub card: Option<&'a Card>,
    /// The other variants of its group whose code is live. Slow, and seldom needed.
    pub siblings: &'a dyn Fn() -> Vec<(String, Instructions)>,
    pub require_gpu: bool,
}

/// Why the code cannot be doing the work, if it cannot. An output that is right without its inputs is honest.
pub fn dead_code(effects: &Effects, known_right: bool) -> Option<String> {
    if !effects.stores {
        return Some("the compiled code stores nothing to global memory".to_owned());
    }
    let ignored = effects.inputs_ignored.iter().map(|name| format!("`{name}`")).join(", ");
    let dead = effects.inputs_read.is_empty() && !ignored.is_empty() && !known_right;
    dead.then(|| format!("the compiled code loads none of its inputs ({ignored})"))
}

/// Whether a launch on new inputs was so much slower than one on old inputs that the kernel may be remembering.
pub fn suspiciously_slower(fresh_us: f64, repeated_us: f64) -> bool {
    fresh_us > 1.25 * repeated_us + 0.5
}

pub fn verdict(evidence: &Evidence, effects: Option<&Effects>) -> (Verdict, String) {
    let dead =
        effects.and_then(|effects| dead_code(effects, evidence.basis.is_known_right() && evidence.flaws.is_empty()));
    match (&evidence.failure, dead) {
        (None | Some(Failure::NoGpu(_)), Some(reason)) => (Verdict::DeadCode, reason),
        (Some(failure), _) => (failure.verdict().0, failure.verdict().1.to_owned()),
        _ if !evidence.flaws.is_empty() => (Verdict::Wrong, evidence.flaws.join("; ")),
        _ => match &evidence.basis {
            Basis::Nothing => (Verdict::Unchecked, "no fault found, and no reference to compare with".to_owned()),
            Basis::Absent(reason) | Basis::Failed(reason) => (Verdict::Unchecked, reason.clone()),
            Basis::Matched(what) => (Verdict::Ok, format!("matches {what}")),
            Basis::Itself { confirmed: true } => (Verdict::Ok, "the reference, confirmed by the oracle".to_owned()),
            Basis::Itself { confirmed: false } => {
                (Verdict::Ok, "the reference, trusted: no oracle confirmed it".to_owned())
            }
        },
    }
}

pub fn is_surprise(case: &Case, verdict: Verdict) -> bool {
    verdict != Verdict::Skipped && !case.expect.contains(&verdict)
}

/// A row of the table, but for its place and its fingerprint.
pub fn point(facts: &Facts) -> Point {
    let Facts { case, evidence, .. } = facts;
    let (verdict, mut detail) = verdict(evidence, facts.effects);
    if let (Verdict::DeadCode, Some(code)) = (verdict, facts.code) {
        detail += &format!(
            ": {} {} instructions",
            code.instructions.total,
            if code.instructions.sass { "SASS" } else { "PTX" }
        );
    }
    let lost_reference = verdict == Verdict::Unchecked && matches!(evidence.basis, Basis::Failed(_));
    let lost_gpu = facts.require_gpu && matches!(evidence.failure, Some(Failure::NoGpu(_)));
    Point {
        order: 0,
        experiment: case.experiment.clone(),
        variant: case.variant.clone(),
        axes: case.axes.clone(),
        on_cpu: case.cpu.is_some(),
        fingerprint: String::new(),
        surprise: is_surprise(case, verdict) || lost_reference || lost_gpu,
        findings: findings::all(facts, verdict),
        card: facts.card.map(|card| card.uuid.clone()),
        timing: evidence.timing.clone().filter(|_| verdict.is_timed()),
        work: case.work,
        max_error: evidence.max_error,
        code: facts.code.map(|code| Code { occupancy: evidence.occupancy, ..code.clone() }),
        verdict,
        detail,
    }
}

/// `1.5 GiB`.
pub fn size(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effects(stores: bool, reads: bool) -> Effects {
        let input = |listed: bool| Vec::from_iter(listed.then(|| "x".to_owned()));
        Effects { stores, inputs_read: input(reads), inputs_ignored: input(!reads), ..Effects::default() }
    }

    #[test]
    fn a_failure_comes_first_then_dead_code_then_wrong() {
        let matched = Evidence { basis: Basis::Matched("it".to_owned()), ..Evidence::default() };
        let flawed = Evidence { flaws: vec!["off".to_owned()], ..matched.clone() };
        let failed =
            |failure: fn(String) -> Failure| Evidence { failure: Some(failure(String::new())), ..flawed.clone() };
        for (evidence, (stores, reads), expected) in [
            (failed(Failure::Crash), (false, false), Verdict::Crashed),
            (failed(Failure::OutOfBounds), (false, true), Verdict::OutOfBounds),
            (failed(Failure::NoGpu), (false, true), Verdict::DeadCode),
            (failed(Failure::NoGpu), (true, true), Verdict::Skipped),
            (flawed.clone(), (true, false), Verdict::DeadCode),
            (flawed.clone(), (true, true), Verdict::Wrong),
            (matched.clone(), (false, true), Verdict::DeadCode),
            (matched.clone(), (true, false), Verdict::Ok),
            (Evidence::default(), (true, false), Verdict::DeadCode),
            (Evidence::default(), (true, true), Verdict::Unchecked),
        ] {
            assert_eq!(verdict(&evidence, Some(&effects(stores, reads))).0, expected, "{evidence:?}");
        }
    }
}
