//! What explains a time without disqualifying it.

use itertools::Itertools;

use super::Facts;
use crate::array::DType;
use crate::journal::{Instructions, Limits};
use crate::plan::{Cache, Launch};
use crate::stats::Summary;
use crate::verdict::FindingKind::{self, *};
use crate::verdict::{Finding, Verdict};

const LOW_OCCUPANCY: f64 = 0.25;
/// In empty launches.
const LAUNCH_BOUND: f64 = 3.0;
/// Shares of the card's limit: past the error of measuring it, and past anything that a cache could explain.
const ABOVE_LIMIT: f64 = 1.05;
const IMPOSSIBLE: f64 = 2.0;
/// A single instruction may have become an atomic or a shift.
const TELLING: u32 = 2;

pub fn all(facts: &Facts, verdict: Verdict) -> Vec<Finding> {
    let summary = facts.evidence.timing.as_ref().and_then(|timing| Summary::of(&timing.samples_us, timing.tick_us));
    let noisy = summary.filter(|summary| !summary.is_within(3.0 * facts.case.measure.precision));
    let mut found = vec![(
        Noisy,
        noisy.map(|summary| format!("±{:.1}% after {} samples", 100.0 * summary.spread(), summary.count)),
    )];
    let mut missing = None;
    if let (Some(card), Some(summary), None) = (facts.card, summary, &facts.case.cpu) {
        let blocks =
            facts.case.timed_launches().map(Launch::blocks).max().filter(|&blocks| blocks < u128::from(card.sm_count));
        let occupancy = facts.evidence.occupancy.filter(|&occupancy| occupancy < LOW_OCCUPANCY);
        let throttling =
            facts.evidence.timing.as_ref().and_then(|timing| Some((timing.throttling.as_ref()?, timing.sm_clock_mhz?)));
        found.extend([
            (GridTooSmall, blocks.map(|blocks| format!("{blocks} block(s) for {} multiprocessors", card.sm_count))),
            (
                LowOccupancy,
                occupancy
                    .map(|occupancy| format!("{:.0}% of the warps that a multiprocessor holds", 100.0 * occupancy)),
            ),
            (
                Throttled,
                throttling
                    .map(|(cause, clock)| format!("{clock} of {} MHz, held down by {cause}", card.max_sm_clock_mhz)),
            ),
        ]);
        if let Some(limits) = &card.limits {
            missing = against_limits(facts, limits, card.l2_bytes, summary.median, &mut found);
        }
    }
    found.extend(in_code(facts));
    if verdict != Verdict::Ok {
        found.push((WorkMissing, against_siblings(facts, verdict).or(missing)));
        let unmoved =
            facts.evidence.unmoved_by_inputs.then(|| "new inputs gave the same output, bit for bit".to_owned());
        found.push((IgnoresInput, unmoved));
    }
    let found = found.into_iter().filter_map(|(kind, figure)| Some(Finding { kind, figure: figure? }));
    found.unique_by(|finding| finding.kind).sorted_by_key(|finding| finding.kind).collect()
}

fn in_code(facts: &Facts) -> Vec<(FindingKind, Option<String>)> {
    let (Some(code), Some(effects)) = (facts.code, facts.effects) else { return Vec::new() };
    let has_f64 = facts.case.buffers.iter().flat_map(|buffer| &buffer.fields).any(|field| field.dtype == DType::F64);
    let ignored = effects.inputs_ignored.iter().map(|name| format!("`{name}`")).join(", ");
    vec![
        (LocalMemory, (code.local_bytes > 0).then(|| format!("{} bytes a thread", code.local_bytes))),
        (
            Fp64InFp32,
            (effects.fp64 > 0 && !has_f64).then(|| format!("{} f64 operation(s), and no f64 buffer", effects.fp64)),
        ),
        (IgnoresInput, (!ignored.is_empty()).then(|| format!("never loads {ignored}"))),
    ]
}

/// Adds what the card's limits show, and returns the figure for `work_missing` if the time is impossible.
fn against_limits(
    facts: &Facts,
    limits: &Limits,
    l2_bytes: u64,
    median_us: f64,
    found: &mut Vec<(FindingKind, Option<String>)>,
) -> Option<String> {
    let (case, floor) = (facts.case, limits.launch_floor_us);
    let share = limits.floor_us(&case.work).map_or(0.0, |least| least / median_us);
    let footprint = case.bytes(|_| true);
    let resident =
        footprint <= l2_bytes && case.work.bytes.is_some() && (case.measure.cache == Cache::Warm || share > 1.0);
    let figure = || format!("the stated work in this time would be {:.0}% of the card's limit", 100.0 * share);
    // A cache is a few times faster than memory, and no more.
    let excuse = if resident { 4.0 } else { 1.0 };
    found.extend([
        (LaunchBound, (median_us < LAUNCH_BOUND * floor).then(|| format!("an empty kernel takes {floor:.2} µs"))),
        (
            CacheResident,
            resident.then(|| format!("{} of buffers, {} of L2", super::size(footprint), super::size(l2_bytes))),
        ),
        (AboveLimit, (share > ABOVE_LIMIT * excuse).then(figure)),
    ]);
    (share > IMPOSSIBLE * excuse).then(figure)
}

/// Unrolling changes counts manyfold, so live code is suspect only if it lacks a kind that every sibling has.
fn against_siblings(facts: &Facts, verdict: Verdict) -> Option<String> {
    let (own, siblings) = (facts.code?.instructions, (facts.siblings)());
    if verdict == Verdict::DeadCode {
        let (name, least) = siblings.iter().min_by_key(|(_, counts)| counts.total)?;
        return (2 * own.total < least.total)
            .then(|| format!("{} instructions, against {} in `{name}`", own.total, least.total));
    }
    let kinds = |counts: &Instructions| [counts.fp32 + counts.fp64 + counts.tensor + counts.special, counts.special];
    let lacking = |(index, kind): (usize, &str)| {
        let (name, least) =
            siblings.iter().map(|(name, counts)| (name, kinds(counts)[index])).min_by_key(|sibling| sibling.1)?;
        (kinds(&own)[index] == 0 && least >= TELLING)
            .then(|| format!("no {kind} instruction, against {least} in `{name}`"))
    };
    ["floating-point", "special-function"].into_iter().enumerate().find_map(lacking).or_else(|| {
        let stated = facts.case.work.special.is_some_and(|special| special > 0.0);
        (stated && kinds(&own)[0] == 0).then(|| "no floating-point instruction for the stated work".to_owned())
    })
}
