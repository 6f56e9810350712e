//! All that can be said of a plan's points without running them.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::Error;
use super::protocol::Task;
use super::sweep::{cores, spawn};
use super::target::Target;
use crate::journal::Point;
use crate::judge::{Evidence, Failure};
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
        let point =
            target.point(row, &task.program, &task.evidence.clone().unwrap_or_else(|| foresee(&task)), None, false);
        Surveyed {
            buffer_bytes: task.case.bytes(|_| true),
            card_bytes: if point.on_cpu { 0 } else { task.case.card_bytes() },
            point: Point { surprise: point.surprise && point.verdict != Verdict::Unchecked, ..point },
        }
    };
    Ok(rows.into_par_iter().map(survey).collect())
}

/// What a run would find on any card.
fn foresee(Task { case, program, .. }: &Task) -> Evidence {
    const MOST_THREADS: u128 = 1024;
    const MOST_BLOCKS_IN_Y_OR_Z: u32 = 65_535;
    if case.launches.iter().any(|launch| launch.block_threads() > MOST_THREADS) {
        return Failure::Launch(format!("no card takes a block of more than {MOST_THREADS} threads")).into();
    }
    if case.launches.iter().any(|launch| launch.grid[1].max(launch.grid[2]) > MOST_BLOCKS_IN_Y_OR_Z) {
        return Failure::Launch(format!("no card takes a grid of more than {MOST_BLOCKS_IN_Y_OR_Z} blocks in y or z"))
            .into();
    }
    // A store to an input may never be reached, unless there is nothing else to store to.
    let written =
        program.effects.inputs_written.iter().filter(|_| case.buffers.iter().all(|buffer| !buffer.is_written()));
    let flaws = written.map(|name| format!("it stores to the input `{name}`: give it role = \"output\" or \"inout\""));
    Evidence { flaws: flaws.collect(), ..Evidence::default() }
}
