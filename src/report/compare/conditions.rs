//! What differs between two runs besides their kernels.

use itertools::Itertools;

use super::change::Change;
use crate::journal::{Journal, Timing};
use crate::report::human;
use crate::report::page::opening;
use crate::report::results::Row;

type Condition = fn(&Row) -> Option<String>;

const CONDITIONS: [(&str, Condition); 8] = [
    ("cards", |row| Some(row.card.as_ref()?.name.clone())),
    ("timers", |row| Some(timing(row)?.timer.clone())),
    ("cache states", |row| Some(timing(row)?.cache.clone())),
    ("warm-up launches", |row| Some(timing(row)?.warmup.to_string())),
    ("drivers", |row| Some(row.card.as_ref()?.driver.clone())),
    ("compilers", |row| Some(row.point.code.as_ref()?.compiler.clone())),
    ("throttling states", |row| Some(timing(row)?.throttling.clone().unwrap_or_else(|| "not throttled".to_owned()))),
    ("CPUs", |row| row.device.clone().filter(|_| row.point.on_cpu)),
];

fn timing(row: &Row) -> Option<&Timing> {
    row.point.timing.as_ref().filter(|_| !row.point.on_cpu)
}

pub fn differences(old: &Journal, new: &Journal, changes: &[Change]) -> Vec<String> {
    let mut notices = Vec::new();
    for (side, journal) in [("Old", old), ("New", new)] {
        notices.extend(opening::notices(journal).into_iter().map(|notice| format!("{side} run. {notice}")));
    }
    let pairs = || changes.iter().filter_map(|change| change.old.as_ref().zip(change.new.as_ref()));
    if pairs().next().is_none() {
        notices.push("The runs have no point in common.".to_owned());
    }
    for (name, condition) in CONDITIONS {
        let different =
            pairs().filter_map(|(old, new)| condition(old).zip(condition(new))).filter(|(old, new)| old != new);
        let different = different.collect_vec();
        if !different.is_empty() {
            let kinds = different.iter().unique().map(|(old, new)| format!("{old}, then {new}")).take(3).join("; ");
            notices.push(format!("The {name} differ at {}: {kinds}.", human::count(different.len(), "point")));
        }
    }
    let changed = old.experiments.values().filter(|old| {
        new.experiments.get(&old.name).is_some_and(|new| (old.seed, &old.inputs) != (new.seed, &new.inputs))
    });
    let changed = human::list(changed.map(|experiment| format!("`{}`", experiment.name)));
    notices.extend((!changed.is_empty()).then(|| format!("The inputs or the seeds differ in {changed}.")));
    notices
}
