//! All that can be said of a plan's points without running them.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::Error;
use super::sweep::{cores, spawn};
use super::target::Target;
use crate::journal::Point;
use crate::plan::Plan;
use crate::verdict::Verdict;

pub struct Surveyed {
    /// `unchecked` where no fault shows, which is then no surprise.
    pub point: Point,
    pub buffer_bytes: u64,
    pub card_bytes: u64,
}

/// Compiles for `arch` where there is a compiler.
pub fn survey(plan: Plan, arch: &str) -> Result<Vec<Surveyed>, Error> {
    let rows = (0..plan.rows.len()).collect_vec();
    let target = Target::new(Arc::new(plan), arch, None, &rows)?;
    std::thread::scope(|scope| (0..cores()).for_each(|_| drop(spawn(scope, || target.compile_ahead()))));
    let survey = |row: usize| {
        let task = target.task(target.plan.case(row));
        let point = target.point(row, &task.program, &task.evidence.unwrap_or_default(), None, false);
        Surveyed {
            buffer_bytes: task.case.bytes(|_| true),
            card_bytes: if point.on_cpu { 0 } else { task.case.card_bytes() },
            point: Point { surprise: point.surprise && point.verdict != Verdict::Unchecked, ..point },
        }
    };
    Ok(rows.into_par_iter().map(survey).collect())
}
