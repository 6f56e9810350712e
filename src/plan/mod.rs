//! Axes to points, and expressions to concrete launches.

mod buffer;
mod case;
mod describe;
mod files;
mod measure;
mod resolve;
mod scope;
mod unit;
mod usage;

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

pub use case::*;
pub use files::Files;
pub use measure::{Cache, Measure, Timer};
pub use unit::{Inputs, Scanner, Settings, Unit};

use crate::journal;
use crate::spec::{Experiment, MAX_POINTS, Result, SM_COUNT, Sweep, Variant};
use crate::value::describe;
use resolve::Resolver;
use usage::{Names, Usage, project};

/// What `sm_count` stands for where there is no card: an H100's.
pub const STAND_IN_SM_COUNT: u32 = 132;

#[derive(Clone, Debug)]
pub struct Plan {
    /// With the axes that data files set.
    pub sweep: Sweep,
    pub experiments: Vec<journal::Experiment>,
    /// Those of `rows`, and the references and oracles that have no row.
    pub cases: Vec<Case>,
    /// In table order.
    pub rows: Vec<Row>,
    /// Runs of `rows`. Points that are compared with each other are in one, which is never split between cards.
    pub groups: Vec<Range<usize>>,
    pub standards: Vec<Standard>,
    /// By digest.
    pub units: IndexMap<String, Unit>,
    pub files: Files,
    /// `None` if nothing depends on it.
    sm_count: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub case: usize,
    pub standard: usize,
    /// Whether its variant has no other.
    pub is_only_point: bool,
}

/// Where the right outputs come from, besides `expected` files. Its numbers are indices of cases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Standard {
    /// Points of the reference variant that should all give the same outputs. The first that runs clean is used.
    pub references: Vec<usize>,
    pub oracle: Option<usize>,
}

impl Plan {
    pub fn new(mut sweep: Sweep) -> Result<Self> {
        let mut files = Files::default();
        sweep.experiments.iter_mut().try_for_each(|experiment| files.set_axes(experiment))?;
        check_size(&sweep)?;
        Self::expand(sweep, Resolver::new(STAND_IN_SM_COUNT, files))
    }

    /// The same points on a card with this many multiprocessors, if that changes anything.
    pub fn for_card(&self, sm_count: u32) -> Result<Option<Self>> {
        let differs = self.sm_count.is_some_and(|planned| planned != sm_count);
        differs.then(|| Self::expand(self.sweep.clone(), Resolver::new(sm_count, self.files.clone()))).transpose()
    }

    pub fn case(&self, row: usize) -> &Case {
        &self.cases[self.rows[row].case]
    }

    /// A hash of all that each row's result depends on, apart from the card and the compiler.
    pub fn digests(&self) -> Vec<String> {
        use rayon::prelude::*;
        let cases: Vec<_> = self.cases.par_iter().map(crate::digest).collect();
        let standard = |standard: &Standard| {
            crate::digest(
                &standard.references.iter().take(1).chain(&standard.oracle).map(|&case| &cases[case]).collect_vec(),
            )
        };
        let standards = self.standards.iter().map(standard).collect_vec();
        self.rows.iter().map(|row| crate::digest(&(&cases[row.case], &standards[row.standard]))).collect()
    }

    fn expand(sweep: Sweep, mut resolver: Resolver) -> Result<Self> {
        let mut plan = Self {
            sweep: sweep.clone(),
            experiments: Vec::new(),
            cases: Vec::new(),
            rows: Vec::new(),
            groups: Vec::new(),
            standards: Vec::new(),
            units: IndexMap::new(),
            files: Files::default(),
            sm_count: None,
        };
        for experiment in &sweep.experiments {
            plan.add(experiment, &mut resolver)?;
        }
        Ok(Self { units: resolver.units, files: resolver.files, ..plan })
    }

    fn add(&mut self, experiment: &Experiment, resolver: &mut Resolver) -> Result<()> {
        let (usage, oracle, first_case) = (Usage::new(experiment), experiment.oracle(), self.cases.len());
        let reference = reference_of(experiment);
        let mut points = HashMap::new();
        for variant in planned(experiment) {
            let (used, start) = (usage.used_by(variant), self.cases.len());
            if used.contains(SM_COUNT)
                || experiment.workload.require.iter().any(|one| one.that.names().contains(&SM_COUNT))
            {
                self.sm_count = Some(resolver.sm_count);
            }
            for axes in usage.points(&used) {
                self.cases.push(resolver.case(experiment, variant, &axes, &used)?);
            }
            points.insert(variant.name.as_str(), (start..self.cases.len(), used));
        }

        let deciding = reference.map(|reference| usage.deciding(reference)).unwrap_or_default();
        let references = reference.map_or(0..0, |reference| points[reference.name.as_str()].0.clone());
        let key = |cases: &[Case], case: usize, names: &Names| describe(&project(&cases[case].axes, names));
        let alike = references.clone().into_group_map_by(|&case| key(&self.cases, case, &deciding));
        let oracle_axes = oracle.as_ref().map(|oracle| usage.used_by(oracle)).unwrap_or_default();
        let shared_by_all =
            experiment.listed.iter().fold(usage.group.clone(), |all, name| &all & &points[name.as_str()].1);

        let mut standards = HashMap::new();
        let mut groups: IndexMap<String, Vec<Row>> = IndexMap::new();
        for name in &experiment.listed {
            let (cases, used) = &points[name.as_str()];
            // An axis that only the reference uses stays at its first value.
            let common = &deciding & used;
            let nearest: HashMap<_, _> =
                references.clone().rev().map(|case| (key(&self.cases, case, &common), case)).collect();
            for (case, axes) in cases.clone().zip(usage.points(used)) {
                let reference =
                    nearest.get(&key(&self.cases, case, &common)).map(|&one| key(&self.cases, one, &deciding));
                let identity = (reference, describe(&project(&axes, &oracle_axes)));
                if !standards.contains_key(&identity) {
                    let references = identity.0.as_ref().map(|key| alike[key].clone()).unwrap_or_default();
                    let oracle =
                        oracle.as_ref().map(|one| resolver.case(experiment, one, &axes, &oracle_axes)).transpose()?;
                    let oracle = oracle.filter(|oracle| oracle.skipped.is_none());
                    standards.insert(identity.clone(), self.standards.len());
                    self.standards.push(Standard { references, oracle: oracle.is_some().then_some(self.cases.len()) });
                    self.cases.extend(oracle);
                }
                let row = Row { case, standard: standards[&identity], is_only_point: cases.len() == 1 };
                groups.entry(key(&self.cases, case, &shared_by_all)).or_default().push(row);
            }
        }
        for rows in groups.into_values() {
            self.groups.push(self.rows.len()..self.rows.len() + rows.len());
            self.rows.extend(rows);
        }
        self.experiments.push(describe::experiment(experiment, &usage, &self.cases[first_case..], resolver));
        Ok(())
    }
}

fn reference_of(experiment: &Experiment) -> Option<&Variant> {
    experiment.variant(experiment.workload.check.reference.as_ref()?).ok()
}

/// The variants that get rows, and the reference.
fn planned(experiment: &Experiment) -> impl Iterator<Item = &Variant> {
    let reference = experiment.workload.check.reference.as_deref();
    let needed =
        move |variant: &&Variant| experiment.listed.contains(&variant.name) || reference == Some(&variant.name);
    experiment.workload.variants.iter().filter(needed)
}

/// Counts the points without expanding them.
fn check_size(sweep: &Sweep) -> Result<()> {
    let mut total = 0u128;
    for experiment in &sweep.experiments {
        let usage = Usage::new(experiment);
        total = planned(experiment)
            .fold(total, |total, variant| total.saturating_add(usage.count(&usage.used_by(variant))));
        if total > MAX_POINTS as u128 {
            let longest = experiment.workload.axes.values().max_by_key(|axis| axis.rows.len());
            let problem = format!("the sweep has {total} points, past the limit of {MAX_POINTS}: shorten its axes");
            return Err(longest.map_or(&experiment.name.place, |axis| &axis.place).error(problem));
        }
    }
    Ok(())
}
