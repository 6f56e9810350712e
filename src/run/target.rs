//! A plan as compiled for one kind of card, or for none: batches for its worker, and rows from what comes back.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexSet;
use itertools::Itertools;

use super::Error;
use super::folder::saved_outputs;
use super::protocol::{Batch, Task};
use crate::builtin;
use crate::compile::{Compiler, Effects, Program, Refusal};
use crate::journal::{Card, Instructions, Point};
use crate::judge::{self, Evidence, Facts, Failure};
use crate::plan::{Case, Fill, Plan, Standard};

/// Points of the reference variant that are tried before it counts as failed.
const MOST_REFERENCES: usize = 8;

pub struct Target {
    pub plan: Arc<Plan>,
    pub compiler: Compiler,
    /// Why GPU points cannot run, if they cannot.
    pub no_gpu: Option<String>,
    /// Indices of the plan's units, in the order that they are needed, and how many jobs on them have been taken.
    queue: Vec<usize>,
    taken: AtomicUsize,
}

impl Target {
    pub fn new(plan: Arc<Plan>, arch: &str, no_gpu: Option<String>, rows: &[usize]) -> Result<Self, Error> {
        let cases = rows
            .iter()
            .map(|&row| plan.rows[row])
            .flat_map(|row| references(&plan, row.standard).into_iter().chain([row.case]));
        let units = cases
            .unique()
            .flat_map(|case| &plan.cases[case].launches)
            .filter_map(|launch| plan.units.get_index_of(&launch.unit));
        let queue = if Compiler::missing().is_some() { Vec::new() } else { units.unique().collect() };
        Ok(Self { compiler: Compiler::new(arch)?, plan, no_gpu, queue, taken: AtomicUsize::new(0) })
    }

    /// Compiles units ahead of their use, then disassembles them, until none is left. Several threads share the work.
    pub fn compile_ahead(&self) {
        let jobs = self.queue.len() * if self.no_gpu.is_some() { 1 } else { 2 };
        while let Some(job) = Some(self.taken.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < jobs) {
            self.compile(self.queue[job % self.queue.len()], job >= self.queue.len());
        }
    }

    fn compile(&self, unit: usize, disassemble: bool) {
        if let (Ok(compiled), true) = (self.compiler.compile(&self.plan.units[unit]), disassemble) {
            compiled.sass();
        }
    }

    /// Returns once no compiler is left to disturb the host's clock.
    pub fn finish_compiling(&self) {
        self.compile_ahead();
        self.queue.iter().for_each(|&unit| self.compile(unit, self.no_gpu.is_none()));
    }

    pub fn stop_compiling(&self) {
        self.taken.store(2 * self.queue.len(), Ordering::Relaxed);
    }

    /// A task has evidence from the start if it cannot run.
    pub fn task(&self, case: &Case) -> Task {
        let compiled = match &case.skipped {
            Some(reason) => Err(Failure::Skipped(reason.clone())),
            None if case.cpu.is_some() || Compiler::missing().is_some() => Ok(Program::default()),
            None => self.compiler.program(case, &self.plan.units).map_err(|refusal| match refusal {
                Refusal::Compile(errors) => Failure::Compile(builtin::shorten(&errors)),
                Refusal::Arguments(problem) => Failure::Launch(builtin::shorten(&problem)),
            }),
        };
        let no_gpu = self.no_gpu.as_ref().filter(|_| case.cpu.is_none() && case.skipped.is_none());
        let failure = match (no_gpu, &compiled) {
            (Some(reason), Err(failure)) => {
                Some(Failure::NoGpu(format!("no GPU: {reason}; also {}: {}", failure.verdict().0, failure.verdict().1)))
            }
            (Some(reason), _) => Some(Failure::NoGpu(format!("no GPU: {reason}"))),
            (_, compiled) => compiled.as_ref().err().cloned(),
        };
        Task {
            case: case.clone(),
            program: compiled.unwrap_or_default(),
            standard: None,
            evidence: failure.map(Evidence::from),
            save: None,
            first_launches: None,
            needs_alignment: false,
            locate: None,
        }
    }

    /// Its first tasks are those of `rows`. `outputs` is the folder to save them in, if any.
    pub fn batch(&self, rows: &[usize], outputs: Option<&Path>) -> Batch {
        let plan = &*self.plan;
        let mut cases: IndexSet<_> = rows.iter().map(|&row| plan.rows[row].case).collect();
        let wanted: IndexSet<_> = rows.iter().map(|&row| plan.rows[row].standard).collect();
        let standard = |&standard: &usize| Standard {
            references: references(plan, standard).into_iter().map(|case| cases.insert_full(case).0).collect(),
            oracle: plan.standards[standard].oracle.map(|case| cases.insert_full(case).0),
        };
        let standards = wanted.iter().map(standard).collect();
        let mut tasks = cases.iter().map(|&case| self.task(&plan.cases[case])).collect_vec();
        for (task, &row) in tasks.iter_mut().zip(rows) {
            task.standard = wanted.get_index_of(&plan.rows[row].standard);
            task.save = outputs.map(|folder| saved_outputs(folder, &task.case, plan.rows[row].is_only_point));
        }
        let buffers = || tasks.iter().flat_map(|task| &task.case.buffers);
        let inputs = buffers().flat_map(|buffer| &buffer.fields).filter_map(|field| match &field.fill {
            Some(Fill::File(file)) => Some(file),
            _ => None,
        });
        let files = inputs.chain(buffers().flat_map(|buffer| &buffer.expected)).unique();
        let files = files.filter_map(|file| Some((file.clone(), plan.files.path(file)?.clone()))).collect();
        Batch { tasks, standards, files }
    }

    pub fn point(
        &self,
        row: usize,
        program: &Program,
        evidence: &Evidence,
        card: Option<&Card>,
        require_gpu: bool,
    ) -> Point {
        let (case, effects) = (self.plan.case(row), effects_of(program));
        let shown = effects.is_some_and(|effects| self.no_gpu.is_none() || judge::dead_code(effects, false).is_some());
        let code = shown.then(|| self.compiler.code(case, &self.plan.units)).flatten();
        let facts =
            Facts { case, evidence, effects, code: code.as_ref(), card, siblings: &|| self.siblings(row), require_gpu };
        Point { order: row, ..judge::point(&facts) }
    }

    /// The instruction counts of the first point of each other variant in a row's group, where its code is live.
    fn siblings(&self, row: usize) -> Vec<(String, Instructions)> {
        let plan = &*self.plan;
        let group = plan.groups[plan.groups.partition_point(|group| group.end <= row)].clone();
        let mut firsts = HashMap::new();
        for case in group.map(|other| plan.case(other)).filter(|case| !case.launches.is_empty()) {
            firsts.entry(&case.variant).or_insert(case);
        }
        firsts.remove(&plan.case(row).variant);
        let live = |case: &&Case| {
            self.compiler.program(case, &plan.units).is_ok_and(|one| judge::dead_code(&one.effects, false).is_none())
        };
        let counts = |case: &Case| Some((case.variant.clone(), self.compiler.code(case, &plan.units)?.instructions));
        firsts.into_values().filter(live).filter_map(counts).sorted_by(|a, b| a.0.cmp(&b.0)).collect()
    }
}

pub fn effects_of(program: &Program) -> Option<&Effects> {
    (!program.launches.is_empty()).then_some(&program.effects)
}

/// Those that are skipped come last, and serve only to say so.
fn references(plan: &Plan, standard: usize) -> Vec<usize> {
    let all = plan.standards[standard].references.iter().copied();
    let running = all.clone().filter(|&case| plan.cases[case].skipped.is_none()).take(MOST_REFERENCES).collect_vec();
    if running.is_empty() { all.take(1).collect() } else { running }
}
